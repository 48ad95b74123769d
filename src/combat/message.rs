//! What peers tell each other about shots. `D` is the game's data.

use serde::{Deserialize, Serialize};

use super::report::{Denial, Ending, Hit};
use super::shot::flight::Flight;
use crate::values::{
    Config, Eighths, Fixed, ObjectId, Part, PeerId, ShortTick, ShotId, Tick, WeaponId,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Message<D> {
    Spawn(ShotSpawn<D>),
    Claim(HitClaim),
    Blast(Blast),
    /// A blast has pushed the sender's shot, which now flies on from here.
    Redirect {
        number: u32,
        flight: Flight,
    },
    Deny {
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
    },
    /// Holds for the sender's target-judged shots from now on.
    ViewDelays(ViewDelays),
    /// The first message to a new peer: the sender's shots in flight, and its next shot's number.
    Resume {
        next: u32,
        flying: Vec<(u32, ShotSpawn<D>, Flight)>,
    },
}

/// How far in the past a shooter draws each other peer's objects, so that a target can tell whether
/// a third body was in the way on the shooter's screen.
pub(crate) type ViewDelays = Vec<(PeerId, Eighths)>;

/// All that is sent of a shot. Its number is implicit: each peer's shots count up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShotSpawn<D> {
    pub(super) shooter: ObjectId,
    pub(super) weapon: WeaponId,
    pub(super) tick: ShortTick,
    /// Ticks from `tick` until it leaves the muzzle.
    pub(super) delay: u8,
    pub(super) origin: Fixed,
    pub(super) velocity: Fixed,
    /// How far in the past the shooter draws the receiver's objects. Zero if the shooter judges.
    pub(super) view_delay: Eighths,
    pub(super) data: D,
}

/// The sender's shot hit `target` on the sender's screen.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct HitClaim {
    pub(super) number: u32,
    /// Which leg of the flight it was on.
    pub(super) age: u32,
    pub(super) target: ObjectId,
    /// The one peer that must answer, whoever owns the target by then.
    pub(super) judge: PeerId,
    pub(super) part: Part,
    pub(super) point: Fixed,
    /// From the target's centre to `point`.
    pub(super) offset: Fixed,
    /// The tick of the target's pose, and how long after it the target's position was taken.
    pub(super) sample_tick: ShortTick,
    pub(super) after: Eighths,
    /// By how many ticks of motion the picture may have been off that position.
    pub(super) slack: Eighths,
}

/// The sender's splash weapon went off.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blast {
    pub(super) number: u32,
    pub(super) tick: ShortTick,
    pub(super) point: Fixed,
    pub(super) cause: Cause,
    pub(super) view_delay: Eighths,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Cause {
    Level(Direction),
    Body(ObjectId),
    Spent,
    Blast,
}

impl From<Cause> for Ending {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Level(normal) => Self::Level { normal: normal.unit() },
            Cause::Body(object) => Self::Body { object },
            Cause::Spent => Self::Spent,
            Cause::Blast => Self::Blast,
        }
    }
}

/// A unit vector in two bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Direction([i8; 2]);

impl Direction {
    pub(super) fn of(vector: glam::Vec2) -> Self {
        Self((vector.normalize_or_zero() * 127.0).round().to_array().map(|part| part as i8))
    }

    pub(super) fn unit(self) -> [f32; 2] {
        glam::Vec2::from(self.0.map(f32::from)).normalize_or_zero().into()
    }
}

/// The target's owner confirms a hit. It holds all that the game needs, so that it means the same
/// to a peer that never saw the shot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Verdict<D> {
    pub(super) shot: ShotId,
    pub(crate) shooter: ObjectId,
    pub(super) weapon: WeaponId,
    pub(crate) target: ObjectId,
    pub(super) life: u32,
    pub(super) part: Part,
    pub(super) tick: ShortTick,
    pub(super) point: Fixed,
    pub(super) offset: Fixed,
    pub(super) direction: Direction,
    /// For splash, its strength in 255ths.
    pub(super) splash: Option<u8>,
    pub(super) data: D,
}

impl<D: Clone> Verdict<D> {
    pub(crate) fn hit(&self, owner: PeerId, now: Tick, config: &Config) -> Hit<D> {
        Hit {
            shot: self.shot,
            shooter: self.shooter,
            weapon: self.weapon,
            target: self.target,
            owner,
            life: self.life,
            part: self.part,
            tick: self.tick.near(now),
            point: config.step.float(self.point).into(),
            direction: self.direction.unit(),
            strength: self.splash.map_or(1.0, |strength| f32::from(strength) / 255.0),
            splash: self.splash.is_some(),
            data: self.data.clone(),
        }
    }
}

impl<D> Message<D> {
    /// Fills in how far in the past the sender draws this receiver's objects.
    pub(crate) fn set_view_delay(&mut self, ticks: f64) {
        if let Self::Spawn(ShotSpawn { view_delay, .. }) | Self::Blast(Blast { view_delay, .. }) =
            self
        {
            *view_delay = Eighths::from_ticks(ticks);
        }
    }
}
