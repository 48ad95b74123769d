//! The hits that this peer has shown its player, and that their judges have not answered.
//!
//! Every `HitPredicted` and every `HitDenied` comes from here.

use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::report::Denial;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::Touch;
use crate::object::Entity;
use crate::values::{ObjectId, PeerId, ShotId};

#[derive(Debug, PartialEq)]
struct Prediction {
    shot: ShotId,
    target: ObjectId,
    judge: PeerId,
}

#[derive(Default)]
pub(crate) struct Predictions(Vec<Prediction>);

impl Predictions {
    pub(in crate::combat) fn open<S, D>(
        &mut self,
        shot: &TrackedShot<D>,
        body: &Entity<S>,
        touch: Touch,
        out: &mut Outbox<D>,
    ) {
        let (weapon, shot, target) = (shot.spawn.weapon, shot.id, body.id);
        self.0.push(Prediction { shot, target, judge: body.owner });
        let (part, point) = (touch.part, touch.point.into());
        out.push(CombatOutput::Predicted { shot, weapon, target, part, point });
    }

    pub(super) fn awaits(&self, shot: ShotId, target: ObjectId, judge: PeerId) -> bool {
        self.0.contains(&Prediction { shot, target, judge })
    }

    /// Closes a prediction, and says whether it was open.
    pub(super) fn close(&mut self, shot: ShotId, target: ObjectId) -> bool {
        let index = self.0.iter().position(|open| (open.shot, open.target) == (shot, target));
        index.map(|index| self.0.remove(index)).is_some()
    }

    /// Tells the game that a prediction was wrong, if it is still open.
    pub(crate) fn deny<D>(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
        out: &mut Outbox<D>,
    ) {
        if self.close(shot, target) {
            out.push(CombatOutput::Denied { shot, target, reason });
        }
    }

    pub(crate) fn give_up_on<D>(&mut self, judge: PeerId, out: &mut Outbox<D>) {
        for Prediction { shot, target, .. } in self.0.extract_if(.., |open| open.judge == judge) {
            out.push(CombatOutput::Denied { shot, target, reason: Denial::Gone });
        }
    }
}
