//! All that is kept about one other peer's link, from the first dial to the last goodbye.

use std::collections::VecDeque;
use std::time::Duration;

use super::routing::{Route, Routing};
use super::section::Farewell;
use super::stats::PeerStats;
use crate::link::dial::Dial;
use crate::link::streams::{Stream, Streams};
use crate::link::{Link, LinkId};
use crate::transport::address::Address;
use crate::values::ids::{PeerId, Token};
use crate::values::time::Tick;

/// How many datagrams of other links may wait for one peer. More would only arrive stale.
const FORWARD_QUEUE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// The peer that this one is joining through, whose id is not known yet.
    Host,
    Applicant,
    Member(PeerId),
    Parting {
        peer: Option<PeerId>,
        farewell: Farewell,
        since: Duration,
    },
}

pub(super) enum Wire {
    /// The other peer is the one that dials.
    Awaited,
    Dialling(Box<Dial>),
    /// Accepted here, but the dialler has not shown yet that it got the answer.
    Offered {
        link: Box<Link>,
        accept: Vec<u8>,
    },
    Open(Box<Link>),
}

pub(super) struct Channel {
    pub(super) standing: Standing,
    pub(super) token: Token,
    pub(super) address: Address,
    pub(super) wire: Wire,
    /// The name of the dial that was accepted here.
    pub(super) dial: Option<Token>,
    pub(super) streams: Streams,
    pub(super) routing: Routing,
    /// Encoded forwarding sections that wait for this link's next datagram.
    pub(super) forwarded: VecDeque<Vec<u8>>,
    pub(super) opened: Duration,
    /// When a datagram was last acknowledged, which shows that both directions work.
    pub(super) progress: Duration,
    /// Whether one ever was.
    pub(super) established: bool,
    pub(super) heard_at_address: Duration,
    pub(super) stalled: bool,
    pub(super) owes_ack: bool,
    /// Ticks between two datagrams of states.
    pub(super) interval: u8,
    pub(super) last_sent: Option<(Duration, Tick)>,
    pub(super) next_beacon: Duration,
    pub(super) traffic: PeerStats,
}

impl Channel {
    pub(super) fn new(standing: Standing, token: Token, address: Address, now: Duration) -> Self {
        Self {
            standing,
            token,
            address,
            wire: Wire::Awaited,
            dial: None,
            streams: Streams::default(),
            routing: Routing::default(),
            forwarded: VecDeque::new(),
            opened: now,
            progress: now,
            established: false,
            heard_at_address: now,
            stalled: false,
            owes_ack: false,
            interval: 1,
            last_sent: None,
            next_beacon: now,
            traffic: PeerStats::default(),
        }
    }

    pub(super) fn member(&self) -> Option<PeerId> {
        if let Standing::Member(peer) = self.standing { Some(peer) } else { None }
    }

    /// The peer's id, also while it is being told goodbye.
    pub(super) fn peer(&self) -> Option<PeerId> {
        if let Standing::Parting { peer, .. } = self.standing { peer } else { self.member() }
    }

    pub(super) fn confirmed(&self) -> Option<&Link> {
        if let Wire::Open(link) = &self.wire { Some(link) } else { None }
    }

    pub(super) fn link_id(&self) -> Option<LinkId> {
        match &self.wire {
            Wire::Awaited => None,
            Wire::Dialling(dial) => Some(dial.link),
            Wire::Offered { link, .. } | Wire::Open(link) => Some(link.id),
        }
    }

    pub(super) fn part(&mut self, farewell: Farewell, now: Duration) {
        self.standing = Standing::Parting { peer: self.member(), farewell, since: now };
        self.streams = Streams::default();
    }

    /// Queues a forwarding section, and says whether an older one had to go.
    pub(super) fn forward(&mut self, section: Vec<u8>) -> bool {
        self.forwarded.push_back(section);
        self.forwarded.len() > FORWARD_QUEUE && self.forwarded.pop_front().is_some()
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.confirmed().map(Link::round_trip).unwrap_or_default()
    }

    pub(super) fn stats(&self) -> PeerStats {
        PeerStats {
            round_trip: self.round_trip(),
            jitter: self.confirmed().map(Link::jitter).unwrap_or_default(),
            loss: self.confirmed().map_or(0.0, Link::loss),
            queued_bytes: self.streams.backlog(Stream::Messages),
            forwarded_by: match self.routing.route {
                Route::Direct => None,
                Route::Via(relay) => Some(relay),
            },
            stalled: self.stalled,
            ..self.traffic
        }
    }
}
