//! All that a peer knows of one object.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::body::Orphan;
use super::history::History;
use super::picture::drawing::Drawing;
use super::picture::extrapolation::{LONGEST_EXTRAPOLATION, extrapolate};
use super::picture::seen::{Placed, Seen};
use super::snapshots::feed::Replica;
use crate::clock::{MatchTime, Tick};
use crate::config::Config;
use crate::values::{ObjectId, PeerId};

/// Counts an object's changes of owner, so that a handover takes effect at most once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Generation(u32);

impl Generation {
    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

#[derive(Debug)]
pub(crate) struct Entity {
    pub(crate) id: ObjectId,
    pub(crate) owner: PeerId,
    pub(crate) generation: Generation,
    /// The previous owner, and the last tick that was its.
    pub(crate) previous_owner: Option<(PeerId, Tick)>,
    pub(crate) history: History,
    pub(crate) seen: Seen,
    /// The rest of the picture's record of it.
    pub(super) drawing: Drawing,
    /// The snapshots' record of it.
    pub(super) replica: Replica,
    /// Whether its owner has despawned it. It stays until the picture has shown its last tick.
    pub(super) despawned: bool,
    pub(super) orphan: Orphan,
    /// Its position as the game gave it, unrounded, while this peer owns it and is not handing it over.
    pub(super) own: Option<Vec2>,
    pub(super) step: Option<StepStart>,
    /// Whether it is this peer's, and has been put off its platform to break a ring.
    pub(super) is_dislodged: bool,
}

/// Where an own object's latest step began.
#[derive(Clone, Copy, Debug)]
pub(super) struct StepStart {
    pub(super) tick: Tick,
    pub(super) position: Vec2,
    /// How many ticks before that the game had last moved it.
    pub(super) gap: i64,
}

impl Entity {
    pub(crate) fn is_own(&self) -> bool {
        self.own.is_some()
    }

    pub(crate) fn is_drawn(&self) -> bool {
        self.drawing.appeared && !self.drawing.hidden
    }

    /// Whether its owner's states are getting through. Those that overtake its spawn or its handover
    /// are dropped, and it may be anywhere until they have been sent again.
    pub(crate) fn has_states(&self) -> bool {
        self.is_own() || self.replica.track.named.is_some()
    }

    /// Whether it is another peer's, and is drawn on a platform.
    pub(crate) fn is_on_platform(&self) -> bool {
        self.seen.rides && self.drawing.platform().is_some()
    }

    /// The platform that it is drawn on.
    pub(super) fn drawn_platform(&self) -> Option<ObjectId> {
        match self.own {
            Some(_) => self.seen.drawn.snapshot.ride.map(|ride| ride.platform),
            None => self.drawing.platform(),
        }
    }

    /// The low bits of its count of teleports, where a rider stands on it.
    pub(super) fn footing_teleports(&self) -> u8 {
        let placed = if self.is_own() { &self.seen.confirmed } else { &self.seen.drawn };
        placed.snapshot.discontinuities.teleports as u8
    }

    /// Whether it stands on a body that has teleported between its owner's picture and this one.
    pub(super) fn has_lost_footing(&self, platform: &Self) -> bool {
        let snapshot = &self.seen.drawn.snapshot;
        let under = &platform.seen.drawn.snapshot;
        let here = [platform.footing_teleports(), under.discontinuities.teleports as u8];
        snapshot.shape.stacks_on(&under.shape).is_some()
            && snapshot.ride.is_some_and(|ride| here != [ride.teleports; 2])
    }

    /// The best guess at where it is at `time`, without any blending.
    pub(crate) fn estimate(&self, time: MatchTime, config: &Config) -> Placed {
        let moment = self.history.moment(time, config.step);
        extrapolate(&moment, time, LONGEST_EXTRAPOLATION, None, config).placed
    }
}
