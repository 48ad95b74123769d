//! What its contacts make of a body's step: blocking, pushing, and the push limit.

use std::time::Duration;

use glam::Vec2;

use super::ground::Ground;
use super::live::{PairKey, PendingPush, can_collide};
use super::pair::Suspension;
use super::push::{self, Meeting};
use super::report::{Allowed, ContactEvent};
use super::stack::Mover;
use super::{Contacts, gap};
use crate::config::Settings;
use crate::object::Objects;
use crate::values::{Error, ObjectId, PeerId};

impl Contacts {
    pub(crate) fn collide(
        &mut self,
        objects: &Objects,
        id: ObjectId,
        wanted: Vec2,
        settings: Settings,
        round_trip: impl Fn(PeerId) -> Duration,
    ) -> Result<Allowed, Error> {
        let own = objects.get_own(id)?;
        let step = self.config.step;
        let wanted = step.check("the step", wanted)?;
        self.anticipation.note_mover(id);
        let own_rect = own.seen.solid_rect(step);
        let mut near = objects.near(own_rect.union(own_rect.moved(wanted)));
        let mut allowed = Allowed::whole(wanted);
        if self.live.is_empty() && self.stacks.is_empty() && near.iter().all(|&other| other == id) {
            return Ok(allowed);
        }
        let found = near.len();
        let touched = self.live.range(PairKey::all_of(id)).map(|(key, _)| key.other);
        for other in touched.chain(self.stacks.others(id)) {
            if near[..found].binary_search(&other).is_err() {
                near.push(other);
            }
        }
        if own.seen.confirmed.snapshot.shape.standable.is_some() || !self.stacks.is_empty() {
            self.unlisted |= !self.stacks.is_empty();
            let Self { config, live, exchanges, landings, next, .. } = self;
            let mover = Mover { objects, own, wanted, rule: settings.rule, config, exchanges };
            let apart =
                near.iter().filter(|&&other| !live.contains_key(&PairKey { own: id, other }));
            (allowed.step, allowed.standing_on) = self.stacks.step(&mover, apart, next, landings);
            allowed.touching = self.stacks.others(id).next().is_some();
            self.unlisted |= allowed.touching;
        }
        let wanted = allowed.step;

        let speed = self.config.push_per_second();
        let most = speed * self.config.rate.dt();
        let mut excess = 0.0;
        let mut solid = 0;
        for &other in near.iter().filter(|&&other| other != id) {
            let key = PairKey { own: id, other };
            let other = if self.stacks.has(key) { None } else { objects.get(other) };
            let Some(other) = other.filter(|other| can_collide(objects, own, other)) else {
                self.end(key);
                continue;
            };
            let rect = self.config.wrap.nearest_rect(other.seen.solid_rect(step), own_rect.centre);
            let ground = Ground::of(objects, own, other).for_step(wanted, step);
            let meeting = Meeting {
                own: ground.own_rect(own, step),
                other: rect,
                step: wanted - ground.carry,
                slack: step.0,
            };
            let carry = ground.carry.x;
            let is_anticipated = self.anticipation.includes(other.id);
            if is_anticipated && meeting.level() {
                let walk = allowed.step.x - carry;
                let braked = gap::brake(objects, own, other, ground, walk, &self.config);
                if braked != walk {
                    allowed.step.x = carry + braked;
                }
            }
            let Some(agreed) = self.follow(own, other, ground, &meeting, settings.rule) else {
                continue;
            };
            let Some(live) = self.live.get_mut(&key) else { continue };
            allowed.touching = true;
            let side = live.side;
            let reach = || meeting.widths() + speed * round_trip(other.owner).as_secs_f32();
            // The limit never falls, so a contact that was within it stays within it.
            live.limit = settings.limits_push().then(|| reach().max(live.limit.unwrap_or(0.0)));
            // The picture of an anticipated body hides how deep it really is.
            let overlap = match is_anticipated {
                true => -gap::real_gap(objects, own, other, ground, side, Some(live), &self.config),
                false => meeting.depth(side),
            };
            let depth = if live.is_firm() { meeting.excess(side, overlap) } else { 0.0 };
            let counts = !agreed && depth != 0.0;
            if live.pair.is_solid() && counts && live.limit.is_some_and(|l| live.pushed + most > l)
            {
                live.pair.suspend();
                live.cause = Some(Suspension::PushLimit);
                self.changes.push_back((key, ContactEvent::Suspended(Suspension::PushLimit)));
            }
            live.counts_to_limit = live.pair.is_solid() && counts;
            if live.pair.is_solid() {
                let walk = allowed.step.x - carry;
                let shortened = meeting.block(side, walk);
                if shortened != walk {
                    allowed.step.x = carry + shortened;
                    allowed.blocked_by = Some(other.id);
                }
                excess += depth;
                solid += 1;
            }
        }

        allowed.push = push::push(own_rect, excess, solid, most, step.0);
        for (_, live) in self.live.range_mut(PairKey::all_of(id)) {
            let push = live.side.sign() * allowed.push;
            live.total_push += push.max(0.0);
            live.in_crowd = solid > 1;
            let shoves = live.counts_to_limit && push > 0.0;
            let unpushed = own_rect.centre.x + allowed.step.x;
            live.pending = shoves.then_some(PendingPush { unpushed, push: allowed.push });
        }
        allowed.step.x += allowed.push;
        Ok(allowed)
    }

    /// The body that `id` has been found to stand on in this tick.
    pub(crate) fn support(&self, id: ObjectId) -> Option<ObjectId> {
        if self.stacks.is_empty() { None } else { self.stacks.support(id) }
    }

    /// Counts as much of this tick's push as really moved the body, which is now at `x`.
    pub(crate) fn moved(&mut self, id: ObjectId, x: f32) {
        if self.live.is_empty() {
            return;
        }
        for (_, live) in self.live.range_mut(PairKey::all_of(id)) {
            if let Some(PendingPush { unpushed, push }) = live.pending.take() {
                let moved = self.config.wrap.shortest(Vec2::X * (x - unpushed)).x;
                live.pushed += (moved * push.signum()).clamp(0.0, push.abs());
            }
        }
    }
}
