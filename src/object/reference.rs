//! A moving platform as a frame of reference.
//!
//! Each peer draws a platform at another moment, so two riders disagree on where they are in the
//! world by the platform's speed times that delay. They agree on where they are on the platform.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::entity::Entity;
use super::history::Moment;
use super::snapshot::Snapshot;
use super::store::Store;
use crate::config::Config;
use crate::values::{Fixed, ObjectId, Step};

/// The most riders on top of each other. A higher one is drawn where its own states put it.
pub(super) const HIGHEST_STACK: usize = 16;

/// A platform in one tick of one peer's picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReferenceFrame {
    pub(crate) platform: ObjectId,
    /// Where its riders stand on it.
    pub(crate) origin: Vec2,
    /// How far the picture has moved it in this tick, and how far its velocity takes it in one.
    pub(crate) step: Vec2,
    pub(crate) stride: Vec2,
}

/// A [`ReferenceFrame`] as it is told to other peers, along with a place in the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub(crate) platform: ObjectId,
    origin: Fixed,
    velocity: Fixed,
}

impl Reference {
    /// The platform in the sender's picture.
    pub(crate) fn frame(self, config: &Config) -> ReferenceFrame {
        let stride = config.step.for_speed().float(self.velocity) * config.rate.dt();
        let origin = config.step.float(self.origin);
        ReferenceFrame { platform: self.platform, origin, step: stride, stride }
    }
}

impl ReferenceFrame {
    pub(super) fn of_platform(platform: &Entity, config: &Config) -> Self {
        let seen = &platform.seen;
        let snapshot = &seen.drawn.snapshot;
        Self {
            platform: platform.id,
            origin: seen.footing,
            step: seen.drawn.position - seen.previous,
            stride: if snapshot.stance.still { Vec2::ZERO } else { snapshot.stride(config) },
        }
    }

    /// The platform that a body is drawn on, be it by way of the heads that it stands on.
    pub(super) fn under(body: &Entity, store: &Store) -> Option<Self> {
        let mut rider = body;
        for _ in 0..HIGHEST_STACK {
            let below = store.get(rider.drawn_platform()?)?;
            if rider.seen.drawn.snapshot.shape.stacks_on(&below.seen.drawn.snapshot.shape).is_none()
            {
                return Some(Self::of_platform(below, &store.config));
            }
            rider = below;
        }
        None
    }

    pub(crate) fn reference(&self, config: &Config) -> Reference {
        let velocity = config.step.for_speed().fix(self.stride / config.rate.dt());
        Reference { platform: self.platform, origin: config.step.fix(self.origin), velocity }
    }

    /// A rider's offset from the platform, unless this snapshot has it elsewhere.
    fn offset(&self, snapshot: &Snapshot, step: Step) -> Option<Vec2> {
        let ride = snapshot.ride.filter(|ride| ride.platform == self.platform)?;
        Some(step.float(ride.offset))
    }

    /// Where a snapshot puts a rider on this picture of the platform.
    pub(crate) fn place(&self, snapshot: &Snapshot, step: Step) -> Option<Vec2> {
        Some(self.origin + self.offset(snapshot, step)?)
    }

    /// The same, between two snapshots.
    pub(crate) fn place_at(&self, moment: &Moment<'_>, step: Step) -> Option<Vec2> {
        let from = self.place(&moment.sample.snapshot, step)?;
        let Some((next, share)) = moment.next else { return Some(from) };
        Some(from.lerp(self.place(&next.snapshot, step).unwrap_or(from), share))
    }

    /// How far a rider moves on the platform in a tick, by its two newest states. Its velocity
    /// cannot tell, since that includes its owner's picture of the platform's.
    pub(crate) fn stride_of(&self, rider: &Entity, step: Step) -> Vec2 {
        let newest = rider.history.newest();
        let before = rider.history.at_or_oldest(newest.tick - 1);
        let is_continuous = before.tick < newest.tick
            && before.snapshot.discontinuities == newest.snapshot.discontinuities;
        match (self.offset(&before.snapshot, step), self.offset(&newest.snapshot, step)) {
            (Some(from), Some(to)) if is_continuous => {
                (to - from) / (newest.tick - before.tick) as f32
            }
            _ => Vec2::ZERO,
        }
    }

    /// How far the platform has moved since the game last put an own rider on it.
    pub(super) fn carry(&self, own: &Entity, store: &Store) -> Vec2 {
        let placed = &own.seen.confirmed;
        match self.place(&placed.snapshot, store.config.step) {
            Some(place) => store.config.wrap.shortest(place - placed.position),
            None if own.step.is_some_and(|step| step.tick == store.open_tick()) => Vec2::ZERO,
            None => self.step,
        }
    }
}
