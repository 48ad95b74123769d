//! Turns the arbiter's decrees into facts, and applies them to the match state.
//!
//! Every peer carries out the same decrees in the same order. A fact is applied as its decree is,
//! and not when the game reads of it, so a welcome always holds the state as of its joiner's entry.

use super::profiles::Profiles;
use super::state::MatchState;
use crate::codec::{Malformed, decode};
use crate::game::{Fact, Game, Start};
use crate::identity::Profile;
use crate::roster::output::Announcement;
use crate::values::{Departure, PeerId, Prize};

pub(crate) struct Facts<'a, G: Game> {
    pub(crate) state: &'a mut MatchState<G>,
    pub(crate) profiles: &'a Profiles,
}

impl<G: Game> Facts<'_, G> {
    /// Returns the game's message.
    pub(crate) fn announced(self, announcement: &Announcement) -> Result<G::Message, Malformed> {
        let Announcement { from, tick, before_start, .. } = *announcement;
        let message: G::Message = decode(&announcement.message)?;
        let player = self.profiles.get(from).ok_or(Malformed)?.player;
        let fact = Fact::Announced { from, player, message: message.clone(), tick, before_start };
        self.state.apply(fact);
        Ok(message)
    }

    pub(crate) fn starting(self, start: Start) {
        self.state.apply(Fact::Starting(start));
    }

    pub(crate) fn granted(self, prize: Prize, winner: PeerId) {
        if let Some(&Profile { player, .. }) = self.profiles.get(winner) {
            self.state.apply(Fact::Granted { prize, winner, player });
        }
    }

    pub(crate) fn joined(self, peer: PeerId) {
        if let Some(&Profile { player, ref data, spectator, .. }) = self.profiles.get(peer) {
            self.state.apply(Fact::Joined { peer, player, data: data.to_vec(), spectator });
        }
    }

    pub(crate) fn left(self, peer: PeerId, reason: Departure) {
        if let Some(&Profile { player, .. }) = self.profiles.get(peer) {
            self.state.apply(Fact::Left { peer, player, reason });
        }
    }
}
