//! Files the states that come out of a datagram.
//!
//! A receiver that has to drop a keyframe, because its spawn or handover has not arrived, counts
//! that in every datagram. A new count makes the sender start afresh.

use super::Objects;
use super::delta::{self, Delta};
use super::entity::Entity;
use super::feed::{Delivery, Preamble};
use super::state::Decoder;
use super::track::{Keyframe, Track};
use crate::values::{Config, Malformed, MatchTime, PeerId, Tick};

/// Keyframes are kept for this many ticks before the newest baseline, for datagrams that are late.
const LATE_TICKS: i64 = 30;

impl Entity {
    /// Files a keyframe, and says whether its baseline was here.
    #[inline]
    fn file(
        &mut self,
        delta: &Delta<'_>,
        decode: Decoder,
        config: &Config,
    ) -> Result<bool, Malformed> {
        let base = delta.base.map(|tick| self.track.exactly(tick));
        if self.track.exactly(delta.tick).is_some() {
            return Ok(true);
        } else if matches!(base, Some(None)) {
            self.track = Track::new();
            return Ok(false);
        }
        let key = delta.apply(base.flatten(), &self.history.newest().state, decode, config)?;
        if key.tick >= self.history.oldest().tick || key.frame.stance.still {
            self.history.rested_until(key.tick - i64::from(delta.pacing.awake.unwrap_or(1)));
            self.history.insert(key.sample(key.tick, config));
        }
        self.track.insert(key);
        self.track.forget_before(delta.base.unwrap_or_default() - LATE_TICKS);
        Ok(true)
    }

    /// Notes that the owner has vouched for the prediction of `tick`.
    #[inline]
    fn vouch(&mut self, tick: Tick, config: &Config) {
        let is_sound =
            |key: &&Keyframe| !key.frame.stance.still && Some(key.tick) >= self.track.named;
        if let Some(key) = self.track.at(tick).filter(is_sound) {
            self.history.insert(key.sample(tick, config));
        }
    }
}

impl Objects {
    /// Learns from a datagram's time of arrival how late a peer's objects must be drawn.
    pub(crate) fn time_arrival(&mut self, peer: PeerId, sent: Tick, interval: u8, now: MatchTime) {
        if let Some(slot) = self.slot(peer) {
            self.peers[slot].delay.observe(now - MatchTime::from(sent), interval);
        }
    }

    /// Files the states of a datagram that a peer sent in `tick`, and says whether all could be.
    pub(crate) fn read_states(
        &mut self,
        peer: PeerId,
        tick: Tick,
        newest: bool,
        preamble: Preamble,
        mut input: &[u8],
    ) -> Result<bool, Malformed> {
        let Some(slot) = self.slot(peer) else { return Ok(true) };
        let (owner, count) = (&mut self.peers[slot], preamble.0 & Preamble::DROPPED);
        owner.heard = if newest { tick } else { owner.heard };
        if newest && count != std::mem::replace(&mut owner.feed.their_dropped, count) {
            for outbound in self.entities.iter_mut().filter_map(|entity| entity.outbound.as_mut()) {
                outbound.sent[slot] = Delivery::default();
            }
        }
        let mut dropped = false;
        while !input.is_empty() {
            let (id, key, delta) = delta::read(&mut input, peer, tick)?;
            let Some(index) = self.index(id) else {
                dropped |= !self.was_spawned(id);
                continue;
            };
            let entity = &mut self.entities[index];
            if entity.despawned {
                continue;
            } else if entity.owner != peer
                || !delta
                    .as_ref()
                    .map_or(Ok(true), |it| entity.file(it, self.decode, &self.config))?
            {
                dropped = true;
                continue;
            }
            entity.track.named = entity.track.named.max(Some(key));
            if !delta.map_or(entity.history.newest().culled, |delta| delta.pacing.culled) {
                entity.vouch(tick, &self.config);
            } else if newest {
                entity.history.mark_culled();
            }
        }
        let complete = newest && preamble.0 & Preamble::COMPLETE != 0;
        if complete || self.config.cull_distance.is_some() {
            self.follow_owner(slot, complete.then_some(tick));
        }
        Ok(!dropped)
    }

    /// Carries the objects of the peer in `slot` on to a tick that it has vouched for, and notes
    /// where they are for culling.
    fn follow_owner(&mut self, slot: usize, vouched: Option<Tick>) {
        let (owner, config) = (&mut self.peers[slot], &*self.config);
        for &index in &owner.objects {
            let entity = &mut self.entities[index];
            let newest = entity.history.newest();
            if let Some(tick) =
                vouched.filter(|&tick| tick > newest.tick && !newest.culled && !entity.despawned)
            {
                entity.vouch(tick, config);
            }
            if let Some(area) = owner.area.as_mut().filter(|_| config.cull_distance.is_some()) {
                *area = area.union(entity.history.newest().frame.own_rect(config.step));
            }
        }
    }

    /// Makes a peer start afresh, as a state that it will take for delivered was dropped.
    pub(crate) fn note_dropped(&mut self, peer: PeerId) {
        if let Some(slot) = self.slot(peer) {
            let feed = &mut self.peers[slot].feed;
            feed.dropped = feed.dropped.wrapping_add(1);
        }
    }
}
