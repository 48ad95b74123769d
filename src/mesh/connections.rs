//! The table of connections, and the choice of relays among them.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::connection::Connection;
use super::routing::Route;
use super::section::Section;
use crate::values::{PeerId, Token};

#[derive(Default)]
pub(super) struct Connections(Vec<Connection>);

impl Deref for Connections {
    type Target = Vec<Connection>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Connections {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Connections {
    pub(super) fn members(&self) -> impl Iterator<Item = (PeerId, &Connection)> {
        self.iter().filter_map(|connection| Some((connection.member()?, connection)))
    }

    pub(super) fn member(&self, peer: PeerId) -> Option<&Connection> {
        self.iter().find(|connection| connection.member() == Some(peer))
    }

    pub(super) fn member_mut(&mut self, peer: PeerId) -> Option<&mut Connection> {
        self.iter_mut().find(|connection| connection.member() == Some(peer))
    }

    /// A member's connection, also while it is being told goodbye.
    pub(super) fn peer(&self, peer: PeerId) -> Option<&Connection> {
        self.iter().find(|connection| connection.peer() == Some(peer))
    }

    pub(super) fn applicant_mut(&mut self, token: Token) -> Option<&mut Connection> {
        self.iter_mut().find(|connection| connection.is_applicant(token))
    }

    /// Whether a peer is silent now, or has no link.
    pub(super) fn is_stalled(&self, peer: PeerId) -> bool {
        self.member(peer).is_none_or(|connection| connection.stalled)
    }

    /// The routes through members that say that they can forward to `target`.
    fn relays_to(&self, target: PeerId, now: Duration) -> impl Iterator<Item = Route> {
        self.members()
            .filter(move |(peer, relay)| {
                *peer != target
                    && relay.can_relay(now)
                    && !relay.routing.unreachable.contains(&target)
            })
            .map(|(peer, _)| Route::Via(peer))
    }

    /// Moves each link whose route gets nothing acknowledged on to the next relay in turn.
    pub(super) fn reroute(&mut self, now: Duration) {
        for index in 0..self.len() {
            let connection = &self[index];
            let Some(peer) = connection.peer() else { continue };
            let route = connection.routing.route;
            let relays = || self.relays_to(peer, now);
            let since = connection.last_acked.max(connection.routing.since);
            let given_up = match route {
                // A joiner has no other way to the arbiter until it is linked to a member.
                Route::Proxy => relays().next().is_some(),
                Route::ToJoiner(relay, _) => self.member(relay).is_none(),
                Route::Via(_) if !relays().any(|relay| relay == route) => true,
                Route::Direct | Route::Via(_) => connection.is_quiet(since, now),
            };
            if given_up {
                let next = relays().filter(|&relay| relay > route).min();
                let next = next.or_else(|| relays().min()).unwrap_or(Route::Direct);
                self[index].routing.take(next, now);
            }
        }
    }

    /// Hands a section with `bulk` bytes of this peer's bulk to a relay's next datagram.
    pub(super) fn send_via(&mut self, relay: PeerId, section: &Section<'_>, bulk: usize) {
        if let Some(connection) = self.iter_mut().find(|c| c.peer() == Some(relay)) {
            connection.forwarded.push(section, bulk);
        }
    }

    /// Passes on another's datagram, and says whether nothing was dropped. It takes one hop at most.
    pub(super) fn relay(&mut self, target: PeerId, section: &Section<'_>) -> bool {
        let direct = self.member_mut(target).filter(|c| c.routing.route == Route::Direct);
        direct.is_some_and(|connection| connection.forwarded.push(section, 0))
    }
}
