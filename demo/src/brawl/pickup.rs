//! The health pack. It is no object: its place is fixed, and the clock and the last grant say
//! whether it is there, so every peer agrees, late joiners too.

use glam::Vec2;
use jostle::{Picture, Prize, Rect};

use super::Brawl;
use super::arena::TOP_LEDGE;
use super::health::Health;
use crate::units::{BODY, TICK_RATE};

pub const CENTRE: Vec2 = Vec2::new((TOP_LEDGE.left + TOP_LEDGE.right) / 2.0, TOP_LEDGE.top - 44.0);
pub const HEALS: Health = Health(50);
const ITEM: u16 = 0;
const SIZE: Vec2 = Vec2::splat(22.0);
/// How often a new one appears, in ticks.
const PERIOD: i64 = 15 * TICK_RATE;

/// The pack that is there to be claimed, if one is.
pub fn on_offer(net: &impl Picture<Brawl>) -> Option<Prize> {
    let round = u32::try_from(net.current_tick().number() / PERIOD).ok()?;
    let taken = net.last_grant(ITEM).is_some_and(|(prize, _)| prize.round() >= round);
    (!taken).then_some(Prize::new(ITEM, round))
}

pub fn is_touched_from(centre: Vec2) -> bool {
    Rect::new(CENTRE, SIZE).overlaps(&Rect::new(centre, BODY))
}
