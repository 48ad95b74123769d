//! The ball. Its owner bounces it, and any peer moves it by hitting it or running into it.

use glam::Vec2;
use jostle::{Body, Error, Hit, Motion, ObjectId, Orphan};

use super::arena::{self, FLOOR, WALL};
use super::state::State;
use super::terrain::Terrain;
use super::{Net, weapons};
use crate::units::{DT, GRAVITY};

pub const RADIUS: f32 = 11.0;
const HOME: Vec2 = Vec2::new(arena::SIZE.x / 2.0, FLOOR - RADIUS);
/// It is lighter than a fighter: it flies this many times as fast, and falls more slowly.
const LIVELINESS: f32 = 1.6;
const WEIGHT: f32 = 0.6;
/// The share of its speed that a bounce leaves it.
const BOUNCE: f32 = 0.65;
/// A slower fall than this, in px/s, ends its bouncing.
const SETTLES: f32 = 70.0;
/// In px/s².
const ROLLING_FRICTION: f32 = 300.0;

/// Its motion one tick later. Its owner moves it by this, and other peers predict it by this.
pub fn advance(motion: Motion, terrain: &Terrain) -> Motion {
    let (from, mut velocity) = (Vec2::from(motion.position()), Vec2::from(motion.velocity()));
    velocity.y += WEIGHT * GRAVITY * DT;
    let mut to = from + velocity * DT;

    let inside = to.x.clamp(WALL + RADIUS, arena::SIZE.x - WALL - RADIUS);
    if inside != to.x {
        (to.x, velocity.x) = (inside, -velocity.x * BOUNCE);
    }
    // The picture of a remote ball is rounded, so one that rests may seem a little sunk.
    let beneath = |top: f32| from.y + RADIUS <= top + 1.0;
    let ledges =
        terrain.ledges().filter(|it| (it.left..it.right).contains(&to.x) && beneath(it.top));
    let ground = ledges.map(|ledge| ledge.top).fold(FLOOR, f32::min);
    if to.y + RADIUS >= ground && velocity.y > 0.0 {
        to.y = ground - RADIUS;
        velocity.y = if velocity.y < SETTLES { 0.0 } else { -velocity.y * BOUNCE };
        velocity.x -= velocity.x.clamp(-ROLLING_FRICTION * DT, ROLLING_FRICTION * DT);
    }
    motion.with_position(to).with_velocity(velocity)
}

/// Its velocity after a hit that would knock a fighter back by `knockback`.
pub fn struck(knockback: Vec2) -> Vec2 {
    knockback * LIVELINESS
}

/// The ball, on the peer that owns it.
#[derive(Debug)]
pub struct Ball {
    id: ObjectId,
    motion: Motion,
}

impl Ball {
    pub fn spawn(net: &mut Net) -> Result<Self, Error> {
        let body = Body::new(HOME, Vec2::splat(2.0 * RADIUS)).solid(false).orphan(Orphan::Adopt);
        Ok(Self::new(net.spawn(body, &State::Ball)?, Motion::at(HOME)))
    }

    pub fn new(id: ObjectId, motion: Motion) -> Self {
        Self { id, motion }
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    pub fn step(&mut self, net: &mut Net, terrain: &Terrain) -> Result<(), Error> {
        self.motion = advance(self.motion, terrain);
        net.update(self.id, self.motion, &State::Ball)
    }

    pub fn hurt(&mut self, net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
        self.motion = self.motion.with_velocity(struck(weapons::knockback(hit)));
        net.update(self.id, self.motion, &State::Ball)
    }
}
