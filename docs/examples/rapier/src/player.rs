//! This peer's player, moved by rapier's kinematic character controller.

use jostle::{Body, Error, Motion, ObjectId, Shot};
use rapier2d::control::KinematicCharacterController;
use rapier2d::prelude::*;

use crate::level::{Arena, LEDGE, SOLID, groups};
use crate::{DT, GRAVITY, KICK, Kind, Net};

/// The box that other players meet. The level meets the capsule inside it.
pub const SIZE: Vector = Vector::new(0.8, 1.6);
pub const RUN_SPEED: f32 = 6.0;
/// It lifts the player by 2.5 m.
const JUMP_SPEED: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub struct Pad {
    /// From -1 for left to 1 for right.
    pub run: f32,
    pub jump: bool,
    /// Drops through a ledge.
    pub down: bool,
    /// The direction to kick in.
    pub kick: Option<Vector>,
}

pub struct Player {
    pub id: ObjectId,
    pub centre: Vector,
    rise_speed: f32,
    grounded: bool,
}

impl Player {
    pub fn spawn(net: &mut Net, centre: Vector) -> Result<Self, Error> {
        // Kicks are for the ball alone.
        let id = net.spawn(Body::new(centre, SIZE).hittable(false), &Kind::Player)?;
        Ok(Self { id, centre, rise_speed: 0.0, grounded: false })
    }

    pub fn tick(&mut self, net: &mut Net, arena: &Arena, pad: Pad) -> Result<(), Error> {
        let allowed = net.collide(self.id, self.wanted_step(pad))?;
        let motion = self.move_through_level(arena, allowed.step().into(), pad);
        net.update(self.id, motion, &Kind::Player)?;

        if let Some(aim) = pad.kick {
            net.fire(self.id, Shot::new(KICK, self.centre, aim))?;
        }
        Ok(())
    }

    pub fn wanted_step(&mut self, pad: Pad) -> Vector {
        if self.grounded && self.rise_speed <= 0.0 {
            self.rise_speed = if pad.jump { JUMP_SPEED } else { 0.0 };
        }
        self.rise_speed += GRAVITY * DT;
        Vector::new(pad.run * RUN_SPEED, self.rise_speed) * DT
    }

    pub fn move_through_level(&mut self, arena: &Arena, step: Vector, pad: Pad) -> Motion {
        let feet = self.centre.y - SIZE.y / 2.0;
        let blocks = |_, collider: &Collider| {
            let is_ledge = collider.collision_groups().memberships == LEDGE;
            !is_ledge || !pad.down && collider.compute_aabb().maxs.y <= feet
        };
        let filter = QueryFilter::new().groups(groups(Group::ALL, SOLID | LEDGE));
        let moved = KinematicCharacterController::default().move_shape(
            DT,
            &arena.physics.query_pipeline_with_filter(filter.predicate(&blocks)),
            &Capsule::new_y((SIZE.y - SIZE.x) / 2.0, SIZE.x / 2.0),
            &Pose::from_translation(self.centre),
            step,
            |_| {},
        );
        self.centre += moved.translation;
        self.grounded = moved.grounded;
        // Others extrapolate by this, so it is how the body really moved, and not how it wanted to.
        Motion::new(self.centre, moved.translation / DT)
    }
}
