//! All that the window needs for one frame.

use jostle::{Contact, Rule, Status, View};

use super::effects::Effects;
use super::killcam::Killcam;
use super::traffic::Link;
use super::world::{Figure, World};
use crate::brawl::Net;
use crate::brawl::arms::Arm;
use crate::brawl::shared::Settings;
use crate::brawl::thing::Thing;
use crate::units::DT;
use crate::window::art::character::Costume;

/// Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub enum Phase {
    Joining,
    WarmUp { ready: usize, peers: usize },
    Countdown { left: f32 },
    Fight { since: f32, ready: usize, peers: usize },
}

impl Phase {
    fn of(net: &Net) -> Self {
        let (ready, peers) =
            (net.peers().filter(|&peer| net.is_ready(peer)).count(), net.peers().count());
        match net.start().map(|start| (net.current_tick() - start.tick) as f32 * DT) {
            _ if net.status() == Status::Joining => Self::Joining,
            None => Self::WarmUp { ready, peers },
            Some(since @ ..0.0) => Self::Countdown { left: -since },
            Some(since) => Self::Fight { since, ready, peers },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub costume: Costume,
    pub is_own: bool,
    pub score: u32,
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub world: World,
    pub killcam: Option<Killcam>,
    pub phase: Phase,
    pub standings: Vec<Standing>,
    pub links: Vec<Link>,
    pub contacts: Vec<Contact>,
    pub settings: Settings,
    pub rule: Rule,
    pub view: View,
    pub lag_compensation: bool,
    /// The weapon of each of this peer's fighters.
    pub arms: Vec<Arm>,
}

impl Snapshot {
    pub fn take(net: &Net, effects: &Effects, killcam: Option<Killcam>, links: Vec<Link>) -> Self {
        let world = World::present(net, effects);
        let standing = |figure: &Figure| {
            let score = net.match_state().scores().get(&figure.id).copied().unwrap_or(0);
            Some(Standing { costume: figure.costume()?, is_own: figure.is_own, score })
        };
        let own_arm = |figure: &Figure| match figure.thing {
            Thing::Fighter { arm, .. } if figure.is_own => Some(arm),
            _ => None,
        };
        Self {
            standings: world.figures.iter().filter_map(standing).collect(),
            arms: world.figures.iter().filter_map(own_arm).collect(),
            world,
            killcam,
            phase: Phase::of(net),
            links,
            contacts: net.contacts().collect(),
            settings: net.match_state().settings(),
            rule: net.rule(),
            view: net.view(),
            lag_compensation: net.lag_compensation(),
        }
    }
}
