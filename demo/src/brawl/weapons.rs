//! The five weapons, the grab, the kick and the bite. The library flies and judges their shots; what a hit does is decided here.

use std::time::Duration;

use glam::Vec2;
use jostle::{BlastResponse, Hit, Judge, Weapon, WeaponId};
use serde::{Deserialize, Serialize};

use super::health::Health;
use super::pose::HEAD;
use crate::units::TICK_RATE;

pub const PUNCH_REACH: f32 = 24.0;
pub const SPLASH_RADIUS: f32 = 64.0;
/// A direct hit to the head does this many times the damage.
const HEADSHOT: f32 = 1.5;
/// The upward share of every knockback, so that friction on the ground does not swallow it.
const KNOCKBACK_LIFT: f32 = 0.5;

/// What a direct hit does.
#[derive(Clone, Copy, Debug)]
struct Force {
    damage: f32,
    /// In px/s.
    knockback: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WeaponKind {
    Punch,
    Laser,
    Rocket,
    Grenade,
    Arrow,
    Grab,
    /// What a fighter does to the ball by running into it.
    Kick,
    /// The creep's attack.
    Bite,
}

impl WeaponKind {
    pub const ALL: [Self; 8] = [
        Self::Punch,
        Self::Laser,
        Self::Rocket,
        Self::Grenade,
        Self::Arrow,
        Self::Grab,
        Self::Kick,
        Self::Bite,
    ];
    /// Those that a fighter switches between.
    pub const CARRIED: [Self; 5] =
        [Self::Punch, Self::Laser, Self::Rocket, Self::Grenade, Self::Arrow];

    pub fn id(self) -> WeaponId {
        WeaponId::new(self as u8)
    }

    pub fn from_id(id: WeaponId) -> Option<Self> {
        Self::ALL.get(usize::from(id.number())).copied()
    }

    pub fn next(self) -> Self {
        Self::CARRIED[(self as usize + 1) % Self::CARRIED.len()]
    }

    /// Whether its shots fly, as opposed to hitting at once.
    pub fn is_projectile(self) -> bool {
        matches!(self, Self::Rocket | Self::Grenade | Self::Arrow)
    }

    pub fn judge(self) -> Judge {
        if matches!(self, Self::Rocket | Self::Bite) { Judge::Target } else { Judge::Shooter }
    }

    /// In ticks.
    fn cooldown(self) -> i64 {
        match self {
            Self::Punch => 15,
            Self::Laser => 27,
            Self::Rocket => 54,
            Self::Grenade => 48,
            Self::Arrow => 24,
            Self::Grab => 75,
            Self::Kick => 20,
            // It is far rarer than a punch, so that the creep can be run past.
            Self::Bite => 60,
        }
    }

    /// How fast its shots leave, in px/s. A rocket is slow enough to be jumped over.
    pub fn speed(self) -> f32 {
        match self {
            Self::Rocket => 380.0,
            Self::Grenade => 430.0,
            Self::Arrow => 760.0,
            Self::Punch | Self::Laser | Self::Grab | Self::Kick | Self::Bite => f32::INFINITY,
        }
    }

    pub fn weapon(self) -> Weapon {
        let seconds = Duration::from_secs_f32;
        let weapon = match self {
            Self::Punch | Self::Kick | Self::Bite => Weapon::melee(PUNCH_REACH, 10.0),
            // Two grabs that meet cancel out, so two fighters never hold each other.
            Self::Grab => Weapon::melee(PUNCH_REACH, 10.0).active(seconds(0.1)).clashes(true),
            Self::Laser => Weapon::trace(640.0).radius(1.0),
            Self::Rocket => Weapon::projectile(self.speed(), seconds(2.0))
                .radius(4.0)
                .splash(SPLASH_RADIUS)
                .on_blast(BlastResponse::Detonate),
            Self::Grenade => Weapon::projectile(self.speed(), seconds(1.6))
                .radius(4.0)
                .gravity([0.0, 1000.0])
                .bounces(12, 0.55)
                .splash(SPLASH_RADIUS)
                .on_blast(BlastResponse::Push(450.0)),
            Self::Arrow => Weapon::projectile(self.speed(), seconds(2.0))
                .radius(2.0)
                .gravity([0.0, 420.0])
                .drag(0.15)
                .sticks(seconds(2.5)),
        };
        // Nothing steers a shot here, but only one that can be steered can be reflected.
        let weapon = if self.is_projectile() { weapon.redirects(seconds(1.0)) } else { weapon };
        weapon.judge(self.judge()).cooldown(seconds(self.cooldown() as f32 / TICK_RATE as f32))
    }

    /// Tilts an aim upwards, to make up for the shot's fall.
    pub fn lob(self, aim: Vec2) -> Vec2 {
        let lift = match self {
            Self::Grenade => 0.6,
            Self::Arrow => 0.08,
            Self::Punch | Self::Laser | Self::Rocket | Self::Grab | Self::Kick | Self::Bite => 0.0,
        };
        (aim - Vec2::Y * lift).normalize_or(aim)
    }

    fn force(self) -> Force {
        match self {
            Self::Punch | Self::Bite => Force { damage: 7.0, knockback: 330.0 },
            Self::Laser => Force { damage: 4.0, knockback: 110.0 },
            Self::Rocket => Force { damage: 13.0, knockback: 460.0 },
            Self::Grenade => Force { damage: 12.0, knockback: 420.0 },
            Self::Arrow => Force { damage: 6.0, knockback: 190.0 },
            Self::Grab => Force { damage: 9.0, knockback: 620.0 },
            Self::Kick => Force { damage: 0.0, knockback: 330.0 },
        }
    }

    /// The velocity that a direct hit along `direction` gives. That of a grab is its throw.
    pub fn knockback(self, direction: Vec2) -> Vec2 {
        (direction - Vec2::Y * KNOCKBACK_LIFT) * self.force().knockback
    }
}

pub fn damage(hit: &Hit<()>) -> Health {
    let full = WeaponKind::from_id(hit.weapon).map_or(0.0, |kind| kind.force().damage);
    let bonus = if hit.part == HEAD && !hit.splash { HEADSHOT } else { 1.0 };
    Health((full * hit.strength * bonus).ceil() as u8)
}

pub fn knockback(hit: &Hit<()>) -> Vec2 {
    let kind = WeaponKind::from_id(hit.weapon);
    kind.map_or(Vec2::ZERO, |kind| kind.knockback(hit.direction.into()) * hit.strength)
}
