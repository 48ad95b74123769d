//! What makes a weapon valid, and what of it peers must agree on.

use std::f32::consts::TAU;
use std::time::Duration;

use serde::Serialize;

use super::{BlastResponse, Judge, Kind, Weapon};
use crate::values::{Error, Step, require};

/// A shot's ticks cross the wire in 16 bits, which its flight and its time stuck must fit.
const LONGEST: Duration = Duration::from_secs(60);
/// A firing delay crosses the wire in one byte of ticks, and a clash is tested tick by tick.
const BRIEF: Duration = Duration::from_secs(1);
/// Bounds the work that one small message can cause.
const MOST_PELLETS: u8 = 64;

impl Weapon {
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
            allies_only,
            active,
            clashes,
            pierces,
            pellets,
            spread,
            max_radius,
            min_cooldown,
            redirects,
            knockback,
        } = *self;
        let on_blast = match on_blast {
            BlastResponse::Ignore => (0_u8, 0.0),
            BlastResponse::Push(speed) => (1, speed),
            BlastResponse::Detonate => (2, 0.0),
        };
        let flight = (kind, power, lifetime, radius, gravity, drag, bounces, restitution);
        let firing = (cooldown, min_cooldown, firing_delay, pellets, spread, max_radius, active);
        let hits = (judge as u8, splash, sticks, on_blast, friendly_fire, clashes, pierces);
        (flight, firing, hits, redirects, knockback, allies_only)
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
        if let Some(knockback) = self.knockback {
            let is_finite = knockback.velocity.iter().all(|speed| length(speed.abs()));
            need(is_finite, "its knockback must be finite")?;
            need(knockback.time <= LONGEST, "its knockback must last at most 60 s")?;
        }
        let times = [
            ("lifetime", Some(self.lifetime)),
            ("cooldown", Some(self.cooldown)),
            ("sticks", self.sticks),
            ("redirects", self.redirects),
        ];
        for (key, time) in times {
            let rule = format!("its {key} must be at most 60 s");
            need(time.is_none_or(|time| time <= LONGEST), &rule)?;
        }
        need(!flies || !self.lifetime.is_zero(), "its lifetime must be above zero")?;
        need(
            flies || (self.sticks.is_none() && self.bounces == 0),
            "only a projectile can stick or bounce",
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
        need(self.active <= BRIEF, "it can be active for at most 1 s")?;
        need(
            self.kind == Kind::Melee || (self.active.is_zero() && !self.clashes),
            "only a swing can stay active or clash",
        )?;
        need(
            self.kind != Kind::Melee || (self.pierces, self.pellets) == (0, 1),
            "a swing cannot pierce or have pellets",
        )?;
        need(!self.clashes || !self.allies_only, "a swing at allies cannot clash")?;
        need((1..=MOST_PELLETS).contains(&self.pellets), "it must have 1 to 64 pellets")?;
        need((0.0..=TAU).contains(&self.spread), "its spread must be from zero to a full turn")?;
        need(
            length(self.largest_radius()) && self.largest_radius() >= self.radius,
            "its max_radius must be at least its radius",
        )?;
        need(
            self.shortest_cooldown() <= self.cooldown,
            "its min_cooldown must be at most its cooldown",
        )?;
        need(flies || self.redirects.is_none(), "only a projectile can be redirected")?;
        need(self.firing_delay <= BRIEF, "its firing delay must be at most 1 s")?;
        need(
            self.firing_delay.is_zero() || (flies && self.judge == Judge::Target),
            "only a target-judged projectile can have a firing delay",
        )
    }
}
