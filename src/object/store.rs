//! The objects that exist, who owns each, and the states that each has had.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::entity::Entity;
use super::state::{Decoder, State};
use crate::clock::Tick;
use crate::config::Config;
use crate::game::Data;
use crate::values::{Error, ObjectId, PeerId};

/// Places in the list of entities. Most peers own one or two.
pub(super) type Indices = SmallVec<[usize; 2]>;

pub(super) struct Store {
    pub(super) config: Arc<Config>,
    pub(super) decode: Decoder,
    pub(super) me: PeerId,
    pub(super) tick: Tick,
    /// Whether this tick's states may have been sent, so that changes belong to the next.
    pub(super) sealed: bool,
    /// In order of id, and in step with `entities`.
    pub(super) ids: Vec<ObjectId>,
    pub(super) entities: Vec<Entity>,
    /// The indices of the entities that are this peer's.
    pub(super) own: Indices,
    /// Those of them that ride a platform, or did earlier in this tick.
    pub(super) own_riders: BTreeSet<ObjectId>,
    /// The objects that have been taken from this peer, and that it has not got back.
    pub(super) seized: BTreeSet<ObjectId>,
    /// How many objects each member has ever spawned.
    pub(super) spawned: BTreeMap<PeerId, u32>,
    /// Where the game's state is encoded, to spare an allocation in each update.
    pub(super) scratch: Vec<u8>,
}

impl Store {
    pub(super) fn new<S: Data>(config: Arc<Config>) -> Self {
        Self {
            config,
            decode: State::decode::<S>,
            me: PeerId::HOST,
            tick: Tick::default(),
            sealed: false,
            ids: Vec::new(),
            entities: Vec::new(),
            own: Indices::new(),
            own_riders: BTreeSet::new(),
            seized: BTreeSet::new(),
            spawned: BTreeMap::new(),
            scratch: Vec::new(),
        }
    }

    pub(super) fn index(&self, id: ObjectId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    pub(super) fn get(&self, id: ObjectId) -> Option<&Entity> {
        self.index(id).map(|index| &self.entities[index])
    }

    pub(super) fn own_index(&self, id: ObjectId) -> Result<usize, Error> {
        match self.index(id) {
            Some(index) if self.entities[index].is_own() => Ok(index),
            Some(_) => Err(Error::NotOwner(id)),
            None => Err(Error::UnknownObject(id)),
        }
    }

    pub(super) fn get_own(&self, id: ObjectId) -> Result<&Entity, Error> {
        self.own_index(id).map(|index| &self.entities[index])
    }

    pub(super) fn all_own(&self) -> impl Iterator<Item = &Entity> {
        self.own.iter().map(|&index| &self.entities[index])
    }

    /// Whether a member's spawn of this object has arrived, even if the object is gone again.
    pub(super) fn was_spawned(&self, id: ObjectId) -> bool {
        self.spawned.get(&id.creator).is_some_and(|&count| id.serial < count)
    }

    /// Whether an own object rides a platform whose teleport has arrived, and has yet to follow it.
    pub(super) fn has_rider_behind(&self) -> bool {
        let is_behind = |rider: &Entity| {
            let snapshot = &rider.history.newest().snapshot;
            let ride = snapshot.ride?;
            let platform = self.get(ride.platform).filter(|platform| !platform.is_own())?;
            let newest = &platform.history.newest().snapshot;
            // A body that stands on another does not teleport with it.
            let is_carried = snapshot.shape.stacks_on(&newest.shape).is_none();
            let is_coming = newest.discontinuities != platform.seen.drawn.snapshot.discontinuities;
            let is_due = platform.seen.teleported && !self.sealed;
            Some(is_carried && (is_coming || is_due) && ride.is_teleport_away_from(newest))
        };
        self.own_riders.iter().filter_map(|&id| self.get(id).and_then(is_behind)).any(|it| it)
    }

    /// Lists the own entities anew, after an object has come, gone or changed hands.
    pub(super) fn reindex(&mut self) {
        self.own =
            (0..self.entities.len()).filter(|&index| self.entities[index].is_own()).collect();
    }
}
