//! The level as it is in one tick: the arena, and the blocks that stand.

use jostle::{Level, Surface, Tick};

use super::Net;
use super::arena::{LEDGES, LEVEL, Ledge};
use super::blocks::{Block, Breaks};

#[derive(Clone, Copy, Debug, Default)]
pub struct Terrain {
    now: Tick,
    blocks: Breaks,
}

impl Terrain {
    pub fn of(net: &Net) -> Self {
        Self { now: net.current_tick(), blocks: net.match_state().blocks() }
    }

    fn standing(&self, tick: Tick) -> impl Iterator<Item = Block> {
        Block::all().filter(move |&block| self.blocks.stands(block, tick))
    }

    /// All that a body can land on, but for the floor and what moves.
    pub fn ledges(&self) -> impl Iterator<Item = Ledge> {
        LEDGES.into_iter().chain(self.standing(self.now).map(Block::ledge))
    }
}

impl Level for Terrain {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let blocks: Vec<_> = self.standing(tick).map(Block::rect).collect();
        let surfaces =
            LEVEL.trace_at(tick, from, to).into_iter().chain(blocks.trace_at(tick, from, to));
        surfaces.min_by(|a, b| a.fraction().total_cmp(&b.fraction()))
    }
}
