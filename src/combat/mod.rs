//! Projectile flight, rewinding and hit verdicts.
//!
//! Every peer keeps and flies every `shot`. As a `shooter` it fires, and claims what its shots hit
//! on its screen. As a `target` it checks what others say, and finds the hits on its own bodies.
//! `verdicts` carries each hit on from there. This file only routes between them.

pub(crate) mod level;
pub(crate) mod message;
pub(crate) mod outbox;
pub(crate) mod report;
pub(crate) mod scene;
mod shooter;
pub(crate) mod shot;
mod target;
mod touch;
mod verdicts;

use std::sync::Arc;
use std::time::Duration;

use crate::object::Objects;
use crate::values::{
    Config, Data, Departure, Error, Malformed, ObjectId, PeerId, ShotId, Tick, WeaponId,
};
use level::Level;
use message::{Message, Verdict};
use outbox::{CombatOutput, Outbox};
use report::{Denial, Projectile};
use scene::Scene;
use shooter::Shooter;
use shot::Shot;
use shot::store::ShotStore;
use target::Target;
use verdicts::Verdicts;

pub(crate) struct Combat<D> {
    config: Arc<Config>,
    shots: ShotStore<D>,
    shooter: Shooter<D>,
    target: Target<D>,
    verdicts: Verdicts<D>,
    out: Outbox<D>,
}

impl<D: Data> Combat<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self {
            shots: ShotStore::new(config.clone()),
            shooter: Shooter::new(config.clone()),
            target: Target::new(config.clone()),
            verdicts: Verdicts::new(),
            out: Outbox::new(),
            config,
        }
    }

    pub(crate) fn next_output(&mut self) -> Option<CombatOutput<D>> {
        self.out.pop()
    }

    /// How many of other peers' shots have failed their checks.
    pub(crate) fn rejected(&self) -> u64 {
        self.target.admission.rejected
    }

    pub(crate) fn fire<S: Data>(
        &mut self,
        objects: &Objects<S>,
        shooter: ObjectId,
        shot: Shot<D>,
        worst_round_trip: impl FnOnce() -> Duration,
    ) -> Result<ShotId, Error> {
        self.shooter.trigger.fire(objects, shooter, shot, &mut self.shots, worst_round_trip)
    }

    /// How many ticks after `tick` an own object must still wait to fire a weapon.
    pub(crate) fn cooling(&self, shooter: ObjectId, weapon: WeaponId, tick: Tick) -> i64 {
        self.shooter.trigger.cooldowns.left(&(shooter, weapon), tick)
    }

    /// Sends the shots that have been fired on their way.
    pub(crate) fn launch<S: Data>(&mut self, objects: &Objects<S>, level: &dyn Level) {
        self.shooter.trigger.launch(objects, level, &mut self.shots, &mut self.out);
    }

    /// What a new peer must be told before any other message about this peer's shots.
    pub(crate) fn resume<S: Data>(&mut self, objects: &Objects<S>) -> Message<D> {
        self.shots.of(objects.me()).resume()
    }

    pub(crate) fn receive<S: Data>(
        &mut self,
        from: PeerId,
        message: Message<D>,
        objects: &Objects<S>,
    ) -> Result<(), Departure> {
        let Self { shots, target, verdicts, out, .. } = self;
        target.receive(from, message, objects, shots, verdicts, out)
    }

    /// Flies every shot up to this tick, and judges what can be judged here.
    pub(crate) fn step<S: Data>(&mut self, scene: &Scene<'_, S>) {
        self.launch(scene.objects, scene.level);
        let Self { shots, shooter, target, verdicts, out, .. } = self;
        target.follow_up(scene, shots, verdicts, out);
        for shot in shots.live_mut() {
            if let Some(missed) = shot.begin_tick(scene) {
                verdicts.predictions.deny(shot.id, missed, Denial::Missed, out);
            }
            let stop = if shot.id.peer == scene.objects.me() {
                shooter.aim.fly(shot, scene, verdicts, out)
            } else {
                target.fly(shot, scene, verdicts, out)
            };
            shot.end_tick(stop, scene.objects, out);
        }
        while let Some(explosion) = out.explosions.pop_front() {
            if let Some(shot) = shots.get(explosion.shot) {
                target::splash::judge(shot, explosion, scene, &mut verdicts.proposals, out);
            }
            shooter::react_to_blast(explosion, shots.of(scene.objects.me()), scene, out);
        }
    }

    /// `fraction` is how far the clock is from this tick towards the next.
    pub(crate) fn projectiles<'a, S: Data>(
        &'a self,
        objects: &'a Objects<S>,
        fraction: f32,
    ) -> impl Iterator<Item = Projectile<'a, D>> {
        self.shots.live().filter_map(move |shot| shot.draw(objects, fraction))
    }

    /// Notes that the game has had its chance to refuse a proposed hit.
    pub(crate) fn proposal_read(&mut self, shot: ShotId, target: ObjectId) {
        self.verdicts.proposals.mark_read(shot, target);
    }

    pub(crate) fn refuse<S: Data>(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        objects: &Objects<S>,
    ) -> Result<(), Error> {
        let verdict = self.verdicts.proposals.remove(shot, target)?;
        self.verdicts.withdraw(&verdict, Denial::Refused, objects, &mut self.shots, &mut self.out);
        Ok(())
    }

    /// Confirms the proposed hits that the game has read and not refused.
    pub(crate) fn confirm_read(&mut self) {
        self.verdicts.proposals.confirm_read(&mut self.out);
    }

    /// Settles the proposals for a body whose life or ownership is about to end.
    pub(crate) fn settle<S: Data>(&mut self, body: ObjectId, reason: Denial, objects: &Objects<S>) {
        self.verdicts.settle(body, reason, objects, &mut self.shots, &mut self.out);
    }

    /// Acts on a verdict from the journal.
    pub(crate) fn confirmed<S: Data>(
        &mut self,
        from: PeerId,
        verdict: Verdict<D>,
        objects: &Objects<S>,
    ) -> Result<(), Malformed> {
        self.verdicts.confirmed(from, verdict, objects, &mut self.shots, &mut self.out)
    }

    /// Drops a departed peer's shots, which could never be followed up.
    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.shots.remove_peer(peer);
        self.target.remove_peer(peer);
        self.verdicts.predictions.give_up_on(peer, &mut self.out);
    }

    /// Forgets what no message can refer to any more.
    pub(crate) fn tidy(&mut self, now: Tick) {
        let stale = now - self.config.rate.whole_ticks(self.config.timeout);
        self.shots.forget_old(now);
        self.shooter.trigger.cooldowns.forget_before(stale);
        self.target.forget_before(stale);
        self.verdicts.forget_before(stale, now);
    }
}
