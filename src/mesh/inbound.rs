//! Takes datagrams from the transport and sorts what is in them.

use std::time::Duration;

use super::Mesh;
use super::connection::LinkState;
use super::notice::{Notice, ReceivedDatagram};
use super::routing::Source;
use super::section::{CLOCK_STEPS_PER_TICK, Farewell, MAX_FORWARDED, Section};
use crate::link::greeting::{Greeting, LinkId};
use crate::values::{Departure, Error, Limit, MAX_DATAGRAM, MatchTime, PeerId, Tick, take};

/// Clock readings beyond this (a century at any tick rate) would lose precision in an `f64`.
const LATEST_CLOCK: u64 = 1 << 48;

impl Mesh {
    /// Reads on until a member's datagram has filled `received`, and returns that member.
    pub(crate) fn read(
        &mut self,
        tick: Tick,
        received: &mut ReceivedDatagram,
    ) -> Result<Option<PeerId>, Error> {
        let mut buffer = std::mem::take(&mut self.read_buffer);
        // One byte more than is allowed shows an oversized datagram for what it is.
        buffer.resize(MAX_DATAGRAM + 1, 0);
        let outcome = loop {
            let sender = if let Some((source, datagram)) = self.unwrapped.pop_front() {
                self.dispatch(&source, &datagram, tick, received)
            } else {
                match self.socket.receive(&mut buffer) {
                    Ok(Some((from, length))) => {
                        let datagram = buffer.get(..length).filter(|d| d.len() <= MAX_DATAGRAM);
                        self.dispatch(
                            &Source::Direct(from),
                            datagram.unwrap_or_default(),
                            tick,
                            received,
                        )
                    }
                    other => break other.map(|_| None),
                }
            };
            if sender.is_some() {
                break Ok(sender);
            }
        };
        self.read_buffer = buffer;
        outcome
    }

    fn dispatch(
        &mut self,
        source: &Source,
        datagram: &[u8],
        tick: Tick,
        received: &mut ReceivedDatagram,
    ) -> Option<PeerId> {
        let Some(id) = LinkId::of(datagram) else {
            let greeted = Greeting::parse(datagram).ok().and_then(|g| self.greet(source, g));
            self.socket.stats.packets_dropped += u64::from(greeted.is_none());
            return None;
        };
        let mut plain = std::mem::take(&mut self.plain);
        let index = self.connections.iter().position(|connection| connection.link_id() == Some(id));
        let opened = index.and_then(|index| {
            let (now, timely) = (self.now, self.timely);
            let connection = &mut self.connections[index];
            let (LinkState::Offered { link, .. } | LinkState::Open(link)) = &mut connection.state
            else {
                return None;
            };
            received.delivered.clear();
            let (receipt, body) =
                link.open(datagram, now, timely, &mut plain, &mut received.delivered).ok()?;
            connection.note_received(
                source,
                receipt.newest,
                datagram.len(),
                &received.delivered,
                now,
            );
            received.number = receipt.number;
            received.tick = receipt.tick.near(tick);
            received.interval = receipt.interval;
            (received.newest, received.timely) = (receipt.newest, timely && receipt.newest);
            let peer = connection.member();
            match (self.unpack(index, body, receipt.round_trip, received), peer) {
                (Err(reason), Some(peer)) => {
                    self.notices.push_back(Notice::Lost(peer, reason));
                    None
                }
                _ => Some(peer),
            }
        });
        self.plain = plain;
        self.socket.stats.packets_dropped += u64::from(opened.is_none());
        opened.flatten()
    }

    fn unpack(
        &mut self,
        index: usize,
        mut body: &[u8],
        round_trip: Option<Duration>,
        received: &mut ReceivedDatagram,
    ) -> Result<(), Departure> {
        received.clock = None;
        received.states.clear();
        while !body.is_empty() {
            let connection = &mut self.connections[index];
            match (take(&mut body)?, connection.member()) {
                (Section::States, _) => {
                    received.states.extend_from_slice(std::mem::take(&mut body))
                }
                (Section::Chunk(chunk), Some(_)) => {
                    connection.owes_ack = true;
                    connection.streams.receive(&chunk)?;
                }
                (Section::Beacon { clock, unreachable }, Some(_)) => {
                    if clock.unsigned_abs() > LATEST_CLOCK || unreachable.len() > Limit::Peers.max()
                    {
                        return Err(Departure::Malformed);
                    }
                    let clock = MatchTime::from_ticks(clock as f64 / CLOCK_STEPS_PER_TICK);
                    received.clock = round_trip.map(|round_trip| (clock, round_trip));
                    connection.routing.unreachable = unreachable;
                }
                (Section::ForwardTo(target, datagram), Some(peer)) => {
                    if datagram.len() > MAX_FORWARDED {
                        return Err(Departure::Malformed);
                    }
                    if !self.connections.relay(peer, target, datagram) {
                        self.socket.stats.packets_dropped += 1;
                    }
                }
                (Section::ForwardedFrom(peer, datagram), Some(relay)) => {
                    let source = Source::Forwarded { relay, peer };
                    self.unwrapped.push_back((source, datagram.to_vec()));
                }
                (Section::Farewell(farewell), Some(peer)) => {
                    self.notices.push_back(match farewell {
                        Farewell::Leaving => Notice::Lost(peer, Departure::Left),
                        Farewell::Dropped(reason) => Notice::Expelled(peer, reason),
                        Farewell::Refused(refusal) if self.membership.is_none() => {
                            Notice::Refused(refusal)
                        }
                        Farewell::Refused(_) => Notice::Lost(peer, Departure::Malformed),
                    })
                }
                (Section::Farewell(_), None) => {
                    self.connections.remove(index);
                    break;
                }
                (_, None) => {}
            }
        }
        Ok(())
    }
}
