//! What tells one fighter from another.

use std::collections::BTreeMap;

use ggez::graphics::Color;
use jostle::PeerId;

use super::palette::FIGHTERS;
use crate::brawl::name::Name;
use crate::brawl::state::{Contestant, LocalPlayer};

/// A name, a colour and a headdress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costume(pub(super) usize);

impl Costume {
    pub fn nth(number: u32) -> Self {
        Self(number as usize % FIGHTERS.len())
    }

    pub fn of(Contestant { peer, player }: Contestant) -> Self {
        Self::nth(player.slot(peer))
    }

    pub fn name(self) -> &'static str {
        FIGHTERS[self.0].0
    }

    pub fn colour(self) -> Color {
        FIGHTERS[self.0].1
    }
}

/// A peer's name is that of its first player. One with no name is called after its costume.
pub fn name_of(who: Contestant, names: &BTreeMap<PeerId, Name>) -> String {
    let given = names.get(&who.peer).filter(|_| who.player == LocalPlayer::First);
    given.map_or(Costume::of(who).name().into(), Name::to_string)
}
