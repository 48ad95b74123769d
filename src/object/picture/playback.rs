//! A predicted reaction as it is drawn: played at once, and steered onto the owner's real path.
//!
//! The real reaction starts later and somewhere else. So in each tick both are played forward to
//! the moment at which they should meet, and the picture makes up a share of the difference.

use std::collections::VecDeque;

use glam::Vec2;

use super::reaction::{Physics, Script};
use crate::clock::{MatchTime, Tick};
use crate::config::Config;
use crate::object::body::Motion;
use crate::object::entity::Entity;
use crate::object::reference::ReferenceFrame;
use crate::object::snapshot::Snapshot;
use crate::values::ShotId;

/// The paths meet this many seconds after the real reaction could first be known.
const JOIN_TIME: f64 = 0.4;
/// They meet no sooner than this after the real reaction is first drawn, however late that is.
const LEAST_JOIN_TIME: f64 = 0.15;
/// A denied reaction glides back in this many seconds, if its speed allows.
const RETURN_TIME: f64 = 0.3;
/// A verdict that is this many seconds overdue is taken for a denial. A picture that an own body
/// has kept from the real path for as long is let through.
const PATIENCE: f64 = 1.0;
/// The steering fades in over this many seconds, so that the reaction starts as the game gave it.
const FADE_IN: f64 = 0.15;
/// The picture moves at most this many times as fast as the object or its reactions.
const TOP_SPEED: f32 = 1.45;
/// How much faster than its owner's ticks the real path can be drawn, while the view delay falls.
const FASTEST_PICTURE: f32 = 1.04;
/// In its last ticks the picture heads straight for the real path, which is known by then.
const LAST_TICKS: i64 = 3;
/// The owner acts in the tick after its verdict. One more is allowed for, since a state that is
/// wrongly taken to show the reaction misleads more than one that is wrongly taken not to.
const REACTION_TICKS: i64 = 2;
/// The most reactions of one object that can await its owner: one in each tick of a bad round trip.
const MOST_EXPECTED: usize = 64;

/// A reaction as the owner is expected to play it.
#[derive(Debug)]
struct Expected {
    script: Script,
    start: Tick,
    /// The shot whose verdict it waits for, and until when.
    awaits: Option<(ShotId, Tick)>,
}

/// What is known of the object's owner, in ticks.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub(super) now: Tick,
    /// The tick of its newest datagram.
    pub(super) heard: Tick,
    pub(super) view_delay: f64,
}

#[derive(Debug)]
pub(super) struct Playback {
    /// What the picture plays, and the tick of its first step. There is none after a denial.
    playing: Option<(Script, Tick)>,
    pub(super) motion: Motion,
    /// The platform that it was on when the picture last moved it.
    frame: Option<ReferenceFrame>,
    expected: VecDeque<Expected>,
    join_at: Tick,
    /// When the picture must be back on the real path after a denial, however late that comes.
    back_by: Tick,
    top_speed: f32,
    /// Whether the real body has passed through the level, as through a one-way ledge.
    pub(super) passes_through: bool,
}

fn ticks(seconds: f64, config: &Config) -> i64 {
    (seconds * config.rate.per_second()).round() as i64
}

/// What a snapshot of a body says of its motion, relative to the platform if it is on that.
fn motion_in(
    frame: Option<ReferenceFrame>,
    body: &Entity,
    snapshot: &Snapshot,
    config: &Config,
) -> Motion {
    let motion = snapshot.motion(config.step);
    match frame.and_then(|frame| Some((frame, frame.place(snapshot, config.step)?))) {
        Some((frame, place)) => {
            let velocity = frame.stride_of(body, config.step) / config.rate.dt();
            motion.with_position(place).with_velocity(velocity)
        }
        None => motion,
    }
}

impl Playback {
    pub(super) fn new(body: &Entity, frame: Option<ReferenceFrame>, config: &Config) -> Self {
        let motion = motion_in(frame, body, &body.seen.drawn.snapshot, config);
        let expected = VecDeque::new();
        let join_at = Tick::default();
        Self {
            playing: None,
            motion,
            frame,
            expected,
            join_at,
            back_by: join_at,
            top_speed: 0.0,
            passes_through: false,
        }
    }

    /// Plays a reaction from the next tick on, in place of any other.
    pub(super) fn play(
        &mut self,
        script: Script,
        shot: Option<ShotId>,
        now: Tick,
        round_trip: i64,
        config: &Config,
    ) {
        let awaits = shot.map(|shot| (shot, now + round_trip + ticks(PATIENCE, config)));
        if self.expected.len() == MOST_EXPECTED {
            self.expected.pop_front();
        }
        self.expected.push_back(Expected {
            script,
            start: now + round_trip / 2 + REACTION_TICKS,
            awaits,
        });
        self.playing = Some((script, now + 1));
        self.join_at = now + round_trip + ticks(JOIN_TIME, config);
        self.back_by = self.join_at;
        self.top_speed = self.top_speed.max(script.speed);
    }

    /// Takes in a shot's verdict.
    pub(super) fn settle(
        &mut self,
        shot: ShotId,
        confirmed: bool,
        timing: Timing,
        config: &Config,
    ) {
        let is_its = |expected: &Expected| expected.awaits.is_some_and(|it| it.0 == shot);
        let Some(index) = self.expected.iter().position(is_its) else { return };
        if confirmed {
            let expected = &mut self.expected[index];
            expected.awaits = None;
            expected.start = timing.heard + REACTION_TICKS;
        } else if self.expected.remove(index).is_some() && index == self.expected.len() {
            self.playing = None;
            self.join_at = self.back_by.min(timing.now + ticks(RETURN_TIME, config));
        }
    }

    /// What it plays in this tick, and that tick's age.
    pub(super) fn script(&self, now: Tick) -> Option<(Script, i64)> {
        self.playing.map(|(script, start)| (script, now - start))
    }

    /// Whether the owner has shown every reaction, or will never.
    pub(super) fn is_answered(&self, heard: Tick) -> bool {
        self.expected.back().is_none_or(|last| last.awaits.is_none() && last.start <= heard)
    }

    pub(super) fn is_due(&self, now: Tick) -> bool {
        now >= self.join_at
    }

    pub(super) fn is_overdue(&self, now: Tick, config: &Config) -> bool {
        now >= self.join_at + ticks(PATIENCE, config)
    }

    fn await_owner(&mut self, timing: Timing, config: &Config) {
        let overdue = |it: &Expected| it.awaits.filter(|&(_, until)| timing.now > until);
        while let Some((shot, _)) = self.expected.iter().find_map(overdue) {
            self.settle(shot, false, timing, config);
        }
        for expected in self.expected.iter_mut().filter(|it| it.awaits.is_some()) {
            expected.start = expected.start.max(timing.heard + REACTION_TICKS);
        }
        if let Some(last) = self.expected.back()
            && self.playing.is_some()
        {
            let drawn = last.start + last.script.freeze + timing.view_delay as i64;
            self.join_at = self.join_at.max(drawn + ticks(LEAST_JOIN_TIME, config));
        }
    }

    /// Where the object's states are expected to have it drawn when the paths meet.
    fn meeting_point(&self, entity: &Entity, timing: Timing, physics: &Physics<'_>) -> Vec2 {
        let newest = entity.history.newest();
        let step = physics.config.step;
        let until = MatchTime::from(self.join_at) - timing.view_delay;
        let rests = newest.snapshot.stance.still;
        let mut motion = motion_in(physics.frame, entity, &newest.snapshot, physics.config);
        // An object that has been silent for long is not played forward through all of that time.
        let silent_since = timing.now - ticks(PATIENCE, physics.config);
        let mut tick =
            newest.tick.max(if rests { timing.heard } else { silent_since }).max(silent_since);
        let moment = entity.history.moment(until, step);
        let on_platform = physics.frame.and_then(|frame| frame.place_at(&moment, step));
        let mut point = on_platform.unwrap_or(moment.position);
        while until > tick.into() {
            let before = motion.position;
            let share = (until - MatchTime::from(tick)).min(1.0);
            tick = tick + 1;
            motion = match self.expected.iter().rfind(|expected| expected.start <= tick) {
                Some(expected) => expected.script.step(tick - expected.start, motion, physics),
                None if rests => motion,
                None => (physics.coast)(motion),
            };
            point = before.lerp(motion.position, share as f32);
        }
        point
    }

    /// How far the body's platform has moved since the last tick.
    fn carried_by(&mut self, frame: Option<ReferenceFrame>, config: &Config) -> Vec2 {
        match (std::mem::replace(&mut self.frame, frame), frame) {
            (Some(was), Some(now)) if was.platform == now.platform => {
                config.wrap.shortest(now.origin - was.origin)
            }
            _ => Vec2::ZERO,
        }
    }

    /// Moves the picture through this tick.
    pub(super) fn advance(&mut self, entity: &Entity, timing: Timing, physics: &Physics<'_>) {
        let config = physics.config;
        let seen = &entity.seen;
        let dt = physics.config.rate.dt();
        self.await_owner(timing, config);
        let from = seen.previous + self.carried_by(physics.frame, config);
        let plain_from =
            seen.previous_before_lead + physics.frame.map_or(Vec2::ZERO, |frame| frame.step);
        let left = (self.join_at - timing.now + 1).max(1);
        self.motion.position = from;
        let real = motion_in(physics.frame, entity, &seen.drawn.snapshot, config);
        let newest = motion_in(physics.frame, entity, &entity.history.newest().snapshot, config);
        self.top_speed = self.top_speed.max(real.velocity.length()).max(newest.velocity.length());

        let next = match self.script(timing.now) {
            Some((script, age)) if left > LAST_TICKS => {
                let end =
                    (age..age + left).fold(self.motion, |it, age| script.step(age, it, physics));
                let error = config
                    .wrap
                    .shortest(self.meeting_point(entity, timing, physics) - end.position);
                let share =
                    ((age - script.freeze) as f32 / ticks(FADE_IN, config) as f32).clamp(0.0, 1.0);
                script.step(
                    age,
                    self.motion.with_position(from + error * share / left as f32),
                    physics,
                )
            }
            _ => {
                let off = (from - plain_from) * (left - 1) as f32 / left as f32;
                real.with_position(seen.before_lead + off)
            }
        };
        let most = TOP_SPEED * self.top_speed.max(config.push_per_second()) * dt;
        let mut off = config.wrap.shortest(next.position - seen.before_lead);
        if self.expected.back().is_some_and(|last| last.awaits.is_some()) {
            // It may yet be denied, so it strays no further than it can then make up in time.
            let fleeing = (-real.velocity * dt).dot(off.normalize_or_zero()).max(0.0);
            let gain = (most - fleeing * FASTEST_PICTURE).max(0.0);
            off = off.clamp_length_max(gain * (self.back_by - timing.now).max(0) as f32);
        }
        let step = (seen.before_lead + off - from).clamp_length_max(most);
        self.motion = next.with_position(from + step);
    }
}
