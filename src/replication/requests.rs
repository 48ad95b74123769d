//! This peer's requests for objects that no owner's game has read yet.
//!
//! A peer that no longer owns an object ignores a request for it. So each is put again to every new
//! owner, until one says that its game has read it.

use std::collections::BTreeMap;

use crate::values::{ObjectId, PeerId};

/// Each object, with the owner that has been asked for it since it last changed hands.
#[derive(Default)]
pub(crate) struct OpenRequests(BTreeMap<ObjectId, Option<PeerId>>);

impl OpenRequests {
    pub(crate) fn asked(&mut self, object: ObjectId, owner: PeerId) {
        self.0.insert(object, Some(owner));
    }

    pub(crate) fn heard(&mut self, object: ObjectId, by: PeerId) {
        if self.0.get(&object) == Some(&Some(by)) {
            self.0.remove(&object);
        }
    }

    /// Notes a handover, which may have ended with the same owner.
    pub(crate) fn handed_over(&mut self, object: ObjectId) {
        self.0.entry(object).and_modify(|asked| *asked = None);
    }

    /// Takes out the requests that their object's owner has not been asked, each with that owner
    /// if the object still exists.
    pub(crate) fn take_stale(
        &mut self,
        owner_of: impl Fn(ObjectId) -> Option<PeerId>,
    ) -> Vec<(ObjectId, Option<PeerId>)> {
        let stale =
            self.0.extract_if(.., |&object, asked| asked.is_none() || *asked != owner_of(object));
        stale.map(|(object, _)| (object, owner_of(object))).collect()
    }
}
