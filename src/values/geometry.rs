//! Boxes, sides and the grid that positions are rounded to.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::error::Error;

/// Left (towards lower x) or right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// Towards lower x.
    Left,
    /// Towards higher x.
    #[default]
    Right,
}

impl Side {
    /// The other side.
    #[must_use]
    pub const fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// -1 for left and 1 for right.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Left => -1.0,
            Self::Right => 1.0,
        }
    }
}

/// Which way is up in the game's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Up {
    /// Towards lower y, as on a screen.
    NegativeY,
    /// Towards higher y.
    PositiveY,
}

impl Up {
    pub(crate) const fn sign(self) -> f32 {
        match self {
            Self::NegativeY => -1.0,
            Self::PositiveY => 1.0,
        }
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "CentreAndSize", into = "CentreAndSize")]
pub struct Rect {
    pub(crate) centre: Vec2,
    pub(crate) half: Vec2,
}

#[derive(Serialize, Deserialize)]
struct CentreAndSize {
    centre: [f32; 2],
    size: [f32; 2],
}

impl From<CentreAndSize> for Rect {
    fn from(CentreAndSize { centre, size }: CentreAndSize) -> Self {
        Self::new(centre, size)
    }
}

impl From<Rect> for CentreAndSize {
    fn from(rect: Rect) -> Self {
        Self { centre: rect.centre(), size: rect.size() }
    }
}

impl Rect {
    /// The box of this size around this centre.
    pub fn new(centre: impl Into<[f32; 2]>, size: impl Into<[f32; 2]>) -> Self {
        Self { centre: vector(centre), half: vector(size).abs() / 2.0 }
    }

    /// The box between two opposite corners.
    pub fn from_corners(a: impl Into<[f32; 2]>, b: impl Into<[f32; 2]>) -> Self {
        let a = vector(a);
        let b = vector(b);
        Self::new((a + b) / 2.0, b - a)
    }

    /// The centre.
    pub fn centre(&self) -> [f32; 2] {
        self.centre.into()
    }

    /// The width and height.
    pub fn size(&self) -> [f32; 2] {
        (self.half * 2.0).into()
    }

    /// The corner with the lowest x and y.
    pub fn min(&self) -> [f32; 2] {
        (self.centre - self.half).into()
    }

    /// The corner with the highest x and y.
    pub fn max(&self) -> [f32; 2] {
        (self.centre + self.half).into()
    }

    /// Whether the boxes share more than an edge.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs().cmplt(self.half + other.half).all()
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        Self { half: (self.half + by).max(Vec2::ZERO), ..self }
    }

    pub(crate) fn moved(self, by: Vec2) -> Self {
        Self { centre: self.centre + by, ..self }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::from_corners(
            (self.centre - self.half).min(other.centre - other.half),
            (self.centre + self.half).max(other.centre + other.half),
        )
    }

    pub(crate) fn nearest(self, to: Vec2) -> Vec2 {
        to.max(self.centre - self.half).min(self.centre + self.half)
    }

    pub(crate) fn distance(self, other: Self) -> f32 {
        ((self.centre - other.centre).abs() - self.half - other.half).max(Vec2::ZERO).length()
    }

    /// Where a segment first lies in the box, as a fraction of its length, with the normal of the
    /// face that it enters by. A segment that starts inside gives 0 and no normal.
    pub(crate) fn entry(self, from: Vec2, to: Vec2) -> Option<(f32, Vec2)> {
        let start = from - self.centre;
        let path = to - from;
        let mut enter = 0.0;
        let mut leave = 1.0_f32;
        let mut normal = Vec2::ZERO;
        for (axis, unit) in [Vec2::X, Vec2::Y].into_iter().enumerate() {
            let start = start[axis];
            let path = path[axis];
            let half = self.half[axis];
            if path == 0.0 {
                if start.abs() >= half {
                    return None;
                }
                continue;
            }
            let ahead = path.signum();
            let near = (-ahead * half - start) / path;
            if near >= enter {
                enter = near;
                normal = unit * -ahead;
            }
            leave = leave.min((ahead * half - start) / path);
        }
        (enter <= leave && leave > 0.0).then_some((enter, normal))
    }
}

pub(crate) fn vector(value: impl Into<[f32; 2]>) -> Vec2 {
    Vec2::from(value.into())
}

/// A vector in whole steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fixed(pub(crate) [i32; 2]);

impl Fixed {
    pub(crate) fn minus(self, other: Self) -> Self {
        Self([self.0[0].wrapping_sub(other.0[0]), self.0[1].wrapping_sub(other.0[1])])
    }
}

/// The smallest distance that crosses the wire, in the game's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step(pub(crate) f32);

impl Step {
    /// Beyond this many steps an `f32` can no longer tell neighbouring steps apart.
    const RANGE: f32 = (1 << 23) as f32;

    /// A length given in default pixels (16 steps), so that defaults scale with the game's units.
    pub(crate) fn pixels(self, count: f32) -> f32 {
        self.0 * 16.0 * count
    }

    /// The step of velocities: 1/4 px/s by default, which keeps 2,000 px/s in two bytes.
    pub(crate) fn for_speed(self) -> Self {
        Self(self.0 * 4.0)
    }

    pub(crate) fn range(self) -> f32 {
        self.0 * Self::RANGE
    }

    /// Checks a vector that comes from the game.
    pub(crate) fn check(self, what: &'static str, value: Vec2) -> Result<Vec2, Error> {
        if !value.is_finite() {
            Err(Error::NotFinite { what })
        } else if value.abs().max_element() > self.range() {
            Err(Error::OutOfRange { what, value: value.abs().max_element(), max: self.range() })
        } else {
            Ok(value)
        }
    }

    pub(crate) fn fix(self, value: Vec2) -> Fixed {
        Fixed((value / self.0).to_array().map(|steps| (steps + 0.5_f32.copysign(steps)) as i32))
    }

    pub(crate) fn float(self, value: Fixed) -> Vec2 {
        Vec2::new(value.0[0] as f32, value.0[1] as f32) * self.0
    }
}
