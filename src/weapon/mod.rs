//! What a weapon is: how its shots move, and who decides whether they hit.

mod argument;
mod file;
mod rules;
mod written;

use std::time::Duration;

use serde::Serialize;

/// Whose screen decides whether an attack hits. The target's owner always has the last word.
///
/// `docs/combat.md` has a timeline of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Judge {
    /// The shooter claims what it hit on its own screen, and the target's owner rewinds to check.
    #[default]
    Shooter,
    /// The attack hits what it is seen to hit on the screen of the target's owner, so what a player
    /// dodges there is dodged. Suits slow shots, and attacks with a wind-up, such as a creep's.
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

/// What a hit does to its target's motion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Knockback {
    pub(crate) velocity: [f32; 2],
    pub(crate) time: Duration,
}

impl Knockback {
    /// The velocity that a direct hit in this direction gives.
    pub(crate) fn along(self, direction: [f32; 2]) -> [f32; 2] {
        [self.velocity[0] * direction[0], self.velocity[1]]
    }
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
///
/// It can also be read from a data file with serde. `docs/weapon-files.md` has the format.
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
    pub(crate) allies_only: bool,
    /// How long a swing lasts.
    pub(crate) active: Duration,
    pub(crate) clashes: bool,
    pub(crate) pierces: u8,
    pub(crate) pellets: u8,
    pub(crate) spread: f32,
    pub(crate) max_radius: Option<f32>,
    pub(crate) min_cooldown: Option<Duration>,
    /// The least time between two redirects, if its shots can be redirected.
    pub(crate) redirects: Option<Duration>,
    pub(crate) knockback: Option<Knockback>,
}

impl Weapon {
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
            allies_only: false,
            active: Duration::ZERO,
            clashes: false,
            pierces: 0,
            pellets: 1,
            spread: 0.0,
            max_radius: None,
            min_cooldown: None,
            redirects: None,
            knockback: None,
        }
    }

    /// An instant ray that hits the first body within `range`.
    pub fn trace(range: f32) -> Self {
        Self { kind: Kind::Trace, ..Self::projectile(range, Duration::ZERO) }
    }

    /// A swing that hits every body within `radius` of a line `reach` long. It lasts one tick,
    /// unless it is made [`active`](Self::active) for longer.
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

    /// Whose screen decides whether it hits. Default the shooter's.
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

    /// Makes it hit only the shooter's teammates and pass through everyone else, as a heal does.
    pub fn allies_only(self, on: bool) -> Self {
        Self { allies_only: on, ..self }
    }

    /// Keeps a swing active for this long, at most 1 s. It moves with its shooter's body, and hits
    /// each target once.
    pub fn active(self, time: Duration) -> Self {
        Self { active: time, ..self }
    }

    /// Lets a swing clash with an enemy's that comes the other way, if that one can clash too.
    /// Neither then hits the other's shooter, and every peer gets [`Event::Clash`](crate::Event::Clash).
    pub fn clashes(self, on: bool) -> Self {
        Self { clashes: on, ..self }
    }

    /// Passes through this many bodies, hitting each, and ends in the next.
    pub fn pierces(self, bodies: u8) -> Self {
        Self { pierces: bodies, ..self }
    }

    /// Fires 1 to 64 shots from one message and one cooldown, in an even fan that is `spread`
    /// radians wide. Each has an id and events of its own.
    pub fn pellets(self, count: u8, spread: f32) -> Self {
        Self { pellets: count, spread, ..self }
    }

    /// The most that [`Shot::radius`](crate::Shot::radius) may be. Default the weapon's radius.
    pub fn max_radius(self, radius: f32) -> Self {
        Self { max_radius: Some(radius), ..self }
    }

    /// The least that [`Shot::cooldown`](crate::Shot::cooldown) may be. Default the weapon's
    /// cooldown.
    pub fn min_cooldown(self, cooldown: Duration) -> Self {
        Self { min_cooldown: Some(cooldown), ..self }
    }

    /// Lets a projectile be [caught](crate::Session::catch), [reflected](crate::Session::reflect),
    /// and [redirected](crate::Session::redirect) by its owner once per `interval` of its flight.
    ///
    /// Such a shot stays drawn on a body that it meets, and ends only with that body's verdict.
    /// It vanishes if that body teleports. When word of a reflection is very late, a peer sees the
    /// shot end at a wall behind the body, and then come back.
    pub fn redirects(self, interval: Duration) -> Self {
        Self { redirects: Some(interval), ..self }
    }

    /// Launches a body that it hits at `velocity`, for `time`. The x is for a hit that points right,
    /// and is scaled by the x of the hit's direction. The y is the same for every direct hit.
    ///
    /// The target's game gives its body [`Hit::knockback`](crate::Hit::knockback). The shooter
    /// and every bystander show the launch as soon as the shooter sees the hit, so that a combo can
    /// follow.
    pub fn knockback(self, velocity: impl Into<[f32; 2]>, time: Duration) -> Self {
        Self { knockback: Some(Knockback { velocity: velocity.into(), time }), ..self }
    }

    pub(crate) fn largest_radius(&self) -> f32 {
        self.max_radius.unwrap_or(self.radius)
    }

    pub(crate) fn shortest_cooldown(&self) -> Duration {
        self.min_cooldown.unwrap_or(self.cooldown)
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
        flown + self.largest_radius() + self.splash.unwrap_or(0.0)
    }
}
