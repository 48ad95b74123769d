//! Side agreement for each pair of bodies, and the blocking and pushing that follow from it.

mod exchange;
#[cfg(test)]
mod explore;
pub(crate) mod pair;
mod push;
pub(crate) mod report;
mod side;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use crate::object::frame::Leaps;
use crate::object::lifecycle::Generation;
use crate::object::{Entity, Objects};
use crate::values::codec::Malformed;
use crate::values::config::Config;
use crate::values::error::Error;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, PacketNumber, PeerId};
use crate::values::settings::{Rule, Settings};
use exchange::{Exchange, Listed};
use pair::{Number, Pair, Record, Suspension};
use push::Meeting;
use report::{Allowed, Change, Contact};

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

    pub(crate) fn collide<S: Data>(
        &mut self,
        objects: &Objects<S>,
        id: ObjectId,
        wanted: Vec2,
        settings: Settings,
        round_trip: impl Fn(PeerId) -> Duration,
    ) -> Result<Allowed, Error> {
        let (own, step) = (objects.get_own(id)?, self.config.step);
        let wanted = step.check("the step", wanted)?;
        let rect = |entity: &Entity<S>| {
            entity.seen.confirmed.frame.rect(entity.seen.confirmed.position, step)
        };
        let own_rect = rect(own);
        let mut near = std::mem::take(&mut self.near);
        objects.near(own_rect.union(own_rect.moved(wanted)), &mut near);
        let found = near.len();
        for (key, _) in self.live.range(Key::all_of(id)) {
            if near[..found].binary_search(&key.other).is_err() {
                near.push(key.other);
            }
        }

        let speed = self.config.push_per_second();
        let most = speed * self.config.rate.dt();
        let mut allowed = Allowed { step: wanted, push: 0.0, blocked_by: None, touching: false };
        let (mut excess, mut solid) = (0.0, 0);
        for &other in &near {
            let key = Key { own: id, other };
            let Some(other) = objects.get(other).filter(|other| can_collide(objects, own, other))
            else {
                self.end(key);
                continue;
            };
            let meeting =
                Meeting { own: own_rect, other: rect(other), step: wanted, slack: step.0 };
            let Some(agreed) = self.follow(own, other, &meeting, settings.rule) else { continue };
            let Some(live) = self.live.get_mut(&key) else { continue };
            allowed.touching = true;
            let side = live.pair.record.side;
            let reach = || meeting.widths() + speed * round_trip(other.owner).as_secs_f32();
            // The limit never falls, so a contact that was within it stays within it.
            live.limit = settings.limits_push().then(|| reach().max(live.limit.unwrap_or(0.0)));
            let counts = !agreed && meeting.excess(side) != 0.0;
            if live.pair.is_solid() && counts && live.limit.is_some_and(|l| live.pushed + most > l)
            {
                live.pair.suspend();
                live.cause = Some(Suspension::PushLimit);
                self.changes.push_back((key, Change::Suspended(Suspension::PushLimit)));
            }
            live.pending = (live.pair.is_solid() && counts).then_some((0.0, side.sign()));
            if live.pair.is_solid() {
                let shortened = meeting.block(side, allowed.step.x);
                if shortened != std::mem::replace(&mut allowed.step.x, shortened) {
                    allowed.blocked_by = Some(other.id);
                }
                excess += meeting.excess(side);
                solid += 1;
            }
        }
        self.near = near;

        allowed.push = push::push(own_rect, excess, solid, most, step.0);
        for (_, live) in self.live.range_mut(Key::all_of(id)) {
            let shoves = live.pending.filter(|&(_, way)| way * allowed.push > 0.0);
            live.pending = shoves.map(|_| (own_rect.centre.x + allowed.step.x, allowed.push));
        }
        allowed.step.x += allowed.push;
        Ok(allowed)
    }

    /// Begins, compares or ends the contact of two bodies. If they have one, it says whether the
    /// other owner is known to push the other way.
    fn follow<S>(
        &mut self,
        own: &Entity<S>,
        other: &Entity<S>,
        meeting: &Meeting,
        rule: Rule,
    ) -> Option<bool> {
        let (key, lower) = (Key { own: own.id, other: other.id }, own.id < other.id);
        let leaps = |entity: &Entity<S>| entity.seen.confirmed.frame.leaps;
        let identity = (leaps(own), leaps(other), other.generation);
        let drawn = side::as_drawn(meeting, lower);
        let ended = self.live.get(&key).map(|live| {
            // A solid contact keeps its side even if lag has carried the other body right through.
            let side = if live.pair.is_solid() { live.pair.record.side } else { drawn };
            live.identity != identity || !meeting.touches(side)
        });
        if ended == Some(true) {
            self.end(key);
        }
        if ended != Some(false) && !meeting.touches(drawn) {
            return None;
        }
        self.unlisted = true;
        let theirs = self.theirs(key, other.owner);
        let live = self.live.entry(key).or_insert_with(|| {
            let side = side::choose(rule, meeting, own, other, theirs, self.config.step);
            self.next = Number(self.next.0.wrapping_add(1));
            self.changes.push_back((key, Change::Began(side)));
            Live {
                pair: Pair::begin(self.next, side, lower),
                cause: None,
                other_owner: other.owner,
                identity,
                pushed: 0.0,
                limit: None,
                pending: None,
                current: true,
            }
        });
        live.current = true;
        if let Some(cause) = live.pair.compare(rule, theirs) {
            live.cause = Some(cause);
            self.changes.push_back((key, Change::Suspended(cause)));
        }
        Some(live.pair.is_agreed(theirs))
    }

    /// Counts as much of this tick's push as really moved the body, which is now at `x`.
    pub(crate) fn moved(&mut self, id: ObjectId, x: f32) {
        for (_, live) in self.live.range_mut(Key::all_of(id)) {
            if let Some((unpushed, push)) = live.pending.take() {
                live.pushed += ((x - unpushed) * push.signum()).clamp(0.0, push.abs());
            }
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

    /// Brings each peer's list of records up to date, before datagrams are filled.
    pub(crate) fn list(&mut self, rule: Rule) {
        if !std::mem::take(&mut self.unlisted) {
            return;
        }
        self.exchanges.values_mut().for_each(|exchange| exchange.current.clear());
        for (&Key { own, other }, live) in &self.live {
            let exchange = self.exchanges.get_mut(&live.other_owner);
            if let Some((exchange, record)) = exchange.zip(live.pair.announcement(rule)) {
                exchange.current.push(Listed { own, other, record });
            }
        }
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        self.exchanges.get(&peer).is_some_and(Exchange::has_news)
    }

    /// Appends the records for a peer, and says whether it is one that is known here.
    pub(crate) fn write(
        &mut self,
        peer: PeerId,
        datagram: PacketNumber,
        room: usize,
        out: &mut Vec<u8>,
    ) -> bool {
        let exchange = self.exchanges.get_mut(&peer);
        exchange.map(|exchange| exchange.write(datagram, room, out)).is_some()
    }

    pub(crate) fn delivered(&mut self, peer: PeerId, datagram: PacketNumber) {
        if let Some(exchange) = self.exchanges.get_mut(&peer) {
            exchange.delivered(datagram);
        }
    }

    pub(crate) fn read(
        &mut self,
        peer: PeerId,
        datagram: PacketNumber,
        input: &mut &[u8],
    ) -> Result<(), Malformed> {
        self.exchanges.get_mut(&peer).ok_or(Malformed)?.read(datagram, input)
    }
}
