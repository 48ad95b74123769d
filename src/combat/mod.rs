//! Projectile flight, rewinding and hit verdicts.

mod admit;
mod aim;
mod catch_up;
mod draw;
mod ending;
mod fire;
mod flight;
mod fly;
mod judge;
pub(crate) mod level;
mod magazine;
pub(crate) mod message;
pub(crate) mod report;
mod shield;
pub(crate) mod shot;
mod sweep;
mod tracked;
mod verdict;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::object::Objects;
use crate::values::config::Config;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, Part, PeerId, ShotId, WeaponId};
use crate::values::time::{MatchTime, Tick};
use ending::Explosion;
use level::Level;
use magazine::Shots;
use message::{Message, Verdict};
use report::{Denial, Fired, Hit, Impact, Rewind};
use sweep::Pose;
use verdict::{Prediction, Proposal};

/// Something for the session to send, or to tell the game.
#[derive(Debug)]
pub(crate) enum Output<D> {
    /// For every other peer. If `timed`, each copy needs that peer's view delay.
    Broadcast {
        message: Message<D>,
        timed: bool,
    },
    /// For every peer, this one included, or for none.
    Publish(Verdict<D>),
    Fired(Fired<D>),
    Impact(Impact),
    Predicted {
        shot: ShotId,
        weapon: WeaponId,
        target: ObjectId,
        part: Part,
        point: [f32; 2],
    },
    Proposed(Hit<D>, Rewind),
    Denied {
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
    },
}

/// What shots are flown and judged against in one tick.
pub(crate) struct Scene<'a, S> {
    pub(crate) objects: &'a Objects<S>,
    pub(crate) level: &'a dyn Level,
    pub(crate) config: &'a Config,
    pub(crate) compensate: bool,
    pub(crate) round_trip: &'a dyn Fn(PeerId) -> Duration,
}

impl<S: Data> Scene<'_, S> {
    fn tick(&self) -> Tick {
        self.objects.tick()
    }

    /// The earliest moment that a target may be rewound to.
    fn horizon(&self) -> MatchTime {
        MatchTime::from(self.tick()) - self.config.rate.ticks(self.config.rewind_cap)
    }
}

/// Everything but the shots themselves, so that both can be borrowed at once.
#[derive(Debug)]
struct Desk<D> {
    config: Arc<Config>,
    outputs: VecDeque<Output<D>>,
    predictions: Vec<Prediction>,
    doubts: Vec<shield::Doubt>,
    proposals: Vec<Proposal<D>>,
    explosions: VecDeque<Explosion>,
    near: Vec<ObjectId>,
    poses: Vec<Pose>,
    path: Vec<glam::Vec2>,
}

pub(crate) struct Combat<D> {
    shots: Shots<D>,
    desk: Desk<D>,
    /// Own shots that wait for the level, which their origin is checked against.
    loaded: Vec<fire::Loaded<D>>,
    /// Follow-ups that wait for the level, with their sender and time of arrival.
    inbox: VecDeque<(PeerId, Tick, Message<D>)>,
    /// Verdicts that overtook their shots.
    early: VecDeque<Verdict<D>>,
    last_fired: BTreeMap<(PeerId, ObjectId, WeaponId), Tick>,
    rejected: u64,
}

impl<D: Data> Combat<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self {
            shots: Shots(BTreeMap::new()),
            desk: Desk {
                config,
                outputs: VecDeque::new(),
                predictions: Vec::new(),
                doubts: Vec::new(),
                proposals: Vec::new(),
                explosions: VecDeque::new(),
                near: Vec::new(),
                poses: Vec::new(),
                path: Vec::new(),
            },
            loaded: Vec::new(),
            inbox: VecDeque::new(),
            early: VecDeque::new(),
            last_fired: BTreeMap::new(),
            rejected: 0,
        }
    }

    pub(crate) fn next_output(&mut self) -> Option<Output<D>> {
        self.desk.outputs.pop_front()
    }

    pub(crate) fn rejected(&self) -> u64 {
        self.rejected
    }

    /// Drops a departed peer's shots, which could never be followed up.
    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.shots.0.remove(&peer);
        self.inbox.retain(|(from, ..)| *from != peer);
        self.desk.give_up_on(peer);
    }

    /// Flies every shot up to this tick, and judges what can be judged here.
    pub(crate) fn step<S: Data>(&mut self, scene: &Scene<'_, S>) {
        self.launch(scene.objects, scene.level);
        while let Some((from, _, message)) = self.inbox.pop_front() {
            self.follow_up(from, message, scene);
        }
        self.settle_doubts(scene);
        for magazine in self.shots.0.values_mut() {
            for shot in magazine.live_mut() {
                if let Some(weapon) = scene.config.weapons.get(&shot.spawn.weapon) {
                    self.desk.fly(shot, weapon, scene);
                }
            }
        }
        while let Some(explosion) = self.desk.explosions.pop_front() {
            self.explode(explosion, scene);
        }
    }

    /// Forgets what no message can refer to any more.
    pub(crate) fn tidy(&mut self, now: Tick) {
        let rate = self.desk.config.rate;
        self.shots.forget_old(now);
        // Follow-ups only grow old in a game that never steps its projectiles.
        let stale = now - rate.whole_ticks(self.desk.config.timeout);
        while self.inbox.pop_front_if(|(_, arrived, _)| *arrived < stale).is_some() {}
        while self.early.pop_front_if(|verdict| verdict.tick.near(now) < stale).is_some() {}
        let weapons = &self.desk.config.weapons;
        self.last_fired.retain(|(.., weapon), tick| {
            weapons.get(weapon).is_some_and(|w| *tick + rate.whole_ticks(w.cooldown) > stale)
        });
    }
}

impl<D: Data> Desk<D> {
    fn broadcast(&mut self, message: Message<D>, timed: bool) {
        self.outputs.push_back(Output::Broadcast { message, timed });
    }
}
