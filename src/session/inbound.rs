//! Routes what arrives to the part that it is for, once all that it depends on has arrived too.

use super::parts::Parts;
use super::presence::{Presence, Status};
use super::{admitting, messages};
use crate::clock::Timekeeper;
use crate::codec::{Malformed, decode, take};
use crate::event::Event;
use crate::game::Game;
use crate::link::chunk::Stream;
use crate::mesh::inbound::ReadBuffers;
use crate::mesh::notice::{Notice, ReceivedDatagram};
use crate::object::snapshots::feed::Preamble;
use crate::replication::message::EventMessage;
use crate::roster::Roster;
use crate::values::{Departure, Error, PeerId, Refusal};

/// The memory that reading reuses from one datagram to the next.
#[derive(Default)]
pub(super) struct Inbox {
    buffers: ReadBuffers,
    received: ReceivedDatagram,
}

/// One round of reading.
pub(super) struct Inbound<'a, G: Game> {
    pub(super) parts: &'a mut Parts<G>,
    pub(super) presence: &'a mut Presence,
}

impl<G: Game> Inbound<'_, G> {
    /// It fails if the transport does, and still acts on all that it has read.
    pub(super) fn read(&mut self, inbox: &mut Inbox) -> Result<(), Error> {
        let parts = &mut *self.parts;
        parts.mesh.advance(parts.clock.now());
        if let Some(roster) = &mut parts.roster {
            roster.set_time(&parts.clock);
            parts.combat.accept_read(parts.clock.tick());
            let (ledger, tick) = (roster.ledger(), parts.clock.tick());
            parts.mesh.advertise(roster.place_in_line(), roster.occupancy());
            parts.mesh.seek_only(|peer| ledger.has(peer) || ledger.seats.awaits(peer, tick));
        }
        if self.presence.status() == Status::Joined {
            admitting::answer_applicants(parts);
        }

        let outcome = self.read_datagrams(inbox);
        if self.presence.status() == Status::Joining
            && let Some(arbiter) = self.parts.mesh.next_with_unread(None)
            && self.presence.take_welcome(self.parts, arbiter).is_err()
        {
            self.presence.lose(self.parts, arbiter, Departure::Malformed);
        }
        self.parts.mesh.watch(self.parts.roster.as_ref().map(Roster::coordinator));
        self.route_notices();
        self.resume_waiting();
        outcome
    }

    /// Reads until the socket is empty, or the game has too many events unread.
    fn read_datagrams(&mut self, Inbox { buffers, received }: &mut Inbox) -> Result<(), Error> {
        while self.parts.events.check_room().is_ok()
            && let Some(peer) = self.parts.mesh.read(self.parts.clock.tick(), buffers, received)?
        {
            if let Err(reason) = self.unpack(peer, received) {
                self.presence.lose(self.parts, peer, reason);
            }
            self.route_notices();
        }
        Ok(())
    }

    /// Goes on with whatever has waited for time to pass, or for something else to arrive.
    fn resume_waiting(&mut self) {
        let Some(roster) = &mut self.parts.roster else { return };
        roster.advance(&self.parts.mesh, &self.parts.objects);
        self.parts.carry_out();
        self.release_held();
        self.renew_requests();
        if let Some(roster) = &self.parts.roster
            && roster.is_kicked_out()
        {
            let arbiter = roster.ledger().arbiter();
            self.presence.expel(self.parts, arbiter, Departure::Kicked);
        }
    }

    fn unpack(&mut self, peer: PeerId, received: &ReceivedDatagram) -> Result<(), Departure> {
        if let Presence::Returning(returning) = self.presence {
            if let Some(reading) = received.clock {
                returning.clock.hear(peer, reading, Timekeeper::Unknown);
            }
            return Ok(());
        }
        if let Some(reading) = received.clock {
            let keeper = self.parts.roster.as_ref().map_or(Timekeeper::Unknown, Roster::timekeeper);
            self.parts.clock.hear(peer, reading, keeper);
        }
        if self.presence.status() == Status::Joining {
            // After a long frame the oldest datagrams come first, and would set the clock late.
            if received.timely {
                self.presence.take_welcome(self.parts, peer)?;
            }
            // The states are left out, as their tick was read against the clock of before the join.
            return self.read_events(peer);
        }

        for &(number, tick) in &received.delivered {
            self.parts.objects.delivered(peer, number, tick);
            self.parts.contacts.delivered(peer, number);
        }
        // States go first, since a shot is checked against them. Those of an object that the events
        // spawn or hand over get a second try.
        let is_filed = self.read_states(peer, received)?;
        self.read_events(peer)?;
        if !is_filed && !self.read_states(peer, received)? {
            self.parts.objects.note_dropped(peer);
        }
        for message in &received.unreliable {
            messages::read_unreliable(self.parts, peer, message)?;
        }

        let Parts { clock, objects, .. } = &mut *self.parts;
        let shows_delay = received.timely && clock.is_transit(received.tick, received.round_trip);
        if shows_delay && !received.states.is_empty() {
            objects.time_arrival(peer, received.tick, received.interval, clock.time());
        }
        Ok(())
    }

    /// Files a datagram's contact records and states, and says whether no state had to be dropped.
    fn read_states(
        &mut self,
        peer: PeerId,
        received: &ReceivedDatagram,
    ) -> Result<bool, Malformed> {
        let Parts { clock, holdback, contacts, objects, .. } = &mut *self.parts;
        if clock.is_in_far_future(received.tick) {
            return Ok(false);
        }
        let mut states = received.states.as_slice();
        if states.is_empty() || !holdback.has_peer(peer) {
            return Ok(true);
        }
        let preamble = Preamble(take(&mut states)?);
        let has_contacts = preamble.0 & Preamble::CONTACTS != 0;
        contacts.read(peer, received.number, has_contacts, &mut states)?;
        objects.read_states(peer, received.tick, received.newest, preamble, states)
    }

    fn read_events(&mut self, peer: PeerId) -> Result<(), Departure> {
        while self.parts.roster.is_some() && self.parts.events.check_room().is_ok() {
            let parts = &mut *self.parts;
            let Some(bytes) = parts.mesh.peek(peer, Stream::Events)? else { break };
            let message = decode(bytes)?;
            let size = bytes.len();
            parts.mesh.pop(peer, Stream::Events);
            match message {
                EventMessage::Urgent(urgent) => {
                    parts.route_roster(|roster| roster.receive_urgent(peer, urgent)).transpose()?;
                }
                message => parts.holdback.hold(peer, message, size)?,
            }
            self.dispatch_held(peer)?;
        }
        Ok(())
    }

    /// Acts on a member's held events up to the first that must wait, and says if there were any.
    fn dispatch_held(&mut self, peer: PeerId) -> Result<bool, Departure> {
        let parts = &mut *self.parts;
        let mut any = false;
        while let Some(roster) = &parts.roster
            && let Some(message) =
                parts.holdback.release(peer, &parts.objects, &parts.combat, roster.ledger())
        {
            any = true;
            parts.route(|parts| dispatch(parts, peer, message))?;
        }
        Ok(any)
    }

    /// Goes on with whatever one member's news has unblocked of another's.
    fn release_held(&mut self) {
        let mut released = true;
        while std::mem::take(&mut released) {
            for peer in self.parts.holdback.blocked() {
                match self.dispatch_held(peer) {
                    Ok(any) => released |= any,
                    Err(reason) => self.presence.lose(self.parts, peer, reason),
                }
            }
        }
        let mut last = None;
        while let Some(peer) = self.parts.mesh.next_with_unread(last) {
            let outcome = self.read_events(peer).and_then(|()| messages::read(self.parts, peer));
            if let Err(reason) = outcome {
                self.presence.lose(self.parts, peer, reason);
            }
            last = Some(peer);
        }
    }

    /// Puts this peer's requests for objects to their new owners.
    fn renew_requests(&mut self) {
        let parts = &mut *self.parts;
        for (object, owner) in parts.requests.take_stale(|id| Some(parts.objects.get(id)?.owner)) {
            match owner {
                Some(owner) if owner == parts.objects.me() => {}
                Some(owner) => parts.ask_owner(object, owner),
                None => parts.events.push(Event::RequestRefused { object }),
            }
        }
    }

    fn route_notices(&mut self) {
        while let Some(notice) = self.parts.mesh.next_notice() {
            self.route_notice(notice);
        }
    }

    fn route_notice(&mut self, notice: Notice) {
        let Self { parts, presence } = self;
        match notice {
            Notice::Lost(peer, reason) => presence.lose(parts, peer, reason),
            Notice::Expelled(by, reason) => {
                if parts.roster.as_ref().is_some_and(|roster| roster.is_expulsion(by, reason)) {
                    presence.expel(parts, by, reason);
                } else {
                    presence.lose(parts, by, Departure::TimedOut);
                }
            }
            Notice::Refused(rejection) => presence.fail_to_join(parts, rejection, None),
            Notice::TransportFailed(refusal, error) => {
                presence.fail_to_join(parts, refusal.into(), Some(error));
            }
            Notice::Declined(note) => presence.fail_to_join(parts, Refusal::Declined.into(), note),
            Notice::SentOn if presence.is_calling() => parts.mesh.call_successor(),
            Notice::FoundMatch(entry) => presence.go_back(parts, entry),
            Notice::TurnedAway(address, reason, weapon)
                if parts.events.has_room_for_strangers() =>
            {
                tracing::info!(%address, %reason, "refused a joiner");
                parts.events.push(Event::PeerRefused { address, reason, weapon });
            }
            Notice::Stalled(peer) if parts.roster.is_some() => {
                parts.objects.set_stalled(peer, true);
                parts.events.push(Event::Stalled { peer });
            }
            Notice::Resumed(peer) if parts.roster.is_some() => {
                parts.objects.set_stalled(peer, false);
                parts.events.push(Event::Resumed { peer });
            }
            Notice::SentOn | Notice::TurnedAway(..) | Notice::Stalled(_) | Notice::Resumed(_) => {}
        }
    }
}

/// Hands a member's event, whose turn has come, to its part.
fn dispatch<G: Game>(
    parts: &mut Parts<G>,
    peer: PeerId,
    message: EventMessage<G::Shot>,
) -> Result<(), Departure> {
    let Some(roster) = &mut parts.roster else { return Ok(()) };
    match message {
        EventMessage::Combat(message) => parts.combat.receive(peer, message, &parts.objects)?,
        EventMessage::Queued(message) => roster.receive_queued(peer, message)?,
        EventMessage::Landing(claim) => {
            parts.contacts.landings.receive(peer, claim, &parts.objects)
        }
        EventMessage::Ask(object) => parts.events.push(Event::Requested { object, by: peer }),
        EventMessage::Heard(object) => parts.requests.heard(object, peer),
        EventMessage::After(_) => {}
        EventMessage::Urgent(_) | EventMessage::Welcome(_) => return Err(Departure::Malformed),
    }
    Ok(())
}
