//! Spawns and despawns that wait for the picture to reach their tick.
//!
//! Another peer's objects are drawn a little later than word of them arrives. Acting on a spawn at
//! once would leave the object hanging at its start, and a despawn would cut its path short.

use std::collections::VecDeque;

use crate::clock::{MatchTime, Tick};
use crate::values::{ObjectId, PeerId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CueKind {
    Spawn,
    /// `drawn` is set once the picture has shown the object's last tick.
    Despawn {
        drawn: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    pub(crate) kind: CueKind,
    pub(crate) object: ObjectId,
    pub(crate) owner: PeerId,
    pub(super) tick: Tick,
}

/// Each owner's cues are given in the order in which it made them.
#[derive(Debug, Default)]
pub(super) struct Cues {
    waiting: Vec<Cue>,
    due: VecDeque<Cue>,
}

impl Cues {
    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(super) fn push(&mut self, cue: Cue) {
        self.waiting.push(cue);
    }

    /// Makes the cues due that `wanted` picks, and all that their owners made before them.
    pub(super) fn release(&mut self, mut wanted: impl FnMut(&mut Cue) -> bool) {
        let mut owners = Vec::new();
        let start = self.due.len();
        for index in (0..self.waiting.len()).rev() {
            let cue = &mut self.waiting[index];
            if owners.contains(&cue.owner) || wanted(cue) {
                owners.push(cue.owner);
                self.due.insert(start, self.waiting.remove(index));
            }
        }
    }

    /// Moves on to a tick in which each owner's objects are drawn at `drawn_time`.
    pub(super) fn advance(&mut self, drawn_time: impl Fn(PeerId) -> MatchTime) {
        self.release(|cue| {
            let reached = drawn_time(cue.owner) >= cue.tick.into();
            match &mut cue.kind {
                CueKind::Spawn => reached,
                CueKind::Despawn { drawn } => std::mem::replace(drawn, reached),
            }
        });
    }

    pub(super) fn next_due(&mut self) -> Option<Cue> {
        self.due.pop_front()
    }
}
