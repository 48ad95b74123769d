//! Owned and remote objects, their history, and the view of them.

mod appearing;
pub(crate) mod body;
pub(crate) mod cues;
mod delay;
mod delta;
mod departed;
pub(crate) mod entity;
mod extrapolation;
pub(crate) mod feed;
pub(crate) mod frame;
mod grid;
pub(crate) mod handle;
pub(crate) mod handover;
pub(crate) mod history;
pub(crate) mod lifecycle;
mod overrun;
pub(crate) mod owned;
mod picture;
mod playback;
mod reacting;
pub(crate) mod reaction;
mod receive;
mod riding;
pub(crate) mod seen;
mod send;
mod state;
mod track;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use crate::values::{Config, Data, Error, ObjectId, PeerId, Rect, Tick};
use cues::Cues;
use delay::InterpolationDelay;
use departed::Departed;
pub(crate) use entity::Entity;
use feed::StateFeed;
use grid::Grid;
pub(crate) use grid::ObjectIds;
use picture::Picture;
use state::{Decoder, State};

/// Up to this many objects, trying each is faster than keeping a grid.
const FEW: usize = 12;
/// The side of a grid cell in default pixels: a few bodies wide, so that most lie in one cell.
const CELL_SIZE: f32 = 128.0;

/// Places in the list of entities. Most peers own one or two.
type Indices = SmallVec<[usize; 2]>;

/// Another peer, as the owner of some objects and the receiver of ours.
#[derive(Debug)]
struct OtherOwner {
    id: PeerId,
    stalled: bool,
    delay: InterpolationDelay,
    feed: StateFeed,
    /// The tick of its newest datagram.
    heard: Tick,
    /// The indices of its entities.
    objects: Indices,
    /// A box around its objects, as of the last survey.
    area: Option<Rect>,
}

pub(crate) struct Objects {
    config: Arc<Config>,
    decode: Decoder,
    me: PeerId,
    tick: Tick,
    /// Whether this tick's states may have been sent, so that changes belong to the next.
    sealed: bool,
    /// In order of id, and in step with `entities`.
    ids: ObjectIds,
    entities: Vec<Entity>,
    /// The indices of the entities that are this peer's.
    own: Indices,
    /// The same, with those that it is handing over.
    sending: Indices,
    peers: Vec<OtherOwner>,
    /// How many objects each member has ever spawned.
    spawned: BTreeMap<PeerId, u32>,
    /// A box around this peer's objects, as of the last survey.
    area: Option<Rect>,
    /// How far any pose's hitboxes reach from the centre.
    pose_reach: Vec2,
    grid: Option<Grid>,
    cues: Cues,
    pub(crate) departed: Departed,
    /// Set once every state must arrive, however far away its receiver is.
    pub(crate) leaving: bool,
    pub(crate) picture: Picture,
    scratch: Vec<u8>,
}

impl Objects {
    pub(crate) fn new<S: Data>(config: Arc<Config>) -> Self {
        let hitboxes = config.poses.values().flatten();
        Self {
            pose_reach: hitboxes
                .fold(Vec2::ZERO, |reach, (_, r)| reach.max(r.centre.abs() + r.half)),
            picture: Picture::new(config.view),
            config,
            decode: State::decode::<S>,
            me: PeerId::HOST,
            tick: Tick::default(),
            sealed: false,
            ids: ObjectIds::new(),
            entities: Vec::new(),
            own: Indices::new(),
            sending: Indices::new(),
            peers: Vec::new(),
            spawned: BTreeMap::new(),
            area: None,
            grid: None,
            cues: Cues::default(),
            departed: Departed::new(),
            leaving: false,
            scratch: Vec::new(),
        }
    }

    pub(crate) fn add_peer(&mut self, id: PeerId) {
        let (delay, feed) = (InterpolationDelay::default(), StateFeed::default());
        self.peers.push(OtherOwner {
            id,
            stalled: false,
            delay,
            feed,
            heard: self.tick,
            objects: Indices::new(),
            area: None,
        });
        self.reindex();
        for outbound in self.entities.iter_mut().filter_map(|entity| entity.outbound.as_mut()) {
            outbound.sent.push(Default::default());
        }
    }

    pub(crate) fn remove_peer(&mut self, id: PeerId) {
        self.spawned.remove(&id);
        if let Some(slot) = self.slot(id) {
            self.peers.remove(slot);
            for outbound in self.entities.iter_mut().filter_map(|entity| entity.outbound.as_mut()) {
                outbound.sent.remove(slot);
            }
        }
    }

    pub(crate) fn set_stalled(&mut self, id: PeerId, stalled: bool) {
        if let Some(slot) = self.slot(id) {
            self.peers[slot].stalled = stalled;
        }
    }

    pub(crate) fn is_stalled(&self, owner: PeerId) -> bool {
        self.slot(owner).is_some_and(|slot| self.peers[slot].stalled)
    }

    fn slot(&self, id: PeerId) -> Option<usize> {
        self.peers.iter().position(|peer| peer.id == id)
    }

    pub(crate) fn other_peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.iter().map(|peer| peer.id)
    }

    pub(crate) fn me(&self) -> PeerId {
        self.me
    }

    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    fn index(&self, id: ObjectId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    pub(crate) fn get(&self, id: ObjectId) -> Option<&Entity> {
        self.index(id).map(|index| &self.entities[index])
    }

    fn own_index(&self, id: ObjectId) -> Result<usize, Error> {
        match self.index(id) {
            Some(index) if self.entities[index].is_own() => Ok(index),
            Some(_) => Err(Error::NotOwner(id)),
            None => Err(Error::UnknownObject(id)),
        }
    }

    pub(crate) fn get_own(&self, id: ObjectId) -> Result<&Entity, Error> {
        self.own_index(id).map(|index| &self.entities[index])
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Entity> {
        self.entities.iter()
    }

    /// An object as the game may read it: one that has appeared, or that an event has just named.
    pub(crate) fn readable(&self, id: ObjectId) -> Option<&Entity> {
        self.get(id).filter(|entity| entity.appeared).or_else(|| self.departed.get(id))
    }

    pub(crate) fn all_own(&self) -> impl Iterator<Item = &Entity> {
        self.own.iter().map(|&index| &self.entities[index])
    }

    /// At least the objects that can be touched or hit in `area` in this tick, in order of id.
    pub(crate) fn near(&self, area: Rect) -> ObjectIds {
        let mut found = ObjectIds::new();
        if self.config.wrap.is_on() {
            self.config
                .wrap
                .copies(area)
                .into_iter()
                .for_each(|copy| self.search(copy, &mut found));
            found.sort_unstable();
            found.dedup();
        } else {
            self.search(area, &mut found);
        }
        found
    }

    fn search(&self, area: Rect, found: &mut ObjectIds) {
        match self.grid.as_ref().map(|grid| (grid, grid.cells(area))) {
            Some((grid, cells)) if cells.count() <= self.ids.len() as i64 => {
                grid.search(cells, found)
            }
            _ => {
                let (step, area) = (self.config.step, area.grown(self.config.step.pixels(1.0)));
                let close = |e: &&Entity| {
                    e.is_drawn() && e.seen.bounds(self.pose_reach, step).overlaps(&area)
                };
                self.entities.iter().filter(close).for_each(|entity| found.push(entity.id));
            }
        }
    }

    #[inline]
    fn file_in_grid(&mut self, index: usize) {
        let Some(grid) = &mut self.grid else { return };
        let entity = &mut self.entities[index];
        let cells = grid.cells(entity.seen.bounds(self.pose_reach, self.config.step));
        let cells = entity.is_drawn().then_some(cells);
        grid.place(entity.id, &mut entity.cells, cells);
    }

    /// Brings the indices up to date after an object has come, gone or changed hands.
    fn reindex(&mut self) {
        self.own.clear();
        self.sending.clear();
        self.peers.iter_mut().for_each(|peer| peer.objects.clear());
        for (index, entity) in self.entities.iter().enumerate() {
            self.own.extend(entity.is_own().then_some(index));
            match self.peers.iter_mut().find(|peer| peer.id == entity.owner) {
                Some(peer) => peer.objects.push(index),
                None => self.sending.extend(entity.outbound.as_ref().map(|_| index)),
            }
        }
        if self.grid.is_none() && self.entities.len() > FEW {
            self.grid = Some(Grid::new(self.config.step.pixels(CELL_SIZE)));
            (0..self.entities.len()).for_each(|index| self.file_in_grid(index));
        }
    }

    /// Notes where each peer's objects are, for [`Self::distance_to`] and for culling.
    pub(crate) fn survey(&mut self) {
        self.area = None;
        self.peers.iter_mut().for_each(|peer| peer.area = None);
        for entity in &self.entities {
            let rect = entity.history.newest().frame.own_rect(self.config.step);
            let owner = self.peers.iter_mut().find(|peer| peer.id == entity.owner);
            let area = owner.map_or(&mut self.area, |peer| &mut peer.area);
            *area = Some(area.map_or(rect, |area| area.union(rect)));
        }
    }

    /// How far a peer's objects are from this peer's, if both have any.
    pub(crate) fn distance_to(&self, peer: PeerId) -> Option<f32> {
        Some(self.config.wrap.distance(self.peers[self.slot(peer)?].area?, self.area?))
    }
}
