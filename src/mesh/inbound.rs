//! Takes datagrams from the transport and sorts what is in them.

use super::Mesh;
use super::application::Candidacy;
use super::connection::LinkState;
use super::forwarding::Unwrapped;
use super::notice::{Notice, ReceivedDatagram};
use super::packer::STATES_MARK;
use super::routing::Source;
use super::section::{CLOCK_STEPS_PER_TICK, Farewell, MAX_FORWARDED, Section};
use crate::clock::{ClockReading, MatchTime, Tick};
use crate::codec::{Malformed, take};
use crate::link::greeting::{Greeting, LinkId};
use crate::link::{Link, Receipt};
use crate::values::{Departure, DropCause, Error, Limit, MAX_DATAGRAM, PeerId, plain_text};

/// Clock readings beyond this (a century at any tick rate) would lose precision in an `f64`.
const LATEST_CLOCK: u64 = 1 << 48;

fn starts_with_section(body: &[u8]) -> bool {
    body.first().is_some_and(|tag| tag & STATES_MARK == 0)
}

/// What a beacon says of its sender's clock, once the link's round trip is known.
fn clock_reading(steps: i64, link: &Link, receipt: &Receipt) -> Option<ClockReading> {
    let least = link.least_round_trip()?;
    Some(ClockReading {
        time: MatchTime::from_ticks(steps as f64 / CLOCK_STEPS_PER_TICK),
        transit: least / 2,
        queued: receipt.timing.map(|timing| timing.round_trip.saturating_sub(least)),
    })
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
            let sender = if let Some(Unwrapped { source, datagram }) = self.unwrapped.pop_front() {
                self.dispatch(&source, &datagram, tick, plain, received)
            } else if let Some((from, length)) = self.links.socket.receive(&mut **sealed)? {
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

    /// Hands a datagram to its link or to the handshake, and returns its sender if that is a member.
    fn dispatch(
        &mut self,
        source: &Source,
        datagram: &[u8],
        tick: Tick,
        plain: &mut [u8],
        received: &mut ReceivedDatagram,
    ) -> Option<PeerId> {
        let outcome = match LinkId::of(datagram) {
            Some(id) => match self.open(id, source, datagram, tick, plain, received) {
                // It was for the arbiter, from a joiner that this peer forwards for.
                Err(_) if self.reception.forward(&mut self.links, source, datagram) => Ok(None),
                outcome => outcome,
            },
            None => self.greet(source, datagram).map(|()| None),
        };
        outcome.unwrap_or_else(|cause| {
            self.links.socket.note_dropped(source, cause);
            None
        })
    }

    fn greet(&mut self, source: &Source, datagram: &[u8]) -> Result<(), DropCause> {
        let greeting = Greeting::parse(datagram).map_err(|Malformed| DropCause::Junk)?;
        let room = &self.credentials.listener.room;
        match greeting {
            Greeting::Query { dial, code } => {
                self.directory.hear_query(&mut self.links, room, source, dial, code)
            }
            Greeting::Survey { dial, game } => {
                self.directory.hear_survey(&mut self.links, room, source, dial, game)
            }
            Greeting::Here { dial, code } => {
                self.caller.hear_member(&mut self.links, &mut self.credentials, source, dial, code)
            }
            Greeting::Knock { .. } | Greeting::Hello { .. } => {
                self.reception.greet(&mut self.links, &mut self.credentials, source, &greeting)
            }
            Greeting::Seek { dial, proof } => {
                self.seeker.hear_seek(&mut self.links, &self.credentials, source, dial, proof)
            }
            Greeting::Found { dial, standing, proof } => self.seeker.hear_answer(
                &mut self.links,
                &self.credentials,
                source,
                dial,
                standing,
                proof,
            ),
            reply => self.caller.hear(&mut self.links, &self.credentials, source, reply),
        }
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
        let index = self.links.connections.iter().position(|c| c.link_id() == Some(id));
        let index = index.ok_or(DropCause::UnknownLink)?;
        let now = self.links.now;
        let connection = &mut self.links.connections[index];
        let (LinkState::Offered { link, .. } | LinkState::Open(link)) = &mut connection.state
        else {
            return Err(DropCause::UnknownLink);
        };
        received.delivered.clear();
        let (receipt, mut body) =
            link.open(datagram, now, self.watchdog.resumed, plain, &mut received.delivered)?;
        connection.note_received(source, &receipt, datagram.len(), &received.delivered, now);
        connection.budget.acked(receipt.fates);
        if connection.routing.route.relay().is_none() {
            self.sender.scheduler.uplink.acked(receipt.fates);
        }
        received.number = receipt.number;
        received.tick = receipt.tick.near(tick);
        received.interval = receipt.interval;
        received.round_trip = connection.round_trip();
        received.newest = receipt.newest;
        received.timely = receipt.newest && self.watchdog.timely;
        let peer = connection.member();
        received.clock = None;
        received.unreliable.clear();
        if starts_with_section(body)
            && let Err(reason) = self.read_sections(index, source, &mut body, &receipt, received)
            && let Some(peer) = peer
        {
            self.links.notices.push_back(Notice::Lost(peer, reason));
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
            let connection = &mut self.links.connections[index];
            match (take(body)?, connection.member()) {
                (Section::Chunk(chunk), Some(_)) => {
                    connection.owes_ack = true;
                    // A joiner's first chunk is the start of its welcome, so it can stop applying.
                    connection.candidacy = Candidacy::None;
                    connection.streams.receive(&chunk, &mut self.reorderer)?;
                }
                (Section::Unreliable(message), Some(_)) => {
                    received.unreliable.push(message.to_vec())
                }
                (Section::ArrivalTime(time), _) => {
                    if let LinkState::Open(link) = &mut connection.state {
                        link.arrival_reported(u16::from_le_bytes(time), receipt, self.links.now);
                    }
                }
                (Section::Beacon { clock, unreachable, loading }, Some(peer)) => {
                    if clock.unsigned_abs() > LATEST_CLOCK
                        || unreachable.len().max(loading.len()) > Limit::Peers.max()
                    {
                        return Err(Departure::Malformed);
                    }
                    if receipt.newest
                        && let Some(link) = connection.confirmed()
                    {
                        received.clock = clock_reading(clock, link, receipt);
                    }
                    connection.routing.unreachable = unreachable;
                    self.excuse_loading(peer, &loading);
                }
                (Section::Farewell(farewell), Some(peer)) => {
                    self.links.notices.push_back(match farewell {
                        Farewell::Leaving => Notice::Lost(peer, Departure::Left),
                        Farewell::Dropped(reason) => Notice::Expelled(peer, reason),
                        Farewell::Refused(refusal) if self.links.membership.is_none() => {
                            Notice::Refused(refusal.into())
                        }
                        Farewell::CallAgain if self.links.membership.is_none() => Notice::SentOn,
                        Farewell::Refused(_) | Farewell::CallAgain => {
                            Notice::Lost(peer, Departure::Malformed)
                        }
                    })
                }
                (Section::Application(application), _) => {
                    let token = connection.token;
                    if let Err(refusal) = connection.candidacy.receive(application) {
                        self.turn_away(token, refusal, None);
                    }
                }
                (Section::Declined(reason), Some(_)) if self.links.membership.is_none() => {
                    self.links.notices.push_back(Notice::Declined(plain_text(reason)))
                }
                (Section::Farewell(_), None) => {
                    // A joiner has given up, or a former member has answered this peer's goodbye.
                    if !connection.owes_goodbye() {
                        self.links.connections.remove(index);
                    }
                    break;
                }
                (forwarded, Some(peer)) => {
                    if !self.unwrap(peer, forwarded)? {
                        self.links.socket.note_dropped(source, DropCause::NotForwarded);
                    }
                }
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// A joiner dials the other members only once it has its welcome, so its silence does not count
    /// while the arbiter says that the welcome is on its way.
    fn excuse_loading(&mut self, teller: PeerId, loading: &[PeerId]) {
        if self.links.membership.is_none_or(|membership| membership.arbiter != teller) {
            return;
        }
        for &joiner in loading {
            if let Some(connection) = self.links.connections.member_mut(joiner) {
                connection.restart_opening(self.links.now);
            }
        }
    }

    /// Passes on or takes in another link's datagram, and says whether nothing was dropped.
    fn unwrap(&mut self, from: PeerId, section: Section<'_>) -> Result<bool, Malformed> {
        let (source, datagram) = match section {
            Section::ForwardTo(target, datagram) if datagram.len() <= MAX_FORWARDED => {
                return Ok(self
                    .links
                    .connections
                    .relay(target, &Section::ForwardedFrom(from, datagram)));
            }
            Section::ToJoiner(dial, datagram) => {
                let Some(joiner) = self.reception.proxy.address_of(from, dial, self.links.now)
                else {
                    return Ok(false);
                };
                self.links.socket.send(joiner, datagram);
                return Ok(true);
            }
            Section::ForwardedFrom(peer, datagram) => {
                (Source::Forwarded { relay: from, peer }, datagram)
            }
            Section::FromJoiner(dial, address, datagram) => {
                let address = address.map(|address| self.links.import(&address, from));
                (Source::Joiner { relay: from, dial, address }, datagram)
            }
            _ => return Err(Malformed),
        };
        self.unwrapped.push_back(Unwrapped { source, datagram: datagram.to_vec() });
        Ok(true)
    }
}
