//! The open connections, by endpoint id.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use iroh::EndpointId;

use super::connection::{IrohPath, PeerConnection};

/// A full match and a full queue of joiners fit, with room to spare.
const MAX_PEERS: usize = 64;

/// The table, which the network's thread keeps and the game's thread may ask about paths.
#[derive(Clone, Debug, Default)]
pub(super) struct SharedPeers(Arc<Mutex<Peers>>);

impl SharedPeers {
    pub(super) fn lock(&self) -> MutexGuard<'_, Peers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(super) struct Peers(HashMap<EndpointId, Peer>);

#[derive(Debug)]
struct Peer {
    /// The connection that the lower id dialled, then the one that the higher id did. Peers that
    /// dial each other at once both send on the first. They keep the second, as closing it would
    /// lose what is on its way.
    connections: [Option<PeerConnection>; 2],
    /// When we last sent to it, or else when it connected. Its own traffic does not count, so a
    /// stranger cannot hold a place by talking.
    wanted: Instant,
}

impl Peer {
    fn open(&self) -> Option<&PeerConnection> {
        self.connections.iter().flatten().find(|connection| !connection.is_closed())
    }
}

impl Peers {
    pub(super) fn add(&mut self, own: EndpointId, connection: PeerConnection) {
        let id = connection.id();
        if self.0.len() >= MAX_PEERS && !self.0.contains_key(&id) {
            self.evict();
        }
        let new = || Peer { connections: [None, None], wanted: Instant::now() };
        let slot = usize::from(connection.dialled_here() == (own > id));
        let peer = self.0.entry(id).or_insert_with(new);
        // A side dials again only when it has given up on the old connection.
        if let Some(old) = peer.connections[slot].replace(connection) {
            old.close();
        }
    }

    /// The connection to send on, which marks the peer as wanted.
    pub(super) fn sender(&mut self, id: EndpointId) -> Option<&PeerConnection> {
        let peer = self.0.get_mut(&id)?;
        peer.wanted = Instant::now();
        peer.open()
    }

    pub(super) fn path(&self, id: EndpointId) -> Option<IrohPath> {
        self.0.get(&id)?.open()?.path()
    }

    /// Forgets the peer's closed connections, and the peer with the last of them.
    pub(super) fn prune(&mut self, id: EndpointId) {
        let Some(peer) = self.0.get_mut(&id) else { return };
        for slot in &mut peer.connections {
            slot.take_if(|connection| connection.is_closed());
        }
        if peer.connections.iter().all(Option::is_none) {
            self.0.remove(&id);
        }
    }

    pub(super) fn is_flushed(&self) -> bool {
        let mut all = self.0.values().flat_map(|peer| peer.connections.iter().flatten());
        all.all(|connection| connection.is_closed() || connection.is_flushed())
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    fn evict(&mut self) {
        let idlest = self.0.iter().min_by_key(|(_, peer)| peer.wanted).map(|(&id, _)| id);
        if let Some(peer) = idlest.and_then(|id| self.0.remove(&id)) {
            peer.connections.iter().flatten().for_each(PeerConnection::close);
        }
    }
}
