//! The game's static level, as shots meet it.

use glam::Vec2;

use crate::values::{Rect, vector};

/// The game's static level. It is implemented for lists of [`Rect`], and for `()`, which is empty.
///
/// Every peer must get the same answer to the bit, so keep transcendental functions (`sin`,
/// `powf`) and `mul_add` out of it. Things that move are objects, not level.
pub trait Level {
    /// Where the segment first meets the level. One that starts on a surface and leads away from
    /// it must not count as meeting it.
    fn trace(&self, from: [f32; 2], to: [f32; 2]) -> Option<Surface>;
}

/// Where a segment meets the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub(super) fraction: f32,
    pub(super) normal: Vec2,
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
    fn trace(&self, _: [f32; 2], _: [f32; 2]) -> Option<Surface> {
        None
    }
}

impl Level for [Rect] {
    fn trace(&self, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let entries = self.iter().filter_map(|rect| rect.entry(from.into(), to.into()));
        let (fraction, normal) = entries.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Surface { fraction, normal })
    }
}

impl<const N: usize> Level for [Rect; N] {
    fn trace(&self, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        self.as_slice().trace(from, to)
    }
}

impl Level for Vec<Rect> {
    fn trace(&self, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        self.as_slice().trace(from, to)
    }
}

impl<L: Level + ?Sized> Level for &L {
    fn trace(&self, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        (**self).trace(from, to)
    }
}
