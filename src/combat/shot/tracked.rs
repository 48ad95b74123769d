//! All that is kept about one shot, and its flight from leg to leg.

use std::sync::Arc;

use glam::Vec2;

use super::drawing::Drawing;
use super::flight::{Flight, Leg, Stop, lifetime, rotated};
use super::state::{Outcome, ShotState, Title};
use super::trail::Trail;
use crate::clock::Tick;
use crate::combat::message::{Extras, Lineage, ShotSpawn};
use crate::combat::report::Fired;
use crate::combat::scene::Scene;
use crate::config::Config;
use crate::game::Data;
use crate::level::LevelAt;
use crate::object::Objects;
use crate::object::reference::Reference;
use crate::object::snapshot::Snapshot;
use crate::values::{Layers, ObjectId, PeerId, ShotId, Step, Team};
use crate::weapon::{Judge, Kind, Weapon};

/// A shot as its owner describes it.
#[derive(Clone, Debug)]
pub(crate) struct NewShot<D> {
    pub(crate) id: ShotId,
    pub(crate) spawn: ShotSpawn<D>,
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) team: Option<Team>,
}

/// A body that a shot has met on its referee's screen, and which may bid for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passed {
    pub(crate) body: ObjectId,
    /// When that bid is overdue.
    pub(crate) until: Tick,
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
    /// The peer that decides what becomes of it.
    pub(crate) referee: PeerId,
    /// Its weapon's judge, until its owner has left and its targets must judge it.
    pub(crate) judge: Judge,
    /// In order of flight.
    pub(crate) passed: Vec<Passed>,
    /// Whether `entrance.rs` has yet to place another peer's shot on this screen.
    pub(super) is_entering: bool,
    /// Ticks by which its flight here runs ahead of its owner's, or behind if negative.
    pub(super) lead: i64,
    /// By how many ticks it has entered this screen later than the picture of its shooter fired.
    pub(crate) late: i64,
    /// The legs up to this age were skipped, and never on this screen.
    pub(crate) skipped: u32,
    /// From its flight to where this screen has it, if its shooter is drawn elsewhere than it was.
    pub(super) shift: Vec2,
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
        objects: &Objects,
        weapon: Arc<Weapon>,
        config: Arc<Config>,
    ) -> Self {
        let NewShot { id, spawn, extras, team } = new;
        let now = objects.tick();
        let Extras { radius, reflects, .. } = extras.as_deref().copied().unwrap_or_default();
        let flight = spawn.flight(config.step);
        let born = spawn.tick.near(now) + i64::from(spawn.delay);
        let last_age = lifetime(&weapon, &config);
        let kept = i64::from(last_age) + config.rate.whole_ticks(config.timeout);
        let mut shot = Self {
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
            referee: spawn.referee,
            judge: weapon.judge,
            passed: Vec::new(),
            is_entering: id.peer != objects.me(),
            lead: 0,
            late: 0,
            skipped: 0,
            shift: Vec2::ZERO,
            trail: None,
            flight,
            next_steer: 0,
            drawing: Drawing::new(flight.position(), weapon.redirects.is_some()),
            forget_at: born.max(now) + kept,
            spawn,
            extras,
            weapon,
            config,
        };
        if shot.is_entering {
            shot.shift = shot.platform_shift(0, objects);
        }
        shot
    }

    /// From its owner's picture of the shooter's platform, `ticks` after the shot was fired, to this
    /// peer's picture of that platform now.
    pub(super) fn platform_shift(&self, ticks: i64, objects: &Objects) -> Vec2 {
        let Some(reference) = self.reference() else { return Vec2::ZERO };
        let Some(here) = objects.frame_of_platform(reference.platform) else { return Vec2::ZERO };
        let there = reference.frame(&self.config);
        self.config.wrap.shortest(here.origin - (there.origin + there.stride * ticks as f32))
    }

    /// The shift of the flight at `place`, which ends at the level.
    pub(crate) fn shift_at(&self, place: Vec2, scene: &Scene<'_>) -> Vec2 {
        if self.shift == Vec2::ZERO {
            return Vec2::ZERO;
        }
        let level = scene.level_at(self.tick_at(self.flight.age));
        let shifted = level.pull_back(place + self.shift, place, self.config.step);
        self.config.wrap.shortest(shifted - place)
    }

    pub(super) fn shown_origin(&self) -> Vec2 {
        self.config.wrap.inside(self.origin() + self.shift)
    }

    pub(crate) fn shown_position(&self) -> Vec2 {
        self.flight.position() + self.drawing.shift
    }

    /// Where this screen has the end of the flight. A wall is in the same place on every screen.
    pub(super) fn shown_stop(&self, stop: Stop) -> Vec2 {
        match stop {
            Stop::Level(_) => self.flight.position(),
            Stop::Spent => self.shown_position(),
        }
    }

    pub(crate) fn reference(&self) -> Option<Reference> {
        self.extras.as_ref()?.reference
    }

    pub(crate) fn layers(&self) -> Option<Layers> {
        self.extras.as_ref()?.layers
    }

    pub(crate) fn fired(&self) -> Fired<D> {
        Fired {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            tick: self.born,
            original: self.original(),
            origin: self.shown_origin().into(),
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
        tick - self.born + 1 + self.lead
    }

    /// The tick in which its shooter flies the leg that brings it to this age.
    pub(crate) fn tick_at(&self, age: u32) -> Tick {
        self.born - 1 + i64::from(age)
    }

    /// Flies one more leg, if it flies and is younger than `due`.
    pub(crate) fn next_leg(&mut self, due: i64, scene: &Scene<'_>) -> Option<Leg> {
        if !self.state.is_flying() || i64::from(self.flight.age) >= due {
            return None;
        }
        if self.weapon.kind == Kind::Trace && self.flight.age > 0 {
            // It was held at a body that it has missed, and ends where its one leg does.
            let (leg, _) = self.replay(self.flight.age, scene).next()?;
            return Some(Leg { from: leg.to, ..leg });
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

    pub(crate) fn may_harm(&self, team: Option<Team>) -> bool {
        let is_ally = self.team.is_some() && self.team == team;
        if self.weapon.allies_only { is_ally } else { self.weapon.friendly_fire || !is_ally }
    }

    /// Whether it can have to do with something on these layers.
    pub(crate) fn shares_layers(&self, layers: Option<Layers>) -> bool {
        self.layers().zip(layers).is_none_or(|(own, other)| own.meets(other))
    }

    pub(crate) fn may_hit(&self, body: ObjectId, snapshot: &Snapshot) -> bool {
        body != self.spawn.shooter
            && self.may_harm(snapshot.shape.team)
            && self.shares_layers(Some(snapshot.shape.on))
            && self.state.outcome(body).is_none()
    }

    /// A blast reaches a body whose direct hit was denied, but not one that got or refused it.
    pub(crate) fn may_splash(&self, body: ObjectId, snapshot: &Snapshot) -> bool {
        let is_shooter = body == self.spawn.shooter;
        let is_target =
            if is_shooter { self.weapon.friendly_fire } else { self.may_harm(snapshot.shape.team) };
        is_target
            && self.shares_layers(Some(snapshot.shape.on))
            && !matches!(self.state.outcome(body), Some(Outcome::Struck | Outcome::Splashed))
    }

    /// Whether a hit that a target finds counts only once the referee has awarded it.
    pub(crate) fn needs_award(&self) -> bool {
        self.judge == Judge::Target && self.weapon.kind != Kind::Melee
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
