//! Side agreement for each pair of bodies, and the blocking and pushing that follow from it.

mod anticipation;
mod collide;
mod exchange;
#[cfg(test)]
mod explore;
mod follow;
mod gap;
mod ground;
pub(crate) mod landing;
pub(crate) mod live;
pub(crate) mod pair;
mod push;
pub(crate) mod report;
mod side;
mod stack;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::codec::Malformed;
use crate::config::{Config, Rule};
use crate::object::Objects;
use crate::values::{ObjectId, PacketNumber, PeerId, PeerMap};
use anticipation::Anticipation;
use exchange::{Listed, RecordExchange};
use landing::Landings;
use live::{LiveContact, PairKey, can_collide};
use pair::{ContactNumber, SideRecord};
use stack::Stacks;

use report::{Contact, ContactEvent};

pub(crate) struct Contacts {
    config: Arc<Config>,
    live: BTreeMap<PairKey, LiveContact>,
    stacks: Stacks,
    pub(crate) landings: Landings,
    pub(crate) anticipation: Anticipation,
    exchanges: PeerMap<RecordExchange>,
    /// Whether `live` may differ from what the exchanges list.
    unlisted: bool,
    next: ContactNumber,
    pub(crate) changes: VecDeque<(PairKey, ContactEvent)>,
}

impl Contacts {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self {
            anticipation: Anticipation::new(config.anticipation),
            config,
            stacks: Stacks::default(),
            landings: Landings::default(),
            live: BTreeMap::new(),
            exchanges: PeerMap::new(),
            unlisted: false,
            next: ContactNumber::default(),
            changes: VecDeque::new(),
        }
    }

    pub(crate) fn add_peer(&mut self, peer: PeerId) {
        self.exchanges.insert(peer, RecordExchange::default());
    }

    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.exchanges.remove(peer);
    }

    /// Ends the contacts of bodies that the game did not collide in the last tick.
    pub(crate) fn begin_tick(&mut self) {
        if !self.live.is_empty() || !self.stacks.is_empty() {
            self.end_where(|_, current| !std::mem::take(current));
        }
    }

    /// Ends every contact, as when the rule changes.
    pub(crate) fn end_all(&mut self) {
        self.end_where(|_, _| true);
    }

    /// Ends the contacts of an object that is gone or has changed hands.
    pub(crate) fn end_for(&mut self, id: ObjectId) {
        self.end_where(|key, _| key.own == id || key.other == id);
    }

    /// `ends` is also told whether the body has collided in this tick.
    fn end_where(&mut self, mut ends: impl FnMut(&PairKey, &mut bool) -> bool) {
        self.unlisted |= !self.stacks.is_empty() && self.stacks.end_where(&mut ends);
        if !self.live.is_empty() {
            let ended = self.live.extract_if(.., |key, live| ends(key, &mut live.current));
            self.changes.extend(ended.map(|(key, _)| (key, ContactEvent::Ended)));
            self.unlisted = true;
        }
    }

    fn end(&mut self, key: PairKey) {
        if self.live.remove(&key).is_some() {
            self.unlisted = true;
            self.changes.push_back((key, ContactEvent::Ended));
        }
    }

    fn theirs(&self, key: PairKey, owner: PeerId) -> Option<SideRecord> {
        match self.exchanges.get(owner) {
            Some(exchange) => exchange.theirs(key),
            None => {
                self.live.get(&PairKey { own: key.other, other: key.own }).map(|l| l.pair.record)
            }
        }
    }

    /// Draws the bodies that are closing in on this peer's where they are now.
    pub(crate) fn anticipate(&mut self, objects: &mut Objects, rule: Rule) {
        self.anticipation.advance(objects, rule, &self.live, &self.stacks, &self.config);
    }

    pub(crate) fn collides(&self, objects: &Objects, a: ObjectId, b: ObjectId) -> bool {
        let solid =
            |own, other| self.live.get(&PairKey { own, other }).is_none_or(|l| l.pair.is_solid());
        let bodies = objects.get(a).zip(objects.get(b));
        let stacked = |own, other| self.stacks.has(PairKey { own, other });
        bodies.is_some_and(|(a, b)| can_collide(objects, a, b))
            && (solid(a, b) && solid(b, a) && !stacked(a, b) && !stacked(b, a))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Contact> {
        self.live.iter().map(|(&key, live)| Contact {
            own: key.own,
            other: key.other,
            side: live.side,
            their_side: self.theirs(key, live.other_owner).and_then(|record| record.side.side()),
            suspended: live.cause,
            pushed: live.pushed,
            push_limit: live.limit,
        })
    }

    /// Brings each peer's list of records up to date, before datagrams are filled.
    pub(crate) fn list(&mut self, rule: Rule) {
        if std::mem::take(&mut self.unlisted) {
            self.list_anew(rule);
        }
    }

    fn list_anew(&mut self, rule: Rule) {
        self.exchanges.values_mut().for_each(|exchange| exchange.current.clear());
        let firm = self.live.iter().filter(|(_, live)| live.is_firm());
        let pairs = firm.map(|(&key, live)| (key, live.other_owner, live.pair));
        for (PairKey { own, other }, owner, pair) in pairs.chain(self.stacks.pairs()) {
            let exchange = self.exchanges.get_mut(owner);
            if let Some((exchange, record)) = exchange.zip(pair.announcement(rule)) {
                exchange.current.push(Listed { own, other, record });
            }
        }
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        self.exchanges.get(peer).is_some_and(RecordExchange::has_news)
    }

    /// Appends the records for a peer, if it is known here, and says whether there are any.
    pub(crate) fn write(
        &mut self,
        peer: PeerId,
        datagram: PacketNumber,
        room: usize,
        out: &mut Vec<u8>,
    ) -> Option<bool> {
        let exchange = self.exchanges.get_mut(peer);
        exchange.map(|exchange| exchange.write(datagram, room, out))
    }

    pub(crate) fn delivered(&mut self, peer: PeerId, datagram: PacketNumber) {
        if let Some(exchange) = self.exchanges.get_mut(peer) {
            exchange.delivered(datagram);
        }
    }

    pub(crate) fn read(
        &mut self,
        peer: PeerId,
        datagram: PacketNumber,
        any: bool,
        input: &mut &[u8],
    ) -> Result<(), Malformed> {
        self.exchanges.get_mut(peer).ok_or(Malformed)?.read(datagram, any, input)
    }
}
