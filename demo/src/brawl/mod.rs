//! The brawler. It knows neither windows nor sockets, so windows, headless peers and `sim` all
//! play the same game.

pub mod arena;
pub mod arms;
mod bot;
pub mod controls;
mod creep;
pub mod fighter;
mod lift;
mod movement;
pub mod peer;
pub mod pickup;
pub mod pose;
pub mod shared;
pub mod thing;

use jostle::{Config, Session};

use crate::cli::flags::BrawlFlags;
use crate::units::PUSH_SPEED;
use arms::Arm;
use pose::Pose;

pub struct Brawl;

impl jostle::Game for Brawl {
    type State = thing::Thing;
    type Message = shared::News;
    type Shot = ();
    type Match = shared::Shared;
}

pub type Net = Session<Brawl>;

/// The rule and lag compensation are left at their defaults here and changed in the match, so that
/// a joiner need not know what the host has chosen.
pub fn config(flags: &BrawlFlags) -> Config {
    let config = Config::new("jostle-demo", env!("CARGO_PKG_VERSION"))
        .push_speed(PUSH_SPEED)
        .push_limit(!flags.rules.no_push_limit)
        .view(flags.view.into())
        .history(fighter::KILLCAM_HISTORY);
    let config = Arm::ALL.iter().fold(config, |config, arm| config.weapon(arm.id(), arm.weapon()));
    Pose::ALL.iter().fold(config, |config, pose| config.pose(pose.id(), pose.hitboxes()))
}
