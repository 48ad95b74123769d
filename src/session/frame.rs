//! A frame as one call, and the calls that it is made of.

use std::time::Duration;

use super::event::Event;
use super::{Session, Status};
use crate::clock::Tick;
use crate::game::Game;
use crate::level::Level;
use crate::replication::message::EventMessage;
use crate::values::{Error, ObjectId};

/// # The frame
impl<G: Game> Session<G> {
    /// Runs one whole frame: it reads the network, runs the ticks that are due, and sends.
    ///
    /// `game` gets every event, and [`Event::Tick`] for each tick in which it should move its
    /// objects and fire. `now` is the time since any fixed moment, such as `started.elapsed()`.
    /// `level` is what stops shots. Put a level that `game` changes in a
    /// [`RefCell`](std::cell::RefCell).
    ///
    /// # Errors
    ///
    /// It fails as [`receive`](Self::receive) does, or with the first error that `game` returns.
    /// No event is lost then, and the next call carries on.
    pub fn frame<L: Level + ?Sized>(
        &mut self,
        now: Duration,
        level: &L,
        mut game: impl FnMut(&mut Self, Event<G>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.receive(now)?;
        self.hand_events_to(&mut game)?;
        while self.ticks_due() > 0 {
            self.tick();
            self.hand_events_to(&mut game)?;
            if self.status == Status::Joined {
                game(self, Event::Tick)?;
            }
            self.step_projectiles(level);
            self.hand_events_to(&mut game)?;
        }
        self.send()
    }

    fn hand_events_to(
        &mut self,
        game: &mut impl FnMut(&mut Self, Event<G>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while let Some(event) = self.next_event() {
            game(self, event)?;
        }
        Ok(())
    }

    /// How many ticks the game should run in this frame to keep up with the match clock. After a
    /// stall it is at most 8, or 133 ms' worth if that is more, and the rest are skipped. While the
    /// match is paused it is 0.
    pub fn ticks_due(&self) -> u32 {
        self.clock.ticks_due()
    }

    /// Begins the next tick: remote objects move on to where they are drawn in it.
    ///
    /// An engine with a fixed step of its own calls this from there, ignores
    /// [`ticks_due`](Self::ticks_due), and follows [`rate_hint`](Self::rate_hint). The tick stays the
    /// same while the match [is paused](Self::is_paused), and when the next would be well ahead of
    /// the match clock. If that keeps happening, `receive` fails with [`Error::TicksTooFast`].
    pub fn tick(&mut self) -> Tick {
        if self.is_paused() {
            return self.clock.tick();
        }
        if self.clock.is_far_ahead() {
            self.cadence.tick_held_back();
            return self.clock.tick();
        }
        self.cadence.ticked();
        if self.stepped != Some(self.clock.tick()) && self.combat.needs_step() {
            self.cadence.step_missed();
        }

        let tick = self.clock.next_tick();
        self.contacts.begin_tick();
        if self.contacts.has_outputs() {
            self.report_contacts();
        }
        self.enter_tick();
        if self.objects.picture.has_reactions() {
            self.objects.play_reactions();
        }
        let rule = self.rule();
        self.contacts.anticipate(&mut self.objects, rule);
        self.route(|session| session.contacts.landings.judge(&session.objects));
        tick
    }

    /// Brings the parts to the clock's tick, which skipping moves too.
    pub(super) fn enter_tick(&mut self) {
        let tick = self.clock.tick();
        self.objects.departed.end_frame();
        self.objects.begin_tick(tick);
        if self.objects.has_due_cues() {
            self.report_cues();
        }
        if let Some(roster) = &mut self.roster {
            roster.set_time(&self.clock);
        }
        if let Some(start) = self.countdown.take_if(|start| start.tick <= tick) {
            self.route(|session| session.combat.clear(start.tick, &session.objects));
            self.events.push(Event::Started(start));
        }
    }

    /// The oldest event that the game has not read.
    ///
    /// Asking for an event tells the session that the game has acted on the one before. Only then
    /// is the next hit on this peer confirmed, which is why one death is one knockout.
    pub fn next_event(&mut self) -> Option<Event<G>> {
        loop {
            if self.events.len() == 0 && self.combat.has_proposals() {
                self.route(|session| session.combat.confirm_next(&session.objects));
            }
            let event = self.events.pop()?;
            if self.is_outdated(&event) {
                continue;
            }
            if let Event::Requested { object, by } = event {
                self.post(by, &EventMessage::Heard(object));
            }
            self.note_read(&event);
            return Some(event);
        }
    }

    /// Whether the game could no longer act on an event. It is never shown such a one.
    fn is_outdated(&mut self, event: &Event<G>) -> bool {
        match *event {
            Event::HitProposed { ref hit, .. } => !self.combat.proposal_read(hit.shot, hit.target),
            Event::Hurt { ref hit, .. } => !self.is_alive(hit.target, hit.life),
            Event::Stomped { lower, life, .. } => !self.is_alive(lower, life),
            Event::Requested { object, by } => {
                self.objects.get_own(object).is_err() || !self.holdback.has_peer(by)
            }
            _ => false,
        }
    }

    /// Whether this peer still plays a body, in this life, and has not made it unhittable.
    fn is_alive(&self, body: ObjectId, life: u32) -> bool {
        let objection = self.combat.objection(body, life, &self.objects);
        self.status == Status::Joined && objection.is_none()
    }
}
