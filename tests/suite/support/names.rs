//! What each event tells the game about.

use jostle::{Event, ObjectId, ShotId};

use super::Brawl;

pub fn objects_named(event: &Event<Brawl>) -> Vec<ObjectId> {
    match event {
        Event::Spawned { object, .. }
        | Event::Despawned { object, .. }
        | Event::OwnerChanged { object, .. }
        | Event::Requested { object, .. }
        | Event::RequestRefused { object, .. }
        | Event::HitRefused { target: object, .. }
        | Event::HitDenied { target: object, .. }
        | Event::ShotTaken { by: object, .. } => vec![*object],
        Event::Contact { own, other, .. }
        | Event::Suspended { own, other, .. }
        | Event::Separated { own, other, .. } => vec![*own, *other],
        Event::Landed { upper, lower, .. } | Event::Stomped { upper, lower, .. } => {
            vec![*upper, *lower]
        }
        Event::Dislodged { object, platform, .. } => vec![*object, *platform],
        Event::Fired(fired) => vec![fired.shooter],
        Event::Hit(hit) | Event::HitProposed { hit, .. } | Event::Hurt { hit, .. } => {
            vec![hit.shooter, hit.target]
        }
        Event::HitPredicted { shooter, target, .. } => vec![*shooter, *target],
        Event::Clash { shooters, .. } => shooters.to_vec(),
        _ => vec![],
    }
}

pub fn shots_named(event: &Event<Brawl>) -> Vec<ShotId> {
    match event {
        Event::Hit(hit) | Event::HitProposed { hit, .. } | Event::Hurt { hit, .. } => {
            vec![hit.shot]
        }
        Event::HitRefused { shot, .. }
        | Event::HitPredicted { shot, .. }
        | Event::HitDenied { shot, .. }
        | Event::ShotTaken { shot, .. } => vec![*shot],
        Event::Impact(impact) => vec![impact.shot],
        Event::Clash { shots, .. } => shots.to_vec(),
        _ => vec![],
    }
}
