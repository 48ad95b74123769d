//! Whether a peer is reached directly, or through another that reaches both.
//!
//! Each direction is routed by its sender. A route that gets nothing acknowledged is given up for
//! the next relay, and a forwarded link keeps probing the direct path, which also opens NATs.

use std::time::Duration;

use super::Mesh;
use super::channel::Channel;
use super::section::Section;
use crate::values::codec::encode;
use crate::values::ids::{PacketNumber, PeerId};

/// How long a route may go unacknowledged, on top of two round trips.
const PATIENCE: Duration = Duration::from_millis(600);
pub(super) const PROBE_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Route {
    #[default]
    Direct,
    Via(PeerId),
}

#[derive(Debug, Default)]
pub(super) struct Routing {
    pub(super) route: Route,
    since: Duration,
    /// The latest datagrams that tried the direct path while the link was forwarded.
    pub(super) probes: [PacketNumber; 4],
    pub(super) next_probe: Duration,
    /// The members that this peer says it cannot forward to.
    pub(super) unreachable: Vec<PeerId>,
}

impl Routing {
    pub(super) fn take(&mut self, route: Route, now: Duration) {
        (self.route, self.since) = (route, now);
    }
}

impl Channel {
    fn is_quiet(&self, since: Duration, now: Duration) -> bool {
        now > since + PATIENCE + 2 * self.round_trip()
    }

    pub(super) fn can_relay(&self, now: Duration) -> bool {
        self.established
            && self.routing.route == Route::Direct
            && !self.is_quiet(self.progress, now)
    }
}

impl Mesh {
    fn relays_to(&self, target: PeerId) -> impl Iterator<Item = Route> {
        self.member_channels()
            .filter(move |(peer, channel)| {
                *peer != target
                    && channel.can_relay(self.now)
                    && !channel.routing.unreachable.contains(&target)
            })
            .map(|(peer, _)| Route::Via(peer))
    }

    pub(super) fn reroute(&mut self) {
        for index in 0..self.channels.len() {
            let channel = &self.channels[index];
            let Some(peer) = channel.peer() else { continue };
            let route = channel.routing.route;
            let quiet = channel.is_quiet(channel.progress.max(channel.routing.since), self.now);
            if quiet || (route != Route::Direct && !self.relays_to(peer).any(|r| r == route)) {
                let next = self.relays_to(peer).filter(|&relay| relay > route).min();
                let next = next.or_else(|| self.relays_to(peer).min()).unwrap_or(Route::Direct);
                self.channels[index].routing.take(next, self.now);
            }
        }
    }

    /// Hands a datagram for `target` to a relay's next datagram.
    pub(super) fn send_via(&mut self, relay: PeerId, target: PeerId, datagram: &[u8]) {
        if let Some(channel) = self.channels.iter_mut().find(|c| c.peer() == Some(relay)) {
            channel.forward(encode(&Section::ForwardTo(target, datagram)));
        }
    }

    /// Passes on what `source` asked this peer to forward. It takes one hop at most.
    pub(super) fn relay(&mut self, source: PeerId, target: PeerId, datagram: &[u8]) {
        let direct = self.channel_mut(target).filter(|c| c.routing.route == Route::Direct);
        let section = || encode(&Section::ForwardedFrom(source, datagram));
        if direct.is_none_or(|channel| channel.forward(section())) {
            self.socket.stats.packets_dropped += 1;
        }
    }
}
