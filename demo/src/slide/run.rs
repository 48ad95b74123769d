//! One run of a scene: two real sessions on a simulated network, each moving one body.

use std::time::Duration;

use anyhow::{Result, ensure};
use glam::Vec2;
use jostle::sim::Sim;
use jostle::{Body, Config, Error, Event, Motion, ObjectId, Rule, Session, Suspension, Tick};
use serde::Serialize;

use super::scene::{Both, Cue, LENGTH, Role, Scene, Script};
use crate::conditions::Conditions;
use crate::output::trace::{ContactState, Trace};
use crate::units::{BODY, DT, GRAVITY, JUMP_SPEED, PUSH_SPEED, Pixels};

/// The y of a standing body's centre. The ground is at 0.
const STANDING: f32 = -BODY.y / 2.0;
/// Well beyond the time that a join takes to give up.
const JOIN_DEADLINE: Duration = Duration::from_secs(30);

struct FlatGround;

impl jostle::Game for FlatGround {
    type State = ();
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// All that decides a run, but for the rule.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Setup {
    pub scene: Scene,
    pub gap: Pixels,
    pub swap_ids: bool,
    pub push_limit: bool,
    #[serde(flatten)]
    pub conditions: Conditions,
    pub seed: u64,
}

/// One peer's screen in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub centres: Both<Vec2>,
    /// The step to the right that this peer's player asked for.
    pub wanted: f32,
    /// How far contacts pushed this peer's body.
    pub push: f32,
    pub contact: ContactState,
}

/// What one peer saw.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub samples: Vec<Sample>,
    /// The cause of each suspension that the session reported.
    pub suspensions: Vec<Suspension>,
}

pub struct Run {
    pub rule: Rule,
    pub screens: Both<Recording>,
}

/// One peer's game.
struct ScriptedPeer {
    role: Role,
    script: Script,
    body: Option<ObjectId>,
    centre: Vec2,
    fall_speed: f32,
    recording: Recording,
}

impl ScriptedPeer {
    fn new(setup: &Setup, role: Role) -> Self {
        let x = if role == Role::Leader { setup.gap.0 } else { 0.0 };
        Self {
            role,
            script: Script::new(setup.scene, role),
            body: None,
            centre: Vec2::new(x, STANDING),
            fall_speed: 0.0,
            recording: Recording::default(),
        }
    }

    fn frame(
        &mut self,
        net: &mut Session<FlatGround>,
        start: Option<Tick>,
        trace: &mut Trace,
    ) -> Result<(), Error> {
        for _ in 0..net.ticks_due() {
            let now = net.tick();
            let tick = start.map(|start| now - start).filter(|tick| (0..LENGTH).contains(tick));
            if let Some((body, tick)) = self.body.zip(tick) {
                let cue = self.script.cue(tick);
                let push = self.step(net, body, cue)?;
                self.record(net, body, cue.speed * DT, push);
                trace.record(net, |id| if id == body { push } else { 0.0 });
            }
            self.read_events(net, tick)?;
        }
        Ok(())
    }

    /// Moves the body through one tick, and returns how far it was pushed.
    fn step(
        &mut self,
        net: &mut Session<FlatGround>,
        body: ObjectId,
        cue: Cue,
    ) -> Result<f32, Error> {
        if cue.jump {
            self.fall_speed = -JUMP_SPEED;
        }
        self.fall_speed += GRAVITY * DT;
        let fall = (self.fall_speed * DT).min(STANDING - self.centre.y);
        let allowed = net.collide(body, [cue.speed * DT, fall])?;
        let step = Vec2::from(allowed.step());
        self.centre += step;
        if self.centre.y >= STANDING {
            self.fall_speed = 0.0;
        }
        net.update(body, Motion::new(self.centre, [step.x / DT, self.fall_speed]), &())?;
        Ok(allowed.push())
    }

    fn record(&mut self, net: &Session<FlatGround>, body: ObjectId, wanted: f32, push: f32) {
        let Some(other) = net.objects().find(|object| !object.is_own()) else { return };
        let centres =
            Both::from_fn(
                |role| if role == self.role { self.centre } else { other.position().into() },
            );
        self.recording.samples.push(Sample {
            centres,
            wanted,
            push,
            contact: ContactState::of(net, body),
        });
    }

    fn read_events(
        &mut self,
        net: &mut Session<FlatGround>,
        tick: Option<i64>,
    ) -> Result<(), Error> {
        while let Some(event) = net.next_event() {
            match (event, tick) {
                (Event::Joined { .. }, _) => {
                    self.body = Some(net.spawn(Body::new(self.centre, BODY), &())?);
                }
                (Event::Contact { .. }, Some(tick)) => self.script.contact_began(tick),
                (Event::Suspended { cause, .. }, Some(_)) => self.recording.suspensions.push(cause),
                (Event::Closed { .. }, _) => self.body = None,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Plays the scene under one rule.
pub fn play(setup: &Setup, rule: Rule, trace: &mut Trace) -> Result<Run> {
    let config = Config::new("jostle-demo slide", env!("CARGO_PKG_VERSION"))
        .push_speed(PUSH_SPEED)
        .rule(rule)
        .push_limit(setup.push_limit);
    let mut sim = Sim::<FlatGround>::new(setup.seed);
    sim.set_lag(setup.conditions.lag())?;
    let host = sim.host(config.clone())?;
    let seats = [host, sim.join(host, config)?];
    // The host's objects have the lower ids.
    let hosting = if setup.swap_ids { Role::Leader } else { Role::Chaser };
    let mut peers = Both::from_fn(|role| ScriptedPeer::new(setup, role));
    let mut advance = |sim: &mut Sim<FlatGround>, start| {
        ensure!(
            sim.now() < JOIN_DEADLINE,
            "the peers cannot reach each other with {}",
            setup.conditions
        );
        Ok(sim.run(Duration::from_secs_f32(DT), |seat, net| {
            let role = if seat == host { hosting } else { hosting.other() };
            peers.of_mut(role).frame(net, start, trace)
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
    Ok(Run { rule, screens })
}
