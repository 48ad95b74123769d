//! How a flight ends: with an impact, stuck in what it met, or in a blast.

use std::time::Duration;

use glam::Vec2;

use super::drawing::ImpactPlace;
use super::flight::Stop;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::clock::Tick;
use crate::combat::message::{Blast, Cause, Direction, Message, ViewDelay};
use crate::combat::outbox::{CombatOutput, Explosion, Outbox};
use crate::combat::report::Impact;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::object::reference::ReferenceFrame;
use crate::object::{Entity, Objects};
use crate::values::Rect;
use crate::weapon::{BlastResponse, Judge};

/// How long an ended shot is kept, for the messages about it that are still on their way. A flight
/// that runs ahead here is kept for that much longer.
const KEPT: Duration = Duration::from_millis(1300);
/// How much longer for a shot that may have to be ruled on, after a round trip and a hold.
const KEPT_FOR_RULING: Duration = Duration::from_secs(2);

/// How much longer than a round trip a shot lingers, for a lost datagram.
const LINGER: Duration = Duration::from_millis(100);
/// How far apart two peers may draw a fast platform over a slow line, in default pixels.
const PLATFORM_DELAY: f32 = 256.0;

/// Where and why a flight ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlightEnd {
    pub(crate) point: Vec2,
    pub(crate) cause: Cause,
    /// From the centre of the body that it met, if any, to `point`.
    pub(crate) offset: Vec2,
    pub(crate) age: u32,
}

impl<D: Data> TrackedShot<D> {
    /// An end of the flight where it is now drawn.
    pub(crate) fn end_here(&self, cause: Cause) -> FlightEnd {
        let point = self.shown_position();
        FlightEnd { point, cause, offset: Vec2::ZERO, age: self.flight.age }
    }

    /// Closes this tick's flight. `stop` is what its last leg met.
    pub(crate) fn end_tick(&mut self, stop: Option<Stop>, scene: &Scene<'_>, out: &mut Outbox<D>) {
        if self.flight.age > 0 {
            self.drawing.first_seen.get_or_insert(self.shown_position());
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
        let end = FlightEnd { point: self.shown_stop(stop), ..self.end_here(cause) };
        self.end(end, scene.objects, out);
    }

    /// Another peer's shot flies on here through a body that reflects it or bids for it, until word
    /// of that comes. And into a wall that its owner has turned it away from. If either may be so and
    /// would matter here, this is when the word is due.
    fn lingers_until(&self, scene: &Scene<'_>) -> Option<Tick> {
        let objects = scene.objects;
        let sets_it_off = self.referee == objects.me() && self.weapon.splash.is_some();
        let redirects = self.weapon.redirects.is_some();
        if self.id.peer == objects.me() || !(redirects || sets_it_off) {
            return None;
        }
        let wait = |peer| (scene.round_trip)(peer) + LINGER;
        let way = self.flight.velocity() * wait(self.id.peer).as_secs_f32();
        let end = self.shown_position();
        let near = objects.near(Rect::from_corners(end - way, end).grown(self.radius));
        let passed = (near.into_iter().filter_map(|id| objects.get(id)))
            .filter(|body| self.may_hit(body.id, &body.seen.drawn.snapshot))
            .filter(|body| self.judge == Judge::Shooter || !body.is_own())
            .map(|body| wait(body.owner).max(wait(self.id.peer)));
        let steered = (self.next_steer > 0).then(|| wait(self.id.peer));
        let news = passed.chain(steered).max();
        let news = news.map(|wait| scene.tick() + self.config.rate.whole_ticks(wait));

        // A blast cannot be taken back, so it waits until the owner has been heard at this age.
        let can_turn = redirects || matches!(self.weapon.on_blast, BlastResponse::Push(_));
        let heard = self.tick_at(self.flight.age) + objects.view_delay(self.id.peer).ceil() as i64;
        let turns = (sets_it_off && can_turn && heard > scene.tick()).then_some(heard);
        news.max(turns).or(self.drawing.is_blending().then(|| scene.tick()))
    }

    /// Ends it in a body, by the first claim or verdict that says so.
    pub(crate) fn absorb(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        if self.state.absorb() {
            self.end(end, objects, out);
        }
    }

    /// Ends the flight. Where a splash weapon goes off is for its referee to say.
    pub(crate) fn end(&mut self, end: FlightEnd, objects: &Objects, out: &mut Outbox<D>) {
        let end = FlightEnd { point: self.config.wrap.inside(end.point), ..end };
        let Some(radius) = self.weapon.splash else { return self.land(end, objects, out) };
        if !self.state.can_blow() {
            return;
        }
        if self.referee == objects.me() {
            return self.set_off(end, radius, objects, out);
        }
        self.state.stop();
        // The referee will most likely set it off here, but that takes a round trip to be seen.
        if self.id.peer == objects.me() || matches!(end.cause, Cause::Body(_)) {
            self.show_impact(end, out);
        }
    }

    fn set_off(&mut self, end: FlightEnd, radius: f32, objects: &Objects, out: &mut Outbox<D>) {
        let config = &*self.config;
        let fixed = config.step.fix(end.point);
        let point = config.step.float(fixed);
        let tick = objects.tick();
        let aboard = match end.cause {
            Cause::Level(_) => None,
            Cause::Body(body) => objects.get(body).and_then(|body| objects.frame_under(body)),
            Cause::Spent | Cause::Blast => {
                self.reference().and_then(|it| objects.frame_of_platform(it.platform))
            }
        };
        let frame = aboard.or_else(|| self.nearest_riders_frame(point, radius, objects));
        let blast = Blast {
            shot: self.id,
            age: end.age,
            tick: tick.into(),
            point: fixed,
            cause: end.cause,
            view_delay: ViewDelay::default(),
            reference: frame.map(|frame| frame.reference(config)),
            is_aboard: aboard.is_some(),
        };
        out.push(CombatOutput::Broadcast { message: Message::Blast(blast), timed: true });
        out.explosions.push_back(Explosion {
            shot: self.id,
            point,
            radius,
            tick,
            time: Some(tick.into()),
            reference: None,
            layers: self.layers(),
        });
        self.blow_up(FlightEnd { point, ..end }, objects, out);
    }

    /// The platform of the rider that is drawn nearest to a blast. One that is drawn outside it
    /// counts too, since its owner's picture of the platform could put it inside.
    fn nearest_riders_frame(
        &self,
        point: Vec2,
        radius: f32,
        objects: &Objects,
    ) -> Option<ReferenceFrame> {
        let reach = radius + self.config.step.pixels(PLATFORM_DELAY);
        let near = objects.near(Rect::new(point, Vec2::ZERO).grown(reach));
        let distance =
            |body: &Entity| self.config.wrap.shortest(body.seen.drawn.position - point).length();
        (near.into_iter().filter_map(|id| objects.get(id)))
            .filter_map(|body| Some((distance(body), objects.frame_under(body)?)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, frame)| frame)
    }

    /// Ends the flight where its referee has set it off.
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
        self.show_impact(end, out);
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

    /// Takes it off this screen, for a take that its referee has yet to rule on.
    pub(crate) fn set_aside(&mut self, objects: &Objects) {
        self.state.set_aside();
        self.keep_after(objects.tick());
    }

    pub(super) fn keep_after(&mut self, end: Tick) {
        let ruled_on = self.weapon.clashes || self.weapon.redirects.is_some() || self.needs_award();
        let kept = if ruled_on { KEPT + KEPT_FOR_RULING } else { KEPT };
        self.forget_at = end + self.config.rate.whole_ticks(kept) + self.lead.max(0);
    }

    /// Shows the game an impact, unless that is the one which it has been shown already.
    pub(crate) fn show_impact(&mut self, end: FlightEnd, out: &mut Outbox<D>) {
        let place = match end.cause {
            Cause::Body(body) => ImpactPlace::Body(body),
            _ => ImpactPlace::Age(end.age),
        };
        if self.drawing.impact.replace(place) == Some(place) {
            return;
        }
        out.push(CombatOutput::Impact(Impact {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            origin: self.shown_origin().into(),
            point: self.config.wrap.inside(end.point).into(),
            ending: end.cause.into(),
        }));
    }
}
