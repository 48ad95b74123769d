//! The test game's types and weapons.

use std::collections::BTreeMap;

use jostle::{BlastResponse, Config, Fact, Judge, Part, PeerId, PoseId, Rect, Weapon, WeaponId};
use serde::{Deserialize, Serialize};

use super::ms;

#[derive(Clone, Debug, PartialEq)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = Vec<u8>;
    type Message = Note;
    type Shot = ();
    type Match = Score;

    fn apply(score: &mut Score, fact: Fact<Note>) {
        match fact {
            Fact::Announced { from, message: Note::Point, .. } => {
                *score.points.entry(from).or_default() += 1;
            }
            Fact::Announced { from, message: Note::Ranked(number), .. } => {
                score.ranked.push((from, number));
            }
            Fact::Granted { prize, winner, .. } => {
                score.prizes.push((prize.item(), prize.round(), winner));
            }
            _ => {}
        }
    }
}

pub type Net = jostle::Session<Brawl>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    Number(u32),
    Blob(Vec<u8>),
    /// Only ever announced. It scores for its sender.
    Point,
    /// Only ever announced. The score keeps their order.
    Ranked(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub points: BTreeMap<PeerId, u32>,
    pub prizes: Vec<(u16, u32, PeerId)>,
    pub ranked: Vec<(PeerId, u32)>,
}

pub const BULLET: WeaponId = WeaponId::new(0);
pub const LASER: WeaponId = WeaponId::new(1);
pub const PUNCH: WeaponId = WeaponId::new(2);
/// Slow, and judged by its target.
pub const ORB: WeaponId = WeaponId::new(3);
pub const ROCKET: WeaponId = WeaponId::new(4);
pub const GRENADE: WeaponId = WeaponId::new(5);
pub const ARROW: WeaponId = WeaponId::new(6);

pub const UPRIGHT: PoseId = PoseId::new(0);
pub const CROUCHED: PoseId = PoseId::new(1);
/// Upright, with an arm held out in front.
pub const REACHING: PoseId = PoseId::new(2);
pub const TORSO: Part = Part::new(0);
pub const HEAD: Part = Part::new(1);
pub const ARM: Part = Part::new(2);

/// The config of a player that has a key.
pub fn known_as(name: u8, config: &Config) -> Config {
    config.clone().player_key(jostle::PlayerKey::from_bytes([name; 32]))
}

/// How fast the straight projectiles leave, in px/s.
pub fn launch_speed(weapon: WeaponId) -> Option<f32> {
    match weapon {
        BULLET => Some(900.0),
        ORB | ROCKET => Some(500.0),
        ARROW => Some(700.0),
        _ => None,
    }
}

pub fn config() -> Config {
    config_with_headroom(0.0)
}

/// The straight projectiles may be this much faster, so that they can be fired from a platform.
pub fn config_with_headroom(headroom: f32) -> Config {
    let straight = |id, time| Weapon::projectile(launch_speed(id).unwrap() + headroom, ms(time));
    let torso = (TORSO, Rect::from_corners([-16.0, -10.0], [16.0, 24.0]));
    let head = (HEAD, Rect::from_corners([-10.0, -24.0], [10.0, -10.0]));
    let slow = straight(ORB, 2000).radius(4.0).judge(Judge::Target);
    let grenade = Weapon::projectile(400.0, ms(1500)).gravity([0.0, 900.0]).bounces(6, 0.5);
    Config::new("brawl", "1")
        .weapon(BULLET, straight(BULLET, 1500).radius(2.0))
        .weapon(LASER, Weapon::trace(800.0))
        .weapon(PUNCH, Weapon::melee(40.0, 12.0))
        .weapon(ORB, slow.clone())
        .weapon(ROCKET, slow.splash(80.0))
        .weapon(GRENADE, grenade.splash(80.0).on_blast(BlastResponse::Push(500.0)))
        .weapon(ARROW, straight(ARROW, 2000).drag(0.2).sticks(ms(3000)))
        .pose(UPRIGHT, [torso, head])
        .pose(CROUCHED, [(TORSO, Rect::from_corners([-16.0, 0.0], [16.0, 24.0]))])
        .pose(REACHING, [torso, head, (ARM, Rect::from_corners([16.0, -8.0], [60.0, 0.0]))])
}
