//! A hit's way from a proposal to the owner's game, to a verdict that every peer gets.

use glam::Vec2;

use super::message::{Cause, Direction, Message, Verdict};
use super::report::{Denial, Rewind};
use super::sweep::Touch;
use super::tracked::{Phase, Tracked};
use super::{Combat, Desk, Output, Scene};
use crate::object::seen::Placed;
use crate::object::{Entity, Objects};
use crate::values::codec::{Malformed, encode_game};
use crate::values::error::Error;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, PeerId, ShotId};
use crate::values::limits::Limit;
use crate::values::time::MatchTime;
use crate::values::weapon::Judge;

/// How many verdicts are kept for shots that have not arrived. More only lets a shot fly on.
const EARLY_VERDICTS: usize = 256;

/// A hit that this peer has shown its player, and that `judge` has not answered.
#[derive(Debug)]
pub(super) struct Prediction {
    pub(super) shot: ShotId,
    pub(super) target: ObjectId,
    pub(super) judge: PeerId,
}

/// A hit on one of this peer's bodies.
#[derive(Debug)]
pub(super) struct Finding {
    pub(super) touch: Touch,
    pub(super) time: MatchTime,
    pub(super) direction: Vec2,
    pub(super) splash: Option<f32>,
}

/// A hit that the game may still refuse.
#[derive(Debug)]
pub(super) struct Proposal<D> {
    verdict: Verdict<D>,
    read: bool,
}

impl<D> Proposal<D> {
    fn is(&self, shot: ShotId, target: ObjectId) -> bool {
        (self.verdict.shot, self.verdict.target) == (shot, target)
    }
}

impl<D: Data> Desk<D> {
    pub(super) fn propose<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        body: &Entity<S>,
        finding: Finding,
        scene: &Scene<'_, S>,
    ) {
        let (Finding { touch, time, direction, splash }, config) = (finding, scene.config);
        shot.mark_judged(body.id);
        let verdict = Verdict {
            shot: shot.id,
            shooter: shot.spawn.shooter,
            weapon: shot.spawn.weapon,
            target: body.id,
            life: body.history.newest().frame.discontinuities.life,
            part: touch.part,
            tick: time.tick().into(),
            point: config.step.fix(touch.point),
            offset: config.step.fix(touch.point - touch.centre),
            direction: Direction::of(direction),
            splash: splash.map(|strength| (strength * 255.0).ceil() as u8),
            data: shot.spawn.data.clone(),
        };
        let age = config.rate.duration(MatchTime::from(scene.tick()) - time);
        let hit = verdict.hit(body.owner, scene.tick(), config);
        self.outputs.push_back(Output::Proposed(hit, Rewind { hitbox: touch.hitbox, age }));
        self.proposals.push(Proposal { verdict, read: false });
    }

    pub(super) fn deny(&mut self, shot: ShotId, target: ObjectId, reason: Denial) {
        self.broadcast(Message::Deny { shot, target, reason }, false);
        self.resolve(shot, target, Some(reason));
    }

    /// Closes a prediction, if there is one, and tells the game of a denial.
    pub(super) fn resolve(&mut self, shot: ShotId, target: ObjectId, denial: Option<Denial>) {
        let index = self.predictions.iter().position(|p| (p.shot, p.target) == (shot, target));
        if let Some(index) = index {
            self.predictions.remove(index);
            self.outputs.extend(denial.map(|reason| Output::Denied { shot, target, reason }));
        }
    }

    pub(super) fn give_up_on(&mut self, judge: PeerId) {
        for Prediction { shot, target, .. } in self.predictions.extract_if(.., |p| p.judge == judge)
        {
            self.outputs.push_back(Output::Denied { shot, target, reason: Denial::Gone });
        }
    }

    fn is_target_judged(&self, shot: &Tracked<D>) -> bool {
        self.config
            .weapons
            .get(&shot.spawn.weapon)
            .is_some_and(|weapon| weapon.judge == Judge::Target)
    }

    pub(super) fn carry_out<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        verdict: &Verdict<D>,
        objects: &Objects<S>,
    ) {
        shot.mark_judged(verdict.target);
        if verdict.splash.is_none() && self.is_target_judged(shot) {
            let (point, offset) =
                (self.config.step.float(verdict.point), self.config.step.float(verdict.offset));
            self.absorb(shot, verdict.target, point, offset, objects);
        }
    }

    /// Ends a target-judged flight in the body whose owner has answered for it.
    fn absorb<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        body: ObjectId,
        point: Vec2,
        offset: Vec2,
        objects: &Objects<S>,
    ) {
        if let Phase::Held { target, .. } = shot.phase
            && target != body
        {
            self.resolve(shot.id, target, Some(Denial::Missed));
        }
        if !std::mem::replace(&mut shot.claimed, true) {
            self.end(shot, point, Cause::Body(body), offset, objects);
        }
    }
}

impl<D: Data> Combat<D> {
    /// Notes that the game has had its chance to refuse a proposed hit.
    pub(crate) fn proposal_read(&mut self, shot: ShotId, target: ObjectId) {
        if let Some(proposal) = self.desk.proposals.iter_mut().find(|p| p.is(shot, target)) {
            proposal.read = true;
        }
    }

    pub(crate) fn refuse<S: Data>(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        objects: &Objects<S>,
    ) -> Result<(), Error> {
        let index = self.desk.proposals.iter().position(|proposal| proposal.is(shot, target));
        let proposal = self.desk.proposals.remove(index.ok_or(Error::NotProposed)?);
        self.withdraw(&proposal.verdict, Denial::Refused, objects);
        Ok(())
    }

    fn withdraw<S: Data>(&mut self, verdict: &Verdict<D>, reason: Denial, objects: &Objects<S>) {
        if verdict.splash.is_none() {
            self.desk.deny(verdict.shot, verdict.target, reason);
            self.denied(objects.me(), verdict.shot, verdict.target, reason, objects);
        }
    }

    /// Confirms the proposed hits that the game has read and not refused.
    pub(crate) fn confirm_read(&mut self) {
        let read = self.desk.proposals.extract_if(.., |proposal| proposal.read);
        self.desk.outputs.extend(read.map(|proposal| Output::Publish(proposal.verdict)));
    }

    /// Settles the proposals for a body whose life or ownership is about to end: those that the
    /// game has read are confirmed, and the rest denied.
    pub(crate) fn settle<S: Data>(
        &mut self,
        target: ObjectId,
        reason: Denial,
        objects: &Objects<S>,
    ) {
        let open: Vec<_> =
            self.desk.proposals.extract_if(.., |p| p.verdict.target == target).collect();
        for Proposal { verdict, read } in open {
            if read {
                self.desk.outputs.push_back(Output::Publish(verdict));
            } else {
                self.withdraw(&verdict, reason, objects);
            }
        }
    }

    /// Acts on a verdict, which only the target's owner may give.
    pub(crate) fn confirmed<S: Data>(
        &mut self,
        from: PeerId,
        verdict: Verdict<D>,
        objects: &Objects<S>,
    ) -> Result<(), Malformed> {
        objects.get(verdict.target).filter(|target| target.owner == from).ok_or(Malformed)?;
        encode_game(&mut Vec::new(), &verdict.data, Limit::ShotSize).map_err(|_| Malformed)?;
        // Splash on a body that the shooter saw hit directly does not confirm that direct hit.
        self.desk.resolve(verdict.shot, verdict.target, verdict.splash.map(|_| Denial::Missed));
        if let Some(shot) = self.shots.get(verdict.shot) {
            self.desk.carry_out(shot, &verdict, objects);
        } else {
            if self.early.len() == EARLY_VERDICTS {
                self.early.pop_front();
            }
            self.early.push_back(verdict);
        }
        Ok(())
    }

    /// Acts on a denial, if it is `from` the peer whose word counts.
    pub(super) fn denied<S: Data>(
        &mut self,
        from: PeerId,
        id: ShotId,
        target: ObjectId,
        reason: Denial,
        objects: &Objects<S>,
    ) {
        let body = objects.get(target).filter(|body| body.owner == from);
        let asked =
            self.desk.predictions.iter().any(|p| (p.shot, p.target, p.judge) == (id, target, from));
        if body.is_none() && !asked {
            return;
        }
        self.desk.resolve(id, target, Some(reason));
        let Some(shot) = self.shots.get(id) else { return };
        if let Some(body) = body.filter(|_| self.desk.is_target_judged(shot)) {
            let Placed { position, frame } = body.seen.drawn;
            let point = frame.rect(position, self.desk.config.step).nearest(shot.flight.position());
            self.desk.absorb(shot, target, point, Vec2::ZERO, objects);
        }
        if matches!(shot.phase, Phase::Stuck { body: Some((body, _)), .. } if body == target) {
            shot.phase = Phase::Ended;
        }
    }
}
