//! The sending half of a reliable stream: what waits, what is in flight, and what is due again.

use std::collections::VecDeque;
use std::time::Duration;

use smallvec::SmallVec;

use super::chunk::{Chunk, FRAMING, IDLE_CAPACITY, MAX_CHUNK, MIN_CHUNK, Stream, WINDOW};
use crate::values::PacketNumber;

/// A chunk that is lost this often in a row, while later datagrams arrive, is not lost at random.
const STARVING_LOSSES: u8 = 6;

/// A chunk as small as a shot's spawn needs no allocation.
type ChunkBytes = SmallVec<[u8; 32]>;

/// Takes the first `count` bytes out of a queue, by whole slices and not byte by byte.
fn take_front(queue: &mut VecDeque<u8>, count: usize) -> ChunkBytes {
    let (front, back) = queue.as_slices();
    let from_front = count.min(front.len());
    let mut bytes = ChunkBytes::with_capacity(count);
    bytes.extend_from_slice(&front[..from_front]);
    bytes.extend_from_slice(&back[..count - from_front]);
    queue.drain(..count);
    bytes
}

/// A chunk that has been sent. It is kept until it and all before it are acknowledged.
#[derive(Debug)]
struct InFlight {
    number: u16,
    bytes: ChunkBytes,
    /// The latest datagrams that carried it.
    carriers: SmallVec<[PacketNumber; 6]>,
    first_sent: Duration,
    /// When it is due again. A large chunk's redundant sends only take room that nothing else wants.
    due: Duration,
    acked: bool,
    /// Whether a datagram later than its last carrier has arrived, and how often that has happened.
    is_overtaken: bool,
    losses: u8,
    /// How many consecutive datagrams carry it before it waits for a retransmission timeout.
    sends: usize,
}

impl InFlight {
    fn redundant(&self) -> bool {
        !self.acked && self.carriers.len() < self.sends
    }

    fn overdue(&self, now: Duration) -> bool {
        !self.acked && now >= self.due
    }
}

/// The datagram that is being filled, and how the chunks in it are to be resent.
#[derive(Clone, Copy)]
pub(crate) struct Carrier {
    pub(crate) number: PacketNumber,
    pub(crate) now: Duration,
    pub(crate) resend_after: Duration,
    /// How many consecutive datagrams carry a new chunk. At 5% loss, three leave one chunk in 8,000
    /// to wait for a round trip. A clean link needs only to be ready for its first loss.
    pub(crate) redundant_sends: usize,
}

#[derive(Debug, Default)]
pub(crate) struct SendStream {
    unsent: VecDeque<u8>,
    in_flight: VecDeque<InFlight>,
    /// The number of the next new chunk. It wraps.
    next_number: u16,
    /// How many bytes have ever been queued.
    pushed: u64,
    /// How many of those are acknowledged, with no gap.
    acked: u64,
    /// The bytes before this position are bulk.
    bulk_until: u64,
}

impl SendStream {
    pub(crate) fn push(&mut self, message: &[u8]) {
        let mut length = [0; 10];
        let length = postcard::to_slice(&message.len(), &mut length).unwrap_or_default();
        self.unsent.extend(&*length);
        self.unsent.extend(message);
        self.pushed += (length.len() + message.len()) as u64;
    }

    /// Bytes that have not been sent yet.
    pub(crate) fn backlog(&self) -> usize {
        self.unsent.len()
    }

    /// Bytes that have not been sent yet, and are not bulk.
    pub(crate) fn live_backlog(&self) -> usize {
        self.unsent.len().min((self.pushed - self.bulk_until) as usize)
    }

    /// Bytes that have not been acknowledged yet.
    pub(crate) fn outstanding(&self) -> usize {
        (self.pushed - self.acked) as usize
    }

    /// The position of the stream's end, for [`Self::has_delivered`].
    pub(crate) fn end(&self) -> u64 {
        self.pushed
    }

    pub(crate) fn has_delivered(&self, position: u64) -> bool {
        self.acked >= position
    }

    /// Makes all that is queued bulk, which takes only the bandwidth that is spare.
    pub(crate) fn mark_bulk(&mut self) {
        self.bulk_until = self.pushed;
    }

    pub(crate) fn is_bulk(&self) -> bool {
        !self.has_delivered(self.bulk_until)
    }

    /// When the oldest chunk that is still unacknowledged was first sent.
    pub(crate) fn waiting_since(&self) -> Option<Duration> {
        self.in_flight.front().map(|chunk| chunk.first_sent)
    }

    /// Whether the line passes other datagrams, and keeps dropping those with the oldest chunk.
    pub(crate) fn is_starved(&self) -> bool {
        self.in_flight.front().is_some_and(|chunk| chunk.losses >= STARVING_LOSSES)
    }

    /// Whether there is something that has never been sent, and may be.
    pub(crate) fn has_fresh(&self) -> bool {
        !self.unsent.is_empty() && self.in_flight.len() < WINDOW
    }

    pub(crate) fn has_repeats(&self, now: Duration) -> bool {
        self.in_flight.iter().any(|chunk| chunk.redundant() || chunk.overdue(now))
    }

    /// Offers `emit` the chunks that fit in `room`: overdue ones, which hold up the rest, then new
    /// ones, then redundant repeats.
    pub(super) fn fill(
        &mut self,
        stream: Stream,
        mut room: usize,
        carrier: Carrier,
        mut emit: impl FnMut(Chunk<'_>),
    ) {
        let mut send = |chunk: &mut InFlight, room: &mut usize| {
            let size = chunk.bytes.len() + FRAMING;
            if size <= *room && chunk.carriers.last() != Some(&carrier.number) {
                *room -= size;
                if chunk.carriers.len() == chunk.carriers.inline_size() {
                    chunk.carriers.remove(0);
                }
                chunk.carriers.push(carrier.number);
                chunk.due = carrier.now + carrier.resend_after;
                chunk.is_overtaken = false;
                emit(Chunk { stream, number: chunk.number.to_le_bytes(), bytes: &chunk.bytes });
            }
        };
        for chunk in self.in_flight.iter_mut().filter(|chunk| chunk.overdue(carrier.now)) {
            send(chunk, &mut room);
        }
        while self.in_flight.len() < WINDOW {
            let size = self.unsent.len().min(MAX_CHUNK).min(room.saturating_sub(FRAMING));
            if size == 0 || size < self.unsent.len().min(MIN_CHUNK) {
                break;
            }
            let mut chunk = InFlight {
                number: self.next_number,
                bytes: take_front(&mut self.unsent, size),
                carriers: SmallVec::new(),
                first_sent: carrier.now,
                due: carrier.now,
                acked: false,
                is_overtaken: false,
                losses: 0,
                sends: carrier.redundant_sends,
            };
            self.next_number = self.next_number.wrapping_add(1);
            send(&mut chunk, &mut room);
            self.in_flight.push_back(chunk);
            if self.unsent.is_empty() {
                self.unsent.shrink_to(IDLE_CAPACITY);
            }
        }
        for chunk in self.in_flight.iter_mut().filter(|chunk| chunk.redundant()) {
            send(chunk, &mut room);
        }
    }

    pub(super) fn delivered(&mut self, datagram: PacketNumber) {
        for chunk in &mut self.in_flight {
            chunk.acked |= chunk.carriers.contains(&datagram);
            if !chunk.is_overtaken && chunk.carriers.last() < Some(&datagram) {
                chunk.is_overtaken = true;
                chunk.losses = chunk.losses.saturating_add(1);
            }
        }
        while let Some(chunk) = self.in_flight.pop_front_if(|chunk| chunk.acked) {
            self.acked += chunk.bytes.len() as u64;
        }
    }
}
