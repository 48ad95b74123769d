//! This peer as a target: it admits other peers' shots, and finds their hits on its own bodies.
//!
//! A shooter-judged hit is checked in `claim`, a target-judged one is found in `sweep` and held up
//! against third bodies in `occlusion`, and a blast is judged in `splash`.

mod admit;
mod claim;
mod occlusion;
pub(super) mod splash;
mod sweep;

use std::collections::VecDeque;
use std::sync::Arc;

use super::message::Message;
use super::outbox::Outbox;
use super::scene::Scene;
use super::shot::flight::Stop;
use super::shot::store::ShotStore;
use super::shot::tracked::TrackedShot;
use super::verdicts::Verdicts;
use crate::object::Objects;
use crate::values::{Config, Data, Departure, Limit, PeerId, ShotId, Tick};
use admit::{Admission, MOST_SHOTS};
use occlusion::Occlusion;
use sweep::Sweep;

pub(super) struct Target<D> {
    pub(super) admission: Admission,
    /// Follow-ups that wait for the level, with their sender and time of arrival.
    inbox: VecDeque<(PeerId, Tick, Message<D>)>,
    sweep: Sweep,
    occlusion: Occlusion,
}

impl<D: Data> Target<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        let (sweep, occlusion) = Default::default();
        Self { admission: Admission::new(config), inbox: VecDeque::new(), sweep, occlusion }
    }

    pub(super) fn receive<S: Data>(
        &mut self,
        from: PeerId,
        message: Message<D>,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Departure> {
        let crowded = self.inbox.len() >= MOST_SHOTS
            && self.inbox.iter().filter(|(sender, ..)| *sender == from).count() >= MOST_SHOTS;
        if shots.of(from).len() >= MOST_SHOTS || crowded {
            return Err(Departure::OverLimit(Limit::Projectiles));
        }
        let arrived = |shot: &mut _, out: &mut _| verdicts.shot_arrived(shot, objects, out);
        match message {
            Message::Spawn(spawn) => {
                self.admission.spawn(from, spawn, objects, shots, out, arrived)?
            }
            Message::Resume { next, flying } => {
                admit::resume(from, next, flying, objects, shots, out, arrived)?;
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

    /// Acts on the shooters' word about what has become of their shots, and on deferred hits.
    pub(super) fn follow_up<S: Data>(
        &mut self,
        scene: &Scene<'_, S>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        while let Some((peer, _, message)) = self.inbox.pop_front() {
            match message {
                Message::Claim(claim) => claim::receive(peer, &claim, scene, shots, verdicts, out),
                Message::Blast(blast) => {
                    if let Some(shot) = shots.get(ShotId { peer, number: blast.number }) {
                        splash::receive(shot, blast, scene, out);
                    }
                }
                Message::Redirect { number, flight } => {
                    if let Some(shot) = shots.get(ShotId { peer, number }) {
                        shot.redirect(flight);
                    }
                }
                _ => {}
            }
        }
        self.occlusion.retry(scene, shots, &mut verdicts.proposals, out);
    }

    /// Flies another peer's shot up to this tick, and gives what stopped it, if that was no body.
    pub(super) fn fly<S: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        scene: &Scene<'_, S>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Option<Stop> {
        let stop = self.sweep.fly(shot, scene);
        if let Some((body, hit)) = self.sweep.first_hit(shot, scene) {
            shot.state.stop();
            self.occlusion.check(shot, body, hit, scene, &mut verdicts.proposals, out);
        }
        stop
    }

    pub(super) fn remove_peer(&mut self, peer: PeerId) {
        self.inbox.retain(|(from, ..)| *from != peer);
    }

    pub(super) fn forget_before(&mut self, stale: Tick) {
        // Follow-ups only grow old in a game that never steps its projectiles.
        while self.inbox.pop_front_if(|(_, arrived, _)| *arrived < stale).is_some() {}
        self.admission.cooldowns.forget_before(stale);
    }
}
