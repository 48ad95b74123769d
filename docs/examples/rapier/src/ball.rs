//! The ball. It is a dynamic body in its owner's world, and only a picture for everyone else.

use jostle::{Body, Error, Motion, ObjectId, Orphan};
use rapier2d::prelude::*;

use crate::level::{Arena, BALL, SOLID, groups};
use crate::{DT, GRAVITY, Kind, Net};

pub const RADIUS: f32 = 0.3;
pub const HOME: Vector = Vector::new(-8.0, RADIUS);
/// The velocity of a ball that is kicked to the right.
const KICKED: Vector = Vector::new(6.0, 8.0);
/// rapier has no rolling friction, so this is what brings the ball to rest.
const SPIN_DAMPING: f32 = 3.0;

pub struct Ball {
    pub id: ObjectId,
    body: RigidBodyHandle,
}

impl Ball {
    pub fn spawn(net: &mut Net, arena: &mut Arena) -> Result<Self, Error> {
        let body = Body::new(HOME, [2.0 * RADIUS; 2]).solid(false).orphan(Orphan::Adopt);
        Ok(Self::simulate(arena, net.spawn(body, &Kind::Ball)?, Motion::at(HOME)))
    }

    /// Puts a ball that this peer has come to own into its world.
    pub fn simulate(arena: &mut Arena, id: ObjectId, motion: Motion) -> Self {
        let (body, _) = arena.physics.insert(
            RigidBodyBuilder::dynamic()
                .translation(motion.position().into())
                .linvel(motion.velocity().into())
                .angular_damping(SPIN_DAMPING),
            ColliderBuilder::ball(RADIUS).restitution(0.8).collision_groups(groups(BALL, SOLID)),
        );
        Self { id, body }
    }

    pub fn launch(&self, arena: &mut Arena, velocity: Vector) {
        arena.physics.bodies[self.body].set_linvel(velocity, true);
    }

    /// Tells the others where the last step of the world has left it.
    pub fn publish(&self, net: &mut Net, arena: &Arena) -> Result<(), Error> {
        let body = &arena.physics.bodies[self.body];
        net.update(self.id, Motion::new(body.translation(), body.linvel()), &Kind::Ball)
    }
}

/// The velocity that a kick in this direction gives. The kicker and the owner both go by it.
pub fn kicked(direction: Vector) -> Vector {
    Vector::new(KICKED.x * direction.x.signum(), KICKED.y)
}

/// A guess at another peer's next tick, for the picture. jostle keeps it out of the level.
pub fn predict(motion: Motion, kind: &Kind) -> Motion {
    let gravity = if *kind == Kind::Ball { GRAVITY } else { 0.0 };
    let velocity = Vector::from(motion.velocity()) + Vector::Y * gravity * DT;
    motion.with_position(Vector::from(motion.position()) + velocity * DT).with_velocity(velocity)
}
