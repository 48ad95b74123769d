//! Whether a target-judged projectile met another peer's body before it met one of this peer's.
//!
//! That peer reports the hit then. Others' bodies are only known up to a little while ago, so a hit
//! with one of them near its path waits until it is known where that body really was.

use std::time::Duration;

use glam::Vec2;

use super::sweep::{Stretch, bounds};
use crate::clock::MatchTime;
use crate::combat::outbox::Outbox;
use crate::combat::scene::Scene;
use crate::combat::shot::state::Outcome;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::SweepPoint;
use crate::combat::verdicts::proposals::{FoundHit, Proposals};
use crate::game::Data;
use crate::object::Entity;
use crate::object::snapshot::Discontinuities;
use crate::values::{ObjectId, ShotId};

/// How far a third body may have moved since the moment in question, in default pixels.
const THIRD_BODY_RANGE: f32 = 256.0;
/// How far a turn or a jump takes a body from where it was expected, in default pixels.
const SURPRISE: f32 = 48.0;
/// How long a third peer's verdict takes to get here over a bad line.
const REPORT_TIME: Duration = Duration::from_millis(350);

/// Two moments this close, in ticks, differ only by rounding.
const SAME_MOMENT: f64 = 0.001;

/// A hit on one of this peer's bodies that waits for news of a third.
#[derive(Debug)]
struct DeferredHit {
    shot: ShotId,
    target: ObjectId,
    discontinuities: Discontinuities,
    hit: FoundHit,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Clear,
    Unknown,
    Blocked,
}

#[derive(Default)]
pub(super) struct Occlusion {
    deferred: Vec<DeferredHit>,
    path: Vec<Vec2>,
    points: Vec<SweepPoint>,
}

impl Occlusion {
    /// Proposes a hit, drops it, or defers it.
    pub(super) fn check<D: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        body: &Entity,
        hit: FoundHit,
        scene: &Scene<'_>,
        proposals: &mut Proposals<D>,
        out: &mut Outbox<D>,
    ) {
        match self.way(shot, body.id, hit.time, scene) {
            Way::Clear => proposals.open(shot, body, hit, scene, out),
            Way::Unknown => {
                let discontinuities = body.history.newest().snapshot.discontinuities;
                self.deferred.push(DeferredHit {
                    shot: shot.id,
                    target: body.id,
                    discontinuities,
                    hit,
                });
            }
            Way::Blocked => shot.state.judge(body.id, Outcome::Missed),
        }
    }

    pub(super) fn has_deferred(&self, shot: ShotId, target: ObjectId) -> bool {
        self.deferred.iter().any(|hit| (hit.shot, hit.target) == (shot, target))
    }

    /// Checks the deferred hits again, unless their shot or their target has moved on.
    pub(super) fn retry<D: Data>(
        &mut self,
        scene: &Scene<'_>,
        shots: &mut ShotStore<D>,
        proposals: &mut Proposals<D>,
        out: &mut Outbox<D>,
    ) {
        for DeferredHit { shot, target, discontinuities, hit } in std::mem::take(&mut self.deferred)
        {
            if let Some(shot) = shots.get(shot)
                && !(shot.state.is_absorbed() || shot.state.is_removed())
                && let Ok(body) = scene.objects.get_own(target)
                && body.history.newest().snapshot.discontinuities == discontinuities
                && shot.state.outcome(target) == Some(Outcome::Seen)
            {
                self.check(shot, body, hit, scene, proposals, out);
            }
        }
    }

    /// What is known of the real path up to `time`.
    fn way<D: Data>(
        &mut self,
        shot: &TrackedShot<D>,
        target: ObjectId,
        time: MatchTime,
        scene: &Scene<'_>,
    ) -> Way {
        // A third body's owner has had time to report an older hit, unless the shot is new to it too.
        let ticks = |time| scene.config.rate.whole_ticks(time);
        let arrived = shot.arrived + ticks((scene.round_trip)(shot.id.peer) / 2) < scene.tick();
        let reported = scene.tick() - ticks(REPORT_TIME);
        let legs = (shot.replay(shot.flight.age, scene))
            .take_while(|(_, flight)| shot.time_at(flight.age - 1) <= time)
            .filter(|(_, flight)| !arrived || shot.time_at(flight.age) > reported.into());
        self.path.clear();
        let mut start = time;
        for (leg, flight) in legs {
            if self.path.is_empty() {
                start = shot.time_at(flight.age - 1);
            }
            leg.extend(&mut self.path, &scene.config.wrap);
        }
        if self.path.is_empty() {
            return Way::Clear;
        }
        let objects = scene.objects;
        let step = scene.config.step;
        let range = shot.radius + step.pixels(THIRD_BODY_RANGE);
        let near = objects.near(bounds(&self.path).grown(range));
        let tick = shot.tick_at(shot.flight.age);
        let can_wait = scene.compensate && time - 1.0 >= scene.horizon();
        let thirds = (near.iter())
            .filter_map(|&id| objects.get(id).filter(|body| !body.is_own()))
            .filter(|body| !objects.is_stalled(body.owner))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().snapshot));
        let ways = thirds.map(|body| {
            let skew = if scene.compensate { shot.skew(body.owner) } else { 0.0 };
            let stretch = Stretch { path: &self.path, start: start + skew, tick };
            // Of bodies that it meets at once, as when it starts inside them, the lowest id is hit.
            let first = time + if body.id < target { SAME_MOMENT } else { -SAME_MOMENT };
            let mut meets = |radius| {
                let touch = stretch.touch(body, radius, scene, &mut self.points);
                touch.map(|touch| start + f64::from(touch.time)).filter(|&met| met < first)
            };
            let known = body.seen.confirmed_time - skew;
            match meets(shot.radius) {
                Some(met) if met <= known || !can_wait => Way::Blocked,
                _ if time <= known || !can_wait => Way::Clear,
                _ if meets(shot.radius + step.pixels(SURPRISE)).is_some() => Way::Unknown,
                _ => Way::Clear,
            }
        });
        let (blocked, unknown) = ways.fold((0, 0), |(blocked, unknown), way| {
            (blocked + usize::from(way == Way::Blocked), unknown + usize::from(way == Way::Unknown))
        });
        // The body in question is among those that it has met, and a piercing shot has room for more.
        let used_up = |more| {
            shot.state.count(&[Outcome::Seen, Outcome::Struck, Outcome::Answered]) + more
                > 1 + usize::from(shot.weapon.pierces)
        };
        match (used_up(blocked), used_up(blocked + unknown)) {
            (true, _) => Way::Blocked,
            (_, true) => Way::Unknown,
            _ => Way::Clear,
        }
    }
}
