//! Whether a target-judged projectile met another peer's body before it met one of this peer's.
//!
//! That peer reports the hit then. Others' bodies are only known up to a little while ago, so a hit
//! with one of them near its path waits until it is known where that body really was.

use glam::Vec2;

use super::sweep::{Stretch, bounds};
use crate::combat::outbox::Outbox;
use crate::combat::scene::Scene;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::SweepPoint;
use crate::combat::verdicts::proposals::{FoundHit, Proposals};
use crate::object::Entity;
use crate::object::frame::Discontinuities;
use crate::values::{Data, MatchTime, ObjectId, ShotId};

/// How far a third body may have moved since the moment in question, in default pixels.
const THIRD_BODY_RANGE: f32 = 256.0;
/// How far a turn or a jump takes a body from where it was expected, in default pixels.
const SURPRISE: f32 = 48.0;

/// A hit on one of this peer's bodies that waits for news of a third.
#[derive(Debug)]
struct DeferredHit {
    shot: ShotId,
    target: ObjectId,
    discontinuities: Discontinuities,
    hit: FoundHit,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Clear,
    Unknown,
    Blocked,
}

#[derive(Default)]
pub(super) struct Occlusion {
    deferred: Vec<DeferredHit>,
    path: Vec<Vec2>,
    near: Vec<ObjectId>,
    points: Vec<SweepPoint>,
}

impl Occlusion {
    /// Proposes a hit, drops it, or defers it.
    pub(super) fn check<S: Data, D: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        body: &Entity<S>,
        hit: FoundHit,
        scene: &Scene<'_, S>,
        proposals: &mut Proposals<D>,
        out: &mut Outbox<D>,
    ) {
        match self.way(shot, hit.time, scene) {
            Way::Clear => proposals.open(shot, body, hit, scene, out),
            Way::Unknown => {
                let discontinuities = body.history.newest().frame.discontinuities;
                self.deferred.push(DeferredHit {
                    shot: shot.id,
                    target: body.id,
                    discontinuities,
                    hit,
                });
            }
            Way::Blocked => {}
        }
    }

    /// Checks the deferred hits again, unless their shot or their target has moved on.
    pub(super) fn retry<S: Data, D: Data>(
        &mut self,
        scene: &Scene<'_, S>,
        shots: &mut ShotStore<D>,
        proposals: &mut Proposals<D>,
        out: &mut Outbox<D>,
    ) {
        for DeferredHit { shot, target, discontinuities, hit } in std::mem::take(&mut self.deferred)
        {
            if let Some(shot) = shots.get(shot).filter(|shot| !shot.state.is_absorbed())
                && let Ok(body) = scene.objects.get_own(target)
                && body.history.newest().frame.discontinuities == discontinuities
                && !shot.state.has_judged(target)
                && hit.time >= scene.horizon()
            {
                self.check(shot, body, hit, scene, proposals, out);
            }
        }
    }

    /// What is known of the real path up to `time`.
    fn way<S: Data, D: Data>(
        &mut self,
        shot: &TrackedShot<D>,
        time: MatchTime,
        scene: &Scene<'_, S>,
    ) -> Way {
        let legs = (shot.replay(scene.level))
            .take_while(|(_, flight)| shot.time_at(flight.age - 1) <= time)
            .filter(|(_, flight)| shot.time_at(flight.age) > scene.horizon());
        self.path.clear();
        let mut start = time;
        for (leg, flight) in legs {
            if self.path.is_empty() {
                start = shot.time_at(flight.age - 1);
                self.path.push(leg.from);
            }
            self.path.push(leg.to);
        }
        if self.path.is_empty() {
            return Way::Clear;
        }
        let (objects, step) = (scene.objects, scene.config.step);
        let range = shot.weapon.radius + step.pixels(THIRD_BODY_RANGE);
        objects.near(bounds(&self.path).grown(range), &mut self.near);
        let can_wait = scene.compensate && time - 1.0 >= scene.horizon();
        let thirds = (self.near.iter())
            .filter_map(|&id| objects.get(id).filter(|body| !body.is_own()))
            .filter(|body| !objects.is_stalled(body.owner))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().frame));
        let ways = thirds.map(|body| {
            let skew = if scene.compensate { shot.skew(body.owner) } else { 0.0 };
            let stretch = Stretch { path: &self.path, start: start + skew };
            let mut meets = |radius| {
                let touch = stretch.touch(body, radius, scene, &mut self.points);
                touch.map(|touch| start + f64::from(touch.time)).filter(|&met| met < time)
            };
            let known = body.seen.confirmed_time - skew;
            match meets(shot.weapon.radius) {
                Some(met) if met <= known || !can_wait => Way::Blocked,
                _ if time <= known || !can_wait => Way::Clear,
                _ if meets(shot.weapon.radius + step.pixels(SURPRISE)).is_some() => Way::Unknown,
                _ => Way::Clear,
            }
        });
        ways.max().unwrap_or(Way::Clear)
    }
}
