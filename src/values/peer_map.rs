//! A value for each of a few peers.

use super::ids::PeerId;

/// A map in order of peer. A match is so small that a scan reads less memory than a tree would.
#[derive(Debug)]
pub(crate) struct PeerMap<T> {
    entries: Vec<(PeerId, T)>,
}

impl<T> PeerMap<T> {
    pub(crate) fn new() -> Self {
        Self { entries: Vec::new() }
    }

    pub(crate) fn insert(&mut self, peer: PeerId, value: T) {
        self.remove(peer);
        self.entries.insert(self.entries.partition_point(|entry| entry.0 < peer), (peer, value));
    }

    pub(crate) fn remove(&mut self, peer: PeerId) -> Option<T> {
        let index = self.entries.iter().position(|entry| entry.0 == peer)?;
        Some(self.entries.remove(index).1)
    }

    pub(crate) fn get(&self, peer: PeerId) -> Option<&T> {
        self.entries.iter().find(|entry| entry.0 == peer).map(|entry| &entry.1)
    }

    pub(crate) fn get_mut(&mut self, peer: PeerId) -> Option<&mut T> {
        self.entries.iter_mut().find(|entry| entry.0 == peer).map(|entry| &mut entry.1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (PeerId, &T)> {
        self.entries.iter().map(|(peer, value)| (*peer, value))
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|(_, value)| value)
    }
}
