//! Changes that touch several parts: a peer is added, cut off or removed, or an entry is applied.

use super::holdback::Holdback;
use super::journal::{Applied, JournalEvent};
use crate::clock::Tick;
use crate::codec::decode;
use crate::combat::Combat;
use crate::config::Config;
use crate::contact::Contacts;
use crate::game::Game;
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::roster::ledger::Member;
use crate::values::{Departure, ObjectId, PeerId};

/// Every part that keeps something about other peers.
pub(crate) struct Parts<'a, G: Game> {
    pub(crate) mesh: &'a mut Mesh,
    pub(crate) objects: &'a mut Objects,
    pub(crate) contacts: &'a mut Contacts,
    pub(crate) combat: &'a mut Combat<G::Shot>,
    pub(crate) holdback: &'a mut Holdback<G::Shot>,
}

impl<G: Game> Parts<'_, G> {
    pub(crate) fn add_peer(self, peer: PeerId, member: &Member) {
        self.mesh.add(peer, member.token, &member.address);
        self.objects.add_peer(peer);
        self.contacts.add_peer(peer);
        self.holdback.add_peer(peer);
    }

    /// Takes nothing more from a peer. Its objects stay until the survivors agree that it has left.
    pub(crate) fn cut_peer(self, peer: PeerId, reason: Departure) {
        self.mesh.part(peer, reason);
        self.objects.set_stalled(peer, true);
        self.holdback.remove_peer(peer);
    }

    /// Forgets a peer that was cut, and returns those of its objects that `heir` adopts.
    pub(crate) fn remove_peer(self, peer: PeerId, heir: PeerId) -> Vec<ObjectId> {
        let orphans = self.objects.reassign_orphans(peer, heir);
        self.objects.remove_peer(peer);
        self.contacts.remove_peer(peer);
        self.combat.remove_peer(peer);
        orphans
    }

    /// Applies a journal entry. One that fails does so on every peer.
    pub(crate) fn apply(
        self,
        origin: PeerId,
        body: &[u8],
        tick: Tick,
        config: &Config,
    ) -> Result<Applied<G>, Departure> {
        match decode::<JournalEvent<G::Shot>>(body)? {
            JournalEvent::Spawn(record) => {
                self.objects.spawn(origin, &record)?;
                Ok(Applied::Cued)
            }
            JournalEvent::Despawn(record) => {
                self.objects.despawn(origin, &record)?;
                Ok(Applied::Cued)
            }
            JournalEvent::Landing { upper, by, lower, life } => {
                Ok(Applied::Landed { upper, by, lower, life })
            }
            JournalEvent::Verdict(verdict) => {
                let hit = verdict.hit(origin, tick, config);
                self.combat.confirmed(origin, verdict, self.objects)?;
                Ok(Applied::Hit(hit))
            }
            JournalEvent::Ruling(ruling) => {
                self.combat.ruled(origin, ruling, self.objects)?;
                Ok(Applied::Ruled(ruling.report(config)))
            }
        }
    }
}
