//! What an owner keeps for one contact of one of its bodies.

use std::ops::RangeInclusive;

use super::pair::{Pair, Suspension};
use crate::clock::Tick;
use crate::object::Objects;
use crate::object::entity::{Entity, Generation};
use crate::object::snapshot::Discontinuities;
use crate::values::{ObjectId, PeerId, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PairKey {
    pub(crate) own: ObjectId,
    pub(crate) other: ObjectId,
}

impl PairKey {
    pub(super) fn all_of(own: ObjectId) -> RangeInclusive<Self> {
        Self { own, other: ObjectId::FIRST }..=Self { own, other: ObjectId::LAST }
    }
}

/// What must stay the same for a contact to go on: a teleport or a new owner ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Identity([Discontinuities; 2], Generation);

impl Identity {
    pub(super) fn of(own: &Entity, other: &Entity) -> Self {
        Self(
            [own, other].map(|body| body.seen.confirmed.snapshot.discontinuities),
            other.generation,
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PendingPush {
    /// Where the body's x would be without the push.
    pub(super) unpushed: f32,
    pub(super) push: f32,
}

#[derive(Debug)]
pub(super) struct LiveContact {
    pub(super) pair: Pair,
    pub(super) side: Side,
    pub(super) cause: Option<Suspension>,
    pub(super) other_owner: PeerId,
    pub(super) identity: Identity,
    /// How far it has pushed the body in all, and how much of that counts towards the limit.
    pub(super) total_push: f32,
    pub(super) pushed: f32,
    pub(super) limit: Option<f32>,
    /// Whether it pushes in this tick, while the other owner is not known to push back.
    pub(super) counts_to_limit: bool,
    /// This tick's push, if it counts towards the limit, until the game says where the body went.
    pub(super) pending: Option<PendingPush>,
    /// Whether the body had another solid contact as well, when it last collided.
    pub(super) in_crowd: bool,
    /// Whether the body has collided in this tick.
    pub(super) current: bool,
    /// Set while the contact waits for the picture to show the side that will be agreed.
    pub(super) waiting_since: Option<Tick>,
}

impl LiveContact {
    /// A contact that waits only blocks. It pushes nothing, so it needs no agreement yet.
    pub(super) fn is_firm(&self) -> bool {
        self.waiting_since.is_none()
    }
}

/// Whether two bodies are solid to each other, suspension and riding aside.
pub(super) fn can_touch(objects: &Objects, a: &Entity, b: &Entity) -> bool {
    let is_there =
        |body: &Entity| body.is_drawn() && !body.seen.stale && !objects.is_stalled(body.owner);
    a.id != b.id
        && a.seen.confirmed.snapshot.shape.collides(&b.seen.confirmed.snapshot.shape)
        && is_there(a)
        && is_there(b)
}

/// Whether two bodies block each other sideways, suspension aside.
pub(super) fn can_collide(objects: &Objects, a: &Entity, b: &Entity) -> bool {
    can_touch(objects, a, b) && !objects.rides_on(a, b.id) && !objects.rides_on(b, a.id)
}
