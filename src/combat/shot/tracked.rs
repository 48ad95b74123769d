//! All that is kept about one shot, and its flight from tick to tick.

use std::sync::Arc;

use glam::Vec2;

use super::flight::{Flight, Leg, lifetime};
use super::state::{Anchor, ShotPhase, ShotState};
use crate::combat::level::Level;
use crate::combat::message::ShotSpawn;
use crate::combat::report::Fired;
use crate::combat::scene::Scene;
use crate::object::frame::Frame;
use crate::values::{
    Config, Data, Eighths, MatchTime, ObjectId, PeerId, ShotId, Team, Tick, Weapon,
};

#[derive(Debug)]
pub(crate) struct TrackedShot<D> {
    pub(crate) id: ShotId,
    pub(crate) spawn: ShotSpawn<D>,
    pub(crate) weapon: Arc<Weapon>,
    pub(crate) config: Arc<Config>,
    pub(crate) state: ShotState,
    team: Option<Team>,
    /// The tick of its first leg.
    pub(crate) born: Tick,
    last_age: u32,
    /// Ticks by which a target-judged flight runs ahead here, to meet what the shooter saw.
    lag: f64,
    /// The shooter's view delays when it fired.
    pub(super) view_delays: Arc<[(PeerId, Eighths)]>,
    /// The flight from which the present one can be flown again.
    base: Flight,
    pub(crate) flight: Flight,
    /// Where it was a tick ago.
    pub(super) previous: Vec2,
    pub(super) first_seen: Option<Vec2>,
    pub(super) forget_at: Tick,
}

impl<D: Data> TrackedShot<D> {
    pub(super) fn new(
        id: ShotId,
        spawn: ShotSpawn<D>,
        team: Option<Team>,
        now: Tick,
        weapon: Arc<Weapon>,
        config: Arc<Config>,
    ) -> Self {
        let origin = config.step.float(spawn.origin);
        let flight = Flight::new(origin, config.step.for_speed().float(spawn.velocity));
        let born = spawn.tick.near(now) + i64::from(spawn.delay);
        let last_age = lifetime(&weapon, &config);
        let kept = i64::from(last_age) + config.rate.whole_ticks(config.timeout);
        Self {
            id,
            state: ShotState::new(),
            team,
            born,
            last_age,
            lag: spawn.view_delay.ticks().min(config.rate.ticks(config.rewind_cap)),
            view_delays: Arc::default(),
            base: flight,
            flight,
            previous: origin,
            first_seen: None,
            forget_at: born.max(now) + kept,
            spawn,
            weapon,
            config,
        }
    }

    pub(crate) fn fired(&self) -> Fired<D> {
        Fired {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            tick: self.born,
            origin: self.config.step.float(self.spawn.origin).into(),
            direction: self.config.step.float(self.spawn.velocity).normalize_or_zero().into(),
            data: self.spawn.data.clone(),
        }
    }

    /// Takes up a flight that began before this peer joined.
    pub(crate) fn resume(&mut self, flight: Flight) {
        self.redirect(flight);
        self.previous = flight.position();
    }

    /// Flies on from `flight`, unless it has been used up.
    pub(crate) fn redirect(&mut self, flight: Flight) {
        if self.state.fly_on() {
            (self.base, self.flight) = (flight, flight);
        }
    }

    /// Ends the states that have run out. If that is a hold, it gives the body that was missed.
    pub(crate) fn begin_tick<S: Data>(&mut self, scene: &Scene<'_, S>) -> Option<ObjectId> {
        if !scene.compensate {
            self.lag = 0.0;
        }
        match self.state.phase() {
            ShotPhase::Held { target, until } if scene.tick() >= until => {
                self.state.fly_on();
                return Some(target);
            }
            ShotPhase::Stuck { until, .. } if scene.tick() >= until => self.state.end(),
            ShotPhase::Stuck { anchor: Anchor::Body { body, teleports, .. }, .. } => {
                let body = scene.objects.get(body);
                if body
                    .is_none_or(|body| body.seen.drawn.frame.discontinuities.teleports > teleports)
                {
                    self.state.end();
                }
            }
            _ => {}
        }
        None
    }

    /// How many legs it should have flown by the end of `tick`.
    pub(crate) fn age_due(&self, tick: Tick) -> i64 {
        tick - self.born + 1 + self.lag as i64
    }

    /// Flies one more leg, if it flies and is younger than `due`.
    pub(crate) fn next_leg(&mut self, due: i64, level: &dyn Level) -> Option<Leg> {
        (self.state.is_flying() && i64::from(self.flight.age) < due).then(|| {
            self.previous = self.flight.position();
            self.flight.step(&self.weapon, self.last_age, &self.config, level)
        })
    }

    /// The moment of a target's history that the shooter saw when the flight had this age.
    pub(crate) fn time_at(&self, age: u32) -> MatchTime {
        MatchTime::from(self.born - 1) + f64::from(age) - self.lag
    }

    /// By how many ticks the shooter's picture of a peer's bodies was newer than that of this one's.
    pub(crate) fn skew(&self, peer: PeerId) -> f64 {
        match self.view_delays.iter().find(|(listed, _)| *listed == peer) {
            Some((_, delay)) => self.lag - delay.ticks(),
            None if peer == self.id.peer => self.lag,
            None => 0.0,
        }
    }

    fn may_harm(&self, frame: &Frame) -> bool {
        self.weapon.friendly_fire || self.team.is_none() || self.team != frame.shape.team
    }

    pub(crate) fn may_hit(&self, body: ObjectId, frame: &Frame) -> bool {
        body != self.spawn.shooter && self.may_harm(frame) && !self.state.has_judged(body)
    }

    pub(crate) fn may_splash(&self, body: ObjectId, frame: &Frame) -> bool {
        let own = body == self.spawn.shooter;
        (self.weapon.friendly_fire || !own) && self.may_harm(frame) && !self.state.has_judged(body)
    }

    /// Its legs since the base, each with the flight after it.
    pub(crate) fn replay(&self, level: &dyn Level) -> impl Iterator<Item = (Leg, Flight)> {
        let mut flight = Some(self.base);
        std::iter::from_fn(move || {
            let mut next = flight?;
            let leg = next.step(&self.weapon, self.last_age, &self.config, level);
            flight = leg.stop.is_none().then_some(next);
            Some((leg, next))
        })
    }
}
