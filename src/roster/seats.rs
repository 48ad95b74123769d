//! Who has been in the match and may come back, and who may not.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::identity::{PlayerId, Profile};
use crate::transport::address::Address;
use crate::values::{Limit, PeerId};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FormerPlayer {
    player: PlayerId,
    peer: PeerId,
    /// Until when it is expected back. A player then gets into a closed match without screening.
    expected_until: Option<Tick>,
    spectator: bool,
    /// Whether its seat is kept from others for that long. A player whose key was not stored is
    /// likely to come back with another, and would find the match full of its own seat.
    holds_seat: bool,
}

impl FormerPlayer {
    fn is_expected(&self, tick: Tick) -> bool {
        self.expected_until > Some(tick)
    }
}

/// A key is easily replaced, so a ban names the machine as well.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ban {
    pub(crate) peer: PeerId,
    pub(crate) player: PlayerId,
    pub(super) host: Option<Address>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Seats {
    /// In order of leaving.
    former: VecDeque<FormerPlayer>,
    pub(crate) bans: Vec<Ban>,
}

impl Seats {
    pub(super) fn remember(
        &mut self,
        profile: &Profile,
        peer: PeerId,
        expected_until: Option<Tick>,
    ) {
        if self.former.len() >= Limit::FormerPlayers.max() {
            // Seats are few, so this never takes one that is still held.
            let claim = |former: &FormerPlayer| (former.holds_seat, former.expected_until);
            let weakest = (0..self.former.len()).min_by_key(|&index| claim(&self.former[index]));
            self.former.remove(weakest.unwrap_or(0));
        }
        self.former.push_back(FormerPlayer {
            player: profile.player,
            peer,
            expected_until,
            spectator: profile.spectator,
            holds_seat: profile.key_is_stored && !profile.spectator && expected_until.is_some(),
        });
    }

    /// Forgets a player that is back, and gives the id that it had.
    pub(super) fn recall(&mut self, player: PlayerId) -> Option<PeerId> {
        let index = self.former.iter().position(|former| former.player == player)?;
        self.former.remove(index).map(|former| former.peer)
    }

    pub(super) fn player_of(&self, peer: PeerId) -> Option<PlayerId> {
        self.former.iter().find(|former| former.peer == peer).map(|former| former.player)
    }

    pub(super) fn knows(&self, player: PlayerId) -> bool {
        self.former.iter().any(|former| former.player == player)
    }

    /// The players whose seats are held in this tick, with the ids that they had.
    pub(crate) fn held(&self, tick: Tick) -> impl Iterator<Item = (PeerId, PlayerId)> {
        (self.former.iter())
            .filter(move |former| former.holds_seat && former.is_expected(tick))
            .map(|former| (former.peer, former.player))
    }

    pub(super) fn expects(&self, player: PlayerId, tick: Tick) -> bool {
        (self.former.iter().filter(|former| !former.spectator))
            .any(|former| former.player == player && former.is_expected(tick))
    }

    /// Whether the player that was `peer` is still expected back.
    pub(crate) fn awaits(&self, peer: PeerId, tick: Tick) -> bool {
        self.former.iter().any(|former| former.peer == peer && former.is_expected(tick))
    }

    /// The former peers that are banned, oldest first, and who they are.
    pub(crate) fn banned(&self) -> impl Iterator<Item = (PeerId, PlayerId)> {
        self.bans.iter().map(|ban| (ban.peer, ban.player))
    }

    pub(super) fn bans_player(&self, player: PlayerId) -> bool {
        self.bans.iter().any(|ban| ban.player == player)
    }

    /// Whether a banned player called from the same machine as `address`.
    pub(super) fn bans_host(&self, address: &Address) -> bool {
        let host = Some(address.host());
        self.bans.iter().any(|ban| ban.host == host)
    }

    /// Gives up the seat that is held for a former peer.
    pub(super) fn release(&mut self, peer: PeerId) {
        for former in self.former.iter_mut().filter(|former| former.peer == peer) {
            former.expected_until = None;
            former.holds_seat = false;
        }
    }
}
