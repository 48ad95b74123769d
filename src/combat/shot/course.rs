//! What changes a shot's course between its legs: a hold at a body, a turn, and the passing of time.

use glam::Vec2;

use super::blend::Blend;
use super::flight::Flight;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::clock::Tick;
use crate::combat::message::Steer;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::values::{ObjectId, Step};
use crate::weapon::BlastResponse;

/// How long another peer's shot waits at a body for word of it, in seconds. That word takes a round
/// trip to the referee and a held verdict.
const LONGEST_HOLD: i64 = 3;
/// A speed may exceed its weapon's by this factor and a step, which is what rounding can add.
const SPEED_ROUNDING: f32 = 1.001;

impl<D: Data> TrackedShot<D> {
    /// Ends the states that have run out, checks a muzzle that its owner could not, and lets a
    /// new shot enter the screen.
    pub(crate) fn begin_tick(&mut self, scene: &Scene<'_>) {
        if let Some(centre) = self.extras.as_mut().and_then(|extras| extras.centre.take()) {
            let step = self.config.step;
            let origin =
                scene.level_at(self.born).pull_back(self.origin(), step.float(centre), step);
            self.spawn.origin = step.fix(origin);
            if self.flight.age == 0 {
                self.flight = self.flight.turned(self.origin(), self.flight.velocity());
                self.drawing.previous = self.flight.position();
                // The turns that have come in with it still lie ahead.
                let (trail, flight) = self.trail_mut();
                trail.start_from(*flight);
            }
        }
        if self.is_entering {
            self.enter(scene);
        }
        match self.state.phase() {
            ShotPhase::Held { until: Some(until), .. } if scene.tick() >= until => {
                self.state.stop()
            }
            ShotPhase::Stuck { until, .. } if scene.tick() >= until => self.state.end(),
            ShotPhase::Stuck { anchor: Anchor::Body { body, teleports, .. }, .. } => {
                let snapshot = scene.objects.get(body).map(|body| body.seen.drawn.snapshot);
                if snapshot.is_none_or(|snapshot| snapshot.discontinuities.teleports > teleports) {
                    self.state.end();
                }
            }
            _ => {}
        }
    }

    /// Notes that the shot is about to be somewhere else than its picture is heading.
    fn expect_correction(&mut self) {
        let dt = if self.state.is_flying() { self.config.rate.dt() } else { 0.0 };
        if let Some(blend) = &mut self.drawing.blend {
            blend.correct(self.flight.velocity() * dt);
        }
    }

    /// Stops it at a body until that body's owner has spoken. `since` is the present tick, unless
    /// the hold is for this peer's own prediction.
    pub(crate) fn hold(&mut self, body: ObjectId, offset: Vec2, since: Option<Tick>) {
        self.expect_correction();
        let until = since.map(|now| now + LONGEST_HOLD * i64::from(self.config.rate.0));
        self.state.hold(body, offset, until);
    }

    /// Lets it fly on from a hold.
    pub(crate) fn release(&mut self) {
        self.expect_correction();
        self.state.fly_on();
    }

    /// Flies on from `turn`, at that flight's age, unless it has been used up. One that waits at a
    /// body does so if it is let go.
    pub(crate) fn redirect(&mut self, turn: Flight) {
        let flew = self.state.is_flying();
        if self.state.held_at().is_some() {
            let (trail, flight) = self.trail_mut();
            trail.turn(flight, turn);
        } else if self.state.is_open() {
            if turn.age < self.flight.age || !flew {
                self.expect_correction();
            }
            self.state.fly_on();
            let (trail, flight) = self.trail_mut();
            trail.turn(flight, turn);
            if !flew {
                trail.skip_to_turn(flight);
                let kept = self.config.rate.whole_ticks(self.config.timeout);
                self.forget_at = self.forget_at.max(self.tick_at(self.last_age) + kept);
            }
        }
    }

    /// Goes back to an earlier age, so that the flight from there is judged and ended anew.
    pub(crate) fn fly_again(&mut self, age: u32, scene: &Scene<'_>) {
        let flown = self.replay(self.flight.age, scene).take_while(|(_, then)| then.age <= age);
        let then = flown.last().map_or(self.spawn.flight(self.config.step), |(_, then)| then);
        self.redirect(then);
        if let Some(blend) = &mut self.drawing.blend {
            **blend = Blend::default();
        }
    }

    /// Whether its owner's game may redirect it at this age.
    pub(crate) fn may_steer(&self, age: u32) -> bool {
        self.weapon.redirects.is_some() && (self.next_steer..=self.last_age).contains(&age)
    }

    /// The most speed that it can have at `age`, if it can have got to `position` by then.
    fn reaches(&self, age: u32, position: Vec2) -> Option<f32> {
        let config = &self.config;
        let last = self.last_turn();
        let legs = age.saturating_sub(last.age) as f32;
        let time = legs * config.rate.dt();
        let speed = last.velocity().length() + Vec2::from(self.weapon.gravity).length() * time;
        // Each leg may be moved a step out of a surface, and is rounded to floats.
        let rounding = config.step.0 + position.abs().max_element() * f32::EPSILON;
        // A muzzle that is yet to be checked may be pulled out of a wall, as far as its shooter.
        let centre = self.extras.as_ref().and_then(|extras| extras.centre);
        let pull = centre.map_or(0.0, |centre| {
            config.wrap.shortest(config.step.float(centre) - self.origin()).length()
        });
        let reach = speed * time * SPEED_ROUNDING + rounding * (2.0 + legs) + pull;
        let flown = config.wrap.shortest(position - last.position()).length();
        (age <= self.last_age && flown <= reach).then_some(speed)
    }

    /// Whether a steer keeps to the weapon's rate and speed, and starts where the shot can be.
    pub(crate) fn allows_steer(&self, steer: &Steer) -> bool {
        let step = self.config.step;
        self.may_steer(steer.age)
            && within_speed(step.for_speed().float(steer.velocity), self.weapon.power, step)
            && self.reaches(steer.age, step.float(steer.position)).is_some()
    }

    /// Whether one blast can have pushed it into this flight.
    pub(crate) fn allows_push(&self, flight: &Flight) -> bool {
        let BlastResponse::Push(push) = self.weapon.on_blast else { return false };
        (self.reaches(flight.age, flight.position()))
            .is_some_and(|speed| within_speed(flight.velocity(), speed + push, self.config.step))
    }

    /// Turns it as its owner's game asks. `then` has the bounces that it had used by that age.
    pub(crate) fn steer(&mut self, steer: &Steer, mut then: Flight) {
        let step = self.config.step;
        let rate = self.config.rate;
        let interval = rate.whole_ticks(self.weapon.redirects.unwrap_or_default()).max(1);
        self.next_steer = steer.age + interval as u32;
        then.age = steer.age;
        self.redirect(
            then.turned(step.float(steer.position), step.for_speed().float(steer.velocity)),
        );
    }
}

/// Whether a velocity off the wire is one that a weapon of this top speed can have.
pub(crate) fn within_speed(velocity: Vec2, top: f32, step: Step) -> bool {
    velocity.length() <= top * SPEED_ROUNDING + step.for_speed().0
}
