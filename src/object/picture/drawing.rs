//! What the picture keeps about an object for itself. What other parts read is in `Seen`.

use glam::Vec2;

use super::grid::Cells;
use super::riding::Riding;
use crate::clock::Tick;
use crate::values::ObjectId;

/// A guess at where an object is, and the tick and the revision of its history that it holds for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    pub(super) position: Vec2,
    pub(super) tick: Tick,
    pub(super) revision: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Drawing {
    /// Whether the picture has reached its spawn.
    pub(crate) appeared: bool,
    /// Whether it is left out of the picture for being stale.
    pub(crate) hidden: bool,
    pub(super) riding: Riding,
    pub(super) forecast: Option<Forecast>,
    /// Where the broad phase has it filed.
    pub(super) cells: Option<Cells>,
}

impl Drawing {
    pub(crate) fn new(appeared: bool) -> Self {
        Self { appeared, ..Self::default() }
    }

    /// The platform that another peer's object is drawn on.
    pub(crate) fn platform(&self) -> Option<ObjectId> {
        self.riding.perch.map(|perch| perch.platform)
    }
}
