//! The arbiter's decrees, from sending them until it may apply them itself.
//!
//! An arbiter that falls silent is passed over, and its successor takes over the decrees that any
//! other member has. One that reached nobody is void. So the arbiter waits for one member to have a
//! decree before it shows that to its own game.

use std::collections::VecDeque;

use super::ledger::{Decree, Epoch};
use crate::clock::Pauses;
use crate::values::Prize;

#[derive(Clone, Debug, Default)]
pub(super) struct Proposals {
    /// Oldest first.
    waiting: VecDeque<(Epoch, Decree)>,
    /// The latest that can no longer become void.
    confirmed: Epoch,
}

impl Proposals {
    /// Adds a decree that follows the ledger's `epoch` and the other proposals, and gives its own.
    pub(super) fn add(&mut self, epoch: Epoch, decree: Decree) -> Epoch {
        let epoch = self.waiting.back().map_or(epoch, |&(last, _)| last).next();
        self.waiting.push_back((epoch, decree));
        epoch
    }

    pub(super) fn confirm(&mut self, epoch: Epoch) {
        if let Some(&(last, _)) = self.waiting.back() {
            self.confirmed = self.confirmed.max(epoch.min(last));
        }
    }

    pub(super) fn next_confirmed(&mut self) -> Option<(Epoch, Decree)> {
        self.waiting.pop_front_if(|(epoch, _)| *epoch <= self.confirmed)
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &(Epoch, Decree)> {
        self.waiting.iter()
    }

    fn decrees(&self) -> impl DoubleEndedIterator<Item = &Decree> {
        self.iter().map(|(_, decree)| decree)
    }

    /// Whether the ledger's members, seats, readiness, start and pauses are the latest word.
    pub(super) fn is_settled(&self) -> bool {
        self.decrees().all(|decree| {
            matches!(
                decree,
                Decree::Announce { .. } | Decree::Grant { .. } | Decree::Transfer { .. }
            )
        })
    }

    pub(super) fn decide(&self, claimed: Prize) -> bool {
        self.decrees().any(|decree| {
            matches!(decree, Decree::Grant { prize, .. }
                if prize.item() == claimed.item() && prize.round() >= claimed.round())
        })
    }

    pub(super) fn pauses(&self) -> Option<Pauses> {
        self.decrees().rev().find_map(|decree| match decree {
            Decree::Pause { pauses, .. } => Some(*pauses),
            _ => None,
        })
    }

    pub(super) fn bans(&self) -> usize {
        self.decrees()
            .filter(|it| matches!(it, Decree::Order { order, .. } if order.is_ban()))
            .count()
    }
}
