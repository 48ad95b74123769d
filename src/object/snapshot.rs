//! An object in one tick, rounded as it crosses the wire.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::body::Motion;
use crate::config::Config;
use crate::values::{Fixed, Layers, ObjectId, Part, PoseId, Rect, Side, Step, Team, Up};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stance {
    pub(crate) facing: Side,
    pub(crate) pose: Option<PoseId>,
    /// Nothing changed in this tick, and nothing more is sent until something does.
    pub(crate) still: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) size: Fixed,
    pub(crate) team: Option<Team>,
    pub(crate) on: Layers,
    pub(crate) collides_with: Layers,
    pub(crate) solid: bool,
    pub(crate) hittable: bool,
    pub(crate) standable: Option<Up>,
}

impl Default for Shape {
    fn default() -> Self {
        let on = Layers::NONE;
        let collides_with = Layers::NONE;
        Self {
            size: Fixed::default(),
            team: None,
            on,
            collides_with,
            solid: false,
            hittable: false,
            standable: None,
        }
    }
}

impl Shape {
    pub(crate) fn collides(&self, other: &Self) -> bool {
        self.solid
            && other.solid
            && (self.team.is_none() || self.team != other.team)
            && self.collides_with.meets(other.on)
            && other.collides_with.meets(self.on)
    }

    /// Which way is up, if either body can stand on the other.
    pub(crate) fn stacks_on(&self, other: &Self) -> Option<Up> {
        if self.standable == other.standable { self.standable } else { None }
    }
}

/// Counts the jumps that nothing may be interpolated, swept or rewound across.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Discontinuities {
    pub(crate) teleports: u32,
    pub(crate) life: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ride {
    pub(crate) platform: ObjectId,
    pub(crate) offset: Fixed,
    /// The low bits of the platform's count of teleports, as the rider's owner saw it.
    pub(crate) teleports: u8,
}

impl Ride {
    /// Whether a teleport lies between the platform that the rider's owner saw and this one.
    pub(crate) fn is_teleport_away_from(&self, platform: &Snapshot) -> bool {
        self.teleports != platform.discontinuities.teleports as u8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) position: Fixed,
    pub(crate) velocity: Fixed,
    pub(crate) stance: Stance,
    pub(crate) shape: Shape,
    pub(crate) discontinuities: Discontinuities,
    pub(crate) ride: Option<Ride>,
}

impl Snapshot {
    pub(crate) fn rect(&self, centre: Vec2, step: Step) -> Rect {
        Rect::new(centre, step.float(self.shape.size))
    }

    pub(super) fn is_same_but_for_motion(&self, other: &Self) -> bool {
        let Self { position: _, velocity: _, stance, shape, discontinuities, ride } = self;
        (stance, shape, discontinuities, ride)
            == (&other.stance, &other.shape, &other.discontinuities, &other.ride)
    }

    /// Its box where it says that it is.
    pub(super) fn own_rect(&self, step: Step) -> Rect {
        self.rect(step.float(self.position), step)
    }

    /// How far its velocity takes it in a tick.
    pub(crate) fn stride(&self, config: &Config) -> Vec2 {
        config.step.for_speed().float(self.velocity) * config.rate.dt()
    }

    pub(crate) fn motion(&self, step: Step) -> Motion {
        Motion::new(step.float(self.position), step.for_speed().float(self.velocity))
            .with_facing(self.stance.facing)
            .with_pose(self.stance.pose)
            .with_platform(self.ride.map(|ride| ride.platform))
    }

    /// Where it can be hit, relative to its centre.
    pub(crate) fn hitboxes<'a>(
        &self,
        config: &'a Config,
    ) -> impl Iterator<Item = (Part, Rect)> + use<'a> {
        let pose = self.stance.pose.and_then(|pose| config.poses.get(&pose));
        let whole = pose.is_none().then(|| (Part::new(0), self.rect(Vec2::ZERO, config.step)));
        let mirror = Vec2::new(self.stance.facing.sign(), 1.0);
        let hittable = self.shape.hittable;
        (pose.into_iter().flatten())
            .map(move |&(part, rect)| (part, Rect { centre: rect.centre * mirror, ..rect }))
            .chain(whole)
            .filter(move |_| hittable)
    }
}
