//! A frame as one call, and the calls that it is made of.

use std::time::Duration;

use super::cadence::Cadence;
use super::inbound::Inbound;
use super::parts::Parts;
use super::payload::States;
use super::presence::{Presence, Status};
use super::{Session, reading};
use crate::clock::Tick;
use crate::combat::scene::Scene;
use crate::event::Event;
use crate::game::Game;
use crate::level::{Level, LevelAt};
use crate::values::Error;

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
            if self.status() == Status::Joined {
                self.taping.note(&Event::<G>::Tick);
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

    /// Reads everything that has arrived, and moves the match clock on.
    ///
    /// `now` is the time since any fixed moment, such as `started.elapsed()`.
    ///
    /// # Errors
    ///
    /// It fails if `now` goes back by over a second, if the transport is broken, or if the game has
    /// left too many events unread. It also reports a loop that gets the [order of
    /// calls](Self#the-separate-calls) wrong, with [`Error::TickMissing`], [`Error::StepMissing`] or
    /// [`Error::TicksTooFast`]. Nothing is lost then, and the next call carries on.
    pub fn receive(&mut self, now: Duration) -> Result<(), Error> {
        if self.status() == Status::Joined {
            self.cadence.end_frame(self.parts.clock.is_far_behind())?;
        } else {
            self.cadence = Cadence::new(self.parts.config.rate);
        }
        let parts = &mut self.parts;
        let skipped = parts.clock.skipped();
        parts.clock.advance(now)?;
        if let Presence::Returning(returning) = &mut self.presence {
            returning.clock.advance(now)?;
        }
        self.cadence.ticks_skipped(parts.clock.skipped() - skipped);
        parts.state.begin_frame();
        parts.objects.departed.end_frame();
        if parts.clock.tick() != parts.objects.tick() {
            enter_tick(parts);
        }
        parts.events.check_room()?;

        let outcome = Inbound { parts, presence: &mut self.presence }.read(&mut self.inbox);
        if parts.clock.is_standing() && parts.roster.is_some() {
            // The picture stands still, and would not reach the tick of a spawn or a despawn.
            parts.reporter().all_cues();
        }
        if parts.survey.is_due(parts.clock.now()) {
            parts.survey.take(parts.clock.now(), &mut parts.objects, &mut parts.mesh);
            parts.route(|parts| parts.combat.tidy(&parts.objects));
        }
        self.presence.go_on_leaving(parts);
        outcome
    }

    /// How many ticks the game should run in this frame to keep up with the match clock. After a
    /// stall it is at most 8, or 133 ms' worth if that is more, and the rest are skipped. While the
    /// match is paused it is 0.
    pub fn ticks_due(&self) -> u32 {
        self.parts.clock.ticks_due()
    }

    /// Begins the next tick: remote objects move on to where they are drawn in it.
    ///
    /// An engine with a fixed step of its own calls this from there, ignores
    /// [`ticks_due`](Self::ticks_due), and follows [`rate_hint`](Self::rate_hint). The tick stays the
    /// same while the match [is paused](Self::is_paused), and when the next would be well ahead of
    /// the match clock. If that keeps happening, `receive` fails with [`Error::TicksTooFast`].
    pub fn tick(&mut self) -> Tick {
        if self.is_ticking {
            self.tape_frame(false);
        }
        self.is_ticking = true;
        let parts = &mut self.parts;
        if parts.clock.is_standing() {
            return parts.clock.tick();
        }
        if parts.clock.is_far_ahead() {
            self.cadence.tick_held_back();
            return parts.clock.tick();
        }
        self.cadence.ticked();
        if self.stepped != Some(parts.clock.tick()) && parts.combat.needs_step() {
            self.cadence.step_missed();
        }

        let tick = parts.clock.next_tick();
        parts.contacts.begin_tick();
        parts.reporter().contacts();
        enter_tick(parts);
        if parts.objects.picture.has_reactions() {
            parts.objects.play_reactions();
        }
        let rule = parts.settings().rule;
        parts.contacts.anticipate(&mut parts.objects, rule);
        parts.route(|parts| parts.contacts.landings.judge(&parts.objects));
        tick
    }

    /// Flies every shot through this tick, and judges hits on this peer's bodies. Every peer of a
    /// game with weapons calls it once per tick, after updating its objects, with the same level.
    /// It does nothing in a tick that is being repeated.
    pub fn step_projectiles<L: Level + ?Sized>(&mut self, level: &L) {
        let parts = &mut self.parts;
        let tick = parts.objects.tick();
        self.cadence.stepped();
        let is_repeated = self.stepped.replace(tick) == Some(tick);
        if is_repeated && (parts.clock.is_standing() || parts.clock.is_far_ahead()) {
            return;
        }
        parts.objects.keep_out_of(LevelAt { level: &level, tick, wrap: &parts.config.wrap });
        let Some(roster) = &parts.roster else { return };
        parts.combat.step(&Scene {
            objects: &parts.objects,
            level: &level,
            config: &parts.config,
            compensate: roster.ledger().settings.lag_compensation,
            round_trip: &|peer| parts.mesh.round_trip(peer),
        });
        parts.carry_out();
    }

    /// The oldest event that the game has not read.
    ///
    /// Asking for an event tells the session that the game has acted on the one before. Only then
    /// is the next hit on this peer confirmed, which is why one death is one knockout.
    pub fn next_event(&mut self) -> Option<Event<G>> {
        self.presence.go_on_returning(&mut self.parts);
        let event = reading::next_event(&mut self.parts, self.presence.status())?;
        self.taping.note(&event);
        Some(event)
    }

    /// Sends each peer at most one datagram per tick, with whatever is due. Calling it more often
    /// sends nothing more, but for a keepalive if no tick has run for a quarter of a second.
    ///
    /// # Errors
    ///
    /// None at present. A datagram that the transport fails to send counts as lost, and is noted in the
    /// [`stats`](Self::stats).
    pub fn send(&mut self) -> Result<(), Error> {
        let rule = self.rule();
        let Parts { mesh, clock, roster, objects, contacts, .. } = &mut self.parts;
        objects.seal();
        contacts.list(rule);
        let in_match = roster.is_some();
        mesh.send(clock.send_times(), &mut States { objects, contacts, in_match });

        self.is_ticking = false;
        self.tape_frame(self.is_paused() || !in_match);
        self.taping.write_if_due(&mut self.parts);
        Ok(())
    }

    /// Records the picture as it is now, if that is new. `is_last` says that no tick may follow soon.
    pub(super) fn tape_frame(&mut self, is_last: bool) {
        if self.taping.recorder.is_some() {
            let mut taping = std::mem::take(&mut self.taping);
            taping.add_frame(self, &self.parts, is_last);
            self.taping = taping;
        }
    }
}

/// Brings the parts to the clock's tick, which skipping moves too.
fn enter_tick<G: Game>(parts: &mut Parts<G>) {
    let tick = parts.clock.tick();
    parts.objects.departed.end_frame();
    parts.objects.begin_tick(tick);
    parts.reporter().cues();
    if let Some(roster) = &mut parts.roster {
        roster.set_time(&parts.clock);
    }
    if let Some(start) = parts.countdown.take_if(|start| start.tick <= tick) {
        parts.route(|parts| parts.combat.clear(start.tick, &parts.objects));
        parts.events.push(Event::Started(start));
    }
}
