//! Routes what arrives to the part that it is for, once all that it depends on has arrived too.

use std::collections::VecDeque;
use std::time::Duration;

use super::event::Event;
use super::wire::{Deed, Envelope, Wire};
use super::{Session, Status};
use crate::link::streams::Stream;
use crate::mesh::Notice;
use crate::roster::ledger::Epoch;
use crate::roster::message::Queued;
use crate::values::codec::{Malformed, decode, take};
use crate::values::error::Error;
use crate::values::game::Game;
use crate::values::ids::{ObjectId, PeerId};
use crate::values::limits::Limit;
use crate::values::reasons::{Departure, Refusal};

/// Refusals come from strangers, so they are only reported to a game that keeps up with its events.
const REFUSALS_UNTIL: usize = 256;
const CHORES_INTERVAL: Duration = Duration::from_millis(250);

/// The exchange of events with one member.
pub(super) struct Correspondent<D> {
    /// Its messages that wait for a decree or a spawn, each with what it costs to keep.
    held: VecDeque<(Wire<D>, usize)>,
    held_bytes: usize,
    /// The latest decree that it has been told to wait for.
    pub(super) after: Epoch,
}

impl<D> Default for Correspondent<D> {
    fn default() -> Self {
        Self { held: VecDeque::new(), held_bytes: 0, after: Epoch::default() }
    }
}

impl<G: Game> Session<G> {
    /// Reads everything that has arrived, and moves the match clock on.
    ///
    /// `now` is the time since any fixed moment, such as `started.elapsed()`. It fails if that goes
    /// back by over a second, if the transport is broken, or if the game has left too many events
    /// unread. Nothing is lost then, and the next call carries on.
    pub fn receive(&mut self, now: Duration) -> Result<(), Error> {
        self.clock.advance(now)?;
        if self.clock.tick() != self.objects.tick() {
            self.enter_tick();
        }
        self.events.check_room()?;
        self.mesh.advance(self.clock.now());
        if let Some(roster) = &mut self.roster {
            roster.set_time(self.clock.now(), self.clock.tick());
            self.combat.confirm_read();
            self.flush();
            // The game has had its turn to read events, so its match state is up to date.
            self.admit();
        }

        let outcome = loop {
            match self.mesh.read(self.clock.tick(), &mut self.arrival) {
                Ok(Some(peer)) => {
                    if let Err(reason) = self.unpack(peer) {
                        self.lose(peer, reason);
                    }
                    self.heed_notices();
                    if self.events.check_room().is_err() {
                        break Ok(());
                    }
                }
                other => break other.map(drop),
            }
        };
        self.mesh.watch();
        self.heed_notices();
        if let Some(roster) = &mut self.roster {
            roster.advance(&self.mesh);
            self.flush();
            self.release_held();
        }
        if self.clock.now() >= self.next_chores {
            self.next_chores = self.clock.now() + CHORES_INTERVAL;
            self.objects.survey();
            self.mesh.plan(self.range, |peer| self.objects.distance_to(peer));
            self.combat.tidy(self.clock.tick());
        }
        if self.status == Status::Leaving {
            self.finish_leaving();
        }
        outcome
    }

    fn unpack(&mut self, peer: PeerId) -> Result<(), Departure> {
        let arbiter = self.roster.as_ref().is_none_or(|roster| roster.ledger().arbiter() == peer);
        if let Some((time, round_trip)) = self.arrival.clock.filter(|_| arbiter) {
            self.clock.sample(time, round_trip);
        }
        if self.status == Status::Joining {
            self.take_welcome(peer)?;
            // This datagram's tick was read against the clock of before the join.
            return self.read_events(peer);
        }
        for &(number, tick) in &self.arrival.delivered {
            self.objects.delivered(peer, number, tick);
            self.contacts.delivered(peer, number);
        }
        // States go first, since a shot is checked against them. Those of an object that the events
        // spawn or hand over get a second try.
        let filed = self.read_cargo(peer)?;
        self.read_events(peer)?;
        if !filed && !self.read_cargo(peer)? {
            self.objects.note_dropped(peer);
        }
        let arrival = &self.arrival;
        if arrival.timely && !arrival.cargo.is_empty() {
            self.objects.time_arrival(peer, arrival.tick, arrival.interval, self.clock.time());
        }
        Ok(())
    }

    /// Files a datagram's contact records and states, and says whether no state had to be dropped.
    fn read_cargo(&mut self, peer: PeerId) -> Result<bool, Malformed> {
        let arrival = &self.arrival;
        let mut cargo = arrival.cargo.as_slice();
        if cargo.is_empty() || !self.correspondents.contains_key(&peer) {
            return Ok(true);
        }
        self.contacts.read(peer, arrival.number, &mut cargo)?;
        self.objects.read_states(peer, arrival.tick, arrival.newest, cargo)
    }

    fn read_events(&mut self, peer: PeerId) -> Result<(), Departure> {
        while self.events.check_room().is_ok() {
            let (Some(roster), Some(streams)) = (&mut self.roster, self.mesh.streams(peer)) else {
                break;
            };
            let Some(bytes) = streams.peek(Stream::Events)? else { break };
            let (wire, size) = (decode(bytes)?, bytes.len() + size_of::<Wire<G::Shot>>());
            streams.pop(Stream::Events);
            if let Wire::Urgent(message) = wire {
                roster.receive_urgent(peer, message)?;
                self.flush();
            } else if let Some(correspondent) = self.correspondents.get_mut(&peer) {
                correspondent.held.push_back((wire, size));
                correspondent.held_bytes += size;
                if correspondent.held_bytes > 2 * Stream::Events.capacity() {
                    return Err(Departure::OverLimit(Limit::QueuedBytes));
                }
            }
            self.dispatch_held(peer)?;
            self.holding |= self.correspondents.get(&peer).is_some_and(|c| !c.held.is_empty());
        }
        Ok(())
    }

    /// Acts on a member's held messages up to the first that must wait, and says if there were any.
    fn dispatch_held(&mut self, peer: PeerId) -> Result<bool, Departure> {
        let mut any = false;
        while self
            .correspondents
            .get(&peer)
            .and_then(|c| c.held.front())
            .is_some_and(|(wire, _)| self.is_due(wire))
        {
            let (Some(roster), Some(correspondent)) =
                (&mut self.roster, self.correspondents.get_mut(&peer))
            else {
                break;
            };
            let Some((wire, size)) = correspondent.held.pop_front() else { break };
            correspondent.held_bytes -= size;
            any = true;
            match wire {
                Wire::Combat(message) => self.combat.receive(peer, message, &self.objects)?,
                Wire::Queued(message) => roster.receive_queued(peer, message)?,
                Wire::Ask(object) if self.objects.get_own(object).is_ok() => {
                    self.events.push(Event::Requested { object, by: peer });
                }
                Wire::Ask(_) | Wire::After(_) => {}
                Wire::Urgent(_) | Wire::Welcome(_) => return Err(Departure::Malformed),
            }
            self.flush();
        }
        Ok(any)
    }

    fn is_due(&self, wire: &Wire<G::Shot>) -> bool {
        match wire {
            Wire::After(epoch) => {
                self.roster.as_ref().is_some_and(|roster| roster.ledger().epoch >= *epoch)
            }
            Wire::Queued(Queued::Entry { body, .. }) => match decode::<Deed<G::Shot>>(body) {
                Ok(Deed::Verdict(verdict)) => self.has_heard_of(verdict.shooter),
                _ => true,
            },
            _ => true,
        }
    }

    /// Whether an object's spawn has arrived, or never will.
    pub(super) fn has_heard_of(&self, object: ObjectId) -> bool {
        self.objects.was_spawned(object)
            || self.roster.as_ref().is_some_and(|roster| roster.ledger().has_left(object.creator()))
    }

    /// Goes on with whatever one member's news has unblocked of another's.
    fn release_held(&mut self) {
        let mut waiting = self.holding;
        while std::mem::take(&mut waiting) {
            let holding = self.correspondents.iter().filter(|(_, c)| !c.held.is_empty());
            let holding: Vec<_> = holding.map(|(&peer, _)| peer).collect();
            self.holding = !holding.is_empty();
            for peer in holding {
                match self.dispatch_held(peer) {
                    Ok(any) => waiting |= any,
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
            let message = decode(bytes)?;
            self.events.push_with(Event::Message { from, message }, bytes.len(), None);
            self.mesh.streams(from).into_iter().for_each(|streams| streams.pop(Stream::Messages));
        }
        Ok(())
    }

    /// Ends the link to a member, or gives up joining through it.
    pub(super) fn lose(&mut self, peer: PeerId, reason: Departure) {
        if let Some(roster) = &mut self.roster {
            roster.lose(peer, reason);
            self.flush();
        } else if self.status == Status::Joining {
            let reason = match reason {
                Departure::Malformed | Departure::OverLimit(_) => Refusal::Malformed,
                Departure::Left => Refusal::Closed,
                _ => Refusal::NoAnswer,
            };
            self.close(Event::JoinFailed { reason });
        }
    }

    fn heed_notices(&mut self) {
        while let Some(notice) = self.mesh.next_notice() {
            match notice {
                Notice::Lost(peer, reason) => self.lose(peer, reason),
                Notice::Expelled(by, reason) => {
                    // Only the arbiter ends this peer's match. Otherwise just a link is over.
                    if reason != Departure::TimedOut && self.arbiter() == Some(by) {
                        self.close(Event::Closed { reason });
                    } else {
                        self.lose(by, Departure::TimedOut);
                    }
                }
                Notice::Refused(reason) if self.status == Status::Joining => {
                    self.close(Event::JoinFailed { reason })
                }
                Notice::TurnedAway(address, reason) if self.events.len() < REFUSALS_UNTIL => {
                    self.events.push(Event::PeerRefused { address, reason });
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
}
