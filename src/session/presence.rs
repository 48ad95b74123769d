//! A session's way into a match and out of it.

use super::messages;
use super::parts::Parts;
use super::returning::Returning;
use crate::codec::{Malformed, decode};
use crate::event::Event;
use crate::game::Game;
use crate::link::chunk::Stream;
use crate::object::lifecycle::AllObjects;
use crate::replication::holdback::Holdback;
use crate::replication::journal::JournalEvent;
use crate::replication::leaving::Leaving;
use crate::replication::message::EventMessage;
use crate::roster::Roster;
use crate::transport::address::Address;
use crate::values::{Departure, Error, PeerId, Refusal, Rejection};

/// Where a session is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It is calling the host.
    Joining,
    /// It is in a match.
    Joined,
    /// It was cut off, and is joining the match that went on without it. It gets no ticks meanwhile.
    Reconnecting,
    /// It is delivering what it has accepted, and saying goodbye.
    Leaving,
    /// It has left, was dropped, or could not join.
    Closed,
}

pub(super) enum Presence {
    Joining,
    Joined,
    Returning(Box<Returning>),
    Leaving(Leaving),
    Closed,
}

impl Presence {
    pub(super) fn status(&self) -> Status {
        match self {
            Self::Joining => Status::Joining,
            Self::Joined => Status::Joined,
            Self::Returning(_) => Status::Reconnecting,
            Self::Leaving(_) => Status::Leaving,
            Self::Closed => Status::Closed,
        }
    }

    /// Whether this peer waits for a welcome.
    pub(super) fn is_calling(&self) -> bool {
        matches!(self, Self::Joining | Self::Returning(_))
    }

    /// Whether the match is over for this peer, so that the call that asks must do nothing.
    pub(super) fn is_out<G: Game>(&self, parts: &mut Parts<G>) -> Result<bool, Error> {
        match self {
            Self::Joining => Err(Error::NotInMatch),
            Self::Joined => parts.events.check_room().map(|()| false),
            Self::Returning(_) | Self::Leaving(_) | Self::Closed => {
                parts.calls_ignored += 1;
                Ok(true)
            }
        }
    }

    /// Whether the game has called `leave` in this frame, so that its messages still go out.
    pub(super) fn has_just_left<G: Game>(&self, parts: &Parts<G>) -> bool {
        let Self::Leaving(leaving) = self else { return false };
        leaving.began == parts.clock.now() && parts.roster.is_some()
    }

    /// Opens a match with this peer alone in it.
    pub(super) fn host<G: Game>(&mut self, parts: &mut Parts<G>) {
        let roster = Roster::host(parts.config.clone(), &parts.mesh, parts.random.fork());
        // Only an object can be malformed, and there is none.
        let _ = self.enter(parts, roster, AllObjects::default());
        parts.facts().joined(PeerId::HOST);
    }

    /// Joins, if the arbiter's welcome has arrived and its clock is known.
    pub(super) fn take_welcome<G: Game>(
        &mut self,
        parts: &mut Parts<G>,
        arbiter: PeerId,
    ) -> Result<(), Malformed> {
        let Some(bytes) = parts.mesh.peek(arbiter, Stream::Events)? else { return Ok(()) };
        if !parts.clock.knows_match_time() {
            return Ok(());
        }
        let EventMessage::<G::Shot>::Welcome(welcome) = decode(bytes)? else {
            return Err(Malformed);
        };
        parts.mesh.pop(arbiter, Stream::Events);
        parts.clock.adopt_match_time(welcome.roster.ledger.pauses);
        let random = parts.random.fork();
        let roster = Roster::join(parts.config.clone(), arbiter, welcome.roster, random)?;
        parts.state.load(&welcome.state)?;
        parts.profiles.inherit(welcome.former, roster.ledger());
        parts.mesh.set_room(welcome.room);
        self.enter(parts, roster, welcome.objects)
    }

    fn enter<G: Game>(
        &mut self,
        parts: &mut Parts<G>,
        mut roster: Roster,
        objects: AllObjects,
    ) -> Result<(), Malformed> {
        let me = roster.me();
        let ledger = roster.ledger().clone();
        let own_entry = ledger.members.get(&me).ok_or(Malformed)?;
        parts.objects.enter(me, parts.clock.tick(), objects)?;
        parts.mesh.set_place(me, ledger.arbiter());
        roster.set_time(&parts.clock);
        parts.mesh.advertise(roster.place_in_line(), roster.occupancy());
        parts.roster = Some(roster);
        parts.profiles.add(me, own_entry);
        *self = Self::Joined;

        // The game learns of the match as it stands by the events that would have led to it.
        parts.events.push(Event::Joined { me, was: own_entry.was });
        for (&peer, member) in ledger.members.iter().filter(|(peer, _)| **peer != me) {
            parts.add_peer(peer, member);
            parts.introduce(peer);
        }
        for object in parts.objects.all() {
            parts.events.push(Event::Spawned { object: object.id, owner: object.owner });
        }
        if let Some(start) = ledger.start {
            parts.events.push(Event::Starting(start));
            parts.countdown = Some(start);
        }
        if let Some(tick) = ledger.pauses.stop() {
            parts.events.push(Event::Paused { by: ledger.arbiter(), tick });
        }
        Ok(())
    }

    /// Gives up this peer's match, or its last attempt, for the match that has a member at `entry`.
    pub(super) fn go_back<G: Game>(&mut self, parts: &mut Parts<G>, entry: Address) {
        match self {
            Self::Joined => {
                *self = Self::Returning(Box::new(Returning::begin(parts)));
                parts.reporter().all_cues();
                end_match(parts);
                parts.mesh.give_up_match(parts.config.admission.seat_hold);
                parts.events.push(Event::Reconnecting);
            }
            Self::Returning(returning) => {
                returning.clock = returning.clock.unsynchronised();
                parts.mesh.hang_up();
            }
            Self::Joining | Self::Leaving(_) | Self::Closed => return,
        }
        parts.mesh.call(entry);
    }

    /// Enters the match that this peer is going back to, once the game is ready for that.
    pub(super) fn go_on_returning<G: Game>(&mut self, parts: &mut Parts<G>) {
        let Self::Returning(returning) = self else { return };
        if !parts.events.is_empty() {
            return;
        }
        if let Some(arbiter) = returning.step(parts) {
            if self.take_welcome(parts, arbiter).is_err() {
                self.lose(parts, arbiter, Departure::Malformed);
            }
        } else if !parts.mesh.is_seeking() && parts.mesh.is_empty() {
            self.fail_to_join(parts, Refusal::NoAnswer.into(), None);
        }
    }

    /// Ends the link to a member, or gives up joining through it.
    pub(super) fn lose<G: Game>(&mut self, parts: &mut Parts<G>, peer: PeerId, reason: Departure) {
        if !self.is_calling() {
            parts.route_roster(|roster| roster.lose(peer, reason));
            return;
        }
        let refusal = match reason {
            Departure::Malformed | Departure::OverLimit(_) => Refusal::Malformed,
            _ if parts.mesh.call_again() => return,
            Departure::Left if self.status() == Status::Joining => Refusal::Closed,
            _ => Refusal::NoAnswer,
        };
        self.fail_to_join(parts, refusal.into(), None);
    }

    /// Closes a session that is still joining, and tells its game why.
    pub(super) fn fail_to_join<G: Game>(
        &mut self,
        parts: &mut Parts<G>,
        rejection: Rejection,
        note: Option<String>,
    ) {
        let may_pass = matches!(rejection.reason, Refusal::NoAnswer | Refusal::CannotSend);
        if self.status() == Status::Reconnecting && may_pass && parts.mesh.is_seeking() {
            parts.mesh.hang_up();
        } else if self.is_calling() {
            let Rejection { reason, weapon, .. } = rejection;
            let host_build = rejection.host_build();
            self.close(parts, Event::JoinFailed { reason, weapon, host_build, note });
        }
    }

    pub(super) fn leave<G: Game>(&mut self, parts: &mut Parts<G>) {
        match self {
            Self::Joining | Self::Returning(_) => parts.mesh.close(),
            Self::Joined => {
                parts.route(wind_up);
                parts.mesh.stop_seeking();
            }
            Self::Leaving(_) | Self::Closed => return,
        }
        let timeout = parts.config.timeout;
        let leaving =
            Leaving::begin(parts.clock.now(), timeout, &mut parts.mesh, &mut parts.objects);
        *self = Self::Leaving(leaving);
    }

    /// Says goodbye once all is delivered, and closes once the goodbyes are answered.
    pub(super) fn go_on_leaving<G: Game>(&mut self, parts: &mut Parts<G>) {
        let Self::Leaving(leaving) = self else { return };
        if let Some(roster) = &parts.roster
            && leaving.is_done(&parts.clock, &parts.mesh, roster, &parts.objects)
        {
            say_goodbye(parts);
        }
        if parts.roster.is_none() && parts.mesh.is_empty() {
            self.close(parts, Event::Closed { reason: Departure::Left, note: None });
        }
    }

    /// Closes the session as the arbiter has decided, after the last messages that it sent.
    pub(super) fn expel<G: Game>(
        &mut self,
        parts: &mut Parts<G>,
        arbiter: PeerId,
        reason: Departure,
    ) {
        messages::read_last(parts, arbiter);
        let note = parts.roster.as_ref().and_then(Roster::reason_for_kick);
        self.close(parts, Event::Closed { reason, note });
    }

    fn close<G: Game>(&mut self, parts: &mut Parts<G>, last: Event<G>) {
        if matches!(self, Self::Closed) {
            return;
        }
        *self = Self::Closed;
        parts.reporter().all_cues();
        say_goodbye(parts);
        parts.events.close(last);
    }
}

/// Queues what a peer that leaves owes the others.
fn wind_up<G: Game>(parts: &mut Parts<G>) {
    parts.combat.wind_up(&parts.objects);
    // States travel with ticks, and in a pause none comes.
    if parts.ledger().is_some_and(|ledger| ledger.pauses.stop().is_some()) {
        for record in parts.objects.heirlooms() {
            parts.publish(&JournalEvent::LastState(record));
        }
    }
}

fn say_goodbye<G: Game>(parts: &mut Parts<G>) {
    end_match(parts);
    parts.mesh.close();
}

fn end_match<G: Game>(parts: &mut Parts<G>) {
    parts.roster = None;
    parts.holdback = Holdback::new();
    parts.contacts.end_all();
    parts.reporter().contacts();
}
