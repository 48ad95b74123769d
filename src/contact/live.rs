//! What an owner keeps for one contact of one of its bodies.

use std::ops::RangeInclusive;

use super::pair::{Pair, Suspension};
use crate::object::entity::Generation;
use crate::object::frame::Discontinuities;
use crate::values::{ObjectId, PeerId, Tick};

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

#[derive(Clone, Copy, Debug)]
pub(super) struct PendingPush {
    /// Where the body's x would be without the push.
    pub(super) unpushed: f32,
    pub(super) push: f32,
}

#[derive(Debug)]
pub(super) struct LiveContact {
    pub(super) pair: Pair,
    pub(super) cause: Option<Suspension>,
    pub(super) other_owner: PeerId,
    /// A teleport of either body, or a new owner, ends the contact.
    pub(super) identity: (Discontinuities, Discontinuities, Generation),
    pub(super) pushed: f32,
    pub(super) limit: Option<f32>,
    /// Whether it pushes in this tick, while the other owner is not known to push back.
    pub(super) counts_to_limit: bool,
    /// This tick's push, if it counts towards the limit, until the game says where the body went.
    pub(super) pending: Option<PendingPush>,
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
