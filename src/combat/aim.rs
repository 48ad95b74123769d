//! The shooter's side: what its shots hit in the picture that it draws.

use smallvec::SmallVec;

use super::flight::Leg;
use super::message::{Cause, Claim, Message};
use super::sweep::{Pose, Touch, in_sight, relative};
use super::tracked::{Phase, Tracked};
use super::verdict::{Finding, Prediction};
use super::{Desk, Output, Scene};
use crate::object::Entity;
use crate::object::seen::Placed;
use crate::values::game::Data;
use crate::values::geometry::Rect;
use crate::values::time::{Eighths, MatchTime};
use crate::values::weapon::{Judge, Kind, Weapon};

/// How much longer than expected the shooter waits for a target's verdict, in seconds.
const VERDICT_GRACE: f64 = 0.17;

impl<D: Data> Desk<D> {
    /// Tests one leg of an own shot against every body as it is drawn.
    pub(super) fn aim<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        weapon: &Weapon,
        leg: Leg,
        scene: &Scene<'_, S>,
    ) {
        scene
            .objects
            .near(Rect::from_corners(leg.from, leg.to).grown(weapon.radius), &mut self.near);
        let mut touches = SmallVec::<[(Touch, &Entity<S>); 2]>::new();
        for body in self.near.iter().filter_map(|&id| scene.objects.get(id)) {
            let drawn = body.seen.drawn;
            if !shot.may_hit(body.id, &drawn.frame, weapon, false) {
                continue;
            }
            let before =
                if weapon.kind == Kind::Projectile { body.seen.previous } else { drawn.position };
            let start = Pose { shot: leg.from, body: Placed { position: before, ..drawn } };
            let touch =
                relative(&start, &Pose { shot: leg.to, body: drawn }, weapon.radius, scene.config);
            let touch = touch
                .filter(|touch| in_sight(touch.point, touch.hitbox, scene.config, scene.level));
            touches.extend(touch.map(|touch| (touch, body)));
        }
        touches.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
        touches.truncate(if weapon.kind == Kind::Melee { usize::MAX } else { 1 });
        for (touch, body) in touches {
            self.strike(shot, weapon, touch, body, scene);
        }
    }

    fn strike<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        weapon: &Weapon,
        touch: Touch,
        body: &Entity<S>,
        scene: &Scene<'_, S>,
    ) {
        let (config, seen, target) = (scene.config, &body.seen, body.id);
        shot.mark_judged(target);
        self.predictions.push(Prediction { shot: shot.id, target, judge: body.owner });
        self.outputs.push_back(Output::Predicted {
            shot: shot.id,
            weapon: shot.spawn.weapon,
            target,
            part: touch.part,
            point: touch.point.into(),
        });
        if body.is_own() {
            let finding = Finding {
                touch,
                time: scene.tick().into(),
                direction: shot.flight.velocity(),
                splash: None,
            };
            self.propose(shot, body, finding, scene);
        }
        if weapon.judge == Judge::Target {
            // The target's flight runs ahead of this one, so only an early hit waits a round trip.
            // The target may then wait half of one more, for news of a body that is near the path.
            let round_trip = config.rate.whole_ticks((scene.round_trip)(body.owner));
            let grace = round_trip / 2 + (VERDICT_GRACE * config.rate.per_second()) as i64;
            let until = (shot.born + round_trip).max(scene.tick()) + grace;
            shot.phase = Phase::Held { target, until };
            return;
        }

        let early = if weapon.kind == Kind::Projectile { f64::from(1.0 - touch.time) } else { 0.0 };
        let after = seen.sample_time - early - MatchTime::from(seen.sample_tick);
        let lead = if seen.is_shifted() {
            config.rate.ticks(config.rewind_cap)
        } else {
            seen.extrapolated_ticks
        };
        // A resting body's pose may be minutes old, and is the same at any tick since.
        let rested = (after - 64.0).max(0.0) as i64;
        let claim = Claim {
            number: shot.id.number,
            age: shot.flight.age,
            target,
            judge: body.owner,
            part: touch.part,
            point: config.step.fix(touch.point),
            offset: config.step.fix(touch.point - touch.centre),
            posed: (seen.sample_tick + rested).into(),
            after: Eighths::from_ticks(after - rested as f64),
            lead: Eighths::from_ticks(lead + (-after).max(0.0)),
        };
        self.broadcast(Message::Claim(claim), false);
        if body.owner == scene.objects.me() && !body.is_own() {
            self.deny(shot.id, target, super::report::Denial::Gone);
        }
        if weapon.kind != Kind::Melee {
            self.end(
                shot,
                touch.point,
                Cause::Body(target),
                touch.point - touch.centre,
                scene.objects,
            );
        }
    }
}
