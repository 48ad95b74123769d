//! Judges who has been silent for too long: stalls, timeouts, and goodbyes that go unanswered.
//!
//! A peer is silent for as long as it acknowledges nothing, so a link that works in one direction
//! only is silent too. A link also stalls if small datagrams pass but its messages do not.

use std::collections::VecDeque;
use std::time::Duration;

use super::connection::{Absence, Connection, Relation};
use super::links::Links;
use super::notice::Notice;
use super::section::Farewell;
use crate::config::Config;
use crate::link::send_stream::SendStream;
use crate::values::{Departure, PeerId, Refusal};

/// A longer gap between two calls means that this process stalled, not the network.
const OWN_STALL: Duration = Duration::from_millis(250);
/// Every silence that matters is far longer than this, so most frames can skip the judging.
const WATCH_INTERVAL: Duration = Duration::from_millis(60);
/// How long a goodbye is repeated to a peer that does not answer it.
const PARTING_TIME: Duration = Duration::from_secs(1);
/// How long a silence is held against a peer: until any dispute that it caused has been settled.
/// Two timeouts are added, since that may first have to wait for a lost arbiter and its successor.
const ABSENCE_MEMORY: Duration = Duration::from_secs(5);
/// A link that is still opening may have to find a relay first, so it stalls this many times later.
const OPENING_GRACE: u32 = 3;
/// A chunk may need a few resends, so one that is stuck stalls its link this many times later.
/// Bulk may be resent only once a second.
const RESEND_GRACE: u32 = 3;
const BULK_GRACE: u32 = 8;

/// Which links may time out before they have opened.
#[derive(Clone, Copy)]
enum Openings {
    /// All of them, since the arbiter is there to tell each end of the other.
    All,
    /// The arbiter is silent, so the other end may not have heard of the join. Only the successor's
    /// links time out, and late, so that it decides before the others give up.
    SuccessorsOnly { me: PeerId, successor: PeerId },
}

pub(super) struct Watchdog {
    pub(super) timeout: Duration,
    stall_after: Duration,
    next_watch: Duration,
    /// False for the round of reading that follows a stall of this process.
    pub(super) timely: bool,
    /// When this process last woke from a stall.
    pub(super) resumed: Duration,
}

impl Watchdog {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            timeout: config.timeout,
            stall_after: config.stall_after,
            next_watch: Duration::ZERO,
            timely: true,
            resumed: Duration::ZERO,
        }
    }

    /// Moves the links on to `now`. Time in which this process stalled is not held against a peer.
    pub(super) fn advance(&mut self, links: &mut Links, now: Duration) {
        let stall = now.saturating_sub(links.now + OWN_STALL);
        links.now = now;
        self.timely = stall == Duration::ZERO;
        if self.timely {
            return;
        }
        self.resumed = now;
        for connection in links.connections.iter_mut() {
            connection.opened += stall;
            connection.last_acked += stall;
            if let Some(first_acked) = &mut connection.first_acked {
                *first_acked += stall;
            }
        }
    }

    /// Whether `peer` has lately been silent and `other` has not, so that a link that broke between
    /// the two is the fault of `peer`.
    pub(super) fn is_to_blame(&self, links: &Links, peer: PeerId, other: PeerId) -> bool {
        let Some(absence) = self.absence(links, peer, other) else { return false };
        let Some(others_absence) = self.absence(links, other, peer) else { return false };
        let is_long = absence > self.stall_after.min(self.timeout / 2);
        is_long && absence > others_absence * 2 && !links.connections.is_stalled(other)
    }

    /// The longest that `peer` has lately been silent, if the links to it and to `other` are open.
    fn absence(&self, links: &Links, peer: PeerId, other: PeerId) -> Option<Duration> {
        let connection = links.connections.member(peer)?;
        let established = connection.first_acked?;
        let other_established = links.connections.member(other)?.first_acked?;
        let is_elder = peer < links.membership?.me;
        if is_elder && links.now <= established + self.absence_memory() {
            // A member that was away as this peer joined shows that only by a link that opened late.
            let lateness = established.saturating_sub(other_established.max(connection.opened));
            return Some(connection.absence.length.max(lateness));
        }
        Some(connection.absence.length)
    }

    fn absence_memory(&self) -> Duration {
        ABSENCE_MEMORY + self.timeout * 2
    }

    pub(super) fn is_due(&self, now: Duration) -> bool {
        now >= self.next_watch
    }

    /// Reports the members that have stalled, resumed or timed out, and forgets finished links.
    pub(super) fn judge(&mut self, links: &mut Links, coordinator: Option<PeerId>) {
        let now = links.now;
        self.next_watch = now + WATCH_INTERVAL;
        let openings = match links.membership.zip(coordinator) {
            Some((place, successor))
                if !place.is_arbiter() && links.connections.is_stalled(place.arbiter) =>
            {
                Openings::SuccessorsOnly { me: place.me, successor }
            }
            _ => Openings::All,
        };
        let notices = &mut links.notices;
        links.connections.retain_mut(|connection| {
            let has_timed_out = connection.silence(now) > self.timeout;
            match connection.relation {
                Relation::Host => {
                    if has_timed_out {
                        notices.push_back(Notice::Refused(Refusal::NoAnswer.into()));
                    }
                    !has_timed_out
                }
                Relation::Applicant => !has_timed_out,
                Relation::Draining(_) => {
                    if connection.streams.is_all_acknowledged() {
                        connection.part(Farewell::Dropped(Departure::Kicked), now);
                    }
                    !has_timed_out
                }
                Relation::Parting { since, .. } => {
                    connection.confirmed().is_some() && now < since + PARTING_TIME
                }
                // A member's link stays until the roster ends it.
                Relation::Member(peer) => {
                    self.judge_member(peer, connection, openings, now, notices);
                    true
                }
            }
        });
    }

    fn judge_member(
        &self,
        peer: PeerId,
        connection: &mut Connection,
        openings: Openings,
        now: Duration,
        notices: &mut VecDeque<Notice>,
    ) {
        let silence = connection.silence(now);
        let is_open = connection.is_established();

        let length = if is_open { silence } else { Duration::ZERO };
        let is_forgotten = now > connection.absence.noted + self.absence_memory();
        if length > connection.absence.length || is_forgotten {
            connection.absence = Absence { length, noted: now };
        }

        let stall_after = if is_open { self.stall_after } else { self.stall_after * OPENING_GRACE };
        let is_stuck = |stream: &SendStream| {
            let grace = self.stall_after * if stream.is_bulk() { BULK_GRACE } else { RESEND_GRACE };
            stream.waiting_since().is_some_and(|since| now > since.max(self.resumed) + grace)
        };
        let stalled = silence > stall_after || connection.streams.outgoing.iter().any(is_stuck);
        if stalled != connection.stalled {
            connection.stalled = stalled;
            notices.push_back(if stalled { Notice::Stalled(peer) } else { Notice::Resumed(peer) });
        }

        let has_timed_out = match openings {
            Openings::SuccessorsOnly { me, successor } if !is_open => {
                (successor == me || successor == peer) && silence > self.timeout * OPENING_GRACE
            }
            _ => silence > self.timeout,
        };
        if has_timed_out {
            notices.push_back(Notice::Lost(peer, Departure::TimedOut));
        }
    }
}
