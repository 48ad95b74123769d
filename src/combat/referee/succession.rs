//! The shots of a referee that has left fly on, and the arbiter referees them.
//!
//! Nobody claims for a shooter that has left, so its targets judge its shots from then on. They also
//! judge the stretch that the shots have flown since the shooter last did.

use std::time::Duration;

use crate::clock::Tick;
use crate::combat::scene::Scene;
use crate::combat::shot::state::ShotPhase;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{PeerId, PeerMap, ShotId};
use crate::weapon::Judge;

/// Flight from longer ago is not gone over again. It is enough for the survivors to agree on a
/// goodbye, and a hit that came after the timeout of a crash would only baffle its victim.
const LONGEST_GAP: Duration = Duration::from_millis(1500);

pub(crate) struct Succession {
    /// The last tick in which each peer that is leaving has flown its shots.
    abandoned: PeerMap<Tick>,
    /// The shots that wait for the level, each with the last tick that its old referee had flown.
    inherited: Vec<(ShotId, Tick)>,
}

impl Succession {
    pub(crate) fn new() -> Self {
        Self { abandoned: PeerMap::new(), inherited: Vec::new() }
    }

    pub(crate) fn abandon(&mut self, peer: PeerId, tick: Tick) {
        self.abandoned.insert(peer, tick);
    }

    pub(crate) fn remove_peer<D: Data>(
        &mut self,
        peer: PeerId,
        heir: PeerId,
        objects: &Objects,
        shots: &mut ShotStore<D>,
    ) {
        let flown = self.abandoned.get(peer).copied().or(objects.last_heard(peer));
        let flown = flown.unwrap_or(objects.tick());
        self.abandoned.remove(peer);
        self.inherited.extend(shots.remove_peer(peer, heir).into_iter().map(|id| (id, flown)));
    }

    pub(crate) fn take_over<D: Data>(&mut self, scene: &Scene<'_>, shots: &mut ShotStore<D>) {
        for (id, flown) in self.inherited.drain(..) {
            if let Some(shot) = shots.get(id).filter(|shot| shot.state.is_open()) {
                take_over(shot, flown, scene);
            }
        }
    }
}

fn take_over<D: Data>(shot: &mut TrackedShot<D>, flown: Tick, scene: &Scene<'_>) {
    let oldest = scene.tick() - scene.config.rate.whole_ticks(LONGEST_GAP);
    let age_at = |tick| u32::try_from(shot.age_due(tick)).unwrap_or(0);
    let age = shot.flight.age;
    let again = if shot.judge == Judge::Shooter {
        let judged = age_at(flown.max(oldest));
        shot.judge = Judge::Target;
        shot.skipped = judged;
        judged
    } else if shot.state.phase() == ShotPhase::Stopped && age > age_at(oldest) {
        // It has waited for its blast, which the last leg will now set off.
        shot.skipped = age;
        age - 1
    } else {
        age
    };
    if again < age {
        shot.fly_again(again, scene);
    }
}
