//! What every peer must agree on: the types that cross the wire, and the config.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{Vec2, vec2};
use jostle::{Config, Fact, Judge, Part, PlayerId, PoseId, Rect, Weapon, WeaponId};
use serde::{Deserialize, Serialize};

pub const TICK_RATE: u16 = 50;
pub const DT: f32 = 1.0 / TICK_RATE as f32;
pub const GRAVITY: Vec2 = vec2(0.0, -20.0);

pub const BOW: WeaponId = WeaponId::new(0);
pub const BOMB: WeaponId = WeaponId::new(1);
pub const ARROW_SPEED: f32 = 24.0;
pub const BOMB_SPEED: f32 = 10.0;

pub const STANDING: PoseId = PoseId::new(0);
pub const HEAD: Part = Part::new(1);
const TORSO: Part = Part::new(0);

/// The one pickup. Whoever wins it has a bomb to throw.
pub const POWDER_KEG: u16 = 0;

#[derive(Debug)]
pub struct RingOut;

impl jostle::Game for RingOut {
    type State = Kind;
    type Message = News;
    type Shot = Knockback;
    type Match = Score;

    fn apply(score: &mut Score, fact: Fact<News>) {
        match fact {
            Fact::Announced { player, message: News::Fell, .. } => {
                *score.falls.entry(player).or_default() += 1;
            }
            Fact::Announced { message: News::Struck { part, splash }, .. } => {
                score.hits += 1;
                score.headshots += u32::from(part == HEAD && !splash);
                score.blasts += u32::from(splash);
            }
            Fact::Granted { .. } => score.kegs += 1,
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Archer,
    Raft,
}

/// What has happened to the sender's archer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum News {
    Fell,
    Struck { part: Part, splash: bool },
}

/// The speed that a full hit gives its target, in metres a second.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Knockback(pub f32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub falls: BTreeMap<PlayerId, u32>,
    pub hits: u32,
    pub headshots: u32,
    pub blasts: u32,
    pub kegs: u32,
}

pub fn config() -> Config {
    let lob = |speed| Weapon::projectile(speed, Duration::from_secs(2)).gravity(GRAVITY);
    let head = Rect::new([0.05, 0.7], [0.4, 0.4]);
    let torso = Rect::new([0.0, -0.2], [0.8, 1.4]);
    Config::new("ring-out", env!("CARGO_PKG_VERSION"))
        .tick_rate(TICK_RATE)
        .position_step(1.0 / 512.0)
        .push_speed(3.0)
        .min_peers(3)
        .countdown(Duration::from_millis(500))
        .pose(STANDING, [(HEAD, head), (TORSO, torso)])
        .weapon(BOW, lob(ARROW_SPEED).cooldown(Duration::from_millis(900)))
        .weapon(BOMB, lob(BOMB_SPEED).judge(Judge::Target).splash(2.5))
}
