//! Shares out the bytes of one datagram: forwarded traffic, unreliable messages, events, states, and
//! then messages.
//! Bulk, which is a welcome or a large message, gets no more than the scheduler has granted.

use std::time::Duration;

use super::application::Candidacy;
use super::connection::{Connection, LinkState, Relation};
use super::routing::Route;
use super::scheduler::Grant;
use super::section::{MAX_FORWARDED, Section};
use crate::clock::{Tick, TickRate};
use crate::codec::put;
use crate::link::chunk::{CHUNK_ROOM, Stream};
use crate::link::send_stream::Carrier;
use crate::link::streams::Streams;
use crate::link::{Link, SEAL_SIZE};
use crate::values::{MAX_DATAGRAM, PacketNumber, PeerId};

/// The rest of a datagram is states once a section starts with this bit, which no tag has.
pub(crate) const STATES_MARK: u8 = 1 << 7;
/// What events leave for the states and contact records, which is room for the largest state.
const STATE_ROOM: usize = 280;
/// Messages take what states leave, but get room in one datagram of this many regardless.
const MESSAGE_TURN: u64 = 4;
/// Ticks that an ack may take beyond the round trip and the interval: one frame on each side.
const ACK_SLACK: u64 = 2;

/// The contact records and states of a datagram, which the mesh does not look into.
pub(crate) trait StatePayload {
    fn has_news(&mut self, peer: PeerId) -> bool;
    /// Appends at most `room` bytes to `out`, of which the first has [`STATES_MARK`] set. Unless
    /// `all`, it writes only the states that events need.
    fn write(
        &mut self,
        peer: PeerId,
        number: PacketNumber,
        room: usize,
        all: bool,
        out: &mut Vec<u8>,
    );
}

/// When a datagram is sent.
#[derive(Clone, Copy)]
pub(super) struct SendSlot {
    pub(super) now: Duration,
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    pub(super) grant: Grant,
}

impl SendSlot {
    /// How the chunks that ride in datagram `number` are to be sent again.
    fn carrier(self, link: &Link, number: PacketNumber) -> Carrier {
        let ticks = u64::from(self.grant.interval) + ACK_SLACK;
        let slack = Duration::from_secs(ticks) / u32::from(self.rate.0);
        let resend_after = link.round_trip() + link.jitter() * 2 + slack;
        // A line that is full has no room for a third copy, and loses more the fuller it gets.
        let redundant_sends = if link.is_clean() || self.grant.overdrawn { 2 } else { 3 };
        Carrier { number, now: self.now, resend_after, redundant_sends }
    }
}

/// Writes the chunks of one datagram.
struct ChunkWriter<'a> {
    streams: &'a mut Streams,
    link: &'a Link,
    slot: SendSlot,
    number: PacketNumber,
    /// The bytes of bulk that it has written.
    bulk: usize,
}

impl ChunkWriter<'_> {
    /// Whether states must leave room for a chunk of messages in this datagram.
    fn is_messages_turn(&self) -> bool {
        let messages = self.streams.sending(Stream::Messages);
        let may_go = !messages.is_bulk() || self.slot.grant.bulk > 0;
        self.number.0.is_multiple_of(MESSAGE_TURN) && messages.outstanding() > 0 && may_go
    }

    /// Appends a stream's chunks that are due, as far as `room` and the grant allow.
    fn write(&mut self, stream: Stream, room: usize, out: &mut Vec<u8>) {
        let sending = self.streams.sending(stream);
        if sending.outstanding() == 0 {
            return;
        }
        let is_bulk = sending.is_bulk();
        let room = if is_bulk {
            room.min(self.slot.grant.bulk.saturating_sub(self.bulk))
        } else {
            self.slot.grant.room(room, CHUNK_ROOM)
        };
        let carrier = self.slot.carrier(self.link, self.number);
        let start = out.len();
        self.streams.fill(stream, room, carrier, |chunk| put(out, &Section::Chunk(chunk)));
        if is_bulk {
            self.bulk += out.len() - start;
        }
    }
}

#[derive(Default)]
pub(super) struct Packer {
    /// The datagram that is being filled.
    datagram: Vec<u8>,
    /// Its states, which are written before its messages but go after them.
    states: Vec<u8>,
    /// Room for the datagram once it is encrypted.
    sealed: Vec<u8>,
}

/// A sealed datagram.
pub(super) struct Packed<'a> {
    pub(super) bytes: &'a [u8],
    /// How many of its bytes are bulk for this link.
    pub(super) bulk: usize,
    /// How many are this peer's bulk for the links that this one relays.
    pub(super) forwarded_bulk: usize,
}

impl Packer {
    /// An empty datagram, with which a forwarded link tries the direct path.
    pub(super) fn probe(&mut self, connection: &mut Connection, slot: SendSlot) -> Option<&[u8]> {
        let LinkState::Open(link) = &mut connection.state else { return None };
        let number = link.begin(&mut self.datagram, slot.now, slot.tick, slot.grant.interval);
        connection.routing.probed(number, slot.now);
        Some(link.seal(&self.datagram, &mut self.sealed))
    }

    /// Fills and seals the next datagram of a link, if that is open.
    pub(super) fn pack(
        &mut self,
        connection: &mut Connection,
        slot: SendSlot,
        beacon: Option<&Section<'_>>,
        payload: &mut impl StatePayload,
    ) -> Option<Packed<'_>> {
        let Connection { state: LinkState::Open(link), streams, forwarded, .. } = connection else {
            return None;
        };
        let out = &mut self.datagram;
        let grant = slot.grant;
        let number = link.begin(out, slot.now, slot.tick, grant.interval);
        let direct = connection.routing.route == Route::Direct;
        let end = if direct { MAX_DATAGRAM } else { MAX_FORWARDED } - SEAL_SIZE;
        match (connection.relation, &connection.candidacy) {
            (_, Candidacy::Declined(reason)) => put(out, &Section::Declined(reason)),
            (Relation::Parting { farewell, .. }, _) => put(out, &Section::Farewell(farewell)),
            (_, Candidacy::Sending(application)) => {
                put(out, &Section::Application(application.clone()))
            }
            _ => {
                if let Some(beacon) = beacon {
                    put(out, beacon);
                }
            }
        }
        if let Some(time) = link.report_arrival(slot.now) {
            put(out, &Section::ArrivalTime(time.to_le_bytes()));
        }
        // Others' traffic leaves room for one chunk of this link's own.
        let mut forwarded_bulk = 0;
        while !forwarded.is_empty()
            && let Some(section) = forwarded.pop((end - CHUNK_ROOM).saturating_sub(out.len()))
        {
            out.extend_from_slice(&section.bytes);
            forwarded_bulk += section.bulk;
        }

        let mut bulk = 0;
        if let Relation::Member(peer) | Relation::Draining(peer) = connection.relation {
            let left = |out: &Vec<u8>| end.saturating_sub(out.len());
            // A joiner has no use for states until it has the whole welcome.
            let events = streams.sending(Stream::Events);
            let is_loading = events.backlog() > events.live_backlog();
            let wants_states = matches!(connection.relation, Relation::Member(_)) && !is_loading;
            let mut chunks = ChunkWriter { streams, link, slot, number, bulk: 0 };

            // Unreliable messages leave room for events and for states, or on a forwarded link for
            // one of the two. A full line takes one large message at most.
            let reserved = CHUNK_ROOM + if direct { STATE_ROOM } else { 0 };
            let room = grant.room(left(out).saturating_sub(reserved), CHUNK_ROOM);
            connection.unreliable.write(out.len() + room, slot.now, out);

            // Events leave room for states, unless not even one chunk would fit then.
            let for_states = if wants_states { STATE_ROOM } else { 0 };
            let room = left(out).saturating_sub(for_states).max(CHUNK_ROOM).min(left(out));
            chunks.write(Stream::Events, room, out);

            self.states.clear();
            if wants_states {
                let for_messages = if chunks.is_messages_turn() { CHUNK_ROOM } else { 0 };
                let room = grant.room(left(out).saturating_sub(for_messages), STATE_ROOM);
                payload.write(peer, number, room, grant.all_states, &mut self.states);
            }
            chunks.write(Stream::Messages, left(out).saturating_sub(self.states.len()), out);
            out.extend_from_slice(&self.states);
            bulk = chunks.bulk;
        }
        let bytes = link.seal(out, &mut self.sealed);
        if grant.all_states {
            connection.last_states = slot.tick;
        }
        Some(Packed { bytes, bulk, forwarded_bulk })
    }
}
