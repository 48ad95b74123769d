//! What both platforms share: their settings, and the queues from the background to the game.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use web_time::Instant;

use crate::values::MAX_DATAGRAM;

/// Items that wait in one queue: about a second of a full match's datagrams.
pub(crate) const QUEUE: usize = 1024;
/// SCTP gives up a datagram that it has not delivered after this many milliseconds.
pub(super) const LIFETIME: u16 = 100;
/// The label and the stream of the one channel, which both ends make without being told.
pub(super) const LABEL: &str = "jostle";
pub(super) const STREAM: u16 = 0;

/// A STUN server, which has no user, or a TURN server.
#[derive(Clone, Default)]
pub(crate) struct IceServer {
    pub(crate) url: String,
    pub(crate) user: String,
    pub(crate) password: String,
}

pub(crate) enum ChannelEvent {
    /// This end's offer or answer, as SDP. It comes before any candidate.
    Described(String),
    Candidate(String),
    Opened,
    Closed(String),
}

/// When it is full, the oldest item goes.
pub(super) struct Mailbox<T>(Arc<Mutex<VecDeque<T>>>);

impl<T> Mailbox<T> {
    pub(super) fn push(&self, item: T) {
        let mut queue = self.lock();
        if queue.len() == QUEUE {
            queue.pop_front();
        }
        queue.push_back(item);
    }

    pub(super) fn pop(&self) -> Option<T> {
        self.lock().pop_front()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Mailbox<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A socket's texts, and in the end why it has closed.
pub(super) type Texts = Mailbox<Result<String, String>>;

#[derive(Clone, Default)]
pub(super) struct ChannelMail {
    pub(super) events: Mailbox<ChannelEvent>,
    pub(super) messages: Mailbox<(Instant, Vec<u8>)>,
}

impl ChannelMail {
    pub(super) fn deliver(&self, message: Vec<u8>) {
        if message.len() <= 2 * MAX_DATAGRAM {
            self.messages.push((Instant::now(), message));
        }
    }
}
