//! All that the window needs for one frame.

use jostle::{Contact, RoomCode, Rule, Status, View};

use super::effects::Effects;
use super::killcam::Killcam;
use super::world::{DrawnObject, World};
use crate::brawl::Net;
use crate::brawl::match_state::Settings;
use crate::brawl::peer::Input;
use crate::brawl::state::{Contestant, State};
use crate::brawl::weapons::WeaponKind;
use crate::conditions::LineKind;
use crate::measure::traffic::Link;
use crate::units::DT;

/// Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub enum Phase {
    /// With the share of the match that has arrived, once the host has answered.
    Joining {
        progress: Option<f32>,
    },
    Reconnecting,
    WarmUp {
        ready: usize,
        peers: usize,
    },
    Countdown {
        left: f32,
    },
    Fight {
        since: f32,
        ready: usize,
        peers: usize,
    },
}

impl Phase {
    fn of(net: &Net) -> Self {
        let players = || net.peers().filter(|&peer| !net.is_spectator(peer));
        let (ready, peers) =
            (players().filter(|&peer| net.is_ready(peer)).count(), players().count());
        match net.start().map(|start| (net.current_tick() - start.tick) as f32 * DT) {
            _ if net.status() == Status::Joining => Self::Joining { progress: net.join_progress() },
            _ if net.is_reconnecting() => Self::Reconnecting,
            None => Self::WarmUp { ready, peers },
            Some(since @ ..0.0) => Self::Countdown { left: -since },
            Some(since) => Self::Fight { since, ready, peers },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub contestant: Contestant,
    pub is_own: bool,
    pub score: u32,
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub world: World,
    pub killcam: Option<Killcam>,
    pub phase: Phase,
    pub scores: Vec<Score>,
    pub winner: Option<Contestant>,
    pub room_code: Option<RoomCode>,
    pub is_paused: bool,
    pub links: Vec<Link>,
    pub contacts: Vec<Contact>,
    pub settings: Settings,
    pub line: LineKind,
    pub rule: Rule,
    pub view: View,
    pub anticipation: bool,
    pub predict_reactions: bool,
    pub lag_compensation: bool,
    /// The weapon of each of this peer's fighters.
    pub weapons: Vec<WeaponKind>,
}

impl Snapshot {
    pub fn name(&self, who: Contestant) -> String {
        self.world.cast.name(who)
    }

    pub fn take(
        net: &Net,
        input: &Input,
        effects: &Effects,
        killcam: Option<Killcam>,
        links: Vec<Link>,
    ) -> Self {
        let world = World::of(net, effects);
        let entry = |object: &DrawnObject| {
            let contestant = object.contestant()?;
            let score = net.match_state().score(contestant);
            Some(Score { contestant, is_own: object.is_own, score })
        };
        let own_weapon = |object: &DrawnObject| match object.state {
            State::Fighter { weapon, .. } if object.is_own => Some(weapon),
            _ => None,
        };
        Self {
            scores: world.objects.iter().filter_map(entry).collect(),
            weapons: world.objects.iter().filter_map(own_weapon).collect(),
            world,
            killcam,
            phase: Phase::of(net),
            winner: net.match_state().winner(),
            room_code: net.room_code().ok(),
            is_paused: net.is_paused(),
            links,
            contacts: net.contacts().collect(),
            settings: net.match_state().settings(),
            line: input.line,
            rule: net.rule(),
            view: net.view(),
            predict_reactions: input.predict_reactions,
            anticipation: net.anticipation(),
            lag_compensation: net.lag_compensation(),
        }
    }
}
