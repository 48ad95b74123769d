//! This peer as a shooter: it fires, aims by its own picture, and says what becomes of its shots.

mod aim;
mod fire;

use std::sync::Arc;

use glam::Vec2;

use super::message::{Cause, Message};
use super::outbox::{Explosion, Outbox};
use super::scene::Scene;
use super::shot::ending::FlightEnd;
use super::shot::store::PeerShots;
use super::touch::blast_strength;
use crate::values::{BlastResponse, Config, Data, Rect};
use aim::Aim;
use fire::Trigger;

pub(super) struct Shooter<D> {
    pub(super) trigger: Trigger<D>,
    pub(super) aim: Aim,
}

impl<D: Data> Shooter<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { trigger: Trigger::new(config), aim: Aim::default() }
    }
}

/// Pushes or sets off the own shots that a blast reaches.
pub(super) fn react_to_blast<S: Data, D: Data>(
    blast: Explosion,
    own: &mut PeerShots<D>,
    scene: &Scene<'_, S>,
    out: &mut Outbox<D>,
) {
    for shot in own.live_mut().filter(|shot| shot.state.is_flying() && shot.flight.age > 0) {
        let at = shot.flight.position();
        match (shot.weapon.on_blast, blast_strength(blast, Rect::new(at, Vec2::ZERO), scene)) {
            (BlastResponse::Push(speed), Some(strength)) => {
                let flight =
                    shot.flight.pushed((at - blast.point).normalize_or_zero() * speed * strength);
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
