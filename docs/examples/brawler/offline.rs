//! The game as it was before it had a network: a level, a pad, and a fighter's movement.

use glam::Vec2;

pub const DT: f32 = 1.0 / 60.0;
pub const SIZE: Vec2 = Vec2::new(32.0, 48.0);
/// The inside of the arena, with y pointing down.
pub const ARENA: Vec2 = Vec2::new(640.0, 400.0);

#[derive(Clone, Copy, Default)]
pub struct Pad {
    pub run: f32,
    pub jump: bool,
    pub fire: Option<Vec2>,
}

pub struct Mover {
    pub centre: Vec2,
    pub velocity: Vec2,
}

impl Mover {
    pub fn standing(x: f32) -> Self {
        Self { centre: Vec2::new(x, ARENA.y - SIZE.y / 2.0), velocity: Vec2::ZERO }
    }

    pub fn wanted_step(&self, pad: Pad) -> Vec2 {
        let jumps = pad.jump && self.centre.y == Self::standing(0.0).centre.y;
        let fall = if jumps { -650.0 } else { self.velocity.y + 1800.0 * DT };
        Vec2::new(300.0 * pad.run, fall) * DT
    }

    pub fn move_through_level(&mut self, step: Vec2) {
        let next = (self.centre + step).clamp(SIZE / 2.0, ARENA - SIZE / 2.0);
        (self.centre, self.velocity) = (next, (next - self.centre) / DT);
    }
}
