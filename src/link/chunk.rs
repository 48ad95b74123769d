//! The pieces that a reliable stream is cut into.

use serde::{Deserialize, Serialize};

use crate::values::Limit;

/// Small enough to be resent inside a forwarded datagram, should the route change.
pub(super) const MAX_CHUNK: usize = 256;
/// The most that framing adds to a chunk in a datagram.
pub(super) const FRAMING: usize = 6;
/// A smaller piece of a longer message would use up a place in the window for a few bytes.
pub(super) const MIN_CHUNK: usize = MAX_CHUNK / 4;
/// The capacity that a drained buffer keeps, so that ordinary traffic does not allocate.
pub(super) const IDLE_CAPACITY: usize = 4 * MAX_CHUNK;
/// The longest varint that holds a message's length.
pub(super) const MAX_LENGTH_PREFIX: usize = 5;
/// The room in which any chunk fits.
pub(crate) const CHUNK_ROOM: usize = MAX_CHUNK + FRAMING;
/// Chunks in flight per stream: enough to fill every datagram of a 500 ms round trip.
pub(super) const WINDOW: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stream {
    /// The crate's own events.
    Events,
    /// The game's messages.
    Messages,
}

impl Stream {
    /// The most bytes that may wait. Events get more, as a welcome holds every object.
    pub(crate) fn capacity(self) -> usize {
        Limit::QueuedBytes.max() * if self == Self::Events { 4 } else { 1 }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Chunk<'a> {
    pub(super) stream: Stream,
    pub(super) number: [u8; 2],
    #[serde(with = "serde_bytes")]
    pub(super) bytes: &'a [u8],
}
