//! What an own shot hits in the picture that this peer draws.

use std::time::Duration;

use glam::Vec2;
use smallvec::SmallVec;

use crate::clock::{Eighths, MatchTime};
use crate::combat::meeting::{Evidence, meet};
use crate::combat::message::{Cause, HitClaim, Message};
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::flight::{Leg, Stop};
use crate::combat::shot::state::{Outcome, ShotPhase};
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{FirstHitbox, SweepPoint, Touch, in_sight, relative};
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::game::Data;
use crate::object::Entity;
use crate::object::picture::seen::Placed;
use crate::values::{ObjectId, Rect, Wrap};
use crate::weapon::{Judge, Kind};

/// How much longer than expected the shooter waits for a target's verdict before it asks for one.
/// That covers the target's own frame and a lost datagram.
const VERDICT_GRACE: Duration = Duration::from_millis(100);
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
                let end = FlightEnd::at(shot.flight.position(), Cause::Body(body));
                shot.absorb(end, scene.objects, out);
            }
        }
    }
    while let Some(leg) = shot.next_leg(shot.age_due(scene.tick()), scene) {
        let swept = Rect::from_corners(leg.from, leg.to).grown(shot.radius);
        let near = scene.objects.near(swept);
        if !near.is_empty() {
            for (touch, body) in touches(&near, shot, leg, scene) {
                if !shot.is_full() {
                    strike(shot, leg, touch, body, scene, verdicts, out);
                }
            }
        }
        if leg.stop.is_some() {
            return leg.stop;
        }
    }
    None
}

/// The bodies near one leg that it hits, as they are drawn, in the order in which it meets them.
fn touches<'a, D: Data>(
    near: &[ObjectId],
    shot: &TrackedShot<D>,
    leg: Leg,
    scene: &Scene<'a>,
) -> SmallVec<[(Touch, &'a Entity); 2]> {
    let radius = shot.radius;
    let flies = shot.weapon.kind == Kind::Projectile;
    let mut touches = SmallVec::<[(Touch, &Entity); 2]>::new();
    // The leg may run along the seam between two bodies, and so miss each by itself.
    let mut missed = FirstHitbox::new();
    for body in near.iter().filter_map(|&id| scene.objects.get(id)) {
        let drawn = body.seen.drawn;
        if !shot.may_hit(body.id, &drawn.snapshot) {
            continue;
        }
        let before = if flies { body.seen.previous } else { drawn.position };
        let mut copies = copies_along(drawn.position, leg, &scene.config.wrap).map(|position| {
            let before = Placed { position: before + (position - drawn.position), ..drawn };
            let end = SweepPoint { shot: leg.to, body: Placed { position, ..drawn } };
            [SweepPoint { shot: leg.from, body: before }, end]
        });
        let touch = copies.find_map(|[start, end]| {
            let touch = relative(&start, &end, radius, scene.config);
            if touch.is_none() && near.len() > 1 {
                missed.offer(body, [&start, &end], radius, scene.config);
            }
            touch
        });
        touches.extend(touch.map(|touch| (touch, body)));
    }
    touches.extend(missed.touch(leg.from, leg.to));
    let tick = shot.tick_at(shot.flight.age);
    touches.retain(|(touch, _)| in_sight(touch.point, touch.hitbox, tick, scene));
    touches.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
    touches
}

/// The copies of a place that lie along a leg, in order. There is one unless the world wraps, and
/// a trace may then go round it more than once.
fn copies_along(place: Vec2, leg: Leg, wrap: &Wrap) -> impl Iterator<Item = Vec2> {
    let way = leg.to - leg.from;
    let laps = wrap
        .0
        .iter()
        .zip(way.to_array())
        .filter_map(|(span, way)| Some(way.abs() / span.as_ref()?.length));
    // A quarter of the world at a time, so that no copy near the leg is passed over.
    let pieces = 1 + (4.0 * laps.fold(0.0, f32::max)) as u8 as u16;
    let middle = move |piece| leg.from + way * ((f32::from(piece) + 0.5) / f32::from(pieces));
    (0..pieces).map(move |piece| wrap.nearest(place, middle(piece)))
}

/// Predicts a hit, and claims it or waits for the target to find it.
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
    let rate = scene.config.rate;
    // The target's flight runs ahead of this one, so only an early hit waits a round trip.
    let due = || (shot.born + rate.whole_ticks((scene.round_trip)(body.owner))).max(scene.tick());
    let query_at = (!claims && !body.is_own()).then(|| due() + rate.whole_ticks(VERDICT_GRACE));
    shot.state.see(body.id, Some(shot.flight.age));
    shot.state.pin(body.id, &body.seen.drawn.snapshot);
    // Another peer judges a shot by its leg, but a swing's later legs only follow its shooter.
    let follows = shot.weapon.kind == Kind::Melee && shot.flight.age > 1;
    let by_leg = !body.is_own() && !follows && leg.from != leg.to;
    let direction = if by_leg { leg.to - leg.from } else { shot.flight.velocity() };
    verdicts.predictions.open(shot, body, touch, direction, query_at, out);
    if body.is_own() {
        let hit = FoundHit { touch, time: scene.tick().into(), direction, splash: None };
        verdicts.proposals.open(shot, body, hit, scene, out);
    }
    if claims {
        out.broadcast(Message::Claim(claim(shot, touch, body, scene)));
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
    }
}
