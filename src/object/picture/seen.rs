//! One object's place in the picture.

use glam::Vec2;

use super::correction::Correction;
use crate::clock::{MatchTime, Tick};
use crate::config::Config;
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
    /// Where it is drawn before its lead, in this tick and in the one before.
    pub(crate) before_lead: Vec2,
    pub(crate) previous_before_lead: Vec2,
    /// How far anticipation or a predicted reaction has moved it from there, while either is at work.
    pub(crate) lead: Option<Vec2>,
    /// Whether the lead is a reaction's, and which object it then follows. Such an object stays
    /// where it is drawn, wherever its states move it.
    pub(crate) reacting: bool,
    pub(crate) led_by: Option<ObjectId>,
    /// Whether that reaction should long have joined the real path, so that no body may hold it up.
    pub(crate) is_overdue: bool,
    /// Whether it has jumped to its place in this tick.
    pub(crate) teleported: bool,
    /// Whether its owner is culling it, so that it may be anywhere by now.
    pub(crate) stale: bool,
    /// Where a rider stands on it. Move Sync draws an own platform behind that.
    pub(crate) footing: Vec2,
    /// Whether it is on a platform, or gliding off one.
    pub(crate) rides: bool,
    pub(super) correction: Correction,
    /// Its last sample: where that was, and the time that it was read for.
    pub(super) sampled: Vec2,
    pub(super) sampled_at: MatchTime,
    /// Whether that time was beyond its newest state, so that any new state may revise the sample.
    pub(super) is_open_ended: bool,
    /// Whether the sample is a guess that may stand still in the next tick.
    may_run_out: bool,
    /// The revision of its history that was read. There is none after a change of owner or of view.
    pub(super) read_revision: Option<u32>,
    /// The revision of its history at which it came to rest in the picture. Until that changes, or
    /// something moves it, placing it again would change nothing but the times.
    pub(super) settled_revision: Option<u32>,
}

/// An object's sample: where it belongs before its correction and its platform.
pub(crate) struct Placement {
    pub(crate) placed: Placed,
    pub(crate) sample_time: MatchTime,
    pub(crate) sample_tick: Tick,
    pub(crate) extrapolated_ticks: f64,
    pub(crate) perch: Option<Perch>,
    /// Whether it is beyond the newest state, and how far the guess then moves in a tick.
    pub(crate) is_open_ended: bool,
    pub(crate) per_tick: Vec2,
    /// Whether the guess is about to stand still, or does already.
    pub(crate) may_run_out: bool,
}

impl Placement {
    /// Whether the object has been carried on beyond its newest state.
    pub(super) fn is_guess(&self) -> bool {
        self.is_open_ended && self.extrapolated_ticks > 0.0
    }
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
            before_lead: position,
            previous_before_lead: position,
            lead: None,
            reacting: false,
            led_by: None,
            is_overdue: false,
            teleported: false,
            stale: false,
            footing: position,
            rides: false,
            correction: Correction::default(),
            sampled: position,
            sampled_at: sample.tick.into(),
            is_open_ended: true,
            may_run_out: false,
            read_revision: Some(0),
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
        // A projectile is swept against its motion in this tick.
        let moved = (drawn.position - *previous).abs();
        Rect { half: centres.half + reach.max(size / 2.0) + moved, ..centres }
    }

    /// The box that other bodies meet: the confirmed one, unless it is drawn ahead of its states.
    pub(crate) fn solid_rect(&self, step: Step) -> Rect {
        let placed = if self.lead.is_some() { &self.drawn } else { &self.confirmed };
        placed.snapshot.rect(placed.position, step)
    }

    pub(crate) fn begin_tick(&mut self) {
        self.previous = self.drawn.position;
        self.previous_before_lead = self.before_lead;
        self.teleported = false;
    }

    /// Draws it at its sample for `time`, plus its correction. A teleport leaves no correction.
    pub(crate) fn show(&mut self, placement: &Placement, time: MatchTime, wrap: &Wrap) {
        let Placed { position, snapshot } = placement.placed;
        if snapshot.discontinuities != self.drawn.snapshot.discontinuities {
            self.jump_to(position);
            self.correction.offset = Vec2::ZERO;
        }
        self.drawn.snapshot = snapshot;
        self.extrapolated_ticks = placement.extrapolated_ticks;
        self.sample_time = placement.sample_time;
        self.sample_tick = placement.sample_tick;
        self.sampled = position;
        self.sampled_at = time;
        self.is_open_ended = placement.is_open_ended;
        self.may_run_out = placement.may_run_out;
        self.move_to(position + self.correction.offset, wrap);
    }

    /// Lets an object that nobody has been watching start from its sample at `position`.
    pub(super) fn drop_correction(&mut self, position: Vec2) {
        if std::mem::take(&mut self.correction.offset) != Vec2::ZERO {
            self.start_from(position);
        }
    }

    /// Makes this tick's move to `position` a teleport, with nothing drawn or swept on the way.
    pub(super) fn jump_to(&mut self, position: Vec2) {
        self.start_from(position);
        self.teleported = true;
    }

    fn start_from(&mut self, position: Vec2) {
        self.previous = position;
        self.previous_before_lead = position;
        self.lead = None;
    }

    pub(crate) fn move_to(&mut self, before_lead: Vec2, wrap: &Wrap) {
        let pinned = |lead| wrap.shortest(self.before_lead + lead - before_lead);
        let lead = self.lead.map(|lead| if self.reacting { pinned(lead) } else { lead });
        self.before_lead = before_lead;
        self.set_lead(lead, wrap);
    }

    pub(crate) fn set_lead(&mut self, lead: Option<Vec2>, wrap: &Wrap) {
        self.lead = lead;
        self.settled_revision = None;
        self.drawn.position = lead.map_or(self.before_lead, |lead| self.before_lead + lead);
        if wrap.is_on() {
            self.drawn.position = wrap.inside(self.drawn.position);
            let Self { previous, before_lead, previous_before_lead, confirmed, .. } = self;
            for point in [previous, before_lead, previous_before_lead, &mut confirmed.position] {
                *point = wrap.nearest(*point, self.drawn.position);
            }
        }
        self.footing = self.drawn.position;
    }

    /// Leaves it where it is drawn, with its lead and its ride as part of its correction.
    pub(crate) fn change_owner(&mut self, wrap: &Wrap) {
        self.correction.offset = wrap.shortest(self.drawn.position - self.sampled);
        self.read_revision = None;
        self.before_lead = self.drawn.position;
        self.lead = None;
        self.reacting = false;
        self.led_by = None;
    }

    /// Where it is drawn in a frame that is `fraction` of the way from the last tick to this one.
    /// That may be a little outside the two, unless its motion may have just begun or be about to end.
    pub(crate) fn between_ticks(&self, fraction: f32) -> Vec2 {
        let is_even = self.correction.offset == Vec2::ZERO && !self.may_run_out;
        let fraction = if is_even { fraction } else { fraction.clamp(0.0, 1.0) };
        self.previous + (self.drawn.position - self.previous) * fraction
    }

    /// The furthest that it may be drawn to move in a tick, along each axis.
    pub(crate) fn longest_step(&self, config: &Config) -> Vec2 {
        self.correction.longest_step(config)
    }

    /// Whether it is drawn where it was in the tick before, and by its own states alone.
    pub(super) fn is_steady(&self) -> bool {
        let stayed =
            self.previous == self.drawn.position && self.previous_before_lead == self.before_lead;
        stayed && !self.teleported && self.lead.is_none() && !self.is_displaced()
    }

    /// Whether the picture is more than the object's own history, extrapolated.
    pub(crate) fn is_displaced(&self) -> bool {
        self.rides
            || self.correction.offset != Vec2::ZERO
            || self.drawn.position != self.before_lead
    }
}
