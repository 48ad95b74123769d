//! The level, and how a fighter moves through it. Nothing here knows of the network.
//!
//! Units are pixels of a 960 × 540 stage, with y pointing down.

use glam::Vec2;
use jostle::{Rect, Side};

/// The size of a fighter.
pub const SIZE: Vec2 = Vec2::new(34.0, 44.0);
/// The left and right ends of the island that lies under all other ledges.
pub const ISLAND: [f32; 2] = [130.0, 830.0];
/// A fighter below this has fallen off the stage.
const ABYSS: f32 = 760.0;

/// jostle's default tick rate.
const DT: f32 = 1.0 / 60.0;
const RUN_SPEED: f32 = 290.0;
const GRAVITY: f32 = 2000.0;
/// Enough to rise from one ledge to the next.
const JUMP_SPEED: f32 = 690.0;
/// The share of the way to the wanted speed that a tick covers. It is low in the air, so that a
/// knockback carries.
const GROUND_GRIP: f32 = 0.3;
const AIR_GRIP: f32 = 0.09;

/// The ledges. A fighter passes through them from below, and a shot does not.
pub fn ledges() -> [Rect; 4] {
    [
        Rect::from_corners([ISLAND[0], 420.0], [ISLAND[1], 452.0]),
        Rect::from_corners([190.0, 316.0], [360.0, 332.0]),
        Rect::from_corners([600.0, 316.0], [770.0, 332.0]),
        Rect::from_corners([395.0, 214.0], [565.0, 230.0]),
    ]
}

/// What a player asks for in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pad {
    pub run: Option<Side>,
    /// A press, not a held key.
    pub jump: bool,
    pub fire: bool,
}

#[derive(Debug)]
pub struct Mover {
    pub centre: Vec2,
    pub velocity: Vec2,
    pub facing: Side,
    grounded: bool,
    has_air_jump: bool,
}

impl Mover {
    /// A fighter just above one of four spots on the island, facing the middle.
    pub fn entering(turn: u32) -> Self {
        let spots =
            [(270.0, Side::Right), (690.0, Side::Left), (400.0, Side::Right), (560.0, Side::Left)];
        let (x, facing) = spots[turn as usize % spots.len()];
        let centre = Vec2::new(x, 360.0);
        Self { centre, velocity: Vec2::ZERO, facing, grounded: false, has_air_jump: true }
    }

    /// A fighter above the spot that is furthest from these enemies.
    pub fn entering_away_from(enemies: &[Vec2]) -> Self {
        let room =
            |mover: &Self| enemies.iter().map(|enemy| enemy.distance(mover.centre) as u32).min();
        (0..4).map(Self::entering).max_by_key(room).unwrap_or_else(|| Self::entering(0))
    }

    /// Applies the pad and gravity, and gives the distance to move in this tick.
    pub fn wanted_step(&mut self, pad: Pad) -> Vec2 {
        self.facing = pad.run.unwrap_or(self.facing);
        let wanted = pad.run.map_or(0.0, Side::sign) * RUN_SPEED;
        let grip = if self.grounded { GROUND_GRIP } else { AIR_GRIP };
        self.velocity += Vec2::new((wanted - self.velocity.x) * grip, GRAVITY * DT);
        if pad.jump && self.has_air_jump {
            self.velocity.y = -JUMP_SPEED;
            self.has_air_jump = self.grounded;
        }
        self.velocity * DT
    }

    /// Moves by `step` or until a ledge is underfoot, and gives the velocity that this came to.
    pub fn advance(&mut self, step: Vec2, on_a_head: bool) -> Vec2 {
        let (from, half) = (self.centre, SIZE / 2.0);
        self.centre += step;
        let landing = ledges().into_iter().find_map(|ledge| {
            let ([left, top], [right, _]) = (ledge.min(), ledge.max());
            let over = (left - half.x..right + half.x).contains(&self.centre.x);
            let standing = top - half.y;
            (over && (from.y..=self.centre.y).contains(&standing)).then_some(standing)
        });
        self.centre.y = landing.unwrap_or(self.centre.y);
        self.grounded = landing.is_some() || on_a_head;
        if self.grounded {
            (self.velocity.y, self.has_air_jump) = (0.0, true);
        }
        (self.centre - from) / DT
    }

    pub fn knock_back(&mut self, direction: Vec2) {
        self.velocity = Vec2::new(direction.x * 380.0, -260.0);
        self.grounded = false;
    }

    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    pub fn has_fallen(&self) -> bool {
        self.centre.y > ABYSS
    }
}
