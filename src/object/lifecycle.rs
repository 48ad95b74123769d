//! Objects coming, going and changing hands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Objects;
use super::body::{Body, Orphan};
use super::cues::{Cue, CueKind};
use super::entity::{Entity, Generation};
use super::feed::Outbound;
use super::frame::{Frame, Shape};
use super::history::{History, Sample};
use super::overrun::Overrun;
use super::riding::Riding;
use super::seen::Seen;
use super::track::Track;
use crate::values::{
    Bytes, Data, Departure, Error, Limit, Malformed, ObjectId, PeerId, ShortTick, Tick,
};

/// Every history is at least this many ticks long, whatever the config asks for.
const SHORTEST_HISTORY: i64 = 128;
/// A whole object, for a spawn, a despawn, a handover or a late joiner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ObjectRecord {
    pub(crate) id: ObjectId,
    generation: Generation,
    orphan: Orphan,
    tick: ShortTick,
    frame: Frame,
    state: Bytes,
}

/// Every object, for a late joiner.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ObjectSnapshot {
    spawned: BTreeMap<PeerId, u32>,
    objects: Vec<(PeerId, ObjectRecord)>,
}

impl Objects {
    fn record(entity: &Entity, tick: Tick) -> ObjectRecord {
        let newest = entity.history.newest();
        ObjectRecord {
            id: entity.id,
            generation: entity.generation,
            orphan: entity.orphan,
            tick: tick.into(),
            frame: newest.frame,
            state: Bytes::from(newest.state.bytes.to_vec()),
        }
    }

    fn sample(&self, record: &ObjectRecord) -> Result<Sample, Malformed> {
        let (tick, state) = (record.tick.near(self.tick), (self.decode)(&record.state)?);
        Ok(Sample::new(tick, record.frame, state))
    }

    fn spawned_and_alive(&self, creator: PeerId) -> usize {
        self.ids.partition_point(|id| id.creator <= creator)
            - self.ids.partition_point(|id| id.creator < creator)
    }

    fn insert(
        &mut self,
        owner: PeerId,
        record: &ObjectRecord,
        appeared: bool,
    ) -> Result<(), Malformed> {
        let index = self.ids.binary_search(&record.id).err().ok_or(Malformed)?;
        let (sample, config) = (self.sample(record)?, &self.config);
        let length = config.rate.whole_ticks(config.history.max(2 * config.rewind_cap));
        let position = config.step.float(sample.frame.position);
        let entity = Entity {
            id: record.id,
            owner,
            generation: record.generation,
            previous_owner: None,
            seen: Seen::new(position, &sample),
            own: (owner == self.me).then_some(position),
            outbound: (owner == self.me).then(|| Outbound::new(self.peers.len())),
            track: Track::new(),
            history: History::new(sample, length.max(SHORTEST_HISTORY), config.wrap),
            riding: Riding::default(),
            overrun: Overrun::default(),
            appeared,
            despawned: false,
            hidden: false,
            orphan: record.orphan,
            cells: None,
        };
        self.ids.insert(index, record.id);
        self.entities.insert(index, entity);
        self.file_in_grid(index);
        self.reindex();
        Ok(())
    }

    /// Checks a new object of the game's and describes it. [`Self::spawn`] then makes it.
    pub(crate) fn describe<S: Data>(
        &mut self,
        body: Body,
        state: &S,
    ) -> Result<ObjectRecord, Error> {
        Limit::Objects.check(self.spawned_and_alive(self.me) + 1)?;
        let serial = self.spawned.get(&self.me).copied().unwrap_or(0);
        serial.checked_add(1).ok_or(Error::Limit(Limit::Objects))?;
        let Body { team, layers: (on, collides_with), solid, hittable, standable, .. } = body;
        let size = self.size(body.size)?;
        let shape = Shape { size, team, on, collides_with, solid, hittable, standable };
        let mut frame = Frame { shape, ..Frame::default() };
        self.set_motion(&mut frame, body.motion)?;
        Ok(ObjectRecord {
            id: ObjectId { creator: self.me, serial },
            generation: Generation::default(),
            orphan: body.orphan,
            tick: self.open_tick().into(),
            frame,
            state: Bytes::from(self.state(state, None)?.bytes.to_vec()),
        })
    }

    pub(crate) fn spawn(
        &mut self,
        creator: PeerId,
        record: &ObjectRecord,
    ) -> Result<(), Departure> {
        let serial = self.spawned.get(&creator).copied().unwrap_or(0);
        if record.id != (ObjectId { creator, serial }) {
            return Err(Departure::Malformed);
        }
        // Another owner's despawn of one of the creator's objects may still be on its way here.
        if self.spawned_and_alive(creator) >= 2 * Limit::Objects.max() {
            return Err(Departure::OverLimit(Limit::Objects));
        }
        self.insert(creator, record, false)?;
        self.cue(CueKind::Spawn, creator, record.id, record.tick);
        self.spawned.insert(creator, serial.saturating_add(1));
        Ok(())
    }

    /// Whether a member's spawn of this object has arrived, even if the object is gone again.
    pub(crate) fn was_spawned(&self, id: ObjectId) -> bool {
        self.spawned.get(&id.creator).is_some_and(|&count| id.serial < count)
    }

    /// Describes an own object as it is now, for its despawn.
    pub(crate) fn last_record(&self, id: ObjectId) -> Result<ObjectRecord, Error> {
        Ok(Self::record(self.get_own(id)?, self.open_tick()))
    }

    /// The index of an object that `owner` has neither despawned nor given away.
    fn held_by(&self, owner: PeerId, id: ObjectId) -> Option<usize> {
        self.index(id).filter(|&i| self.entities[i].owner == owner && !self.entities[i].despawned)
    }

    /// Ends an object in the state that `record` gives, if `owner` owns it.
    pub(crate) fn despawn(
        &mut self,
        owner: PeerId,
        record: &ObjectRecord,
    ) -> Result<(), Malformed> {
        let index = self.held_by(owner, record.id).ok_or(Malformed)?;
        let mut last = self.sample(record)?;
        last.frame.stance.still = true;
        let entity = &mut self.entities[index];
        entity.history.rested_until(last.tick - 1);
        entity.history.restart(last);
        entity.despawned = true;
        self.cue(CueKind::Despawn { drawn: false }, owner, record.id, record.tick);
        Ok(())
    }

    /// Stops simulating an object, and describes it for its next owner.
    pub(crate) fn release(&mut self, id: ObjectId) -> Result<ObjectRecord, Error> {
        let (index, tick) = (self.own_index(id)?, self.open_tick());
        let entity = &mut self.entities[index];
        let mut last = Sample { tick, ..entity.history.newest().clone() };
        last.frame.stance.still = true;
        entity.history.insert(last);
        entity.own = None;
        let record = Self::record(entity, tick);
        self.reindex();
        Ok(record)
    }

    /// Carries out a handover, unless it is stale or forged. Every peer decides that alike.
    pub(crate) fn transfer(&mut self, from: PeerId, to: PeerId, record: &ObjectRecord) -> bool {
        let index = self.held_by(from, record.id);
        let index = index.filter(|&index| self.entities[index].generation == record.generation);
        let (Some(index), Ok(sample)) = (index, self.sample(record)) else { return false };
        self.hand_over(index, to, sample);
        true
    }

    fn hand_over(&mut self, index: usize, to: PeerId, mut sample: Sample) {
        let (mine, open_tick) = (to == self.me, self.open_tick());
        let entity = &mut self.entities[index];
        entity.previous_owner = Some((std::mem::replace(&mut entity.owner, to), sample.tick));
        entity.generation = entity.generation.next();
        sample.frame.stance.still = true;
        sample.culled = false;
        let position = self.config.step.float(sample.frame.position);
        entity.history.restart(sample.clone());
        (entity.own, entity.track) = (mine.then_some(position), Track::new());
        entity.outbound = mine.then(|| Outbound::new(self.peers.len()));
        if mine {
            entity.history.restart(Sample { tick: open_tick, ..sample });
        }
        entity.seen.blend_away();
        self.picture.reactions.remove(&entity.id);
        if mine {
            (entity.riding, entity.hidden) = (Riding::default(), false);
            (entity.seen.rides, entity.seen.stale) = (false, false);
            self.picture.riders.retain(|&(_, rider)| rider != entity.id);
        }
        self.reindex();
        if mine {
            self.refresh_own(index);
        }
    }

    /// Despawns a departed peer's objects, but for those that `adopter` takes, which it returns.
    pub(crate) fn reassign_orphans(&mut self, departed: PeerId, adopter: PeerId) -> Vec<ObjectId> {
        let mut adopted = Vec::new();
        for index in 0..self.entities.len() {
            let entity = &mut self.entities[index];
            let object = entity.id;
            if entity.owner != departed || entity.despawned {
                continue;
            } else if entity.orphan == Orphan::Adopt {
                let last = entity.history.newest().clone();
                self.hand_over(index, adopter, last);
                adopted.push(object);
            } else {
                entity.despawned = true;
                let kind = CueKind::Despawn { drawn: true };
                self.cues.push(Cue { kind, object, owner: departed, tick: self.tick });
            }
        }
        self.cues.release(|cue| cue.owner == departed);
        adopted
    }

    pub(crate) fn snapshot(&self) -> ObjectSnapshot {
        let recent = self.tick - SHORTEST_HISTORY;
        let describe = |entity: &Entity| {
            (entity.owner, Self::record(entity, entity.history.newest().tick.max(recent)))
        };
        let objects = self.all().filter(|entity| !entity.despawned).map(describe).collect();
        ObjectSnapshot { spawned: self.spawned.clone(), objects }
    }

    /// Starts off in a match, with the objects that it already has.
    pub(crate) fn enter(
        &mut self,
        me: PeerId,
        tick: Tick,
        snapshot: ObjectSnapshot,
    ) -> Result<(), Malformed> {
        (self.me, self.tick, self.spawned) = (me, tick, snapshot.spawned);
        snapshot
            .objects
            .iter()
            .try_for_each(|(owner, record)| self.insert(*owner, record, true))?;
        // No tick may follow for a while, as in a pause.
        self.begin_tick(tick);
        Ok(())
    }
}
