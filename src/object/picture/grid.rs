//! The broad phase: a hashed grid that finds the objects near a box.

use smallvec::SmallVec;

use crate::values::{ObjectId, Rect};

/// A list of objects, which is usually short.
pub(crate) type ObjectIds = SmallVec<[ObjectId; 12]>;

/// Enough that a full match of objects rarely shares one.
const BUCKETS: usize = 2048;
/// A prime, so that the cells of neighbouring rows fall into different buckets.
const ROW_STRIDE: i32 = 181;
/// An object that covers more cells than this is kept apart, and found by every search.
const LARGE: i64 = 16;

/// The cells that a box touches, as inclusive ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cells {
    min: [i32; 2],
    max: [i32; 2],
}

impl Cells {
    pub(crate) fn count(self) -> i64 {
        let span = |axis: usize| i64::from(self.max[axis]) - i64::from(self.min[axis]) + 1;
        span(0).saturating_mul(span(1))
    }

    fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    fn buckets(self) -> impl Iterator<Item = usize> {
        (self.min[0]..=self.max[0]).flat_map(move |x| {
            (self.min[1]..=self.max[1])
                .map(move |y| x.wrapping_add(y.wrapping_mul(ROW_STRIDE)) as usize % BUCKETS)
        })
    }

    /// Where an object with these cells is listed. The last bucket holds the large ones.
    fn homes(self) -> impl Iterator<Item = usize> {
        let large = self.count() > LARGE;
        (!large).then(|| self.buckets()).into_iter().flatten().chain(large.then_some(BUCKETS))
    }
}

#[derive(Debug)]
pub(crate) struct Grid {
    cells_per_unit: f32,
    buckets: Vec<Vec<(ObjectId, Cells)>>,
}

impl Grid {
    pub(crate) fn new(cell_size: f32) -> Self {
        Self { cells_per_unit: 1.0 / cell_size, buckets: vec![Vec::new(); BUCKETS + 1] }
    }

    pub(crate) fn cells(&self, rect: Rect) -> Cells {
        // Rounding towards zero only makes the cells at the axes twice as wide.
        let cell = |corner: [f32; 2]| corner.map(|value| (value * self.cells_per_unit) as i32);
        Cells { min: cell(rect.min()), max: cell(rect.max()) }
    }

    /// Moves an object from the cells in `place` to `to`.
    pub(crate) fn place(&mut self, id: ObjectId, place: &mut Option<Cells>, to: Option<Cells>) {
        if *place == to {
            return;
        }
        for bucket in std::mem::replace(place, to).into_iter().flat_map(Cells::homes) {
            self.buckets[bucket].retain(|&(other, _)| other != id);
        }
        if let Some(cells) = to {
            cells.homes().for_each(|bucket| self.buckets[bucket].push((id, cells)));
        }
    }

    /// Fills `found` with the objects that share a cell with `cells`, in order of id.
    pub(crate) fn search(&self, cells: Cells, found: &mut ObjectIds) {
        for bucket in cells.buckets().chain([BUCKETS]) {
            for &(id, other) in &self.buckets[bucket] {
                if cells.meets(other) {
                    found.push(id);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
    }
}
