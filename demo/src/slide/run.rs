//! One run of a scene: two real sessions on a simulated network, each moving one body.

use std::time::Duration;

use anyhow::{Result, ensure};
use jostle::sim::{Seat, Sim};
use jostle::{Config, Replay, Rule, Tick};
use serde::Serialize;

use super::recording::Run;
use super::scene::{Both, LENGTH, Role, Scene};
use super::scripted::{self, FlatGround, PUNCH, ScriptedPeer};
use crate::conditions::Conditions;
use crate::output::trace::Trace;
use crate::units::{DT, PUSH_SPEED, Pixels};

/// Well beyond the time that a join takes to give up.
const JOIN_DEADLINE: Duration = Duration::from_secs(30);

/// All that decides a run, but for the rule.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Setup {
    pub scene: Scene,
    pub gap: Pixels,
    pub swap_ids: bool,
    pub push_limit: bool,
    pub anticipation: bool,
    pub predict_reactions: bool,
    #[serde(flatten)]
    pub conditions: Conditions,
    pub seed: u64,
}

/// Plays the scene under one rule.
pub fn play(setup: &Setup, rule: Rule, trace: &mut Trace) -> Result<Run> {
    Ok(perform(setup, rule, trace, Duration::ZERO)?.run)
}

/// Both peers' recordings of the scene, and the tick in which it starts.
pub fn record(setup: &Setup, rule: Rule) -> Result<(Both<Replay<FlatGround>>, Tick)> {
    let length = Duration::from_secs_f32(2.0 * LENGTH as f32 * DT);
    let Performance { sim, seats, start, .. } =
        perform(setup, rule, &mut Trace::default(), length)?;
    let (chaser, leader) = (sim[seats.chaser].killcam()?, sim[seats.leader].killcam()?);
    Ok((Both { chaser, leader }, start))
}

struct Performance {
    run: Run,
    sim: Sim<FlatGround>,
    seats: Both<Seat>,
    start: Tick,
}

fn perform(setup: &Setup, rule: Rule, trace: &mut Trace, killcam: Duration) -> Result<Performance> {
    let mut config = Config::new("jostle-demo slide", env!("CARGO_PKG_VERSION"))
        .push_speed(PUSH_SPEED)
        .rule(rule)
        .killcam(killcam)
        .anticipation(setup.anticipation)
        .push_limit(setup.push_limit);
    if setup.scene == Scene::Punch {
        config = config.weapon(PUNCH, scripted::punch());
    }
    let mut sim = Sim::<FlatGround>::new(setup.seed);
    sim.set_lag(setup.conditions.lag())?;
    let host = sim.host(config.clone())?;
    let seats = [host, sim.join(host, config)?];
    // The host's objects have the lower ids.
    let hosting = if setup.swap_ids { Role::Leader } else { Role::Chaser };
    let mut peers = Both::from_fn(|role| {
        ScriptedPeer::new(setup.scene, role, setup.gap, setup.predict_reactions)
    });
    let mut advance = |sim: &mut Sim<FlatGround>, start| {
        ensure!(
            sim.now() < JOIN_DEADLINE,
            "the peers cannot reach each other with {}",
            setup.conditions
        );
        Ok(sim.play(Duration::from_secs_f32(DT), |seat, net, now| {
            let role = if seat == host { hosting } else { hosting.other() };
            peers.of_mut(role).frame(net, now, start, trace)
        })?)
    };

    while seats.iter().any(|&seat| sim[seat].objects().count() < 2) {
        advance(&mut sim, None)?;
    }
    let start = sim[seats[0]].current_tick().max(sim[seats[1]].current_tick()) + 1;
    while seats.iter().any(|&seat| sim[seat].current_tick() < start + LENGTH) {
        advance(&mut sim, Some(start))?;
    }
    let screens = Both { chaser: peers.chaser.recording, leader: peers.leader.recording };
    let run = Run { rule, anticipation: setup.anticipation, screens };
    let seats = Both::from_fn(|role| seats[usize::from(role != hosting)]);
    Ok(Performance { run, sim, seats, start })
}
