//! An object's path as a run of keyframes, each of which predicts the ticks up to the next.
//!
//! The owner makes a keyframe only when the last one's prediction is off by more than its tolerance.
//! Predictions are in whole numbers, so every peer gets the same.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec2;

use crate::clock::Tick;
use crate::config::Config;
use crate::object::history::{History, Sample};
use crate::object::snapshot::Snapshot;
use crate::object::state::State;
use crate::values::Fixed;

/// A keyframe predicts no more ticks than this, which keeps its sums small.
const LONGEST_PREDICTION: i64 = 1024;
/// A velocity may be off by as much as would use up the tolerance in a sixteenth of a second.
const VELOCITY_TOLERANCE: f32 = 16.0;
/// A sharper change of velocity, in default pixels a second squared, is a jump or a turn, and not
/// an acceleration that will go on.
const SHARPEST_ACCELERATION: f32 = 4000.0;
/// Rounding alone can make a step differ from its velocity by this many position steps.
const ROUNDING: i64 = 2;
/// No more keyframes are kept. One that is older than all of them is no baseline.
const MOST_KEPT: usize = 256;

/// How an object's motion goes on, in steps of velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trend {
    /// Added to the velocity in each tick.
    pub(crate) acceleration: Fixed,
    /// How much faster it moves than its velocity says, as when it is carried.
    pub(crate) drift: Fixed,
}

#[derive(Clone, Debug)]
pub(crate) struct Keyframe {
    pub(crate) tick: Tick,
    pub(crate) snapshot: Snapshot,
    pub(crate) trend: Trend,
    pub(crate) state: Arc<State>,
}

/// The position steps that a sum of velocities covers, with each lasting a tick.
fn covered(velocities: i64, config: &Config) -> i64 {
    let rate = i64::from(config.rate.0);
    (8 * velocities + rate).div_euclid(2 * rate)
}

impl Keyframe {
    pub(crate) fn predict(&self, tick: Tick, config: &Config) -> Snapshot {
        let mut snapshot = self.snapshot;
        let ticks = (tick - self.tick).clamp(0, LONGEST_PREDICTION);
        if snapshot.stance.still {
            return snapshot;
        }
        for axis in 0..2 {
            let [velocity, acceleration, drift] =
                [snapshot.velocity, self.trend.acceleration, self.trend.drift]
                    .map(|it| i64::from(it.0[axis]));
            let sum = ticks * (velocity + drift) + acceleration * ticks * (ticks + 1) / 2;
            snapshot.position.0[axis] =
                snapshot.position.0[axis].wrapping_add(covered(sum, config) as i32);
            snapshot.velocity.0[axis] = (velocity + acceleration * ticks) as i32;
        }
        if config.wrap.is_on() {
            snapshot.position =
                config.step.fix(config.wrap.inside(config.step.float(snapshot.position)));
        }
        snapshot
    }

    /// How far short of a straight line an object falls in `ticks` after `snapshot`, if it is slowing
    /// down. Extrapolation then does not overshoot the top of a jump.
    pub(crate) fn slowing(&self, snapshot: &Snapshot, ticks: f64, config: &Config) -> Vec2 {
        let speeds = config.step.for_speed();
        let velocity = speeds.float(snapshot.velocity);
        let change = speeds.float(self.trend.acceleration);
        Vec2::from_array([0, 1].map(|axis| {
            let speed = velocity[axis];
            let change = change[axis];
            let ticks = ticks as f32;
            let moving =
                if speed * change < 0.0 { ticks.min(-speed / change) } else { return 0.0 };
            let way = speed * moving + change * moving * (moving + 1.0) / 2.0;
            (way.clamp((speed * ticks).min(0.0), (speed * ticks).max(0.0)) - speed * ticks)
                * config.rate.dt()
        }))
    }

    pub(crate) fn sample(&self, tick: Tick, config: &Config) -> Sample {
        Sample::new(tick, self.predict(tick, config), self.state.clone())
    }

    pub(super) fn has_state_of(&self, sample: &Sample) -> bool {
        Arc::ptr_eq(&sample.state, &self.state) || sample.state.bytes == self.state.bytes
    }

    /// Whether others can go by it in `tick`, in which the object really is as `real` says.
    fn will_do(&self, real: &Sample, tick: Tick, config: &Config) -> bool {
        // A far peer is sent a keyframe a second, so there must be one.
        let longest = config.cull_distance.map_or(LONGEST_PREDICTION, |_| config.rate.0.into());
        self.tick >= tick
            || ((real.snapshot.stance.still || tick - self.tick < longest)
                && self.snapshot.is_same_but_for_motion(&real.snapshot)
                && self.has_state_of(real)
                && is_close(&self.predict(tick, config), &real.snapshot, config))
    }
}

/// Whether others can go by `predicted`. A body at rest, and a velocity of zero, must be exact.
fn is_close(predicted: &Snapshot, real: &Snapshot, config: &Config) -> bool {
    let tolerance = if real.stance.still { 0.0 } else { config.position_error() };
    let off = config.step.float(predicted.position.minus(real.position));
    let slower = config.step.for_speed().float(predicted.velocity.minus(real.velocity));
    off.abs().max_element() <= tolerance
        && slower.abs().max_element() <= tolerance * VELOCITY_TOLERANCE
        && (0..2).all(|axis| real.velocity.0[axis] != 0 || predicted.velocity.0[axis] == 0)
}

/// Guesses from an object's last three ticks how its motion goes on.
fn trend(history: &History, tick: Tick, config: &Config) -> Trend {
    let [now, last, before] = [0, 1, 2].map(|age| history.at_or_oldest(tick - age).snapshot);
    let mut trend = Trend::default();
    if now.stance.still || now.discontinuities != before.discontinuities {
        return trend;
    }
    let sharpest =
        config.step.pixels(SHARPEST_ACCELERATION) * config.rate.dt() / config.step.for_speed().0;
    for axis in 0..2 {
        let change = now.velocity.0[axis].wrapping_sub(last.velocity.0[axis]);
        if now.velocity.0[axis] != 0 && (change as f32).abs() <= sharpest {
            trend.acceleration.0[axis] = change;
        }
        let [extra, extra_before] = [(now, last), (last, before)].map(|(to, from)| {
            i64::from(to.position.minus(from.position).0[axis])
                - covered(to.velocity.0[axis].into(), config)
        });
        if extra.abs() > ROUNDING && (extra - extra_before).abs() <= ROUNDING {
            trend.drift.0[axis] = ((extra + extra_before) * i64::from(config.rate.0) / 8) as i32;
        }
    }
    trend
}

/// The keyframes of an object's present owner that may still be a baseline, in order of tick.
#[derive(Debug)]
pub(crate) struct Track {
    keys: VecDeque<Keyframe>,
    /// The newest keyframe that the owner has named, which may have been lost.
    pub(crate) named: Option<Tick>,
    /// Whether the newest keyframe is at rest. With this copy, a resting object's are not read.
    ends_at_rest: bool,
}

impl Track {
    pub(crate) fn new() -> Self {
        Self { keys: VecDeque::new(), named: None, ends_at_rest: false }
    }

    pub(super) fn ends_at_rest(&self) -> bool {
        self.ends_at_rest
    }

    pub(crate) fn newest(&self) -> Option<&Keyframe> {
        self.keys.back()
    }

    /// The keyframe in force at `tick`.
    pub(crate) fn at(&self, tick: Tick) -> Option<&Keyframe> {
        self.keys.iter().rfind(|key| key.tick <= tick)
    }

    pub(crate) fn exactly(&self, tick: Tick) -> Option<&Keyframe> {
        self.at(tick).filter(|key| key.tick == tick)
    }

    pub(crate) fn insert(&mut self, key: Keyframe) {
        if self.newest().is_none_or(|newest| newest.tick < key.tick) {
            self.keys.push_back(key);
        } else {
            self.keys.insert(self.keys.partition_point(|other| other.tick < key.tick), key);
        }
        self.ends_at_rest = self.newest().is_some_and(|newest| newest.snapshot.stance.still);
        if self.keys.len() > MOST_KEPT {
            self.keys.pop_front();
        }
    }

    /// Keeps only the keyframe in force at `tick`, and later ones.
    pub(crate) fn forget_before(&mut self, tick: Tick) {
        while self.keys.get(1).is_some_and(|second| second.tick <= tick) {
            self.keys.pop_front();
        }
    }

    /// Adds a keyframe for a tick that the owner has finished, if the last one will not do for it.
    pub(crate) fn follow(&mut self, history: &History, tick: Tick, config: &Config) {
        let Some(real) = history.at(tick) else { return };
        if !self.newest().is_some_and(|last| last.will_do(real, tick, config)) {
            self.add(real, history, tick, config);
        }
    }

    fn add(&mut self, real: &Sample, history: &History, tick: Tick, config: &Config) {
        let mut snapshot = real.snapshot;
        let mut kept = None;
        if let Some(last) = self.newest().filter(|last| !last.snapshot.stance.still) {
            let predicted = last.predict(tick, config);
            if is_close(&predicted, &snapshot, config) {
                snapshot.position = predicted.position;
                snapshot.velocity = predicted.velocity;
                if !snapshot.stance.still {
                    kept = Some(last.trend);
                }
            }
        }
        let trend = kept.unwrap_or_else(|| trend(history, tick, config));
        self.insert(Keyframe { tick, snapshot, trend, state: real.state.clone() });
    }
}
