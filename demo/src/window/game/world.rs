//! Everything in the arena at one moment, as plain values that can cross to the window's thread.

use glam::Vec2;
use jostle::{MatchTime, Object, ObjectId, Part, Rect, Side, Team};

use super::effects::{Effects, Flash};
use crate::brawl::arms::Arm;
use crate::brawl::pose::Pose;
use crate::brawl::thing::Thing;
use crate::brawl::{Brawl, Net, pickup};
use crate::units::TICK_RATE;
use crate::window::art::character::Costume;

/// Animations repeat after this many seconds, before an `f32` gets too coarse for them.
const CLOCK_WRAP: f64 = 3600.0;

#[derive(Clone, Debug)]
pub struct Figure {
    pub id: ObjectId,
    pub is_own: bool,
    pub thing: Thing,
    pub centre: Vec2,
    pub velocity: Vec2,
    pub facing: Side,
    pub pose: Pose,
    pub team: Option<Team>,
    pub hitboxes: Vec<(Part, Rect)>,
}

impl Figure {
    pub fn of(object: Object<'_, Brawl>) -> Self {
        let pose = Pose::ALL.into_iter().find(|pose| Some(pose.id()) == object.pose());
        Self {
            id: object.id(),
            is_own: object.is_own(),
            thing: *object.state(),
            centre: object.smooth_position().into(),
            velocity: object.velocity().into(),
            facing: object.facing(),
            pose: pose.unwrap_or(Pose::Standing),
            team: object.team(),
            hitboxes: object.hitboxes().collect(),
        }
    }

    /// Only fighters have one.
    pub fn costume(&self) -> Option<Costume> {
        let Thing::Fighter { seat, .. } = self.thing else { return None };
        Some(Costume::of(self.id, seat))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Missile {
    pub arm: Arm,
    pub at: Vec2,
    pub velocity: Vec2,
    pub origin: Vec2,
    pub first_seen: Vec2,
    pub stuck: bool,
}

impl Missile {
    pub fn all(net: &Net) -> Vec<Self> {
        let missiles = net.projectiles().filter_map(|shot| {
            Some(Self {
                arm: Arm::from_id(shot.weapon).filter(|arm| arm.is_projectile())?,
                at: shot.smooth_position.into(),
                velocity: shot.velocity.into(),
                origin: shot.origin.into(),
                first_seen: shot.first_seen.into(),
                stuck: shot.stuck,
            })
        });
        missiles.collect()
    }
}

#[derive(Clone, Debug)]
pub struct World {
    /// In seconds, for animations.
    pub time: f32,
    pub figures: Vec<Figure>,
    pub missiles: Vec<Missile>,
    pub flashes: Vec<Flash>,
    pub has_pack: bool,
}

impl World {
    pub fn new(
        net: &Net,
        effects: &Effects,
        time: MatchTime,
        figures: Vec<Figure>,
        missiles: Vec<Missile>,
    ) -> Self {
        Self {
            time: (time.ticks() / TICK_RATE as f64 % CLOCK_WRAP) as f32,
            figures,
            missiles,
            flashes: effects.at(time),
            has_pack: pickup::on_offer(net).is_some(),
        }
    }

    pub fn present(net: &Net, effects: &Effects) -> Self {
        let figures = net.objects().map(Figure::of).collect();
        Self::new(net, effects, net.match_time(), figures, Missile::all(net))
    }

    pub fn figure(&self, id: ObjectId) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.id == id)
    }
}
