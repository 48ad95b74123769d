//! All that is kept about one other peer's link, from the first dial to the last goodbye.

use std::time::Duration;

use super::application::Candidacy;
use super::forwarding::ForwardQueue;
use super::routing::{Route, Routing, Source};
use super::section::Farewell;
use super::stats::PeerStats;
use super::unreliable::UnreliableQueue;
use crate::clock::Tick;
use crate::link::chunk::Stream;
use crate::link::congestion::ByteBudget;
use crate::link::dialer::Dialer;
use crate::link::greeting::LinkId;
use crate::link::streams::Streams;
use crate::link::{Link, Receipt};
use crate::transport::address::Address;
use crate::values::{PacketNumber, PeerId, Token, UDP_OVERHEAD};

/// Bytes a second: more than any link carries, so its own budget limits nothing until it has met
/// a queue.
const LINK_SPARE: f32 = 300_000.0;
/// How long a route may go unacknowledged, on top of two round trips.
const ROUTE_TIMEOUT: Duration = Duration::from_millis(600);
/// How long a peer's address must have been silent before another may replace it.
const MOVE_AFTER: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// The peer that this one is joining through, whose id is not known yet.
    Host,
    Applicant,
    Member(PeerId),
    /// It has been kicked, and is being sent what was queued for it before the goodbye.
    Draining(PeerId),
    Parting {
        peer: Option<PeerId>,
        farewell: Farewell,
        since: Duration,
    },
}

pub(super) enum LinkState {
    /// The other peer is the one that dials.
    Awaited,
    Dialing(Box<Dialer>),
    /// Accepted here, but the dialer has not shown yet that it got the answer.
    Offered {
        link: Link,
        accept: Vec<u8>,
    },
    Open(Link),
}

/// A peer's longest recent silence.
#[derive(Clone, Copy)]
pub(super) struct Absence {
    pub(super) length: Duration,
    pub(super) noted: Duration,
}

/// When a link last sent a datagram.
#[derive(Clone, Copy)]
pub(super) struct LastSent {
    pub(super) time: Duration,
    /// It counts the ticks of pauses too.
    pub(super) tick: Tick,
}

pub(super) struct Connection {
    pub(super) relation: Relation,
    pub(super) token: Token,
    pub(super) address: Address,
    pub(super) state: LinkState,
    /// The name of the dial that was accepted here.
    pub(super) dial: Option<Token>,
    pub(super) candidacy: Candidacy,
    pub(super) streams: Streams,
    pub(super) unreliable: UnreliableQueue,
    pub(super) routing: Routing,
    pub(super) forwarded: ForwardQueue,
    pub(super) opened: Duration,
    /// When a datagram was last acknowledged, which shows that both directions work.
    pub(super) last_acked: Duration,
    /// When a datagram was first acknowledged.
    pub(super) first_acked: Option<Duration>,
    /// When a datagram last came from `address`.
    pub(super) heard_at_address: Duration,
    pub(super) stalled: bool,
    pub(super) absence: Absence,
    pub(super) owes_ack: bool,
    /// Ticks between two datagrams of states.
    pub(super) interval: u8,
    /// Whether its objects are in range of this peer's.
    pub(super) near: bool,
    /// What this link alone may carry, for a bottleneck that the other links do not share.
    pub(super) budget: ByteBudget,
    /// When bulk was last sent on it.
    pub(super) last_bulk: Duration,
    /// Where its streams ended when this peer began to leave.
    pub(super) last_words: [u64; 2],
    pub(super) last_sent: Option<LastSent>,
    /// The tick of the last datagram in which all states were due.
    pub(super) last_states: Tick,
    pub(super) next_beacon: Duration,
    pub(super) traffic: PeerStats,
}

impl Connection {
    pub(super) fn new(relation: Relation, token: Token, address: Address, now: Duration) -> Self {
        Self {
            relation,
            token,
            address,
            state: LinkState::Awaited,
            dial: None,
            candidacy: Candidacy::None,
            streams: Streams::default(),
            unreliable: UnreliableQueue::default(),
            routing: Routing::default(),
            forwarded: ForwardQueue::default(),
            opened: now,
            last_acked: now,
            first_acked: None,
            heard_at_address: now,
            stalled: false,
            absence: Absence { length: Duration::ZERO, noted: now },
            owes_ack: false,
            interval: 1,
            near: true,
            budget: ByteBudget::new(LINK_SPARE),
            last_bulk: now,
            last_words: [0; 2],
            last_sent: None,
            last_states: Tick::default(),
            next_beacon: now,
            traffic: PeerStats::default(),
        }
    }

    pub(super) fn member(&self) -> Option<PeerId> {
        if let Relation::Member(peer) = self.relation { Some(peer) } else { None }
    }

    /// The peer's id, also while it is being told goodbye.
    pub(super) fn peer(&self) -> Option<PeerId> {
        match self.relation {
            Relation::Parting { peer, .. } => peer,
            Relation::Draining(peer) => Some(peer),
            _ => self.member(),
        }
    }

    pub(super) fn is_applicant(&self, token: Token) -> bool {
        self.relation == Relation::Applicant && self.token == token
    }

    pub(super) fn is_dialing(&self, dial: Token) -> bool {
        matches!(&self.state, LinkState::Dialing(dialer) if dialer.name == dial)
    }

    /// The link, once both ends are known to have its keys.
    pub(super) fn confirmed(&self) -> Option<&Link> {
        if let LinkState::Open(link) = &self.state { Some(link) } else { None }
    }

    /// How long the peer has acknowledged nothing.
    pub(super) fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_acked)
    }

    /// Gives a member's link its full time again, if it has not opened yet.
    pub(super) fn restart_opening(&mut self, now: Duration) {
        if self.member().is_some() && !self.is_established() {
            self.last_acked = now;
        }
    }

    /// Whether the link has ever worked in both directions.
    pub(super) fn is_established(&self) -> bool {
        self.first_acked.is_some()
    }

    pub(super) fn link_id(&self) -> Option<LinkId> {
        match &self.state {
            LinkState::Awaited => None,
            LinkState::Dialing(dial) => Some(dial.link),
            LinkState::Offered { link, .. } | LinkState::Open(link) => Some(link.id),
        }
    }

    /// Abandons the streams, and from now on only repeats the goodbye.
    pub(super) fn part(&mut self, farewell: Farewell, now: Duration) {
        self.relation = Relation::Parting { peer: self.peer(), farewell, since: now };
        self.streams = Streams::default();
        self.unreliable = UnreliableQueue::default();
        self.last_words = [0; 2];
        self.candidacy = Candidacy::None;
    }

    /// Whether it is parting, and has not said so yet.
    pub(super) fn owes_goodbye(&self) -> bool {
        let Relation::Parting { since, .. } = self.relation else { return false };
        self.last_sent.is_none_or(|last| last.time < since)
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.confirmed().map(Link::round_trip).unwrap_or_default()
    }

    /// Whether so long has passed since `since` that a working route would have brought an ack.
    pub(super) fn is_quiet(&self, since: Duration, now: Duration) -> bool {
        now > since + ROUTE_TIMEOUT + self.round_trip() * 2
    }

    pub(super) fn can_relay(&self, now: Duration) -> bool {
        self.is_established()
            && self.routing.route == Route::Direct
            && !self.is_quiet(self.last_acked, now)
    }

    /// Counts a datagram and charges it to the budgets. A forwarded one is charged to the uplink as
    /// part of the relay's datagram that carries it.
    pub(super) fn note_sent(&mut self, size: usize, bulk: usize, uplink: &mut ByteBudget) {
        self.traffic.packets_sent += 1;
        self.traffic.bytes_sent += size as u64;
        self.budget.spend(size + UDP_OVERHEAD, bulk);
        if self.routing.route.relay().is_none() {
            uplink.spend(size + UDP_OVERHEAD, bulk);
        }
    }

    /// Learns what a genuine datagram shows about the link itself.
    pub(super) fn note_received(
        &mut self,
        source: &Source,
        receipt: &Receipt,
        size: usize,
        delivered: &[(PacketNumber, Tick)],
        now: Duration,
    ) {
        self.traffic.packets_received += 1;
        self.traffic.bytes_received += size as u64;
        let first = matches!(self.state, LinkState::Offered { .. });
        if first
            && let LinkState::Offered { link, .. } =
                std::mem::replace(&mut self.state, LinkState::Awaited)
        {
            self.state = LinkState::Open(link);
            self.last_acked = now;
        }
        match source {
            // The member that forwards for this peer as a joiner is not where the arbiter is.
            Source::Direct(from) if self.routing.proxy.as_ref() == Some(from) => {}
            Source::Direct(from) if *from == self.address => self.heard_at_address = now,
            // A copy that somebody replays from elsewhere must not draw the link's traffic there.
            Source::Direct(from)
                if receipt.newest && (first || now > self.heard_at_address + MOVE_AFTER) =>
            {
                self.address = from.clone();
                self.heard_at_address = now;
            }
            Source::Forwarded { relay, .. }
                if first || matches!(self.routing.route, Route::ToJoiner(..)) =>
            {
                self.routing.take(Route::Via(*relay), now)
            }
            _ => {}
        }
        for &(number, _) in delivered {
            self.last_acked = now;
            self.first_acked.get_or_insert(now);
            self.streams.delivered(number);
            if self.routing.route != Route::Direct && self.routing.probes.contains(&number) {
                self.routing.take(Route::Direct, now);
            }
        }
    }

    pub(super) fn queue_delay(&self, now: Duration) -> Option<Duration> {
        self.confirmed()?.queue_delay(now)
    }

    pub(super) fn stats(&self, now: Duration) -> PeerStats {
        PeerStats {
            round_trip: self.round_trip(),
            jitter: self.confirmed().map(Link::jitter).unwrap_or_default(),
            loss: self.confirmed().map_or(0.0, Link::loss),
            queued_bytes: self.streams.sending(Stream::Messages).backlog(),
            forwarded_by: self.routing.route.relay(),
            unreliable_dropped: self.unreliable.dropped,
            stalled: self.stalled,
            queue_delay: self.queue_delay(now).unwrap_or_default(),
            ..self.traffic
        }
    }
}
