//! Side agreement for each pair of bodies, and the blocking and pushing that follow from it.

mod collide;
mod exchange;
#[cfg(test)]
mod explore;
mod follow;
pub(crate) mod pair;
mod push;
pub(crate) mod report;
mod side;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::object::frame::Leaps;
use crate::object::lifecycle::Generation;
use crate::object::{Entity, Objects};
use crate::values::config::Config;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, PeerId};
use crate::values::time::Tick;
use exchange::Exchange;
use pair::{Number, Pair, Record, Suspension};
use report::{Change, Contact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub(crate) own: ObjectId,
    pub(crate) other: ObjectId,
}

impl Key {
    fn all_of(own: ObjectId) -> RangeInclusive<Self> {
        Self { own, other: ObjectId::FIRST }..=Self { own, other: ObjectId::LAST }
    }
}

#[derive(Debug)]
struct Live {
    pair: Pair,
    cause: Option<Suspension>,
    other_owner: PeerId,
    /// A teleport of either body, or a new owner, ends the contact.
    identity: (Leaps, Leaps, Generation),
    pushed: f32,
    limit: Option<f32>,
    /// The body's x before this tick's push, and the part of that push that counts to the limit.
    pending: Option<(f32, f32)>,
    /// Whether the body has collided in this tick.
    current: bool,
    /// Set while the contact waits for the picture to show the side that will be agreed.
    waiting_since: Option<Tick>,
}

impl Live {
    /// A contact that waits only blocks. It pushes nothing, so it needs no agreement yet.
    fn is_firm(&self) -> bool {
        self.waiting_since.is_none()
    }
}

pub(crate) struct Contacts {
    config: Arc<Config>,
    live: BTreeMap<Key, Live>,
    exchanges: BTreeMap<PeerId, Exchange>,
    /// Whether `live` may differ from what the exchanges list.
    unlisted: bool,
    next: Number,
    near: Vec<ObjectId>,
    pub(crate) changes: VecDeque<(Key, Change)>,
}

/// Whether two bodies block each other, suspension aside.
fn can_collide<S: Data>(objects: &Objects<S>, a: &Entity<S>, b: &Entity<S>) -> bool {
    a.id != b.id
        && a.seen.confirmed.frame.shape.collides(&b.seen.confirmed.frame.shape)
        && !objects.is_stalled(a.owner)
        && !objects.is_stalled(b.owner)
}

impl Contacts {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self {
            config,
            live: BTreeMap::new(),
            exchanges: BTreeMap::new(),
            unlisted: false,
            next: Number::default(),
            near: Vec::new(),
            changes: VecDeque::new(),
        }
    }

    pub(crate) fn add_peer(&mut self, peer: PeerId) {
        self.exchanges.insert(peer, Exchange::default());
    }

    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.exchanges.remove(&peer);
    }

    /// Ends the contacts of bodies that the game did not collide in the last tick.
    pub(crate) fn begin_tick(&mut self) {
        self.end_where(|_, live| !std::mem::take(&mut live.current));
    }

    /// Ends every contact, as when the rule changes.
    pub(crate) fn end_all(&mut self) {
        self.end_where(|_, _| true);
    }

    /// Ends the contacts of an object that is gone or has changed hands.
    pub(crate) fn end_for(&mut self, id: ObjectId) {
        self.end_where(|key, _| key.own == id || key.other == id);
    }

    fn end_where(&mut self, mut ends: impl FnMut(&Key, &mut Live) -> bool) {
        if !self.live.is_empty() {
            let ended = self.live.extract_if(.., |key, live| ends(key, live));
            self.changes.extend(ended.map(|(key, _)| (key, Change::Ended)));
            self.unlisted = true;
        }
    }

    fn end(&mut self, key: Key) {
        if self.live.remove(&key).is_some() {
            self.unlisted = true;
            self.changes.push_back((key, Change::Ended));
        }
    }

    fn theirs(&self, key: Key, owner: PeerId) -> Option<Record> {
        match self.exchanges.get(&owner) {
            Some(exchange) => exchange.theirs(key),
            None => self.live.get(&Key { own: key.other, other: key.own }).map(|l| l.pair.record),
        }
    }

    pub(crate) fn collides<S: Data>(&self, objects: &Objects<S>, a: ObjectId, b: ObjectId) -> bool {
        let solid =
            |own, other| self.live.get(&Key { own, other }).is_none_or(|l| l.pair.is_solid());
        let bodies = objects.get(a).zip(objects.get(b));
        bodies.is_some_and(|(a, b)| can_collide(objects, a, b)) && solid(a, b) && solid(b, a)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Contact> {
        self.live.iter().map(|(&key, live)| Contact {
            own: key.own,
            other: key.other,
            side: live.pair.record.side,
            their_side: self.theirs(key, live.other_owner).map(|record| record.side),
            suspended: live.cause,
            pushed: live.pushed,
            push_limit: live.limit,
        })
    }
}
