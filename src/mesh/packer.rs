//! Shares out the bytes of one datagram: forwarded traffic, events, states, and then messages.

use std::time::Duration;

use super::connection::{Connection, LinkState, Relation};
use super::routing::Route;
use super::section::{MAX_FORWARDED, Section};
use crate::link::SEAL_SIZE;
use crate::link::streams::{CHUNK_ROOM, Carrier, Stream};
use crate::values::{MAX_DATAGRAM, PacketNumber, PeerId, Tick, TickRate, put};

/// What events leave for the states and contact records, which is room for the largest state.
const STATE_ROOM: usize = 280;
/// Messages take what states leave, but get room in one datagram of this many regardless.
const MESSAGE_TURN: u64 = 4;
/// Ticks that an ack may take beyond the round trip and the interval: one frame on each side.
const ACK_SLACK: f64 = 2.0;

/// The contact records and states of a datagram, which the mesh does not look into.
pub(crate) trait StatePayload {
    fn has_news(&mut self, peer: PeerId) -> bool;
    /// Appends at most `room` bytes to `out`.
    fn write(&mut self, peer: PeerId, number: PacketNumber, room: usize, out: &mut Vec<u8>);
}

/// When a datagram is sent.
#[derive(Clone, Copy)]
pub(super) struct SendSlot {
    pub(super) now: Duration,
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    /// Ticks until the next one.
    pub(super) interval: u8,
}

#[derive(Default)]
pub(super) struct Packer {
    datagram: Vec<u8>,
    states: Vec<u8>,
}

impl Packer {
    /// An empty datagram, with which a forwarded link tries the direct path.
    pub(super) fn probe(&mut self, connection: &mut Connection, slot: SendSlot) -> Option<&[u8]> {
        let LinkState::Open(link) = &mut connection.state else { return None };
        let number = link.begin(&mut self.datagram, slot.now, slot.tick, slot.interval);
        connection.routing.probed(number, slot.now);
        link.seal(&mut self.datagram);
        Some(&self.datagram)
    }

    pub(super) fn pack(
        &mut self,
        connection: &mut Connection,
        slot: SendSlot,
        beacon: Option<Section<'_>>,
        payload: &mut impl StatePayload,
    ) -> Option<&[u8]> {
        let Connection { state: LinkState::Open(link), streams, forwarded, .. } = connection else {
            return None;
        };
        let (out, direct) = (&mut self.datagram, connection.routing.route == Route::Direct);
        let number = link.begin(out, slot.now, slot.tick, slot.interval);
        let end = if direct { MAX_DATAGRAM } else { MAX_FORWARDED } - SEAL_SIZE;
        if let Relation::Parting { farewell, .. } = connection.relation {
            put(out, &Section::Farewell(farewell));
        } else if let Some(beacon) = beacon {
            put(out, &beacon);
        }
        if !direct {
            forwarded.clear();
        }
        // Others' traffic leaves room for one chunk of this link's own.
        while let Some(section) =
            forwarded.pop_front_if(|section| out.len() + section.len() + CHUNK_ROOM <= end)
        {
            out.extend_from_slice(&section);
        }

        if let Relation::Member(peer) = connection.relation {
            let slack = slot.rate.duration(f64::from(slot.interval) + ACK_SLACK);
            let resend_after = link.round_trip() + 2 * link.jitter() + slack;
            let carrier = Carrier { number, now: slot.now, resend_after };
            let left = |out: &Vec<u8>| end.saturating_sub(out.len());
            let room = left(out).saturating_sub(STATE_ROOM).max(CHUNK_ROOM).min(left(out));
            streams.fill(Stream::Events, room, carrier, |c| put(out, &Section::Chunk(c)));

            let starving = number.0 % MESSAGE_TURN == 0 && !streams.is_settled(Stream::Messages);
            let room = left(out).saturating_sub(1 + if starving { CHUNK_ROOM } else { 0 });
            self.states.clear();
            payload.write(peer, number, room, &mut self.states);
            let room = left(out).saturating_sub(self.states.len() + 1);
            streams.fill(Stream::Messages, room, carrier, |c| put(out, &Section::Chunk(c)));
            if !self.states.is_empty() {
                put(out, &Section::States);
                out.extend_from_slice(&self.states);
            }
        }
        link.seal(out);
        Some(out)
    }
}
