//! What two bodies stand on: the world, or a platform that carries both. Their contact is worked
//! out as if that stood still, where this tick's picture has it.

use glam::Vec2;

use crate::config::Config;
use crate::object::history::Moment;
use crate::object::picture::extrapolation::LONGEST_PREDICTION;
use crate::object::reference::ReferenceFrame;
use crate::object::snapshot::Snapshot;
use crate::object::{Entity, Objects};
use crate::values::{Rect, Step};

#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    frame: Option<ReferenceFrame>,
    /// How far the platform has yet to carry the own body in this tick.
    pub(super) carry: Vec2,
}

impl Ground {
    pub(super) fn of(objects: &Objects, own: &Entity, other: &Entity) -> Self {
        let is_shared = |frame: &ReferenceFrame| {
            // A body on the own one's head is drawn on it, and so is carried when that one is.
            objects.frame_under(other).is_some_and(|theirs| theirs.platform == frame.platform)
                && !objects.rides_on(other, own.id)
        };
        let frame = objects.frame_under(own).filter(is_shared);
        Self { frame, carry: frame.map_or(Vec2::ZERO, |frame| objects.carry(own, &frame)) }
    }

    /// What one of another peer's bodies stands on.
    pub(super) fn under(objects: &Objects, body: &Entity) -> Self {
        Self { frame: objects.frame_under(body), carry: Vec2::ZERO }
    }

    /// The same, for an own body that is about to take a step. Where that step is the carry but for
    /// rounding, the body stands still.
    pub(super) fn for_step(mut self, wanted: Vec2, step: Step) -> Self {
        if self.frame.is_some() {
            let is_rounding = (wanted - self.carry).abs().cmple(Vec2::splat(step.0));
            self.carry = Vec2::select(is_rounding, wanted, self.carry);
        }
        self
    }

    /// How far it has moved in this tick's picture.
    pub(super) fn step(&self) -> Vec2 {
        self.frame.map_or(Vec2::ZERO, |frame| frame.step)
    }

    /// The own body's box, once it has been carried.
    pub(super) fn own_rect(&self, own: &Entity, step: Step) -> Rect {
        own.seen.solid_rect(step).moved(self.carry)
    }

    /// Where a snapshot puts a body, unless it has the body on something else.
    pub(super) fn place(&self, snapshot: &Snapshot, step: Step) -> Option<Vec2> {
        match self.frame {
            Some(frame) => frame.place(snapshot, step),
            None => Some(step.float(snapshot.position)),
        }
    }

    pub(super) fn place_at(&self, moment: &Moment<'_>, step: Step) -> Option<Vec2> {
        match self.frame {
            Some(frame) => frame.place_at(moment, step),
            None => Some(moment.position),
        }
    }

    /// How far a body moves over it in a tick, by one of its snapshots.
    pub(super) fn stride(&self, body: &Entity, snapshot: &Snapshot, config: &Config) -> Vec2 {
        match self.frame {
            Some(frame) => frame.stride_of(body, config.step),
            None => snapshot.stride(config),
        }
    }

    /// Where the newest state puts another peer's body, if that says anything of its picture. It
    /// does not for a reacting body, nor for one that rides something else.
    pub(super) fn last_known(&self, body: &Entity, step: Step) -> Option<Vec2> {
        if body.seen.reacting || (self.frame.is_none() && body.is_on_platform()) {
            return None;
        }
        self.place(&body.history.newest().snapshot, step)
    }

    /// Where another peer's body is now. If its states cannot tell, it is where the picture has it.
    pub(super) fn present(&self, objects: &Objects, body: &Entity, config: &Config) -> Vec2 {
        match (self.last_known(body, config.step), self.frame) {
            (None, _) if body.seen.reacting => body.seen.drawn.position,
            (None, _) => body.seen.before_lead,
            (Some(_), None) => objects.present_position(body),
            (Some(known), Some(frame)) => {
                let age = (objects.tick() - body.history.newest().tick) as f64;
                let ticks = age.clamp(0.0, LONGEST_PREDICTION * config.rate.per_second());
                known + frame.stride_of(body, config.step) * ticks as f32
            }
        }
    }
}
