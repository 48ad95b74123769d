//! What an own shot hits in the picture that this peer draws.

use smallvec::SmallVec;

use crate::combat::message::{Cause, HitClaim, Message};
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::flight::{Leg, Stop};
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{SweepPoint, Touch, in_sight, relative};
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::object::Entity;
use crate::object::seen::Placed;
use crate::values::{Data, Eighths, Judge, Kind, MatchTime, ObjectId, Rect};

/// How much longer than expected the shooter waits for a target's verdict, in seconds.
const VERDICT_GRACE: f64 = 0.17;
/// A claim names a pose of at most this many ticks before its moment, so that the span fits two
/// bytes. A resting body's pose may be minutes old, and is the same at any tick since.
const OLDEST_POSE: f64 = 64.0;

#[derive(Default)]
pub(crate) struct Aim {
    near: Vec<ObjectId>,
}

impl Aim {
    /// Flies an own shot up to this tick, and gives what stopped it, if that was no body.
    pub(crate) fn fly<S: Data, D: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        scene: &Scene<'_, S>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Option<Stop> {
        while let Some(leg) = shot.next_leg(shot.age_due(scene.tick()), scene.level) {
            for (touch, body) in self.touches(shot, leg, scene) {
                strike(shot, touch, body, scene, verdicts, out);
            }
            if leg.stop.is_some() {
                return leg.stop;
            }
        }
        None
    }

    /// The bodies that one leg hits, as they are drawn, in the order in which it meets them.
    fn touches<'a, S: Data, D: Data>(
        &mut self,
        shot: &TrackedShot<D>,
        leg: Leg,
        scene: &Scene<'a, S>,
    ) -> SmallVec<[(Touch, &'a Entity<S>); 2]> {
        let (kind, radius) = (shot.weapon.kind, shot.weapon.radius);
        scene.objects.near(Rect::from_corners(leg.from, leg.to).grown(radius), &mut self.near);
        let mut touches = SmallVec::<[(Touch, &Entity<S>); 2]>::new();
        for body in self.near.iter().filter_map(|&id| scene.objects.get(id)) {
            let drawn = body.seen.drawn;
            if !shot.may_hit(body.id, &drawn.frame) {
                continue;
            }
            let before = if kind == Kind::Projectile { body.seen.previous } else { drawn.position };
            let start = SweepPoint { shot: leg.from, body: Placed { position: before, ..drawn } };
            let end = SweepPoint { shot: leg.to, body: drawn };
            let touch = relative(&start, &end, radius, scene.config)
                .filter(|touch| in_sight(touch.point, touch.hitbox, scene));
            touches.extend(touch.map(|touch| (touch, body)));
        }
        touches.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
        touches.truncate(if kind == Kind::Melee { usize::MAX } else { 1 });
        touches
    }
}

/// Predicts a hit, and claims it or waits for the target to find it.
fn strike<S: Data, D: Data>(
    shot: &mut TrackedShot<D>,
    touch: Touch,
    body: &Entity<S>,
    scene: &Scene<'_, S>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) {
    shot.state.mark_judged(body.id);
    verdicts.predictions.open(shot, body, touch, out);
    if body.is_own() {
        let (time, direction) = (scene.tick().into(), shot.flight.velocity());
        let hit = FoundHit { touch, time, direction, splash: None };
        verdicts.proposals.open(shot, body, hit, scene, out);
    }
    if shot.weapon.judge == Judge::Target {
        // The target's flight runs ahead of this one, so only an early hit waits a round trip.
        // The target may then wait half of one more, for news of a body that is near the path.
        let rate = scene.config.rate;
        let round_trip = rate.whole_ticks((scene.round_trip)(body.owner));
        let grace = round_trip / 2 + (VERDICT_GRACE * rate.per_second()) as i64;
        return shot.state.hold(body.id, (shot.born + round_trip).max(scene.tick()) + grace);
    }
    out.broadcast(Message::Claim(claim(shot, touch, body, scene)));
    if body.owner == scene.objects.me() && !body.is_own() {
        verdicts.deny(shot.id, body.id, Denial::Gone, out);
    }
    if shot.weapon.kind != Kind::Melee {
        let (point, cause) = (touch.point, Cause::Body(body.id));
        shot.end(FlightEnd { point, cause, offset: point - touch.centre }, scene.objects, out);
    }
}

/// Describes a touch by the moment of the target's history that the picture of it is built on.
fn claim<S: Data, D: Data>(
    shot: &TrackedShot<D>,
    touch: Touch,
    body: &Entity<S>,
    scene: &Scene<'_, S>,
) -> HitClaim {
    let (config, seen) = (scene.config, &body.seen);
    let flies = shot.weapon.kind == Kind::Projectile;
    let early = if flies { f64::from(1.0 - touch.time) } else { 0.0 };
    let after = seen.sample_time - early - MatchTime::from(seen.sample_tick);
    let slack = if seen.is_shifted() {
        config.rate.ticks(config.rewind_cap)
    } else {
        seen.extrapolated_ticks
    };
    let rested = (after - OLDEST_POSE).max(0.0) as i64;
    HitClaim {
        number: shot.id.number,
        age: shot.flight.age,
        target: body.id,
        judge: body.owner,
        part: touch.part,
        point: config.step.fix(touch.point),
        offset: config.step.fix(touch.point - touch.centre),
        sample_tick: (seen.sample_tick + rested).into(),
        after: Eighths::from_ticks(after - rested as f64),
        slack: Eighths::from_ticks(slack + (-after).max(0.0)),
    }
}
