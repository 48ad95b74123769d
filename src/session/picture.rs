//! Tells the game of objects as they come into the picture, change hands and leave it.

use super::Session;
use super::event::Event;
use crate::game::Game;
use crate::object::cues::{Cue, CueKind};
use crate::object::handover::Handover;
use crate::values::{ObjectId, PeerId};

impl<G: Game> Session<G> {
    pub(super) fn report_cues(&mut self) {
        while let Some(Cue { kind, object, owner, .. }) = self.objects.next_cue() {
            if kind == CueKind::Spawn {
                self.events.push(Event::Spawned { object, owner });
            } else {
                self.end_contacts(object);
                self.events.push(Event::Despawned { object });
            }
        }
    }

    /// Reports every spawn and despawn now, as the picture will not reach them.
    pub(super) fn release_cues(&mut self) {
        self.objects.release_cues();
        self.report_cues();
    }

    pub(super) fn report_owner(&mut self, object: ObjectId, owner: PeerId) {
        self.reveal(|id| id == object);
        self.end_contacts(object);
        if let Some(entity) = self.objects.get(object) {
            let handover = Handover::of(entity, self.config.step);
            self.events.push(Event::OwnerChanged { object, owner, handover });
        }
    }

    fn end_contacts(&mut self, object: ObjectId) {
        self.contacts.end_for(object);
        self.report_contacts();
    }

    /// Reports the spawns of the objects that `named` picks now, without waiting for the picture.
    pub(super) fn reveal(&mut self, named: impl Fn(ObjectId) -> bool) {
        self.objects.reveal(named);
        self.report_cues();
    }

    /// Reports the spawns that an event must not overtake.
    pub(super) fn reveal_for(&mut self, event: &Event<G>) {
        match event {
            Event::Fired(fired) => self.reveal(|id| id == fired.shooter),
            Event::Hit(hit) | Event::HitProposed { hit, .. } => {
                self.reveal(|id| id == hit.shooter || id == hit.target);
            }
            Event::Landed { upper, lower, .. } => self.reveal(|id| id == *upper || id == *lower),
            Event::HitRefused { target: body, .. } | Event::ShotTaken { by: body, .. } => {
                self.reveal(|id| id == *body);
            }
            Event::Clash { shooters, .. } => self.reveal(|id| shooters.contains(&id)),
            Event::Announced { from, .. } | Event::Message { from, .. } => {
                self.reveal(|id| id.creator() == *from);
            }
            _ => {}
        }
    }

    /// Lets the picture and the profiles follow an event that the game is about to read.
    pub(super) fn note_read(&mut self, event: &Event<G>) {
        match *event {
            Event::Spawned { object, .. } => self.objects.departed.name(object, false),
            Event::Despawned { object } => self.objects.departed.name(object, true),
            Event::PeerLeft { peer, .. } => self.profiles.retire(peer),
            Event::HitPredicted { shot, weapon, target, direction, .. } => {
                self.predict_knockback(shot, weapon, target, direction)
            }
            Event::Hit(ref hit) => self.objects.settle_reaction(hit.target, hit.shot, true),
            Event::HitDenied { shot, target, .. } => {
                self.objects.settle_reaction(target, shot, false)
            }
            _ => {}
        }
    }
}
