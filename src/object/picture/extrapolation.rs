//! Where an object probably is beyond its newest state.

use glam::Vec2;

use super::seen::{Perch, Placed, Placement};
use crate::clock::MatchTime;
use crate::config::Config;
use crate::object::body::Motion;
use crate::object::history::Moment;
use crate::object::state::State;
use crate::values::Step;

/// How long a gap in the states is bridged by extrapolation, in seconds.
pub(crate) const LONGEST_EXTRAPOLATION: f64 = 0.1;
/// How far the predicted view guesses ahead, in seconds. A longer guess is mostly wrong.
pub(crate) const LONGEST_PREDICTION: f64 = 0.5;
/// After a guess has stood for this long, in seconds, its owner is not just in a burst of loss.
const LONGEST_BURST: f64 = 0.5;
/// How long a guess takes to come back to its last state's height, in seconds.
const RETURN_TIME: f64 = 0.1;

pub(crate) type Predictor = Box<dyn Fn(Motion, &State) -> Motion + Send + Sync>;

/// The predictor's next tick, unless that is one that the game could not give to `update`.
pub(super) fn predicted(
    predict: &Predictor,
    motion: Motion,
    state: &State,
    config: &Config,
) -> Option<Motion> {
    let next = predict(motion, state);
    let step = config.step;
    let is_within = |value: Vec2, step: Step| value.abs().cmple(Vec2::splat(step.range())).all();
    (is_within(next.position, step) && is_within(next.velocity, step.for_speed())).then_some(next)
}

fn perch(moment: &Moment<'_>, step: Step) -> Option<Perch> {
    let ride = moment.sample.snapshot.ride?;
    let next = moment.next.and_then(|(next, share)| Some((next.snapshot.ride?, share)));
    let (next, share) =
        next.filter(|(next, _)| next.platform == ride.platform).unwrap_or((ride, 0.0));
    let offset = step.float(ride.offset).lerp(step.float(next.offset), share);
    Some(Perch { platform: ride.platform, offset })
}

/// An object at `time`. Beyond its newest state it is carried on for at most `longest` seconds.
pub(crate) fn extrapolate(
    moment: &Moment<'_>,
    time: MatchTime,
    longest: f64,
    predictor: Option<&Predictor>,
    config: &Config,
) -> Placement {
    let sample = moment.sample;
    let dt = config.rate.dt();
    let mut motion = sample.snapshot.motion(config.step);
    let mut target = Placement {
        placed: Placed { position: moment.position, snapshot: sample.snapshot },
        sample_time: time,
        sample_tick: sample.tick,
        extrapolated_ticks: 0.0,
        perch: perch(moment, config.step),
        is_open_ended: moment.next.is_none(),
        per_tick: Vec2::ZERO,
        may_run_out: false,
    };
    let ahead = time - MatchTime::from(sample.tick);
    if let Some((next, _)) = moment.next {
        // The real path between two distant samples is not the straight line that is drawn.
        target.extrapolated_ticks = ((next.tick - sample.tick - 2).max(0) as f64 / 2.0).min(ahead);
    } else if !sample.snapshot.stance.still && ahead > 0.0 {
        let most = longest * config.rate.per_second();
        target.sample_time = sample.tick.into();
        target.extrapolated_ticks = ahead.min(most);
        let mut rest = target.extrapolated_ticks as f32;
        while rest >= 1.0
            && let Some(predict) = predictor
        {
            let Some(next) = predicted(predict, motion, &sample.state, config) else { break };
            motion = next;
            rest -= 1.0;
        }
        target.placed.position = motion.position + motion.velocity * dt * rest;
        target.per_tick = if ahead < most { motion.velocity * dt } else { Vec2::ZERO };
        target.may_run_out = ahead + 2.0 >= most;
    }
    target
}

/// Brings a guess that ran out long before `time` back to the height of its last state. No jump or
/// fall lasts, and a game that gives no level would have the body rest in the floor.
pub(super) fn take_back_fall(guess: &mut Placement, time: MatchTime, config: &Config) {
    let stood = (time - guess.sample_time - guess.extrapolated_ticks) / config.rate.per_second();
    let share = ((stood - LONGEST_BURST) / RETURN_TIME).clamp(0.0, 1.0) as f32;
    let last = config.step.float(guess.placed.snapshot.position);
    guess.placed.position.y -= (guess.placed.position.y - last.y) * share;
}
