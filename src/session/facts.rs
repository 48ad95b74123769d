//! Turns the arbiter's decrees into facts, and applies them to the match state.
//!
//! Every peer carries out the same decrees in the same order. A fact is applied as its decree is,
//! and not when the game reads of it, so a welcome always holds the state as of its joiner's entry.

use super::Session;
use super::event::Event;
use crate::codec::{Malformed, decode};
use crate::game::{Fact, Game, Start};
use crate::roster::output::Announcement;
use crate::values::{Departure, PeerId, Prize};

impl<G: Game> Session<G> {
    pub(super) fn apply_announcement(
        &mut self,
        announcement: Announcement,
    ) -> Result<(), Malformed> {
        let Announcement { from, message: bytes, tick, before_start } = announcement;
        let message: G::Message = decode(&bytes)?;
        let player = self.player_id(from).ok_or(Malformed)?;
        let fact = Fact::Announced { from, player, message: message.clone(), tick, before_start };
        self.state.apply(fact);

        let event = Event::Announced { from, message };
        self.reveal_for(&event);
        self.events.push_sized(event, bytes.len());
        Ok(())
    }

    pub(super) fn apply_start(&mut self, start: Start) {
        self.state.apply(Fact::Starting(start));
        self.countdown = Some(start);
        self.events.push(Event::Starting(start));
    }

    pub(super) fn apply_grant(&mut self, prize: Prize, winner: PeerId) {
        if let Some(player) = self.player_id(winner) {
            self.state.apply(Fact::Granted { prize, winner, player });
        }
        self.events.push(Event::Granted { prize, winner });
    }

    pub(super) fn apply_join(&mut self, peer: PeerId) {
        if let Some(player) = self.player_id(peer) {
            let data = self.join_data(peer).unwrap_or_default().to_vec();
            let spectator = self.is_spectator(peer);
            self.state.apply(Fact::Joined { peer, player, data, spectator });
        }
    }

    pub(super) fn apply_departure(&mut self, peer: PeerId, reason: Departure) {
        if let Some(player) = self.player_id(peer) {
            self.state.apply(Fact::Left { peer, player, reason });
        }
    }

    pub(super) fn apply_save(&mut self, save: &[u8]) -> Result<(), Malformed> {
        self.state.load(save)?;
        if self.is_arbiter() {
            // A save can be as large as a welcome, and must not crowd out the objects' states.
            self.holdback.peers().into_iter().for_each(|peer| self.mesh.mark_welcome(peer));
        }
        self.events.push(Event::MatchLoaded);
        Ok(())
    }
}
