//! How a flight ends: with an impact, stuck in what it met, or in a blast.

use std::time::Duration;

use glam::Vec2;

use super::flight::Stop;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::clock::{Eighths, Tick};
use crate::combat::message::{Blast, Cause, Direction, Message};
use crate::combat::outbox::{CombatOutput, Explosion, Outbox};
use crate::combat::report::Impact;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::object::Objects;
use crate::values::Rect;

/// How long an ended shot is kept, for the messages about it that are still on their way. A flight
/// that runs ahead here is kept for that much longer.
const KEPT: Duration = Duration::from_millis(1300);
/// How much longer for a shot that its owner may have to rule on, after a round trip and a hold.
const KEPT_FOR_RULING: Duration = Duration::from_secs(2);

/// How much longer than a round trip a shot lingers, for a lost datagram.
const LINGER: Duration = Duration::from_millis(100);

/// Where and why a flight ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlightEnd {
    pub(crate) point: Vec2,
    pub(crate) cause: Cause,
    /// From the centre of the body that it met, if any, to `point`.
    pub(crate) offset: Vec2,
}

impl FlightEnd {
    pub(crate) fn at(point: Vec2, cause: Cause) -> Self {
        Self { point, cause, offset: Vec2::ZERO }
    }
}

impl<D: Data> TrackedShot<D> {
    /// Closes this tick's flight. `stop` is what its last leg met.
    pub(crate) fn end_tick(&mut self, stop: Option<Stop>, scene: &Scene<'_>, out: &mut Outbox<D>) {
        if self.flight.age > 0 {
            self.drawing.first_seen.get_or_insert(self.flight.position());
        }
        let stop = match (self.state.phase(), stop) {
            (ShotPhase::Flying, Some(stop)) => match self.lingers_until(scene) {
                Some(until) => return self.state.linger(stop, until),
                None => stop,
            },
            (ShotPhase::Lingering { stop, until }, _)
                if scene.tick() >= until && !self.drawing.is_blending() =>
            {
                stop
            }
            _ => return,
        };
        let cause = match stop {
            Stop::Level(normal) => Cause::Level(Direction::of(normal)),
            Stop::Spent => Cause::Spent,
        };
        self.end(FlightEnd::at(self.flight.position(), cause), scene.objects, out);
    }

    /// Another peer's shot flies on here through a body that reflects it, until word of that comes.
    /// And into a wall that its owner has steered it away from. If either may be so, this is when the
    /// word is due.
    fn lingers_until(&self, scene: &Scene<'_>) -> Option<Tick> {
        self.weapon.redirects.filter(|_| self.id.peer != scene.objects.me())?;
        let wait = (scene.round_trip)(self.id.peer) + LINGER;
        let way = self.flight.velocity() * wait.as_secs_f32();
        let passed = Rect::from_corners(self.flight.position() - way, self.flight.position());
        let near = scene.objects.near(passed.grown(self.radius));
        let mut bodies = near.into_iter().filter_map(|id| scene.objects.get(id));
        (self.next_steer > 0 || bodies.any(|body| self.may_hit(body.id, &body.seen.drawn.snapshot)))
            .then(|| scene.tick() + self.config.rate.whole_ticks(wait))
            .or(self.drawing.is_blending().then(|| scene.tick()))
    }

    /// Ends it in a body, by the first claim or verdict that says so.
    pub(crate) fn absorb(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        if self.state.absorb() {
            self.end(end, objects, out);
        }
    }

    /// Ends the flight. Where a splash weapon goes off is for its owner to say.
    pub(crate) fn end(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        let end = FlightEnd { point: self.config.wrap.inside(end.point), ..end };
        let Some(radius) = self.weapon.splash else { return self.land(end, objects, out) };
        if !self.state.can_blow() {
            return;
        }
        if self.id.peer == objects.me() {
            let fixed = self.config.step.fix(end.point);
            let tick = objects.tick();
            let point = self.config.step.float(fixed);
            let blast = Blast {
                number: self.id.number,
                tick: tick.into(),
                point: fixed,
                cause: end.cause,
                view_delay: Eighths::default(),
            };
            out.push(CombatOutput::Broadcast { message: Message::Blast(blast), timed: true });
            out.explosions.push_back(Explosion {
                shot: self.id,
                point,
                radius,
                tick,
                time: tick.into(),
            });
            self.blow_up(FlightEnd { point, ..end }, objects, out);
        } else {
            self.state.stop();
            // Its owner will set it off here, but a victim would wait a round trip to see that.
            if let Cause::Body(body) = end.cause {
                self.show_impact(end, out);
                self.state.show_on(body);
            }
        }
    }

    /// Ends the flight where its owner has set it off.
    pub(crate) fn blow_up(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        self.land(end, objects, out);
        self.state.blow();
    }

    fn land(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        let rate = self.config.rate;
        let sticks = self.weapon.sticks;
        let anchor = sticks.and_then(|_| match end.cause {
            Cause::Level(_) => Some(Anchor::Level(end.point)),
            Cause::Body(body) => {
                let latest = objects.get(body)?.history.newest().snapshot.discontinuities.teleports;
                let teleports = self.state.teleports_of(body).unwrap_or(latest);
                Some(Anchor::Body { body, teleports, offset: end.offset })
            }
            Cause::Spent | Cause::Blast => None,
        });
        let until = objects.tick() + rate.whole_ticks(sticks.unwrap_or_default());
        self.state.land(anchor, until);
        self.keep_after(until);
        if !matches!(end.cause, Cause::Body(body) if self.state.was_shown_on(body)) {
            self.show_impact(end, out);
        }
    }

    /// Ends it with no impact. Claims that its shooter has already made still count.
    pub(super) fn finish(&mut self, objects: &Objects) {
        self.state.end();
        self.keep_after(objects.tick());
    }

    /// Takes it out of play, with no impact and no blast.
    pub(crate) fn remove(&mut self, objects: &Objects) {
        self.state.remove();
        self.keep_after(objects.tick());
    }

    pub(super) fn keep_after(&mut self, end: Tick) {
        let ruled_on = self.weapon.clashes || self.weapon.redirects.is_some();
        let kept = if ruled_on { KEPT + KEPT_FOR_RULING } else { KEPT };
        self.forget_at = end + self.config.rate.whole_ticks(kept) + self.lag as i64;
    }

    fn show_impact(&self, end: FlightEnd, out: &mut Outbox<D>) {
        out.push(CombatOutput::Impact(Impact {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            origin: self.origin().into(),
            point: end.point.into(),
            ending: end.cause.into(),
        }));
    }
}
