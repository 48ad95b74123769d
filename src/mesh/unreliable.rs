//! The unreliable messages that wait for a link's next datagram. One that cannot go soon is dropped.

use std::collections::VecDeque;
use std::time::Duration;

use super::section::Section;
use crate::codec::encode;

/// A message that has waited this long is stale. A full line still sends a datagram in that time.
const LONGEST_WAIT: Duration = Duration::from_millis(120);
/// The oldest message gives way to a new one beyond this many.
const MOST_WAITING: usize = 64;

#[derive(Default)]
pub(super) struct UnreliableQueue {
    /// Encoded sections, each with the time at which it was queued.
    waiting: VecDeque<(Duration, Vec<u8>)>,
    pub(super) dropped: u64,
}

impl UnreliableQueue {
    pub(super) fn push(&mut self, message: &[u8], now: Duration) {
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
            self.dropped += 1;
        }
        self.waiting.push_back((now, encode(&Section::Unreliable(message))));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Appends the oldest messages that are still fresh, for as long as `out` stays within `end`.
    pub(super) fn write(&mut self, end: usize, now: Duration, out: &mut Vec<u8>) {
        while self.waiting.pop_front_if(|(queued, _)| now > *queued + LONGEST_WAIT).is_some() {
            self.dropped += 1;
        }
        while let Some((_, section)) = self.waiting.pop_front_if(|it| out.len() + it.1.len() <= end)
        {
            out.extend_from_slice(&section);
        }
    }
}
