//! Where a body is drawn. In each tick it goes through these steps, in this order:
//!
//! 1. **The sample.** Its history is read at the time that the view chooses. Beyond the newest state
//!    that is a guess, which slows as the body does, and is taken back once it has run out.
//! 2. **The correction.** What is left of earlier jumps of the sample is added, and decays.
//! 3. **The platform.** A rider is put on this picture of its platform, and glides on and off.
//! 4. **The lead.** A predicted reaction or anticipation, never both, shifts it ahead of its states.
//! 5. **The level.** A lead or a spent guess that would be inside the level is taken back.
//!
//! Whatever moves a body in a later step moves its riders too. A body that has settled skips them all.

use std::iter::successors;

use glam::Vec2;

use super::drawing::Drawing;
use super::extrapolation::{LONGEST_EXTRAPOLATION, LONGEST_PREDICTION, extrapolate};
use super::seen::{Placed, Placement};
use super::{Picture, Rider};
use crate::clock::{MatchTime, Tick};
use crate::config::View;
use crate::level::LevelAt;
use crate::object::entity::Entity;
use crate::object::store::Store;
use crate::values::ObjectId;

/// The share of a correction that is blended away per second.
const BLEND_RATE: f32 = 20.0;
/// The most riders on top of each other. A higher one is drawn where its own states put it.
const HIGHEST_STACK: usize = 16;

/// The moments at which another peer's object is read in one tick.
#[derive(Clone, Copy)]
struct Times {
    /// What its states have usually arrived for. Contacts go by this in every view.
    confirmed: MatchTime,
    drawn: MatchTime,
    /// Not until the owner has been heard. A joiner has only the welcome's state before that, which
    /// is too old to guess from.
    may_guess: bool,
}

impl Picture {
    /// Steps 1 to 3, for every object.
    pub(in crate::object) fn place_all(&mut self, store: &mut Store) {
        self.riders.clear();
        self.has_shifts = false;
        self.has_overruns = false;
        let now = store.tick;
        let own_time = MatchTime::from(now) - self.delay;
        let keep = (1.0 - BLEND_RATE * self.config.rate.dt()).max(0.0);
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
                entity.seen.begin_tick(keep, self.config.step);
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
            let given_away = match entity.previous_owner {
                Some((peer, tick)) if peer == store.me => Some(tick),
                _ => None,
            };
            let times = self.times(now, delay, given_away);
            let shows_rest =
                |tick: Tick| times.confirmed >= tick.into() && times.drawn >= tick.into();
            if is_settled && shows_rest(entity.seen.sample_tick) {
                entity.seen.confirmed_time = times.confirmed;
                entity.seen.sample_time = times.drawn;
                continue;
            }
            entity.seen.begin_tick(keep, self.config.step);
            self.place_remote(entity, times, keep, &store.ids);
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

    /// `delay` is that of the object's owner, and `given_away` the last tick in which it was this peer's.
    fn times(&self, now: Tick, delay: Option<f64>, given_away: Option<Tick>) -> Times {
        let mut late = delay.unwrap_or(0.0);
        if let Some(tick) = given_away {
            // It waits where this peer left it, rather than going back in time.
            late = late.min((now - tick).max(0) as f64);
        }
        let confirmed = MatchTime::from(now) - late;
        let drawn = if self.view == View::Predicted {
            MatchTime::from(now) - self.delay
        } else {
            confirmed
        };
        Times { confirmed, drawn, may_guess: delay.is_some() }
    }

    /// Steps 1 and 2 for another peer's object. `existing` lists the objects that it could ride.
    fn place_remote(
        &mut self,
        entity: &mut Entity,
        times: Times,
        keep: f32,
        existing: &[ObjectId],
    ) {
        let placement = self.sample(entity, times);
        let perch = placement.perch.filter(|perch| existing.binary_search(&perch.platform).is_ok());
        // A rider is placed from its platform, so a jump of its own sample does not show.
        entity.seen.blend_next &= perch.is_none();
        entity.seen.show(&placement, keep, &self.config.wrap);
        entity.drawing.riding.begin(&mut entity.seen, perch);
        if entity.seen.rides {
            self.riders.push(Rider { platform: None, id: entity.id });
        } else {
            self.broad_phase.file(entity);
        }
    }

    /// Step 1: reads another peer's object from its history.
    fn sample(&mut self, entity: &mut Entity, times: Times) -> Placement {
        let config = &*self.config;
        let Entity { history, replica, seen, drawing, .. } = entity;
        let moment = history.moment(times.confirmed, config.step);
        seen.confirmed = Placed { position: moment.position, snapshot: moment.sample.snapshot };
        seen.confirmed_time = times.confirmed;
        seen.stale = moment.sample.culled && moment.next.is_none();
        drawing.hidden &= seen.stale;

        let reach = |seconds| if times.may_guess { seconds } else { 0.0 };
        let mut placement;
        if self.view == View::Predicted {
            let moment = history.moment(times.drawn, config.step);
            // A new state corrects the guess that was drawn.
            seen.blend_next |= moment.sample.tick != seen.sample_tick;
            let predictor = self.predictor.as_ref();
            placement =
                extrapolate(&moment, times.drawn, reach(LONGEST_PREDICTION), predictor, config);
            if predictor.is_some() {
                // The game's predictor knows the level, so its guess is not taken back.
                return placement;
            }
        } else {
            placement =
                extrapolate(&moment, times.drawn, reach(LONGEST_EXTRAPOLATION), None, config);
            if moment.next.is_none()
                && let Some(key) = replica.track.at(moment.sample.tick)
            {
                placement.placed.position +=
                    key.slowing(&moment.sample.snapshot, placement.extrapolated_ticks, config);
            }
        }
        self.has_overruns |= drawing.overrun.ease(&mut placement, times.drawn, config);
        placement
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
            per_tick: Vec2::ZERO,
        };
        if self.delay > 0.0 {
            let moment = history.moment(time, self.config.step);
            placement.placed =
                Placed { position: moment.position, snapshot: moment.sample.snapshot };
            placement.sample_tick = moment.sample.tick;
        }
        seen.show(&placement, 1.0, &self.config.wrap);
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
    pub(in crate::object) fn shift(
        &mut self,
        store: &mut Store,
        id: ObjectId,
        shift: Option<Vec2>,
    ) {
        let Some(index) = store.index(id) else { return };
        self.has_shifts = true;
        store.entities[index].seen.set_shift(shift, &self.config.wrap);
        self.moved_in_picture(store, index);
    }

    /// Step 5: keeps the bodies that are drawn ahead of their states out of the level.
    pub(in crate::object) fn keep_out_of(&mut self, store: &mut Store, level: LevelAt<'_>) {
        if self.has_shifts {
            self.confine(store, level);
        }
        if self.has_overruns {
            for entity in &mut store.entities {
                entity.drawing.overrun.check(|from, to| level.trace(from, to).is_some());
            }
        }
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
