//! Judges who has been silent for too long: stalls, timeouts, and goodbyes that go unanswered.

use super::Mesh;
use super::connection::{Connection, Relation};
use super::notice::Notice;
use super::section::Farewell;
use crate::values::{Departure, Nanos, PeerId, Refusal};

/// A longer gap between two calls means that this process stalled, not the network.
const OWN_STALL: Nanos = Nanos::from_millis(250);
/// Every silence that matters is far longer than this, so most frames can skip the judging.
const WATCH_INTERVAL: Nanos = Nanos::from_millis(60);
/// How long a goodbye is repeated to a peer that does not answer it.
const PARTING_TIME: Nanos = Nanos::from_secs(1);
/// How long a silence is held against a peer: until any dispute that it caused has been settled.
/// Two timeouts are added, since that may first have to wait for a lost arbiter and its successor.
const ABSENCE_MEMORY: Nanos = Nanos::from_secs(5);
/// A link that is still opening may have to find a relay first, so it stalls this many times later.
const OPENING_GRACE: i64 = 3;

impl Mesh {
    /// Starts a round of reading.
    pub(crate) fn advance(&mut self, now: Nanos) {
        let stall = (now - self.now).saturating_sub(OWN_STALL);
        self.timely = stall == Nanos::ZERO;
        if !self.timely {
            self.resumed = now;
            // Peers are not to blame for the time in which this one was not listening.
            for connection in self.connections.iter_mut() {
                let Connection { opened, first_acked, last_acked, .. } = connection;
                [opened, last_acked].into_iter().chain(first_acked).for_each(|time| *time += stall);
            }
        }
        self.now = now;
        self.socket.advance(now);
    }

    /// A joiner dials the other members only once it has its welcome, so while the arbiter says that
    /// this is on its way, the joiner's silence does not count.
    pub(super) fn excuse(&mut self, teller: PeerId, loading: &[PeerId]) {
        for &joiner in
            loading.iter().filter(|_| self.membership.is_some_and(|m| m.arbiter == teller))
        {
            if let Some(connection) =
                self.connections.member_mut(joiner).filter(|c| !c.is_established())
            {
                connection.last_acked = self.now;
            }
        }
    }

    /// Whether `peer` has lately been silent and `other` has not, so that a link that broke between
    /// the two is the fault of `peer`.
    pub(crate) fn is_to_blame(&self, peer: PeerId, other: PeerId) -> bool {
        let least = Nanos::from(self.config.stall_after.min(self.config.timeout / 2));
        self.absence(peer, other)
            .zip(self.absence(other, peer).filter(|_| !self.is_stalled(other)))
            .is_some_and(|(own, other)| own > least.max(other * 2))
    }

    /// The longest that `peer` has lately been silent. A member that was away as this peer joined
    /// shows that only by a link that opened later than the one to `other`.
    fn absence(&self, peer: PeerId, other: PeerId) -> Option<Nanos> {
        let connection = self.connections.member(peer)?;
        let (start, others) =
            (connection.first_acked?, self.connections.member(other)?.first_acked?);
        let just_met = peer < self.membership?.me && self.now <= start + self.absence_memory();
        let late = if just_met { start - others.max(connection.opened) } else { Nanos::ZERO };
        Some(connection.absence.0.max(late))
    }

    fn absence_memory(&self) -> Nanos {
        ABSENCE_MEMORY + Nanos::from(self.config.timeout) * 2
    }

    /// Gives the links that have not opened their full time again, as the arbiter changes.
    pub(super) fn restart_openings(&mut self) {
        for connection in
            self.connections.iter_mut().filter(|c| !c.is_established() && c.member().is_some())
        {
            connection.last_acked = self.now;
        }
    }

    /// Ends a round of reading by judging who has been silent.
    pub(crate) fn watch(&mut self) {
        if self.now >= self.next_watch {
            self.judge_silences();
        }
    }

    fn judge_silences(&mut self) {
        self.next_watch = self.now + WATCH_INTERVAL;
        self.fall_back_on_entry();
        self.give_up_if_mute();
        let [timeout, stall_after] =
            [self.config.timeout, self.config.stall_after].map(Nanos::from);
        self.proxy.forget_idle(self.now.saturating_sub(timeout));
        // Without an arbiter, the other end of a link that has not opened may not know of this peer yet.
        let has_arbiter =
            self.membership.is_none_or(|m| m.arbiter == m.me || !self.is_stalled(m.arbiter));
        // Then only the successor's links time out, so that it decides before the others give up.
        let me = self.membership.map(|membership| membership.me);
        let successor = self.connections.members().map(|(peer, _)| peer).chain(me).min();
        let (now, memory, notices) = (self.now, self.absence_memory(), &mut self.notices);
        self.connections.retain_mut(|connection| {
            let silence = now.saturating_sub(connection.last_acked);
            match connection.relation {
                Relation::Host if silence > timeout => {
                    notices.push_back(Notice::Refused(Refusal::NoAnswer.into()));
                    false
                }
                Relation::Host => true,
                Relation::Applicant => silence <= timeout,
                Relation::Draining(_) => {
                    if connection.streams.outgoing.iter().all(|stream| stream.outstanding() == 0) {
                        connection.part(Farewell::Dropped(Departure::Kicked), now);
                    }
                    silence <= timeout
                }
                Relation::Parting { since, .. } => {
                    connection.confirmed().is_some() && now < since + PARTING_TIME
                }
                Relation::Member(peer) => {
                    let absence = if connection.is_established() { silence } else { Nanos::ZERO };
                    if absence > connection.absence.0 || now > connection.absence.1 + memory {
                        connection.absence = (absence, now);
                    }
                    let grace = if connection.is_established() { 1 } else { OPENING_GRACE };
                    let stalled = silence > stall_after * grace;
                    if stalled != std::mem::replace(&mut connection.stalled, stalled) {
                        let notice = if stalled { Notice::Stalled } else { Notice::Resumed };
                        notices.push_back(notice(peer));
                    }
                    let decides = [me, Some(peer)].contains(&successor);
                    if silence > timeout
                        && (connection.is_established()
                            || has_arbiter
                            || (decides && silence > timeout * grace))
                    {
                        notices.push_back(Notice::Lost(peer, Departure::TimedOut));
                    }
                    true
                }
            }
        });
        self.connections.reroute(now);
    }
}
