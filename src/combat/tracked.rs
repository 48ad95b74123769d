//! All that is kept about one shot.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::flight::{Flight, Leg, lifetime};
use super::level::Level;
use super::message::Spawn;
use super::report::Fired;
use crate::object::frame::Frame;
use crate::values::config::Config;
use crate::values::ids::{ObjectId, PeerId, ShotId, Team};
use crate::values::time::{Eighths, MatchTime, Tick};
use crate::values::weapon::Weapon;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Flying,
    /// The shooter has seen a target-judged hit, and hides the shot until the verdict or `until`.
    Held {
        target: ObjectId,
        until: Tick,
    },
    /// It has stopped here, but another peer will say how it ended.
    Stopped,
    /// In a body (with the teleport count that it had then) or, with none, in the level.
    Stuck {
        body: Option<(ObjectId, u32)>,
        offset: Vec2,
        until: Tick,
    },
    Ended,
}

#[derive(Debug)]
pub(super) struct Tracked<D> {
    pub(super) id: ShotId,
    pub(super) spawn: Spawn<D>,
    pub(super) team: Option<Team>,
    /// The tick of its first leg.
    pub(super) born: Tick,
    pub(super) last_age: u32,
    /// Ticks by which a target-judged flight runs ahead here, to meet what the shooter saw.
    pub(super) lag: f64,
    /// The shooter's outlook when it fired.
    pub(super) outlook: Arc<[(PeerId, Eighths)]>,
    /// The flight from which the present one can be flown again.
    pub(super) base: Flight,
    pub(super) flight: Flight,
    pub(super) previous: Vec2,
    pub(super) first_seen: Option<Vec2>,
    pub(super) phase: Phase,
    /// The targets that it can no longer hit.
    pub(super) judged: SmallVec<[ObjectId; 1]>,
    /// Whether a claim or a verdict has ended it in a body.
    pub(super) claimed: bool,
    /// Whether its blast has been dealt with.
    pub(super) blown: bool,
    /// The body on which its impact was shown ahead of its blast.
    pub(super) shown_on: Option<ObjectId>,
    pub(super) forget_at: Tick,
}

impl<D: Clone> Tracked<D> {
    pub(super) fn new(
        id: ShotId,
        spawn: Spawn<D>,
        team: Option<Team>,
        now: Tick,
        weapon: &Weapon,
        config: &Config,
    ) -> Self {
        let origin = config.step.float(spawn.origin);
        let flight = Flight::new(origin, config.step.for_speed().float(spawn.velocity));
        let (born, last_age) =
            (spawn.tick.near(now) + i64::from(spawn.delay), lifetime(weapon, config));
        Self {
            id,
            team,
            born,
            last_age,
            lag: spawn.view_delay.ticks().min(config.rate.ticks(config.rewind_cap)),
            spawn,
            outlook: Arc::default(),
            base: flight,
            flight,
            previous: origin,
            first_seen: None,
            phase: Phase::Flying,
            judged: SmallVec::new(),
            claimed: false,
            blown: false,
            shown_on: None,
            forget_at: born.max(now)
                + i64::from(last_age)
                + config.rate.whole_ticks(config.timeout),
        }
    }

    pub(super) fn fired(&self, config: &Config) -> Fired<D> {
        Fired {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            tick: self.born,
            origin: config.step.float(self.spawn.origin).into(),
            direction: config.step.float(self.spawn.velocity).normalize_or_zero().into(),
            data: self.spawn.data.clone(),
        }
    }

    /// How many legs it should have flown by the end of `tick`.
    pub(super) fn age_due(&self, tick: Tick) -> i64 {
        tick - self.born + 1 + self.lag as i64
    }

    /// The moment of a target's history that the shooter saw when the flight had this age.
    pub(super) fn time_at(&self, age: u32) -> MatchTime {
        MatchTime::from(self.born - 1) + f64::from(age) - self.lag
    }

    /// By how many ticks the shooter's picture of a peer's bodies was newer than that of this one's.
    pub(super) fn skew(&self, peer: PeerId) -> f64 {
        match self.outlook.iter().find(|(listed, _)| *listed == peer) {
            Some((_, delay)) => self.lag - delay.ticks(),
            None if peer == self.id.peer => self.lag,
            None => 0.0,
        }
    }

    /// Notes that it can no longer hit `target`.
    pub(super) fn mark_judged(&mut self, target: ObjectId) {
        if !self.judged.contains(&target) {
            self.judged.push(target);
        }
    }

    pub(super) fn may_hit(
        &self,
        body: ObjectId,
        frame: &Frame,
        weapon: &Weapon,
        splash: bool,
    ) -> bool {
        let allowed = if body == self.spawn.shooter {
            splash && weapon.friendly_fire
        } else {
            weapon.friendly_fire || self.team.is_none() || self.team != frame.shape.team
        };
        allowed && !self.judged.contains(&body)
    }

    /// Its legs since the base, each with the flight after it.
    pub(super) fn replay<'a>(
        &self,
        weapon: &'a Weapon,
        config: &'a Config,
        level: &'a dyn Level,
    ) -> impl Iterator<Item = (Leg, Flight)> + use<'a, D> {
        let (mut flight, last) = (Some(self.base), self.last_age);
        std::iter::from_fn(move || {
            let mut next = flight?;
            let leg = next.step(weapon, last, config, level);
            flight = leg.stop.is_none().then_some(next);
            Some((leg, next))
        })
    }
}
