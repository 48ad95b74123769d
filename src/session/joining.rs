//! A session's way into a match and out of it, and the arbiter's letting others in.

use super::event::Event;
use super::{Session, Status};
use crate::link::chunk::Stream;
use crate::mesh::notice::Applicant;
use crate::object::lifecycle::ObjectSnapshot;
use crate::replication::holdback::Holdback;
use crate::replication::message::EventMessage;
use crate::replication::welcome::Welcome;
use crate::roster::Roster;
use crate::roster::ledger::Member;
use crate::values::{
    Departure, Error, Game, Limit, Malformed, PeerId, Refusal, decode, encode_game, read_back,
};

impl<G: Game> Session<G> {
    /// Leaves the match. Keep calling `receive` and `send` until [`Event::Closed`]: the session
    /// first delivers everything that it has accepted and its objects' last states, then says
    /// goodbye. With little queued that takes about two round trips. It waits for as long as a peer
    /// keeps acknowledging, and gives up on one that is silent for the timeout.
    pub fn leave(&mut self) {
        match self.status {
            Status::Joining => self.mesh.close(),
            Status::Joined => self.route(|session| session.combat.wind_up(&session.objects)),
            Status::Leaving | Status::Closed => return,
        }
        self.status = Status::Leaving;
        self.mesh.mark_last_words();
        self.objects.leaving = true;
        self.leave_by = self.clock.now() + self.config.timeout;
    }

    /// How much of the match has arrived, from 0 to 1, for a loading bar. There is none until the
    /// arbiter has begun to send it, and none once the session has joined.
    pub fn join_progress(&self) -> Option<f32> {
        self.mesh.welcome_share().filter(|_| self.status == Status::Joining)
    }

    pub(super) fn finish_leaving(&mut self) {
        // An arbiter may never fall quiet, so what came up after `leave` gets only so long.
        let quiet = self.mesh.is_settled()
            && !self.holdback.peers().into_iter().any(|peer| self.objects.has_news(peer));
        if self.roster.is_some()
            && self.mesh.delivered_last_words()
            && (quiet || self.clock.now() > self.leave_by)
        {
            self.shut_down();
        }
        if self.roster.is_none() && self.mesh.is_empty() {
            self.close(Event::Closed { reason: Departure::Left });
        }
    }

    fn shut_down(&mut self) {
        self.roster = None;
        self.holdback = Holdback::new();
        self.contacts.end_all();
        self.report_contacts();
        self.mesh.close();
    }

    pub(super) fn close(&mut self, last: Event<G>) {
        if std::mem::replace(&mut self.status, Status::Closed) != Status::Closed {
            self.shut_down();
            self.events.push(last);
        }
    }

    pub(super) fn enter(
        &mut self,
        mut roster: Roster,
        snapshot: ObjectSnapshot,
    ) -> Result<(), Malformed> {
        let (me, ledger) = (roster.me(), roster.ledger().clone());
        self.objects.enter(me, self.clock.tick(), snapshot)?;
        self.mesh.set_place(me, ledger.arbiter());
        roster.set_time(self.clock.now(), self.clock.tick());
        (self.roster, self.status) = (Some(roster), Status::Joined);
        self.events.push(Event::Joined { me });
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
        Ok(())
    }

    pub(super) fn add_peer(&mut self, peer: PeerId, member: &Member) {
        self.parts().add_peer(peer, member);
        self.next_survey = self.clock.now();
        self.events.push(Event::PeerJoined { peer });
        if member.ready {
            self.events.push(Event::Ready { peer, ready: true });
        }
    }

    pub(super) fn introduce(&mut self, peer: PeerId) {
        let resume = self.combat.resume(&self.objects);
        self.post(peer, &EventMessage::Combat(resume));
    }

    /// Answers the joiners that wait, if this peer is the arbiter.
    pub(super) fn admit(&mut self) {
        let applicants: Vec<_> = self.mesh.applicants().collect();
        for applicant in applicants {
            self.route(|session| session.answer(applicant));
        }
    }

    fn answer(&mut self, applicant: Applicant) {
        let Some(roster) = self.roster.as_mut().filter(|_| self.status == Status::Joined) else {
            return;
        };
        let Some(answer) = roster.judge_applicant(&applicant) else { return };
        let fits = |()| {
            let mut bytes = Vec::new();
            let encoded = encode_game(&mut bytes, &self.state, Limit::MatchSize);
            encoded.and_then(|()| read_back::<G::Match>(&bytes).map(drop)).map_err(|error| {
                match error {
                    Error::Limit(limit) => Refusal::OverLimit(limit),
                    _ => Refusal::MatchState,
                }
            })
        };
        match answer.and_then(fits) {
            Ok(()) => roster.admit(applicant),
            Err(refusal) => self.mesh.turn_away(applicant, refusal),
        }
    }

    pub(super) fn welcome(&mut self, peer: PeerId) {
        let Some(roster) = &self.roster else { return };
        let mut state = Vec::new();
        // It was checked a moment ago, when the peer was admitted.
        let _ = encode_game(&mut state, &self.state, Limit::MatchSize);
        let welcome =
            Welcome::new(peer, roster, &self.mesh, &self.objects, state, self.events.unread());
        self.post(peer, &EventMessage::Welcome(Box::new(welcome)));
        self.mesh.mark_welcome(peer);
    }

    /// Joins, if the host's welcome has arrived and its clock is known.
    pub(super) fn take_welcome(&mut self, host: PeerId) -> Result<(), Malformed> {
        let Some(bytes) = self.mesh.peek(host, Stream::Events)? else { return Ok(()) };
        if !self.clock.adopt_match_time() {
            return Ok(());
        }
        let EventMessage::<G::Shot>::Welcome(welcome) = decode(bytes)? else {
            return Err(Malformed);
        };
        self.mesh.pop(host, Stream::Events);
        let replayed = welcome.replay(self.clock.tick(), &self.config)?;
        let roster = Roster::join(self.config.clone(), host, welcome.roster, self.random.fork())?;
        self.state = decode(&welcome.state)?;
        self.enter(roster, welcome.objects)?;
        replayed.into_iter().for_each(|applied| self.report(applied, None));
        Ok(())
    }
}
