//! When a peer that leaves has delivered enough to say goodbye.

use std::time::Duration;

use crate::clock::Clock;
use crate::mesh::Mesh;
use crate::object::Objects;
use crate::roster::Roster;

pub(crate) struct Leaving {
    pub(crate) began: Duration,
    /// An arbiter may never fall quiet, so what comes up after `began` is waited for until this time.
    deadline: Duration,
}

impl Leaving {
    pub(crate) fn begin(
        now: Duration,
        timeout: Duration,
        mesh: &mut Mesh,
        objects: &mut Objects,
    ) -> Self {
        mesh.mark_last_words();
        objects.snapshots.leaving = true;
        Self { began: now, deadline: now + timeout }
    }

    /// All that was accepted before leaving must have arrived, however long that takes.
    pub(crate) fn is_done(
        &self,
        clock: &Clock,
        mesh: &Mesh,
        roster: &Roster,
        objects: &Objects,
    ) -> bool {
        let has_states_to_send =
            !clock.is_standing() && roster.linked_peers().any(|peer| objects.has_news(peer));
        let is_quiet = mesh.is_settled() && !roster.is_announcing() && !has_states_to_send;
        mesh.delivered_last_words() && (is_quiet || clock.now() > self.deadline)
    }
}
