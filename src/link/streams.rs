//! Two reliable, ordered streams of messages, cut into chunks and resent until acknowledged.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::order::Order;
use crate::values::{Departure, Limit, Malformed, PacketNumber, take};

/// Small enough to be resent inside a forwarded datagram, should the route change.
const MAX_CHUNK: usize = 256;
/// The most that framing adds to a chunk in a datagram.
const FRAMING: usize = 6;
/// A smaller piece of a longer message would use up a place in the window for a few bytes.
const MIN_CHUNK: usize = MAX_CHUNK / 4;
/// The capacity that a drained buffer keeps, so that ordinary traffic does not allocate.
const IDLE_CAPACITY: usize = 4 * MAX_CHUNK;
/// The longest varint that holds a message's length.
const MAX_LENGTH_PREFIX: usize = 5;
/// The room in which any chunk fits.
pub(crate) const CHUNK_ROOM: usize = MAX_CHUNK + FRAMING;
/// Chunks in flight per stream: enough to fill every datagram of a 500 ms round trip.
const WINDOW: usize = 128;
/// A chunk rides in this many datagrams running before it waits for a timeout. At 5% loss, a
/// chunk in 8,000 then costs a round trip.
const REDUNDANT_SENDS: usize = 3;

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
    stream: Stream,
    number: [u8; 2],
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

#[derive(Debug)]
struct InFlight {
    number: u16,
    bytes: Vec<u8>,
    /// The latest datagrams that carried it.
    carriers: SmallVec<[PacketNumber; 6]>,
    /// When it is due again. A large chunk's redundant sends only take room that nothing else wants.
    due: Duration,
    acked: bool,
}

impl InFlight {
    fn redundant(&self) -> bool {
        !self.acked && self.carriers.len() < REDUNDANT_SENDS
    }

    fn overdue(&self, now: Duration) -> bool {
        !self.acked && now >= self.due
    }
}

#[derive(Debug, Default)]
struct StreamState {
    unsent: VecDeque<u8>,
    in_flight: VecDeque<InFlight>,
    expected: u16,
    inbox: Vec<u8>,
    read: usize,
}

/// What the datagram being filled needs to be remembered by.
#[derive(Clone, Copy)]
pub(crate) struct Carrier {
    pub(crate) number: PacketNumber,
    pub(crate) now: Duration,
    pub(crate) resend_after: Duration,
}

#[derive(Default)]
pub(crate) struct Streams {
    states: [StreamState; 2],
    order: Option<Box<Order>>,
}

fn order(slot: &mut Option<Box<Order>>) -> &mut Order {
    slot.get_or_insert_with(|| Box::new(Order::new()))
}

impl Streams {
    pub(crate) fn push(&mut self, stream: Stream, message: &[u8]) {
        let mut length = [0; 10];
        let length = postcard::to_slice(&message.len(), &mut length).unwrap_or_default();
        let unsent = &mut self.states[stream as usize].unsent;
        unsent.extend(&*length);
        unsent.extend(message);
    }

    /// Bytes that have not been sent yet.
    pub(crate) fn backlog(&self, stream: Stream) -> usize {
        self.states[stream as usize].unsent.len()
    }

    /// Whether there is something that has never been sent, and may be.
    pub(crate) fn has_fresh(&self) -> bool {
        self.states.iter().any(|state| !state.unsent.is_empty() && state.in_flight.len() < WINDOW)
    }

    pub(crate) fn has_repeats(&self, now: Duration) -> bool {
        self.states
            .iter()
            .flat_map(|state| &state.in_flight)
            .any(|c| c.redundant() || c.overdue(now))
    }

    pub(crate) fn is_settled(&self, stream: Stream) -> bool {
        let state = &self.states[stream as usize];
        state.unsent.is_empty() && state.in_flight.is_empty()
    }

    /// Offers `emit` the stream's chunks that fit in `room`: overdue ones, which hold up the rest,
    /// then new ones, then redundant repeats.
    pub(crate) fn fill(
        &mut self,
        stream: Stream,
        mut room: usize,
        carrier: Carrier,
        mut emit: impl FnMut(Chunk<'_>),
    ) {
        let state = &mut self.states[stream as usize];
        let mut send = |chunk: &mut InFlight, room: &mut usize| {
            let size = chunk.bytes.len() + FRAMING;
            if size <= *room && chunk.carriers.last() != Some(&carrier.number) {
                *room -= size;
                if chunk.carriers.len() == chunk.carriers.inline_size() {
                    chunk.carriers.remove(0);
                }
                chunk.carriers.push(carrier.number);
                chunk.due = carrier.now + carrier.resend_after;
                emit(Chunk { stream, number: chunk.number.to_le_bytes(), bytes: &chunk.bytes });
            }
        };
        for chunk in state.in_flight.iter_mut().filter(|chunk| chunk.overdue(carrier.now)) {
            send(chunk, &mut room);
        }
        while state.in_flight.len() < WINDOW {
            let size = state.unsent.len().min(MAX_CHUNK).min(room.saturating_sub(FRAMING));
            if size == 0 || size < state.unsent.len().min(MIN_CHUNK) {
                break;
            }
            let mut chunk = InFlight {
                number: order(&mut self.order).number(stream as u8),
                bytes: state.unsent.drain(..size).collect(),
                carriers: SmallVec::new(),
                due: carrier.now,
                acked: false,
            };
            send(&mut chunk, &mut room);
            state.in_flight.push_back(chunk);
            if state.unsent.is_empty() {
                state.unsent.shrink_to(IDLE_CAPACITY);
            }
        }
        for chunk in state.in_flight.iter_mut().filter(|chunk| chunk.redundant()) {
            send(chunk, &mut room);
        }
    }

    pub(crate) fn delivered(&mut self, datagram: PacketNumber) {
        for state in &mut self.states {
            for chunk in &mut state.in_flight {
                chunk.acked |= chunk.carriers.contains(&datagram);
            }
            while state.in_flight.pop_front_if(|chunk| chunk.acked).is_some() {}
        }
    }

    pub(crate) fn receive(&mut self, chunk: &Chunk<'_>) -> Result<(), Departure> {
        let state = &mut self.states[chunk.stream as usize];
        let number = u16::from_le_bytes(chunk.number);
        let Ok(ahead) = usize::try_from(number.wrapping_sub(state.expected) as i16) else {
            return Ok(());
        };
        if ahead >= WINDOW || chunk.bytes.len() > MAX_CHUNK {
            return Err(Departure::Malformed);
        }
        if state.inbox.len() - state.read > chunk.stream.capacity() {
            return Err(Departure::OverLimit(Limit::QueuedBytes));
        }
        if state.read > state.inbox.len() / 2 {
            state.inbox.drain(..std::mem::take(&mut state.read));
            state.inbox.shrink_to((2 * state.inbox.len()).max(IDLE_CAPACITY));
        }
        order(&mut self.order).arrange(chunk.stream as u8, number, chunk.bytes, |bytes| {
            state.expected = state.expected.wrapping_add(1);
            state.inbox.extend_from_slice(bytes);
        });
        Ok(())
    }

    /// The stream's next message, if all of it has arrived, and the bytes that it takes up.
    fn front(&self, stream: Stream) -> Result<Option<(&[u8], usize)>, Malformed> {
        let state = &self.states[stream as usize];
        let waiting = &state.inbox[state.read..];
        let mut rest = waiting;
        match take::<u32>(&mut rest) {
            Ok(length) => {
                let message = rest.get(..length as usize);
                Ok(message.map(|message| (message, waiting.len() - rest.len() + message.len())))
            }
            Err(Malformed) if waiting.len() < MAX_LENGTH_PREFIX => Ok(None),
            Err(Malformed) => Err(Malformed),
        }
    }

    /// The stream's next message. It stays there, and holds up the rest, until it is popped.
    pub(crate) fn peek(&self, stream: Stream) -> Result<Option<&[u8]>, Malformed> {
        Ok(self.front(stream)?.map(|(message, _)| message))
    }

    pub(crate) fn pop(&mut self, stream: Stream) {
        if let Ok(Some((_, size))) = self.front(stream) {
            self.states[stream as usize].read += size;
        }
    }

    pub(crate) fn has_unread(&self) -> bool {
        self.states.iter().any(|state| state.read < state.inbox.len())
    }
}
