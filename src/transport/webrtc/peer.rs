//! Another transport: where it can be signalled, and when its connection must be replaced.
//!
//! While two transports do not hear each other, both send greetings through the server. A greeting that
//! gets through is what starts a handshake, so none is wasted during an outage. The old connection
//! stays until the new one has opened.

use std::time::Duration;

use super::connection::{Connection, Phase};
use super::contact::{Contact, Name, RoomId};
use super::platform::IceServer;
use super::room::ClientId;
use super::signal::{Attempt, Signal, Step};

/// Six keepalives. A connection that has brought nothing for this long is replaced.
const SILENCE: Duration = Duration::from_millis(1500);
const GREETING_INTERVAL: Duration = Duration::from_millis(500);
/// How long a handshake gets for its answer, and for all of it, before another may replace it.
const ANSWER_TIME: Duration = Duration::from_secs(4);
const HANDSHAKE_TIME: Duration = Duration::from_secs(12);
/// The server never drops a socket that has gone dead. If its owner wakes, that greets again.
const FORGET_AFTER: Duration = Duration::from_secs(60);
/// Both rooms, with a few dead sockets in each.
const MAX_PRESENCES: usize = 8;

/// One of a peer's sockets on the signalling server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Presence {
    pub(super) room: RoomId,
    pub(super) id: ClientId,
}

struct Handshake {
    connection: Connection,
    attempt: Attempt,
    partner: Presence,
    began: Duration,
}

pub(super) struct Peer {
    /// It names the room in which the peer was first met, so that its address here never changes.
    pub(super) contact: Contact,
    own_name: Name,
    /// Oldest first.
    presences: Vec<Presence>,
    open: Option<Handshake>,
    opening: Option<Handshake>,
    attempt: Attempt,
    pub(super) met: Duration,
    /// When anything last came on the connection, and through the server.
    heard: Duration,
    greeted: Duration,
    next_greeting: Duration,
}

impl Peer {
    pub(super) fn new(contact: Contact, own_name: Name, now: Duration) -> Self {
        Self {
            contact,
            own_name,
            presences: Vec::new(),
            open: None,
            opening: None,
            attempt: Attempt::default(),
            met: now,
            heard: now,
            greeted: now,
            next_greeting: now + GREETING_INTERVAL,
        }
    }

    /// Of each pair, the one with the lower name makes the offers, so that two never cross.
    fn is_offered_to(&self) -> bool {
        self.own_name < self.contact.name
    }

    pub(super) fn is_heard(&self, now: Duration) -> bool {
        self.open.is_some() && now < self.heard + SILENCE
    }

    /// Whether its connection has fallen silent, though it has not left the server.
    pub(super) fn is_missed(&self, now: Duration) -> bool {
        !self.is_heard(now) && self.heard > self.met && self.is_present()
    }

    pub(super) fn is_at(&self, presence: Presence) -> bool {
        self.presences.contains(&presence)
    }

    pub(super) fn is_present(&self) -> bool {
        !self.presences.is_empty()
    }

    pub(super) fn is_worth_keeping(&self, now: Duration) -> bool {
        (self.open.is_some() || self.is_present())
            && now < self.heard.max(self.greeted) + FORGET_AFTER
    }

    pub(super) fn hear_greeting(&mut self, from: Presence, ice: &[IceServer], now: Duration) {
        if !self.is_at(from) {
            if self.presences.len() == MAX_PRESENCES {
                self.presences.pop();
            }
            self.presences.push(from);
        }
        self.greeted = now;
        let is_under_way = self.opening.as_ref().is_some_and(|it| {
            let is_answered = it.connection.phase != Phase::Offered;
            now < it.began + if is_answered { HANDSHAKE_TIME } else { ANSWER_TIME }
        });
        if self.is_offered_to() && !self.is_heard(now) && !is_under_way {
            self.attempt = self.attempt.next();
            let connection = Connection::new(ice, None);
            self.opening =
                Some(Handshake { connection, attempt: self.attempt, partner: from, began: now });
        }
    }

    /// An open connection needs no server, so it stays.
    pub(super) fn leave(&mut self, has_left: impl Fn(Presence) -> bool) {
        self.presences.retain(|&presence| !has_left(presence));
        self.opening.take_if(|it| has_left(it.partner));
    }

    pub(super) fn hear_step(
        &mut self,
        from: Presence,
        attempt: Attempt,
        step: &Step,
        ice: &[IceServer],
        now: Duration,
    ) {
        // Anyone in the room can claim a name, and must not cut a connection that works with that.
        let is_first_claimant =
            self.presences.iter().find(|it| it.room == from.room) == Some(&from);
        let may_offer = !self.is_offered_to() && (is_first_claimant || !self.is_heard(now));
        match step {
            _ if !step.is_valid() => tracing::debug!("dropped a bad step of a WebRTC handshake"),
            Step::Offer(offer) if may_offer => {
                let connection = Connection::new(ice, Some(offer));
                self.opening = Some(Handshake { connection, attempt, partner: from, began: now });
            }
            _ => {
                let mut both = self.opening.iter_mut().chain(&mut self.open);
                if let Some(meant) = both.find(|it| it.partner == from && it.attempt == attempt) {
                    meant.connection.take(step);
                }
            }
        }
    }

    pub(super) fn send(&mut self, datagram: &[u8]) {
        if let Some(open) = &mut self.open {
            open.connection.send(datagram);
        }
    }

    /// Reads what the connections have brought, and does what has become due.
    pub(super) fn advance(
        &mut self,
        now: Duration,
        mut signal: impl FnMut(Presence, Signal),
        deliver: impl FnMut(&[u8]),
    ) {
        for Handshake { connection, attempt, partner, .. } in
            self.opening.iter_mut().chain(&mut self.open)
        {
            while let Some(step) = connection.next_step() {
                signal(*partner, Signal::Handshake(*attempt, step));
            }
        }
        if let Some(opened) = self.opening.take_if(|it| it.connection.phase == Phase::Open) {
            self.open = Some(opened);
            self.heard = now;
        }
        if let Some(Handshake { connection, .. }) = &mut self.open {
            connection.keep_alive();
            if connection.receive(deliver) {
                self.heard = now;
            }
        }
        // A goodbye has been read by now, before the end of its connection.
        self.open.take_if(|it| it.connection.phase == Phase::Closed);
        self.opening.take_if(|it| now > it.began + HANDSHAKE_TIME);

        if !self.is_heard(now) && now >= self.next_greeting {
            self.next_greeting = now + GREETING_INTERVAL;
            self.presences.iter().for_each(|&to| signal(to, Signal::Hello(self.own_name)));
        }
    }
}
