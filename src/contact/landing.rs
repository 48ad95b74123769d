//! Who landed on whom. The upper body's owner claims it, and the lower body's owner agrees.
//!
//! Under lag each of two bodies can land on the other's past. Both owners then hold both claims,
//! and both let the earlier one count.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::live::PairKey;
use crate::clock::{MatchTime, ShortTick, Tick};
use crate::object::snapshot::Discontinuities;
use crate::object::{Entity, Objects};
use crate::values::{ObjectId, PeerId};

/// A claim is judged within this many ticks of its landing or never, and is then forgotten.
const MEMORY: i64 = 240;
/// Beyond the lag, a landing this few ticks after the opposite one is still its echo.
const MARGIN: i64 = 6;
/// The most claims of one peer that are judged in a tick. An honest peer has one for each body.
const MOST_WAITING: usize = 256;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LandingClaim {
    upper: ObjectId,
    lower: ObjectId,
    tick: ShortTick,
    /// How many ticks late the lower body was drawn, and how often it had teleported by then.
    view_delay: u8,
    teleports: u32,
}

pub(crate) enum LandingOutput {
    Claim(PeerId, LandingClaim),
    Agreed { upper: ObjectId, by: PeerId, lower: ObjectId, life: u32 },
}

#[derive(Default)]
pub(crate) struct Landings {
    /// When each own body has landed on each other body.
    made: VecDeque<(PairKey, Tick)>,
    /// The latest landing on each own body by each other, and until when it may have an echo.
    taken: BTreeMap<PairKey, (Tick, Tick)>,
    /// Claims wait for their tick, as this peer may yet make an earlier one.
    waiting: Vec<(PeerId, LandingClaim)>,
    pub(super) outputs: VecDeque<LandingOutput>,
}

impl Landings {
    pub(super) fn claim(&mut self, objects: &Objects, own: &Entity, on: &Entity) {
        let upper = own.id;
        let lower = on.id;
        let tick = objects.tick();
        self.made.push_back((PairKey { own: upper, other: lower }, tick));
        let view_delay = (MatchTime::from(tick) - on.seen.confirmed_time).ceil() as u8;
        let Discontinuities { teleports, life } = on.seen.drawn.snapshot.discontinuities;
        let claim = LandingClaim { upper, lower, tick: tick.into(), view_delay, teleports };
        self.outputs.push_back(match on.is_own() {
            true => LandingOutput::Agreed { upper, by: own.owner, lower, life },
            false => LandingOutput::Claim(on.owner, claim),
        });
    }

    pub(crate) fn receive(&mut self, from: PeerId, claim: LandingClaim, objects: &Objects) {
        let waiting = self.waiting.iter().filter(|(peer, _)| *peer == from).count();
        if waiting < MOST_WAITING
            && (claim.tick.near(objects.tick()) - objects.tick()).abs() < MEMORY
        {
            self.waiting.push((from, claim));
        }
    }

    /// Whether the other body has landed on the own one so lately that the picture may not show it.
    pub(super) fn was_just_landed_on(&self, key: PairKey, now: Tick) -> bool {
        self.taken.get(&key).is_some_and(|&(_, until)| now <= until)
    }

    /// Answers the claims of ticks that are over on this peer.
    pub(crate) fn judge(&mut self, objects: &Objects) {
        let now = objects.tick();
        while self.made.pop_front_if(|(_, tick)| now - *tick > 2 * MEMORY).is_some() {}
        self.taken.retain(|_, (tick, _)| now - *tick <= MEMORY);
        for (from, claim) in self.waiting.extract_if(.., |(_, claim)| claim.tick.near(now) < now) {
            let LandingClaim { upper, lower, .. } = claim;
            let tick = claim.tick.near(now);
            let key = PairKey { own: lower, other: upper };
            let (Ok(own), Some(other)) = (objects.get_own(lower), objects.get(upper)) else {
                continue;
            };
            let snapshot = &own.history.newest().snapshot;
            let is_sound = other.owner == from
                && snapshot.discontinuities.teleports == claim.teleports
                && snapshot.shape.stacks_on(&other.history.newest().snapshot.shape).is_some()
                && self.taken.get(&key).is_none_or(|&(last, _)| last < tick);
            if !is_sound {
                continue;
            }
            // Each owner sees the other's landing a view delay late, and its end as late again.
            let echo = 3 * i64::from(claim.view_delay) + MARGIN;
            self.taken.insert(key, (tick, tick + echo));
            let came_first = |&(pair, own): &(PairKey, Tick)| {
                pair == key && (own, lower) < (tick, upper) && tick - own <= echo
            };
            if !self.made.iter().any(came_first) {
                let life = snapshot.discontinuities.life;
                self.outputs.push_back(LandingOutput::Agreed { upper, by: from, lower, life });
            }
        }
    }

    pub(crate) fn next_output(&mut self) -> Option<LandingOutput> {
        self.outputs.pop_front()
    }
}
