//! Reads another peer's body from its history, and turns any jump of that sample into its correction.

use std::ops::RangeInclusive;

use glam::Vec2;

use super::extrapolation::{
    LONGEST_EXTRAPOLATION, LONGEST_PREDICTION, Predictor, extrapolate, take_back_fall,
};
use super::seen::{Placed, Placement};
use crate::clock::{MatchTime, Tick};
use crate::config::{Config, View};
use crate::object::entity::Entity;
use crate::object::history::Moment;

/// By how many ticks the view delay lets a body's time advance in a tick, with room for rounding.
const PACES: RangeInclusive<f64> = -0.01..=2.01;
/// How long a moving body that changes hands coasts while it waits for its new owner, in seconds.
const LONGEST_COAST: f64 = 0.5;

/// The moments at which another peer's object is read in one tick.
#[derive(Clone, Copy)]
pub(super) struct Times {
    /// What its states have usually arrived for. Contacts go by this in every view.
    pub(super) confirmed: MatchTime,
    pub(super) drawn: MatchTime,
    /// Not until the owner has been heard. A joiner has only the welcome's state before that, which
    /// is too old to guess from.
    pub(super) may_guess: bool,
    /// The last tick that was its old owner's, if it has changed hands or is about to.
    pub(super) handed_over: Option<Tick>,
}

pub(super) struct Sampler<'a> {
    pub(super) config: &'a Config,
    pub(super) view: View,
    pub(super) predictor: Option<&'a Predictor>,
    pub(super) now: Tick,
}

impl Sampler<'_> {
    /// Whether guesses come from the game's predictor, which knows the level.
    pub(super) fn uses_predictor(&self) -> bool {
        self.view == View::Predicted && self.predictor.is_some()
    }

    pub(super) fn sample(&self, entity: &mut Entity, times: Times) -> Placement {
        let config = self.config;
        let Entity { history, replica, seen, drawing, .. } = entity;
        let mut moment = history.moment(times.confirmed, config.step);
        seen.confirmed = Placed { position: moment.position, snapshot: moment.sample.snapshot };
        seen.confirmed_time = times.confirmed;
        seen.stale = moment.sample.culled && moment.next.is_none();
        drawing.hidden &= seen.stale;

        let (reach, predictor) = match self.view {
            View::Predicted => {
                moment = history.moment(times.drawn, config.step);
                (LONGEST_PREDICTION, self.predictor)
            }
            View::Interpolated => (LONGEST_EXTRAPOLATION, None),
        };
        seen.correction.note_step(known_step(&moment, config));
        let reach = if times.may_guess { reach } else { 0.0 };
        let mut placement = extrapolate(&moment, times.drawn, reach, predictor, config);
        if placement.is_guess()
            && predictor.is_none()
            && let Some(key) = replica.track.at(moment.sample.tick)
        {
            if self.view == View::Interpolated {
                placement.placed.position +=
                    key.slowing(&moment.sample.snapshot, placement.extrapolated_ticks, config);
            }
            if key.trend.acceleration.0[1] != 0 {
                take_back_fall(&mut placement, times.drawn, config);
            }
        }
        placement
    }

    /// Moves a body's correction on to its new sample.
    pub(super) fn correct(&self, entity: &mut Entity, placement: &Placement, times: Times) {
        let time = times.drawn;
        let config = self.config;
        let Entity { history, seen, .. } = entity;
        let position = placement.placed.position;
        let moved = config.wrap.shortest(position - seen.sampled);
        let pace = Some(time - seen.sampled_at).filter(|pace| PACES.contains(pace));
        let is_revised = match seen.read_revision.replace(history.revision()) {
            Some(read) => pace.is_none() || (seen.is_open_ended && read != history.revision()),
            None => true,
        };
        // How far it has moved since the last tick, by what is known now.
        let pace = pace.unwrap_or(1.0);
        let natural = if !is_revised {
            moved
        } else if placement.is_guess() {
            placement.per_tick * pace as f32
        } else {
            config.wrap.shortest(position - history.moment(time - pace, config.step).position)
        };
        seen.correction.offset += natural - moved;
        match times.handed_over.and_then(|tick| self.awaited_step(placement, tick)) {
            Some(step) if natural == Vec2::ZERO => seen.correction.coast(step, config),
            _ => seen.correction.advance(natural, config),
        }
    }

    /// How far a body would move in a tick, if it stands only because it waits for its new owner.
    fn awaited_step(&self, placement: &Placement, handed_over: Tick) -> Option<Vec2> {
        let config = self.config;
        let snapshot = &placement.placed.snapshot;
        let step = snapshot.stride(config);
        let is_recent =
            ((self.now - handed_over) as f64) < LONGEST_COAST * config.rate.per_second();
        let waits = snapshot.stance.still && placement.sample_tick >= handed_over;
        (waits && is_recent && step != Vec2::ZERO).then_some(step)
    }
}

/// How far a body moves in a tick around a moment, by its velocities and by its path.
fn known_step(moment: &Moment<'_>, config: &Config) -> Vec2 {
    let from = &moment.sample.snapshot;
    let Some((next, _)) = moment.next else { return from.stride(config).abs() };
    let step = from.stride(config).abs().max(next.snapshot.stride(config).abs());
    if from.stance.still {
        // A rest seems to have lasted until the next state, even if a whole move was lost in between.
        return step;
    }
    let way = config.wrap.shortest(config.step.float(next.snapshot.position.minus(from.position)));
    step.max(way.abs() / (next.tick - moment.sample.tick) as f32)
}
