//! Who has been in the match and may come back, and who may not.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::transport::address::Address;
use crate::values::{Limit, PeerId, PlayerId, Tick};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FormerPlayer {
    player: PlayerId,
    peer: PeerId,
    /// Until when its seat is held.
    held_until: Option<Tick>,
}

/// A key is easily replaced, so a ban names the machine as well.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ban {
    pub(crate) peer: PeerId,
    pub(crate) player: Option<PlayerId>,
    pub(super) host: Option<Address>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Seats {
    /// In order of leaving.
    former: VecDeque<FormerPlayer>,
    pub(crate) bans: Vec<Ban>,
}

impl Seats {
    pub(super) fn remember(&mut self, player: PlayerId, peer: PeerId, held_until: Option<Tick>) {
        if self.former.len() >= Limit::FormerPlayers.max() {
            // Seats are few, so this never takes one that is still held.
            let soonest = (0..self.former.len()).min_by_key(|&index| self.former[index].held_until);
            self.former.remove(soonest.unwrap_or(0));
        }
        self.former.push_back(FormerPlayer { player, peer, held_until });
    }

    /// Forgets a player that is back, and gives the id that it had.
    pub(super) fn recall(&mut self, player: PlayerId) -> Option<PeerId> {
        let index = self.former.iter().position(|former| former.player == player)?;
        self.former.remove(index).map(|former| former.peer)
    }

    pub(super) fn knows(&self, player: PlayerId) -> bool {
        self.former.iter().any(|former| former.player == player)
    }

    /// The players whose seats are held in this tick, with the ids that they had.
    pub(crate) fn held(&self, tick: Tick) -> impl Iterator<Item = (PeerId, PlayerId)> {
        self.former.iter().filter(move |f| f.held_until > Some(tick)).map(|f| (f.peer, f.player))
    }

    /// A player that the match knows is not shut out for sharing a machine with a banned one.
    pub(super) fn is_banned(
        &self,
        player: Option<PlayerId>,
        known: bool,
        address: &Address,
    ) -> bool {
        let host = Some(address.host());
        self.bans
            .iter()
            .any(|ban| (player.is_some() && ban.player == player) || (!known && ban.host == host))
    }

    /// Gives up the seat that is held for a former peer.
    pub(super) fn release(&mut self, peer: PeerId) {
        self.former.iter_mut().filter(|f| f.peer == peer).for_each(|f| f.held_until = None);
    }
}
