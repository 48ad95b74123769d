//! This peer as a shooter: it fires, aims by its own picture, and says what becomes of its shots.

pub(super) mod aim;
mod fire;

use glam::Vec2;

use super::message::{Cause, Message, Steer};
use super::outbox::{Explosion, Outbox};
use super::scene::Scene;
use super::shot::ending::FlightEnd;
use super::shot::store::PeerShots;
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

/// Pushes or sets off the own shots that a blast reaches.
pub(super) fn react_to_blast<D: Data>(
    blast: Explosion,
    own: &mut PeerShots<D>,
    scene: &Scene<'_>,
    out: &mut Outbox<D>,
) {
    for shot in own.live_mut().filter(|shot| shot.state.is_flying() && shot.flight.age > 0) {
        let at = shot.flight.position();
        match (shot.weapon.on_blast, blast_strength(blast, Rect::new(at, Vec2::ZERO), scene)) {
            (BlastResponse::Push(speed), Some(strength)) => {
                let push = scene.config.wrap.shortest(at - blast.point).normalize_or_zero()
                    * speed
                    * strength;
                let flight = shot.flight.turned(at, shot.flight.velocity() + push);
                shot.redirect(flight);
                out.broadcast(Message::Redirect { number: shot.id.number, flight });
            }
            (BlastResponse::Detonate, Some(_)) => {
                shot.end(FlightEnd::at(at, Cause::Blast), scene.objects, out);
            }
            _ => {}
        }
    }
}
