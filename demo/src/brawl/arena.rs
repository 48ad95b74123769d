//! The level.

use std::sync::LazyLock;

use glam::Vec2;
use jostle::Rect;

use crate::units::BODY;

pub const SIZE: Vec2 = Vec2::new(640.0, 480.0);
/// The y of the floor's surface.
pub const FLOOR: f32 = 420.0;
/// How far the walls reach in from the sides.
pub const WALL: f32 = 12.0;
pub const LEDGE_THICKNESS: f32 = 12.0;

/// A surface that bodies jump through from below and land on from above. It stops shots both ways.
#[derive(Clone, Copy, Debug)]
pub struct Ledge {
    pub left: f32,
    pub right: f32,
    pub top: f32,
}

/// Where the health pack appears and the creep patrols.
pub const TOP_LEDGE: Ledge = Ledge { left: 240.0, right: 400.0, top: 156.0 };

/// Each is less than a jump above the next lower one, or above the lift.
pub const LEDGES: [Ledge; 5] = [
    Ledge { left: 84.0, right: 204.0, top: 330.0 },
    Ledge { left: 436.0, right: 556.0, top: 330.0 },
    Ledge { left: WALL, right: 92.0, top: 240.0 },
    Ledge { left: 548.0, right: SIZE.x - WALL, top: 240.0 },
    TOP_LEDGE,
];

impl Ledge {
    pub fn rect(&self) -> Rect {
        Rect::from_corners([self.left, self.top], [self.right, self.top + LEDGE_THICKNESS])
    }

    /// Whether a body whose centre is at `x` has a foot over it.
    pub fn is_under(&self, x: f32) -> bool {
        (self.left..self.right).contains(&(x - BODY.x / 3.0))
            || (self.left..self.right).contains(&(x + BODY.x / 3.0))
    }
}

/// All that stops a shot. There is no ceiling, so the walls reach higher than anything flies.
pub static LEVEL: LazyLock<Vec<Rect>> = LazyLock::new(|| {
    let (sky, thick) = (-2000.0, 100.0);
    let bounds = [
        Rect::from_corners([-thick, FLOOR], SIZE + thick),
        Rect::from_corners([-thick, sky], [WALL, SIZE.y]),
        Rect::from_corners([SIZE.x - WALL, sky], SIZE + thick),
    ];
    bounds.into_iter().chain(LEDGES.iter().map(Ledge::rect)).collect()
});

/// The centre of a body at a slot's starting place. They alternate between left and right, and repeat.
pub fn start(slot: u32) -> Vec2 {
    const FEET: [[f32; 2]; 4] = [[150.0, FLOOR], [144.0, 330.0], [50.0, FLOOR], [52.0, 240.0]];
    let [x, feet] = FEET[(slot / 2) as usize % FEET.len()];
    Vec2::new(if slot.is_multiple_of(2) { x } else { SIZE.x - x }, feet - BODY.y / 2.0)
}
