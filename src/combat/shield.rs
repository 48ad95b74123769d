//! Whether a target-judged projectile met another peer's body before it met one of this peer's.
//!
//! That peer reports the hit then. Others' bodies are only known up to a little while ago, so a hit
//! with one of them near its path waits until it is known where that body really was.

use super::catch_up::{Stretch, bounds};
use super::tracked::Tracked;
use super::verdict::Finding;
use super::{Combat, Desk, Scene};
use crate::object::Entity;
use crate::object::frame::Discontinuities;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, ShotId};
use crate::values::time::MatchTime;
use crate::values::weapon::Weapon;

/// How far a third body may have moved since the moment in question, in default pixels.
const THIRD_BODY_RANGE: f32 = 256.0;
/// How far a turn or a jump takes a body from where it was expected, in default pixels.
const SURPRISE: f32 = 48.0;

/// A hit on one of this peer's bodies that waits for news of a third.
#[derive(Debug)]
pub(super) struct Doubt {
    shot: ShotId,
    target: ObjectId,
    discontinuities: Discontinuities,
    finding: Finding,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Clear,
    Unknown,
    Blocked,
}

impl<D: Data> Desk<D> {
    /// Proposes a hit, drops it, or puts it off.
    pub(super) fn weigh<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        weapon: &Weapon,
        body: &Entity<S>,
        finding: Finding,
        scene: &Scene<'_, S>,
    ) {
        match self.way(shot, weapon, finding.time, scene) {
            Way::Clear => self.propose(shot, body, finding, scene),
            Way::Unknown => {
                let discontinuities = body.history.newest().frame.discontinuities;
                self.doubts.push(Doubt {
                    shot: shot.id,
                    target: body.id,
                    discontinuities,
                    finding,
                });
            }
            Way::Blocked => {}
        }
    }

    /// What is known of the real path up to `time`.
    fn way<S: Data>(
        &mut self,
        shot: &Tracked<D>,
        weapon: &Weapon,
        time: MatchTime,
        scene: &Scene<'_, S>,
    ) -> Way {
        let legs = (shot.replay(weapon, scene.config, scene.level))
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
        let range = weapon.radius + step.pixels(THIRD_BODY_RANGE);
        objects.near(bounds(&self.path).grown(range), &mut self.near);
        let can_wait = scene.compensate && time - 1.0 >= scene.horizon();
        let thirds = (self.near.iter())
            .filter_map(|&id| objects.get(id).filter(|body| !body.is_own()))
            .filter(|body| !objects.is_stalled(body.owner))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().frame, weapon, false));
        let ways = thirds.map(|body| {
            let skew = if scene.compensate { shot.skew(body.owner) } else { 0.0 };
            let stretch = Stretch { path: &self.path, start: start + skew };
            let mut meets = |radius| {
                let touch = stretch.touch(body, radius, scene, &mut self.poses);
                touch.map(|touch| start + f64::from(touch.time)).filter(|&met| met < time)
            };
            let known = body.seen.confirmed_time - skew;
            match meets(weapon.radius) {
                Some(met) if met <= known || !can_wait => Way::Blocked,
                _ if time <= known || !can_wait => Way::Clear,
                _ if meets(weapon.radius + step.pixels(SURPRISE)).is_some() => Way::Unknown,
                _ => Way::Clear,
            }
        });
        ways.max().unwrap_or(Way::Clear)
    }
}

impl<D: Data> Combat<D> {
    /// Weighs the hits that were put off again, unless their shot or their target has moved on.
    pub(super) fn settle_doubts<S: Data>(&mut self, scene: &Scene<'_, S>) {
        for Doubt { shot, target, discontinuities, finding } in
            std::mem::take(&mut self.desk.doubts)
        {
            if let Some(shot) = self.shots.get(shot).filter(|shot| !shot.claimed)
                && let Some(weapon) = scene.config.weapons.get(&shot.spawn.weapon)
                && let Ok(body) = scene.objects.get_own(target)
                && body.history.newest().frame.discontinuities == discontinuities
                && !shot.judged.contains(&target)
                && finding.time >= scene.horizon()
            {
                self.desk.weigh(shot, weapon, body, finding, scene);
            }
        }
    }
}
