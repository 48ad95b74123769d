//! jostle with rapier, in metres and with y up: players on a slope and a ledge, and a ball to kick.
//!
//! Each peer's physics world holds the level, and the ball if that peer owns it. Players are not in
//! it: rapier's character controller keeps them out of the level, and jostle out of each other.

pub mod ball;
pub mod level;
pub mod peer;
pub mod player;

use std::time::Duration;

use jostle::{Config, Session, Weapon, WeaponId};
use serde::{Deserialize, Serialize};

pub const TICK_RATE: u16 = 60;
pub const DT: f32 = 1.0 / TICK_RATE as f32;
/// Twice the earth's, as in most platformers, where the real one feels floaty.
pub const GRAVITY: f32 = -20.0;
pub const KICK: WeaponId = WeaponId::new(0);

pub type Net = Session<Kickabout>;

#[derive(Debug)]
pub struct Kickabout;

impl jostle::Game for Kickabout {
    type State = Kind;
    type Message = ();
    type Shot = ();
    type Match = ();
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Player,
    Ball,
}

pub fn config() -> Config {
    let kick = Weapon::melee(1.0, 0.7).cooldown(Duration::from_millis(400));
    Config::new("kickabout", env!("CARGO_PKG_VERSION"))
        .tick_rate(TICK_RATE)
        .position_step(1.0 / 512.0)
        .weapon(KICK, kick)
}
