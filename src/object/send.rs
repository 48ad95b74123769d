//! Which states go into a datagram.
//!
//! An object's newest keyframe is sent, or at least named, until a datagram that holds it is
//! acknowledged. A datagram with an entry for each such keyframe is *complete*: it also vouches for
//! every other object. When the entries do not fit, objects take turns, and each vouches for one.

use smallvec::SmallVec;

use super::Objects;
use super::delta::{self, Pacing};
use super::entity::Entity;
use super::feed::{Offer, Outbound, Preamble};
use super::track::Keyframe;
use crate::values::{Data, Error, ObjectId, PacketNumber, PeerId, Tick};

/// A shooter's state goes first for as long as its shot is repeated.
const SHOT_PRIORITY_TICKS: i64 = 6;

impl<S: Data> Objects<S> {
    pub(crate) fn set_priority(&mut self, id: ObjectId, priority: f32) -> Result<(), Error> {
        let (index, what) = (self.own_index(id)?, "a priority");
        if !priority.is_finite() {
            return Err(Error::NotFinite { what });
        } else if priority <= 0.0 {
            return Err(Error::NotPositive { what });
        }
        self.entities[index].outbound.iter_mut().for_each(|it| it.priority = priority);
        Ok(())
    }

    fn just_fired(&self, outbound: &Outbound) -> bool {
        outbound.fired.is_some_and(|tick| self.tick - tick < SHOT_PRIORITY_TICKS)
    }

    /// The keyframe that the peer in `slot` should have.
    fn offer<'a>(&self, entity: &'a Entity<S>, slot: usize) -> Option<(Offer, &'a Keyframe<S>)> {
        let (outbound, newest, config) =
            (entity.outbound.as_ref()?, entity.track.newest()?, &self.config);
        let cull = config.cull_distance.filter(|_| !self.leaving).zip(self.peers[slot].area);
        let is_far = |key: &Keyframe<S>, tick| {
            let rect = || key.predict(tick, config).own_rect(config.step);
            cull.is_some_and(|(most, area)| config.wrap.distance(area, rect()) > most)
        };
        if !is_far(newest, self.tick) || self.just_fired(outbound) {
            return Some((Offer { key: newest.tick, culled: false }, newest));
        }
        // A far peer keeps its copy for a second, unless it draws that near itself or takes it to be
        // at rest. A teleport always goes, as it may lead to where that peer has gone too.
        let theirs = outbound.sent[slot].offer.filter(|offer| offer.culled);
        let key = theirs.and_then(|offer| entity.track.exactly(offer.key)).filter(|theirs| {
            self.tick - theirs.tick < config.rate.0.into()
                && !theirs.frame.stance.still
                && theirs.frame.discontinuities == newest.frame.discontinuities
        });
        let key = key.filter(|key| is_far(key, key.tick)).unwrap_or(newest);
        Some((Offer { key: key.tick, culled: is_far(key, key.tick) }, key))
    }

    /// Whether the peer lacks a keyframe of the object, and whether it needs to be vouched for.
    fn needs(&self, entity: &Entity<S>, slot: usize) -> (bool, bool) {
        let Some(((offer, key), outbound)) = self.offer(entity, slot).zip(entity.outbound.as_ref())
        else {
            return (false, false);
        };
        (!outbound.sent[slot].has(offer), !offer.culled && !key.frame.stance.still)
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        let Some(slot) = self.slot(peer) else { return false };
        self.sending.iter().map(|&index| &self.entities[index]).any(|entity| {
            let (lacks, moves) = self.needs(entity, slot);
            // A peer that is leaving also waits for the changes that have no keyframe yet.
            let is_open = self.leaving && entity.history.newest().tick >= self.open_tick();
            lacks || is_open || (moves && self.peers[slot].feed.acked < self.tick)
        })
    }

    /// Appends states to `out` for as long as it stays within `end` bytes: `all`, or
    /// those of shooters.
    pub(crate) fn write_states(
        &mut self,
        peer: PeerId,
        number: PacketNumber,
        end: usize,
        all: bool,
        out: &mut Vec<u8>,
    ) -> Preamble {
        let Some(slot) = self.slot(peer) else { return Preamble(0) };
        let (start, mut written) = (out.len(), SmallVec::<[(usize, Offer); 16]>::new());
        let write = |index: usize, out: &mut Vec<u8>| {
            let (before, offer) = (out.len(), self.write_entry(&self.entities[index], slot, out));
            if out.len() > end {
                out.truncate(before);
                return None;
            }
            offer.map(|offer| (index, offer))
        };
        let needs = |index: usize| self.needs(&self.entities[index], slot);
        let mut lacking = self.sending.iter().filter(|&&index| needs(index).0);
        let complete = all
            && lacking
                .try_for_each(|&index| write(index, out).map(|it| written.push(it)))
                .is_some();
        if !complete {
            out.truncate(start);
            let waiting = self.sending.iter().filter(|&&index| needs(index) != (false, false));
            let mut turns =
                Vec::from_iter(waiting.map(|&index| (self.urgency(index, slot), index)));
            turns.retain(|&((is_shooter, _), _)| all || is_shooter);
            turns.sort_by(|(a, _), (b, _)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
            written = turns.into_iter().map_while(|(_, index)| write(index, out)).collect();
        }
        for (index, offer) in written {
            let Some(outbound) = &mut self.entities[index].outbound else { continue };
            let sent = &mut outbound.sent[slot];
            sent.last = self.tick;
            sent.note_sent(offer, number);
        }
        let complete = if complete { Preamble::COMPLETE } else { 0 };
        Preamble(complete | self.peers[slot].feed.dropped & Preamble::DROPPED)
    }

    /// Whether an object has just fired, and how long it has waited, weighed by its priority.
    fn urgency(&self, index: usize, slot: usize) -> (bool, f32) {
        self.entities[index].outbound.as_ref().map_or((false, 0.0), |it| {
            (self.just_fired(it), (self.tick - it.sent[slot].last) as f32 * it.priority)
        })
    }

    fn write_entry(&self, entity: &Entity<S>, slot: usize, out: &mut Vec<u8>) -> Option<Offer> {
        let ((offer, key), outbound) = (self.offer(entity, slot)?, entity.outbound.as_ref()?);
        let sent = &outbound.sent[slot];
        delta::write_id(out, entity.id, self.me);
        if !sent.is_due(offer) {
            delta::write_mention(out, self.tick - key.tick);
            return Some(offer);
        }
        let base = sent
            .baseline
            .and_then(|tick| entity.track.exactly(tick))
            .filter(|it| it.tick <= key.tick);
        // The receiver takes a rest to have lasted until the tick before the keyframe.
        let rested = outbound.rested_until.filter(|&tick| Some(tick) >= sent.baseline);
        let awake =
            rested.and_then(|tick| u8::try_from(key.tick - tick).ok()).filter(|&age| age > 1);
        delta::write(
            out,
            self.tick,
            key,
            base,
            Pacing { awake, culled: offer.culled },
            &self.config,
        );
        Some(offer)
    }

    /// Notes that a peer has the datagram `number`, which was sent in `tick`.
    pub(crate) fn delivered(&mut self, peer: PeerId, number: PacketNumber, tick: Tick) {
        let Some(slot) = self.slot(peer) else { return };
        self.peers[slot].feed.acked = self.peers[slot].feed.acked.max(tick);
        for &index in &self.sending {
            if let Entity { outbound: Some(outbound), track, .. } = &mut self.entities[index] {
                outbound.sent[slot].note_acked(number, tick, track);
            }
        }
    }

    /// Makes this tick's keyframes.
    pub(super) fn make_keyframes(&mut self) {
        for &index in &self.sending {
            let Entity { outbound, track, history, .. } = &mut self.entities[index];
            let sent = outbound.iter().flat_map(|outbound| &outbound.sent);
            let needed =
                sent.filter_map(|sent| sent.baseline.or(sent.offer.map(|offer| offer.key)));
            track.forget_before(needed.min().unwrap_or(self.tick));
            track.follow(history, self.tick, &self.config);
        }
    }
}
