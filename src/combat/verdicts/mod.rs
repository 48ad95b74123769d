//! A hit's way from a prediction and a proposal to a verdict or a denial, and what that does to the
//! shot on every peer.

mod bids;
mod clashes;
mod predictions;
pub(super) mod proposals;
mod reactions;
pub(super) mod takes;

use std::collections::VecDeque;
use std::sync::Arc;

use super::meeting::{Evidence, Meeting, awaits_answers, meet};
use super::message::{Bid, Message, Ruling, Verdict};
use super::outbox::{CombatOutput, Outbox};
use super::referee::{self, PATIENCE, Request, Requests};
use super::report::Denial;
use super::scene::Scene;
use super::shot::state::{Outcome, Title};
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use crate::clock::Tick;
use crate::codec::{Malformed, encode_game};
use crate::config::Config;
use crate::game::Data;
use crate::object::picture::seen::Placed;
use crate::object::{Entity, Objects};
use crate::values::{Limit, ObjectId, PeerId, ShotId};
use crate::weapon::{Judge, Kind};
use bids::{Bids, OpenBid};
use clashes::Clashes;
use predictions::Predictions;
use proposals::{FoundHit, Proposals, Release};
use reactions::Reactions;
use takes::Takes;

/// How many verdicts are kept for shots that have not arrived. More only lets a shot fly on.
const EARLY_VERDICTS: usize = 256;

pub(crate) struct Verdicts<D> {
    pub(super) predictions: Predictions,
    pub(super) proposals: Proposals<D>,
    pub(super) bids: Bids,
    pub(super) requests: Requests,
    pub(super) reactions: Reactions,
    pub(super) takes: Takes,
    clashes: Clashes,
    /// Verdicts that overtook their shots.
    early: VecDeque<Verdict<D>>,
}

impl<D: Data> Verdicts<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self {
            predictions: Predictions::default(),
            proposals: Proposals::new(),
            bids: Bids::default(),
            requests: Requests::default(),
            reactions: Reactions::new(config),
            takes: Takes::default(),
            clashes: Clashes::default(),
            early: VecDeque::new(),
        }
    }

    /// Announces a new shot, and acts on the verdicts that have overtaken it.
    pub(super) fn shot_began(
        &mut self,
        shot: &mut TrackedShot<D>,
        objects: &Objects,
        out: &mut Outbox<D>,
    ) {
        let id = shot.id;
        out.push(CombatOutput::Fired(shot.fired()));
        self.clashes.watch(shot, id.peer == objects.me());
        self.takes.watch(shot);
        for verdict in self.early.iter().filter(|verdict| verdict.shot == id) {
            carry_out(shot, verdict, objects, out);
        }
    }

    /// Proposes a direct hit that has happened on this screen, and bids for it if need be.
    pub(super) fn found(
        &mut self,
        shot: &mut TrackedShot<D>,
        body: &Entity,
        hit: FoundHit,
        scene: &Scene<'_>,
        out: &mut Outbox<D>,
    ) {
        let me = scene.objects.me();
        let can_rule =
            shot.referee == me && !referee::is_behind_others(shot, body.id, scene.tick());
        if shot.needs_award() && !(can_rule && referee::award(shot, body.id)) {
            let bid = Bid { shot: shot.id, body: body.id, age: shot.flight.age };
            self.bids.open(shot.id, body.id, scene.tick());
            self.requests.add(me, Request::Bid(bid), Some(shot), scene.tick());
            out.broadcast(Message::Bid(bid));
        }
        self.proposals.open(shot, body, hit, scene, out);
    }

    /// Acts on a ruling from the journal.
    pub(super) fn ruled(
        &mut self,
        ruling: Ruling,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        self.requests.ruled(ruling);
        match ruling {
            Ruling::Clash { .. } => {}
            Ruling::Take { take, granted } => self.takes.ruled(take, granted, objects, shots),
            Ruling::Award { shot, body, granted } => {
                if granted
                    && let Some(shot) = shots.get(shot).filter(|_| objects.get(body).is_some())
                {
                    shot.state.award(body);
                }
                if let Some(bid) = self.bids.close(shot, body) {
                    self.answer_bid(bid, granted, objects, shots, out);
                }
            }
        }
    }

    /// Denies the hit of a bid that has lost, or that the game has refused in the meantime.
    fn answer_bid(
        &mut self,
        OpenBid { shot, body, denial, .. }: OpenBid,
        granted: bool,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        if let Some(reason) = if granted { denial } else { Some(Denial::UsedUp) } {
            self.proposals.remove_direct(shot, body);
            self.turn_down((shot, body), reason, objects, shots, out);
        }
    }

    /// Rules on requests and clashes, and proposes the hits that need wait no longer.
    pub(super) fn step(
        &mut self,
        scene: &Scene<'_>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        self.requests.rule(scene.objects, shots, out);
        let overdue = scene.tick() - scene.config.rate.whole_ticks(PATIENCE);
        while let Some(bid) = self.bids.close_overdue(overdue) {
            self.answer_bid(bid, false, scene.objects, shots, out);
        }
        self.clashes.rule(scene, shots, out);
        let denied = self.proposals.release(scene, out, |hit| {
            if let Some(reason) = proposals::objection(hit.target, hit.life, scene.objects) {
                return Release::Deny(reason);
            }
            let Some(shot) = shots.peek(hit.shot) else {
                // It is long over. A swing still lands, but a reflection may never have been granted.
                let swing =
                    scene.config.weapons.get(&hit.weapon).is_some_and(|w| w.kind == Kind::Melee);
                return if swing { Release::Propose } else { Release::Deny(Denial::Gone) };
            };
            if shot.weapon.kind == Kind::Melee {
                return self.clashes.release(shot, hit.target, scene, shots);
            }
            match shot.state.title() {
                Title::Provisional if shot.state.is_removed() => Release::Deny(Denial::Gone),
                Title::Provisional if shot.arrived < overdue => Release::Deny(Denial::UsedUp),
                Title::Provisional => Release::Wait,
                Title::Owned | Title::Taken => Release::Propose,
            }
        });
        for (verdict, reason) in denied {
            self.withdraw(&verdict, reason, scene.objects, shots, out);
        }
    }

    /// Confirms a hit that the game has not refused, or denies it if its target can no longer take
    /// it. Says whether it is confirmed.
    pub(super) fn conclude(
        &mut self,
        verdict: Verdict<D>,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) -> bool {
        // The body is about to go, if its hit is concluded before it has been awarded.
        let is_unawarded =
            verdict.splash.is_none() && self.bids.is_open(verdict.shot, verdict.target);
        let objection = proposals::objection(verdict.target, verdict.life, objects)
            .or(is_unawarded.then_some(Denial::Gone));
        match objection {
            Some(reason) => self.withdraw(&verdict, reason, objects, shots, out),
            None => out.push(CombatOutput::Publish(verdict)),
        }
        objection.is_none()
    }

    /// Tells everyone that a hit on one of this peer's bodies does not count.
    pub(super) fn deny(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        reason: Denial,
        out: &mut Outbox<D>,
    ) {
        tracing::debug!(%shot, %target, ?reason, "denied a hit");
        out.broadcast(Message::Deny { shot, target, reason });
        self.predictions.deny(shot, target, reason, out);
        self.reactions.deny(shot, target);
    }

    /// Denies a hit that had been found. Nobody waits for word of splash.
    pub(super) fn withdraw(
        &mut self,
        verdict: &Verdict<D>,
        reason: Denial,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        let Verdict { shot, target, .. } = *verdict;
        // A take is ruled on by itself, and a miss leaves the shot as it is.
        let needs_award = reason != Denial::Taken && !reason.is_miss();
        if verdict.splash.is_some() || (needs_award && self.bids.defer(shot, target, reason)) {
            return;
        }
        self.bids.close(shot, target);
        self.turn_down((shot, target), reason, objects, shots, out);
    }

    /// Denies a shot's hit on the body that catches it, unless its answer is out already. The game
    /// may not have been asked about the hit yet, or its answer may still wait for an award.
    pub(super) fn give_way_to_catch(
        &mut self,
        (shot, by): (ShotId, ObjectId),
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        let had_hit = self.proposals.remove_direct(shot, by).is_some();
        let had_bid = self.bids.close(shot, by).is_some();
        if had_hit || had_bid {
            self.turn_down((shot, by), Denial::Taken, objects, shots, out);
        }
    }

    /// Denies a hit on an own body, and acts on that here as the other peers will.
    fn turn_down(
        &mut self,
        (shot, body): (ShotId, ObjectId),
        reason: Denial,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        self.deny(shot, body, reason, out);
        self.denied(objects.me(), (shot, body), reason, objects, shots, out);
    }

    /// Denies the chosen hits that the game has not read. It will not be shown them.
    pub(super) fn withdraw_unread(
        &mut self,
        chosen: impl Fn(&Verdict<D>, &ShotStore<D>) -> bool,
        reason: Denial,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        for verdict in self.proposals.remove_unread(|verdict| chosen(verdict, shots)) {
            self.withdraw(&verdict, reason, objects, shots, out);
        }
    }

    /// Acts on a verdict.
    pub(super) fn confirmed(
        &mut self,
        verdict: Verdict<D>,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Malformed> {
        encode_game(&mut Vec::new(), &verdict.data, Limit::ShotSize).map_err(|_| Malformed)?;
        if verdict.splash.is_some() {
            // Splash on a body that the shooter saw hit directly does not confirm that direct hit.
            self.predictions.deny(verdict.shot, verdict.target, Denial::Missed, out);
        }
        self.predictions.close(verdict.shot, verdict.target);
        self.reactions.confirm(verdict.shot, verdict.target, objects.tick());
        if let Some(shot) = shots.get(verdict.shot) {
            carry_out(shot, &verdict, objects, out);
        } else {
            if self.early.len() == EARLY_VERDICTS {
                self.early.pop_front();
            }
            self.early.push_back(verdict);
        }
        Ok(())
    }

    /// Acts on a denial, if it is `from` the peer whose word counts.
    pub(super) fn denied(
        &mut self,
        from: PeerId,
        (id, target): (ShotId, ObjectId),
        reason: Denial,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        let body = objects.get(target).filter(|body| body.owner == from);
        if body.is_none() && !self.predictions.awaits(id, target, from) {
            return;
        }
        self.predictions.deny(id, target, reason, out);
        self.reactions.deny(id, target);
        if id.peer != objects.me() {
            out.push(CombatOutput::TakeBack { object: target, shot: id });
        }
        if body.is_some() && reason == Denial::Refused {
            out.push(CombatOutput::Refused { shot: id, target });
        }
        let Some((shot, body)) = shots.get(id).zip(body) else { return };
        let Placed { position, snapshot } = body.seen.drawn;
        let held = shot.state.offset_on(target).filter(|_| shot.weapon.redirects.is_some());
        let flown = shot.config.wrap.nearest(shot.shown_position(), position);
        // The body may have moved up to a wall since, and no point of its box is beyond that.
        let rect = snapshot.rect(position, shot.config.step);
        let point = match shot.state.is_parted_from(target, &snapshot) {
            true => shot.shown_position(),
            false => rect.nearest(held.map_or(flown, |offset| position + offset)),
        };
        if reason == Denial::Taken {
            // It stays in sight at that body until its reflection or its referee's ruling arrives.
            shot.state.see(target, None);
            if !shot.state.is_parted_from(target, &snapshot) {
                shot.state.pin(target, &snapshot);
            }
            let meeting = Meeting { body: target, point, offset: held.unwrap_or(point - position) };
            return meet(shot, meeting, Evidence::Taken, objects, out);
        } else if reason.is_miss() && shot.judge == Judge::Target {
            shot.state.miss(target);
        } else if awaits_answers(shot) {
            let meeting = Meeting { body: target, point, offset: point - position };
            meet(shot, meeting, Evidence::Answered, objects, out);
        }
        shot.state.fall_off(target);
    }

    pub(super) fn forget_before(&mut self, stale: Tick, now: Tick, shots: &ShotStore<D>) {
        // A request outlasts the timeout of a referee that has crashed.
        self.requests.forget_before(stale - (now - stale));
        self.reactions.forget_before(stale);
        self.clashes.forget_gone(shots);
        self.takes.forget_gone(shots);
        while self.early.pop_front_if(|verdict| verdict.tick.near(now) < stale).is_some() {}
    }
}

fn carry_out<D: Data>(
    shot: &mut TrackedShot<D>,
    verdict: &Verdict<D>,
    objects: &Objects,
    out: &mut Outbox<D>,
) {
    if verdict.splash.is_some() {
        return shot.state.judge(verdict.target, Outcome::Splashed);
    }
    if awaits_answers(shot) {
        if let Some(body) = objects.get(verdict.target) {
            shot.state.see(body.id, None);
            let met = body.history.at_or_oldest(verdict.tick.near(objects.tick()));
            shot.state.pin(body.id, &met.snapshot);
        }
        let point = shot.config.step.float(verdict.point);
        let offset = shot.config.step.float(verdict.offset);
        meet(
            shot,
            Meeting { body: verdict.target, point, offset },
            Evidence::Answered,
            objects,
            out,
        );
    } else {
        shot.state.use_room(verdict.target);
    }
}
