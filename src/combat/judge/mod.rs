//! This peer as a target: it admits other peers' shots, and finds their hits on its own bodies.
//!
//! A shooter-judged hit is checked in `claim`, a target-judged one is found in `screen` and asked
//! after in `queries`, and a blast is judged in `splash`. `path` holds a shooter's word against this
//! peer's own flight of the shot, and `cover` against its level.

mod admit;
mod claim;
mod cover;
mod path;
mod queries;
pub(super) mod screen;
pub(super) mod splash;

use std::collections::VecDeque;
use std::sync::Arc;

use super::message::{Blast, HitClaim, Message, Query, Steer, Take};
use super::outbox::Outbox;
use super::referee::Request;
use super::report::Denial;
use super::scene::Scene;
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use super::verdicts::Verdicts;
use crate::clock::Tick;
use crate::config::Config;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{Departure, Limit, PeerId, ShotId};
use admit::{Admission, MOST_SHOTS, Rejection};

pub(super) struct Target<D> {
    pub(super) admission: Admission,
    /// Follow-ups that wait for the level, with their sender and time of arrival.
    inbox: VecDeque<(PeerId, Tick, Message<D>)>,
    /// Queries wait until their shots have gone past on this screen, and blasts until they have got there.
    queries: Vec<(PeerId, Query)>,
    blasts: Vec<Blast>,
}

impl<D: Data> Target<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        let (inbox, queries, blasts) = Default::default();
        Self { admission: Admission::new(config), inbox, queries, blasts }
    }

    /// Whether more of a peer's messages wait than an honest one can cause.
    fn is_crowded_by(&self, peer: PeerId, verdicts: &Verdicts<D>) -> bool {
        if self.inbox.len() + self.queries.len() + verdicts.requests.len() < MOST_SHOTS {
            return false;
        }
        let follow_ups = self.inbox.iter().filter(|(sender, ..)| *sender == peer).count();
        let queries = self.queries.iter().filter(|(sender, _)| *sender == peer).count();
        follow_ups + queries + verdicts.requests.count_from(peer) >= MOST_SHOTS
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
        if shots.of(from).len() >= MOST_SHOTS || self.is_crowded_by(from, verdicts) {
            return Err(Departure::OverLimit(Limit::Projectiles));
        }
        let owns = |body| objects.get(body).is_some_and(|body| body.owner == from);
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
            Message::Catch { shot, by, picks_up } if owns(by) => {
                let take = Take { shot, by, reflected: None };
                let request = if picks_up { Request::PickUp(take) } else { Request::Take(take) };
                verdicts.requests.add(from, request, shots.peek(shot), objects.tick());
                verdicts.requests.rule(objects, shots, out);
            }
            Message::Bid(bid) if owns(bid.body) => {
                verdicts.requests.add(
                    from,
                    Request::Bid(bid),
                    shots.peek(bid.shot),
                    objects.tick(),
                );
            }
            // The body has changed hands since, or is gone.
            Message::Catch { .. } | Message::Bid(_) => {}
            Message::Blast(blast) => {
                let is_new = self.blasts.iter().all(|waiting| waiting.shot != blast.shot);
                if is_new && shots.peek(blast.shot).is_some_and(|shot| shot.referee == from) {
                    self.blasts.push(blast);
                }
            }
            Message::React(foreseen) => {
                verdicts.reactions.receive(from, *foreseen, objects, out)?
            }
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
        !self.inbox.is_empty() || !self.queries.is_empty() || !self.blasts.is_empty()
    }

    /// Acts on the shooters' word about what has become of their shots, and on the blasts that are due.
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
                Message::Redirect { number, .. }
                | Message::Steer(Steer { number, .. })
                | Message::End { number } => {
                    if let Some(shot) = shots.get(ShotId { peer, number }) {
                        self.change(shot, &message, scene);
                    }
                }
                _ => {}
            }
        }
        self.blasts.retain(|blast| {
            let Some(shot) = shots.get(blast.shot) else { return false };
            // Whether a body gets the direct hit or the splash depends on the answer to its bid.
            let waits = splash::is_early(shot, blast) || verdicts.bids.has_any_on(blast.shot);
            if !waits {
                splash::receive(shot, *blast, scene, out);
            }
            waits
        });
    }

    /// Makes a change that a shot's owner has made, if its weapon allows it.
    fn change(&mut self, shot: &mut TrackedShot<D>, message: &Message<D>, scene: &Scene<'_>) {
        match *message {
            Message::End { .. } => shot.remove(scene.objects),

            _ if !shot.state.is_open() => {}
            Message::Redirect { flight, .. } if shot.allows_push(&flight) => shot.redirect(flight),
            Message::Steer(steer) if shot.allows_steer(&steer) => {
                let flown = shot.replay(shot.flight.age, scene).filter(|_| shot.weapon.bounces > 0);
                let then = flown.take_while(|(_, flight)| flight.age <= steer.age).last();
                shot.steer(&steer, then.map_or(shot.flight, |(_, flight)| flight));
            }
            _ => self.admission.reject(shot.id, Rejection::Redirect),
        }
    }

    pub(super) fn answer_queries(
        &mut self,
        scene: &Scene<'_>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        self.queries
            .retain(|&(peer, query)| !queries::answer(peer, query, scene, shots, verdicts, out));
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
        self.blasts.retain(|blast| blast.tick.near(stale) >= stale);
    }
}
