//! Queues events in an order that the game can follow: an object's `Spawned` comes before any event
//! that names the object, and its contacts end before it goes or changes hands.

use super::queue::EventQueue;
use crate::contact::Contacts;
use crate::contact::live::PairKey;
use crate::contact::report::ContactEvent;
use crate::event::Event;
use crate::game::Game;
use crate::object::Objects;
use crate::object::cues::{Cue, CueKind};
use crate::object::handover::Handover;
use crate::values::{ObjectId, PeerId, Step};

pub(super) struct Reporter<'a, G: Game> {
    pub(super) events: &'a mut EventQueue<G>,
    pub(super) objects: &'a mut Objects,
    pub(super) contacts: &'a mut Contacts,
}

impl<G: Game> Reporter<'_, G> {
    /// Queues an event that holds `size` bytes of another peer's, after the spawns that it names.
    pub(super) fn event(&mut self, event: Event<G>, size: usize) {
        self.reveal(|object| names(&event, object));
        self.events.push_sized(event, size);
    }

    /// Reports the spawns of the objects that `named` picks now, without waiting for the picture.
    pub(super) fn reveal(&mut self, named: impl Fn(ObjectId) -> bool) {
        self.objects.reveal(named);
        self.cues();
    }

    /// Reports the spawns and despawns that the picture has reached.
    pub(super) fn cues(&mut self) {
        while let Some(Cue { kind, object, owner, .. }) = self.objects.next_cue() {
            if kind == CueKind::Spawn {
                self.events.push(Event::Spawned { object, owner });
            } else {
                self.end_contacts(object);
                self.events.push(Event::Despawned { object });
            }
        }
    }

    /// Reports every spawn and despawn now, for a picture that will not reach them.
    pub(super) fn all_cues(&mut self) {
        self.objects.release_cues();
        self.cues();
    }

    pub(super) fn owner(&mut self, object: ObjectId, owner: PeerId, step: Step) {
        self.reveal(|id| id == object);
        self.end_contacts(object);
        if let Some(entity) = self.objects.get(object) {
            let handover = Handover::of(entity, step);
            self.events.push(Event::OwnerChanged { object, owner, handover });
        }
    }

    /// Reports the contacts that have begun, been suspended or ended.
    pub(super) fn contacts(&mut self) {
        while let Some((PairKey { own, other }, change)) = self.contacts.changes.pop_front() {
            self.events.push(match change {
                ContactEvent::Began(side) => Event::Contact { own, other, side },
                ContactEvent::Suspended(cause) => Event::Suspended { own, other, cause },
                ContactEvent::Ended => Event::Separated { own, other },
            });
        }
    }

    fn end_contacts(&mut self, object: ObjectId) {
        self.contacts.end_for(object);
        self.contacts();
    }
}

/// Whether the game may look `object` up when it reads `event`.
fn names<G: Game>(event: &Event<G>, object: ObjectId) -> bool {
    match event {
        Event::Fired(fired) => object == fired.shooter,
        Event::Hit(hit) | Event::HitProposed { hit, .. } => {
            object == hit.shooter || object == hit.target
        }
        Event::Landed { upper, lower, .. } => object == *upper || object == *lower,
        Event::HitRefused { target: body, .. } | Event::ShotTaken { by: body, .. } => {
            object == *body
        }
        Event::Clash { shooters, .. } => shooters.contains(&object),
        // The game's own message may name any object that its sender has made.
        Event::Announced { from, .. } | Event::Message { from, .. } => object.creator() == *from,
        _ => false,
    }
}
