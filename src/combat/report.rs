//! What a game reads about shots and hits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::values::{ObjectId, Part, PeerId, Rect, ShotId, WeaponId};

/// A shot that has been fired, by this peer or another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fired<D> {
    /// Its id.
    pub shot: ShotId,
    /// The object that fired it.
    pub shooter: ObjectId,
    /// Its weapon.
    pub weapon: WeaponId,
    /// The tick in which it leaves the muzzle. A firing delay puts that in the future.
    pub tick: Tick,
    /// Where it starts. That of a rider's shot is on this peer's picture of its platform.
    pub origin: [f32; 2],
    /// `shot` again, unless this is a reflection: then the id that it was first fired with.
    pub original: ShotId,
    /// The unit vector that it starts along.
    pub direction: [f32; 2],
    /// The game's data.
    pub data: D,
}

/// A projectile to draw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Projectile<'a, D> {
    /// Its id.
    pub shot: ShotId,
    /// The object that fired it.
    pub shooter: ObjectId,
    /// Its weapon.
    pub weapon: WeaponId,
    /// Where it is in this tick.
    pub position: [f32; 2],
    /// Where it is between the last two ticks, at the time of the last `receive`.
    pub smooth_position: [f32; 2],
    /// Its velocity. A stuck projectile keeps the one that it arrived with.
    pub velocity: [f32; 2],
    /// How many ticks it has flown.
    pub age: u32,
    /// Where it started.
    pub origin: [f32; 2],
    /// Where this peer first drew it. The way from `origin` to here was caught up on arrival.
    pub first_seen: [f32; 2],
    /// Whether it sticks in a wall or a body.
    pub stuck: bool,
    /// How far from its line it hits.
    pub radius: f32,
    /// The id that it was fired with. Unlike `shot` it survives a reflection, so key sprites by it.
    pub original: ShotId,
    /// The body that it sticks in.
    pub stuck_in: Option<ObjectId>,
    /// The game's data.
    pub data: &'a D,
}

/// Why a shot's flight ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// It met the level.
    #[non_exhaustive]
    Level {
        /// The unit vector out of the surface, or zero if it started inside.
        normal: [f32; 2],
    },
    /// It met a body. Whether that is a hit is up to the body's owner.
    #[non_exhaustive]
    Body {
        /// The body.
        object: ObjectId,
    },
    /// Its lifetime or range ran out.
    Spent,
    /// Another shot's blast set it off.
    Blast,
}

/// The end of a shot's flight: a spark, an explosion, or the far end of a beam. It is for show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impact {
    /// The shot.
    pub shot: ShotId,
    /// The object that fired it.
    pub shooter: ObjectId,
    /// Its weapon.
    pub weapon: WeaponId,
    /// Where it started.
    pub origin: [f32; 2],
    /// Where it ended.
    pub point: [f32; 2],
    /// Why it ended.
    pub ending: Ending,
}

/// A hit, as the target's owner judged it. Every peer gets the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit<D> {
    /// The shot. It hits a given target at most once.
    pub shot: ShotId,
    /// The object that fired it, which may be gone by now.
    pub shooter: ObjectId,
    /// Its weapon.
    pub weapon: WeaponId,
    /// The object that was hit, which may be gone by now.
    pub target: ObjectId,
    /// The peer that owned the target, and gave this verdict.
    pub owner: PeerId,
    /// How many times the target had respawned.
    pub life: u32,
    /// Which hitbox was hit. For splash it is the one nearest to the blast.
    pub part: Part,
    /// The tick of the target's history in which it was hit.
    pub tick: Tick,
    /// Where the shot was, or the centre of its blast.
    pub point: [f32; 2],
    /// The unit vector for knockback: along the shot, or away from the blast.
    pub direction: [f32; 2],
    /// 1 for a direct hit. For splash it falls from 1 at the blast to 0 at its radius.
    pub strength: f32,
    /// The velocity that the weapon's [`knockback`](crate::Weapon::knockback) gives the target, scaled
    /// by the strength. It is zero for a weapon with none.
    pub knockback: [f32; 2],
    /// Whether it is splash. The body that a rocket meets gets a direct hit, and no splash.
    pub splash: bool,
    /// The game's data from the shot.
    pub data: D,
}

/// How far an owner went back to judge a hit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rewind {
    /// The hitbox that was hit, where it was then.
    pub hitbox: Rect,
    /// How long ago that was.
    pub age: Duration,
}

/// Why a hit that the shooter saw does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Denial {
    /// The target was not there, as its owner has it.
    #[error("the target was not there")]
    Missed,
    /// The level was between the shot and the target, wherever the shooter may have drawn it.
    #[error("the level was in the way")]
    Covered,
    /// It is older than the rewind cap, and misses the target as it was at the cap.
    #[error("it is older than the rewind cap")]
    TooOld,
    /// The target has respawned since.
    #[error("the target has respawned")]
    EarlierLife,
    /// The target is not hittable now, or was not when the shot passed it on its owner's screen: it
    /// lies dead, or dodges.
    #[error("the target cannot be hit now")]
    Unhittable,
    /// The target has teleported since.
    #[error("the target has teleported")]
    Teleported,
    /// The owner's game refused it.
    #[error("the target's game refused it")]
    Refused,
    /// The target has been despawned or handed over, its owner has left, or the shot has been
    /// cleared away.
    #[error("the target is gone")]
    Gone,
    /// The shot failed the owner's checks, or the claim does not lie on its path.
    #[error("the shot failed the owner's checks")]
    Invalid,
    /// The swing clashed with one of the target's, or it is a grab and the target grabbed first.
    #[error("the swing clashed with the target's")]
    Clashed,
    /// The target caught or reflected the shot.
    #[error("the target caught or reflected it")]
    Taken,
    /// The shot met a wall in the level of the target's owner, and flew on in the shooter's. The
    /// two have loaded different levels, or one has learnt of a change after its tick.
    #[error("the two peers' levels differ: a wall that the shooter lacks stopped the shot")]
    LevelsDiffer,
    /// The shot hit the target on its owner's screen too, but it had hit another body first, gone
    /// off or been taken.
    #[error("the shot was used up elsewhere first")]
    UsedUp,
}

impl Denial {
    /// Whether a target-judged shot has gone past the body, and was not stopped by it.
    pub(super) fn is_miss(self) -> bool {
        matches!(self, Self::Missed | Self::LevelsDiffer | Self::UsedUp)
    }
}
