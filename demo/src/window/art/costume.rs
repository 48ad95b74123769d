//! What tells one fighter from another.

use ggez::graphics::Color;

use super::palette::FIGHTERS;
use crate::brawl::state::Contestant;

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
