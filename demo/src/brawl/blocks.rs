//! The blocks in the middle of the arena. They are level, not objects: a shot that meets one breaks
//! it, and it comes back by itself.

use glam::Vec2;
use jostle::{Rect, Tick};
use serde::{Deserialize, Serialize};

use super::arena::{self, Ledge};
use crate::units::TICK_RATE;

pub const SIZE: Vec2 = Vec2::new(32.0, 28.0);
/// A row between the lower ledges, and level with them.
const COUNT: u8 = 3;
const FIRST: Vec2 = Vec2::new(arena::SIZE.x / 2.0 - SIZE.x * 1.5, 330.0);
/// A break is announced this many ticks ahead, so that every peer has heard by then, at round trips
/// of up to about 300 ms and by way of the arbiter. The block shakes meanwhile.
pub const WARNING: i64 = 30;
/// An impact is reported this close to its surface, in pixels, whatever the shot's radius.
const SLACK: f32 = 5.0;
const GONE_FOR: i64 = 8 * TICK_RATE;
/// A block that has come back cannot be broken for this long. Only its latest break is kept, and
/// so no shot is judged at a tick as old as the break before.
const SETTLES_FOR: i64 = TICK_RATE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block(u8);

impl Block {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..COUNT).map(Self)
    }

    /// The block whose surface a shot has ended at.
    pub fn nearest(point: Vec2) -> Option<Self> {
        let distance = |block: &Self| {
            point.distance(point.clamp(block.rect().min().into(), block.rect().max().into()))
        };
        let near = Self::all().filter(|block| distance(block) <= SLACK);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub fn rect(self) -> Rect {
        let corner = FIRST + Vec2::X * SIZE.x * f32::from(self.0);
        Rect::from_corners(corner, corner + SIZE)
    }

    /// Bodies treat it as they do a ledge.
    pub fn ledge(self) -> Ledge {
        let ([left, top], [right, _]) = (self.rect().min(), self.rect().max());
        Ledge { left, right, top }
    }
}

/// The tick of each block's latest break.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Breaks([Option<Tick>; COUNT as usize]);

impl Breaks {
    /// The ticks since the block broke, which are negative while it shakes.
    pub fn age(&self, block: Block, now: Tick) -> Option<i64> {
        self.0.get(usize::from(block.0))?.map(|broke| now - broke)
    }

    pub fn stands(&self, block: Block, tick: Tick) -> bool {
        self.age(block, tick).is_none_or(|age| !(0..GONE_FOR).contains(&age))
    }

    pub fn can_break(&self, block: Block, tick: Tick) -> bool {
        self.age(block, tick).is_none_or(|age| age >= GONE_FOR + SETTLES_FOR)
    }

    /// Of two shots that break a block together, the first to be announced counts.
    pub fn record(&mut self, block: Block, tick: Tick) {
        if self.can_break(block, tick)
            && let Some(latest) = self.0.get_mut(usize::from(block.0))
        {
            *latest = Some(tick);
        }
    }
}
