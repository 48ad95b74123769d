//! Files the states that come out of a datagram.
//!
//! A keyframe's motion counts from its own tick. Anything else that it changes, such as the state or
//! the pose, shows from the tick of the first datagram that tells of it. The changes of one tick may
//! reach a peer in keyframes of different ticks, and so they still show together.
//!
//! A receiver that has to drop a keyframe, because its spawn or handover has not arrived, counts
//! that in every datagram. A new count makes the sender start afresh.

use super::Snapshots;
use super::delta::{self, Delta};
use super::feed::{Delivery, Preamble};
use super::track::{Keyframe, Track};
use crate::clock::Tick;
use crate::codec::Malformed;
use crate::config::Config;
use crate::object::entity::Entity;
use crate::object::state::Decoder;
use crate::object::store::Store;
use crate::values::PeerId;

/// Keyframes are kept for this many ticks before the newest baseline, for datagrams that are late.
const LATE_TICKS: i64 = 30;

impl Entity {
    /// Files a keyframe, and says whether its baseline was here.
    fn file(
        &mut self,
        delta: &Delta<'_>,
        decode: Decoder,
        config: &Config,
    ) -> Result<bool, Malformed> {
        let base = delta.base.map(|tick| self.replica.track.exactly(tick));
        if self.replica.track.exactly(delta.tick).is_some() {
            return Ok(true);
        } else if matches!(base, Some(None)) {
            self.replica.track = Track::new();
            return Ok(false);
        }
        let key = delta.apply(base.flatten(), &self.history.newest().state, decode, config)?;
        if self.history.reaches(key.tick) || key.snapshot.stance.still {
            self.history.rested_until(key.tick - i64::from(delta.pacing.awake.unwrap_or(1)));
            if delta.pacing.culled || !self.is_changed_by(&key, key.tick) {
                self.history.insert(key.sample(key.tick, config));
            }
        }
        self.replica.track.insert(key);
        self.replica.track.forget_before(delta.base.unwrap_or_default() - LATE_TICKS);
        Ok(true)
    }

    /// Whether a keyframe changes more than the motion that the history has for `tick`.
    fn is_changed_by(&self, key: &Keyframe, tick: Tick) -> bool {
        let known = self.history.at_or_oldest(tick);
        let mut snapshot = key.snapshot;
        snapshot.stance.still = known.snapshot.stance.still;
        !snapshot.is_same_but_for_motion(&known.snapshot) || !key.has_state_of(known)
    }

    /// Shows what the keyframe of the tick `named` changes, from the `tick` of a datagram that names it.
    fn show_changes(&mut self, named: Tick, tick: Tick, config: &Config) {
        if let Some(key) = self.replica.track.exactly(named)
            && self.history.reaches(tick)
            && self.is_changed_by(key, tick)
        {
            self.history.insert(key.sample(tick, config));
        }
    }

    /// Notes that the owner has vouched for the prediction of `tick`.
    fn vouch(&mut self, tick: Tick, config: &Config) {
        let is_sound = |key: &&Keyframe| {
            !key.snapshot.stance.still && Some(key.tick) >= self.replica.track.named
        };
        if let Some(key) = self.replica.track.at(tick).filter(is_sound) {
            self.history.insert(key.sample(tick, config));
        }
    }
}

impl Snapshots {
    /// Files the states of a datagram that a peer sent in `tick`, and says whether all could be.
    pub(in crate::object) fn read_states(
        &mut self,
        store: &mut Store,
        peer: PeerId,
        tick: Tick,
        newest: bool,
        preamble: Preamble,
        mut input: &[u8],
    ) -> Result<bool, Malformed> {
        let Some(slot) = self.slot(peer) else { return Ok(true) };
        let owner = &mut self.peers[slot];
        let count = preamble.0 & Preamble::DROPPED;
        if newest && count != std::mem::replace(&mut owner.feed.their_dropped, count) {
            self.edit_deliveries(store, |sent| sent[slot] = Delivery::default());
        }
        let mut dropped = false;
        while !input.is_empty() {
            let (id, key, delta) = delta::read(&mut input, peer, tick)?;
            let Some(index) = store.index(id) else {
                dropped |= !store.was_spawned(id);
                continue;
            };
            let entity = &mut store.entities[index];
            if entity.despawned {
                continue;
            } else if entity.owner != peer
                || !delta
                    .as_ref()
                    .map_or(Ok(true), |it| entity.file(it, store.decode, &store.config))?
            {
                dropped = true;
                continue;
            }
            entity.replica.track.named = entity.replica.track.named.max(Some(key));
            if !delta.map_or(entity.history.newest().culled, |delta| delta.pacing.culled) {
                entity.show_changes(key, tick, &store.config);
                entity.vouch(tick, &store.config);
            } else if newest {
                entity.history.mark_culled();
            }
        }
        let complete = newest && preamble.0 & Preamble::COMPLETE != 0;
        if complete || store.config.cull_distance.is_some() {
            self.follow_owner(store, slot, complete.then_some(tick));
        }
        Ok(!dropped)
    }

    /// Carries the objects of the peer in `slot` on to a tick that it has vouched for, and notes
    /// where they are for culling.
    fn follow_owner(&mut self, store: &mut Store, slot: usize, vouched: Option<Tick>) {
        let owner = &mut self.peers[slot];
        let config = &*store.config;
        for &index in &owner.objects {
            let entity = &mut store.entities[index];
            if entity.replica.track.ends_at_rest() && config.cull_distance.is_none() {
                continue;
            }
            let newest = entity.history.newest();
            if let Some(tick) =
                vouched.filter(|&tick| tick > newest.tick && !newest.culled && !entity.despawned)
            {
                entity.vouch(tick, config);
            }
            if let Some(area) = &mut owner.area
                && config.cull_distance.is_some()
            {
                *area = area.union(entity.history.newest().snapshot.own_rect(config.step));
            }
        }
    }

    /// Makes a peer start afresh, as a state that it will take for delivered was dropped.
    pub(in crate::object) fn note_dropped(&mut self, peer: PeerId) {
        if let Some(slot) = self.slot(peer) {
            let feed = &mut self.peers[slot].feed;
            feed.dropped = feed.dropped.wrapping_add(1);
        }
    }
}
