//! Finds the objects that are drawn near a box.

use std::sync::Arc;

use glam::Vec2;

use super::grid::{Grid, ObjectIds};
use crate::config::Config;
use crate::object::entity::Entity;
use crate::object::store::Store;
use crate::values::Rect;

/// Up to this many objects, trying each is faster than keeping a grid.
const FEW: usize = 12;
/// The side of a grid cell in default pixels: a few bodies wide, so that most lie in one cell.
const CELL_SIZE: f32 = 128.0;

pub(in crate::object) struct BroadPhase {
    config: Arc<Config>,
    /// How far any pose's hitboxes reach from the centre.
    pose_reach: Vec2,
    grid: Option<Grid>,
}

impl BroadPhase {
    pub(super) fn new(config: Arc<Config>) -> Self {
        let hitboxes = config.poses.values().flatten();
        let reaches = hitboxes.map(|(_, rect)| rect.centre.abs() + rect.half);
        Self { pose_reach: reaches.fold(Vec2::ZERO, Vec2::max), config, grid: None }
    }

    /// At least the objects that can be touched or hit in `area` in this tick, in order of id.
    pub(crate) fn near(&self, store: &Store, area: Rect) -> ObjectIds {
        let mut found = ObjectIds::new();
        if self.config.wrap.is_on() {
            self.config
                .wrap
                .copies(area)
                .into_iter()
                .for_each(|copy| self.search(store, copy, &mut found));
            found.sort_unstable();
            found.dedup();
        } else {
            self.search(store, area, &mut found);
        }
        found
    }

    fn search(&self, store: &Store, area: Rect, found: &mut ObjectIds) {
        match self.grid.as_ref().map(|grid| (grid, grid.cells(area))) {
            Some((grid, cells)) if cells.count() <= store.ids.len() as i64 => {
                grid.search(cells, found)
            }
            _ => {
                let step = self.config.step;
                let area = area.grown(self.config.step.pixels(1.0));
                let close = |e: &&Entity| {
                    e.is_drawn() && e.seen.bounds(self.pose_reach, step).overlaps(&area)
                };
                store.entities.iter().filter(close).for_each(|entity| found.push(entity.id));
            }
        }
    }

    /// Files an object where it is now drawn.
    pub(crate) fn file(&mut self, entity: &mut Entity) {
        let Some(grid) = &mut self.grid else { return };
        let cells = grid.cells(entity.seen.bounds(self.pose_reach, self.config.step));
        let cells = entity.is_drawn().then_some(cells);
        grid.place(entity.id, &mut entity.drawing.cells, cells);
    }

    pub(crate) fn remove(&mut self, entity: &mut Entity) {
        if let Some(grid) = &mut self.grid {
            grid.place(entity.id, &mut entity.drawing.cells, None);
        }
    }

    /// Starts to keep a grid, once there are enough objects for one to pay.
    pub(crate) fn grow(&mut self, store: &mut Store) {
        if self.grid.is_none() && store.entities.len() > FEW {
            self.grid = Some(Grid::new(self.config.step.pixels(CELL_SIZE)));
            store.entities.iter_mut().for_each(|entity| self.file(entity));
        }
    }
}
