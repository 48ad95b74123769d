//! What a recording holds of one frame. All of it is stored data.
//!
//! A frame is a [`Head`], the objects' tracks and the projectiles' tracks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::figures::LinkFigures;
use super::tracks::Sighting;
use crate::clock::Tick;
use crate::codec::Bytes;
use crate::combat::report::Projectile;
use crate::config::Rule;
use crate::contact::report::Contact;
use crate::game::{Game, Start};
use crate::identity::PlayerId;
use crate::object::handle::Object;
use crate::object::snapshot::{Discontinuities, Ride, Shape, Snapshot, Stance};
use crate::values::{
    Fixed, ObjectId, PeerId, PoseId, Prize, ShotId, Side, Step, Team, WeaponId, vector,
};

#[derive(Serialize, Deserialize)]
pub(super) struct Head<'a> {
    /// Ticks since the frame before, or for a block's first frame zero. It is the first field, so
    /// that a reader can look ahead.
    pub(super) advance: u64,
    /// How far the recording's time is ahead of the match clock, which a reconnection can set back.
    pub(super) shift: i64,
    /// An encoded [`Standing`], if that has changed.
    #[serde(borrow)]
    pub(super) standing: Option<&'a serde_bytes::Bytes>,
    /// The match state, if that has changed.
    #[serde(borrow)]
    pub(super) match_state: Option<&'a serde_bytes::Bytes>,
    pub(super) links: Option<Vec<(PeerId, LinkFigures)>>,
    /// They are left out if they have not changed.
    pub(super) contacts: Option<Vec<Contact>>,
    /// The events, each with its length in front.
    #[serde(with = "serde_bytes")]
    pub(super) events: &'a [u8],
}

/// What changes only when the arbiter decides something.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) me: Option<PeerId>,
    pub(crate) members: Vec<PeerId>,
    /// Those of the members, and of some that have left.
    pub(crate) players: BTreeMap<PeerId, Player>,
    pub(crate) start: Option<Start>,
    pub(crate) grants: Vec<(Prize, PeerId)>,
    pub(crate) rule: Rule,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Player {
    pub(crate) id: PlayerId,
    pub(crate) join_data: Bytes,
    pub(crate) is_spectator: bool,
}

/// All of an object but its motion and the game's state.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ObjectLook {
    pub(super) owner: PeerId,
    pub(super) is_own: bool,
    facing: Side,
    pose: Option<PoseId>,
    size: [i32; 2],
    team: Option<Team>,
    is_solid: bool,
    is_hittable: bool,
    life: u32,
    platform: Option<ObjectId>,
}

impl ObjectLook {
    /// Its numbers are its position and its velocity, in their steps.
    pub(super) fn sighting<'a, G: Game>(
        object: &Object<'a, G>,
        step: Step,
    ) -> Sighting<'a, ObjectId, Self> {
        let Snapshot { velocity, stance, shape, discontinuities, ride, .. } = *object.snapshot();
        let look = Self {
            owner: object.owner(),
            is_own: object.is_own(),
            facing: stance.facing,
            pose: stance.pose,
            size: shape.size.0,
            team: shape.team,
            is_solid: shape.solid,
            is_hittable: shape.hittable,
            life: discontinuities.life,
            platform: ride.map(|ride| ride.platform),
        };
        Sighting {
            id: object.id(),
            look,
            data: &object.drawn_state().bytes,
            motion: [step.fix(vector(object.position())).0, velocity.0],
            has_jumped: object.has_jumped(),
        }
    }

    pub(super) fn snapshot(&self, [position, velocity]: [[i32; 2]; 2]) -> Snapshot {
        let Self { facing, pose, size, team, is_solid, is_hittable, life, platform, .. } = *self;
        Snapshot {
            position: Fixed(position),
            velocity: Fixed(velocity),
            stance: Stance { facing, pose, still: false },
            shape: Shape {
                size: Fixed(size),
                team,
                solid: is_solid,
                hittable: is_hittable,
                ..Shape::default()
            },
            discontinuities: Discontinuities { teleports: 0, life },
            ride: platform.map(|platform| Ride {
                platform,
                offset: Fixed::default(),
                teleports: 0,
            }),
        }
    }
}

/// All of a projectile but its motion and the game's data.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ShotLook {
    pub(super) shooter: ObjectId,
    pub(super) weapon: WeaponId,
    pub(super) origin: [i32; 2],
    /// There is none for a shot that stuck at once, as that is then its position.
    pub(super) first_seen: Option<[i32; 2]>,
    pub(super) radius: f32,
    pub(super) original: ShotId,
    pub(super) age: Age,
    pub(super) stuck_in: Option<ObjectId>,
}

/// Neither form changes from tick to tick.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Age {
    /// The low bits of the tick in which its age was zero.
    FlyingSince(u32),
    StuckAfter(u32),
}

impl ShotLook {
    pub(super) fn sighting<'a, D>(
        shot: &Projectile<'_, D>,
        data: &'a [u8],
        tick: Tick,
        step: Step,
    ) -> Sighting<'a, ShotId, Self> {
        let fix = |point| step.fix(vector(point)).0;
        let since = (tick.number() as u32).wrapping_sub(shot.age);
        let has_never_flown = shot.stuck && shot.first_seen == shot.position;
        let look = Self {
            shooter: shot.shooter,
            weapon: shot.weapon,
            origin: fix(shot.origin),
            first_seen: (!has_never_flown).then(|| fix(shot.first_seen)),
            radius: shot.radius,
            original: shot.original,
            age: if shot.stuck { Age::StuckAfter(shot.age) } else { Age::FlyingSince(since) },
            stuck_in: shot.stuck_in,
        };
        let motion = [fix(shot.position), step.for_speed().fix(vector(shot.velocity)).0];
        Sighting { id: shot.shot, look, data, motion, has_jumped: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Event;
    use crate::link::fingerprint::fingerprint;

    struct Bare;

    impl Game for Bare {
        type State = ();
        type Message = ();
        type Shot = ();
        type Match = ();
    }

    /// A variant may be added at the end of an enum, and a name may change. Any other change needs a
    /// new format, and a reader for this one.
    #[test]
    fn the_stored_types_keep_their_shape() {
        type Stored = (Event<Bare>, Standing, LinkFigures, Contact, ObjectLook, ShotLook);
        assert_eq!(u64::from_be_bytes(fingerprint::<Stored>()), 768_355_642_368_812_230);
    }
}
