//! Takes datagrams from the transport and sorts what is in them.

use std::hint::cold_path;

use super::Mesh;
use super::application::Candidacy;
use super::connection::LinkState;
use super::notice::{Notice, ReceivedDatagram};
use super::packer::STATES_MARK;
use super::routing::Source;
use super::section::{CLOCK_STEPS_PER_TICK, Farewell, MAX_FORWARDED, Section};
use crate::link::greeting::{Greeting, LinkId};
use crate::link::{Link, Receipt};
use crate::values::{
    ClockReading, Departure, DropCause, Error, Limit, MAX_DATAGRAM, Malformed, MatchTime, PeerId,
    Tick, plain_text, take,
};

/// Clock readings beyond this (a century at any tick rate) would lose precision in an `f64`.
const LATEST_CLOCK: u64 = 1 << 48;

fn starts_with_section(body: &[u8]) -> bool {
    body.first().is_some_and(|tag| tag & STATES_MARK == 0)
}

/// Room for the datagram that is being read.
pub(crate) struct ReadBuffers {
    /// One byte more than is allowed shows an oversized datagram for what it is.
    sealed: Box<[u8; MAX_DATAGRAM + 1]>,
    /// Its opened body.
    plain: Box<[u8]>,
}

impl Default for ReadBuffers {
    fn default() -> Self {
        Self { sealed: Box::new([0; _]), plain: Box::new([0; MAX_DATAGRAM]) }
    }
}

impl Mesh {
    /// Reads on until a member's datagram has filled `received`, and returns that member.
    pub(crate) fn read(
        &mut self,
        tick: Tick,
        ReadBuffers { sealed, plain }: &mut ReadBuffers,
        received: &mut ReceivedDatagram,
    ) -> Result<Option<PeerId>, Error> {
        loop {
            let sender = if let Some((source, datagram)) = self.unwrapped.pop_front() {
                cold_path();
                self.dispatch(&source, &datagram, tick, plain, received)
            } else if let Some((from, length)) = self.socket.receive(&mut **sealed)? {
                let datagram = if length <= MAX_DATAGRAM { &sealed[..length] } else { &[] };
                self.dispatch(&Source::Direct(from), datagram, tick, plain, received)
            } else {
                return Ok(None);
            };
            if sender.is_some() {
                return Ok(sender);
            }
        }
    }

    fn dispatch(
        &mut self,
        source: &Source,
        datagram: &[u8],
        tick: Tick,
        plain: &mut [u8],
        received: &mut ReceivedDatagram,
    ) -> Option<PeerId> {
        let outcome = match LinkId::of(datagram) {
            Some(id) => self.open(id, source, datagram, tick, plain, received).or_else(|cause| {
                self.forward_for_joiner(source, datagram).map(|()| None).ok_or(cause)
            }),
            None => match Greeting::parse(datagram) {
                Ok(greeting) => {
                    self.greet(source, greeting).map(|()| None).ok_or(DropCause::UnwantedGreeting)
                }
                Err(Malformed) => Err(DropCause::Junk),
            },
        };
        outcome.inspect_err(|&cause| self.socket.note_dropped(source, cause)).ok().flatten()
    }

    /// Opens a datagram of a link, and returns its sender if that is a member.
    fn open(
        &mut self,
        id: LinkId,
        source: &Source,
        datagram: &[u8],
        tick: Tick,
        plain: &mut [u8],
        received: &mut ReceivedDatagram,
    ) -> Result<Option<PeerId>, DropCause> {
        let index = self.connections.iter().position(|c| c.link_id() == Some(id));
        let (index, now, timely) = (index.ok_or(DropCause::UnknownLink)?, self.now, self.timely);
        let connection = &mut self.connections[index];
        let (LinkState::Offered { link, .. } | LinkState::Open(link)) = &mut connection.state
        else {
            return Err(DropCause::UnknownLink);
        };
        received.delivered.clear();
        let (receipt, mut body) =
            link.open(datagram, now, self.resumed, plain, &mut received.delivered)?;
        connection.note_received(source, receipt.newest, datagram.len(), &received.delivered, now);
        connection.budget.delivered(receipt.delivered_bytes);
        if connection.routing.route.relay().is_none() {
            self.scheduler.uplink.delivered(receipt.delivered_bytes);
        }
        received.number = receipt.number;
        received.tick = receipt.tick.near(tick);
        received.interval = receipt.interval;
        received.round_trip = connection.round_trip();
        (received.newest, received.timely) = (receipt.newest, timely && receipt.newest);
        let peer = connection.member();
        received.clock = None;
        if starts_with_section(body)
            && let Err(reason) = self.read_sections(index, source, &mut body, &receipt, received)
            && let Some(peer) = peer
        {
            self.notices.push_back(Notice::Lost(peer, reason));
            return Err(DropCause::Malformed);
        }
        received.states.clear();
        received.states.extend_from_slice(body);
        Ok(peer)
    }

    /// Acts on the sections of a datagram, and leaves its states in `body`.
    fn read_sections(
        &mut self,
        index: usize,
        source: &Source,
        body: &mut &[u8],
        receipt: &Receipt,
        received: &mut ReceivedDatagram,
    ) -> Result<(), Departure> {
        while starts_with_section(body) {
            let connection = &mut self.connections[index];
            match (take(body)?, connection.member()) {
                (Section::Chunk(chunk), Some(_)) => {
                    (connection.owes_ack, connection.candidacy) = (true, Candidacy::None);
                    self.unread = true;
                    connection.streams.receive(&chunk, &mut self.reorderer)?;
                }
                (Section::ArrivalTime(time), _) => {
                    if let LinkState::Open(link) = &mut connection.state {
                        link.arrival_reported(u16::from_le_bytes(time), receipt, self.now);
                    }
                }
                (Section::Beacon { clock, unreachable, loading }, Some(peer)) => {
                    if clock.unsigned_abs() > LATEST_CLOCK
                        || unreachable.len().max(loading.len()) > Limit::Peers.max()
                    {
                        return Err(Departure::Malformed);
                    }
                    let least = connection.confirmed().and_then(Link::least_round_trip);
                    received.clock = least.filter(|_| receipt.newest).map(|least| ClockReading {
                        time: MatchTime::from_ticks(clock as f64 / CLOCK_STEPS_PER_TICK),
                        transit: least / 2,
                        queued: receipt.timing.map(|timing| timing.round_trip - least),
                    });
                    connection.routing.unreachable = unreachable;
                    self.excuse(peer, &loading);
                }
                (Section::Farewell(farewell), Some(peer)) => {
                    self.notices.push_back(match farewell {
                        Farewell::Leaving => Notice::Lost(peer, Departure::Left),
                        Farewell::Dropped(reason) => Notice::Expelled(peer, reason),
                        Farewell::Refused(refusal) if self.membership.is_none() => {
                            Notice::Refused(refusal.into())
                        }
                        Farewell::Refused(_) => Notice::Lost(peer, Departure::Malformed),
                    })
                }
                (Section::Application(application), _) => {
                    let token = connection.token;
                    if let Err(refusal) = connection.candidacy.receive(application) {
                        self.turn_away(token, refusal, None);
                    }
                }
                (Section::Declined(reason), Some(_)) if self.membership.is_none() => {
                    self.notices.push_back(Notice::Declined(plain_text(reason)))
                }
                (Section::Farewell(_), None) => {
                    self.connections.remove(index);
                    break;
                }
                (forwarded, Some(peer)) => {
                    if !self.unwrap(peer, forwarded)? {
                        self.socket.note_dropped(source, DropCause::NotForwarded);
                    }
                }
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// Passes on or takes in another link's datagram, and says whether nothing was dropped.
    fn unwrap(&mut self, from: PeerId, section: Section<'_>) -> Result<bool, Malformed> {
        let (source, datagram) = match section {
            Section::ForwardTo(target, datagram) if datagram.len() <= MAX_FORWARDED => {
                return Ok(self.connections.relay(target, &Section::ForwardedFrom(from, datagram)));
            }
            Section::ToJoiner(dial, datagram) => {
                let joiner = self.proxy.address_of(from, dial, self.now);
                return Ok(joiner.map(|address| self.socket.send(address, datagram)).is_some());
            }
            Section::ForwardedFrom(peer, datagram) => {
                (Source::Forwarded { relay: from, peer }, datagram)
            }
            Section::FromJoiner(dial, address, datagram) => {
                let address = address.map(|address| self.import(&address, from));
                (Source::Joiner { relay: from, dial, address }, datagram)
            }
            _ => return Err(Malformed),
        };
        self.unwrapped.push_back((source, datagram.to_vec()));
        Ok(true)
    }

    /// Passes a datagram on to the arbiter, if it comes from a joiner that this peer forwards for.
    fn forward_for_joiner(&mut self, source: &Source, datagram: &[u8]) -> Option<()> {
        let Source::Direct(from) = source else { return None };
        let (arbiter, dial) = self.proxy.dial_of(from, self.now)?;
        let section = Section::FromJoiner(dial, None, datagram);
        (datagram.len() <= MAX_FORWARDED && self.connections.relay(arbiter, &section)).then_some(())
    }
}
