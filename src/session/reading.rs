//! What follows from the game's reading an event.

use super::parts::Parts;
use super::presence::Status;
use crate::event::Event;
use crate::game::Game;
use crate::object::picture::reaction::Reaction;
use crate::replication::message::EventMessage;
use crate::values::{ObjectId, ShotId, WeaponId};

pub(super) fn next_event<G: Game>(parts: &mut Parts<G>, status: Status) -> Option<Event<G>> {
    // An event may make a rider let go of its platform. It must first have followed a teleport.
    if parts.events.waits_for_picture(parts.objects.has_rider_behind(), parts.clock.now()) {
        return None;
    }
    loop {
        if parts.events.is_empty() && parts.combat.has_proposals() {
            parts.route(|parts| parts.combat.confirm_next(&parts.objects));
        }
        let event = parts.events.pop()?;
        if !is_outdated(parts, status, &event) {
            note_read(parts, &event);
            return Some(event);
        }
    }
}

/// Whether the game could no longer act on an event. It is never shown such a one.
fn is_outdated<G: Game>(parts: &mut Parts<G>, status: Status, event: &Event<G>) -> bool {
    let can_be_hurt = |body, life| {
        status == Status::Joined && parts.combat.objection(body, life, &parts.objects).is_none()
    };
    match *event {
        Event::Hurt { ref hit, .. } => !can_be_hurt(hit.target, hit.life),
        Event::Stomped { lower, life, .. } => !can_be_hurt(lower, life),
        Event::HitProposed { ref hit, .. } => {
            !parts.route(|parts| parts.combat.proposal_read(hit, &parts.objects))
        }
        Event::Requested { object, by } => {
            parts.objects.get_own(object).is_err() || !parts.holdback.has_peer(by)
        }
        _ => false,
    }
}

/// Lets the parts follow an event that the game is about to read.
fn note_read<G: Game>(parts: &mut Parts<G>, event: &Event<G>) {
    match *event {
        Event::Spawned { object, .. } => parts.objects.departed.name(object, false),
        Event::Despawned { object } => parts.objects.departed.name(object, true),
        Event::PeerLeft { peer, .. } => parts.profiles.retire(peer),
        Event::Requested { object, by } => parts.post(by, &EventMessage::Heard(object)),
        Event::HitPredicted { shot, weapon, target, direction, .. } => {
            predict_knockback(parts, shot, weapon, target, direction)
        }
        Event::Hit(ref hit) => parts.objects.settle_reaction(hit.target, hit.shot, true),
        Event::HitDenied { shot, target, .. } => parts.objects.settle_reaction(target, shot, false),
        _ => {}
    }
}

/// Shows the knockback of a hit that this peer has seen, if the weapon has any.
fn predict_knockback<G: Game>(
    parts: &mut Parts<G>,
    shot: ShotId,
    weapon: WeaponId,
    target: ObjectId,
    direction: [f32; 2],
) {
    let Some(knockback) = parts.config.weapons.get(&weapon).and_then(|it| it.knockback) else {
        return;
    };
    let reaction = Reaction::new().launch(knockback.along(direction)).lasting(knockback.time);
    // The weapon was checked with the config, so this cannot fail.
    let _ = parts.predict_reaction(target, Some(shot), reaction);
}
