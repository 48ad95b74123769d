//! The target's side of a shooter-judged hit: rewind, and check the claim.

use glam::Vec2;

use crate::combat::message::{Cause, HitClaim};
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{Touch, in_sight};
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::object::Entity;
use crate::values::{Data, Judge, Kind, MatchTime, PeerId, Rect, ShotId, Step, Tick};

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
    if claim.judge == scene.objects.me() {
        match (check(claim, shot.as_deref(), scene), &mut shot) {
            (Ok((body, hit)), Some(shot)) => verdicts.proposals.open(shot, body, hit, scene, out),
            (outcome, _) => {
                verdicts.deny(id, claim.target, outcome.err().unwrap_or(Denial::Invalid), out);
            }
        }
    }
    let Some(shot) = shot else { return };
    if scene.objects.get(claim.target).is_some() {
        shot.state.mark_judged(claim.target);
    }
    if shot.weapon.kind != Kind::Melee {
        let [point, offset] = [claim.point, claim.offset].map(|v| scene.config.step.float(v));
        shot.absorb(
            FlightEnd { point, cause: Cause::Body(claim.target), offset },
            scene.objects,
            out,
        );
    }
}

/// The furthest that a body has moved in one tick since `since`.
fn top_speed<S>(body: &Entity<S>, since: Tick, step: Step) -> f32 {
    let samples = body.history.since(since);
    (samples.clone().zip(samples.skip(1)))
        .filter(|(a, b)| a.frame.discontinuities == b.frame.discontinuities)
        .map(|(a, b)| {
            step.float(b.frame.position.minus(a.frame.position)).length() / (b.tick - a.tick) as f32
        })
        .fold(0.0, f32::max)
}

/// Rewinds the target to the moment that the shooter saw, and tests the claimed leg against it.
fn check<'a, S: Data, D: Data>(
    claim: &HitClaim,
    shot: Option<&TrackedShot<D>>,
    scene: &Scene<'a, S>,
) -> Result<(&'a Entity<S>, FoundHit), Denial> {
    let (config, now) = (scene.config, scene.tick());
    let body = scene.objects.get_own(claim.target).map_err(|_| Denial::Gone)?;
    let sample_tick = claim.sample_tick.near(now);
    let claimed = MatchTime::from(sample_tick) + claim.after.ticks();
    if scene.compensate && claimed < scene.horizon() {
        return Err(Denial::TooOld);
    }
    let shot = shot.ok_or(Denial::Invalid)?;
    let weapon = &shot.weapon;
    let present = body.history.newest();
    let then = body.history.at_or_oldest(sample_tick);
    if then.frame.discontinuities.life != present.frame.discontinuities.life {
        return Err(Denial::EarlierLife);
    } else if then.frame.discontinuities != present.frame.discontinuities {
        return Err(Denial::Teleported);
    }

    let point = config.step.float(claim.point);
    let flown = shot.replay(scene.level).find(|(_, flight)| flight.age >= claim.age);
    let (leg, flight) =
        flown.filter(|(_, flight)| flight.age == claim.age).ok_or(Denial::Invalid)?;
    // The point was rounded to steps, and far from the origin a float is coarser than that.
    let rounding = 4.0 * config.step.0 + point.abs().max_element() * 4.0 * f32::EPSILON;
    let on_path = Rect::new(point, Vec2::splat(2.0 * rounding)).entry(leg.from, leg.to).is_some();
    let spent = weapon.kind != Kind::Melee && shot.state.is_absorbed();
    if !on_path || spent || weapon.judge != Judge::Shooter || shot.state.has_judged(body.id) {
        return Err(Denial::Invalid);
    }

    let (time, frame, slack) = if scene.compensate {
        (claimed, &then.frame, claim.slack.ticks().min(config.rate.ticks(config.rewind_cap)))
    } else {
        (now.into(), &present.frame, 0.0)
    };
    let centre = body.history.moment(time, config.step).position;
    let drift = slack as f32 * top_speed(body, scene.horizon().tick() - slack as i64, config.step);
    let reach = weapon.radius + config.tolerance() + drift + rounding;
    let (part, hitbox) = (frame.hitboxes(config))
        .map(|(part, rect)| (part, rect.moved(centre)))
        .filter(|(_, rect)| rect.grown(reach).entry(leg.from, leg.to).is_some())
        .min_by_key(|&(part, _)| part != claim.part)
        .filter(|_| shot.may_hit(body.id, frame))
        .ok_or(Denial::Missed)?;
    if !in_sight(point, hitbox, scene) {
        return Err(Denial::Covered);
    }
    let centre = point - config.step.float(claim.offset);
    let touch = Touch { time: 0.0, part, point, centre, hitbox };
    let direction = if leg.from == leg.to { flight.velocity() } else { leg.to - leg.from };
    Ok((body, FoundHit { touch, time, direction, splash: None }))
}
