//! Objects' states on the wire: what each peer is sent, and what is made of the states that arrive.

mod delta;
pub(crate) mod feed;
mod receive;
mod send;
mod track;

use crate::object::store::{Indices, Store};
use crate::values::{PeerId, Rect, Wrap};
use feed::{Delivery, Outbound, Replica, StateFeed};

/// Another peer, as the sender of some objects and the receiver of this peer's.
#[derive(Debug)]
struct Correspondent {
    id: PeerId,
    feed: StateFeed,
    /// The indices of its entities.
    objects: Indices,
    /// A box around its objects, as of the last survey.
    area: Option<Rect>,
}

#[derive(Default)]
pub(crate) struct Snapshots {
    peers: Vec<Correspondent>,
    /// The indices of the entities that this peer owns or is handing over.
    sending: Indices,
    /// Those of `sending` that a peer may need to hear of. The others rest, and every peer knows it.
    active: Indices,
    /// A box around this peer's objects, as of the last survey.
    area: Option<Rect>,
    /// Set once every state must arrive, however far away its receiver is.
    pub(crate) leaving: bool,
}

impl Snapshots {
    /// The record for an object that is new, or has a new owner.
    pub(super) fn replica(&self, is_own: bool) -> Replica {
        Replica { outbound: is_own.then(|| Outbound::new(self.peers.len())), ..Replica::incoming() }
    }

    pub(super) fn add_peer(&mut self, store: &mut Store, id: PeerId) {
        let feed = StateFeed::default();
        self.peers.push(Correspondent { id, feed, objects: Indices::new(), area: None });
        self.reindex(store);
        self.edit_deliveries(store, |sent| sent.push(Delivery::default()));
    }

    pub(super) fn remove_peer(&mut self, store: &mut Store, id: PeerId) {
        if let Some(slot) = self.slot(id) {
            self.peers.remove(slot);
            self.edit_deliveries(store, |sent| _ = sent.remove(slot));
        }
    }

    /// Changes what the peers are taken to have of every object, resting ones included.
    fn edit_deliveries(&mut self, store: &mut Store, edit: impl Fn(&mut Vec<Delivery>)) {
        for entity in &mut store.entities {
            if let Some(outbound) = &mut entity.replica.outbound {
                edit(&mut outbound.sent);
                outbound.delivered_revision = None;
            }
        }
        self.active.clone_from(&self.sending);
    }

    fn slot(&self, id: PeerId) -> Option<usize> {
        self.peers.iter().position(|peer| peer.id == id)
    }

    pub(super) fn other_peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.iter().map(|peer| peer.id)
    }

    /// Brings the indices up to date after an object has come, gone or changed hands.
    pub(super) fn reindex(&mut self, store: &Store) {
        self.sending.clear();
        self.peers.iter_mut().for_each(|peer| peer.objects.clear());
        for (index, entity) in store.entities.iter().enumerate() {
            match self.peers.iter_mut().find(|peer| peer.id == entity.owner) {
                Some(peer) => peer.objects.push(index),
                None if entity.replica.outbound.is_some() => self.sending.push(index),
                None => {}
            }
        }
        self.active.clone_from(&self.sending);
    }

    /// Notes where each peer's objects are, for [`Self::distance_to`] and for culling.
    pub(super) fn survey(&mut self, store: &Store) {
        self.area = None;
        self.peers.iter_mut().for_each(|peer| peer.area = None);
        for entity in &store.entities {
            let rect = entity.history.newest().snapshot.own_rect(store.config.step);
            let owner = self.peers.iter_mut().find(|peer| peer.id == entity.owner);
            let area = owner.map_or(&mut self.area, |peer| &mut peer.area);
            *area = Some(area.map_or(rect, |area| area.union(rect)));
        }
    }

    /// How far a peer's objects are from this peer's, if both have any.
    pub(super) fn distance_to(&self, peer: PeerId, wrap: &Wrap) -> Option<f32> {
        Some(wrap.distance(self.peers[self.slot(peer)?].area?, self.area?))
    }
}
