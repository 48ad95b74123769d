//! Bodies on top of each other: landing, standing and riding along.
//!
//! Each of two jumpers can find itself above the other's past. If both stood, both would climb for
//! ever, so these contacts go through the same agreement as sideways ones.

use std::collections::BTreeMap;

use glam::Vec2;

use super::exchange::RecordExchange;
use super::ground::Ground;
use super::landing::Landings;
use super::live::{Identity, PairKey, can_touch};
use super::pair::{ContactNumber, Face, Pair};
use crate::config::{Config, Rule};
use crate::object::{Entity, Objects};
use crate::values::{ObjectId, PeerId, PeerMap};

/// Feet this far below a top, as a share of the shorter body's height, still stand on it. The top
/// of another peer's body does not move as evenly as a floor.
const FOOTHOLD: f32 = 0.25;
/// A body that moves further than this in a tick, in default pixels, carries nobody along.
const LONGEST_CARRY: f32 = 256.0;

#[derive(Debug)]
struct Stacked {
    pair: Pair,
    other_owner: PeerId,
    identity: Identity,
    /// Where the other body was when this one last took a step.
    other_was: Vec2,
    /// Whether the body has collided in this tick, and whether it then stood on the other.
    current: bool,
    stands: bool,
    /// Whether it has stood on the other at all.
    landed: bool,
}

/// An own body that is about to take a step.
pub(super) struct Mover<'a> {
    pub(super) objects: &'a Objects,
    pub(super) own: &'a Entity,
    pub(super) wanted: Vec2,
    pub(super) rule: Rule,
    pub(super) config: &'a Config,
    pub(super) exchanges: &'a PeerMap<RecordExchange>,
}

/// That step and another body, relative to their ground, and with y turned so that it points up.
struct Approach {
    /// The part of the own body's step that is the ground's.
    carry: Vec2,
    /// From the other's centre to the own one before either moved in this tick.
    before: Vec2,
    own_step: Vec2,
    other_step: Vec2,
    /// How far apart the centres are when the boxes touch.
    reach: Vec2,
    foothold: f32,
    slack: f32,
}

impl Approach {
    fn after(&self) -> Vec2 {
        self.before + self.own_step - self.other_step
    }

    fn is_over(&self, apart: Vec2) -> bool {
        apart.x.abs() < self.reach.x - self.slack
    }

    fn overlaps(&self) -> bool {
        self.is_over(self.after()) && self.after().y.abs() < self.reach.y - self.slack
    }

    /// Which of the bodies comes down on the other in this tick, as the own one's side.
    fn landing(&self) -> Option<Face> {
        let (face, up) = if self.before.y > 0.0 { (Face::Above, 1.0) } else { (Face::Below, -1.0) };
        let before = up * self.before.y;
        let after = up * self.after().y;
        let crosses = before >= self.reach.y - self.foothold && after <= before.min(self.reach.y);
        (crosses && self.is_over(self.after())).then_some(face)
    }

    /// The step of a body that is on top, unless it jumps or walks off, or the level has parted them.
    fn carried_step(&self, landing: bool) -> Option<Vec2> {
        let gap = self.before.y - self.reach.y;
        let rise = self.other_step.y - gap;
        let jumps = self.own_step.y > rise.max(0.0);
        let stays = landing || (!jumps && gap.abs() <= self.foothold);
        // At the front edge it slips instead of being carried off, or it would land again at once.
        let carried = [if landing { 0.0 } else { self.other_step.x }, 0.0];
        let mut steps = carried.into_iter().map(|by| Vec2::new(self.own_step.x + by, rise));
        let step =
            steps.find(|&step| stays && self.is_over(self.before + step - self.other_step))?;
        Some(self.carry + step)
    }

    /// Whether a body that is under the other is still clearly so.
    fn stays_below(&self) -> bool {
        self.overlaps() && self.after().y < -self.reach.y / 2.0
    }
}

#[derive(Debug, Default)]
pub(super) struct Stacks(BTreeMap<PairKey, Stacked>);

impl Stacks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, key: PairKey) -> bool {
        self.0.contains_key(&key)
    }

    pub(super) fn is_suspended(&self, key: PairKey) -> bool {
        self.0.get(&key).is_some_and(|stacked| !stacked.pair.is_solid())
    }

    pub(super) fn others(&self, own: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.0.range(PairKey::all_of(own)).map(|(key, _)| key.other)
    }

    pub(super) fn support(&self, own: ObjectId) -> Option<ObjectId> {
        let mut stacked = self.0.range(PairKey::all_of(own));
        stacked.find(|(_, it)| it.current && it.stands).map(|(key, _)| key.other)
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (PairKey, PeerId, Pair)> {
        self.0.iter().map(|(&key, stacked)| (key, stacked.other_owner, stacked.pair))
    }

    /// Says whether any has ended.
    pub(super) fn end_where(&mut self, mut ends: impl FnMut(&PairKey, &mut bool) -> bool) -> bool {
        let before = self.0.len();
        self.0.retain(|key, stacked| !ends(key, &mut stacked.current));
        self.0.len() < before
    }

    /// The step that `others` leave a body, and the highest of them that it then stands on.
    pub(super) fn step<'a>(
        &mut self,
        mover: &Mover<'_>,
        others: impl Iterator<Item = &'a ObjectId>,
        next: &mut ContactNumber,
        landings: &mut Landings,
    ) -> (Vec2, Option<ObjectId>) {
        let mut best: Option<(Vec2, PairKey)> = None;
        for &other in others {
            let key = PairKey { own: mover.own.id, other };
            let stacked = self.0.remove(&key);
            let Some(other) = mover.objects.get(other) else { continue };
            let Some((stacked, carried)) = mover.follow(other, stacked, next, landings) else {
                continue;
            };
            // Rounding must not shift a body back and forth between two heads.
            let slack = mover.config.step.0;
            let higher = |carried: &Vec2| best.is_none_or(|(best, _)| carried.y > best.y + slack);
            best = carried.filter(higher).map(|carried| (carried, key)).or(best);
            self.0.insert(key, stacked);
        }
        let best = best.zip(mover.own.seen.confirmed.snapshot.shape.standable);
        let Some(((carried, key), up)) = best else { return (mover.wanted, None) };
        if let Some((stacked, other)) = self.0.get_mut(&key).zip(mover.objects.get(key.other)) {
            stacked.stands = true;
            if !std::mem::replace(&mut stacked.landed, true) {
                landings.claim(mover.objects, mover.own, other);
            }
        }
        (carried * Vec2::new(1.0, up.sign()), Some(key.other))
    }
}

impl Mover<'_> {
    fn approach(&self, other: &Entity, other_was: Vec2) -> Option<Approach> {
        let own = &self.own.seen.confirmed;
        let seen = &other.seen;
        let config = self.config;
        let flip = Vec2::new(1.0, own.snapshot.shape.stacks_on(&seen.drawn.snapshot.shape)?.sign());
        let sizes = [own.snapshot, seen.drawn.snapshot]
            .map(|snapshot| config.step.float(snapshot.shape.size));
        let ground = Ground::of(self.objects, self.own, other).for_step(self.wanted, config.step);
        let other_was = other_was + ground.step();
        Some(Approach {
            carry: ground.carry * flip,
            before: config.wrap.shortest(own.position + ground.carry - other_was) * flip,
            own_step: (self.wanted - ground.carry) * flip,
            other_step: config.wrap.shortest(seen.footing - other_was) * flip,
            reach: (sizes[0] + sizes[1]) / 2.0,
            foothold: sizes[0].y.min(sizes[1].y) * FOOTHOLD,
            slack: config.step.0,
        })
    }

    /// Begins, carries on or ends the contact with one body. It gives the step too, if that body
    /// bears the own one.
    fn follow(
        &self,
        other: &Entity,
        stacked: Option<Stacked>,
        next: &mut ContactNumber,
        landings: &Landings,
    ) -> Option<(Stacked, Option<Vec2>)> {
        let own = self.own;
        let identity = Identity::of(self.own, other);
        let key = PairKey { own: own.id, other: other.id };
        let stacked = stacked.filter(|stacked| stacked.identity == identity);
        let just_moved = other.seen.drawn.position - other.seen.previous;
        let other_was = stacked.as_ref().map_or(other.seen.footing - just_moved, |it| it.other_was);
        let approach = self.approach(other, other_was);
        let longest = self.config.step.pixels(LONGEST_CARRY);
        let approach = approach.filter(|it| {
            it.other_step.length() <= longest && can_touch(self.objects, own, other)
        })?;
        let will_ride =
            other.history.newest().snapshot.ride.is_some_and(|it| it.platform == own.id);
        let is_ridden = will_ride || self.objects.rides_on(other, own.id);

        let mut pair = match &stacked {
            Some(stacked) => stacked.pair,
            None if is_ridden => return None,
            None => Pair::begin(next.advance(), approach.landing()?, own.id < other.id),
        };
        let above = pair.record.side == Face::Above;
        let theirs = self.exchanges.get(other.owner).and_then(|exchange| exchange.theirs(key));
        pair.compare(self.rule, theirs);
        // A ring of three has no pair that clashes, and a stomp is over before its record arrives.
        let outrun = landings.was_just_landed_on(key, self.objects.tick());
        if above && pair.is_solid() && self.rule.is_cure() && (is_ridden || outrun) {
            pair.suspend();
        }

        let carried =
            if above && pair.is_solid() { approach.carried_step(stacked.is_none()) } else { None };
        let holds = match (pair.is_solid(), above) {
            (false, _) => approach.overlaps(),
            (true, true) => carried.is_some(),
            (true, false) => approach.stays_below() && !is_ridden,
        };
        let landed = stacked.is_some_and(|stacked| stacked.landed);
        let other_owner = other.owner;
        let other_was = other.seen.footing;
        let stacked = Stacked {
            pair,
            other_owner,
            identity,
            other_was,
            current: true,
            stands: false,
            landed,
        };
        holds.then_some((stacked, carried))
    }
}
