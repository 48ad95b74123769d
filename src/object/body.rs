//! What a game says about an object: its body when it spawns, and its motion on every tick.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::values::{Layers, ObjectId, PoseId, Side, Team, Up, vector};

/// What becomes of an object when its owner is no longer in the match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Orphan {
    /// It is despawned, as a player's character should be.
    #[default]
    Remove,
    /// The arbiter takes it over, as it should a creep or a platform.
    Adopt,
}

/// A new object: an axis-aligned box that is solid, can be hit, and has no team.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Body {
    pub(super) motion: Motion,
    pub(super) size: Vec2,
    pub(super) team: Option<Team>,
    pub(super) layers: (Layers, Layers),
    pub(super) solid: bool,
    pub(super) hittable: bool,
    pub(super) standable: Option<Up>,
    pub(super) orphan: Orphan,
}

impl Body {
    /// A box of this width and height around `centre`.
    pub fn new(centre: impl Into<[f32; 2]>, size: impl Into<[f32; 2]>) -> Self {
        Self {
            motion: Motion::at(centre),
            size: vector(size),
            team: None,
            layers: (Layers::from_bits(1), Layers::ALL),
            solid: true,
            hittable: true,
            standable: None,
            orphan: Orphan::Remove,
        }
    }

    /// Its team. A body without one is everybody's enemy.
    pub fn team(self, team: impl Into<Option<Team>>) -> Self {
        Self { team: team.into(), ..self }
    }

    /// The layers that it is on, and those that it collides with. Two enemies collide only if each
    /// collides with a layer of the other. By default it is on the lowest and collides with all.
    pub fn layers(self, on: Layers, collides_with: Layers) -> Self {
        Self { layers: (on, collides_with), ..self }
    }

    /// Whether it blocks other bodies and is blocked by them.
    pub fn solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// Whether shots hit it, or pass through.
    pub fn hittable(self, hittable: bool) -> Self {
        Self { hittable, ..self }
    }

    /// Lets it stand on other standable bodies, and them on it, if they collide and have the same
    /// `up`. [`Session::collide`](crate::Session::collide) then stops its fall and carries it
    /// along, and [`Allowed::standing_on`](crate::Allowed::standing_on) says on what. By default a
    /// body slides off a head.
    pub fn standable(self, up: impl Into<Option<Up>>) -> Self {
        Self { standable: up.into(), ..self }
    }

    /// What becomes of it when its owner leaves.
    pub fn orphan(self, orphan: Orphan) -> Self {
        Self { orphan, ..self }
    }
}

/// Where an object is in one tick, and how it moves and stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Motion {
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    /// Whether `update` works the velocity out from the step.
    pub(super) derives_velocity: bool,
    pub(super) facing: Side,
    pub(super) pose: Option<PoseId>,
    pub(super) platform: Option<ObjectId>,
}

impl Motion {
    /// A centre, and a velocity in units a second. Others use the velocity to bridge lost
    /// datagrams and to predict, so give the one that the body really has.
    pub fn new(position: impl Into<[f32; 2]>, velocity: impl Into<[f32; 2]>) -> Self {
        let position = vector(position);
        let velocity = vector(velocity);
        Self {
            position,
            velocity,
            derives_velocity: false,
            facing: Side::Right,
            pose: None,
            platform: None,
        }
    }

    /// The centre that a body has moved to in this tick. [`Session::update`](crate::Session::update)
    /// works out the velocity that it really had, after the level and other bodies have stopped it.
    pub fn moved_to(position: impl Into<[f32; 2]>) -> Self {
        Self { derives_velocity: true, ..Self::at(position) }
    }

    /// At rest, with its centre here.
    pub fn at(position: impl Into<[f32; 2]>) -> Self {
        Self::new(position, Vec2::ZERO)
    }

    /// The same motion around another centre, as for a predictor's next tick.
    pub fn with_position(self, position: impl Into<[f32; 2]>) -> Self {
        Self { position: vector(position), ..self }
    }

    /// The same motion at another velocity.
    pub fn with_velocity(self, velocity: impl Into<[f32; 2]>) -> Self {
        Self { velocity: vector(velocity), derives_velocity: false, ..self }
    }

    /// Which way it faces, which mirrors its hitboxes. Default right.
    pub fn with_facing(self, facing: Side) -> Self {
        Self { facing, ..self }
    }

    /// Its pose, which picks its hitboxes. With none, the default, its box is its one hitbox.
    pub fn with_pose(self, pose: impl Into<Option<PoseId>>) -> Self {
        Self { pose: pose.into(), ..self }
    }

    /// The object that it stands on. Others then draw it relative to their own picture of that
    /// object. The position stays in world coordinates, and the game does the carrying. A platform
    /// that is gone counts as none. A rider never collides with its platform.
    pub fn with_platform(self, platform: impl Into<Option<ObjectId>>) -> Self {
        Self { platform: platform.into(), ..self }
    }

    /// The centre.
    pub fn position(&self) -> [f32; 2] {
        self.position.into()
    }

    /// The velocity, in units a second.
    pub fn velocity(&self) -> [f32; 2] {
        self.velocity.into()
    }

    /// Which way it faces.
    pub fn facing(&self) -> Side {
        self.facing
    }

    /// Its pose.
    pub fn pose(&self) -> Option<PoseId> {
        self.pose
    }

    /// The object that it stands on.
    pub fn platform(&self) -> Option<ObjectId> {
        self.platform
    }
}
