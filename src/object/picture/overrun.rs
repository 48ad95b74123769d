//! Takes back an extrapolation that has run out, so that a silent peer's body stays out of the level.
//!
//! Its height always goes back to its last state's, as no jump or fall lasts. A run usually does, so
//! sideways it waits where it was guessed to be, unless that is in a wall.

use glam::Vec2;

use super::seen::Placement;
use crate::clock::{MatchTime, Tick};
use crate::config::Config;

/// How long the way back takes, in seconds: no longer than the way out, and still not a jump.
const RETURN_TIME: f64 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Overrun {
    /// The tick of the last state that was overrun.
    from: Option<Tick>,
    /// From that state's centre to the front of the guess, until the level has been asked.
    unchecked: Option<[Vec2; 2]>,
    in_wall: bool,
}

impl Overrun {
    /// Eases the placement for `time` back, and says whether to [`check`](Self::check) it.
    pub(super) fn ease(&mut self, guess: &mut Placement, time: MatchTime, config: &Config) -> bool {
        // Unless it is a guess, `sample_time` is `time`.
        let overdue = time - guess.sample_time - guess.extrapolated_ticks;
        if overdue <= 0.0 {
            return false;
        }
        let snapshot = &guess.placed.snapshot;
        let position = &mut guess.placed.position;
        let last = config.step.float(snapshot.position);
        let way = *position - last;
        if self.from.replace(guess.sample_tick) != Some(guess.sample_tick) {
            let front = way.x + (config.step.float(snapshot.shape.size).x / 2.0).copysign(way.x);
            self.unchecked = (way.x != 0.0).then_some([last, last + Vec2::X * front]);
            self.in_wall = false;
        }
        let share = (overdue / (RETURN_TIME * config.rate.per_second())).min(1.0) as f32;
        *position -= way * Vec2::new(if self.in_wall { share } else { 0.0 }, share);
        self.unchecked.is_some()
    }

    pub(super) fn check(&mut self, is_blocked: impl Fn(Vec2, Vec2) -> bool) {
        if let Some([from, to]) = self.unchecked.take() {
            self.in_wall = is_blocked(from, to);
        }
    }
}
