//! What peers tell each other about shots. `D` is the game's data.

use serde::{Deserialize, Serialize};

use super::report::{Denial, Ending, Hit};
use super::shot::flight::Flight;
use crate::clock::{Eighths, ShortTick, Tick};
use crate::config::Config;
use crate::object::picture::reaction::ReactionRecord;
use crate::object::reference::Reference;
use crate::values::{Fixed, Layers, ObjectId, Part, PeerId, ShotId, Step, WeaponId};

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
    Bid(Bid),
    /// The first message to a new peer: the sender's projectiles, and its next shot's number.
    Resume {
        next: u32,
        shots: Vec<ResumedShot<D>>,
    },
    /// A spawn that says more than a plain one has room for.
    CustomSpawn(ShotSpawn<D>, Box<Extras>),
    Query(Query),
    Steer(Steer),
    /// The sender has ended its shot early.
    End {
        number: u32,
    },
    /// The sender's body `by` would take a shot out of play, if the shot's referee agrees.
    Catch {
        shot: ShotId,
        by: ObjectId,
        /// Whether the shot was stuck on the sender's screen, and no longer in flight.
        picks_up: bool,
    },
    React(Box<Foreseen>),
    /// The sender is leaving the match, and has flown its shots up to this tick.
    Abandon(ShortTick),
}

/// How far in the past the sender draws the receiver's objects, in eighths of a tick and plus one.
/// Zero says that the receiver is stalled, so that the sender's shots pass through its bodies.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ViewDelay(u16);

impl ViewDelay {
    fn new(ticks: Option<f64>) -> Self {
        Self(ticks.map_or(0, |ticks| (ticks * 8.0 + 1.0).round() as u16))
    }

    pub(super) fn ticks(self) -> Option<f64> {
        Some(f64::from(self.0.checked_sub(1)?) / 8.0)
    }
}

/// A target-judged shot has hit `body` on the sender's screen, at this age. The hit counts if the
/// shot's referee awards it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bid {
    pub(crate) shot: ShotId,
    pub(super) body: ObjectId,
    pub(super) age: u32,
}

/// A reaction that the sender has predicted, for the other peers to show too.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Foreseen {
    pub(super) object: ObjectId,
    /// The number of the sender's shot whose hit causes it.
    pub(super) number: Option<u32>,
    /// When the sender predicted it, and when the object's owner is expected to learn of its cause.
    pub(super) tick: ShortTick,
    pub(super) due: ShortTick,
    pub(super) reaction: ReactionRecord,
}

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
    /// Only filled in if the target judges.
    pub(super) view_delay: ViewDelay,
    /// The peer that decides what becomes of it.
    pub(super) referee: PeerId,
    pub(super) data: D,
}

impl<D> ShotSpawn<D> {
    pub(super) fn flight(&self, step: Step) -> Flight {
        Flight::new(step.float(self.origin), step.for_speed().float(self.velocity))
    }
}

/// What few shots need, and a plain one does not pay for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extras {
    pub(super) radius: Option<f32>,
    /// The shooter's velocity, by which every peer moves a swing alike to tell whether it clashes.
    pub(super) drift: Option<Fixed>,
    /// The shooter's centre, if the shot had to leave before its muzzle was checked against the
    /// level. Every peer then checks that itself.
    pub(super) centre: Option<Fixed>,
    pub(super) reflects: Option<Lineage>,
    /// The layers of the bodies that it can hit, if that is not every body.
    pub(super) layers: Option<Layers>,
    /// The platform that its shooter rides.
    pub(super) reference: Option<Reference>,
}

impl Extras {
    /// The shot that this one is a reflection of.
    pub(crate) fn reflected(&self) -> Option<ShotId> {
        Some(self.reflects?.parent)
    }
}

/// Where a reflected shot comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    pub(super) parent: ShotId,
    /// The shot that was fired, however often it has been reflected since.
    pub(super) original: ShotId,
}

/// A projectile that is older than its receiver's part in the match.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ResumedShot<D> {
    pub(super) number: u32,
    pub(super) spawn: ShotSpawn<D>,
    pub(super) extras: Option<Box<Extras>>,
    pub(super) flight: Flight,
    pub(super) stuck: Option<Stuck>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stuck {
    /// The body that it sticks in, with that body's teleport count. Otherwise it is in the level.
    pub(super) body: Option<(ObjectId, u32)>,
    pub(super) offset: Fixed,
    pub(super) until: ShortTick,
}

/// The sender saw its target-judged shot hit `target`, and asks to be told if it has not.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Query {
    pub(super) number: u32,
    pub(super) target: ObjectId,
    pub(super) judge: PeerId,
    /// The leg of the flight on which it saw the hit, and where.
    pub(super) age: u32,
    pub(super) point: Fixed,
}

/// The sender's game has redirected its shot, which flies on from here at this age.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Steer {
    pub(super) number: u32,
    pub(super) age: u32,
    pub(super) position: Fixed,
    pub(super) velocity: Fixed,
}

/// What a shot's referee has decided about it. Like a verdict, it reaches every peer or none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Ruling {
    /// The first shot is the sender's.
    Clash {
        shots: [ShotId; 2],
        shooters: [ObjectId; 2],
        point: Fixed,
    },
    Take {
        take: Take,
        granted: bool,
    },
    /// The answer to a [`Bid`].
    Award {
        shot: ShotId,
        body: ObjectId,
        granted: bool,
    },
}

/// A ruling as the game is told of it.
pub(crate) enum Ruled {
    Clash([ShotId; 2], [ObjectId; 2], [f32; 2]),
    Taken(Take),
}

impl Ruling {
    /// No game is told of an award, nor of a take that was denied.
    pub(crate) fn report(self, config: &Config) -> Option<Ruled> {
        match self {
            Self::Clash { shots, shooters, point } => {
                Some(Ruled::Clash(shots, shooters, config.step.float(point).into()))
            }
            Self::Take { take, granted } => granted.then_some(Ruled::Taken(take)),
            Self::Award { .. } => None,
        }
    }
}

/// An attempt of the body `by` to catch a shot, or to send it on as `reflected`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Take {
    pub(crate) shot: ShotId,
    pub(crate) by: ObjectId,
    pub(crate) reflected: Option<ShotId>,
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
    /// The platform that the target was drawn on.
    pub(super) reference: Option<Reference>,
}

/// A splash weapon went off, on the screen of its referee.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blast {
    pub(crate) shot: ShotId,
    pub(super) age: u32,
    pub(super) tick: ShortTick,
    pub(super) point: Fixed,
    pub(super) cause: Cause,
    pub(super) view_delay: ViewDelay,
    /// The platform of the riders that it may reach.
    pub(super) reference: Option<Reference>,
    /// Whether it went off on that platform, and not at a place in the world beside it.
    pub(super) is_aboard: bool,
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
    pub(crate) shot: ShotId,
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
        let direction = self.direction.unit();
        let strength = self.splash.map_or(1.0, |strength| f32::from(strength) / 255.0);
        let knockback = config.weapons.get(&self.weapon).and_then(|weapon| weapon.knockback);
        let knockback = knockback.map_or([0.0; 2], |knockback| knockback.along(direction));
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
            direction,
            strength,
            knockback: knockback.map(|speed| speed * strength),
            splash: self.splash.is_some(),
            data: self.data.clone(),
        }
    }
}

impl<D> Message<D> {
    /// Fills in how far in the past the sender draws this receiver's objects, unless it is stalled.
    pub(crate) fn set_view_delay(&mut self, ticks: Option<f64>) {
        if let Self::Spawn(ShotSpawn { view_delay, .. })
        | Self::CustomSpawn(ShotSpawn { view_delay, .. }, _)
        | Self::Blast(Blast { view_delay, .. }) = self
        {
            *view_delay = ViewDelay::new(ticks);
        }
    }
}
