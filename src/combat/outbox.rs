//! What the roles have decided, in the order in which they decided it.

use std::collections::VecDeque;

use glam::Vec2;

use super::message::{Message, Ruling, Verdict};
use super::report::{Denial, Fired, Hit, Impact, Rewind};
use crate::clock::{MatchTime, Tick};
use crate::object::picture::reaction::Reaction;
use crate::object::reference::Reference;
use crate::values::{Layers, ObjectId, Part, ShotId, WeaponId};

/// Something for the session to send, or to tell the game.
#[derive(Debug)]
pub(crate) enum CombatOutput<D> {
    /// For every other peer. If `timed`, each copy needs that peer's view delay.
    Broadcast {
        message: Message<D>,
        timed: bool,
    },
    /// For every peer, this one included, or for none.
    Publish(Verdict<D>),
    /// Likewise.
    Rule(Ruling),
    Fired(Fired<D>),
    Impact(Impact),
    Predicted {
        shot: ShotId,
        shooter: ObjectId,
        weapon: WeaponId,
        target: ObjectId,
        part: Part,
        point: [f32; 2],
        direction: [f32; 2],
        data: D,
    },
    Proposed(Hit<D>, Rewind),
    Denied {
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
    },
    Refused {
        shot: ShotId,
        target: ObjectId,
    },
    /// Another peer has predicted a reaction, which this one should show too.
    React {
        object: ObjectId,
        shot: Option<ShotId>,
        reaction: Reaction,
    },
    /// Another peer's hit does not count, and neither does a reaction to it.
    TakeBack {
        object: ObjectId,
        shot: ShotId,
    },
}

/// A blast whose effects on this peer's bodies and shots have not been worked out yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Explosion {
    pub(super) shot: ShotId,
    pub(super) point: Vec2,
    pub(super) radius: f32,
    pub(super) tick: Tick,
    /// The moment of this peer's bodies that it meets. It passes through those of a stalled peer.
    pub(super) time: Option<MatchTime>,
    /// A platform in the picture that `point` is from, if that is another peer's.
    pub(super) reference: Option<Reference>,
    pub(super) layers: Option<Layers>,
}

#[derive(Debug)]
pub(crate) struct Outbox<D> {
    outputs: VecDeque<CombatOutput<D>>,
    /// They wait for the end of a step, since one may set off any other shot.
    pub(super) explosions: VecDeque<Explosion>,
}

impl<D> Outbox<D> {
    pub(super) fn new() -> Self {
        Self { outputs: VecDeque::new(), explosions: VecDeque::new() }
    }

    pub(super) fn push(&mut self, output: CombatOutput<D>) {
        self.outputs.push_back(output);
    }

    pub(super) fn broadcast(&mut self, message: Message<D>) {
        self.push(CombatOutput::Broadcast { message, timed: false });
    }

    pub(super) fn pop(&mut self) -> Option<CombatOutput<D>> {
        self.outputs.pop_front()
    }
}
