//! Who has owned which object lately. A shot can arrive after its shooter has changed hands twice,
//! or is gone.

use std::collections::VecDeque;

use crate::clock::Tick;
use crate::values::{Limit, ObjectId, PeerId, Team};

/// Enough for every peer to give away all of its objects at once.
const MOST_KEPT: usize = Limit::Peers.max() * Limit::Objects.max();

#[derive(Clone, Copy, Debug)]
pub(crate) struct FormerOwner {
    pub(super) object: ObjectId,
    pub(super) owner: PeerId,
    /// The last tick that was this owner's, and the object's team then.
    pub(super) until: Tick,
    pub(crate) team: Option<Team>,
}

/// In order of handover.
#[derive(Debug, Default)]
pub(crate) struct FormerOwners(VecDeque<FormerOwner>);

impl FormerOwners {
    /// Notes a handover, and forgets those from before `stale`.
    pub(super) fn push(&mut self, former: FormerOwner, stale: Tick) {
        while self.0.pop_front_if(|oldest| oldest.until < stale).is_some() {}
        if self.0.len() == MOST_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(former);
    }

    /// The handover by which `owner` gave up an object, if that was in `tick` or later.
    pub(crate) fn find(&self, object: ObjectId, owner: PeerId, tick: Tick) -> Option<FormerOwner> {
        let is_it = |it: &&FormerOwner| it.object == object && it.owner == owner;
        self.0.iter().filter(is_it).find(|it| tick <= it.until).copied()
    }
}
