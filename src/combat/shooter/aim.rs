//! What an own shot hits in the picture that this peer draws.

use crate::clock::{Eighths, MatchTime};
use crate::combat::meeting::{Evidence, meet};
use crate::combat::message::{Cause, HitClaim, Message, Query};
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::flight::{Leg, Stop};
use crate::combat::shot::state::{Outcome, ShotPhase};
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::sweep::touches;
use crate::combat::touch::Touch;
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::game::Data;
use crate::object::Entity;
use crate::weapon::{Judge, Kind};

/// A claim names a pose of at most this many ticks before its moment, so that the span fits two
/// bytes. A resting body's pose may be minutes old, and is the same at any tick since.
const OLDEST_POSE: f64 = 64.0;

/// Flies an own shot up to this tick, and gives what stopped it, if that was no body.
pub(crate) fn fly<D: Data>(
    shot: &mut TrackedShot<D>,
    scene: &Scene<'_>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) -> Option<Stop> {
    if let ShotPhase::Held { body, until: None, .. } = shot.state.phase()
        && !verdicts.predictions.is_open(shot.id, body)
    {
        // The prediction was denied with no word of what became of the shot.
        shot.state.judge(body, Outcome::Missed);
        match shot.weapon.judge {
            Judge::Target => shot.release(),
            Judge::Shooter => {
                shot.absorb(shot.end_here(Cause::Body(body)), scene.objects, out);
            }
        }
    }
    while let Some(leg) = shot.next_leg(shot.age_due(scene.tick()), scene) {
        for (touch, body) in touches(shot, leg, scene) {
            if !shot.is_full() {
                strike(shot, leg, touch, body, scene, verdicts, out);
            }
        }
        if leg.stop.is_some() {
            return leg.stop;
        }
    }
    None
}

/// Predicts a hit, and claims it or asks whether the target finds it too.
fn strike<D: Data>(
    shot: &mut TrackedShot<D>,
    leg: Leg,
    touch: Touch,
    body: &Entity,
    scene: &Scene<'_>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) {
    let claims = shot.weapon.judge == Judge::Shooter;
    shot.state.see(body.id, Some(shot.flight.age));
    shot.state.pin(body.id, &body.seen.drawn.snapshot);
    // Another peer judges a shot by its leg, but a swing's later legs only follow its shooter.
    let follows = shot.weapon.kind == Kind::Melee && shot.flight.age > 1;
    let by_leg = !body.is_own() && !follows && leg.from != leg.to;
    let direction = if by_leg { leg.to - leg.from } else { shot.flight.velocity() };
    verdicts.predictions.open(shot, body, touch, direction, out);
    if body.is_own() {
        let hit = FoundHit { touch, time: scene.tick().into(), direction, splash: None };
        verdicts.found(shot, body, hit, scene, out);
    }
    if claims {
        shot.state.award(body.id);
        out.broadcast(Message::Claim(claim(shot, touch, body, scene)));
    } else if !body.is_own() {
        out.broadcast(Message::Query(Query {
            number: shot.id.number,
            target: body.id,
            judge: body.owner,
            age: shot.flight.age,
            point: scene.config.step.fix(touch.point),
        }));
    }
    meet(shot, touch.meeting(body.id), Evidence::Seen, scene.objects, out);
    let given_away = body.owner == scene.objects.me() && !body.is_own();
    if given_away && claims {
        verdicts.deny(shot.id, body.id, Denial::Gone, out);
        meet(shot, touch.meeting(body.id), Evidence::Answered, scene.objects, out);
    } else if given_away {
        verdicts.predictions.deny(shot.id, body.id, Denial::Gone, out);
    }
}

/// Describes a touch by the moment of the target's history that the picture of it is built on.
fn claim<D: Data>(
    shot: &TrackedShot<D>,
    touch: Touch,
    body: &Entity,
    scene: &Scene<'_>,
) -> HitClaim {
    let config = scene.config;
    let seen = &body.seen;
    let flies = shot.weapon.kind == Kind::Projectile;
    let early = if flies { f64::from(1.0 - touch.time) } else { 0.0 };
    let mut after = seen.sample_time - early - MatchTime::from(seen.sample_tick);
    if let Some(heard) = scene.objects.last_heard(body.owner) {
        // A body is drawn at rest until it is heard to move, but known to rest only until the last word.
        after = after.min((heard - seen.sample_tick).max(0) as f64);
    }
    let slack = if seen.is_displaced() {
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
        reference: scene.objects.frame_under(body).map(|frame| frame.reference(config)),
    }
}
