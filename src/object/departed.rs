//! Objects that are gone, kept so that the game can read them along with their events.

use std::collections::BTreeMap;

use super::entity::Entity;
use crate::values::ObjectId;

#[derive(Debug)]
pub(crate) struct Departed {
    /// Each stays until the game has read its `Despawned`.
    kept: BTreeMap<ObjectId, Entity>,
    /// The objects whose `Spawned` or `Despawned` the game has read in this frame, and whether the
    /// latter.
    named: BTreeMap<ObjectId, bool>,
}

impl Departed {
    pub(super) fn new() -> Self {
        Self { kept: BTreeMap::new(), named: BTreeMap::new() }
    }

    pub(super) fn keep(&mut self, entity: Entity) {
        self.kept.insert(entity.id, entity);
    }

    /// Notes that the game is reading an object's `Spawned`, or its `Despawned` if `last`.
    pub(crate) fn name(&mut self, id: ObjectId, last: bool) {
        if self.kept.contains_key(&id) {
            self.named.insert(id, last);
        }
    }

    pub(crate) fn get(&self, id: ObjectId) -> Option<&Entity> {
        self.named.get(&id).and_then(|_| self.kept.get(&id))
    }

    /// The game has moved on from the events that it read.
    pub(crate) fn end_frame(&mut self) {
        if !self.named.is_empty() {
            self.forget_named();
        }
    }

    fn forget_named(&mut self) {
        while let Some((id, last)) = self.named.pop_first() {
            if last {
                self.kept.remove(&id);
            }
        }
    }
}
