//! What a peer remembers while the survivors agree on a departure.

use std::collections::{BTreeMap, BTreeSet};

use crate::mesh::Mesh;
use crate::values::{Departure, Nanos, PeerId};

pub(super) type LostPeers = BTreeMap<PeerId, Departure>;

/// A flush that this peer runs as the coordinator.
#[derive(Debug)]
pub(super) struct Flush {
    pub(super) gone: LostPeers,
    pub(super) survivors: BTreeSet<PeerId>,
    pub(super) waiting: BTreeSet<PeerId>,
}

#[derive(Debug, Default)]
pub(super) struct Departures {
    /// The peers whose links are cut, and whose departure has not been decreed.
    pub(super) gone: LostPeers,
    /// Which of them have been reported, as (coordinator, peer).
    pub(super) reported: BTreeSet<(PeerId, PeerId)>,
    /// Others' reports, by (reporter, lost peer), with the time that each came.
    pub(super) reports: BTreeMap<(PeerId, PeerId), (Departure, Nanos)>,
    /// The latest flush of each would-be coordinator that has not been answered.
    pub(super) asked: BTreeMap<PeerId, (u32, LostPeers)>,
    pub(super) round: u32,
    pub(super) flush: Option<Flush>,
}

impl Departures {
    pub(super) fn has(&self, peer: PeerId) -> bool {
        self.gone.contains_key(&peer)
    }

    pub(super) fn reason(&self, peer: PeerId) -> Option<Departure> {
        self.gone.get(&peer).copied()
    }

    /// Whether this peer's flush waits for a survivor that has gone quiet.
    pub(super) fn is_held_up(&self, mesh: &Mesh) -> bool {
        self.flush.iter().flat_map(|flush| &flush.waiting).any(|&peer| mesh.is_stalled(peer))
    }

    /// Whether nobody is lost, or said to be.
    pub(super) fn is_idle(&self) -> bool {
        self.gone.is_empty() && self.reports.is_empty() && self.asked.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.gone.is_empty()
    }
}
