//! Two reliable, ordered streams of messages, cut into chunks and resent until acknowledged.

use super::chunk::{Chunk, IDLE_CAPACITY, MAX_CHUNK, MAX_LENGTH_PREFIX, Stream, WINDOW};
use super::order::{Lease, Reorderer};
use super::send_stream::{Carrier, SendStream};
use crate::codec::{Malformed, take};
use crate::values::{Departure, Limit, PacketNumber};

/// The receiving half of a stream.
#[derive(Debug, Default)]
struct ReceiveStream {
    /// Where early chunks wait. It is taken when the first chunk arrives.
    lease: Option<Lease>,
    /// The number of the next chunk in line.
    expected: u16,
    /// The bytes that have arrived in order.
    inbox: Vec<u8>,
    /// How many of them have been read.
    read: usize,
}

#[derive(Default)]
pub(crate) struct Streams {
    /// Indexed by [`Stream`].
    pub(crate) outgoing: [SendStream; 2],
    incoming: [ReceiveStream; 2],
}

impl Streams {
    pub(crate) fn sending(&self, stream: Stream) -> &SendStream {
        &self.outgoing[stream as usize]
    }

    /// Offers `emit` the stream's chunks that are due and fit in `room`.
    pub(crate) fn fill(
        &mut self,
        stream: Stream,
        room: usize,
        carrier: Carrier,
        emit: impl FnMut(Chunk<'_>),
    ) {
        self.outgoing[stream as usize].fill(stream, room, carrier, emit);
    }

    /// Whether all that was ever queued on either stream has been acknowledged.
    pub(crate) fn is_all_acknowledged(&self) -> bool {
        self.outgoing.iter().all(|stream| stream.outstanding() == 0)
    }

    /// Discards what has arrived and frees the leases, for a link that will only send from now on.
    pub(crate) fn stop_receiving(&mut self) {
        self.incoming = Default::default();
    }

    /// Notes that a datagram has been acknowledged, and with it the chunks that it carried.
    pub(crate) fn delivered(&mut self, datagram: PacketNumber) {
        for stream in &mut self.outgoing {
            stream.delivered(datagram);
        }
    }

    /// The share of the stream's next message that has arrived, once its length is known.
    pub(crate) fn arrived_share(&self, stream: Stream) -> Option<f32> {
        let state = &self.incoming[stream as usize];
        let mut rest = &state.inbox[state.read..];
        let length = take::<u32>(&mut rest).ok()?;
        Some((rest.len() as f32 / length.max(1) as f32).min(1.0))
    }

    /// Takes in a chunk. An error is the reason to drop its sender.
    pub(crate) fn receive(
        &mut self,
        chunk: &Chunk<'_>,
        reorderer: &mut Reorderer,
    ) -> Result<(), Departure> {
        let state = &mut self.incoming[chunk.stream as usize];
        let number = u16::from_le_bytes(chunk.number);
        let Ok(ahead) = usize::try_from(number.wrapping_sub(state.expected) as i16) else {
            // It is a duplicate of a chunk that has been delivered.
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
        if state.lease.is_none() {
            state.lease = reorderer.lease();
        }
        // Only members' links hold leases, so a match within its limit of peers never runs out.
        let lease = state.lease.as_ref().ok_or(Departure::OverLimit(Limit::Peers))?;
        reorderer.arrange(lease, ahead, chunk.bytes, |bytes| {
            state.expected = state.expected.wrapping_add(1);
            state.inbox.extend_from_slice(bytes);
        });
        Ok(())
    }

    /// The stream's next message, if all of it has arrived, and the bytes that it takes up.
    fn front(&self, stream: Stream) -> Result<Option<(&[u8], usize)>, Malformed> {
        let state = &self.incoming[stream as usize];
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
            self.incoming[stream as usize].read += size;
        }
    }

    pub(crate) fn has_unread(&self) -> bool {
        self.incoming.iter().any(|state| state.read < state.inbox.len())
    }
}
