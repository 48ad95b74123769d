//! What tells one fighter from another.

use ggez::graphics::Color;
use jostle::ObjectId;

use super::palette::FIGHTERS;
use crate::brawl::state::LocalPlayer;

/// A name, a colour and a headdress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costume(pub(super) usize);

impl Costume {
    pub fn nth(number: u32) -> Self {
        Self(number as usize % FIGHTERS.len())
    }

    pub fn of(fighter: ObjectId, player: LocalPlayer) -> Self {
        Self::nth(player.slot(fighter.creator()))
    }

    pub fn name(self) -> &'static str {
        FIGHTERS[self.0].0
    }

    pub fn colour(self) -> Color {
        FIGHTERS[self.0].1
    }
}
