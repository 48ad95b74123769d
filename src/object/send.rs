//! Which states go into a datagram.
//!
//! An object's newest keyframe is sent, or at least named, until a datagram that holds it is
//! acknowledged. A datagram with an entry for each such keyframe is *complete*: it also vouches for
//! every other object. When the entries do not fit, objects take turns, and each vouches for one.

use smallvec::SmallVec;

use super::Objects;
use super::delta::{self, Pacing};
use super::entity::Entity;
use super::feed::{Delivery, Offer, Outbound, Preamble};
use super::track::{Keyframe, Track};
use crate::values::{Error, ObjectId, PacketNumber, PeerId, Tick};

/// A shooter's state goes first for as long as its shot is repeated.
const SHOT_PRIORITY_TICKS: i64 = 6;
/// One turn in this many goes to another object, so that a crowd of shooters starves none.
const SHARED_TURN: usize = 4;

/// The keyframe of an own object that one peer should have, and what that peer has been sent.
struct Need<'a> {
    index: usize,
    offer: Offer,
    key: &'a Keyframe,
    outbound: &'a Outbound,
    sent: &'a Delivery,
}

impl Need<'_> {
    fn is_lacking(&self) -> bool {
        !self.sent.has(self.offer)
    }

    /// Whether the peer carries the object on only for the ticks that are vouched for.
    fn wants_vouching(&self) -> bool {
        !self.offer.culled && !self.key.frame.stance.still
    }
}

impl Objects {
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

    /// What the peer in `slot` should have of each object that this peer sends.
    fn needs(&self, slot: usize) -> impl Iterator<Item = Need<'_>> {
        self.sending.iter().filter_map(move |&index| {
            let outbound = self.entities[index].outbound.as_ref()?;
            let (offer, key) = self.offer(&self.entities[index].track, outbound, slot)?;
            Some(Need { index, offer, key, outbound, sent: &outbound.sent[slot] })
        })
    }

    #[inline]
    fn offer<'a>(
        &self,
        track: &'a Track,
        outbound: &Outbound,
        slot: usize,
    ) -> Option<(Offer, &'a Keyframe)> {
        let (newest, config) = (track.newest()?, &self.config);
        let cull = config.cull_distance.filter(|_| !self.leaving).zip(self.peers[slot].area);
        let is_far = |key: &Keyframe, tick| {
            let rect = || key.predict(tick, config).own_rect(config.step);
            cull.is_some_and(|(most, area)| config.wrap.distance(area, rect()) > most)
        };
        if !is_far(newest, self.tick) || self.just_fired(outbound) {
            return Some((Offer { key: newest.tick, culled: false }, newest));
        }
        // A far peer keeps its copy for a second, unless it draws that near itself or takes it to be
        // at rest. A teleport always goes, as it may lead to where that peer has gone too.
        let theirs = outbound.sent[slot].offer.filter(|offer| offer.culled);
        let key = theirs.and_then(|offer| track.exactly(offer.key)).filter(|theirs| {
            self.tick - theirs.tick < config.rate.0.into()
                && !theirs.frame.stance.still
                && theirs.frame.discontinuities == newest.frame.discontinuities
        });
        let key = key.filter(|key| is_far(key, key.tick)).unwrap_or(newest);
        Some((Offer { key: key.tick, culled: is_far(key, key.tick) }, key))
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        let Some(slot) = self.slot(peer) else { return false };
        // A peer that is leaving also waits for the changes that have no keyframe yet.
        let is_open =
            |&index: &usize| self.entities[index].history.newest().tick >= self.open_tick();
        let is_behind = self.peers[slot].feed.acked < self.tick;
        (self.leaving && self.sending.iter().any(is_open))
            || self
                .needs(slot)
                .any(|need| need.is_lacking() || (is_behind && need.wants_vouching()))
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
        let write = |need: &Need<'_>, out: &mut Vec<u8>| {
            let before = out.len();
            self.write_entry(need, out);
            let fits = out.len() <= end;
            out.truncate(if fits { out.len() } else { before });
            fits.then_some((need.index, need.offer))
        };
        let mut lacking = self.needs(slot).filter(Need::is_lacking);
        let complete = all
            && lacking.try_for_each(|need| write(&need, out).map(|it| written.push(it))).is_some();
        if !complete {
            out.truncate(start);
            written = self.turns(slot, all).iter().map_while(|need| write(need, out)).collect();
        }
        drop(lacking);
        for &(index, offer) in &written {
            let Some(outbound) = &mut self.entities[index].outbound else { continue };
            let sent = &mut outbound.sent[slot];
            sent.last = self.tick;
            sent.note_sent(offer, number);
        }
        let complete = if complete { Preamble::COMPLETE } else { 0 };
        Preamble(complete | self.peers[slot].feed.dropped & Preamble::DROPPED)
    }

    /// The order in which objects take turns: shooters first but for the shared turns, and then by
    /// how long each has waited, weighed by its priority. Unless `all`, only shooters get one.
    #[cold]
    fn turns(&self, slot: usize, all: bool) -> Vec<Need<'_>> {
        let is_shooter = |need: &Need<'_>| self.just_fired(need.outbound);
        let wait = |need: &Need<'_>| (self.tick - need.sent.last) as f32 * need.outbound.priority;
        let waiting = self.needs(slot).filter(|need| need.is_lacking() || need.wants_vouching());
        let mut turns = Vec::from_iter(waiting.filter(|need| all || is_shooter(need)));
        turns.sort_by(|a, b| is_shooter(b).cmp(&is_shooter(a)).then(wait(b).total_cmp(&wait(a))));
        let others = turns.partition_point(is_shooter)..turns.len();
        let places = (SHARED_TURN - 1..).step_by(SHARED_TURN);
        for (to, from) in places.zip(others).take_while(|(to, from)| to < from) {
            turns[to..=from].rotate_right(1);
        }
        turns
    }

    fn write_entry(&self, need: &Need<'_>, out: &mut Vec<u8>) {
        let (&Need { offer, key, outbound, sent, .. }, entity) = (need, &self.entities[need.index]);
        delta::write_id(out, entity.id, self.me);
        if !sent.is_due(offer) {
            return delta::write_mention(out, self.tick - key.tick);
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
