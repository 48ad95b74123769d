//! A shot's flight, one straight leg per tick.
//!
//! It uses only operations that IEEE 754 defines exactly, and no fused multiply-add, so it is the
//! same to the bit on every peer and in every build.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::level::LevelAt;
use crate::weapon::{Kind, Weapon};

/// The share of its speed that a shot with no restitution loses per second of rolling.
const ROLLING_FRICTION: f32 = 10.0;
/// Beyond any position or speed that a valid config leads to, yet its square is far from infinity.
const LARGEST: f32 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flight {
    /// How many legs it has flown.
    pub(crate) age: u32,
    position: [f32; 2],
    /// For a trace or a swing, the whole way to the end of its range.
    velocity: [f32; 2],
    bounces: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stop {
    Level(Vec2),
    Spent,
}

/// In a world that wraps, it starts inside and may end beyond an edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    pub(crate) stop: Option<Stop>,
    pub(crate) met_level: bool,
}

/// How many legs a weapon's shots fly at most.
pub(crate) fn lifetime(weapon: &Weapon, config: &Config) -> u32 {
    (config.rate.whole_ticks(weapon.lifetime.max(weapon.active)) as u32).max(1)
}

fn rebound(velocity: Vec2, normal: Vec2, weapon: &Weapon) -> Vec2 {
    (velocity - normal * (2.0 * velocity.dot(normal))) * weapon.restitution
}

/// Turns a vector by up to half a turn either way. `sin` and `cos` differ between platforms, so it
/// doubles a small angle, for which a short series is exact to the last bit or so.
pub(crate) fn rotated(vector: Vec2, angle: f32) -> Vec2 {
    const DOUBLINGS: i32 = 5;
    let x = angle / (1 << DOUBLINGS) as f32;
    let small = Vec2::new(1.0 - x * x / 2.0, x - x * x * x / 6.0);
    (0..DOUBLINGS).fold(small, |turn, _| turn.rotate(turn)).normalize().rotate(vector)
}

impl Flight {
    pub(crate) fn new(position: Vec2, velocity: Vec2) -> Self {
        Self { age: 0, position: position.into(), velocity: velocity.into(), bounces: 0 }
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.position.into()
    }

    pub(crate) fn velocity(&self) -> Vec2 {
        self.velocity.into()
    }

    /// The same flight, at the same age, going on from elsewhere.
    pub(crate) fn turned(self, position: Vec2, velocity: Vec2) -> Self {
        Self { position: position.into(), velocity: velocity.into(), ..self }
    }

    /// Whether a flight that came off the wire can go on without overflowing. NaN cannot.
    pub(crate) fn is_sound(&self) -> bool {
        self.position.iter().chain(&self.velocity).all(|part| part.abs() <= LARGEST)
    }

    /// Flies one leg. `last` is the weapon's [`lifetime`].
    pub(crate) fn step(
        &mut self,
        weapon: &Weapon,
        last: u32,
        config: &Config,
        level: LevelAt<'_>,
    ) -> Leg {
        let from = self.position();
        let mut velocity = self.velocity();
        let dt = config.rate.dt();
        let gravity = Vec2::from(weapon.gravity);
        let mut to = from + velocity;
        if weapon.kind == Kind::Projectile {
            velocity = (velocity + gravity * dt) * (1.0 - weapon.drag * dt).max(0.0);
            to = from + velocity * dt;
        }
        self.age = self.age.saturating_add(1);
        let mut stop = (self.age >= last).then_some(Stop::Spent);
        let surface = level.trace(from, to);
        if let Some(surface) = surface {
            // One step out of the surface, so that the next trace does not start inside it.
            to = from + (to - from) * surface.fraction + surface.normal * config.step.0;
            let inwards = -velocity.dot(surface.normal);
            let resting = weapon.bounces > 0 && inwards <= -2.0 * dt * gravity.dot(surface.normal);
            if surface.normal == Vec2::ZERO || !(resting || self.bounces < weapon.bounces) {
                stop = Some(Stop::Level(surface.normal));
            } else if resting {
                let grip = ROLLING_FRICTION * (1.0 - weapon.restitution) * dt;
                velocity = (velocity + surface.normal * inwards) * (1.0 - grip).max(0.0);
                let ahead = to + velocity * (dt * (1.0 - surface.fraction));
                match level.trace(to, ahead) {
                    Some(wall) => velocity = rebound(velocity, wall.normal, weapon),
                    None => to = ahead,
                }
            } else {
                self.bounces += 1;
                velocity = rebound(velocity, surface.normal, weapon);
            }
        }
        self.position = config.wrap.inside(to).into();
        self.velocity = velocity.into();
        Leg { from, to, stop, met_level: surface.is_some() }
    }
}
