//! What a game reads about its contacts.

use glam::Vec2;

use serde::{Deserialize, Serialize};

use super::pair::Suspension;
use crate::values::{ObjectId, Side};

/// What other bodies make of a step; see [`Session::collide`](crate::Session::collide).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Allowed {
    pub(super) step: Vec2,
    pub(super) push: f32,
    pub(super) blocked_by: Option<ObjectId>,
    pub(super) standing_on: Option<ObjectId>,
    pub(super) touching: bool,
}

impl Allowed {
    /// A step that no other body is in the way of.
    pub(crate) fn whole(step: Vec2) -> Self {
        Self { step, push: 0.0, blocked_by: None, standing_on: None, touching: false }
    }

    /// The step to take: the wanted one, shortened by any block, plus the push, and plus the
    /// movement of the body that it stands on.
    pub fn step(&self) -> [f32; 2] {
        self.step.into()
    }

    /// The signed sideways distance in that step by which overlaps push the body. It does not block
    /// by itself, so move the body by the whole [`step`](Self::step).
    pub fn push(&self) -> f32 {
        self.push
    }

    /// The body that shortened the step. The game usually zeroes its sideways velocity then.
    pub fn blocked_by(&self) -> Option<ObjectId> {
        self.blocked_by
    }

    /// The [standable](crate::Body::standable) body that it stands on after the step. The game
    /// treats that as ground, or bounces off it for a stomp.
    pub fn standing_on(&self) -> Option<ObjectId> {
        self.standing_on
    }

    /// Whether the body has any contact in this tick, solid or suspended.
    pub fn is_touching(&self) -> bool {
        self.touching
    }
}

/// A sideways contact between one of this peer's bodies and another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// This peer's body.
    pub own: ObjectId,
    /// The body that it touches.
    pub other: ObjectId,
    /// The side of the other body that this peer has its own on.
    pub side: Side,
    /// The side that the other owner has its body on, if it has said. The same side is a clash.
    pub their_side: Option<Side>,
    /// Why the pair does not collide, if it does not.
    pub suspended: Option<Suspension>,
    /// How far the contact has pushed this peer's body without the other owner pushing back.
    pub pushed: f32,
    /// The value of `pushed` at which the contact is suspended, if the push limit is in force.
    pub push_limit: Option<f32>,
}

/// A contact's beginning, suspension or end.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ContactEvent {
    Began(Side),
    Suspended(Suspension),
    Ended,
}
