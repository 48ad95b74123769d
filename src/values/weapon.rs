//! What a weapon is: how its shots move, and who decides whether they hit.

use std::time::Duration;

use serde::Serialize;

use super::error::{Error, require};
use super::geometry::Step;

/// Who decides first whether a projectile hit. The target's owner always has the last word.
///
/// `docs/combat.md` has a timeline of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Judge {
    /// The shooter claims what it hit on its own screen, and the target's owner rewinds to check.
    #[default]
    Shooter,
    /// The target's owner advances the projectile by the lag and tests it on its own screen, so
    /// what a player dodges there is dodged. Suits slow shots.
    Target,
}

/// What a blast does to a projectile within its radius.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum BlastResponse {
    /// Nothing.
    #[default]
    Ignore,
    /// Adds this speed, less the falloff, away from the blast.
    Push(f32),
    /// Sets off its own splash, which it must have.
    Detonate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Kind {
    Projectile,
    Trace,
    Melee,
}

/// An entry of the weapon table. Damage and ammunition are the game's.
///
/// ```
/// # use std::time::Duration;
/// # use jostle::Weapon;
/// let grenade = Weapon::projectile(420.0, Duration::from_secs(2))
///     .gravity([0.0, 900.0])
///     .bounces(8, 0.5)
///     .splash(70.0)
///     .cooldown(Duration::from_millis(600));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Weapon {
    pub(crate) kind: Kind,
    /// A projectile's top launch speed, or the range of a trace or a swing.
    pub(crate) power: f32,
    pub(crate) lifetime: Duration,
    pub(crate) radius: f32,
    pub(crate) gravity: [f32; 2],
    pub(crate) drag: f32,
    pub(crate) bounces: u8,
    pub(crate) restitution: f32,
    pub(crate) cooldown: Duration,
    pub(crate) judge: Judge,
    pub(crate) firing_delay: Duration,
    pub(crate) splash: Option<f32>,
    pub(crate) sticks: Option<Duration>,
    pub(crate) on_blast: BlastResponse,
    pub(crate) friendly_fire: bool,
}

impl Weapon {
    const LONGEST: Duration = Duration::from_secs(60);

    /// A projectile that leaves at `speed` units a second and flies for at most `lifetime`.
    pub fn projectile(speed: f32, lifetime: Duration) -> Self {
        Self {
            kind: Kind::Projectile,
            power: speed,
            lifetime,
            radius: 0.0,
            gravity: [0.0; 2],
            drag: 0.0,
            bounces: 0,
            restitution: 0.0,
            cooldown: Duration::ZERO,
            judge: Judge::Shooter,
            firing_delay: Duration::ZERO,
            splash: None,
            sticks: None,
            on_blast: BlastResponse::Ignore,
            friendly_fire: false,
        }
    }

    /// An instant ray that hits the first body within `range`.
    pub fn trace(range: f32) -> Self {
        Self { kind: Kind::Trace, ..Self::projectile(range, Duration::ZERO) }
    }

    /// An instant swing that hits every body within `radius` of a line `reach` long.
    pub fn melee(reach: f32, radius: f32) -> Self {
        Self { kind: Kind::Melee, radius, ..Self::trace(reach) }
    }

    /// How far a hitbox may be from the shot's line, along either axis, and still be hit.
    /// Against the level a shot is a point.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Acceleration in units a second squared. Its direction says which way is down.
    pub fn gravity(self, gravity: impl Into<[f32; 2]>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// Linear drag: each tick takes `drag` × the tick's length off the velocity, as a share.
    pub fn drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Bounces off the level `count` times, keeping `restitution` (0 to 1) of its speed each time.
    /// Once too slow to bounce it rolls to a stop, sooner with less restitution, and uses up none.
    pub fn bounces(self, count: u8, restitution: f32) -> Self {
        Self { bounces: count, restitution, ..self }
    }

    /// The least time between two shots of one object, rounded to ticks. Every receiver checks it.
    pub fn cooldown(self, cooldown: Duration) -> Self {
        Self { cooldown, ..self }
    }

    /// Who decides first whether a projectile hit. Traces and swings are judged by the shooter.
    pub fn judge(self, judge: Judge) -> Self {
        Self { judge, ..self }
    }

    /// Holds a target-judged projectile back by half the worst round trip, up to `max`, so that
    /// its targets see more of its flight. The shooter pays for its own lag.
    pub fn firing_delay(self, max: Duration) -> Self {
        Self { firing_delay: max, ..self }
    }

    /// Ends in a blast that hits every body within `radius` that the level does not cover.
    /// [`Hit::strength`](crate::Hit::strength) falls from 1 to 0 over that distance.
    pub fn splash(self, radius: f32) -> Self {
        Self { splash: Some(radius), ..self }
    }

    /// Stays in the body or the wall that it hits for this long.
    pub fn sticks(self, time: Duration) -> Self {
        Self { sticks: Some(time), ..self }
    }

    /// What other shots' blasts do to it in flight.
    pub fn on_blast(self, response: BlastResponse) -> Self {
        Self { on_blast: response, ..self }
    }

    /// Lets it hit teammates, and lets its splash hit the shooter.
    pub fn friendly_fire(self, on: bool) -> Self {
        Self { friendly_fire: on, ..self }
    }

    /// All that it is, for a digest. Its own `Serialize` would make the private fields public.
    pub(crate) fn terms(&self) -> impl Serialize + use<> {
        let Self {
            kind,
            power,
            lifetime,
            radius,
            gravity,
            drag,
            bounces,
            restitution,
            cooldown,
            judge,
            firing_delay,
            splash,
            sticks,
            on_blast,
            friendly_fire,
        } = *self;
        let on_blast = match on_blast {
            BlastResponse::Ignore => (0_u8, 0.0),
            BlastResponse::Push(speed) => (1, speed),
            BlastResponse::Detonate => (2, 0.0),
        };
        let flight = (kind, power, lifetime, radius, gravity, drag, bounces, restitution);
        (flight, cooldown, judge as u8, firing_delay, splash, sticks, on_blast, friendly_fire)
    }

    /// A bound on how far from the muzzle it can hit.
    pub(crate) fn reach(&self) -> f32 {
        let time = self.lifetime.as_secs_f32();
        let flown = match self.kind {
            Kind::Projectile => {
                (self.power + glam::Vec2::from(self.gravity).length() * time / 2.0) * time
            }
            Kind::Trace | Kind::Melee => self.power,
        };
        flown + self.radius + self.splash.unwrap_or(0.0)
    }

    pub(crate) fn validate(&self, name: &str, step: Step) -> Result<(), Error> {
        let need = |holds: bool, rule: &str| require(holds, format!("{name}: {rule}"));
        let length = |value: f32| (0.0..=step.range()).contains(&value);
        let flies = self.kind == Kind::Projectile;
        need(length(self.power) && self.power > 0.0, "its speed or range must be above zero")?;
        need(length(self.radius), "its radius must be zero or more")?;
        need(self.gravity.iter().all(|g| length(g.abs())), "its gravity must be finite")?;
        need((0.0..=1000.0).contains(&self.drag), "its drag must be 0 to 1000")?;
        need((0.0..=1.0).contains(&self.restitution), "its restitution must be 0 to 1")?;
        need(self.splash.is_none_or(|r| length(r) && r > 0.0), "its splash must be above zero")?;
        if let BlastResponse::Push(speed) = self.on_blast {
            need(length(speed), "its push from a blast must be zero or more")?;
        }
        let times = [self.lifetime, self.cooldown, self.sticks.unwrap_or_default()];
        need(times.iter().all(|&t| t <= Self::LONGEST), "its times must be at most 60 s")?;
        need(!flies || !self.lifetime.is_zero(), "its lifetime must be above zero")?;
        need(
            flies || (self.judge == Judge::Shooter && self.sticks.is_none() && self.bounces == 0),
            "only a projectile can be target-judged, stick or bounce",
        )?;
        need(
            flies
                || (self.gravity, self.drag, self.on_blast)
                    == ([0.0; 2], 0.0, BlastResponse::Ignore),
            "only a projectile can have gravity, drag or a response to blasts",
        )?;
        need(self.kind != Kind::Melee || self.splash.is_none(), "a swing cannot splash")?;
        need(
            self.on_blast != BlastResponse::Detonate || self.splash.is_some(),
            "only a weapon with splash can be detonated",
        )?;
        need(self.splash.is_none() || self.sticks.is_none(), "it cannot both splash and stick")?;
        need(self.firing_delay <= Duration::from_secs(1), "its firing delay must be at most 1 s")?;
        need(
            self.firing_delay.is_zero() || self.judge == Judge::Target,
            "only a target-judged weapon can have a firing delay",
        )
    }
}
