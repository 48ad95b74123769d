//! Where each object is drawn in this tick: interpolated or predicted, blended, and on its platform.

use std::iter::successors;

use glam::Vec2;

use super::Objects;
use super::body::Motion;
use super::entity::Entity;
use super::extrapolation::{LONGEST_EXTRAPOLATION, LONGEST_PREDICTION, extrapolate};
use super::seen::{Placed, Placement};
use crate::level::LevelAt;
use crate::values::{Data, MatchTime, ObjectId, PeerId, Rect, Tick, View};

/// The share of a correction that is blended away per second.
const BLEND_RATE: f32 = 20.0;
/// Move Sync leaves this much transit time, in seconds, to prediction alone.
const EASY_PREDICTION: f64 = 0.06;
/// Move Sync's delay changes by at most this share of a tick per tick, which a player does not feel.
const MOVE_SYNC_SLEW: f64 = 0.08;
/// The most riders on top of each other. A higher one is drawn where its own states put it.
const HIGHEST_STACK: usize = 16;
/// A stale object is hidden within this share of the cull distance. The rest of the distance gives
/// its owner time to notice a peer that walks up to it.
const HIDDEN_WITHIN: f32 = 0.75;
/// Stands in, in default pixels, for the cull distance of a peer that has set none of its own.
const SCREEN_WIDTH: f32 = 1000.0;

impl Objects {
    /// Starts a tick, and places every object in it.
    pub(crate) fn begin_tick(&mut self, tick: Tick) {
        self.seal();
        (self.tick, self.sealed) = (tick, false);
        self.peers.iter_mut().for_each(|peer| peer.delay.advance());
        if self.picture.view == View::Predicted || self.picture.delay > 0.0 {
            self.move_sync();
        }
        if !self.cues.is_empty() {
            self.advance_cues();
        }
        self.picture.riders.clear();
        (self.picture.has_shifts, self.picture.has_overruns) = (false, false);
        let keep = (1.0 - BLEND_RATE * self.config.rate.dt()).max(0.0);
        let (mut delay, mut any_stale) = ((self.me, None), false);
        for index in 0..self.entities.len() {
            let entity = &mut self.entities[index];
            entity.seen.begin_tick(keep, self.config.step);
            let owner = entity.owner;
            if entity.is_own() {
                self.place_own(index);
                continue;
            }
            if delay.0 != owner {
                delay = (owner, self.interpolation_delay(owner));
            }
            self.place_remote(index, delay.1, keep);
            any_stale |= self.entities[index].seen.stale;
        }
        if !self.picture.riders.is_empty() {
            self.seat_all_riders();
        }
        if any_stale {
            self.hide_stale();
        }
    }

    fn move_sync(&mut self) {
        let live = self.peers.iter().filter(|peer| !peer.stalled);
        let transit = live.map(|peer| peer.delay.transit()).fold(0.0, f64::max);
        let most = if self.picture.view == View::Predicted { self.config.move_sync } else { 0 };
        let wanted =
            (transit - EASY_PREDICTION * self.config.rate.per_second()).clamp(0.0, most.into());
        let delay = self.picture.delay;
        self.picture.delay = wanted.clamp(delay - MOVE_SYNC_SLEW, delay + MOVE_SYNC_SLEW);
    }

    fn interpolation_delay(&self, owner: PeerId) -> Option<f64> {
        self.peers[self.slot(owner)?].delay.ticks()
    }

    /// How many ticks in the past a peer's objects are drawn.
    pub(crate) fn view_delay(&self, owner: PeerId) -> f64 {
        if owner == self.me || self.picture.view == View::Predicted {
            self.picture.delay
        } else {
            self.interpolation_delay(owner).unwrap_or(0.0)
        }
    }

    pub(crate) fn set_view(&mut self, view: View) {
        if std::mem::replace(&mut self.picture.view, view) != view {
            let remote = self.entities.iter_mut().filter(|entity| !entity.is_own());
            remote.for_each(|entity| entity.seen.blend_next = true);
        }
    }

    /// The best guess at where another peer's object is in this tick.
    pub(crate) fn present_position(&self, entity: &Entity) -> Vec2 {
        let (now, config) = (MatchTime::from(self.tick), &self.config);
        let (moment, predictor) =
            (entity.history.moment(now, config.step), &self.picture.predictor);
        extrapolate(&moment, now, LONGEST_PREDICTION, predictor.as_ref(), config).placed.position
    }

    fn place_remote(&mut self, index: usize, delay: Option<f64>, keep: f32) {
        // A joiner has only the welcome's state until it hears from the owner, which takes too long
        // to guess across.
        let (guesses, delay) = (f64::from(u8::from(delay.is_some())), delay.unwrap_or(0.0));
        let (config, now) = (&*self.config, MatchTime::from(self.tick));
        let Entity { id, history, track, seen, riding, hidden, previous_owner, overrun, .. } =
            &mut self.entities[index];
        // What this peer has just given away waits where it was, rather than going back in time.
        let given = previous_owner.filter(|&(peer, _)| peer == self.me);
        let delay = given.map_or(delay, |(_, tick)| delay.min((self.tick - tick).max(0) as f64));
        let moment = history.moment(now - delay, config.step);
        seen.confirmed = Placed { position: moment.position, frame: moment.sample.frame };
        seen.confirmed_time = now - delay;
        seen.stale = moment.sample.culled && moment.next.is_none();
        *hidden &= seen.stale;
        let placement = if self.picture.view == View::Predicted {
            let (time, predictor) = (now - self.picture.delay, self.picture.predictor.as_ref());
            let moment = history.moment(time, config.step);
            seen.blend_next |= moment.sample.tick != seen.sample_tick;
            let longest = guesses * LONGEST_PREDICTION;
            let mut placement = extrapolate(&moment, time, longest, predictor, config);
            if predictor.is_none() {
                self.picture.has_overruns |= overrun.ease(&mut placement, time, config);
            }
            placement
        } else {
            let mut placement =
                extrapolate(&moment, now - delay, guesses * LONGEST_EXTRAPOLATION, None, config);
            if moment.next.is_none()
                && let Some(key) = track.at(moment.sample.tick)
            {
                placement.placed.position +=
                    key.slowing(&moment.sample.frame, placement.extrapolated_ticks, config);
            }
            self.picture.has_overruns |= overrun.ease(&mut placement, now - delay, config);
            placement
        };
        let seat = placement.seat.filter(|seat| self.ids.binary_search(&seat.platform).is_ok());
        seen.blend_next &= seat.is_none();
        seen.show(&placement, keep, &config.wrap);
        riding.begin(seen, seat);
        if seen.rides {
            self.picture.riders.push((None, *id));
        } else {
            self.file_in_grid(index);
        }
    }

    /// Whether `rider` is on `platform` or is held by it, directly or through others.
    pub(crate) fn rides_on(&self, rider: &Entity, platform: ObjectId) -> bool {
        let under = |Entity { seen, .. }: &Entity| {
            seen.led_by.or(seen.confirmed.frame.ride.map(|ride| ride.platform))
        };
        let stack = successors(under(rider), |&id| under(self.get(id)?));
        stack.take(HIGHEST_STACK).any(|id| id == platform)
    }

    #[cold]
    fn seat_all_riders(&mut self) {
        // Two that each ride the other would lift each other out of the picture.
        let under = |id: &ObjectId| self.get(*id)?.drawn_platform();
        let is_endless = |&id: &ObjectId| successors(Some(id), under).nth(HIGHEST_STACK).is_some();
        let endless: Vec<_> =
            self.picture.riders.iter().map(|it| it.1).filter(is_endless).collect();
        for turn in 0..self.picture.riders.len() {
            let Some(index) = self.index(self.picture.riders[turn].1) else { continue };
            let rider = &self.entities[index];
            let platform = rider.drawn_platform().and_then(|id| self.get(id));
            let falls = platform.is_some_and(|platform| rider.has_lost_footing(platform));
            let Entity { id, riding, seen, .. } = &mut self.entities[index];
            riding.seat.take_if(|_| falls || endless.contains(id));
            riding.step(seen, &self.config);
            self.picture.riders[turn].0 = riding.seat.map(|seat| seat.platform);
        }
        self.picture.riders.sort_unstable();
        for turn in 0..self.picture.riders.len() {
            let (platform, rider) = self.picture.riders[turn];
            if !platform.and_then(|id| self.get(id)).is_some_and(|platform| platform.seen.rides) {
                self.seat(rider, platform);
            }
        }
    }

    fn seat(&mut self, rider: ObjectId, on: Option<ObjectId>) {
        let Some(index) = self.index(rider) else { return };
        let platform = on.and_then(|id| self.get(id)).map(|platform| platform.seen);
        let Entity { riding, seen, .. } = &mut self.entities[index];
        riding.place(seen, platform.as_ref(), &self.config);
        self.moved_in_picture(index);
    }

    /// Brings the broad phase and an object's riders to where it is now drawn.
    pub(super) fn moved_in_picture(&mut self, index: usize) {
        self.file_in_grid(index);
        let on = Some(self.ids[index]);
        let mut turn = self.picture.riders.partition_point(|&(platform, _)| platform < on);
        while let Some(&(_, rider)) = self.picture.riders.get(turn).filter(|rider| rider.0 == on) {
            self.seat(rider, on);
            turn += 1;
        }
    }

    /// Draws another peer's object this far from where its states put it, or back there.
    pub(crate) fn shift(&mut self, id: ObjectId, shift: Option<Vec2>) {
        let Some(index) = self.index(id) else { return };
        self.picture.has_shifts = true;
        self.entities[index].seen.set_shift(shift, &self.config.wrap);
        self.moved_in_picture(index);
    }

    /// Keeps the bodies that are drawn ahead of their states out of the level.
    pub(crate) fn keep_out_of(&mut self, level: LevelAt<'_>) {
        if self.picture.has_shifts {
            self.confine(level);
        }
        if self.picture.has_overruns {
            for entity in &mut self.entities {
                entity.overrun.check(|from, to| level.trace(from, to).is_some());
            }
        }
    }

    pub(crate) fn set_predictor<S: Data>(
        &mut self,
        step: impl Fn(Motion, &S) -> Motion + Send + Sync + 'static,
    ) {
        self.picture.predictor = Some(Box::new(move |motion, state| step(motion, state.value())));
    }

    /// Hides the culled objects that are drawn near this peer's, as after a teleport, until their
    /// owners have noticed and sent where they really are.
    #[cold]
    pub(super) fn hide_stale(&mut self) {
        let config = self.config.clone();
        let rect = |entity: &Entity| entity.seen.solid_rect(config.step);
        let area = self.all_own().map(rect).reduce(Rect::union);
        let distance = config.cull_distance.unwrap_or(config.step.pixels(SCREEN_WIDTH));
        for index in 0..self.entities.len() {
            let entity = &mut self.entities[index];
            if entity.seen.stale {
                let near =
                    |area| config.wrap.distance(area, rect(entity)) < distance * HIDDEN_WITHIN;
                entity.hidden = area.is_some_and(near);
                self.file_in_grid(index);
            }
        }
    }

    fn place_own(&mut self, index: usize) {
        let time = MatchTime::from(self.open_tick()) - self.picture.delay;
        let Entity { own: Some(own), history, seen, .. } = &mut self.entities[index] else {
            return;
        };
        let newest = history.newest();
        seen.confirmed = Placed { position: *own, frame: newest.frame };
        seen.confirmed_time = self.tick.into();
        let (placed, sample_tick) = if self.picture.delay > 0.0 {
            let moment = history.moment(time, self.config.step);
            (Placed { position: moment.position, frame: moment.sample.frame }, moment.sample.tick)
        } else {
            (seen.confirmed, newest.tick)
        };
        let (extrapolated_ticks, seat, per_tick) = (0.0, None, Vec2::ZERO);
        let placement = Placement {
            placed,
            sample_time: time,
            sample_tick,
            extrapolated_ticks,
            seat,
            per_tick,
        };
        seen.show(&placement, 1.0, &self.config.wrap);
        seen.footing = *own;
        self.file_in_grid(index);
    }

    /// Places an own object again after the game has changed it.
    pub(super) fn refresh_own(&mut self, index: usize) {
        self.place_own(index);
        let platform = self.entities[index].drawn_platform().and_then(|id| self.get(id));
        let platform = platform.map(|platform| platform.seen);
        let seen = &mut self.entities[index].seen;
        if let Some(platform) = platform.filter(|platform| platform.teleported || seen.teleported) {
            seen.previous = seen.drawn.position - (platform.drawn.position - platform.previous);
            seen.teleported = true;
        }
        self.moved_in_picture(index);
    }
}
