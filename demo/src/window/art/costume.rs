//! What tells one fighter from another.

use std::collections::BTreeMap;

use ggez::graphics::Color;
use jostle::{PeerId, Picture};

use super::palette::FIGHTERS;
use crate::brawl::name::Name;
use crate::brawl::state::{Contestant, LocalPlayer};
use crate::brawl::{self, Brawl};

/// A name, a colour and a headdress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costume(pub(super) usize);

impl Costume {
    pub fn nth(number: u32) -> Self {
        Self(number as usize % FIGHTERS.len())
    }

    pub fn name(self) -> &'static str {
        FIGHTERS[self.0].0
    }

    pub fn colour(self) -> Color {
        FIGHTERS[self.0].1
    }
}

/// What each player is called, and what it wears.
#[derive(Clone, Debug, Default)]
pub struct Cast {
    names: BTreeMap<PeerId, Name>,
    first_ids: BTreeMap<PeerId, PeerId>,
}

impl Cast {
    pub fn of(net: &impl Picture<Brawl>) -> Self {
        let mut cast = Self::default();
        cast.extend(net);
        cast
    }

    /// Adds the players that are in the match now.
    pub fn extend(&mut self, net: &impl Picture<Brawl>) {
        self.names.extend(brawl::names(net));
        self.first_ids.extend(net.match_state().first_ids());
    }

    pub fn costume(&self, Contestant { peer, player }: Contestant) -> Costume {
        Costume::nth(player.slot(*self.first_ids.get(&peer).unwrap_or(&peer)))
    }

    /// A peer's name is that of its first player. One with no name is called after its costume.
    pub fn name(&self, who: Contestant) -> String {
        let given = self.names.get(&who.peer).filter(|_| who.player == LocalPlayer::First);
        given.map_or(self.costume(who).name().into(), Name::to_string)
    }
}
