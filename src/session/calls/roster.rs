//! Who is in the match, and what its members ask of the arbiter.

use crate::game::{Game, Start};
use crate::mesh::stats::{PeerStats, Stats};
use crate::roster::Roster;
use crate::roster::ledger::{Change, Ledger};
use crate::session::Session;
use crate::session::parts::Parts;
use crate::transport::address::Address;
use crate::values::{Error, PeerId, Prize};

/// # The match
impl<G: Game> Session<G> {
    /// This peer's id, from joining until it says goodbye, which is some time into
    /// [`leave`](Self::leave). Events may still be unread then.
    pub fn me(&self) -> Option<PeerId> {
        self.parts.roster.as_ref().map(Roster::me)
    }

    /// Everyone in the match, this peer included, in order of joining.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.parts.ledger().into_iter().flat_map(|ledger| ledger.members.keys().copied())
    }

    /// The peer that keeps the clock and the roster: the host, until it leaves or falls silent, and
    /// then the next peer in order of joining.
    pub fn arbiter(&self) -> Option<PeerId> {
        self.parts.ledger().map(Ledger::arbiter)
    }

    /// Whether this peer is the arbiter.
    pub fn is_arbiter(&self) -> bool {
        self.parts.roster.as_ref().is_some_and(Roster::is_arbiter)
    }

    /// Says whether this peer is ready. Once all players are, the countdown begins. Being
    /// unready again does not stop it.
    ///
    /// A start makes everyone unready. A game may call this in every frame: a `true` that it has kept
    /// saying since before a start does not count for the next one.
    ///
    /// # Errors
    ///
    /// Only those of [any call that changes the match](Self#before-and-after-the-match).
    pub fn set_ready(&mut self, ready: bool) -> Result<(), Error> {
        self.act(|parts| parts.queueing()?.change(Change::Ready(ready)))
    }

    /// Whether a peer is ready.
    pub fn is_ready(&self, peer: PeerId) -> bool {
        self.parts.ledger().is_some_and(|ledger| ledger.is_ready(peer))
    }

    /// The latest start that has been agreed. Play once [`tick`](Self::tick) has reached or passed
    /// its tick, and every peer begins together.
    pub fn start(&self) -> Option<Start> {
        self.parts.ledger()?.start
    }

    /// Whether the match takes joiners.
    pub fn is_open(&self) -> bool {
        self.parts.ledger().is_some_and(|ledger| ledger.open)
    }

    /// Opens the match to joiners, or closes it. Only the arbiter may.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer.
    pub fn set_open(&mut self, open: bool) -> Result<(), Error> {
        self.act(|parts| parts.decreeing()?.set_open(open))
    }

    /// Claims a prize in this tick. The arbiter waits about as long as the slowest peer's claim
    /// would take, and grants the earliest. Claiming again in the meantime changes nothing.
    /// Check [`last_grant`](Self::last_grant) first: each claim to a prize that another has won is
    /// denied again.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if 1,024 requests already wait for the arbiter.
    pub fn claim(&mut self, prize: Prize) -> Result<(), Error> {
        self.act(|parts| parts.queueing()?.claim(prize))
    }

    /// The latest round of an item that has been granted, and its winner.
    pub fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)> {
        self.parts.ledger()?.last_grant(item)
    }

    /// Totals for the whole session.
    pub fn stats(&self) -> Stats {
        stats(&self.parts)
    }

    /// The address at which another peer was last heard, or was said to be if it is forwarded.
    pub fn peer_address(&self, peer: PeerId) -> Option<&Address> {
        self.parts.mesh.address(peer)
    }

    /// Measurements of the link to another peer.
    pub fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        peer_stats(&self.parts, peer)
    }
}

fn stats<G: Game>(parts: &Parts<G>) -> Stats {
    Stats {
        shots_rejected: parts.combat.rejected(),
        ticks_skipped: parts.clock.skipped(),
        calls_ignored: parts.calls_ignored,
        ..parts.mesh.stats()
    }
}

fn peer_stats<G: Game>(parts: &Parts<G>, peer: PeerId) -> Option<PeerStats> {
    let view_delay = parts.config.rate.duration(parts.objects.view_delay(peer));
    Some(PeerStats { view_delay, ..parts.mesh.peer_stats(peer)? })
}
