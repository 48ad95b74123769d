//! Which states go into a datagram, and filing those that come out of one.
//!
//! A state is sent until a datagram that holds it is acknowledged, as a delta against the last
//! acknowledged one. A receiver that has to drop a state (its spawn or handover has not arrived)
//! counts that in every datagram, and a new count makes the sender start afresh.

use super::Objects;
use super::delta::{self, Delta, OLDEST_BASELINE, Pacing};
use super::entity::Entity;
use super::feed::Delivery;
use super::history::Sample;
use crate::values::{Data, Malformed, MatchTime, PacketNumber, PeerId, Tick, take};

/// A shooter's state goes first for as long as its shot is repeated.
const SHOT_PRIORITY_TICKS: i64 = 6;

impl<S: Data> Objects<S> {
    fn just_fired(&self, entity: &Entity<S>) -> bool {
        let fired = entity.own.as_ref().and_then(|own| own.fired);
        fired.is_some_and(|tick| self.tick - tick < SHOT_PRIORITY_TICKS)
    }

    /// Whether an object in this state is beyond the cull distance of the peer in `slot`.
    fn is_far(&self, sample: &Sample<S>, slot: usize) -> bool {
        let cull = self.config.cull_distance.filter(|_| !self.leaving).zip(self.peers[slot].area);
        cull.is_some_and(|(most, area)| {
            self.config.wrap.distance(area, sample.frame.own_rect(self.config.step)) > most
        })
    }

    /// Whether even a far peer needs `sample`, given that it has `theirs`. It takes a body at rest to
    /// be where it is drawn, and a teleport may lead to where that peer has gone too.
    fn outdates(sample: &Sample<S>, theirs: &Sample<S>) -> bool {
        (theirs.frame.stance.still && !sample.frame.stance.still)
            || theirs.frame.discontinuities != sample.frame.discontinuities
    }

    /// The object's state, if the peer in `slot` should get it now.
    fn owed<'a>(&self, entity: &'a Entity<S>, slot: usize) -> Option<&'a Sample<S>> {
        let (own, sample) = (entity.own.as_ref()?, entity.history.at(self.tick)?);
        let sent = &own.sent[slot];
        // A state is held back only while the peer knows that its own copy is stale, and that copy
        // is far off too. The state that says so is repeated four times a second until it arrives.
        let culled = || {
            self.config.cull_distance?;
            let (last, patience) = (sent.last?, i64::from(self.config.rate.0));
            let theirs = entity.history.at(last)?;
            let is_lost = sent.acked < sent.culled_since && self.tick - last >= patience / 4;
            Some(
                self.tick - last < patience
                    && sent.culled_since.is_some()
                    && !is_lost
                    && !Self::outdates(sample, theirs)
                    && self.is_far(theirs, slot)
                    && self.is_far(sample, slot)
                    && !self.just_fired(entity),
            )
        };
        (Some(sample.tick) > sent.acked && culled() != Some(true)).then_some(sample)
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        self.slot(peer).is_some_and(|slot| self.all_own().any(|e| self.owed(e, slot).is_some()))
    }

    /// Appends states to `out` for as long as it stays within `end` bytes.
    pub(crate) fn write_states(
        &mut self,
        peer: PeerId,
        number: PacketNumber,
        end: usize,
        out: &mut Vec<u8>,
    ) {
        let Some(slot) = self.slot(peer) else { return };
        out.push(self.peers[slot].feed.dropped);
        let (count, cursor) = (self.own.len(), self.peers[slot].feed.cursor);
        for shooters in [true, false] {
            for place in (0..count).map(|turn| (cursor + turn) % count) {
                let index = self.own[place];
                if self.just_fired(&self.entities[index]) == shooters
                    && !self.write_state(index, slot, number, end, out)
                {
                    self.peers[slot].feed.cursor = place;
                    return;
                }
            }
        }
    }

    /// Returns false if the state is owed and does not fit.
    fn write_state(
        &mut self,
        index: usize,
        slot: usize,
        number: PacketNumber,
        end: usize,
        out: &mut Vec<u8>,
    ) -> bool {
        let (entity, tick) = (&self.entities[index], self.tick);
        let (Some(own), Some(sample)) = (&entity.own, self.owed(entity, slot)) else { return true };
        let acked = own.sent[slot].acked;
        let age =
            |of: Tick| (1..=OLDEST_BASELINE).contains(&(tick - of)).then(|| (tick - of) as u8);
        let base = acked.and_then(|acked| entity.history.at(acked).zip(age(acked)));
        let awake = own.rested_until.filter(|&rested| Some(rested) > acked).and_then(age);
        let start = out.len();
        let culled = self.is_far(sample, slot);
        let is_news = culled && base.is_none_or(|(base, _)| Self::outdates(sample, base));
        delta::write(out, entity.id, sample, base, Pacing { awake, culled });
        if out.len() > end {
            out.truncate(start);
            return false;
        }
        if let Some(own) = &mut self.entities[index].own {
            let sent = &mut own.sent[slot];
            sent.note_sent(number, tick);
            sent.culled_since =
                sent.culled_since.filter(|_| !is_news).or(Some(tick)).filter(|_| culled);
        }
        true
    }

    /// Notes that a peer has the datagram `number`, which was sent in `tick`.
    pub(crate) fn delivered(&mut self, peer: PeerId, number: PacketNumber, tick: Tick) {
        let Some(slot) = self.slot(peer) else { return };
        for &index in &self.own {
            let Some(own) = &mut self.entities[index].own else { continue };
            own.sent[slot].note_acked(number, tick);
        }
    }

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
        mut input: &[u8],
    ) -> Result<bool, Malformed> {
        let Some(slot) = self.slot(peer) else { return Ok(true) };
        let count = take(&mut input)?;
        self.peers[slot].heard = if newest { tick } else { self.peers[slot].heard };
        if newest && count != std::mem::replace(&mut self.peers[slot].feed.their_dropped, count) {
            for own in self.entities.iter_mut().filter_map(|entity| entity.own.as_mut()) {
                own.sent[slot] = Delivery::default();
            }
        }
        let mut dropped = false;
        while !input.is_empty() {
            let delta = Delta::read(&mut input)?;
            let Some(index) = self.index(delta.id) else {
                dropped |= !self.was_spawned(delta.id);
                continue;
            };
            let Entity { owner, history, despawned, .. } = &mut self.entities[index];
            if *despawned {
                continue;
            }
            let base = delta.base.map(|age| tick - i64::from(age));
            let base = base.map(|base| history.at(base).filter(|s| s.tick == base && s.baseline));
            if *owner != peer || matches!(base, Some(None)) {
                dropped = true;
                continue;
            }
            let (frame, state) = delta.apply(base.flatten(), &history.newest().state)?;
            if let Some(awake) = delta.pacing.awake {
                history.rested_until(tick - i64::from(awake));
            }
            let culled = delta.pacing.culled && !frame.stance.still;
            history.insert(Sample { tick, frame, state, baseline: true, culled });
            if let (Some(area), Some(_)) = (&mut self.peers[slot].area, self.config.cull_distance) {
                *area = area.union(frame.own_rect(self.config.step));
            }
        }
        Ok(!dropped)
    }

    /// Makes a peer start afresh, as a state that it will take for delivered was dropped.
    pub(crate) fn note_dropped(&mut self, peer: PeerId) {
        if let Some(slot) = self.slot(peer) {
            let feed = &mut self.peers[slot].feed;
            feed.dropped = feed.dropped.wrapping_add(1);
        }
    }
}
