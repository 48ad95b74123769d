//! A weapon as a data file writes it: the builder's calls by name, with times in seconds.

use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::{BlastResponse, Judge, Weapon};
use crate::values::geometry::Step;

/// The coarsest step that a config may have. A length that only a finer step rules out is caught
/// when the session is made.
const COARSEST: Step = Step(1e3);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Seconds(Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let time = Duration::try_from_secs_f64(seconds);
        time.map(Self).map_err(|_| "a time must be a number of seconds, zero or more")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum JudgeName {
    Shooter,
    Target,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ResponseName {
    Ignore,
    Push(f32),
    Detonate,
}

#[derive(Deserialize)]
#[serde(rename = "Weapon", deny_unknown_fields)]
struct WeaponFile {
    projectile: Option<(f32, Seconds)>,
    trace: Option<f32>,
    melee: Option<(f32, f32)>,
    radius: Option<f32>,
    gravity: Option<[f32; 2]>,
    drag: Option<f32>,
    bounces: Option<(u8, f32)>,
    cooldown: Option<Seconds>,
    judge: Option<JudgeName>,
    firing_delay: Option<Seconds>,
    splash: Option<f32>,
    sticks: Option<Seconds>,
    on_blast: Option<ResponseName>,
    friendly_fire: Option<bool>,
    active: Option<Seconds>,
    clashes: Option<bool>,
    pierces: Option<u8>,
    pellets: Option<(u8, f32)>,
    max_radius: Option<f32>,
    min_cooldown: Option<Seconds>,
    redirects: Option<Seconds>,
}

impl WeaponFile {
    fn build(self) -> Option<Weapon> {
        let base = match (self.projectile, self.trace, self.melee) {
            (Some((speed, lifetime)), None, None) => Weapon::projectile(speed, lifetime.0),
            (None, Some(range), None) => Weapon::trace(range),
            (None, None, Some((reach, radius))) => Weapon::melee(reach, radius),
            _ => return None,
        };
        let time = |seconds: Option<Seconds>| seconds.map(|seconds| seconds.0);
        let (bounces, restitution) = self.bounces.unwrap_or((base.bounces, base.restitution));
        let (pellets, spread) = self.pellets.unwrap_or((base.pellets, base.spread));
        Some(Weapon {
            radius: self.radius.unwrap_or(base.radius),
            gravity: self.gravity.unwrap_or(base.gravity),
            drag: self.drag.unwrap_or(base.drag),
            bounces,
            restitution,
            cooldown: time(self.cooldown).unwrap_or(base.cooldown),
            judge: match self.judge {
                Some(JudgeName::Shooter) | None => Judge::Shooter,
                Some(JudgeName::Target) => Judge::Target,
            },
            firing_delay: time(self.firing_delay).unwrap_or(base.firing_delay),
            splash: self.splash,
            sticks: time(self.sticks),
            on_blast: match self.on_blast {
                Some(ResponseName::Ignore) | None => BlastResponse::Ignore,
                Some(ResponseName::Push(speed)) => BlastResponse::Push(speed),
                Some(ResponseName::Detonate) => BlastResponse::Detonate,
            },
            friendly_fire: self.friendly_fire.unwrap_or(base.friendly_fire),
            active: time(self.active).unwrap_or(base.active),
            clashes: self.clashes.unwrap_or(base.clashes),
            pierces: self.pierces.unwrap_or(base.pierces),
            pellets,
            spread,
            max_radius: self.max_radius,
            min_cooldown: time(self.min_cooldown),
            redirects: time(self.redirects),
            ..base
        })
    }
}

impl<'de> Deserialize<'de> for Weapon {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let weapon = WeaponFile::deserialize(deserializer)?.build().ok_or_else(|| {
            D::Error::custom("a weapon must have exactly one of projectile, trace and melee")
        })?;
        weapon.validate("the weapon", COARSEST).map_err(D::Error::custom)?;
        Ok(weapon)
    }
}
