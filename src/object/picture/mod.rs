//! Where this peer draws each object. `pipeline.rs` places a body, and this file has the choices
//! that hold for all of them: the view, and how late each owner's objects are drawn.

mod broad_phase;
mod confinement;
mod correction;
mod delay;
pub(super) mod drawing;
pub(crate) mod extrapolation;
pub(super) mod grid;
mod pipeline;
mod playback;
mod reacting;
pub(crate) mod reaction;
mod riding;
mod sampling;
pub(crate) mod seen;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use crate::clock::{MatchTime, Tick};
use crate::config::{Config, View};
use crate::object::entity::Entity;
use crate::object::store::Store;
use crate::values::{ObjectId, PeerId, PeerMap, Rect};
use broad_phase::BroadPhase;
use delay::InterpolationDelay;
use drawing::Forecast;
use extrapolation::{LONGEST_PREDICTION, Predictor, extrapolate};
use playback::Playback;
use riding::Riding;

/// Move Sync leaves this much transit time, in seconds, to prediction alone.
const EASY_PREDICTION: f64 = 0.06;
/// Move Sync's delay changes by at most this share of a tick per tick, which a player does not feel.
const MOVE_SYNC_SLEW: f64 = 0.08;
/// A stale object is hidden within this share of the cull distance. The rest of the distance gives
/// its owner time to notice a peer that walks up to it.
const HIDDEN_WITHIN: f32 = 0.75;
/// Stands in, in default pixels, for the cull distance of a peer that has set none of its own.
const SCREEN_WIDTH: f32 = 1000.0;

/// Another peer, as the owner of objects that are drawn here.
pub(super) struct Owner {
    pub(super) stalled: bool,
    /// The tick of its newest datagram.
    pub(super) heard: Tick,
    delay: InterpolationDelay,
}

/// Another peer's object that is on a platform in this tick, or glides off one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rider {
    platform: Option<ObjectId>,
    id: ObjectId,
}

/// Another peer's body that is drawn where it may never have been.
struct Stray {
    id: ObjectId,
    /// A place that it has had, or that the game's predictor gives it.
    real: Vec2,
}

pub(crate) struct Picture {
    config: Arc<Config>,
    view: View,
    pub(super) predictor: Option<Predictor>,
    /// Move Sync's delay, in ticks.
    pub(crate) delay: f64,
    pub(super) owners: PeerMap<Owner>,
    pub(super) broad_phase: BroadPhase,
    /// In order of platform.
    riders: Vec<Rider>,
    reactions: BTreeMap<ObjectId, Playback>,
    /// Whether anything has been drawn ahead of its states in this tick.
    has_leads: bool,
    /// The bodies that are guessed or corrected in this tick, until the level has been asked.
    strays: Vec<Stray>,
    /// The tick in which the bodies were last placed.
    placed_at: Tick,
}

impl Picture {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self {
            view: config.view,
            broad_phase: BroadPhase::new(config.clone()),
            config,
            predictor: None,
            delay: 0.0,
            owners: PeerMap::new(),
            riders: Vec::new(),
            reactions: BTreeMap::new(),
            has_leads: false,
            strays: Vec::new(),
            placed_at: Tick::default(),
        }
    }

    pub(super) fn add_owner(&mut self, id: PeerId, now: Tick) {
        self.owners
            .insert(id, Owner { stalled: false, heard: now, delay: InterpolationDelay::default() });
    }

    pub(crate) fn has_reactions(&self) -> bool {
        !self.reactions.is_empty()
    }

    pub(crate) fn view(&self) -> View {
        self.view
    }

    pub(super) fn set_view(&mut self, store: &mut Store, view: View) {
        if std::mem::replace(&mut self.view, view) == view {
            return;
        }
        for entity in store.entities.iter_mut().filter(|entity| !entity.is_own()) {
            entity.seen.read_revision = None;
            entity.seen.settled_revision = None;
        }
    }

    /// Learns from the ticks that a datagram took how late its sender's objects must be drawn.
    pub(super) fn time_arrival(&mut self, peer: PeerId, transit: f64, interval: u8) {
        if let Some(owner) = self.owners.get_mut(peer) {
            owner.delay.observe(transit, interval);
        }
    }

    /// Moves each owner's view delay, and Move Sync's, on by a tick.
    pub(super) fn advance_delays(&mut self) {
        self.owners.values_mut().for_each(|owner| owner.delay.advance());
        if self.view == View::Predicted || self.delay > 0.0 {
            self.move_sync();
        }
    }

    fn move_sync(&mut self) {
        let live = self.owners.iter().map(|(_, owner)| owner).filter(|peer| !peer.stalled);
        let transit = live.map(|peer| peer.delay.transit()).fold(0.0, f64::max);
        let most = if self.view == View::Predicted { self.config.move_sync } else { 0 };
        let wanted =
            (transit - EASY_PREDICTION * self.config.rate.per_second()).clamp(0.0, most.into());
        let delay = self.delay;
        self.delay = wanted.clamp(delay - MOVE_SYNC_SLEW, delay + MOVE_SYNC_SLEW);
    }

    fn interpolation_delay(&self, owner: PeerId) -> Option<f64> {
        self.owners.get(owner)?.delay.ticks()
    }

    /// How many ticks in the past a peer's objects are drawn.
    pub(in crate::object) fn view_delay(&self, store: &Store, owner: PeerId) -> f64 {
        if owner == store.me || self.view == View::Predicted {
            self.delay
        } else {
            self.interpolation_delay(owner).unwrap_or(0.0)
        }
    }

    /// Hides the culled objects that are drawn near this peer's, as after a teleport, until their
    /// owners have noticed and sent where they really are.
    pub(in crate::object) fn hide_stale(&mut self, store: &mut Store) {
        let config = self.config.clone();
        let rect = |entity: &Entity| entity.seen.solid_rect(config.step);
        let area = store.all_own().map(rect).reduce(Rect::union);
        let distance = config.cull_distance.unwrap_or(config.step.pixels(SCREEN_WIDTH));
        for index in 0..store.entities.len() {
            let entity = &mut store.entities[index];
            if entity.seen.stale {
                let near =
                    |area| config.wrap.distance(area, rect(entity)) < distance * HIDDEN_WITHIN;
                entity.drawing.hidden = area.is_some_and(near);
                self.broad_phase.file(&mut store.entities[index]);
            }
        }
    }

    /// The best guess at where another peer's object is in the tick `now`.
    pub(super) fn present_position(&self, entity: &Entity, now: Tick) -> Vec2 {
        if let Some(forecast) = entity.drawing.forecast
            && forecast.tick == now
            && forecast.revision == entity.history.revision()
        {
            return forecast.position;
        }
        let time = MatchTime::from(now);
        let moment = entity.history.moment(time, self.config.step);
        let predictor = self.predictor.as_ref();
        extrapolate(&moment, time, LONGEST_PREDICTION, predictor, &self.config).placed.position
    }

    /// Keeps that guess for the rest of the tick, as each one runs the game's predictor.
    pub(super) fn forecast(&self, entity: &mut Entity, now: Tick) {
        let position = self.present_position(entity, now);
        entity.drawing.forecast =
            Some(Forecast { position, tick: now, revision: entity.history.revision() });
    }

    /// Blends an object that has just changed hands from where it is drawn to its new owner's path.
    pub(super) fn change_owner(&mut self, entity: &mut Entity) {
        entity.seen.change_owner(&self.config.wrap);
        self.reactions.remove(&entity.id);
        if entity.is_own() {
            entity.drawing.riding = Riding::default();
            entity.drawing.hidden = false;
            entity.seen.rides = false;
            entity.seen.stale = false;
            self.riders.retain(|rider| rider.id != entity.id);
        }
    }
}
