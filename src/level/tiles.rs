//! A level that is a grid of tiles.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::Vec2;

use super::boxes::{FirstBox, ROUNDING};
use super::{Level, Surface};
use crate::clock::Tick;
use crate::values::{Error, Rect, Up, vector};

/// The most tiles in a map: 8,192 by 8,192, in 64 MB.
const MOST_TILES: u64 = 1 << 26;
/// How many of its changes a tile remembers. Shots look back for a second or so.
const CHANGES_KEPT: usize = 64;
/// A trace also tries the tiles within this share of a tile of its line, which it may graze.
const MARGIN: f32 = 0.01;

/// What a tile of a [`TileMap`] does to shots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tile {
    /// They pass through.
    #[default]
    Empty,
    /// It stops them from every side.
    Solid,
    /// Its top stops those that come from above, as a platform that is jumped through does.
    OneWay,
}

/// One byte, so that as much of a large map as possible stays in the processor's cache.
#[derive(Clone, Copy, Debug)]
enum Cell {
    Fixed(Tile),
    Changing,
}

/// A [`Level`] of equal tiles, which the game fills from its own map. A trace costs by its length,
/// whatever the size of the map, and everything outside the map is empty.
///
/// A cell is `[column, row]`, counted from the corner with the lowest x and y.
///
/// ```
/// # use jostle::{Level, Rect, Tick, Tile, TileMap};
/// let mut map = TileMap::new(Rect::from_corners([0.0, 0.0], [640.0, 480.0]), 40, 30)?;
/// map.set([10, 5], Tile::Solid)?;
/// map.set_from(Tick::new(600), [10, 5], Tile::Empty)?;
/// assert!(map.trace_at(Tick::new(599), [0.0, 88.0], [640.0, 88.0]).is_some());
/// assert!(map.trace_at(Tick::new(600), [0.0, 88.0], [640.0, 88.0]).is_none());
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TileMap {
    corner: Vec2,
    tile_size: Vec2,
    counts: [u32; 2],
    /// The sign of y that points up.
    up: f32,
    cells: Vec<Cell>,
    /// By cell, in order of tick. The first also holds for all the time before it.
    changes: BTreeMap<usize, Vec<(Tick, Tile)>>,
}

/// Earlier than every change.
const FIRST: Tick = Tick::new(i64::MIN);

impl TileMap {
    /// An empty map that divides `area` into this many columns and rows: at most 2²⁶ tiles.
    pub fn new(area: Rect, columns: u32, rows: u32) -> Result<Self, Error> {
        let count = u64::from(columns) * u64::from(rows);
        let tile_size = vector(area.size()) / Vec2::new(columns as f32, rows as f32);
        if !(vector(area.min()).is_finite() && vector(area.size()).is_finite()) {
            return Err(Error::NotFinite { what: "a tile map's area" });
        } else if count == 0 || tile_size.min_element() < f32::MIN_POSITIVE {
            return Err(Error::NotPositive { what: "a tile map's size" });
        } else if count > MOST_TILES {
            let what = "the number of tiles";
            return Err(Error::OutOfRange { what, value: count as f32, max: MOST_TILES as f32 });
        }
        Ok(Self {
            corner: area.min().into(),
            tile_size,
            counts: [columns, rows],
            up: -1.0,
            cells: vec![Cell::Fixed(Tile::Empty); count as usize],
            changes: BTreeMap::new(),
        })
    }

    /// Says which way is up, which decides the top of a one-way tile. By default it is negative y.
    #[must_use]
    pub fn up(self, up: Up) -> Self {
        Self { up: up.sign(), ..self }
    }

    /// The cell that holds a point, if the map does.
    pub fn cell_at(&self, point: impl Into<[f32; 2]>) -> Option<[u32; 2]> {
        let place = (vector(point) - self.corner) / self.tile_size;
        let cell = place.to_array().map(|part| part as u32);
        (place.cmpge(Vec2::ZERO).all() && self.index(cell).is_ok()).then_some(cell)
    }

    /// What a cell holds in `tick`.
    pub fn get_at(&self, tick: Tick, cell: [u32; 2]) -> Tile {
        let Ok(index) = self.index(cell) else { return Tile::Empty };
        match self.cells[index] {
            Cell::Fixed(tile) => tile,
            Cell::Changing => {
                let changes = &self.changes[&index];
                changes.iter().rfind(|(from, _)| *from <= tick).unwrap_or(&changes[0]).1
            }
        }
    }

    /// Fills a cell for all time, as when the map is loaded.
    pub fn set(&mut self, cell: [u32; 2], tile: Tile) -> Result<(), Error> {
        let index = self.index(cell)?;
        self.cells[index] = Cell::Fixed(tile);
        self.changes.remove(&index);
        Ok(())
    }

    /// Changes a cell from `tick` on, which may be in the past or the future. Every peer must make
    /// the same changes, in any order. Of two for one cell and tick, the more solid holds.
    pub fn set_from(&mut self, tick: Tick, cell: [u32; 2], tile: Tile) -> Result<(), Error> {
        let index = self.index(cell)?;
        let changes = self.changes.entry(index).or_default();
        if let Cell::Fixed(before) = std::mem::replace(&mut self.cells[index], Cell::Changing) {
            changes.push((FIRST, before));
        }
        changes.push((tick, tile));
        changes.sort_by_key(|&(tick, tile)| (tick, tile == Tile::Solid, tile == Tile::OneWay));

        if changes.len() > CHANGES_KEPT {
            changes.remove(0);
        }
        Ok(())
    }

    fn index(&self, [column, row]: [u32; 2]) -> Result<usize, Error> {
        let [columns, rows] = self.counts;
        let outside = |what, value: u32, count: u32| {
            Err(Error::OutOfRange { what, value: value as f32, max: (count - 1) as f32 })
        };
        match (column < columns, row < rows) {
            (true, true) => Ok(row as usize * columns as usize + column as usize),
            (false, _) => outside("a tile's column", column, columns),
            (_, false) => outside("a tile's row", row, rows),
        }
    }

    /// A cell's corners with the lowest and the highest coordinates.
    fn corners(&self, cell: [u32; 2]) -> [Vec2; 2] {
        let place = Vec2::from(cell.map(|part| part as f32));
        [place, place + 1.0].map(|place| self.corner + place * self.tile_size)
    }

    /// The columns or rows between two places, which are counted in tiles.
    fn span(&self, axis: usize, [a, b]: [f32; 2], margin: f32) -> Option<RangeInclusive<u32>> {
        let low = a.min(b) - margin;
        let high = a.max(b) + margin;
        (high >= 0.0).then(|| low as u32..=(high as u32).min(self.counts[axis] - 1))
    }

    /// Where a segment comes down on a one-way tile.
    fn landing(&self, cell: [u32; 2], from: Vec2, to: Vec2, slack: f32) -> Option<Surface> {
        let [min, max] = self.corners(cell);
        let top = if self.up > 0.0 { max.y } else { min.y };
        let [before, after] = [from, to].map(|end| (end.y - top) * self.up);
        let fraction = before / (before - after);
        let x = from.x + (to.x - from.x) * fraction;
        (before >= 0.0 && after <= 0.0 && (min.x - slack..=max.x + slack).contains(&x))
            .then(|| Surface::new(fraction, [0.0, self.up]))
    }

    /// At the very corner of a tile, the face that was entered may be one that a neighbour hides.
    fn open_face(&self, tick: Tick, cell: [u32; 2], normal: Vec2, path: Vec2) -> Vec2 {
        let is_open = |normal: Vec2| {
            let next = [0, 1].map(|axis| cell[axis].wrapping_add_signed(normal[axis] as i32));
            self.get_at(tick, next) != Tile::Solid
        };
        let other = -normal.perp().abs() * path.signum();
        if !is_open(normal) && other.dot(path) < 0.0 && is_open(other) { other } else { normal }
    }
}

impl Level for TileMap {
    /// Walks the strips of tiles across the segment's longer axis, up to the first that stops it.
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let from = Vec2::from(from);
        let to = Vec2::from(to);
        let [start, end] = [from, to].map(|point| (point - self.corner) / self.tile_size);
        let path = Some(end - start).filter(|path| path.is_finite())?;
        let slack = ROUNDING * from.abs().max(to.abs()).max(self.corner.abs()).max_element();
        let margin = MARGIN + slack / self.tile_size.min_element();
        let (along, across) = if path.x.abs() >= path.y.abs() { (0, 1) } else { (1, 0) };
        let mut strips = self.span(along, [start[along], end[along]], margin)?;
        let mut solid = FirstBox::new();
        let mut landing = None::<Surface>;
        while let Some(strip) = if path[along] < 0.0 { strips.next_back() } else { strips.next() } {
            let edges = [strip as f32 - margin, strip as f32 + 1.0 + margin];
            let [a, b] = edges.map(|edge| (edge - start[along]) / path[along]);
            let [enter, leave] = [a.min(b).max(0.0), a.max(b).min(1.0)];
            let stops = [solid.entry().map(|entry| entry.0), landing.map(|top| top.fraction)];
            if stops.into_iter().flatten().any(|fraction| fraction < enter) {
                break;
            }
            solid.pass(enter);
            let ends = [enter, leave].map(|fraction| start[across] + path[across] * fraction);
            for other in self.span(across, ends, margin).into_iter().flatten() {
                let cell = if along == 0 { [strip, other] } else { [other, strip] };
                match self.get_at(tick, cell) {
                    Tile::Empty => {}
                    Tile::Solid => {
                        let [min, max] = self.corners(cell);
                        solid.offer(Rect::from_corners(min, max), from, to, cell);
                    }
                    Tile::OneWay => landing = landing.or(self.landing(cell, from, to, slack)),
                }
            }
        }
        let wall = solid.entry().map(|(fraction, normal, cell)| Surface {
            fraction,
            normal: self.open_face(tick, cell, normal, path),
        });
        wall.into_iter().chain(landing).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }
}
