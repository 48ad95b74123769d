//! A joiner's search for the members of the match that has its room code.

use std::io::ErrorKind;
use std::time::Duration;

use super::links::Links;
use super::notice::Notice;
use crate::identity::CodeSecret;
use crate::link::greeting::Greeting;
use crate::link::query::CodeTag;
use crate::values::{Refusal, Token};

/// Wi-Fi does not repeat a broadcast that is lost, so the query is repeated often.
const QUERY_INTERVAL: Duration = Duration::from_millis(120);
/// A room in which nobody answers for this long is taken not to exist.
const SEARCH_TIME: Duration = Duration::from_secs(4);
/// A member that has answered, and is then silent for this long, is given up for the next to answer.
const PATIENCE: Duration = Duration::from_millis(1500);
/// Half a second of queries. Fewer failures may be a network that is just coming up.
const SEND_FAILURES: u32 = 5;

pub(super) struct Search {
    code: CodeSecret,
    dial: Token,
    next_query: Duration,
    /// For how long this peer has searched with nobody to call. A stall of its own does not count.
    spent: Duration,
    /// The part of that in which the transport was not still reaching its server or a peer.
    unanswered: Duration,
    failures: u32,
}

impl Search {
    pub(super) fn new(code: CodeSecret, dial: Token) -> Self {
        let [next_query, spent, unanswered] = Default::default();
        Self { code, dial, next_query, spent, unanswered, failures: 0 }
    }

    /// Whether the joiner is calling nobody, or somebody who has stopped answering.
    fn is_wanted(links: &Links) -> bool {
        links
            .connections
            .iter()
            .all(|it| it.confirmed().is_none() && it.silence(links.now) > PATIENCE)
    }

    /// Sends the query if that is due, and gives up in the end.
    pub(super) fn advance(&mut self, links: &mut Links, timeout: Duration) {
        if links.now < self.next_query || !Self::is_wanted(links) {
            return;
        }
        let passed = (links.now + QUERY_INTERVAL - self.next_query).min(2 * QUERY_INTERVAL);
        self.next_query = links.now + QUERY_INTERVAL;
        let query =
            Greeting::Query { dial: self.dial, code: CodeTag::asking(&self.code, self.dial) };
        let outcome = links.socket.broadcast(Some(self.code.name()), &query.to_bytes());
        if !links.connections.is_empty() {
            return;
        }

        self.spent += passed;
        let failure = match outcome {
            Ok(()) => {
                self.unanswered += passed;
                self.failures = 0;
                (self.unanswered > SEARCH_TIME).then(|| Notice::Refused(Refusal::NoSuchRoom.into()))
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                (self.spent > timeout).then(|| Notice::Refused(Refusal::NoAnswer.into()))
            }
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                Some(Notice::TransportFailed(Refusal::CannotSearch, error.to_string()))
            }
            Err(error) => {
                self.failures += 1;
                let notice = Notice::TransportFailed(Refusal::CannotSend, error.to_string());
                (self.failures >= SEND_FAILURES).then_some(notice)
            }
        };
        links.notices.extend(failure);
    }

    /// Whether the sender of this answer should be called.
    pub(super) fn accepts(&self, links: &Links, dial: Token, code: CodeTag) -> bool {
        dial == self.dial && Self::is_wanted(links) && code == CodeTag::answering(&self.code, dial)
    }
}
