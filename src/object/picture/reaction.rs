//! What a game expects its hit to do to another peer's object.

use std::time::Duration;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::object::body::Motion;
use crate::object::reference::ReferenceFrame;
use crate::values::{Error, ObjectId};

/// A longer freeze is no hit-stop, and the picture would have to guess too far ahead.
const LONGEST_FREEZE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Effect {
    #[default]
    CarryOn,
    Launch([f32; 2]),
    Follow {
        leader: ObjectId,
        offset: [f32; 2],
        speed: f32,
    },
}

/// What an object's owner is expected to do with it; see
/// [`Session::predict_reaction`](crate::Session::predict_reaction).
///
/// The object first freezes, if at all, and is then launched or follows another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Reaction {
    freeze: Duration,
    effect: Effect,
    lasts: Option<Duration>,
}

impl Reaction {
    /// A reaction in which the object carries on as it moves.
    pub fn new() -> Self {
        Self::default()
    }

    /// It first stands still for this long, at most 1 s: hit-stop.
    pub fn freeze(self, time: Duration) -> Self {
        Self { freeze: time, ..self }
    }

    /// It sets off at this velocity, in units a second: knockback, a throw, a kick or a shove. From
    /// there the game's [predictor](crate::Session::set_predictor) moves it, if there is one.
    pub fn launch(self, velocity: impl Into<[f32; 2]>) -> Self {
        Self { effect: Effect::Launch(velocity.into()), ..self }
    }

    /// It moves at up to `speed` to `offset` from the centre of `leader`, and stays there: a hook or
    /// a grab. The owner of a held body names the leader as its
    /// [platform](crate::Motion::with_platform).
    pub fn follow(self, leader: ObjectId, offset: impl Into<[f32; 2]>, speed: f32) -> Self {
        Self { effect: Effect::Follow { leader, offset: offset.into(), speed }, ..self }
    }

    /// It stops this long after it was launched or began to follow.
    pub fn lasting(self, time: Duration) -> Self {
        Self { lasts: Some(time), ..self }
    }

    /// The object that it follows, if any.
    pub(crate) fn leader(&self) -> Option<ObjectId> {
        if let Effect::Follow { leader, .. } = self.effect { Some(leader) } else { None }
    }

    pub(super) fn check(self, config: &Config) -> Result<Script, Error> {
        if self.freeze > LONGEST_FREEZE {
            let value = self.freeze.as_secs_f32();
            let max = LONGEST_FREEZE.as_secs_f32();
            return Err(Error::OutOfRange { what: "a reaction's freeze, in seconds,", value, max });
        }
        let speeds = config.step.for_speed();
        let speed = match self.effect {
            Effect::CarryOn => 0.0,
            Effect::Launch(velocity) => {
                speeds.check("a reaction's velocity", velocity.into())?.length()
            }
            Effect::Follow { speed, .. } if speed <= 0.0 => {
                return Err(Error::NotPositive { what: "a reaction's speed" });
            }
            Effect::Follow { offset, speed, .. } => {
                config.step.check("a reaction's offset", offset.into())?;
                speeds.check("a reaction's speed", Vec2::X * speed)?.x
            }
        };
        let freeze = config.rate.whole_ticks(self.freeze);
        let end = self.lasts.map(|time| freeze.saturating_add(config.rate.whole_ticks(time)));
        Ok(Script { effect: self.effect, freeze, end, speed })
    }
}

/// A [`Reaction`] on the wire. Its own `Serialize` would make the private fields public.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ReactionRecord {
    freeze: Duration,
    effect: Effect,
    lasts: Option<Duration>,
}

impl ReactionRecord {
    pub(crate) fn of(Reaction { freeze, effect, lasts }: Reaction) -> Self {
        Self { freeze, effect, lasts }
    }

    pub(crate) fn checked(self, config: &Config) -> Result<Reaction, Error> {
        let Self { freeze, effect, lasts } = self;
        let reaction = Reaction { freeze, effect, lasts };
        reaction.check(config).map(|_| reaction)
    }
}

/// How an object moves when nothing acts on it, and where the object that it follows is.
pub(super) struct Physics<'a> {
    pub(super) coast: &'a dyn Fn(Motion) -> Motion,
    pub(super) locate: &'a dyn Fn(ObjectId) -> Option<Vec2>,
    /// The moving platform that it is on. Its velocities are then relative to that.
    pub(super) frame: Option<ReferenceFrame>,
    pub(super) config: &'a Config,
}

/// A checked reaction, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Script {
    effect: Effect,
    pub(super) freeze: i64,
    end: Option<i64>,
    pub(super) speed: f32,
}

impl Script {
    /// The object that is followed in the tick with this age. The first has the age 0.
    pub(super) fn leader(&self, age: i64) -> Option<ObjectId> {
        let Effect::Follow { leader, .. } = self.effect else { return None };
        self.end.is_none_or(|end| age < end).then_some(leader)
    }

    /// Moves an object through the tick with this age.
    pub(super) fn step(&self, age: i64, mut motion: Motion, physics: &Physics<'_>) -> Motion {
        match (self.effect, self.leader(age).and_then(physics.locate)) {
            _ if age < self.freeze => return motion,
            _ if Some(age) == self.end => motion.velocity = Vec2::ZERO,
            (Effect::Launch(velocity), _) if age == self.freeze => {
                motion.velocity = velocity.into()
            }
            (Effect::Follow { offset, speed, .. }, Some(leader)) => {
                let dt = physics.config.rate.dt();
                let wrap = &physics.config.wrap;
                let step = wrap
                    .shortest(leader + Vec2::from(offset) - motion.position)
                    .clamp_length_max(speed * dt);
                return motion.with_position(motion.position + step).with_velocity(step / dt);
            }
            _ => {}
        }
        (physics.coast)(motion)
    }
}
