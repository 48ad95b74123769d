//! The events that wait for the game.

use std::collections::VecDeque;
use std::time::Duration;

use crate::event::Event;
use crate::game::Game;
use crate::values::{Error, Limit};

/// Unread messages may add up to this many times what one peer can queue.
const BYTES: usize = 8 * Limit::QueuedBytes.max();
/// The capacity that an empty queue keeps, so that an ordinary frame does not allocate.
const IDLE_CAPACITY: usize = 256;
/// A game that has fewer events unread than this is keeping up with them.
const KEEPING_UP: usize = 256;
/// Events wait for the picture no longer than this, since it may stand still, as in a pause.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

struct Waiting<G: Game> {
    event: Event<G>,
    size: usize,
}

pub(super) struct EventQueue<G: Game> {
    waiting: VecDeque<Waiting<G>>,
    bytes: usize,
    /// Whether the session's last event has been added.
    is_closed: bool,
    /// Since when the events have waited for the picture.
    waiting_since: Option<Duration>,
}

impl<G: Game> EventQueue<G> {
    pub(super) fn new() -> Self {
        Self { waiting: VecDeque::new(), bytes: 0, is_closed: false, waiting_since: None }
    }

    pub(super) fn push(&mut self, event: Event<G>) {
        self.push_sized(event, 0);
    }

    /// Adds an event that holds `size` bytes of another peer's.
    pub(super) fn push_sized(&mut self, event: Event<G>, size: usize) {
        if self.is_closed {
            return;
        }
        self.bytes += size;
        self.waiting.push_back(Waiting { event, size });
    }

    /// Adds the event that says that the session has closed. No other follows it.
    pub(super) fn close(&mut self, last: Event<G>) {
        self.push(last);
        self.is_closed = true;
    }

    pub(super) fn pop(&mut self) -> Option<Event<G>> {
        let Some(Waiting { event, size }) = self.waiting.pop_front() else {
            if self.waiting.capacity() > IDLE_CAPACITY {
                self.waiting.shrink_to(IDLE_CAPACITY);
            }
            return None;
        };
        self.bytes -= size;
        Some(event)
    }

    /// Whether the events should still wait for a picture that `is_behind` them.
    pub(super) fn waits_for_picture(&mut self, is_behind: bool, now: Duration) -> bool {
        self.waiting_since = is_behind.then(|| self.waiting_since.unwrap_or(now));
        !self.is_closed && self.waiting_since.is_some_and(|since| now < since + LONGEST_WAIT)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// What strangers cause, such as a refusal, is only reported to a game that keeps up.
    pub(super) fn has_room_for_strangers(&self) -> bool {
        self.waiting.len() < KEEPING_UP
    }

    /// Nothing is ever dropped from the queue. When it is full, its sources are made to wait.
    pub(super) fn check_room(&self) -> Result<(), Error> {
        let full = self.waiting.len() >= Limit::Events.max() || self.bytes >= BYTES;
        if full { Err(Error::Limit(Limit::Events)) } else { Ok(()) }
    }
}
