//! Projectile flight, rewinding and hit verdicts.

mod admit;
mod aim;
mod catch_up;
mod ending;
mod fire;
mod flight;
mod judge;
pub(crate) mod level;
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
use crate::values::ids::{ObjectId, PeerId, ShotId, WeaponId};
use crate::values::time::{Eighths, MatchTime, Tick};
use crate::values::weapon::{Judge, Kind, Weapon};
use ending::Explosion;
use level::Level;
use message::{Message, Verdict};
use report::{Denial, Fired, Hit, Impact, Projectile, Rewind};
use sweep::Pose;
use tracked::{Phase, Tracked};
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

/// One peer's shots, in order of number.
#[derive(Debug)]
struct Magazine<D> {
    next: u32,
    shots: Vec<Tracked<D>>,
    outlook: Arc<[(PeerId, Eighths)]>,
}

impl<D> Default for Magazine<D> {
    fn default() -> Self {
        Self { next: 0, shots: Vec::new(), outlook: Arc::default() }
    }
}

#[derive(Debug)]
struct Shots<D>(BTreeMap<PeerId, Magazine<D>>);

impl<D> Shots<D> {
    fn get(&mut self, id: ShotId) -> Option<&mut Tracked<D>> {
        let shots = &mut self.0.get_mut(&id.peer)?.shots;
        let index = shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?;
        Some(&mut shots[index])
    }

    fn of(&mut self, peer: PeerId) -> &mut Magazine<D> {
        self.0.entry(peer).or_default()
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
            for shot in &mut magazine.shots {
                if !matches!(shot.phase, Phase::Ended | Phase::Stopped)
                    && let Some(weapon) = scene.config.weapons.get(&shot.spawn.weapon)
                {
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
        for magazine in self.shots.0.values_mut() {
            magazine.shots.retain(|shot| shot.forget_at > now);
        }
        // Follow-ups only grow old in a game that never steps its projectiles.
        let stale = now - rate.whole_ticks(self.desk.config.timeout);
        while self.inbox.pop_front_if(|(_, arrived, _)| *arrived < stale).is_some() {}
        while self.early.pop_front_if(|verdict| verdict.tick.near(now) < stale).is_some() {}
        let weapons = &self.desk.config.weapons;
        self.last_fired.retain(|(.., weapon), tick| {
            weapons.get(weapon).is_some_and(|w| *tick + rate.whole_ticks(w.cooldown) > stale)
        });
    }

    /// `fraction` is how far the clock is from this tick towards the next.
    pub(crate) fn projectiles<'a, S: Data>(
        &'a self,
        objects: &'a Objects<S>,
        fraction: f32,
    ) -> impl Iterator<Item = Projectile<'a, D>> {
        let config = &*self.desk.config;
        // Move Sync draws the whole picture late, and a short way back a flight is straight.
        let late = objects.picture.delay as f32;
        self.shots.0.values().flat_map(|magazine| &magazine.shots).filter_map(move |shot| {
            let (previous, position, stuck_in) = match shot.phase {
                Phase::Flying if shot.flight.age as f32 > late => {
                    let back = (shot.flight.position() - shot.previous) * late;
                    (shot.previous - back, shot.flight.position() - back, None)
                }
                Phase::Stuck { body: None, offset, .. } => (offset, offset, None),
                Phase::Stuck { body: Some((body, _)), offset, .. } => {
                    let seen = &objects.get(body)?.seen;
                    (seen.previous + offset, seen.drawn.position + offset, Some(body))
                }
                _ => return None,
            };
            Some(Projectile {
                shot: shot.id,
                shooter: shot.spawn.shooter,
                weapon: shot.spawn.weapon,
                position: position.into(),
                smooth_position: (previous + (position - previous) * fraction).into(),
                velocity: shot.flight.velocity().into(),
                age: shot.flight.age,
                origin: config.step.float(shot.spawn.origin).into(),
                first_seen: shot.first_seen.unwrap_or(position).into(),
                stuck: shot.phase != Phase::Flying,
                stuck_in,
                data: &shot.spawn.data,
            })
        })
    }
}

impl<D: Data> Desk<D> {
    fn broadcast(&mut self, message: Message<D>, timed: bool) {
        self.outputs.push_back(Output::Broadcast { message, timed });
    }

    fn fly<S: Data>(&mut self, shot: &mut Tracked<D>, weapon: &Weapon, scene: &Scene<'_, S>) {
        let (tick, own) = (scene.tick(), shot.id.peer == scene.objects.me());
        match shot.phase {
            Phase::Held { target, until } if tick >= until => {
                self.resolve(shot.id, target, Some(Denial::Missed));
                shot.phase = Phase::Flying;
            }
            Phase::Stuck { body, until, .. } => {
                let shaken_off = body.is_some_and(|(body, teleports)| {
                    scene
                        .objects
                        .get(body)
                        .is_none_or(|b| b.seen.drawn.frame.leaps.teleports > teleports)
                });
                if tick >= until || shaken_off {
                    shot.phase = Phase::Ended;
                }
            }
            _ => {}
        }
        if !scene.compensate {
            shot.lag = 0.0;
        }
        let judged_here = !own && weapon.judge == Judge::Target;
        // A trace is not left waiting by a clock that is a tick behind the shooter's.
        let due = if weapon.kind == Kind::Projectile || own { shot.age_due(tick) } else { 1 };
        let mut stop = None;
        self.path.clear();
        while shot.phase == Phase::Flying && stop.is_none() && i64::from(shot.flight.age) < due {
            let leg = shot.flight.step(weapon, shot.last_age, scene.config, scene.level);
            (shot.previous, stop) = (leg.from, leg.stop);
            if own {
                self.aim(shot, weapon, leg, scene);
            } else if judged_here {
                if self.path.is_empty() {
                    self.path.push(leg.from);
                }
                self.path.push(leg.to);
            }
        }
        if !self.path.is_empty() {
            self.catch_up(shot, weapon, scene);
        }
        if shot.flight.age > 0 {
            shot.first_seen.get_or_insert(shot.flight.position());
        }
        if let Some(stop) = stop.filter(|_| shot.phase == Phase::Flying) {
            self.stop(shot, stop, scene.objects);
        }
    }
}
