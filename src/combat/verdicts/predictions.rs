//! The hits that this peer has shown its player, and that their judges have not answered.
//!
//! Every `HitPredicted` and every `HitDenied` comes from here.

use glam::Vec2;

use crate::combat::message::Direction;
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::report::Denial;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::Touch;
use crate::object::Entity;
use crate::values::{ObjectId, PeerId, ShotId};

#[derive(Debug)]
struct Prediction {
    shot: ShotId,
    target: ObjectId,
    judge: PeerId,
}

#[derive(Default)]
pub(crate) struct Predictions(Vec<Prediction>);

impl Predictions {
    pub(in crate::combat) fn open<D: Clone>(
        &mut self,
        shot: &TrackedShot<D>,
        body: &Entity,
        touch: Touch,
        direction: Vec2,
        out: &mut Outbox<D>,
    ) {
        let point = shot.config.wrap.inside(touch.point).into();
        let shooter = shot.spawn.shooter;
        let weapon = shot.spawn.weapon;
        let direction = Direction::of(direction).unit();
        let data = shot.spawn.data.clone();
        let shot = shot.id;
        let target = body.id;
        self.0.push(Prediction { shot, target, judge: body.owner });

        out.push(CombatOutput::Predicted {
            shot,
            shooter,
            weapon,
            target,
            part: touch.part,
            point,
            direction,
            data,
        });
    }

    pub(super) fn awaits(&self, shot: ShotId, target: ObjectId, judge: PeerId) -> bool {
        self.0.iter().any(|open| (open.shot, open.target, open.judge) == (shot, target, judge))
    }

    pub(crate) fn is_open(&self, shot: ShotId, target: ObjectId) -> bool {
        self.0.iter().any(|open| (open.shot, open.target) == (shot, target))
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
