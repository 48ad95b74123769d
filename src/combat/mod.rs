//! Projectile flight, rewinding and hit verdicts.
//!
//! Every peer keeps and flies every `shot`. As a `shooter` it fires, and claims what its shots hit
//! on its screen. As the `judge` it checks what others say, and finds the hits on its own bodies.
//! `verdicts` carries each hit on from there, `meeting` says what it does to the shot, and each shot's
//! `referee` sees to it that it has one fate. This file only routes between them.

mod judge;
mod meeting;
pub(crate) mod message;
pub(crate) mod outbox;
mod referee;
pub(crate) mod report;
pub(crate) mod scene;
mod shooter;
pub(crate) mod shot;
mod sweep;
mod touch;
mod verdicts;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use crate::clock::Tick;
use crate::codec::Malformed;
use crate::config::Config;
use crate::game::Data;
use crate::object::Objects;
use crate::object::picture::reaction::Reaction;
use crate::values::{Departure, Error, ObjectId, PeerId, ShotId, WeaponId};

use judge::Target;
use message::{Message, Ruling, Verdict};
use outbox::{CombatOutput, Outbox};
use referee::succession::Succession;
use report::{Denial, Hit, Projectile};
use scene::Scene;
use shooter::Trigger;
use shot::store::ShotStore;
use shot::{Shot, draw};
use verdicts::{Verdicts, proposals, takes};

pub(crate) struct Combat<D> {
    config: Arc<Config>,
    shots: ShotStore<D>,
    trigger: Trigger<D>,
    target: Target<D>,
    verdicts: Verdicts<D>,
    out: Outbox<D>,
    succession: Succession,
    /// The ticks at which the game wants all earlier shots removed.
    clear_at: BTreeSet<Tick>,
    /// The last tick in which the shots were flown.
    stepped: Tick,
}

impl<D: Data> Combat<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self {
            shots: ShotStore::new(config.clone()),
            trigger: Trigger::new(config.clone()),
            target: Target::new(config.clone()),
            verdicts: Verdicts::new(config.clone()),
            out: Outbox::new(),
            succession: Succession::new(),
            clear_at: BTreeSet::new(),
            stepped: Tick::default(),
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

    pub(crate) fn fire(
        &mut self,
        objects: &Objects,
        shooter: ObjectId,
        shot: Shot<D>,
        worst_round_trip: impl FnOnce() -> Duration,
    ) -> Result<Option<ShotId>, Error> {
        self.trigger.fire(objects, shooter, shot, &mut self.shots, worst_round_trip)
    }

    pub(crate) fn has_heard_of(&self, shot: ShotId) -> bool {
        self.shots.has_heard_of(shot)
    }

    /// How many ticks after `tick` an own object must still wait to fire a weapon.
    pub(crate) fn cooling(&self, shooter: ObjectId, weapon: WeaponId, tick: Tick) -> i64 {
        self.trigger.cooldowns.left(&(shooter, weapon), tick)
    }

    /// Sends the shots that have been fired on their way, without waiting for the level.
    pub(crate) fn launch_unchecked(&mut self, objects: &Objects) {
        self.trigger.launch(objects, None, &mut self.shots, &mut self.verdicts, &mut self.out);
    }

    pub(crate) fn redirect(
        &mut self,
        me: PeerId,
        shot: ShotId,
        velocity: Vec2,
    ) -> Result<bool, Error> {
        let own =
            self.shots.get(shot).filter(|_| shot.peer == me).ok_or(Error::UnknownShot(shot))?;
        shooter::steer(own, velocity, &mut self.out)
    }

    pub(crate) fn end(&mut self, shot: ShotId, objects: &Objects) -> Result<(), Error> {
        self.trigger.end(shot, objects, &mut self.shots, &mut self.out)
    }

    /// Removes the shots from before `tick`, as soon as that has come.
    pub(crate) fn clear(&mut self, tick: Tick, objects: &Objects) {
        if tick > objects.open_tick() {
            self.clear_at.insert(tick);
            return;
        }
        self.shots.clear(tick, objects);
        let cleared = |hit: &Verdict<D>, shots: &ShotStore<D>| {
            shots.peek(hit.shot).is_some_and(|shot| shot.born < tick)
        };
        self.verdicts.withdraw_unread(
            cleared,
            Denial::Gone,
            objects,
            &mut self.shots,
            &mut self.out,
        );
    }

    /// What a new peer must be told before any other message about this peer's shots.
    pub(crate) fn resume(&mut self, objects: &Objects) -> Message<D> {
        self.shots.of(objects.me()).resume()
    }

    pub(crate) fn receive(
        &mut self,
        from: PeerId,
        message: Message<D>,
        objects: &Objects,
    ) -> Result<(), Departure> {
        if let Message::Abandon(tick) = message {
            self.succession.abandon(from, tick.near(objects.tick()));
            return Ok(());
        }
        let Self { shots, target, verdicts, out, .. } = self;
        target.receive(from, message, objects, shots, verdicts, out)
    }

    /// Whether a shot or a claim is waiting for [`step`](Self::step).
    pub(crate) fn needs_step(&self) -> bool {
        self.trigger.has_pending()
            || self.target.has_follow_ups()
            || self.shots.live().next().is_some()
    }

    /// Flies every shot up to this tick, and judges what can be judged here.
    pub(crate) fn step(&mut self, scene: &Scene<'_>) {
        self.stepped = scene.tick();
        while let Some(&tick) = self.clear_at.first().filter(|&&tick| tick <= scene.tick()) {
            self.clear_at.remove(&tick);
            self.clear(tick, scene.objects);
        }
        let Self { shots, trigger, target, verdicts, out, .. } = self;
        let level = Some(scene.level_at(scene.tick()));
        trigger.launch(scene.objects, level, shots, verdicts, out);
        target.follow_up(scene, shots, verdicts, out);
        self.succession.take_over(scene, shots);
        verdicts.takes.hand_over(scene.objects, shots, &mut verdicts.requests);
        // A bid that has come in goes before what the shot meets in this tick.
        verdicts.requests.rule(scene.objects, shots, out);
        for shot in shots.live_mut() {
            shot.begin_tick(scene);
            let stop = if shot.id.peer == scene.objects.me() {
                let stop = shooter::aim::fly(shot, scene, verdicts, out);
                draw::move_picture(shot, scene);
                stop
            } else {
                judge::screen::fly(shot, scene, verdicts, out)
            };
            shot.end_tick(stop, scene, out);
        }
        while let Some(explosion) = out.explosions.pop_front() {
            if let Some(shot) = shots.get(explosion.shot) {
                judge::splash::judge(shot, explosion, scene, &mut verdicts.proposals, out);
            }
            shooter::react_to_blast(explosion, shots, scene, out);
        }
        target.answer_queries(scene, shots, verdicts, out);
        verdicts.step(scene, shots, out);
    }

    /// `fraction` is how far the clock is from this tick towards the next.
    pub(crate) fn projectiles<'a>(
        &'a self,
        objects: &'a Objects,
        fraction: f32,
    ) -> impl Iterator<Item = Projectile<'a, D>> {
        self.shots.live().filter_map(move |shot| draw::projectile(shot, objects, fraction))
    }

    /// Notes that the game is about to read a proposed hit, and says whether that is still open. It
    /// is denied instead if its target has dodged since it was found, or has grabbed first.
    pub(crate) fn proposal_read(&mut self, hit: &Hit<D>, objects: &Objects) -> bool {
        let is_outgrabbed =
            !hit.splash && self.verdicts.reactions.closes_ring(hit.shot, hit.target);
        let objection = proposals::objection(hit.target, hit.life, objects);
        match objection.or(is_outgrabbed.then_some(Denial::Clashed)) {
            Some(reason) => {
                // It fails if the hit has been withdrawn already.
                let _ = self.refuse((hit.shot, hit.target), reason, objects);
                false
            }
            None => self.verdicts.proposals.mark_read(hit.shot, hit.target),
        }
    }

    /// Tells the other peers of a reaction that this one has predicted.
    pub(crate) fn share_reaction(
        &mut self,
        cause: (ObjectId, Option<ShotId>),
        reaction: Reaction,
        round_trip: Duration,
        objects: &Objects,
    ) {
        let due = objects.tick() + self.config.rate.whole_ticks(round_trip / 2);
        self.verdicts.reactions.share(cause, reaction, due, objects, &mut self.out);
    }

    pub(crate) fn hold(&mut self, hit: &Hit<D>, time: Duration) -> Result<(), Error> {
        self.verdicts.proposals.hold(hit.shot, hit.target, time, self.config.rate)
    }

    pub(crate) fn refuse(
        &mut self,
        (shot, target): (ShotId, ObjectId),
        reason: Denial,
        objects: &Objects,
    ) -> Result<(), Error> {
        let verdict = self.verdicts.proposals.remove(shot, target)?;
        self.verdicts.withdraw(&verdict, reason, objects, &mut self.shots, &mut self.out);
        Ok(())
    }

    pub(crate) fn reflect(
        &mut self,
        hit: &Hit<D>,
        velocity: Vec2,
        objects: &Objects,
    ) -> Result<ShotId, Error> {
        let verdict = self.verdicts.proposals.get(hit.shot, hit.target)?;
        let id = self.trigger.reflect(verdict, velocity, objects, &mut self.shots)?;
        self.refuse((hit.shot, hit.target), Denial::Taken, objects)?;
        Ok(id)
    }

    pub(crate) fn catch(
        &mut self,
        shot: ShotId,
        by: ObjectId,
        objects: &Objects,
    ) -> Result<(), Error> {
        objects.get_own(by)?;
        let proposed = self.verdicts.proposals.get(shot, by).ok().map(|hit| hit.weapon);
        let weapon = proposed.or(self.shots.peek(shot).map(|shot| shot.spawn.weapon));
        let weapon = weapon.ok_or(Error::UnknownShot(shot))?;
        if !referee::can_be_caught(&self.config.weapons[&weapon]) {
            return Err(Error::NotRedirectable(weapon));
        }
        self.verdicts.give_way_to_catch((shot, by), objects, &mut self.shots, &mut self.out);
        let requests = &mut self.verdicts.requests;
        takes::catch(shot, by, objects, &mut self.shots, requests, &mut self.out);
        Ok(())
    }

    pub(crate) fn has_proposals(&self) -> bool {
        !self.verdicts.proposals.is_empty()
    }

    /// Why an own body in this life can take no hit now, if it cannot.
    pub(crate) fn objection(&self, body: ObjectId, life: u32, objects: &Objects) -> Option<Denial> {
        proposals::objection(body, life, objects)
    }

    /// Accepts the proposed hits that the game has read, not refused, and holds no longer than `now`.
    pub(crate) fn accept_read(&mut self, now: Tick) {
        self.verdicts.proposals.accept(now);
    }

    /// Confirms the oldest accepted hit that its target can still take, and denies those before it.
    pub(crate) fn confirm_next(&mut self, objects: &Objects) {
        while let Some(verdict) = self.verdicts.proposals.next_accepted(&self.verdicts.bids) {
            if self.verdicts.conclude(verdict, objects, &mut self.shots, &mut self.out) {
                return;
            }
        }
    }

    /// Sends all that this peer has accepted, before it leaves the match.
    pub(crate) fn wind_up(&mut self, objects: &Objects) {
        self.launch_unchecked(objects);
        let Self { shots, verdicts, out, .. } = self;
        let accepted = verdicts.proposals.remove_accepted(|_| true);
        for verdict in accepted.into_iter().chain(verdicts.proposals.remove_read(|_| true)) {
            verdicts.conclude(verdict, objects, shots, out);
        }
        if shots.of(objects.me()).len() > 0 {
            out.broadcast(Message::Abandon(self.stepped.into()));
        }
    }

    /// Denies the hits on a body whose life or ownership is about to end. Those that the game can
    /// still refuse stay open over a respawn, but must be concluded before the body is `Gone`.
    pub(crate) fn settle(&mut self, body: ObjectId, reason: Denial, objects: &Objects) {
        if reason == Denial::Gone {
            self.launch_unchecked(objects);
            for verdict in self.verdicts.proposals.remove_read(|target| target == body) {
                self.verdicts.conclude(verdict, objects, &mut self.shots, &mut self.out);
            }
        }
        let Self { shots, verdicts, out, .. } = self;
        verdicts.withdraw_unread(|hit, _| hit.target == body, reason, objects, shots, out);
        for verdict in verdicts.proposals.remove_accepted(|target| target == body) {
            verdicts.withdraw(&verdict, reason, objects, shots, out);
        }
    }

    /// Acts on a ruling from the journal. Only a swing's owner may rule on its clash. A peer that
    /// has not got a shot cannot tell who its referee is, so other rulings are taken on trust.
    pub(crate) fn ruled(
        &mut self,
        from: PeerId,
        ruling: Ruling,
        objects: &Objects,
    ) -> Result<(), Malformed> {
        if matches!(ruling, Ruling::Clash { shots, .. } if shots[0].peer != from) {
            return Err(Malformed);
        }
        self.verdicts.ruled(ruling, objects, &mut self.shots, &mut self.out);
        Ok(())
    }

    /// Acts on a verdict from the journal.
    pub(crate) fn confirmed(
        &mut self,
        verdict: Verdict<D>,
        objects: &Objects,
    ) -> Result<(), Malformed> {
        self.verdicts.confirmed(verdict, objects, &mut self.shots, &mut self.out)
    }

    /// Lets a departed peer's shots fly on. `heir` referees in its place.
    pub(crate) fn remove_peer(&mut self, peer: PeerId, heir: PeerId, objects: &Objects) {
        self.succession.remove_peer(peer, heir, objects, &mut self.shots);
        self.verdicts.requests.remove_peer(peer, heir);
        self.verdicts.predictions.give_up_on(peer, &mut self.out);
    }

    /// Forgets what no message can refer to any more.
    pub(crate) fn tidy(&mut self, objects: &Objects) {
        let now = objects.tick();
        let stale = now - self.config.rate.whole_ticks(self.config.timeout);
        self.shots.forget_old(now);
        self.trigger.cooldowns.forget_before(stale);
        self.target.forget_before(stale, objects.me(), &mut self.verdicts, &mut self.out);
        self.verdicts.forget_before(stale, now, &self.shots);
    }
}
