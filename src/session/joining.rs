//! A session's way into a match and out of it.

use super::event::Event;
use super::{Session, Status};
use crate::codec::{Malformed, decode};
use crate::game::Game;
use crate::link::chunk::Stream;
use crate::object::lifecycle::AllObjects;
use crate::replication::holdback::Holdback;
use crate::replication::message::EventMessage;
use crate::roster::Roster;
use crate::roster::ledger::Member;
use crate::values::{Departure, PeerId, Rejection, plain_text};

impl<G: Game> Session<G> {
    /// Leaves the match. Keep calling `receive` and `send` until [`Event::Closed`]: the session
    /// first delivers everything that it has accepted and its objects' last states, then says
    /// goodbye. With little queued that takes about two round trips. It waits for as long as a peer
    /// keeps acknowledging, and gives up on one that is silent for the timeout.
    ///
    /// Events keep coming meanwhile. The messages and announcements of this frame still go out, and
    /// every other call that would change the match does nothing.
    pub fn leave(&mut self) {
        match self.status {
            Status::Joining => self.mesh.close(),
            Status::Joined => self.route(|session| session.combat.wind_up(&session.objects)),
            Status::Leaving | Status::Closed => return,
        }
        self.status = Status::Leaving;
        self.mesh.mark_last_words();
        self.objects.snapshots.leaving = true;
        self.left_at = self.clock.now();
    }

    /// How much of the match has arrived, from 0 to 1, for a loading bar. There is none until the
    /// arbiter has begun to send it, and none once the session has joined.
    pub fn join_progress(&self) -> Option<f32> {
        self.mesh.welcome_share().filter(|_| self.status == Status::Joining)
    }

    pub(super) fn finish_leaving(&mut self) {
        // An arbiter may never fall quiet, so what came up after `leave` gets only so long.
        let quiet = self.mesh.is_settled()
            && !self.roster.as_ref().is_some_and(Roster::is_announcing)
            && !self.holdback.peers().into_iter().any(|peer| self.objects.has_news(peer));
        if self.roster.is_some()
            && self.mesh.delivered_last_words()
            && (quiet || self.clock.now() > self.left_at + self.config.timeout)
        {
            self.shut_down();
        }
        if self.roster.is_none() && self.mesh.is_empty() {
            self.close(Event::Closed { reason: Departure::Left, note: None });
        }
    }

    fn shut_down(&mut self) {
        self.roster = None;
        self.holdback = Holdback::new();
        self.contacts.end_all();
        self.report_contacts();
        self.mesh.close();
    }

    /// Closes the session as the arbiter has decided, after the last messages that it sent.
    pub(super) fn expel(&mut self, arbiter: PeerId, reason: Departure) {
        let _ = self.read_messages(arbiter, true);
        let me = self.roster.as_ref().and_then(|roster| roster.ledger().members.get(&roster.me()));
        let note = me.and_then(|me| plain_text(me.kicked.as_ref()?));
        self.close(Event::Closed { reason, note });
    }

    /// Closes a session that is still joining, and tells its game why.
    pub(super) fn fail_to_join(&mut self, rejection: Rejection, note: Option<String>) {
        if self.status == Status::Joining {
            let Rejection { reason, weapon, .. } = rejection;
            let host_build = rejection.host_build();
            self.close(Event::JoinFailed { reason, weapon, host_build, note });
        }
    }

    pub(super) fn close(&mut self, last: Event<G>) {
        self.release_cues();
        if std::mem::replace(&mut self.status, Status::Closed) != Status::Closed {
            self.shut_down();
            self.events.close(last);
        }
    }

    pub(super) fn enter(
        &mut self,
        mut roster: Roster,
        snapshot: AllObjects,
    ) -> Result<(), Malformed> {
        let me = roster.me();
        let ledger = roster.ledger().clone();
        self.objects.enter(me, self.clock.tick(), snapshot)?;
        self.mesh.set_place(me, ledger.arbiter());
        roster.set_time(&self.clock);
        self.roster = Some(roster);
        self.status = Status::Joined;
        ledger.members.get(&me).into_iter().for_each(|member| self.profiles.add(me, member));
        self.events.push(Event::Joined { me, was: ledger.members.get(&me).and_then(|me| me.was) });
        for (&peer, member) in ledger.members.iter().filter(|(peer, _)| **peer != me) {
            self.add_peer(peer, member);
            self.introduce(peer);
        }
        for object in self.objects.all() {
            self.events.push(Event::Spawned { object: object.id, owner: object.owner });
        }
        if let Some(start) = ledger.start {
            self.events.push(Event::Starting(start));
            self.countdown = Some(start);
        }
        if let Some(tick) = ledger.pauses.stop() {
            self.events.push(Event::Paused { by: ledger.arbiter(), tick });
        }
        Ok(())
    }

    pub(super) fn add_peer(&mut self, peer: PeerId, member: &Member) {
        self.parts().add_peer(peer, member);
        self.profiles.add(peer, member);
        self.next_survey = self.clock.now();
        self.events.push(Event::PeerJoined { peer, was: member.was });
        if member.ready {
            self.events.push(Event::Ready { peer, ready: true });
        }
    }

    pub(super) fn introduce(&mut self, peer: PeerId) {
        let resume = self.combat.resume(&self.objects);
        self.post(peer, &EventMessage::Combat(resume));
    }

    /// Joins, if the host's welcome has arrived and its clock is known.
    pub(super) fn take_welcome(&mut self, host: PeerId) -> Result<(), Malformed> {
        let Some(bytes) = self.mesh.peek(host, Stream::Events)? else { return Ok(()) };
        if !self.clock.knows_match_time() {
            return Ok(());
        }
        let EventMessage::<G::Shot>::Welcome(welcome) = decode(bytes)? else {
            return Err(Malformed);
        };
        self.mesh.pop(host, Stream::Events);
        self.clock.adopt_match_time(welcome.roster.ledger.pauses);
        let roster = Roster::join(self.config.clone(), host, welcome.roster, self.random.fork())?;
        self.state.load(&welcome.state)?;
        self.profiles.inherit(welcome.former, roster.ledger());
        self.mesh.set_room(welcome.room);
        self.enter(roster, welcome.objects)
    }
}
