//! How a flight ends: with an impact, stuck in what it met, or in a blast.

use glam::Vec2;

use super::flight::Stop;
use super::state::Anchor;
use super::tracked::TrackedShot;
use crate::combat::message::{Blast, Cause, Direction, Message};
use crate::combat::outbox::{CombatOutput, Explosion, Outbox};
use crate::combat::report::Impact;
use crate::object::Objects;
use crate::values::{Data, Eighths};

/// An ended shot is kept for this many rewind caps and a quarter of a second. Claims about it can
/// come for as long as they may be rewound, and its shooter's flight lags behind this one.
const CAPS_KEPT: u32 = 3;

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
    pub(crate) fn end_tick<S: Data>(
        &mut self,
        stop: Option<Stop>,
        objects: &Objects<S>,
        out: &mut Outbox<D>,
    ) {
        if self.flight.age > 0 {
            self.first_seen.get_or_insert(self.flight.position());
        }
        let cause = match stop.filter(|_| self.state.is_flying()) {
            Some(Stop::Level(normal)) => Cause::Level(Direction::of(normal)),
            Some(Stop::Spent) => Cause::Spent,
            None => return,
        };
        self.end(FlightEnd::at(self.flight.position(), cause), objects, out);
    }

    /// Ends it in a body, by the first claim or verdict that says so.
    pub(crate) fn absorb<S: Data>(
        &mut self,
        end: FlightEnd,
        objects: &Objects<S>,
        out: &mut Outbox<D>,
    ) {
        if self.state.absorb() {
            self.end(end, objects, out);
        }
    }

    /// Ends the flight. Where a splash weapon goes off is for its owner to say.
    pub(crate) fn end<S: Data>(
        &mut self,
        end: FlightEnd,
        objects: &Objects<S>,
        out: &mut Outbox<D>,
    ) {
        let Some(radius) = self.weapon.splash else { return self.land(end, objects, out) };
        if self.state.is_blown() {
            return;
        }
        if self.id.peer == objects.me() {
            let (fixed, tick) = (self.config.step.fix(end.point), objects.tick());
            let point = self.config.step.float(fixed);
            let blast = Blast {
                number: self.id.number,
                tick: tick.into(),
                point: fixed,
                cause: end.cause,
                view_delay: Eighths::default(),
            };
            out.push(CombatOutput::Broadcast { message: Message::Blast(blast), timed: true });
            out.explosions.push_back(Explosion { shot: self.id, point, radius, time: tick.into() });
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
    pub(crate) fn blow_up<S: Data>(
        &mut self,
        end: FlightEnd,
        objects: &Objects<S>,
        out: &mut Outbox<D>,
    ) {
        self.land(end, objects, out);
        self.state.blow();
    }

    fn land<S: Data>(&mut self, end: FlightEnd, objects: &Objects<S>, out: &mut Outbox<D>) {
        let (rate, sticks) = (self.config.rate, self.weapon.sticks);
        let anchor = sticks.and_then(|_| match end.cause {
            Cause::Level(_) => Some(Anchor::Level(end.point)),
            Cause::Body(body) => {
                let teleports = objects.get(body)?.history.newest().frame.discontinuities.teleports;
                Some(Anchor::Body { body, teleports, offset: end.offset })
            }
            Cause::Spent | Cause::Blast => None,
        });
        let until = objects.tick() + rate.whole_ticks(sticks.unwrap_or_default());
        self.state.land(anchor, until);
        self.forget_at =
            until + rate.whole_ticks(CAPS_KEPT * self.config.rewind_cap) + i64::from(rate.0 / 4);
        if !matches!(end.cause, Cause::Body(body) if self.state.was_shown_on(body)) {
            self.show_impact(end, out);
        }
    }

    fn show_impact(&self, end: FlightEnd, out: &mut Outbox<D>) {
        out.push(CombatOutput::Impact(Impact {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            origin: self.config.step.float(self.spawn.origin).into(),
            point: end.point.into(),
            ending: end.cause.into(),
        }));
    }
}
