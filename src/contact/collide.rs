//! What its contacts make of a body's step: blocking, pushing, and the push limit.

use std::time::Duration;

use glam::Vec2;

use super::live::{PairKey, PendingPush};
use super::pair::Suspension;
use super::push::{self, Meeting};
use super::report::{Allowed, ContactEvent};
use super::{Contacts, can_collide};
use crate::object::{Entity, Objects};
use crate::values::{Data, Error, ObjectId, PeerId, Settings};

impl Contacts {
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
        let mut allowed = Allowed { step: wanted, push: 0.0, blocked_by: None, touching: false };
        if self.live.is_empty() && near.iter().all(|&other| other == id) {
            self.near = near;
            return Ok(allowed);
        }
        let found = near.len();
        for (key, _) in self.live.range(PairKey::all_of(id)) {
            if near[..found].binary_search(&key.other).is_err() {
                near.push(key.other);
            }
        }

        let speed = self.config.push_per_second();
        let most = speed * self.config.rate.dt();
        let (mut excess, mut solid) = (0.0, 0);
        for &other in near.iter().filter(|&&other| other != id) {
            let key = PairKey { own: id, other };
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
            let depth = if live.is_firm() { meeting.excess(side) } else { 0.0 };
            let counts = !agreed && depth != 0.0;
            if live.pair.is_solid() && counts && live.limit.is_some_and(|l| live.pushed + most > l)
            {
                live.pair.suspend();
                live.cause = Some(Suspension::PushLimit);
                self.changes.push_back((key, ContactEvent::Suspended(Suspension::PushLimit)));
            }
            live.counts_to_limit = live.pair.is_solid() && counts;
            if live.pair.is_solid() {
                let shortened = meeting.block(side, allowed.step.x);
                if shortened != std::mem::replace(&mut allowed.step.x, shortened) {
                    allowed.blocked_by = Some(other.id);
                }
                excess += depth;
                solid += 1;
            }
        }
        self.near = near;

        allowed.push = push::push(own_rect, excess, solid, most, step.0);
        for (_, live) in self.live.range_mut(PairKey::all_of(id)) {
            let shoves = live.counts_to_limit && live.pair.record.side.sign() * allowed.push > 0.0;
            let unpushed = own_rect.centre.x + allowed.step.x;
            live.pending = shoves.then_some(PendingPush { unpushed, push: allowed.push });
        }
        allowed.step.x += allowed.push;
        Ok(allowed)
    }

    /// Counts as much of this tick's push as really moved the body, which is now at `x`.
    pub(crate) fn moved(&mut self, id: ObjectId, x: f32) {
        for (_, live) in self.live.range_mut(PairKey::all_of(id)) {
            if let Some(PendingPush { unpushed, push }) = live.pending.take() {
                live.pushed += ((x - unpushed) * push.signum()).clamp(0.0, push.abs());
            }
        }
    }
}
