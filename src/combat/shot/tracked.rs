//! All that is kept about one shot, and its flight from leg to leg.

use std::sync::Arc;

use glam::Vec2;

use super::drawing::Drawing;
use super::flight::{Flight, Leg, lifetime, rotated};
use super::state::{Outcome, ShotState, Title};
use super::trail::Trail;
use crate::clock::{Eighths, MatchTime, Tick};
use crate::combat::message::{Extras, Lineage, ShotSpawn};
use crate::combat::report::Fired;
use crate::combat::scene::Scene;
use crate::config::Config;
use crate::game::Data;
use crate::level::LevelAt;
use crate::object::snapshot::Snapshot;
use crate::values::{ObjectId, PeerId, ShotId, Step, Team};
use crate::weapon::{Kind, Weapon};

/// A shot as its owner describes it.
#[derive(Clone, Debug)]
pub(crate) struct NewShot<D> {
    pub(crate) id: ShotId,
    pub(crate) spawn: ShotSpawn<D>,
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) team: Option<Team>,
}

#[derive(Debug)]
pub(crate) struct TrackedShot<D> {
    pub(crate) id: ShotId,
    pub(crate) spawn: ShotSpawn<D>,
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) weapon: Arc<Weapon>,
    pub(crate) config: Arc<Config>,
    pub(crate) state: ShotState,
    pub(crate) team: Option<Team>,
    pub(crate) radius: f32,
    /// The tick of its first leg.
    pub(crate) born: Tick,
    /// When this peer learnt of it.
    pub(crate) arrived: Tick,
    pub(crate) last_age: u32,
    /// Ticks by which a target-judged flight runs ahead here, to meet what the shooter saw.
    pub(super) lag: f64,
    /// The shooter's view delays when it fired.
    pub(super) view_delays: Arc<[(PeerId, Eighths)]>,
    /// Most flights are never bent, and do without one.
    trail: Option<Box<Trail>>,
    pub(crate) flight: Flight,
    /// The least age at which its owner's game may redirect it again.
    pub(super) next_steer: u32,
    pub(crate) drawing: Drawing,
    pub(super) forget_at: Tick,
}

impl<D: Data> TrackedShot<D> {
    pub(super) fn new(
        new: NewShot<D>,
        now: Tick,
        weapon: Arc<Weapon>,
        config: Arc<Config>,
    ) -> Self {
        let NewShot { id, spawn, extras, team } = new;
        let Extras { radius, reflects, .. } = extras.as_deref().copied().unwrap_or_default();
        let flight = spawn.flight(config.step);
        let born = spawn.tick.near(now) + i64::from(spawn.delay);
        let last_age = lifetime(&weapon, &config);
        let kept = i64::from(last_age) + config.rate.whole_ticks(config.timeout);
        Self {
            id,
            state: ShotState::new(if reflects.is_some() {
                Title::Provisional
            } else {
                Title::Owned
            }),
            team,
            radius: radius.unwrap_or(weapon.radius),
            born,
            arrived: now,
            last_age,
            lag: spawn.view_delay.ticks().min(config.rate.ticks(config.rewind_cap)),
            view_delays: Arc::default(),
            trail: None,
            flight,
            next_steer: 0,
            drawing: Drawing::new(flight.position(), weapon.redirects.is_some()),
            forget_at: born.max(now) + kept,
            spawn,
            extras,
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
            original: self.original(),
            origin: self.origin().into(),
            direction: self.config.step.float(self.spawn.velocity).normalize_or_zero().into(),
            data: self.spawn.data.clone(),
        }
    }

    pub(crate) fn origin(&self) -> Vec2 {
        self.config.step.float(self.spawn.origin)
    }

    pub(crate) fn lineage(&self) -> Option<Lineage> {
        self.extras.as_ref()?.reflects
    }

    pub(crate) fn original(&self) -> ShotId {
        self.lineage().map_or(self.id, |lineage| lineage.original)
    }

    /// Starts the flight afresh, as if nothing had come before it.
    pub(super) fn restart(&mut self, flight: Flight) {
        self.flight = flight;
        self.drawing.previous = flight.position();
        self.trail = Some(Box::new(Trail::new(flight)));
    }

    /// How many legs it should have flown by the end of `tick`.
    pub(crate) fn age_due(&self, tick: Tick) -> i64 {
        tick - self.born + 1 + self.lag as i64
    }

    /// The tick in which its shooter flies the leg that brings it to this age.
    pub(crate) fn tick_at(&self, age: u32) -> Tick {
        self.born - 1 + i64::from(age)
    }

    /// The moment of a target's history that the shooter saw when the flight had this age.
    pub(crate) fn time_at(&self, age: u32) -> MatchTime {
        MatchTime::from(self.tick_at(age)) - self.lag
    }

    /// Flies one more leg, if it flies and is younger than `due`.
    pub(crate) fn next_leg(&mut self, due: i64, scene: &Scene<'_>) -> Option<Leg> {
        if !self.state.is_flying() || i64::from(self.flight.age) >= due {
            return None;
        }
        let level = scene.level_at(self.tick_at(self.flight.age.saturating_add(1)));
        let swing = self.weapon.kind == Kind::Melee;
        if swing && self.flight.age > 0 {
            let Some(grip) = self.grip(level, scene) else {
                self.finish(scene.objects);
                return None;
            };
            self.flight = self.flight.turned(grip, self.flight.velocity());
        }
        self.drawing.previous = self.flight.position();
        let mut leg = self.flight.step(&self.weapon, self.last_age, &self.config, level);
        // A wall only shortens a swing.
        let swings_on = swing && self.flight.age < self.last_age;
        if leg.met_level || self.trail.is_some() {
            let (trail, flight) = self.trail_mut();
            trail.record(leg, *flight);
            trail.catch_up(flight);
            // A turn ahead shows that its owner's flight went on.
            leg.stop.take_if(|_| swings_on || trail.skip_to_turn(flight));
        }
        Some(leg)
    }

    pub(super) fn trail_mut(&mut self) -> (&mut Trail, &mut Flight) {
        let new = || Box::new(Trail::new(self.spawn.flight(self.config.step)));
        (self.trail.get_or_insert_with(new), &mut self.flight)
    }

    /// The newest flight that its owner has vouched for.
    pub(super) fn last_turn(&self) -> Flight {
        self.trail.as_ref().map_or(self.spawn.flight(self.config.step), |trail| trail.last_turn())
    }

    /// Where a swing starts in this tick, unless its shooter has gone or teleported.
    fn grip(&self, level: LevelAt<'_>, scene: &Scene<'_>) -> Option<Vec2> {
        let body = scene.objects.get(self.spawn.shooter)?;
        let [then, now] = [self.born, level.tick].map(|t| body.estimate(t.into(), &self.config));
        let grip = self.origin() + self.config.wrap.shortest(now.position - then.position);
        (then.snapshot.discontinuities == now.snapshot.discontinuities)
            .then(|| level.pull_back(grip, now.position, self.config.step))
    }

    /// By how many ticks the shooter's picture of a peer's bodies was newer than that of this one's.
    pub(crate) fn skew(&self, peer: PeerId) -> f64 {
        match self.view_delays.iter().find(|(listed, _)| *listed == peer) {
            Some((_, delay)) => self.lag - delay.ticks(),
            None if peer == self.id.peer => self.lag,
            None => 0.0,
        }
    }

    pub(crate) fn may_harm(&self, team: Option<Team>) -> bool {
        self.weapon.friendly_fire || self.team.is_none() || self.team != team
    }

    pub(crate) fn may_hit(&self, body: ObjectId, snapshot: &Snapshot) -> bool {
        body != self.spawn.shooter
            && self.may_harm(snapshot.shape.team)
            && self.state.outcome(body).is_none()
    }

    /// A blast reaches a body whose direct hit was denied, but not one that got or refused it.
    pub(crate) fn may_splash(&self, body: ObjectId, snapshot: &Snapshot) -> bool {
        (self.weapon.friendly_fire || body != self.spawn.shooter)
            && self.may_harm(snapshot.shape.team)
            && !matches!(self.state.outcome(body), Some(Outcome::Struck | Outcome::Splashed))
    }

    /// Whether it can fly on after it has hit this many bodies.
    pub(crate) fn has_room_for(&self, bodies: usize) -> bool {
        self.weapon.kind == Kind::Melee || bodies <= self.weapon.pierces.into()
    }

    /// Whether it has met all the bodies that it can hit.
    pub(crate) fn is_full(&self) -> bool {
        !self.has_room_for(self.state.count(&[Outcome::Seen, Outcome::Struck, Outcome::Answered]))
    }

    /// Its legs, each with the flight after it: as they were up to the age `flown`, and from there
    /// on against the level.
    pub(crate) fn replay(
        &self,
        flown: u32,
        scene: &Scene<'_>,
    ) -> impl Iterator<Item = (Leg, Flight)> {
        let launch = self.spawn.flight(self.config.step);
        Trail::replay(self.trail.as_deref(), launch, flown, move |flight, ask_level| {
            let level = scene.level_at(self.tick_at(flight.age.saturating_add(1)));
            let level = if ask_level { level } else { LevelAt { level: &(), ..level } };
            flight.step(&self.weapon, self.last_age, &self.config, level)
        })
    }
}

impl<D: Clone> NewShot<D> {
    /// How many shots its message stands for. A reflected pellet stays one.
    pub(crate) fn count(&self, weapon: &Weapon) -> u8 {
        if self.extras.as_ref().is_some_and(|extras| extras.reflects.is_some()) {
            1
        } else {
            weapon.pellets
        }
    }

    /// Those shots, with numbers that count up from its own.
    pub(crate) fn pellets(
        self,
        weapon: &Weapon,
        step: Step,
    ) -> impl Iterator<Item = Self> + use<D> {
        let count = self.count(weapon);
        let spread = weapon.spread;
        let speed = step.for_speed();
        std::iter::repeat_n(self, count.into()).zip(0_u8..).map(move |(mut pellet, index)| {
            if count > 1 {
                let angle = spread * (f32::from(index) / f32::from(count - 1) - 0.5);
                pellet.spawn.velocity =
                    speed.fix(rotated(speed.float(pellet.spawn.velocity), angle));
                pellet.id.number += u32::from(index);
            }
            pellet
        })
    }
}
