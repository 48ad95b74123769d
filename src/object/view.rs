//! Where each object is drawn in this tick: interpolated or predicted, blended, and on its platform.

use glam::Vec2;

use super::Objects;
use super::entity::Entity;
use super::extrapolation::{LONGEST_EXTRAPOLATION, LONGEST_PREDICTION, extrapolate};
use super::seen::{Placed, Placement};
use crate::values::{Data, MatchTime, ObjectId, PeerId, Tick, View};

/// The share of a correction that is blended away per second.
const BLEND_RATE: f32 = 20.0;
/// Move Sync leaves this much transit time, in seconds, to prediction alone.
const EASY_PREDICTION: f64 = 0.06;
/// Move Sync's delay changes by at most this share of a tick per tick, which a player does not feel.
const MOVE_SYNC_SLEW: f64 = 0.08;

impl<S: Data> Objects<S> {
    /// Starts a tick, and places every object in it.
    pub(crate) fn begin_tick(&mut self, tick: Tick) {
        self.seal();
        (self.tick, self.sealed) = (tick, false);
        self.peers.iter_mut().for_each(|peer| peer.delay.advance());
        self.move_sync();
        self.picture.riders.clear();
        let keep = (1.0 - BLEND_RATE * self.config.rate.dt()).max(0.0);
        let mut delay = (self.me, 0.0);
        for index in 0..self.entities.len() {
            let Entity { seen, owner, .. } = &mut self.entities[index];
            seen.previous = seen.drawn.position;
            let visible = seen.blend.abs().max_element() > self.config.step.0;
            seen.blend *= if visible { keep } else { 0.0 };
            let owner = *owner;
            if self.entities[index].is_own() {
                self.place_own(index);
                continue;
            }
            if delay.0 != owner {
                delay = (owner, self.interpolation_delay(owner));
            }
            self.place_remote(index, delay.1, keep);
        }
        self.seat_riders(None);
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

    fn interpolation_delay(&self, owner: PeerId) -> f64 {
        self.slot(owner).map_or(0.0, |slot| self.peers[slot].delay.ticks())
    }

    /// How many ticks in the past a peer's objects are drawn.
    pub(crate) fn view_delay(&self, owner: PeerId) -> f64 {
        if owner == self.me || self.picture.view == View::Predicted {
            self.picture.delay
        } else {
            self.interpolation_delay(owner)
        }
    }

    pub(crate) fn set_view(&mut self, view: View) {
        if std::mem::replace(&mut self.picture.view, view) != view {
            let remote = self.entities.iter_mut().filter(|entity| !entity.is_own());
            remote.for_each(|entity| entity.seen.blend_next = true);
        }
    }

    fn place_remote(&mut self, index: usize, delay: f64, keep: f32) {
        let (config, now) = (&*self.config, MatchTime::from(self.tick));
        let Entity { id, history, seen, previous_owner, .. } = &mut self.entities[index];
        // What this peer has just given away waits where it was, rather than going back in time.
        let given = previous_owner.filter(|&(peer, _)| peer == self.me);
        let delay = given.map_or(delay, |(_, tick)| delay.min((self.tick - tick).max(0) as f64));
        let moment = history.moment(now - delay, config.step);
        seen.confirmed = Placed { position: moment.position, frame: moment.sample.frame };
        seen.confirmed_time = now - delay;
        let mut target = if self.picture.view == View::Predicted {
            let (time, predictor) = (now - self.picture.delay, self.picture.predictor.as_ref());
            let target = extrapolate(
                &history.moment(time, config.step),
                time,
                LONGEST_PREDICTION,
                predictor,
                config,
            );
            seen.blend_next |= target.sample_tick != seen.sample_tick;
            target
        } else {
            extrapolate(&moment, now - delay, LONGEST_EXTRAPOLATION, None, config)
        };
        target.ride.take_if(|(platform, _)| self.ids.binary_search(platform).is_err());
        let platform = |ride: Option<(ObjectId, Vec2)>| ride.map(|(platform, _)| platform);
        let stepped_over = platform(target.ride) != platform(seen.ride);
        if target.ride.is_some() {
            // It is placed once its platform has been.
            let teleported =
                target.placed.frame.discontinuities != seen.drawn.frame.discontinuities;
            seen.blend_next = false;
            seen.show(&target);
            seen.blend_next = stepped_over && !teleported;
            self.picture.riders.push(*id);
            return;
        }
        let corrected = seen.blend_next || stepped_over;
        seen.blend_next = corrected;
        seen.show(&target);
        if corrected {
            seen.blend *= keep;
            seen.drawn.position = target.placed.position + seen.blend;
        }
        self.file_in_grid(index);
    }

    /// Puts the riders of one platform, or of all, where that platform is drawn.
    fn seat_riders(&mut self, on: Option<ObjectId>) {
        for turn in 0..self.picture.riders.len() {
            let Some(index) = self.index(self.picture.riders[turn]) else { continue };
            let ride =
                self.entities[index].seen.ride.filter(|ride| on.is_none_or(|on| on == ride.0));
            let Some((platform, offset)) = ride.and_then(|(id, at)| Some((self.get(id)?, at)))
            else {
                continue;
            };
            let (drawn, confirmed) =
                (platform.seen.drawn.position + offset, platform.platform_position() + offset);
            let seen = &mut self.entities[index].seen;
            if std::mem::take(&mut seen.blend_next) {
                // Blending the height too would sink it into the platform.
                seen.blend = Vec2::new(seen.previous.x - drawn.x, 0.0);
            }
            (seen.drawn.position, seen.confirmed.position) = (drawn + seen.blend, confirmed);
            self.file_in_grid(index);
        }
    }

    fn place_own(&mut self, index: usize) {
        let time = MatchTime::from(self.open_tick()) - self.picture.delay;
        let Entity { own: Some(own), history, seen, .. } = &mut self.entities[index] else {
            return;
        };
        let newest = history.newest();
        seen.confirmed = Placed { position: own.position, frame: newest.frame };
        seen.confirmed_time = self.tick.into();
        let (placed, sample_tick) = if self.picture.delay > 0.0 {
            let moment = history.moment(time, self.config.step);
            (Placed { position: moment.position, frame: moment.sample.frame }, moment.sample.tick)
        } else {
            (seen.confirmed, newest.tick)
        };
        seen.show(&Placement {
            placed,
            sample_time: time,
            sample_tick,
            extrapolated_ticks: 0.0,
            ride: None,
            per_tick: Vec2::ZERO,
        });
        self.file_in_grid(index);
    }

    /// Places an own object again after the game has changed it.
    pub(super) fn refresh_own(&mut self, index: usize) {
        self.place_own(index);
        self.seat_riders(Some(self.ids[index]));
    }
}
