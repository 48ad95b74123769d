//! The target's side of a shooter-judged hit: rewind, and check the claim.

use glam::Vec2;

use super::admit::is_near;
use crate::combat::message::{Cause, HitClaim};
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::flight::Leg;
use crate::combat::shot::state::Outcome;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{Touch, in_sight};
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::object::Entity;
use crate::values::{Config, Data, Judge, Kind, MatchTime, PeerId, Rect, ShotId, Step, Tick};

/// Answers a claim if this peer is its judge, and ends the shot where the shooter saw it end.
pub(super) fn receive<S: Data, D: Data>(
    from: PeerId,
    claim: &HitClaim,
    scene: &Scene<'_, S>,
    shots: &mut ShotStore<D>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) {
    let id = ShotId { peer: from, number: claim.number };
    let mut shot = shots.get(id);
    let (judges, mut proposed) = (claim.judge == scene.objects.me(), false);
    if judges {
        match (check(claim, shot.as_deref(), scene), &mut shot) {
            (Ok((body, hit)), Some(shot)) => {
                verdicts.proposals.open(shot, body, hit, scene, out);
                proposed = true;
            }
            (outcome, _) => {
                verdicts.deny(id, claim.target, outcome.err().unwrap_or(Denial::Invalid), out);
            }
        }
    }
    let Some(shot) = shot else { return };
    let (swing, target) = (shot.weapon.kind == Kind::Melee, claim.target);
    // This keeps a faulty shooter from growing the list of bodies that a shot has met.
    if (swing && scene.objects.get(target).is_none())
        || shot.is_full(0) && shot.state.outcome(target).is_none()
    {
        return;
    }
    shot.state.see(target, Some(claim.age));
    if let Some(body) = scene.objects.get(target) {
        let seen = claim.sample_tick.near(scene.tick());
        shot.state.pin(target, &body.history.at_or_oldest(seen).frame);
    }
    let [point, offset] = [claim.point, claim.offset].map(|v| scene.config.step.float(v));
    let answered = shot.state.outcome(target) != Some(Outcome::Seen);
    if !shot.is_full(0) || (answered && !judges && shot.state.held_at().is_some()) {
        // It pierces this body, or word that it was taken has overtaken the claim.
    } else if shot.weapon.redirects.is_some() && (proposed || !answered && !judges) {
        shot.hold(target, offset, Some(scene.tick()));
    } else {
        shot.absorb(FlightEnd { point, cause: Cause::Body(target), offset }, scene.objects, out);
    }
}

/// The furthest that a body has moved in one tick since `since`.
fn top_speed<S>(body: &Entity<S>, since: Tick, config: &Config) -> f32 {
    let samples = body.history.since(since);
    (samples.clone().zip(samples.skip(1)))
        .filter(|(a, b)| a.frame.discontinuities == b.frame.discontinuities)
        .map(|(a, b)| {
            config
                .wrap
                .shortest(config.step.float(b.frame.position.minus(a.frame.position)))
                .length()
                / (b.tick - a.tick) as f32
        })
        .fold(0.0, f32::max)
}

/// How far rounding may have moved a claimed point: to steps, and far from the origin to floats.
fn rounding(point: Vec2, step: Step) -> f32 {
    4.0 * step.0 + point.abs().max_element() * 4.0 * f32::EPSILON
}

/// The ends of the leg that a claim is about, and the shot's direction on it, if `point` lies there.
fn claimed_leg<S: Data, D: Data>(
    shot: &TrackedShot<D>,
    age: u32,
    point: Vec2,
    scene: &Scene<'_, S>,
) -> Option<([Vec2; 2], Vec2)> {
    let step = scene.config.step;
    if shot.weapon.kind == Kind::Melee && (2..=shot.last_age).contains(&age) {
        // The swing has moved with its shooter, whose place in that tick is only roughly known.
        let near = |body| is_near(body, point, shot.weapon.power, shot.tick_at(age), scene.config);
        let reached = scene.objects.get(shot.spawn.shooter).is_none_or(near);
        return reached.then_some(([point; 2], shot.flight.velocity()));
    }
    let around = Rect::new(point, Vec2::splat(2.0 * rounding(point, step)));
    let find = |flown| {
        let (Leg { from, to, .. }, flight) =
            shot.replay(flown, scene).find(|(_, f)| f.age >= age)?;
        let direction = if from == to { flight.velocity() } else { to - from };
        (flight.age == age && around.entry(from, to).is_some()).then_some(([from, to], direction))
    };
    // A wall that stopped the flight here may have been gone by then, which this peer learnt late.
    find(shot.flight.age).or_else(|| find(shot.flight.age.checked_sub(1)?))
}

/// Rewinds the target to the moment that the shooter saw, or as near to it as the rewind cap
/// allows, and tests the claimed leg against it.
fn check<'a, S: Data, D: Data>(
    claim: &HitClaim,
    shot: Option<&TrackedShot<D>>,
    scene: &Scene<'a, S>,
) -> Result<(&'a Entity<S>, FoundHit), Denial> {
    let (config, now) = (scene.config, scene.tick());
    let body = scene.objects.get_own(claim.target).map_err(|_| Denial::Gone)?;
    let sample_tick = claim.sample_tick.near(now);
    let claimed = MatchTime::from(sample_tick) + claim.after.ticks();
    let capped = scene.compensate && claimed < scene.horizon();
    let shot = shot.ok_or(if capped { Denial::TooOld } else { Denial::Invalid })?;
    let (present, then) = (body.history.newest(), body.history.at_or_oldest(sample_tick));
    if shot.state.is_removed() {
        return Err(Denial::Gone);
    } else if then.frame.discontinuities.life != present.frame.discontinuities.life {
        return Err(Denial::EarlierLife);
    } else if then.frame.discontinuities != present.frame.discontinuities {
        return Err(Denial::Teleported);
    }

    let point = config.step.float(claim.point);
    let ([from, to], direction) =
        claimed_leg(shot, claim.age, point, scene).ok_or(Denial::Invalid)?;
    let spent = shot.is_full(0) || shot.state.outcome(body.id).is_some();
    if spent || shot.weapon.judge != Judge::Shooter {
        return Err(Denial::Invalid);
    }

    let slack = claim.slack.ticks().min(config.rate.ticks(config.rewind_cap));
    let (time, sample, slack) = match scene.compensate {
        true if capped => {
            (scene.horizon(), body.history.at_or_oldest(scene.horizon().tick()), slack)
        }
        true => (claimed, then, slack),
        false => (now.into(), present, 0.0),
    };
    let centre = config.wrap.nearest(body.history.moment(time, config.step).position, point);
    let drift = slack as f32 * top_speed(body, scene.horizon().tick() - slack as i64, config);
    let reach = shot.radius
        + config.tolerance()
        + config.position_error()
        + drift
        + rounding(point, config.step);
    let (part, hitbox) = (sample.frame.hitboxes(config))
        .map(|(part, rect)| (part, rect.moved(centre)))
        .filter(|(_, rect)| rect.grown(reach).entry(from, to).is_some())
        .min_by_key(|&(part, _)| part != claim.part)
        .filter(|_| shot.may_hit(body.id, &sample.frame))
        .ok_or(if capped { Denial::TooOld } else { Denial::Missed })?;
    if !in_sight(point, hitbox, shot.tick_at(claim.age), scene) {
        return Err(Denial::Covered);
    }
    let centre = point - config.step.float(claim.offset);
    let touch = Touch { time: 0.0, part, point, centre, hitbox };
    Ok((body, FoundHit { touch, time, direction, splash: None }))
}
