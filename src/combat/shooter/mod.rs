//! This peer as a shooter: it fires, aims by its own picture, and says what becomes of its shots.

pub(super) mod aim;
mod fire;

use glam::Vec2;

use super::message::{Cause, Message, Steer};
use super::outbox::{Explosion, Outbox};
use super::scene::Scene;
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use super::touch::blast_strength;
use crate::game::Data;
use crate::values::{Error, Rect};
use crate::weapon::BlastResponse;
pub(super) use fire::Trigger;
use fire::check_velocity;

/// Gives an own shot in flight another velocity, and tells everyone. Says whether it could turn.
pub(super) fn steer<D: Data>(
    shot: &mut TrackedShot<D>,
    velocity: Vec2,
    out: &mut Outbox<D>,
) -> Result<bool, Error> {
    let weapon = shot.spawn.weapon;
    let step = shot.config.step;
    let age = shot.flight.age;
    shot.weapon.redirects.ok_or(Error::NotRedirectable(weapon))?;
    let velocity = step.for_speed().fix(check_velocity(velocity, &shot.weapon)?);
    if shot.state.held_at().is_some() {
        // The game still sees it, so this is no misuse. But it waits for a verdict, and cannot turn.
        return Ok(false);
    } else if !shot.state.is_flying() {
        return Err(Error::UnknownShot(shot.id));
    } else if !shot.may_steer(age) {
        return Ok(false);
    }
    let position = step.fix(shot.flight.position());
    let steer = Steer { number: shot.id.number, age, position, velocity };
    shot.steer(&steer, shot.flight);
    out.broadcast(Message::Steer(steer));
    Ok(true)
}

/// Pushes the own shots that a blast reaches, and sets off those that this peer referees.
pub(super) fn react_to_blast<D: Data>(
    blast: Explosion,
    shots: &mut ShotStore<D>,
    scene: &Scene<'_>,
    out: &mut Outbox<D>,
) {
    let me = scene.objects.me();
    for shot in shots.live_mut().filter(|shot| shot.state.is_flying() && shot.flight.age > 0) {
        let decider = match shot.weapon.on_blast {
            BlastResponse::Ignore => continue,
            BlastResponse::Push(_) => shot.id.peer,
            BlastResponse::Detonate => shot.referee,
        };
        if decider != me || !shot.shares_layers(blast.layers) {
            continue;
        }
        let end = shot.end_here(Cause::Blast);
        let at = end.point;
        match (shot.weapon.on_blast, blast_strength(blast, Rect::new(at, Vec2::ZERO), scene)) {
            (BlastResponse::Push(speed), Some(strength)) => {
                let push = scene.config.wrap.shortest(at - blast.point).normalize_or_zero()
                    * speed
                    * strength;
                let flight = shot.flight.turned(at, shot.flight.velocity() + push);
                shot.redirect(flight);
                out.broadcast(Message::Redirect { number: shot.id.number, flight });
            }
            (BlastResponse::Detonate, Some(_)) => shot.end(end, scene.objects, out),
            _ => {}
        }
    }
}
