//! Whether a peer is reached directly, or through another that reaches both.
//!
//! Each direction is routed by its sender. A route that gets nothing acknowledged is given up for
//! the next relay, and a forwarded link keeps probing the direct path, which also opens NATs.

use std::time::Duration;

use crate::transport::address::Address;
use crate::values::{PacketNumber, PeerId, Token};

/// How often a forwarded link tries the direct path.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    #[default]
    Direct,
    Via(PeerId),
    /// On the arbiter: through the member that a joiner called, which knows it by its dial.
    ToJoiner(PeerId, Token),
    /// On that joiner: to the member's address, as if the arbiter were there.
    Proxy,
}

#[derive(Debug, Default)]
pub(super) struct Routing {
    pub(super) route: Route,
    /// When the route was chosen.
    pub(super) since: Duration,
    /// The latest datagrams that tried the direct path while the link was forwarded.
    pub(super) probes: [PacketNumber; 4],
    next_probe: Duration,
    /// The address of the member that forwards for this peer as a joiner.
    pub(super) proxy: Option<Address>,
    /// The members that this peer says it cannot forward to.
    pub(super) unreachable: Vec<PeerId>,
}

impl Routing {
    pub(super) fn wants_probe(&self, now: Duration) -> bool {
        self.route != Route::Direct && now >= self.next_probe
    }

    pub(super) fn probed(&mut self, number: PacketNumber, now: Duration) {
        self.next_probe = now + PROBE_INTERVAL;
        self.probes.rotate_right(1);
        self.probes[0] = number;
    }

    pub(super) fn take(&mut self, route: Route, now: Duration) {
        self.route = route;
        self.since = now;
    }
}

impl Route {
    /// The member whose datagrams carry this route's.
    pub(super) fn relay(self) -> Option<PeerId> {
        match self {
            Self::Via(relay) | Self::ToJoiner(relay, _) => Some(relay),
            Self::Direct | Self::Proxy => None,
        }
    }
}

/// How a datagram arrived.
#[derive(Debug)]
pub(super) enum Source {
    Direct(Address),
    Forwarded {
        relay: PeerId,
        peer: PeerId,
    },
    /// From a joiner, through the member that it called.
    Joiner {
        relay: PeerId,
        dial: Token,
        address: Option<Address>,
    },
}

impl Source {
    /// The sender's address, unless the datagram came through a member.
    pub(super) fn direct(&self) -> Option<&Address> {
        match self {
            Self::Direct(from) => Some(from),
            Self::Forwarded { .. } | Self::Joiner { .. } => None,
        }
    }
}
