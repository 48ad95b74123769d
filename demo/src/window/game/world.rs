//! Everything in the arena at one moment, as plain values that can cross to the window's thread.

use glam::Vec2;
use jostle::{MatchTime, Object, ObjectId, Part, Picture, Rect, Side, Team};

use super::effects::{DrawnEffect, Effects};
use crate::brawl::blocks::Block;
use crate::brawl::pose::Pose;
use crate::brawl::state::{Contestant, State};
use crate::brawl::weapons::WeaponKind;
use crate::brawl::{Brawl, pickup};
use crate::units::{DT, TICK_RATE};
use crate::window::art::costume::Cast;

/// Animations repeat after this many seconds, before an `f32` gets too coarse for them.
const CLOCK_WRAP: f64 = 3600.0;

#[derive(Clone, Debug)]
pub struct DrawnObject {
    pub id: ObjectId,
    pub is_own: bool,
    pub state: State,
    pub centre: Vec2,
    pub velocity: Vec2,
    pub facing: Side,
    pub pose: Pose,
    pub team: Option<Team>,
    pub hitboxes: Vec<(Part, Rect)>,
}

impl DrawnObject {
    fn of(object: Object<'_, Brawl>) -> Self {
        let pose = Pose::ALL.into_iter().find(|pose| Some(pose.id()) == object.pose());
        Self {
            id: object.id(),
            is_own: object.is_own(),
            state: *object.state(),
            centre: object.smooth_position().into(),
            velocity: object.velocity().into(),
            facing: object.facing(),
            pose: pose.unwrap_or(Pose::Standing),
            team: object.team(),
            hitboxes: object.hitboxes().collect(),
        }
    }

    /// Only fighters have one.
    pub fn contestant(&self) -> Option<Contestant> {
        self.state.contestant(self.id)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DrawnProjectile {
    pub weapon: WeaponKind,
    pub at: Vec2,
    pub velocity: Vec2,
    pub origin: Vec2,
    pub first_seen: Vec2,
    pub stuck: bool,
}

impl DrawnProjectile {
    fn all(net: &impl Picture<Brawl>) -> Vec<Self> {
        let projectiles = net.projectiles().filter_map(|shot| {
            Some(Self {
                weapon: WeaponKind::from_id(shot.weapon).filter(|weapon| weapon.is_projectile())?,
                at: shot.smooth_position.into(),
                velocity: shot.velocity.into(),
                origin: shot.origin.into(),
                first_seen: shot.first_seen.into(),
                stuck: shot.stuck,
            })
        });
        projectiles.collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DrawnBlock {
    pub centre: Vec2,
    pub stands: bool,
    /// The seconds since its latest break, which are negative while it is about to break.
    pub since_break: Option<f32>,
}

impl DrawnBlock {
    fn all(net: &impl Picture<Brawl>, time: MatchTime) -> Vec<Self> {
        let breaks = net.match_state().blocks();
        let drawn = |block: Block| Self {
            centre: block.rect().centre().into(),
            stands: breaks.stands(block, time.tick()),
            since_break: breaks.age(block, time.tick()).map(|ticks| ticks as f32 * DT),
        };
        Block::all().map(drawn).collect()
    }
}

#[derive(Clone, Debug)]
pub struct World {
    /// In seconds, for animations.
    pub time: f32,
    pub cast: Cast,
    pub objects: Vec<DrawnObject>,
    pub projectiles: Vec<DrawnProjectile>,
    pub effects: Vec<DrawnEffect>,
    pub has_pack: bool,
    pub blocks: Vec<DrawnBlock>,
}

impl World {
    /// The same for a live match, its killcam and a recording.
    pub fn of(net: &impl Picture<Brawl>, effects: &Effects) -> Self {
        let time = net.match_time();
        Self {
            time: (time.ticks() / TICK_RATE as f64 % CLOCK_WRAP) as f32,
            cast: Cast::of(net),
            objects: net.objects().map(DrawnObject::of).collect(),
            projectiles: DrawnProjectile::all(net),
            effects: effects.at(time),
            has_pack: pickup::on_offer(net).is_some(),
            blocks: DrawnBlock::all(net, time),
        }
    }

    pub fn object(&self, id: ObjectId) -> Option<&DrawnObject> {
        self.objects.iter().find(|object| object.id == id)
    }
}
