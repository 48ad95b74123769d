//! The target's side of a target-judged attack: it hits what it is seen to hit on this screen.

use crate::combat::meeting::{Evidence, meet};
use crate::combat::message::Cause;
use crate::combat::outbox::Outbox;
use crate::combat::referee;
use crate::combat::scene::Scene;
use crate::combat::shot::draw;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::flight::{Leg, Stop};
use crate::combat::shot::state::Outcome;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::sweep::touches;
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::game::Data;
use crate::weapon::{Judge, Kind};

/// Flies another peer's shot up to this tick, and gives what stopped it, if that was no body.
pub(crate) fn fly<D: Data>(
    shot: &mut TrackedShot<D>,
    scene: &Scene<'_>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) -> Option<Stop> {
    // A trace that its shooter has judged is not left waiting by a clock that is a tick behind.
    let is_instant = shot.weapon.kind != Kind::Projectile && shot.weapon.judge == Judge::Shooter;
    let due = shot.age_due(scene.tick()).max(is_instant.into());
    let is_judged =
        |shot: &TrackedShot<D>| shot.judge == Judge::Target && shot.flight.age > shot.skipped;
    // Once it is on this screen, a shot that can be redirected is judged by its picture. Its
    // corrected flight may have crossed a body that the picture never came near.
    let is_blended = shot.drawing.blended().is_some();
    let mut stop = None;
    while stop.is_none()
        && let Some(leg) = shot.next_leg(due, scene)
    {
        stop = leg.stop;
        if !is_blended && is_judged(shot) {
            meet_bodies(shot, shown(leg, shot, scene), scene, verdicts, out);
        }
    }
    draw::move_picture(shot, scene);
    if is_blended
        && is_judged(shot)
        && shot.state.can_hit()
        && let Some([to, from]) = shot.drawing.blended()
    {
        meet_bodies(shot, Leg { from, to, stop: None, met_level: false }, scene, verdicts, out);
    }
    stop
}

/// A leg where this screen has it.
fn shown<D: Data>(leg: Leg, shot: &TrackedShot<D>, scene: &Scene<'_>) -> Leg {
    let from = leg.from + shot.shift_at(leg.from, scene);
    if from == leg.from {
        return leg;
    }
    let way = leg.to - leg.from;
    let wall = scene.level_at(shot.tick_at(shot.flight.age)).trace(from, from + way);
    Leg { from, to: from + way * wall.map_or(1.0, |wall| wall.fraction), ..leg }
}

/// Finds the hits of one leg on this peer's bodies. A projectile flies on through other peers', as
/// only their owners know whether it has hit them. A beam is seen to end there.
fn meet_bodies<D: Data>(
    shot: &mut TrackedShot<D>,
    leg: Leg,
    scene: &Scene<'_>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) {
    let touches = touches(shot, leg, scene);
    if touches.is_empty() {
        return;
    }
    let mut met = shot.state.count(&[Outcome::Seen, Outcome::Struck, Outcome::Answered]);
    for (touch, body) in touches {
        if !shot.has_room_for(met) {
            return;
        }
        // A dodge that was timed by the wind-up still counts if a lost datagram has held the attack up.
        let on_time = body.history.at_or_oldest(scene.tick() - shot.late);
        if body.is_own() && !on_time.snapshot.shape.hittable {
            continue;
        }
        referee::note_passed(shot, body, scene);
        if body.is_own() {
            met += 1;
            shot.state.see(body.id, None);
            shot.state.pin(body.id, &body.seen.drawn.snapshot);
            let is_still = leg.from == leg.to;
            let direction = if is_still { shot.flight.velocity() } else { leg.to - leg.from };
            let hit = FoundHit { touch, time: scene.tick().into(), direction, splash: None };
            verdicts.found(shot, body, hit, scene, out);
            meet(shot, touch.meeting(body.id), Evidence::Seen, scene.objects, out);
        } else if shot.weapon.kind == Kind::Trace {
            met += 1;
            if !shot.has_room_for(met) {
                let end = FlightEnd { point: touch.point, ..shot.end_here(Cause::Body(body.id)) };
                shot.end(end, scene.objects, out);
            }
        }
    }
}
