//! Who is in the match, and what its members ask of the arbiter.

use crate::config::Settings;
use crate::game::{Game, Start};
use crate::mesh::stats::{PeerStats, Stats};
use crate::roster::Roster;
use crate::roster::ledger::{Change, Ledger};
use crate::session::Session;
use crate::transport::address::Address;
use crate::values::{Error, PeerId, Prize};

/// # The match
impl<G: Game> Session<G> {
    pub(super) fn ledger(&self) -> Option<&Ledger> {
        self.roster.as_ref().map(Roster::ledger)
    }

    pub(in crate::session) fn settings(&self) -> Settings {
        self.ledger().map_or(self.config.settings, |ledger| ledger.settings)
    }

    pub(super) fn check_peer(&self, peer: PeerId) -> Result<(), Error> {
        let other = self.me() != Some(peer) && self.ledger().is_some_and(|ledger| ledger.has(peer));
        if other { Ok(()) } else { Err(Error::UnknownPeer(peer)) }
    }

    /// Whether another peer has left, perhaps before the game could read of it. The call that asks
    /// must then do nothing.
    pub(super) fn has_left(&mut self, peer: PeerId) -> Result<bool, Error> {
        if self.ledger().is_some_and(|ledger| ledger.has_left(peer)) {
            self.calls_ignored += 1;
            return Ok(true);
        }
        self.check_peer(peer).map(|()| false)
    }

    /// Changes how the whole match is played, which only the arbiter may.
    pub(super) fn change_rules(&mut self, change: Change) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.arbitrating()?;
        self.change(change)
    }

    pub(super) fn change(&mut self, change: Change) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.route(|session| session.queueing()?.change(change))
    }

    pub(super) fn arbitrating(&mut self) -> Result<&mut Roster, Error> {
        Some(self.playing()?).filter(|roster| roster.is_arbiter()).ok_or(Error::NotArbiter)
    }

    /// This peer's id, from joining until it says goodbye, which is some time into
    /// [`leave`](Self::leave). Events may still be unread then.
    pub fn me(&self) -> Option<PeerId> {
        self.roster.as_ref().map(Roster::me)
    }

    /// Everyone in the match, this peer included, in order of joining.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.ledger().into_iter().flat_map(|ledger| ledger.members.keys().copied())
    }

    /// The peer that keeps the clock and the roster: the host, then the longest-standing peer.
    pub fn arbiter(&self) -> Option<PeerId> {
        self.ledger().map(Ledger::arbiter)
    }

    /// Whether this peer is the arbiter.
    pub fn is_arbiter(&self) -> bool {
        self.roster.as_ref().is_some_and(Roster::is_arbiter)
    }

    /// Says whether this peer is ready. Once all players are, the countdown begins. Being
    /// unready again does not stop it, and nor does a peer that leaves.
    pub fn set_ready(&mut self, ready: bool) -> Result<(), Error> {
        self.change(Change::Ready(ready))
    }

    /// Whether a peer is ready.
    pub fn is_ready(&self, peer: PeerId) -> bool {
        self.ledger()
            .and_then(|ledger| ledger.members.get(&peer))
            .is_some_and(|member| member.ready)
    }

    /// The latest start that has been agreed. Play once [`tick`](Self::tick) has reached or passed
    /// its tick, and every peer begins together.
    pub fn start(&self) -> Option<Start> {
        self.ledger()?.start
    }

    /// Whether the match takes joiners.
    pub fn is_open(&self) -> bool {
        self.ledger().is_some_and(|ledger| ledger.open)
    }

    /// Opens the match to joiners, or closes it. Only the arbiter may.
    pub fn set_open(&mut self, open: bool) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?;
        self.route(|session| session.arbitrating().map(|roster| roster.set_open(open)))
    }

    /// Claims a prize in this tick. The arbiter waits about as long as the slowest peer's claim
    /// would take, and grants the earliest. Claiming again in the meantime changes nothing.
    /// Check [`last_grant`](Self::last_grant) first: each claim to a prize that another has won is
    /// denied again.
    pub fn claim(&mut self, prize: Prize) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.route(|session| session.queueing()?.claim(prize))
    }

    /// The latest round of an item that has been granted, and its winner.
    pub fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)> {
        self.ledger()?.last_grant(item)
    }

    /// Totals for the whole session.
    pub fn stats(&self) -> Stats {
        Stats {
            shots_rejected: self.combat.rejected(),
            ticks_skipped: self.clock.skipped(),
            calls_ignored: self.calls_ignored,
            ..self.mesh.stats()
        }
    }

    /// The address at which another peer was last heard, or was said to be if it is forwarded.
    pub fn peer_address(&self, peer: PeerId) -> Option<&Address> {
        self.mesh.address(peer)
    }

    /// Measurements of the link to another peer.
    pub fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        let view_delay = self.config.rate.duration(self.objects.view_delay(peer));
        Some(PeerStats { view_delay, ..self.mesh.peer_stats(peer)? })
    }
}
