//! Objects, in three parts that each keep their own record of one: the store of their states, the
//! snapshots that carry those between peers, and the picture. `Objects` passes each call on.

mod appearing;
pub(crate) mod body;
pub(crate) mod cues;
mod departed;
pub(crate) mod entity;
mod former;
pub(crate) mod handle;
pub(crate) mod handover;
pub(crate) mod history;
pub(crate) mod lifecycle;
pub(crate) mod owned;
pub(crate) mod picture;
pub(crate) mod reference;
pub(crate) mod rings;
pub(crate) mod snapshot;
pub(crate) mod snapshots;
pub(crate) mod state;
mod store;

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use crate::clock::{MatchTime, Tick};
use crate::codec::Malformed;
use crate::config::{Config, View};
use crate::game::Data;
use crate::level::LevelAt;
use crate::values::{Error, Fixed, ObjectId, PacketNumber, PeerId, Rect, ShotId};
use body::Motion;
use cues::Cues;
use departed::Departed;
pub(crate) use entity::Entity;
use former::FormerOwners;
use owned::{Change, Relocation};
use picture::Picture;
pub(crate) use picture::grid::ObjectIds;
use picture::reaction::Reaction;
use reference::ReferenceFrame;
use rings::Checked;
use snapshot::Shape;
use snapshots::Snapshots;
use snapshots::feed::Preamble;
use store::Store;

pub(crate) struct Objects {
    store: Store,
    pub(crate) snapshots: Snapshots,
    pub(crate) picture: Picture,
    cues: Cues,
    pub(crate) departed: Departed,
    pub(crate) former_owners: FormerOwners,
}

/// What concerns all three parts.
impl Objects {
    /// `S` is the game's type of state, which every later call must keep to.
    pub(crate) fn new<S: Data>(config: Arc<Config>) -> Self {
        Self {
            store: Store::new::<S>(config.clone()),
            snapshots: Snapshots::default(),
            picture: Picture::new(config),
            cues: Cues::default(),
            departed: Departed::new(),
            former_owners: FormerOwners::default(),
        }
    }

    pub(crate) fn add_peer(&mut self, id: PeerId) {
        self.snapshots.add_peer(&mut self.store, id);
        self.picture.add_owner(id, self.store.tick);
    }

    pub(crate) fn remove_peer(&mut self, id: PeerId) {
        self.store.spawned.remove(&id);
        self.snapshots.remove_peer(&mut self.store, id);
        self.picture.owners.remove(id);
    }

    /// Starts a tick, and places every object in it.
    pub(crate) fn begin_tick(&mut self, tick: Tick) {
        self.seal();
        self.store.tick = tick;
        self.store.sealed = false;
        self.picture.advance_delays();
        if !self.cues.is_empty() {
            self.advance_cues();
        }
        self.picture.place_all(&mut self.store);
    }

    /// Closes this tick's states, so that they can be sent.
    pub(crate) fn seal(&mut self) {
        if !self.store.sealed {
            self.store.seal();
            self.snapshots.make_keyframes(&mut self.store);
        }
    }

    /// Brings the parts up to date after an object has come, gone or changed hands.
    fn reindex(&mut self) {
        self.store.reindex();
        self.snapshots.reindex(&self.store);
        self.picture.broad_phase.grow(&mut self.store);
    }
}

/// The store.
impl Objects {
    pub(crate) fn me(&self) -> PeerId {
        self.store.me
    }

    pub(crate) fn tick(&self) -> Tick {
        self.store.tick
    }

    pub(crate) fn open_tick(&self) -> Tick {
        self.store.open_tick()
    }

    pub(crate) fn get(&self, id: ObjectId) -> Option<&Entity> {
        self.store.get(id)
    }

    pub(crate) fn get_own(&self, id: ObjectId) -> Result<&Entity, Error> {
        self.store.get_own(id)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Entity> {
        self.store.entities.iter()
    }

    pub(crate) fn all_own(&self) -> impl Iterator<Item = &Entity> {
        self.store.all_own()
    }

    /// An object as the game may read it: one that has appeared, or that an event has just named.
    pub(crate) fn readable(&self, id: ObjectId) -> Option<&Entity> {
        self.get(id).filter(|entity| entity.drawing.appeared).or_else(|| self.departed.get(id))
    }

    pub(crate) fn was_spawned(&self, id: ObjectId) -> bool {
        self.store.was_spawned(id)
    }

    pub(crate) fn has_rider_behind(&self) -> bool {
        self.store.has_rider_behind()
    }

    pub(crate) fn size(&self, size: Vec2) -> Result<Fixed, Error> {
        self.store.size(size)
    }

    pub(crate) fn break_ring(&mut self, id: ObjectId, motion: Motion) -> Result<Checked, Error> {
        self.store.break_ring(id, motion)
    }

    pub(crate) fn update<S: Data>(
        &mut self,
        id: ObjectId,
        motion: Motion,
        state: &S,
    ) -> Result<(), Error> {
        self.store.update(id, motion, state).map(|change| self.show(change))
    }

    pub(crate) fn relocate(
        &mut self,
        id: ObjectId,
        to: Vec2,
        kind: Relocation,
    ) -> Result<(), Error> {
        self.store.relocate(id, to, kind).map(|change| self.show(change))
    }

    pub(crate) fn reshape(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Shape),
    ) -> Result<(), Error> {
        self.store.reshape(id, edit).map(|change| self.show(change))
    }

    fn show(&mut self, change: Change) {
        self.picture.refresh_own(&mut self.store, change.index);
        if change.teleported {
            self.picture.hide_stale(&mut self.store);
        }
    }

    pub(crate) fn note_shot(&mut self, id: ObjectId) {
        self.store.note_shot(id);
    }
}

/// The snapshots.
impl Objects {
    pub(crate) fn other_peers(&self) -> impl Iterator<Item = PeerId> {
        self.snapshots.other_peers()
    }

    pub(crate) fn survey(&mut self) {
        self.snapshots.survey(&self.store);
    }

    pub(crate) fn distance_to(&self, peer: PeerId) -> Option<f32> {
        self.snapshots.distance_to(peer, &self.store.config.wrap)
    }

    pub(crate) fn set_priority(&mut self, id: ObjectId, priority: f32) -> Result<(), Error> {
        self.snapshots.set_priority(&mut self.store, id, priority)
    }

    pub(crate) fn has_news(&self, peer: PeerId) -> bool {
        self.snapshots.has_news(&self.store, peer)
    }

    pub(crate) fn write_states(
        &mut self,
        peer: PeerId,
        number: PacketNumber,
        end: usize,
        all: bool,
        out: &mut Vec<u8>,
    ) -> Preamble {
        self.snapshots.write_states(&mut self.store, peer, number, end, all, out)
    }

    pub(crate) fn delivered(&mut self, peer: PeerId, number: PacketNumber, tick: Tick) {
        self.snapshots.delivered(&mut self.store, peer, number, tick);
    }

    pub(crate) fn read_states(
        &mut self,
        peer: PeerId,
        tick: Tick,
        newest: bool,
        preamble: Preamble,
        input: &[u8],
    ) -> Result<bool, Malformed> {
        if newest && let Some(owner) = self.picture.owners.get_mut(peer) {
            owner.heard = tick;
        }
        self.snapshots.read_states(&mut self.store, peer, tick, newest, preamble, input)
    }

    pub(crate) fn note_dropped(&mut self, peer: PeerId) {
        self.snapshots.note_dropped(peer);
    }
}

/// The picture.
impl Objects {
    pub(crate) fn set_stalled(&mut self, id: PeerId, stalled: bool) {
        if let Some(owner) = self.picture.owners.get_mut(id) {
            owner.stalled = stalled;
        }
    }

    pub(crate) fn is_stalled(&self, id: PeerId) -> bool {
        self.picture.owners.get(id).is_some_and(|owner| owner.stalled)
    }

    /// The tick of another peer's newest datagram.
    pub(crate) fn last_heard(&self, id: PeerId) -> Option<Tick> {
        self.picture.owners.get(id).map(|owner| owner.heard)
    }

    pub(crate) fn time_arrival(&mut self, peer: PeerId, sent: Tick, interval: u8, now: MatchTime) {
        self.picture.time_arrival(peer, now - MatchTime::from(sent), interval);
    }

    pub(crate) fn view_delay(&self, owner: PeerId) -> f64 {
        self.picture.view_delay(&self.store, owner)
    }

    pub(crate) fn set_view(&mut self, view: View) {
        self.picture.set_view(&mut self.store, view);
    }

    /// Takes over the view and the predictor that the game chose for another match's objects.
    pub(crate) fn draw_like(&mut self, former: Self) {
        self.set_view(former.picture.view());
        self.picture.predictor = former.picture.predictor;
    }

    pub(crate) fn set_predictor<S: Data>(
        &mut self,
        step: impl Fn(Motion, &S) -> Motion + Send + Sync + 'static,
    ) {
        self.picture.predictor = Some(Box::new(move |motion, state| step(motion, state.value())));
    }

    pub(crate) fn near(&self, area: Rect) -> ObjectIds {
        self.picture.broad_phase.near(&self.store, area)
    }

    pub(crate) fn present_position(&self, entity: &Entity) -> Vec2 {
        self.picture.present_position(entity, self.store.tick)
    }

    pub(crate) fn forecast(&mut self, id: ObjectId) {
        if let Some(index) = self.store.index(id) {
            self.picture.forecast(&mut self.store.entities[index], self.store.tick);
        }
    }

    pub(crate) fn rides_on(&self, rider: &Entity, platform: ObjectId) -> bool {
        self.picture.rides_on(&self.store, rider, platform)
    }

    /// The platform that a body rides, as a frame of reference.
    pub(crate) fn frame_under(&self, body: &Entity) -> Option<ReferenceFrame> {
        ReferenceFrame::under(body, &self.store)
    }

    pub(crate) fn frame_of_platform(&self, platform: ObjectId) -> Option<ReferenceFrame> {
        Some(ReferenceFrame::of_platform(self.get(platform)?, &self.store.config))
    }

    pub(crate) fn carry(&self, own: &Entity, frame: &ReferenceFrame) -> Vec2 {
        frame.carry(own, &self.store)
    }

    pub(crate) fn set_lead(&mut self, id: ObjectId, lead: Option<Vec2>) {
        self.picture.set_lead(&mut self.store, id, lead);
    }

    pub(crate) fn react(
        &mut self,
        id: ObjectId,
        shot: Option<ShotId>,
        reaction: Reaction,
        round_trip: impl Fn(PeerId) -> Duration,
    ) -> Result<(), Error> {
        self.picture.react(&mut self.store, id, shot, reaction, round_trip)
    }

    pub(crate) fn settle_reaction(&mut self, id: ObjectId, shot: ShotId, confirmed: bool) {
        self.picture.settle_reaction(&self.store, id, shot, confirmed);
    }

    pub(crate) fn play_reactions(&mut self) {
        self.picture.play_reactions(&mut self.store);
    }

    pub(crate) fn keep_out_of(&mut self, level: LevelAt<'_>) {
        self.picture.keep_out_of(&mut self.store, level);
    }
}
