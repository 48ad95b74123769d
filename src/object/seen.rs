//! One object's place in the picture, and the blending that hides corrections to it.

use glam::Vec2;

use super::frame::Frame;
use super::history::Sample;
use crate::values::{MatchTime, ObjectId, Rect, Step, Tick};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub(crate) position: Vec2,
    pub(crate) frame: Frame,
}

/// One object in this tick's picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    /// What the player sees, and shots are tested against.
    pub(crate) drawn: Placed,
    /// Where it was drawn in the tick before.
    pub(crate) previous: Vec2,
    /// What contacts are tested against, which is never extrapolated.
    pub(crate) confirmed: Placed,
    pub(crate) confirmed_time: MatchTime,
    /// The moment of its real history that the picture is built on, and that moment's sample.
    pub(crate) sample_time: MatchTime,
    pub(crate) sample_tick: Tick,
    /// How many ticks of motion the picture may be away from that moment.
    pub(crate) extrapolated_ticks: f64,
    pub(super) ride: Option<(ObjectId, Vec2)>,
    /// What is left of past corrections.
    pub(super) blend: Vec2,
    /// How far it is expected to move in the next tick.
    pub(super) per_tick: Vec2,
    /// Makes the next placement a correction, which is blended instead of shown.
    pub(super) blend_next: bool,
}

/// Where an object belongs before blending and riding.
pub(super) struct Placement {
    pub(super) placed: Placed,
    pub(super) sample_time: MatchTime,
    pub(super) sample_tick: Tick,
    pub(super) extrapolated_ticks: f64,
    pub(super) ride: Option<(ObjectId, Vec2)>,
    pub(super) per_tick: Vec2,
}

impl Seen {
    pub(super) fn new<S>(position: Vec2, sample: &Sample<S>) -> Self {
        let placed = Placed { position, frame: sample.frame };
        Self {
            drawn: placed,
            previous: position,
            confirmed: placed,
            confirmed_time: sample.tick.into(),
            sample_time: sample.tick.into(),
            sample_tick: sample.tick,
            extrapolated_ticks: 0.0,
            ride: None,
            blend: Vec2::ZERO,
            per_tick: Vec2::ZERO,
            blend_next: false,
        }
    }

    pub(super) fn bounds(&self, pose_reach: Vec2, step: Step) -> Rect {
        let Self { drawn, confirmed, previous, .. } = self;
        let size = step
            .float(drawn.frame.shape.size)
            .abs()
            .max(step.float(confirmed.frame.shape.size).abs());
        let reach = if drawn.frame.stance.pose.is_some() { pose_reach } else { Vec2::ZERO };
        let centres = Rect::from_corners(drawn.position, confirmed.position);
        // Target-judged shots are swept against up to two ticks of its past.
        let moved = 2.0 * (drawn.position - *previous).abs();
        Rect { half: centres.half + reach.max(size / 2.0) + moved, ..centres }
    }

    pub(super) fn show(&mut self, target: &Placement) {
        let position = target.placed.position;
        if target.placed.frame.discontinuities != self.drawn.frame.discontinuities {
            (self.previous, self.blend) = (position, Vec2::ZERO);
        } else if self.blend_next {
            self.blend = self.previous + self.per_tick - position;
        }
        self.drawn = Placed { position: position + self.blend, frame: target.placed.frame };
        (self.sample_time, self.sample_tick, self.extrapolated_ticks) =
            (target.sample_time, target.sample_tick, target.extrapolated_ticks);
        (self.ride, self.per_tick, self.blend_next) = (target.ride, target.per_tick, false);
    }

    /// Whether the picture is more than the object's own history, moved on by `extrapolated_ticks`.
    pub(crate) fn is_shifted(&self) -> bool {
        self.ride.is_some() || self.blend != Vec2::ZERO
    }
}
