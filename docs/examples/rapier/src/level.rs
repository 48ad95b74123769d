//! The level in a rapier world, and jostle's view of it.

use jostle::{Level, Surface, Tick};
use rapier2d::prelude::*;

use crate::{DT, GRAVITY};

/// What stops everything.
pub const SOLID: Group = Group::GROUP_1;
/// What only stops a player who comes from above.
pub const LEDGE: Group = Group::GROUP_2;
pub const BALL: Group = Group::GROUP_3;

/// The floor is at height 0. Its right half rises by this much per metre, which is 27°.
pub const SLOPE: f32 = 0.5;
pub const HALF_WIDTH: f32 = 20.0;
/// The middle of the ledge's top.
pub const LEDGE_TOP: Vector = Vector::new(-17.0, 2.0);
/// A millimetre is too little to see, and far more than rounding.
const SKIN: f32 = 0.001;

pub fn groups(member_of: Group, meets: Group) -> InteractionGroups {
    InteractionGroups::all().with_memberships(member_of).with_filter(meets)
}

/// Keep its solid colliders convex: a trace that starts by leaving one ignores all of it.
pub struct Arena {
    pub physics: PhysicsWorld,
}

impl Default for Arena {
    fn default() -> Self {
        let mut physics = PhysicsWorld::new();
        physics.gravity = Vector::Y * GRAVITY;
        physics.integration_parameters.dt = DT;

        let (foot, rise) = (Vector::X * HALF_WIDTH, Vector::Y * HALF_WIDTH * SLOPE);
        let wall = ColliderBuilder::cuboid(1.0, 50.0);
        let ledge = ColliderBuilder::cuboid(2.0, 0.1).translation(LEDGE_TOP - Vector::Y * 0.1);
        for (collider, group) in [
            (ColliderBuilder::cuboid(HALF_WIDTH, 1.0).translation(-Vector::Y), SOLID),
            (ColliderBuilder::triangle(Vector::ZERO, foot, foot + rise), SOLID),
            (wall.clone().translation(-foot - Vector::X), SOLID),
            (wall.translation(foot + Vector::X), SOLID),
            (ledge, LEDGE),
        ] {
            physics.insert_collider(collider.collision_groups(groups(group, Group::ALL)), None);
        }
        // Queries find a collider only after a step.
        physics.step();
        Self { physics }
    }
}

impl Level for Arena {
    fn trace_at(&self, _: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let (from, to) = (Vector::from(from), Vector::from(to));
        let (way, length) = ((to - from).try_normalize()?, from.distance(to));
        // A ray from right on a surface hits or misses by rounding, so this one starts just before.
        let ray = Ray::new(from - way * SKIN, way);
        // Every peer must get the same answer, and only one of them has the ball in its world.
        let filter = QueryFilter::new().groups(groups(Group::ALL, SOLID));
        self.physics
            .intersect_ray(ray, SKIN + length, true, filter)
            // A segment does not meet a surface that it starts on and leads away from.
            .filter(|(_, collider, hit)| {
                hit.time_of_impact > SKIN
                    || collider.shape().contains_point(collider.position(), from + way * SKIN)
            })
            // The order of hits depends on what else is in the world, so the handle breaks a tie.
            .map(|(handle, _, hit)| (hit.time_of_impact, handle.into_raw_parts(), hit.normal))
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            .map(|(distance, _, normal)| Surface::new((distance - SKIN) / length, normal))
    }
}
