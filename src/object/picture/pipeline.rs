//! Where a body is drawn. In each tick it goes through these steps, in this order:
//!
//! 1. **The sample** (`sampling.rs`). Its history is read at the time that the view chooses. Beyond
//!    the newest state that is a guess.
//! 2. **The correction** (`correction.rs`). Any jump of the sample is held back, and closes smoothly.
//! 3. **The platform** (`riding.rs`). A rider is put on this picture of its platform.
//! 4. **The lead.** A predicted reaction (`reacting.rs`), or else anticipation
//!    (`contact/anticipation.rs`), draws it ahead of its states. Neither takes it into an own body.
//! 5. **The level** (`confinement.rs`). A guess, a correction or a lead stops at the level.
//!
//! `Session::tick` runs steps 1 to 4. Step 5 comes after the game has moved its own bodies, in
//! `Session::step_projectiles`, which is the call that has the level.
//!
//! Whatever moves a body in a later step moves its riders too. A body that has settled skips them all.

use std::iter::successors;

use glam::Vec2;

use super::drawing::Drawing;
use super::sampling::{Sampler, Times};
use super::seen::{Placed, Placement};
use super::{Picture, Rider, Stray, confinement};
use crate::clock::{MatchTime, Tick};
use crate::config::View;
use crate::level::LevelAt;
use crate::object::entity::Entity;
use crate::object::reference::HIGHEST_STACK;
use crate::object::store::Store;
use crate::values::{ObjectId, PeerId};

impl Picture {
    /// Steps 1 to 3, for every object.
    pub(in crate::object) fn place_all(&mut self, store: &mut Store) {
        self.riders.clear();
        self.has_leads = false;
        self.strays.clear();
        let now = store.tick;
        // After skipped ticks, as after a sleep, the last picture is nothing to go on from.
        let skipped_ticks = now - std::mem::replace(&mut self.placed_at, now) > 1;
        let own_time = MatchTime::from(now) - self.delay;
        let mut any_stale = false;
        // Neighbours in the list mostly have one owner, so its delay is looked up once for them.
        let mut owner = store.me;
        let mut delay = None;
        for entity in &mut store.entities {
            let is_settled = entity.seen.settled_revision == Some(entity.history.revision());
            if entity.is_own() {
                if is_settled && self.delay == 0.0 {
                    entity.seen.confirmed_time = now.into();
                    entity.seen.sample_time = own_time;
                    continue;
                }
                entity.seen.begin_tick();
                self.correct_own(entity);
                self.place_own(entity, now, own_time);
                if self.delay == 0.0 {
                    settle(entity);
                }
                continue;
            }

            if entity.owner != owner {
                owner = entity.owner;
                delay = self.interpolation_delay(owner);
            }
            let times = self.times(entity, store.me, delay);
            let shows_rest =
                |tick: Tick| times.confirmed >= tick.into() && times.drawn >= tick.into();
            if is_settled && shows_rest(entity.seen.sample_tick) {
                entity.seen.confirmed_time = times.confirmed;
                entity.seen.sample_time = times.drawn;
                continue;
            }
            entity.seen.begin_tick();
            self.place_remote(entity, times, skipped_ticks, &store.ids);
            any_stale |= entity.seen.stale;
            if entity.history.ends_at_rest() && shows_rest(entity.history.newest().tick) {
                settle(entity);
            }
        }
        if !self.riders.is_empty() {
            self.place_riders(store);
        }
        if any_stale {
            self.hide_stale(store);
        }
    }

    /// When to read an object that is not `me`'s own. `delay` is that of its owner.
    fn times(&self, entity: &Entity, me: PeerId, delay: Option<f64>) -> Times {
        let now = self.placed_at;
        let is_released = entity.owner == me;
        let handover = if is_released {
            Some((me, entity.history.newest().tick))
        } else {
            entity.previous_owner
        };
        let mut late = delay.unwrap_or(0.0);
        if let Some((_, tick)) = handover.filter(|&(giver, _)| giver == me) {
            // It waits where this peer left it, rather than going back in time.
            late = late.min((now - tick).max(0) as f64);
        }
        let confirmed = MatchTime::from(now) - late;
        let drawn = if self.view == View::Predicted {
            MatchTime::from(now) - self.delay
        } else {
            confirmed
        };
        Times {
            confirmed,
            drawn,
            may_guess: delay.is_some(),
            handed_over: handover.map(|(_, tick)| tick),
        }
    }

    /// Steps 1 and 2 for another peer's object. `existing` lists the objects that it could ride.
    fn place_remote(
        &mut self,
        entity: &mut Entity,
        times: Times,
        skipped_ticks: bool,
        existing: &[ObjectId],
    ) {
        let config = &*self.config;
        let sampler = Sampler {
            config,
            view: self.view,
            predictor: self.predictor.as_ref(),
            now: self.placed_at,
        };
        let was_in_sight = entity.is_drawn() && !entity.seen.stale && !skipped_ticks;
        let placement = sampler.sample(entity, times);
        sampler.correct(entity, &placement, times);
        let seen = &mut entity.seen;
        if !was_in_sight {
            seen.drop_correction(placement.placed.position);
        }
        seen.show(&placement, times.drawn, &config.wrap);

        let is_unsure = placement.is_guess() && !sampler.uses_predictor();
        if was_in_sight && (is_unsure || seen.correction.offset != Vec2::ZERO) {
            let real = if is_unsure { seen.confirmed.position } else { seen.sampled };
            self.strays.push(Stray { id: entity.id, real });
        }
        let perch = placement.perch.filter(|perch| existing.binary_search(&perch.platform).is_ok());
        entity.drawing.riding.begin(seen, perch, was_in_sight);
        if seen.rides {
            self.riders.push(Rider { platform: None, id: entity.id });
        } else {
            self.broad_phase.file(entity);
        }
    }

    /// Closes the correction that an own object came with when this peer took it over.
    fn correct_own(&self, entity: &mut Entity) {
        let snapshot = &entity.history.newest().snapshot;
        let step = snapshot.stride(&self.config);
        let correction = &mut entity.seen.correction;
        correction.note_step(step);
        if correction.offset != Vec2::ZERO {
            correction.advance(if snapshot.stance.still { Vec2::ZERO } else { step }, &self.config);
        }
    }

    /// Steps 1 and 2 for an own object, which only Move Sync draws at a `time` before `now`.
    fn place_own(&mut self, entity: &mut Entity, now: Tick, time: MatchTime) {
        let Entity { own: Some(own), history, seen, .. } = entity else { return };
        let newest = history.newest();
        seen.confirmed = Placed { position: *own, snapshot: newest.snapshot };
        seen.confirmed_time = now.into();
        let mut placement = Placement {
            placed: seen.confirmed,
            sample_time: time,
            sample_tick: newest.tick,
            extrapolated_ticks: 0.0,
            perch: None,
            is_open_ended: true,
            per_tick: Vec2::ZERO,
            may_run_out: false,
        };
        if self.delay > 0.0 {
            let moment = history.moment(time, self.config.step);
            placement.placed =
                Placed { position: moment.position, snapshot: moment.sample.snapshot };
            placement.sample_tick = moment.sample.tick;
        }
        let wrap = &self.config.wrap;
        if seen.read_revision.replace(history.revision()).is_none() {
            seen.correction.offset += wrap.shortest(seen.sampled - placement.placed.position);
        }
        seen.show(&placement, time, wrap);
        seen.footing = *own;
        self.broad_phase.file(entity);
    }

    /// Step 3: puts every rider on its platform, from the lowest of a stack upwards.
    fn place_riders(&mut self, store: &mut Store) {
        // Two that each ride the other would lift each other out of the picture.
        let under = |id: &ObjectId| store.get(*id)?.drawn_platform();
        let is_endless = |&id: &ObjectId| successors(Some(id), under).nth(HIGHEST_STACK).is_some();
        let endless: Vec<_> = self.riders.iter().map(|rider| rider.id).filter(is_endless).collect();
        for turn in 0..self.riders.len() {
            let Some(index) = store.index(self.riders[turn].id) else { continue };
            let rider = &store.entities[index];
            let platform = rider.drawn_platform().and_then(|id| store.get(id));
            let falls = platform.is_some_and(|platform| rider.has_lost_footing(platform));
            let Entity { id, drawing: Drawing { riding, .. }, seen, .. } =
                &mut store.entities[index];
            riding.perch.take_if(|_| falls || endless.contains(id));
            riding.step(seen, &self.config);
            self.riders[turn].platform = riding.perch.map(|perch| perch.platform);
        }
        self.riders.sort_unstable();
        for turn in 0..self.riders.len() {
            let Rider { platform, id: rider } = self.riders[turn];
            if !platform.and_then(|id| store.get(id)).is_some_and(|platform| platform.seen.rides) {
                self.place_rider(store, rider, platform);
            }
        }
    }

    fn place_rider(&mut self, store: &mut Store, rider: ObjectId, on: Option<ObjectId>) {
        let Some(index) = store.index(rider) else { return };
        let platform = on.and_then(|id| store.get(id)).map(|platform| platform.seen);
        let Entity { drawing: Drawing { riding, .. }, seen, .. } = &mut store.entities[index];
        riding.place(seen, platform.as_ref(), &self.config);
        self.moved_in_picture(store, index);
    }

    /// Brings the broad phase and an object's riders to where it is now drawn.
    pub(in crate::object) fn moved_in_picture(&mut self, store: &mut Store, index: usize) {
        self.broad_phase.file(&mut store.entities[index]);
        let on = Some(store.ids[index]);
        let mut turn = self.riders.partition_point(|rider| rider.platform < on);
        while let Some(&Rider { id: rider, .. }) =
            self.riders.get(turn).filter(|rider| rider.platform == on)
        {
            self.place_rider(store, rider, on);
            turn += 1;
        }
    }

    /// Whether `rider` is on `platform` or is held by it, directly or through others.
    pub(in crate::object) fn rides_on(
        &self,
        store: &Store,
        rider: &Entity,
        platform: ObjectId,
    ) -> bool {
        let under = |Entity { seen, .. }: &Entity| {
            seen.led_by.or(seen.confirmed.snapshot.ride.map(|ride| ride.platform))
        };
        let stack = successors(under(rider), |&id| under(store.get(id)?));
        stack.take(HIGHEST_STACK).any(|id| id == platform)
    }

    /// Places an own object again after the game has changed it.
    pub(in crate::object) fn refresh_own(&mut self, store: &mut Store, index: usize) {
        let time = MatchTime::from(store.open_tick()) - self.delay;
        self.place_own(&mut store.entities[index], store.tick, time);
        let platform = store.entities[index].drawn_platform().and_then(|id| store.get(id));
        let platform = platform.map(|platform| platform.seen);
        let seen = &mut store.entities[index].seen;
        if let Some(platform) = platform.filter(|platform| platform.teleported || seen.teleported) {
            seen.previous = seen.drawn.position - (platform.drawn.position - platform.previous);
            seen.teleported = true;
        }
        self.moved_in_picture(store, index);
    }

    /// Step 4: draws another peer's object this far from where its states put it, or back there.
    pub(in crate::object) fn set_lead(
        &mut self,
        store: &mut Store,
        id: ObjectId,
        lead: Option<Vec2>,
    ) {
        let Some(index) = store.index(id) else { return };
        self.has_leads = true;
        store.entities[index].seen.set_lead(lead, &self.config.wrap);
        self.moved_in_picture(store, index);
    }

    /// Step 5: keeps the bodies that are drawn away from their states out of the level.
    pub(in crate::object) fn keep_out_of(&mut self, store: &mut Store, level: LevelAt<'_>) {
        while let Some(Stray { id, real }) = self.strays.pop() {
            let Some(index) = store.index(id) else { continue };
            let seen = &mut store.entities[index].seen;
            if seen.rides {
                continue;
            }
            let real = self.config.wrap.nearest(real, seen.before_lead);
            let back = confinement::set_back(seen, real, level, self.config.step);
            if back != Vec2::ZERO {
                seen.correction.offset += back;
                // A lead has chosen where the body is drawn, and keeps it there if the level allows.
                if !seen.reacting {
                    seen.lead = seen.lead.map(|lead| lead - Vec2::X * back.x);
                }
                seen.move_to(seen.before_lead + back, &self.config.wrap);
                self.moved_in_picture(store, index);
            }
        }
        if self.has_leads {
            (0..store.entities.len()).for_each(|index| self.confine_lead(store, index, level));
        }
    }

    fn confine_lead(&mut self, store: &mut Store, index: usize, level: LevelAt<'_>) {
        let Entity { id, seen, .. } = &mut store.entities[index];
        let Some(lead) = seen.lead.filter(|&lead| lead != Vec2::ZERO) else { return };
        let step = self.config.step;
        let allowed = match self.reactions.get_mut(id).filter(|_| seen.reacting) {
            None => confinement::anticipated(seen, lead, level, step),
            Some(playback) => match confinement::reacting(seen, lead, playback, level, step) {
                None => return,
                // The level lies between the two paths, so the only way over is a jump.
                Some(_) if playback.is_due(store.tick) => {
                    seen.previous = seen.before_lead;
                    Vec2::ZERO
                }
                Some(allowed) => allowed,
            },
        };
        self.set_lead(store, store.ids[index], Some(allowed));
    }
}

/// Lets later ticks skip an object that has just been placed by its newest state, if it lies still.
fn settle(entity: &mut Entity) {
    let seen = &mut entity.seen;
    if entity.history.ends_at_rest()
        && seen.is_steady()
        && !seen.stale
        && seen.drawn.snapshot.ride.is_none()
    {
        seen.settled_revision = Some(entity.history.revision());
    }
}
