//! A projectile as it is told to a peer that has just joined.

use super::flight::Flight;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::combat::message::{ResumedShot, ShotSpawn, Stuck};
use crate::game::Data;
use crate::object::Objects;

pub(super) fn describe<D: Data>(shot: &TrackedShot<D>) -> ResumedShot<D> {
    let stuck = if let ShotPhase::Stuck { anchor, until } = shot.state.phase() {
        let (body, offset) = match anchor {
            Anchor::Level(point) => (None, point),
            Anchor::Body { body, teleports, offset } => (Some((body, teleports)), offset),
        };
        Some(Stuck { body, offset: shot.config.step.fix(offset), until: until.into() })
    } else {
        None
    };
    let spawn = ShotSpawn { referee: shot.referee, ..shot.spawn.clone() };
    let extras = shot.extras.clone();
    ResumedShot { number: shot.id.number, spawn, extras, flight: shot.flight, stuck }
}

/// Takes a shot up from where its owner has it.
pub(crate) fn take_up<D: Data>(
    shot: &mut TrackedShot<D>,
    flight: Flight,
    stuck: Option<Stuck>,
    objects: &Objects,
) {
    shot.restart(flight);
    if let Some(blend) = &mut shot.drawing.blend {
        blend.resumed = true;
    }
    // A ruling on a reflection may have been given before this peer joined.
    shot.state.confirm_title();
    if let Some((stuck, sticks)) = stuck.zip(shot.weapon.sticks).filter(|_| shot.state.is_open()) {
        let now = objects.tick();
        let offset = shot.config.step.float(stuck.offset);
        let anchor = stuck.body.map_or(Anchor::Level(offset), |(body, teleports)| Anchor::Body {
            body,
            teleports,
            offset,
        });
        let until = stuck.until.near(now).min(now + shot.config.rate.whole_ticks(sticks));
        shot.state.land(Some(anchor), until);
        shot.keep_after(until);
    }
}
