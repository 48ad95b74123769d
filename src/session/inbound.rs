//! Routes what arrives to the part that it is for, once all that it depends on has arrived too.

use std::time::Duration;

use super::cadence::Cadence;
use super::event::Event;
use super::{Session, Status};
use crate::clock::MatchTime;
use crate::codec::{Malformed, decode, take};
use crate::game::Game;
use crate::link::chunk::Stream;
use crate::mesh::notice::Notice;
use crate::object::snapshots::feed::Preamble;
use crate::replication::holdback::has_heard_of;
use crate::replication::message::{Envelope, EventMessage};
use crate::values::{Departure, Error, Limit, ObjectId, PeerId, Refusal};

/// Refusals come from strangers, so they are only reported to a game that keeps up with its events.
const REFUSALS_UNTIL: usize = 256;
/// States from further in the future wait for the clocks to agree, or they would hide later ones.
const FURTHEST_AHEAD: Duration = Duration::from_secs(1);
/// How far outside the round trip a datagram's age can be through jitter and frames alone.
const TRANSIT_SLACK: Duration = Duration::from_millis(300);
/// Bodies move little in this time, so rates of states need not be planned more often.
const SURVEY_INTERVAL: Duration = Duration::from_millis(250);

impl<G: Game> Session<G> {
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
        if self.status == Status::Joined {
            self.cadence.end_frame(self.clock.is_far_behind())?;
        } else {
            self.cadence = Cadence::new(self.config.rate);
        }
        let skipped = self.clock.skipped();
        self.clock.advance(now)?;
        self.cadence.ticks_skipped(self.clock.skipped() - skipped);
        self.state.begin_frame();
        self.objects.departed.end_frame();
        if self.clock.tick() != self.objects.tick() {
            self.enter_tick();
        }
        self.events.check_room()?;
        self.mesh.advance(self.clock.now());
        if let Some(roster) = &mut self.roster {
            roster.set_time(&self.clock);
            self.combat.accept_read(self.clock.tick());
            if self.mesh.has_applicants() {
                self.admit();
            }
        }

        let outcome = loop {
            match self.mesh.read(self.clock.tick(), &mut self.buffers, &mut self.received) {
                Ok(Some(peer)) => {
                    if let Err(reason) = self.unpack(peer) {
                        self.lose(peer, reason);
                    }
                    self.route_notices();
                    if self.events.check_room().is_err() {
                        break Ok(());
                    }
                }
                other => break other.map(drop),
            }
        };
        if self.status == Status::Joining
            && let Some(host) = self.mesh.next_with_unread(None)
            && self.take_welcome(host).is_err()
        {
            self.lose(host, Departure::Malformed);
        }
        self.mesh.watch();
        self.route_notices();
        if let Some(roster) = &mut self.roster {
            roster.set_round_trip(self.mesh.worst_round_trip());
            if !(roster.is_idle()
                && self.holdback.is_empty()
                && self.requests.is_empty()
                && !self.mesh.has_unread())
            {
                self.resume_waiting();
            }
        }
        if self.is_paused() && self.roster.is_some() {
            // The picture stands still, and would not reach the tick of a spawn or a despawn.
            self.release_cues();
        }
        if self.clock.now() >= self.next_survey {
            self.survey();
        }
        if self.status == Status::Leaving {
            self.finish_leaving();
        }
        outcome
    }

    /// Goes on with whatever has waited for time to pass, or for something else to arrive.
    fn resume_waiting(&mut self) {
        self.route(|Self { roster, mesh, .. }| roster.iter_mut().for_each(|r| r.advance(mesh)));
        self.release_held();
        self.renew_requests();
        if let Some(roster) = self.roster.as_ref().filter(|roster| roster.is_kicked_out()) {
            self.expel(roster.ledger().arbiter(), Departure::Kicked);
        }
    }

    fn survey(&mut self) {
        self.next_survey = self.clock.now() + SURVEY_INTERVAL;
        self.objects.survey();
        self.mesh.plan(self.range, |peer| self.objects.distance_to(peer));
        self.route(|session| session.combat.tidy(&session.objects));
    }

    fn unpack(&mut self, peer: PeerId) -> Result<(), Departure> {
        match self.received.clock {
            Some(reading) if self.is_arbiter() => self.clock.follow_member(reading),
            Some(reading) if self.arbiter().is_none_or(|arbiter| arbiter == peer) => {
                self.clock.follow_arbiter(reading)
            }
            _ => {}
        }
        if self.status == Status::Joining {
            // After a long frame the oldest datagrams come first, and would set the clock late.
            if self.received.timely {
                self.take_welcome(peer)?;
            }
            // This datagram's tick was read against the clock of before the join.
            return self.read_events(peer);
        }

        for &(number, tick) in &self.received.delivered {
            self.objects.delivered(peer, number, tick);
            self.contacts.delivered(peer, number);
        }
        // States go first, since a shot is checked against them. Those of an object that the events
        // spawn or hand over get a second try.
        let transit = self.clock.time() - MatchTime::from(self.received.tick);
        let in_step = transit > -self.config.rate.ticks(FURTHEST_AHEAD);
        let filed = in_step && self.read_states(peer)?;
        if self.mesh.has_unread() {
            self.read_events(peer)?;
        }
        if !(filed || (in_step && self.read_states(peer)?)) {
            self.objects.note_dropped(peer);
        }
        let received = &self.received;
        // While the clocks disagree or stand still, a datagram's age says nothing about the network.
        let slack = self.config.rate.ticks(TRANSIT_SLACK);
        let round_trip = self.config.rate.ticks(received.round_trip);
        let plausible =
            (-slack..round_trip + slack).contains(&transit) && !self.clock.is_standing();
        if received.timely && plausible && !received.states.is_empty() {
            self.objects.time_arrival(peer, received.tick, received.interval, self.clock.time());
        }
        Ok(())
    }

    /// Files a datagram's contact records and states, and says whether no state had to be dropped.
    fn read_states(&mut self, peer: PeerId) -> Result<bool, Malformed> {
        let received = &self.received;
        let mut states = received.states.as_slice();
        if states.is_empty() || !self.holdback.has_peer(peer) {
            return Ok(true);
        }
        let preamble = Preamble(take(&mut states)?);
        self.contacts.read(
            peer,
            received.number,
            preamble.0 & Preamble::CONTACTS != 0,
            &mut states,
        )?;
        self.objects.read_states(peer, received.tick, received.newest, preamble, states)
    }

    fn read_events(&mut self, peer: PeerId) -> Result<(), Departure> {
        while self.roster.is_some() && self.events.check_room().is_ok() {
            let Some(bytes) = self.mesh.peek(peer, Stream::Events)? else { break };
            let message = decode(bytes)?;
            let size = bytes.len();
            self.mesh.pop(peer, Stream::Events);
            match message {
                EventMessage::Urgent(urgent) => {
                    self.route_roster(|roster| roster.receive_urgent(peer, urgent)).transpose()?;
                }
                message => self.holdback.hold(peer, message, size)?,
            }
            self.dispatch_held(peer)?;
        }
        Ok(())
    }

    /// Acts on a member's held events up to the first that must wait, and says if there were any.
    fn dispatch_held(&mut self, peer: PeerId) -> Result<bool, Departure> {
        let mut any = false;
        while let Some(roster) = &self.roster
            && let Some(message) =
                self.holdback.release(peer, &self.objects, &self.combat, roster.ledger())
        {
            any = true;
            self.route(|session| session.dispatch(peer, message))?;
        }
        Ok(any)
    }

    fn dispatch(&mut self, peer: PeerId, message: EventMessage<G::Shot>) -> Result<(), Departure> {
        let Some(roster) = &mut self.roster else { return Ok(()) };
        match message {
            EventMessage::Combat(message) => self.combat.receive(peer, message, &self.objects)?,
            EventMessage::Queued(message) => roster.receive_queued(peer, message)?,
            EventMessage::Landing(claim) => {
                self.contacts.landings.receive(peer, claim, &self.objects);
            }
            EventMessage::Ask(object) => self.events.push(Event::Requested { object, by: peer }),
            EventMessage::Heard(object) => self.requests.heard(object, peer),
            EventMessage::After(_) => {}
            EventMessage::Urgent(_) | EventMessage::Welcome(_) => return Err(Departure::Malformed),
        }
        Ok(())
    }

    pub(super) fn has_heard_of(&self, object: ObjectId) -> bool {
        self.roster.as_ref().is_some_and(|r| has_heard_of(object, &self.objects, r.ledger()))
    }

    /// Goes on with whatever one member's news has unblocked of another's.
    fn release_held(&mut self) {
        let mut released = true;
        while std::mem::take(&mut released) {
            for peer in self.holdback.blocked() {
                match self.dispatch_held(peer) {
                    Ok(any) => released |= any,
                    Err(reason) => self.lose(peer, reason),
                }
            }
        }
        let mut last = None;
        while let Some(peer) = self.mesh.next_with_unread(last) {
            if let Err(reason) =
                self.read_events(peer).and_then(|()| self.read_messages(peer, false))
            {
                self.lose(peer, reason);
            }
            last = Some(peer);
        }
    }

    /// Hands the game a member's messages. A member's `last` ones wait for nothing.
    pub(super) fn read_messages(&mut self, from: PeerId, last: bool) -> Result<(), Departure> {
        while last || self.events.check_room().is_ok() {
            let Some(mut bytes) = self.mesh.peek(from, Stream::Messages)? else { break };
            let envelope: Envelope = take(&mut bytes)?;
            if !last && !envelope.about.iter().all(|&object| self.has_heard_of(object)) {
                break;
            }
            if bytes.len() > Limit::MessageSize.max() {
                return Err(Departure::OverLimit(Limit::MessageSize));
            }
            let (event, size) = (Event::Message { from, message: decode(bytes)? }, bytes.len());
            self.reveal(|object| envelope.about.contains(&object));
            self.reveal_for(&event);
            self.events.push_sized(event, size);
            self.mesh.pop(from, Stream::Messages);
        }
        Ok(())
    }

    /// Ends the link to a member, or gives up joining through it.
    pub(super) fn lose(&mut self, peer: PeerId, reason: Departure) {
        if self.roster.is_some() {
            self.route_roster(|roster| roster.lose(peer, reason));
        } else if self.status == Status::Joining {
            let reason = match reason {
                Departure::Malformed | Departure::OverLimit(_) => Refusal::Malformed,
                _ if self.mesh.call_again() => return,
                Departure::Left => Refusal::Closed,
                _ => Refusal::NoAnswer,
            };
            self.fail_to_join(reason.into(), None);
        }
    }

    fn route_notices(&mut self) {
        while let Some(notice) = self.mesh.next_notice() {
            self.route_notice(notice);
        }
    }

    fn route_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Lost(peer, reason) => self.lose(peer, reason),
            Notice::Expelled(by, reason) => {
                // Only the arbiter ends this peer's match. Otherwise just a link is over.
                if reason != Departure::TimedOut && self.arbiter() == Some(by) {
                    self.expel(by, reason);
                } else {
                    self.lose(by, Departure::TimedOut);
                }
            }
            Notice::Refused(rejection) => self.fail_to_join(rejection, None),
            Notice::CannotSend(error) => self.fail_to_join(Refusal::CannotSend.into(), Some(error)),
            Notice::Declined(note) => self.fail_to_join(Refusal::Declined.into(), note),
            Notice::TurnedAway(address, reason, weapon) if self.events.len() < REFUSALS_UNTIL => {
                tracing::info!(%address, %reason, "refused a joiner");
                self.events.push(Event::PeerRefused { address, reason, weapon });
            }
            Notice::Stalled(peer) if self.roster.is_some() => {
                self.objects.set_stalled(peer, true);
                self.events.push(Event::Stalled { peer });
            }
            Notice::Resumed(peer) if self.roster.is_some() => {
                self.objects.set_stalled(peer, false);
                self.events.push(Event::Resumed { peer });
            }
            _ => {}
        }
    }
}
