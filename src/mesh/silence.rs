//! Judges who has been silent for too long: stalls, timeouts, and goodbyes that go unanswered.

use std::time::Duration;

use super::Mesh;
use super::connection::Relation;
use super::notice::Notice;
use crate::values::{Departure, Refusal};

/// A longer gap between two calls means that this process stalled, not the network.
const OWN_STALL: Duration = Duration::from_millis(250);
/// Every silence that matters is far longer than this, so most frames can skip the judging.
const WATCH_INTERVAL: Duration = Duration::from_millis(60);
/// How long a goodbye is repeated to a peer that does not answer it.
const PARTING_TIME: Duration = Duration::from_secs(1);
/// A link that is still opening may have to find a relay first, so it stalls this many times later.
const OPENING_GRACE: u32 = 3;

impl Mesh {
    /// Starts a round of reading.
    pub(crate) fn advance(&mut self, now: Duration) {
        let stall = (now - self.now).saturating_sub(OWN_STALL);
        self.timely = stall.is_zero();
        if !self.timely {
            // Peers are not to blame for the time in which this one was not listening.
            self.connections.iter_mut().for_each(|connection| connection.last_acked += stall);
        }
        self.now = now;
        self.socket.advance(now);
    }

    /// Ends a round of reading by judging who has been silent.
    pub(crate) fn watch(&mut self) {
        if self.now < self.next_watch {
            return;
        }
        self.next_watch = self.now + WATCH_INTERVAL;
        let (now, config, notices) = (self.now, &self.config, &mut self.notices);
        self.connections.retain_mut(|connection| {
            let silence = now.saturating_sub(connection.last_acked);
            match connection.relation {
                Relation::Host if silence > config.timeout => {
                    notices.push_back(Notice::Refused(Refusal::NoAnswer));
                    false
                }
                Relation::Host => true,
                Relation::Applicant => silence <= config.timeout,
                Relation::Parting { since, .. } => {
                    connection.confirmed().is_some() && now < since + PARTING_TIME
                }
                Relation::Member(peer) => {
                    let grace = if connection.established { 1 } else { OPENING_GRACE };
                    let stalled = silence > config.stall_after * grace;
                    if stalled != std::mem::replace(&mut connection.stalled, stalled) {
                        let notice = if stalled { Notice::Stalled } else { Notice::Resumed };
                        notices.push_back(notice(peer));
                    }
                    if silence > config.timeout {
                        notices.push_back(Notice::Lost(peer, Departure::TimedOut));
                    }
                    true
                }
            }
        });
        self.connections.reroute(now);
    }
}
