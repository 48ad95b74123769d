//! Takes datagrams from the transport and sorts what is in them.

use std::collections::VecDeque;
use std::time::Duration;

use super::channel::{Channel, Wire};
use super::routing::Route;
use super::section::{CLOCK_STEPS_PER_TICK, Farewell, MAX_FORWARDED, Section};
use super::{Mesh, Notice};
use crate::link::LinkId;
use crate::link::greeting::Greeting;
use crate::transport::address::Address;
use crate::values::codec::take;
use crate::values::error::Error;
use crate::values::ids::{PacketNumber, PeerId};
use crate::values::limits::{Limit, MAX_DATAGRAM};
use crate::values::reasons::Departure;
use crate::values::time::{MatchTime, Tick};

/// The most datagrams read in one round, so that a flood cannot hold up the game's frame.
const ROUND: u32 = 4096;
/// This many errors running mean a broken transport, not reports of departed peers.
const ERROR_RUN: u32 = 256;
/// How long a peer's address must have been silent before another may replace it.
const MOVE_AFTER: Duration = Duration::from_millis(400);
/// Clock readings beyond this (a century at any tick rate) would lose precision in an `f64`.
const LATEST_CLOCK: u64 = 1 << 48;

pub(super) enum Source {
    Direct(Address),
    Forwarded { relay: PeerId, peer: PeerId },
}

/// What a member's datagram held for the parts above the mesh.
#[derive(Debug, Default)]
pub(crate) struct Arrival {
    pub(crate) number: PacketNumber,
    pub(crate) tick: Tick,
    /// The sender's ticks between two states.
    pub(crate) interval: u8,
    /// Whether no later datagram arrived before it.
    pub(crate) newest: bool,
    /// Whether its time of arrival says something about the network.
    pub(crate) timely: bool,
    /// Datagrams of ours that it is the first to acknowledge, with their ticks.
    pub(crate) delivered: Vec<(PacketNumber, Tick)>,
    /// The sender's match clock, and the round trip that the datagram measured.
    pub(crate) clock: Option<(MatchTime, Duration)>,
    pub(crate) cargo: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Reader {
    datagram: Vec<u8>,
    plain: Vec<u8>,
    /// Datagrams that arrived inside others.
    unwrapped: VecDeque<(Source, Vec<u8>)>,
    read: u32,
    errors: u32,
}

impl Reader {
    pub(super) fn begin(&mut self) {
        (self.read, self.errors) = (0, 0);
    }
}

impl Mesh {
    /// Reads on until a member's datagram has filled `arrival`, and returns that member.
    pub(crate) fn read(
        &mut self,
        tick: Tick,
        arrival: &mut Arrival,
    ) -> Result<Option<PeerId>, Error> {
        let mut buffer = std::mem::take(&mut self.reader.datagram);
        // One byte more than is allowed shows an oversized datagram for what it is.
        buffer.resize(MAX_DATAGRAM + 1, 0);
        let outcome = loop {
            let sender = if let Some((source, datagram)) = self.reader.unwrapped.pop_front() {
                self.sort(&source, &datagram, tick, arrival)
            } else {
                match self.pull(&mut buffer) {
                    Ok(Some((from, length))) => {
                        let datagram = buffer.get(..length).filter(|d| d.len() <= MAX_DATAGRAM);
                        self.sort(
                            &Source::Direct(from),
                            datagram.unwrap_or_default(),
                            tick,
                            arrival,
                        )
                    }
                    other => break other.map(|_| None),
                }
            };
            if sender.is_some() {
                break Ok(sender);
            }
        };
        self.reader.datagram = buffer;
        outcome
    }

    fn pull(&mut self, buffer: &mut [u8]) -> Result<Option<(Address, usize)>, Error> {
        while self.reader.read < ROUND {
            self.reader.read += 1;
            match self.socket.transport.receive(buffer) {
                Ok(None) => break,
                Ok(Some((from, length))) => {
                    self.reader.errors = 0;
                    self.socket.stats.packets_received += 1;
                    self.socket.stats.bytes_received += length.min(buffer.len()) as u64;
                    return Ok(Some((from, length)));
                }
                Err(cause) => {
                    self.socket.stats.transport_errors += 1;
                    self.reader.errors += 1;
                    let about_a_peer = cause.kind() == std::io::ErrorKind::ConnectionReset;
                    if self.reader.errors >= ERROR_RUN && !about_a_peer {
                        return Err(Error::io("the transport keeps failing to receive", cause));
                    }
                }
            }
        }
        Ok(None)
    }

    fn sort(
        &mut self,
        source: &Source,
        datagram: &[u8],
        tick: Tick,
        arrival: &mut Arrival,
    ) -> Option<PeerId> {
        let Some(id) = LinkId::of(datagram) else {
            let greeted = Greeting::parse(datagram).ok().and_then(|g| self.greet(source, g));
            self.socket.stats.packets_dropped += u64::from(greeted.is_none());
            return None;
        };
        let mut plain = std::mem::take(&mut self.reader.plain);
        let index = self.channels.iter().position(|channel| channel.link_id() == Some(id));
        let opened = index.and_then(|index| {
            let (now, timely) = (self.now, self.timely);
            let channel = &mut self.channels[index];
            let (Wire::Offered { link, .. } | Wire::Open(link)) = &mut channel.wire else {
                return None;
            };
            arrival.delivered.clear();
            let (receipt, body) =
                link.open(datagram, now, timely, &mut plain, &mut arrival.delivered).ok()?;
            channel.note(source, receipt.newest, datagram.len(), &arrival.delivered, now);
            arrival.number = receipt.number;
            arrival.tick = receipt.tick.near(tick);
            arrival.interval = receipt.interval;
            (arrival.newest, arrival.timely) = (receipt.newest, timely && receipt.newest);
            let peer = channel.member();
            match (self.unpack(index, body, receipt.round_trip, arrival), peer) {
                (Err(reason), Some(peer)) => {
                    self.notices.push_back(Notice::Lost(peer, reason));
                    None
                }
                _ => Some(peer),
            }
        });
        self.reader.plain = plain;
        self.socket.stats.packets_dropped += u64::from(opened.is_none());
        opened.flatten()
    }

    fn unpack(
        &mut self,
        index: usize,
        mut body: &[u8],
        round_trip: Option<Duration>,
        arrival: &mut Arrival,
    ) -> Result<(), Departure> {
        arrival.clock = None;
        arrival.cargo.clear();
        while !body.is_empty() {
            let channel = &mut self.channels[index];
            match (take(&mut body)?, channel.member()) {
                (Section::Cargo, _) => arrival.cargo.extend_from_slice(std::mem::take(&mut body)),
                (Section::Chunk(chunk), Some(_)) => {
                    channel.owes_ack = true;
                    channel.streams.receive(&chunk)?;
                }
                (Section::Beacon { clock, unreachable }, Some(_)) => {
                    if clock.unsigned_abs() > LATEST_CLOCK || unreachable.len() > Limit::Peers.max()
                    {
                        return Err(Departure::Malformed);
                    }
                    let clock = MatchTime::from_ticks(clock as f64 / CLOCK_STEPS_PER_TICK);
                    arrival.clock = round_trip.map(|round_trip| (clock, round_trip));
                    channel.routing.unreachable = unreachable;
                }
                (Section::ForwardTo(target, datagram), Some(peer)) => {
                    if datagram.len() > MAX_FORWARDED {
                        return Err(Departure::Malformed);
                    }
                    self.relay(peer, target, datagram);
                }
                (Section::ForwardedFrom(peer, datagram), Some(relay)) => {
                    let source = Source::Forwarded { relay, peer };
                    self.reader.unwrapped.push_back((source, datagram.to_vec()));
                }
                (Section::Farewell(farewell), Some(peer)) => {
                    self.notices.push_back(match farewell {
                        Farewell::Leaving => Notice::Lost(peer, Departure::Left),
                        Farewell::Dropped(reason) => Notice::Expelled(peer, reason),
                        Farewell::Refused(refusal) if self.place.is_none() => {
                            Notice::Refused(refusal)
                        }
                        Farewell::Refused(_) => Notice::Lost(peer, Departure::Malformed),
                    })
                }
                (Section::Farewell(_), None) => {
                    self.channels.remove(index);
                    break;
                }
                (_, None) => {}
            }
        }
        Ok(())
    }
}

impl Channel {
    /// Learns what a genuine datagram shows about the link itself.
    fn note(
        &mut self,
        source: &Source,
        newest: bool,
        size: usize,
        delivered: &[(PacketNumber, Tick)],
        now: Duration,
    ) {
        self.traffic.packets_received += 1;
        self.traffic.bytes_received += size as u64;
        let first = matches!(self.wire, Wire::Offered { .. });
        if first
            && let Wire::Offered { link, .. } = std::mem::replace(&mut self.wire, Wire::Awaited)
        {
            self.wire = Wire::Open(link);
            self.progress = now;
        }
        match source {
            Source::Direct(from) if *from == self.address => self.heard_at_address = now,
            // A copy that somebody replays from elsewhere must not draw the link's traffic there.
            Source::Direct(from)
                if newest && (first || now > self.heard_at_address + MOVE_AFTER) =>
            {
                (self.address, self.heard_at_address) = (from.clone(), now);
            }
            Source::Forwarded { relay, .. } if first => self.routing.take(Route::Via(*relay), now),
            _ => {}
        }
        for &(number, _) in delivered {
            (self.progress, self.established) = (now, true);
            self.streams.delivered(number);
            if self.routing.route != Route::Direct && self.routing.probes.contains(&number) {
                self.routing.take(Route::Direct, now);
            }
        }
    }
}
