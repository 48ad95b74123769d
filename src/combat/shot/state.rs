//! The states that a shot passes through on one peer, and every transition between them.

use glam::Vec2;
use smallvec::SmallVec;

use crate::values::{ObjectId, Tick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShotPhase {
    Flying,
    /// The shooter has seen a target-judged hit, and hides the shot until the verdict or `until`.
    Held {
        target: ObjectId,
        until: Tick,
    },
    /// It has stopped here, but another peer will say how it ended.
    Stopped,
    Stuck {
        anchor: Anchor,
        until: Tick,
    },
    Ended,
}

/// What a stuck shot sticks in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Level(Vec2),
    /// It is `offset` from the body's centre, and falls off at the body's next teleport.
    Body {
        body: ObjectId,
        teleports: u32,
        offset: Vec2,
    },
}

/// How far a splash weapon is on its way to its blast.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fuse {
    Unlit,
    /// Its impact on this body has been shown ahead of its owner's word.
    ShownOn(ObjectId),
    Blown,
}

#[derive(Debug)]
pub(crate) struct ShotState {
    phase: ShotPhase,
    fuse: Fuse,
    /// Whether a claim or a verdict has ended it in a body.
    absorbed: bool,
    /// The targets that it can no longer hit.
    judged: SmallVec<[ObjectId; 1]>,
}

impl ShotState {
    pub(super) fn new() -> Self {
        Self {
            phase: ShotPhase::Flying,
            fuse: Fuse::Unlit,
            absorbed: false,
            judged: SmallVec::new(),
        }
    }

    pub(crate) fn phase(&self) -> ShotPhase {
        self.phase
    }

    pub(crate) fn is_flying(&self) -> bool {
        self.phase == ShotPhase::Flying
    }

    /// Whether there is nothing to fly or to draw.
    pub(super) fn is_over(&self) -> bool {
        matches!(self.phase, ShotPhase::Ended | ShotPhase::Stopped)
    }

    pub(crate) fn is_absorbed(&self) -> bool {
        self.absorbed
    }

    pub(crate) fn is_blown(&self) -> bool {
        self.fuse == Fuse::Blown
    }

    pub(super) fn was_shown_on(&self, body: ObjectId) -> bool {
        self.fuse == Fuse::ShownOn(body)
    }

    pub(crate) fn has_judged(&self, target: ObjectId) -> bool {
        self.judged.contains(&target)
    }

    pub(crate) fn mark_judged(&mut self, target: ObjectId) {
        if !self.has_judged(target) {
            self.judged.push(target);
        }
    }

    pub(crate) fn hold(&mut self, target: ObjectId, until: Tick) {
        self.phase = ShotPhase::Held { target, until };
    }

    /// Lets it fly again, unless a body or its blast has used it up. Says whether it flies.
    pub(super) fn fly_on(&mut self) -> bool {
        let can = !self.absorbed && !self.is_blown();
        if can {
            self.phase = ShotPhase::Flying;
        }
        can
    }

    pub(crate) fn stop(&mut self) {
        self.phase = ShotPhase::Stopped;
    }

    /// Notes that it has ended in a body, and says whether that is news.
    pub(super) fn absorb(&mut self) -> bool {
        !std::mem::replace(&mut self.absorbed, true)
    }

    pub(super) fn show_on(&mut self, body: ObjectId) {
        self.fuse = Fuse::ShownOn(body);
    }

    pub(super) fn blow(&mut self) {
        self.fuse = Fuse::Blown;
    }

    /// Ends the flight. With an anchor, the shot stays in it until `until`.
    pub(super) fn land(&mut self, anchor: Option<Anchor>, until: Tick) {
        self.phase = anchor.map_or(ShotPhase::Ended, |anchor| ShotPhase::Stuck { anchor, until });
    }

    pub(super) fn end(&mut self) {
        self.phase = ShotPhase::Ended;
    }

    /// Ends it if it sticks in this body.
    pub(crate) fn fall_off(&mut self, target: ObjectId) {
        if let ShotPhase::Stuck { anchor: Anchor::Body { body, .. }, .. } = self.phase
            && body == target
        {
            self.end();
        }
    }
}
