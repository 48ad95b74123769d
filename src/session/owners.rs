//! Carries out the changes of owner that the roster has decided.

use super::parts::{EarlyTransfer, Parts};
use crate::combat::report::Denial;
use crate::game::Game;
use crate::object::lifecycle::ObjectRecord;
use crate::values::{ObjectId, PeerId};

impl<G: Game> Parts<G> {
    /// Says whether the handover has taken effect.
    pub(super) fn transfer(&mut self, from: PeerId, to: PeerId, object: &ObjectRecord) -> bool {
        self.requests.handed_over(object.id);
        let is_done = self.objects.transfer(from, to, object);
        if is_done {
            self.report_owner(object.id, to);
        }
        is_done
    }

    pub(super) fn transfer_early(&mut self, from: PeerId, to: PeerId, object: ObjectRecord) {
        if self.transfer(from, to, &object) {
            self.early_transfers.push(EarlyTransfer { from, object });
        }
    }

    pub(super) fn transfer_as_decreed(&mut self, from: PeerId, to: PeerId, object: &ObjectRecord) {
        match self.early_transfers.iter().position(|early| early.object == *object) {
            Some(index) => _ = self.early_transfers.remove(index),
            None => _ = self.transfer(from, to, object),
        }
    }

    /// Gives the objects back to their givers, who ask the next arbiter again.
    pub(super) fn undo_early_transfers(&mut self) {
        while let Some(EarlyTransfer { from, object }) = self.early_transfers.pop() {
            self.settle_hits_on(object.id);
            if self.objects.undo_transfer(from, &object) && from != self.objects.me() {
                self.report_owner(object.id, from);
            }
        }
    }

    /// Takes an object from an arbiter that has been passed over.
    pub(super) fn seize(&mut self, object: ObjectId, from: PeerId, to: PeerId) {
        if from == to {
            return;
        } else if from == self.objects.me() {
            self.settle_hits_on(object);
        }
        if self.objects.seize(object, from, to) {
            self.requests.handed_over(object);
            self.report_owner(object, to);
        }
    }

    fn settle_hits_on(&mut self, object: ObjectId) {
        if self.objects.get_own(object).is_ok() {
            self.combat.settle(object, Denial::Gone, &self.objects);
        }
    }

    pub(super) fn report_owner(&mut self, object: ObjectId, owner: PeerId) {
        let step = self.config.step;
        self.reporter().owner(object, owner, step);
    }
}
