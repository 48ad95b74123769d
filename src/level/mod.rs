//! The game's level, as shots and drawn bodies meet it. In a world that wraps, a trace is cut at
//! the edges here, so the game is only ever asked about the inside.

pub(crate) mod boxes;
pub(crate) mod tiles;

use std::cell::RefCell;

use glam::Vec2;

use crate::clock::Tick;
use crate::values::{Rect, Step, Wrap, vector};
use boxes::{FirstBox, ROUNDING};

/// The game's level. It is implemented for [`TileMap`](crate::TileMap), for lists of [`Rect`], and
/// for `()`, which is empty.
///
/// Every peer must get the same answer to the bit, so keep transcendental functions (`sin`,
/// `powf`) and `mul_add` out of it. Things that move are objects, not level.
pub trait Level {
    /// Where the segment first meets the level as it is in `tick`. One that starts on a surface and
    /// leads away from it must not count as meeting it.
    ///
    /// A level that never changes ignores `tick`. One that does needs it, because a shot that arrives
    /// late is flown through ticks of up to a second ago, and a target-judged one up to the rewind
    /// cap ahead.
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface>;
}

/// Where a segment meets the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub(crate) fraction: f32,
    pub(crate) normal: Vec2,
}

impl Surface {
    /// `fraction` is how far along the segment it is, from 0 to 1, and `normal` points out of the
    /// surface. With no usable normal, as inside a wall, a shot stops there and does not bounce.
    pub fn new(fraction: f32, normal: impl Into<[f32; 2]>) -> Self {
        let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
        Self { fraction, normal: vector(normal).normalize_or_zero() }
    }

    /// How far along the segment it is, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// The unit vector out of the surface, or zero.
    pub fn normal(&self) -> [f32; 2] {
        self.normal.into()
    }
}

impl Level for () {
    fn trace_at(&self, _: Tick, _: [f32; 2], _: [f32; 2]) -> Option<Surface> {
        None
    }
}

impl Level for [Rect] {
    fn trace_at(&self, _: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let mut first = FirstBox::new();
        self.iter().for_each(|&rect| first.offer(rect, from.into(), to.into(), ()));
        let (fraction, normal, ()) = first.entry()?;
        Some(Surface { fraction, normal })
    }
}

impl<const N: usize> Level for [Rect; N] {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        self.as_slice().trace_at(tick, from, to)
    }
}

impl Level for Vec<Rect> {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        self.as_slice().trace_at(tick, from, to)
    }
}

impl<L: Level + ?Sized> Level for &L {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        (**self).trace_at(tick, from, to)
    }
}

/// For a level that the game changes from inside [`Session::frame`](crate::Session::frame). It is
/// borrowed only between the game's turns, so keep no `borrow_mut` across that call.
impl<L: Level + ?Sized> Level for RefCell<L> {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        self.borrow().trace_at(tick, from, to)
    }
}

/// A segment stops after crossing the world's edges this often, which bounds the work of a trace.
const MOST_CROSSINGS: usize = 64;

/// A level in one tick, which repeats if the world wraps.
#[derive(Clone, Copy)]
pub(crate) struct LevelAt<'a> {
    pub(crate) level: &'a dyn Level,
    pub(crate) tick: Tick,
    pub(crate) wrap: &'a Wrap,
}

impl LevelAt<'_> {
    pub(crate) fn trace(self, from: Vec2, to: Vec2) -> Option<Surface> {
        if self.wrap.is_on() {
            self.trace_in_pieces(from, to)
        } else {
            self.level.trace_at(self.tick, from.into(), to.into())
        }
    }

    /// The game's level is only asked about the pieces between the world's edges.
    fn trace_in_pieces(self, from: Vec2, to: Vec2) -> Option<Surface> {
        let way = to - from;
        let mut start = self.wrap.inside(from);
        let mut done = 0.0;
        for (axis, span) in self.wrap.0.iter().enumerate() {
            // The edge is a seam too, so a segment right along it counts as just inside.
            if let Some(span) = span.filter(|span| way[axis] == 0.0 && start[axis] == span.start) {
                start[axis] += 2.0 * ROUNDING * (span.start.abs() + span.length);
            }
        }
        for _ in 0..MOST_CROSSINGS {
            let edges = self.wrap.0.iter().enumerate().filter_map(|(axis, span)| {
                let span = (*span)?;
                if way[axis] == 0.0 {
                    return None;
                }
                let mut ends = [span.start + span.length, span.start];
                ends.rotate_left(usize::from(way[axis] < 0.0));
                Some((((ends[0] - start[axis]) / way[axis]).max(0.0), axis, ends[1]))
            });
            let edge = edges.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|edge| edge.0 <= 1.0 - done);
            let share = edge.map_or(1.0 - done, |edge| edge.0);
            let end = start + way * share;
            if let Some(surface) = self.level.trace_at(self.tick, start.into(), end.into()) {
                return Some(Surface { fraction: done + share * surface.fraction, ..surface });
            }
            let (_, axis, opposite) = edge?;
            start = end;
            done += share;
            start[axis] = opposite;
        }
        Some(Surface { fraction: done, normal: Vec2::ZERO })
    }

    /// Pulls a muzzle that pokes through a wall back towards its shooter's `centre`.
    pub(crate) fn pull_back(self, muzzle: Vec2, centre: Vec2, step: Step) -> Vec2 {
        let centre = self.wrap.nearest(centre, muzzle);
        self.wrap.inside(self.trace(centre, muzzle).map_or(muzzle, |wall| {
            // Two steps out, so that rounding cannot put it back in.
            centre + (muzzle - centre) * wall.fraction + wall.normal * 2.0 * step.0
        }))
    }
}
