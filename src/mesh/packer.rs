//! Shares out the bytes of one datagram: forwarded traffic, events, states, and then messages.
//! Bulk, which is a welcome or a large message, gets no more than the scheduler has granted.

use std::hint::cold_path;

use super::application::Candidacy;
use super::connection::{Connection, LinkState, Relation};
use super::routing::Route;
use super::scheduler::Grant;
use super::section::{MAX_FORWARDED, Section};
use crate::link::chunk::{CHUNK_ROOM, Stream};
use crate::link::send_stream::Carrier;
use crate::link::{Link, SEAL_SIZE};
use crate::values::{MAX_DATAGRAM, Nanos, PacketNumber, PeerId, Tick, TickRate, put};

/// The rest of a datagram is states once a section starts with this bit, which no tag has.
pub(crate) const STATES_MARK: u8 = 1 << 7;
/// What events leave for the states and contact records, which is room for the largest state.
const STATE_ROOM: usize = 280;
/// Messages take what states leave, but get room in one datagram of this many regardless.
const MESSAGE_TURN: u64 = 4;
/// Ticks that an ack may take beyond the round trip and the interval: one frame on each side.
const ACK_SLACK: i64 = 2;

/// The contact records and states of a datagram, which the mesh does not look into.
pub(crate) trait StatePayload {
    fn has_news(&mut self, peer: PeerId) -> bool;
    /// Appends at most `room` bytes to `out`. The first has [`STATES_MARK`] set. Unless `all`, it has only the
    /// states that events need.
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
    pub(super) now: Nanos,
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    pub(super) grant: Grant,
}

impl SendSlot {
    /// How the chunks that ride in datagram `number` are to be sent again.
    fn carrier(self, link: &Link, number: PacketNumber) -> Carrier {
        let ticks = i64::from(self.grant.interval) + ACK_SLACK;
        let slack = Nanos::from_secs(ticks) / self.rate.0.into();
        let resend_after = link.round_trip() + link.jitter() * 2 + slack;
        // A line that is full has no room for a third copy, and loses more the fuller it gets.
        let redundant_sends = if link.is_clean() || self.grant.overdrawn { 2 } else { 3 };
        Carrier { number, now: self.now, resend_after, redundant_sends }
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

/// A sealed datagram, and how many of its bytes are this peer's bulk.
pub(super) struct Packed<'a> {
    pub(super) bytes: &'a [u8],
    /// That of this link.
    pub(super) bulk: usize,
    /// That of the links that it forwards.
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
        let (out, grant) = (&mut self.datagram, slot.grant);
        let number = link.begin(out, slot.now, slot.tick, grant.interval);
        let direct = connection.routing.route == Route::Direct;
        let end = if direct { MAX_DATAGRAM } else { MAX_FORWARDED } - SEAL_SIZE;
        match (connection.relation, &connection.candidacy) {
            (_, Candidacy::Declined(reason)) => put(out, &Section::Declined(reason)),
            (Relation::Parting { farewell, .. }, _) => put(out, &Section::Farewell(farewell)),
            (_, Candidacy::Sending(application)) => {
                put(out, &Section::Application(application.clone()))
            }
            _ => beacon.iter().for_each(|beacon| put(out, beacon)),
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
            let messages = streams.sending(Stream::Messages);
            let has_messages =
                messages.outstanding() > 0 && (!messages.is_bulk() || grant.bulk > 0);
            // A joiner has no use for states until it has the whole welcome.
            let events = streams.sending(Stream::Events);
            let wants_states = matches!(connection.relation, Relation::Member(_))
                && events.backlog() == events.live_backlog();
            let kept = if wants_states { STATE_ROOM } else { 0 };
            let mut fill = |stream, room: usize, out: &mut Vec<u8>| {
                if streams.sending(stream).outstanding() == 0 {
                    return;
                }
                cold_path();
                let (is_bulk, start) = (streams.sending(stream).is_bulk(), out.len());
                let room = if is_bulk {
                    room.min(grant.bulk.saturating_sub(bulk))
                } else {
                    grant.room(room, CHUNK_ROOM)
                };
                let carrier = slot.carrier(link, number);
                streams.fill(stream, room, carrier, |chunk| put(out, &Section::Chunk(chunk)));
                bulk += if is_bulk { out.len() - start } else { 0 };
            };
            fill(
                Stream::Events,
                left(out).saturating_sub(kept).max(CHUNK_ROOM).min(left(out)),
                out,
            );

            let starving = number.0 % MESSAGE_TURN == 0 && has_messages;
            let room = left(out).saturating_sub(if starving { CHUNK_ROOM } else { 0 });
            self.states.clear();
            if wants_states {
                payload.write(
                    peer,
                    number,
                    grant.room(room, STATE_ROOM),
                    grant.all_states,
                    &mut self.states,
                );
            }
            fill(Stream::Messages, left(out).saturating_sub(self.states.len()), out);
            out.extend_from_slice(&self.states);
        }
        let bytes = link.seal(out, &mut self.sealed);
        connection.last_states = if grant.all_states { slot.tick } else { connection.last_states };
        Some(Packed { bytes, bulk, forwarded_bulk })
    }
}
