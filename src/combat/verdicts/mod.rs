//! A hit's way from a prediction and a proposal to a verdict or a denial, and what that does to the
//! shot on every peer.

mod predictions;
pub(super) mod proposals;

use std::collections::VecDeque;

use glam::Vec2;

use super::message::{Cause, Message, Verdict};
use super::outbox::{CombatOutput, Outbox};
use super::report::Denial;
use super::shot::ending::FlightEnd;
use super::shot::state::ShotPhase;
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use crate::object::Objects;
use crate::object::seen::Placed;
use crate::values::{Data, Judge, Limit, Malformed, ObjectId, PeerId, ShotId, Tick, encode_game};
use predictions::Predictions;
use proposals::{Proposal, Proposals};

/// How many verdicts are kept for shots that have not arrived. More only lets a shot fly on.
const EARLY_VERDICTS: usize = 256;

pub(crate) struct Verdicts<D> {
    pub(super) predictions: Predictions,
    pub(super) proposals: Proposals<D>,
    /// Verdicts that overtook their shots.
    early: VecDeque<Verdict<D>>,
}

impl<D: Data> Verdicts<D> {
    pub(super) fn new() -> Self {
        Self {
            predictions: Predictions::default(),
            proposals: Proposals::new(),
            early: VecDeque::new(),
        }
    }

    /// Tells everyone that a hit on one of this peer's bodies does not count.
    pub(super) fn deny(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
        out: &mut Outbox<D>,
    ) {
        out.broadcast(Message::Deny { shot, target, reason });
        self.predictions.deny(shot, target, reason, out);
    }

    /// Denies a hit that had been proposed. Nobody waits for word of splash.
    pub(super) fn withdraw<S: Data>(
        &mut self,
        verdict: &Verdict<D>,
        reason: Denial,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        if verdict.splash.is_none() {
            self.deny(verdict.shot, verdict.target, reason, out);
            self.denied(objects.me(), (verdict.shot, verdict.target), reason, objects, shots, out);
        }
    }

    /// Confirms the proposals for a body that the game has read, and denies the rest.
    pub(super) fn settle<S: Data>(
        &mut self,
        body: ObjectId,
        reason: Denial,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        for Proposal { verdict, read } in self.proposals.remove_for(body) {
            if read {
                out.push(CombatOutput::Publish(verdict));
            } else {
                self.withdraw(&verdict, reason, objects, shots, out);
            }
        }
    }

    /// Acts on a verdict, which only the target's owner may give.
    pub(super) fn confirmed<S: Data>(
        &mut self,
        from: PeerId,
        verdict: Verdict<D>,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Malformed> {
        objects.get(verdict.target).filter(|target| target.owner == from).ok_or(Malformed)?;
        encode_game(&mut Vec::new(), &verdict.data, Limit::ShotSize).map_err(|_| Malformed)?;
        if verdict.splash.is_some() {
            // Splash on a body that the shooter saw hit directly does not confirm that direct hit.
            self.predictions.deny(verdict.shot, verdict.target, Denial::Missed, out);
        }
        self.predictions.close(verdict.shot, verdict.target);
        if let Some(shot) = shots.get(verdict.shot) {
            carry_out(shot, &verdict, &mut self.predictions, objects, out);
        } else {
            if self.early.len() == EARLY_VERDICTS {
                self.early.pop_front();
            }
            self.early.push_back(verdict);
        }
        Ok(())
    }

    /// Acts on the verdicts that have overtaken a shot.
    pub(super) fn shot_arrived<S: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        objects: &Objects<S>,
        out: &mut Outbox<D>,
    ) {
        let id = shot.id;
        for verdict in self.early.iter().filter(|verdict| verdict.shot == id) {
            carry_out(shot, verdict, &mut self.predictions, objects, out);
        }
    }

    /// Acts on a denial, if it is `from` the peer whose word counts.
    pub(super) fn denied<S: Data>(
        &mut self,
        from: PeerId,
        (id, target): (ShotId, ObjectId),
        reason: Denial,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        let body = objects.get(target).filter(|body| body.owner == from);
        if body.is_none() && !self.predictions.awaits(id, target, from) {
            return;
        }
        self.predictions.deny(id, target, reason, out);
        let Some(shot) = shots.get(id) else { return };
        if let Some(body) = body.filter(|_| shot.weapon.judge == Judge::Target) {
            let Placed { position, frame } = body.seen.drawn;
            let point = frame.rect(position, shot.config.step).nearest(shot.flight.position());
            absorb(shot, target, (point, Vec2::ZERO), &mut self.predictions, objects, out);
        }
        shot.state.fall_off(target);
    }

    pub(super) fn forget_before(&mut self, stale: Tick, now: Tick) {
        while self.early.pop_front_if(|verdict| verdict.tick.near(now) < stale).is_some() {}
    }
}

fn carry_out<S: Data, D: Data>(
    shot: &mut TrackedShot<D>,
    verdict: &Verdict<D>,
    predictions: &mut Predictions,
    objects: &Objects<S>,
    out: &mut Outbox<D>,
) {
    shot.state.mark_judged(verdict.target);
    if verdict.splash.is_none() && shot.weapon.judge == Judge::Target {
        let place = (shot.config.step.float(verdict.point), shot.config.step.float(verdict.offset));
        absorb(shot, verdict.target, place, predictions, objects, out);
    }
}

/// Ends a target-judged flight in the body whose owner has answered for it.
fn absorb<S: Data, D: Data>(
    shot: &mut TrackedShot<D>,
    body: ObjectId,
    (point, offset): (Vec2, Vec2),
    predictions: &mut Predictions,
    objects: &Objects<S>,
    out: &mut Outbox<D>,
) {
    if let ShotPhase::Held { target, .. } = shot.state.phase()
        && target != body
    {
        predictions.deny(shot.id, target, Denial::Missed, out);
    }
    shot.absorb(FlightEnd { point, cause: Cause::Body(body), offset }, objects, out);
}
