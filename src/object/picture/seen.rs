//! One object's place in the picture, and the blending that hides corrections to it.

use glam::Vec2;

use crate::clock::{MatchTime, Tick};
use crate::object::history::Sample;
use crate::object::snapshot::Snapshot;
use crate::values::{ObjectId, Rect, Step, Wrap};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub(crate) position: Vec2,
    pub(crate) snapshot: Snapshot,
}

/// Where a rider is on its platform.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Perch {
    pub(crate) platform: ObjectId,
    pub(crate) offset: Vec2,
}

/// One object in this tick's picture. In a world that wraps, `drawn` is inside it, and every other
/// position here is the copy that is nearest to `drawn`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    /// What the player sees, and shots are tested against.
    pub(crate) drawn: Placed,
    /// Where it was drawn in the tick before.
    pub(crate) previous: Vec2,
    /// Where its owner really had it at `confirmed_time`. This is never extrapolated.
    pub(crate) confirmed: Placed,
    pub(crate) confirmed_time: MatchTime,
    /// The moment of its real history that the picture is built on, and that moment's sample.
    pub(crate) sample_time: MatchTime,
    pub(crate) sample_tick: Tick,
    /// How many ticks of motion the picture may be away from that moment.
    pub(crate) extrapolated_ticks: f64,
    /// Where its states alone would have it drawn, in this tick and in the one before.
    pub(crate) unshifted: Vec2,
    pub(crate) was_unshifted: Vec2,
    /// How far anticipation or a predicted reaction has moved it from there, while either is at work.
    pub(crate) shift: Option<Vec2>,
    /// Whether the shift is a reaction's, and which object it then follows. Such an object stays
    /// where it is drawn, wherever its states move it.
    pub(crate) reacting: bool,
    pub(crate) led_by: Option<ObjectId>,
    /// Whether it has jumped to its place in this tick.
    pub(crate) teleported: bool,
    /// Whether its owner is culling it, so that it may be anywhere by now.
    pub(crate) stale: bool,
    /// Where a rider stands on it. Move Sync draws an own platform behind that.
    pub(crate) footing: Vec2,
    /// Whether it is on a platform, or gliding off one.
    pub(crate) rides: bool,
    /// What is left of past corrections.
    blend: Vec2,
    /// How far it is expected to move in the next tick.
    per_tick: Vec2,
    /// Makes the next placement a correction, which is blended instead of shown.
    pub(crate) blend_next: bool,
    /// The revision of its history at which it came to rest in the picture. Until that changes, or
    /// something moves it, placing it again would change nothing but the times.
    pub(super) settled_revision: Option<u32>,
}

/// Where an object belongs before blending and riding.
pub(crate) struct Placement {
    pub(crate) placed: Placed,
    pub(crate) sample_time: MatchTime,
    pub(crate) sample_tick: Tick,
    pub(crate) extrapolated_ticks: f64,
    pub(crate) perch: Option<Perch>,
    pub(crate) per_tick: Vec2,
}

impl Seen {
    pub(crate) fn new(position: Vec2, sample: &Sample) -> Self {
        let placed = Placed { position, snapshot: sample.snapshot };
        Self {
            drawn: placed,
            previous: position,
            confirmed: placed,
            confirmed_time: sample.tick.into(),
            sample_time: sample.tick.into(),
            sample_tick: sample.tick,
            extrapolated_ticks: 0.0,
            unshifted: position,
            was_unshifted: position,
            shift: None,
            reacting: false,
            led_by: None,
            teleported: false,
            stale: false,
            footing: position,
            rides: false,
            blend: Vec2::ZERO,
            per_tick: Vec2::ZERO,
            blend_next: false,
            settled_revision: None,
        }
    }

    pub(crate) fn bounds(&self, pose_reach: Vec2, step: Step) -> Rect {
        let Self { drawn, confirmed, previous, .. } = self;
        let size = step
            .float(drawn.snapshot.shape.size)
            .abs()
            .max(step.float(confirmed.snapshot.shape.size).abs());
        let reach = if drawn.snapshot.stance.pose.is_some() { pose_reach } else { Vec2::ZERO };
        let centres = Rect::from_corners(drawn.position, confirmed.position);
        // Target-judged shots are swept against up to two ticks of its past.
        let moved = 2.0 * (drawn.position - *previous).abs();
        Rect { half: centres.half + reach.max(size / 2.0) + moved, ..centres }
    }

    /// The box that other bodies meet: the confirmed one, unless it is drawn ahead of its states.
    pub(crate) fn solid_rect(&self, step: Step) -> Rect {
        let placed = if self.shift.is_some() { &self.drawn } else { &self.confirmed };
        placed.snapshot.rect(placed.position, step)
    }

    /// Begins a tick, in which `keep` is the share of past corrections that is still drawn.
    pub(crate) fn begin_tick(&mut self, keep: f32, step: Step) {
        self.previous = self.drawn.position;
        self.was_unshifted = self.unshifted;
        self.teleported = false;
        self.blend *= if self.blend.abs().max_element() > step.0 { keep } else { 0.0 };
    }

    /// Draws it at a placement. `keep` is the share of a new correction that is not shown at once.
    pub(crate) fn show(&mut self, placement: &Placement, keep: f32, wrap: &Wrap) {
        let Placed { position, snapshot } = placement.placed;
        if snapshot.discontinuities != self.drawn.snapshot.discontinuities {
            self.previous = position;
            self.was_unshifted = position;
            self.teleported = true;
            self.blend = Vec2::ZERO;
            self.shift = None;
        } else if self.blend_next {
            self.blend = wrap.shortest(self.was_unshifted + self.per_tick - position) * keep;
        }
        self.drawn.snapshot = snapshot;
        self.extrapolated_ticks = placement.extrapolated_ticks;
        self.sample_time = placement.sample_time;
        self.sample_tick = placement.sample_tick;
        self.per_tick = placement.per_tick;
        self.blend_next = false;
        self.move_to(position + self.blend, wrap);
    }

    pub(crate) fn move_to(&mut self, unshifted: Vec2, wrap: &Wrap) {
        let pinned = |shift| wrap.shortest(self.unshifted + shift - unshifted);
        let shift = self.shift.map(|shift| if self.reacting { pinned(shift) } else { shift });
        self.unshifted = unshifted;
        self.set_shift(shift, wrap);
    }

    pub(crate) fn set_shift(&mut self, shift: Option<Vec2>, wrap: &Wrap) {
        self.shift = shift;
        self.settled_revision = None;
        self.drawn.position = shift.map_or(self.unshifted, |shift| self.unshifted + shift);
        if wrap.is_on() {
            self.drawn.position = wrap.inside(self.drawn.position);
            let Self { previous, unshifted, was_unshifted, confirmed, .. } = self;
            for point in [previous, unshifted, was_unshifted, &mut confirmed.position] {
                *point = wrap.nearest(*point, self.drawn.position);
            }
        }
        self.footing = self.drawn.position;
    }

    /// Blends from where it is drawn now to its next placement, shift and all.
    pub(crate) fn blend_away(&mut self) {
        self.unshifted = self.drawn.position;
        self.shift = None;
        self.blend_next = true;
        self.reacting = false;
        self.led_by = None;
    }

    /// Whether it is drawn where it was in the tick before, and by its own states alone.
    pub(super) fn is_steady(&self) -> bool {
        let stayed = self.previous == self.drawn.position && self.was_unshifted == self.unshifted;
        stayed && !self.teleported && self.shift.is_none() && !self.is_shifted()
    }

    /// Whether the picture is more than the object's own history, extrapolated.
    pub(crate) fn is_shifted(&self) -> bool {
        self.rides || self.blend != Vec2::ZERO || self.drawn.position != self.unshifted
    }
}
