//! This peer as a target: it admits other peers' shots, and finds their hits on its own bodies.
//!
//! A shooter-judged hit is checked in `claim`, a target-judged one is found in `sweep` and held up
//! against third bodies in `occlusion`, and a blast is judged in `splash`. `path` holds a shooter's
//! word against this peer's own flight of the shot, and `cover` against its level.

mod admit;
mod claim;
mod cover;
mod occlusion;
mod path;
pub(super) mod splash;
mod sweep;

use std::collections::VecDeque;
use std::sync::Arc;

use super::meeting::{Evidence, meet};
use super::message::{Blast, HitClaim, Message, Query, Steer, Take};
use super::outbox::Outbox;
use super::report::Denial;
use super::scene::Scene;
use super::shot::flight::Stop;
use super::shot::state::Outcome;
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use super::verdicts::{Verdicts, takes};
use crate::clock::Tick;
use crate::config::Config;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{Departure, Limit, PeerId, ShotId};
use admit::{Admission, MOST_SHOTS, Rejection};
use occlusion::Occlusion;
use sweep::Sweep;

pub(super) struct Target<D> {
    pub(super) admission: Admission,
    /// Follow-ups that wait for the level, with their sender and time of arrival.
    inbox: VecDeque<(PeerId, Tick, Message<D>)>,
    /// Queries wait until their shots have been flown and their hits are no longer deferred.
    queries: Vec<(PeerId, Query)>,
    sweep: Sweep,
    occlusion: Occlusion,
}

impl<D: Data> Target<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        let (inbox, queries, sweep, occlusion) = Default::default();
        Self { admission: Admission::new(config), inbox, queries, sweep, occlusion }
    }

    pub(super) fn receive(
        &mut self,
        from: PeerId,
        message: Message<D>,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Departure> {
        let crowded = self.inbox.len() >= MOST_SHOTS
            && self.inbox.iter().filter(|(sender, ..)| *sender == from).count() >= MOST_SHOTS;
        if shots.of(from).len() >= MOST_SHOTS || crowded {
            return Err(Departure::OverLimit(Limit::Projectiles));
        }
        match message {
            Message::Spawn(spawn) => {
                self.admission.spawn(from, (spawn, None), objects, shots, verdicts, out)?;
            }
            Message::CustomSpawn(spawn, extras) => {
                self.admission.spawn(from, (spawn, Some(extras)), objects, shots, verdicts, out)?;
            }
            Message::Resume { next, shots: resumed } => {
                admit::resume(from, (next, resumed), objects, shots, verdicts, out)?;
            }
            Message::Catch { shot, by } => {
                let valid = objects.get(by).is_some_and(|body| body.owner == from);
                takes::rule(Take { shot, by, reflected: None }, valid, objects, shots, out);
            }
            Message::ViewDelays(delays) if delays.len() > Limit::Peers.max() => {
                return Err(Departure::Malformed);
            }
            Message::ViewDelays(delays) => shots.of(from).view_delays = delays.into(),
            Message::Deny { shot, target, reason } => {
                verdicts.denied(from, (shot, target), reason, objects, shots, out);
            }
            Message::Redirect { flight, .. } if !flight.is_sound() => {
                return Err(Departure::Malformed);
            }
            follow_up => self.inbox.push_back((from, objects.tick(), follow_up)),
        }
        Ok(())
    }

    pub(super) fn has_follow_ups(&self) -> bool {
        !self.inbox.is_empty() || !self.queries.is_empty()
    }

    /// Acts on the shooters' word about what has become of their shots, and on deferred hits.
    pub(super) fn follow_up(
        &mut self,
        scene: &Scene<'_>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        while let Some((peer, _, message)) = self.inbox.pop_front() {
            match message {
                Message::Claim(claim) => claim::receive(peer, &claim, scene, shots, verdicts, out),
                Message::Query(query) => self.queries.push((peer, query)),
                Message::Blast(Blast { number, .. })
                | Message::Redirect { number, .. }
                | Message::Steer(Steer { number, .. })
                | Message::End { number } => {
                    if let Some(shot) = shots.get(ShotId { peer, number }) {
                        self.change(shot, &message, scene, out);
                    }
                }
                _ => {}
            }
        }
        self.occlusion.retry(scene, shots, &mut verdicts.proposals, out);
    }

    /// Makes a change that a shot's owner has made, if its weapon allows it.
    fn change(
        &mut self,
        shot: &mut TrackedShot<D>,
        message: &Message<D>,
        scene: &Scene<'_>,
        out: &mut Outbox<D>,
    ) {
        match *message {
            Message::Blast(blast) => splash::receive(shot, blast, scene, out),
            Message::End { .. } => shot.remove(scene.objects),

            // It waits at a body, and so no longer follows its owner's flight.
            _ if shot.state.held_at().is_some() || !shot.state.is_open() => {}
            Message::Redirect { flight, .. } if shot.allows_push(&flight) => shot.redirect(flight),
            Message::Steer(steer) if shot.allows_steer(&steer) => {
                let flown = shot.replay(shot.flight.age, scene).filter(|_| shot.weapon.bounces > 0);
                let then = flown.take_while(|(_, flight)| flight.age <= steer.age).last();
                shot.steer(&steer, then.map_or(shot.flight, |(_, flight)| flight));
            }
            _ => self.admission.reject(shot.id, Rejection::Redirect),
        }
    }

    /// Flies another peer's shot up to this tick, and gives what stopped it, if that was no body.
    pub(super) fn fly(
        &mut self,
        shot: &mut TrackedShot<D>,
        scene: &Scene<'_>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Option<Stop> {
        let stop = self.sweep.fly(shot, scene);
        while shot.state.can_hit()
            && let Some((body, hit)) = self.sweep.first_hit(shot, scene)
        {
            shot.state.see(body.id, None);
            shot.state.pin(body.id, &body.history.at_or_oldest(hit.time.tick()).snapshot);
            let mut meeting = hit.touch.meeting(body.id);
            meeting.point = body.seen.drawn.position + meeting.offset;
            meet(shot, meeting, Evidence::Seen, scene.objects, out);
            self.occlusion.check(shot, body, hit, scene, &mut verdicts.proposals, out);
        }
        stop
    }

    /// Tells each shooter that asks about a hit which was not found here that it never will be.
    pub(super) fn answer_queries(
        &mut self,
        scene: &Scene<'_>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        let objects = scene.objects;
        self.queries.retain(|&(peer, Query { number, target, judge, age, point })| {
            let id = ShotId { peer, number };
            if self.occlusion.has_deferred(id, target) {
                return true;
            }
            let shot = shots.get(id).filter(|_| objects.get(target).is_some());
            let outcome = shot.as_ref().and_then(|shot| shot.state.outcome(target));
            if let Some(shot) =
                shot.filter(|_| outcome.is_none() && objects.get_own(target).is_ok())
            {
                shot.state.judge(target, Outcome::Missed);
            }
            let found = outcome == Some(Outcome::Struck)
                || (outcome.is_none() && verdicts.proposals.contains(id, target));
            if judge == objects.me() && !found {
                let point = scene.config.step.float(point);
                let reason = match shots.peek(id) {
                    Some(shot) if path::is_beyond_a_wall(shot, age, point, scene) => {
                        Denial::LevelsDiffer
                    }
                    _ => Denial::Missed,
                };
                verdicts.deny(id, target, reason, out);
            }
            false
        });
    }

    pub(super) fn remove_peer(&mut self, peer: PeerId) {
        self.inbox.retain(|(from, ..)| *from != peer);
    }

    /// Drops the follow-ups that have waited since before `stale`, as they do while a game runs no
    /// ticks. A shooter that asked this peer still gets its answer.
    pub(super) fn forget_before(
        &mut self,
        stale: Tick,
        me: PeerId,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        while let Some((peer, _, message)) = self.inbox.pop_front_if(|waiting| waiting.1 < stale) {
            if let Message::Claim(HitClaim { number, target, judge, .. })
            | Message::Query(Query { number, target, judge, .. }) = message
                && judge == me
            {
                verdicts.deny(ShotId { peer, number }, target, Denial::TooOld, out);
            }
        }
        self.admission.cooldowns.forget_before(stale);
    }
}
