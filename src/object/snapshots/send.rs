//! Which states go into a datagram.
//!
//! An object's newest keyframe is sent, or at least named, until a datagram that holds it is
//! acknowledged. A datagram with an entry for each such keyframe is *complete*: it also vouches for
//! every other object. When the entries do not fit, objects take turns, and each vouches for one.

use smallvec::SmallVec;

use super::Snapshots;
use super::delta::{self, Pacing};
use super::feed::{Delivery, Offer, Outbound, Preamble, Replica};
use super::track::{Keyframe, Track};
use crate::clock::Tick;
use crate::object::store::Store;
use crate::values::{Error, ObjectId, PacketNumber, PeerId};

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

type Needs<'a> = SmallVec<[Need<'a>; 4]>;

impl Outbound {
    fn just_fired(&self, now: Tick) -> bool {
        self.fired.is_some_and(|tick| now - tick < SHOT_PRIORITY_TICKS)
    }
}

impl Need<'_> {
    fn is_lacking(&self) -> bool {
        !self.sent.has(self.offer)
    }

    /// Whether the peer carries the object on only for the ticks that are vouched for.
    fn wants_vouching(&self) -> bool {
        !self.offer.culled && !self.key.snapshot.stance.still
    }
}

impl Snapshots {
    pub(in crate::object) fn set_priority(
        &mut self,
        store: &mut Store,
        id: ObjectId,
        priority: f32,
    ) -> Result<(), Error> {
        let index = store.own_index(id)?;
        let what = "a priority";
        if !priority.is_finite() {
            return Err(Error::NotFinite { what });
        } else if priority <= 0.0 {
            return Err(Error::NotPositive { what });
        }
        store.entities[index].replica.outbound.iter_mut().for_each(|it| it.priority = priority);
        Ok(())
    }

    /// What the peer in `slot` should have of each object that it may need to hear of.
    fn needs<'a>(&'a self, store: &'a Store, slot: usize) -> impl Iterator<Item = Need<'a>> {
        self.active.iter().filter_map(move |&index| {
            let outbound = store.entities[index].replica.outbound.as_ref()?;
            let (offer, key) =
                self.offer(store, &store.entities[index].replica.track, outbound, slot)?;
            Some(Need { index, offer, key, outbound, sent: &outbound.sent[slot] })
        })
    }

    fn offer<'a>(
        &self,
        store: &Store,
        track: &'a Track,
        outbound: &Outbound,
        slot: usize,
    ) -> Option<(Offer, &'a Keyframe)> {
        let newest = track.newest()?;
        let config = &store.config;
        let cull =
            if self.leaving { None } else { config.cull_distance.zip(self.peers[slot].area) };
        let is_far = |key: &Keyframe, tick| {
            let rect = || key.predict(tick, config).own_rect(config.step);
            cull.is_some_and(|(most, area)| config.wrap.distance(area, rect()) > most)
        };
        if !is_far(newest, store.tick) || outbound.just_fired(store.tick) {
            return Some((Offer { key: newest.tick, culled: false }, newest));
        }
        // A far peer keeps its copy for a second, unless it draws that near itself or takes it to be
        // at rest. A teleport always goes, as it may lead to where that peer has gone too.
        let theirs = outbound.sent[slot].offer.filter(|offer| offer.culled);
        let key = theirs.and_then(|offer| track.exactly(offer.key)).filter(|theirs| {
            store.tick - theirs.tick < config.rate.0.into()
                && !theirs.snapshot.stance.still
                && theirs.snapshot.discontinuities == newest.snapshot.discontinuities
        });
        let key = key.filter(|key| is_far(key, key.tick)).unwrap_or(newest);
        Some((Offer { key: key.tick, culled: is_far(key, key.tick) }, key))
    }

    pub(in crate::object) fn has_news(&self, store: &Store, peer: PeerId) -> bool {
        let Some(slot) = self.slot(peer) else { return false };
        // A peer that is leaving also waits for the changes that have no keyframe yet.
        let is_open =
            |&index: &usize| store.entities[index].history.newest().tick >= store.open_tick();
        let is_behind = self.peers[slot].feed.acked < store.tick;
        (self.leaving && self.sending.iter().any(is_open))
            || self
                .needs(store, slot)
                .any(|need| need.is_lacking() || (is_behind && need.wants_vouching()))
    }

    /// Appends states to `out` for as long as it stays within `end` bytes: `all`, or
    /// those of shooters.
    pub(in crate::object) fn write_states(
        &mut self,
        store: &mut Store,
        peer: PeerId,
        number: PacketNumber,
        end: usize,
        all: bool,
        out: &mut Vec<u8>,
    ) -> Preamble {
        let Some(slot) = self.slot(peer) else { return Preamble(0) };
        let start = out.len();
        let mut written = SmallVec::<[(usize, Offer); 16]>::new();
        let write = |need: &Need<'_>, out: &mut Vec<u8>| {
            let before = out.len();
            write_entry(store, need, out);
            let fits = out.len() <= end;
            out.truncate(if fits { out.len() } else { before });
            fits.then_some((need.index, need.offer))
        };
        let waiting =
            self.needs(store, slot).filter(|need| need.is_lacking() || need.wants_vouching());
        let mut waiting: Needs<'_> = waiting.collect();
        let mut lacking = waiting.iter().filter(|need| need.is_lacking());
        let complete = all
            && lacking.try_for_each(|need| write(need, out).map(|it| written.push(it))).is_some();
        if !complete {
            out.truncate(start);
            take_turns(&mut waiting, all, store.tick);
            written = waiting.iter().map_while(|need| write(need, out)).collect();
        }
        drop(waiting);
        for &(index, offer) in &written {
            let Some(outbound) = &mut store.entities[index].replica.outbound else { continue };
            let sent = &mut outbound.sent[slot];
            sent.last = store.tick;
            sent.note_sent(offer, number);
        }
        let complete = if complete { Preamble::COMPLETE } else { 0 };
        Preamble(complete | self.peers[slot].feed.dropped & Preamble::DROPPED)
    }

    /// Notes that a peer has the datagram `number`, which was sent in `tick`.
    pub(in crate::object) fn delivered(
        &mut self,
        store: &mut Store,
        peer: PeerId,
        number: PacketNumber,
        tick: Tick,
    ) {
        let Some(slot) = self.slot(peer) else { return };
        self.peers[slot].feed.acked = self.peers[slot].feed.acked.max(tick);
        for &index in &self.active {
            if let Replica { outbound: Some(outbound), track } = &mut store.entities[index].replica
            {
                outbound.sent[slot].note_acked(number, tick, track);
            }
        }
    }

    /// Makes this tick's keyframes, and lists the objects that a peer may need to hear of.
    pub(in crate::object) fn make_keyframes(&mut self, store: &mut Store) {
        self.active.clear();
        for &index in &self.sending {
            let entity = &mut store.entities[index];
            let history = &entity.history;
            let Replica { outbound: Some(outbound), track } = &mut entity.replica else { continue };
            if outbound.delivered_revision == Some(history.revision()) {
                continue;
            }
            let sent = outbound.sent.iter();
            let needed =
                sent.filter_map(|sent| sent.baseline.or(sent.offer.map(|offer| offer.key)));
            track.forget_before(needed.min().unwrap_or(store.tick));
            track.follow(history, store.tick, &store.config);

            let rests = history.ends_at_rest()
                && track.ends_at_rest()
                && history.newest().tick <= store.tick;
            let all_have = |key: &Keyframe| {
                outbound.sent.iter().all(|sent| sent.has(Offer { key: key.tick, culled: false }))
            };
            // With culling, what a peer should have changes as that peer moves.
            if rests && store.config.cull_distance.is_none() && track.newest().is_some_and(all_have)
            {
                outbound.delivered_revision = Some(history.revision());
            } else {
                self.active.push(index);
            }
        }
    }
}

/// Puts objects in the order of their turns: shooters first but for the shared turns, and then by
/// how long each has waited, weighed by its priority. Unless `all`, only shooters get one.
fn take_turns(turns: &mut Needs<'_>, all: bool, now: Tick) {
    let is_shooter = |need: &Need<'_>| need.outbound.just_fired(now);
    let wait = |need: &Need<'_>| (now - need.sent.last) as f32 * need.outbound.priority;
    turns.retain(|need| all || is_shooter(need));
    turns.sort_by(|a, b| is_shooter(b).cmp(&is_shooter(a)).then(wait(b).total_cmp(&wait(a))));
    let others = turns.partition_point(is_shooter)..turns.len();
    let places = (SHARED_TURN - 1..).step_by(SHARED_TURN);
    for (to, from) in places.zip(others).take_while(|(to, from)| to < from) {
        turns[to..=from].rotate_right(1);
    }
}

fn write_entry(store: &Store, need: &Need<'_>, out: &mut Vec<u8>) {
    let &Need { offer, key, outbound, sent, .. } = need;
    let entity = &store.entities[need.index];
    delta::write_id(out, entity.id, store.me);
    if !sent.is_due(offer) {
        return delta::write_mention(out, store.tick - key.tick);
    }
    let base = sent
        .baseline
        .and_then(|tick| entity.replica.track.exactly(tick))
        .filter(|it| it.tick <= key.tick);
    // The receiver takes a rest to have lasted until the tick before the keyframe.
    let rested = outbound.rested_until.filter(|&tick| Some(tick) >= sent.baseline);
    let awake = rested.and_then(|tick| u8::try_from(key.tick - tick).ok()).filter(|&age| age > 1);
    delta::write(out, store.tick, key, base, Pacing { awake, culled: offer.culled }, &store.config);
}
