//! Objects coming, going and changing hands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Objects;
use super::body::{Body, Orphan};
use super::cues::{Cue, CueKind};
use super::entity::{Entity, Generation};
use super::former::FormerOwner;
use super::history::{History, Sample};
use super::picture::drawing::Drawing;
use super::picture::seen::Seen;
use super::snapshot::{Shape, Snapshot};
use crate::clock::{ShortTick, Tick};
use crate::codec::{Bytes, Malformed};
use crate::game::Data;
use crate::values::{Departure, Error, Limit, ObjectId, PeerId};

/// Every history is at least this many ticks long, whatever the config asks for.
const SHORTEST_HISTORY: i64 = 128;

/// A whole object, for a spawn, a despawn, a handover or a late joiner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ObjectRecord {
    pub(crate) id: ObjectId,
    generation: Generation,
    orphan: Orphan,
    tick: ShortTick,
    snapshot: Snapshot,
    state: Bytes,
}

/// Every object, for a late joiner.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct AllObjects {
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
            snapshot: newest.snapshot,
            state: Bytes::from(newest.state.bytes.to_vec()),
        }
    }

    fn sample(&self, record: &ObjectRecord) -> Result<Sample, Malformed> {
        let tick = record.tick.near(self.store.tick);
        let state = (self.store.decode)(&record.state)?;
        Ok(Sample::new(tick, record.snapshot, state))
    }

    fn spawned_and_alive(&self, creator: PeerId) -> usize {
        self.store.ids.partition_point(|id| id.creator <= creator)
            - self.store.ids.partition_point(|id| id.creator < creator)
    }

    fn insert(
        &mut self,
        owner: PeerId,
        record: &ObjectRecord,
        appeared: bool,
    ) -> Result<(), Malformed> {
        let index = self.store.ids.binary_search(&record.id).err().ok_or(Malformed)?;
        let sample = self.sample(record)?;
        let config = &self.store.config;
        let length = config.rate.whole_ticks(config.history.max(2 * config.rewind_cap));
        let position = config.step.float(sample.snapshot.position);
        let entity = Entity {
            id: record.id,
            owner,
            generation: record.generation,
            previous_owner: None,
            seen: Seen::new(position, &sample),
            own: (owner == self.store.me).then_some(position),
            replica: self.snapshots.replica(owner == self.store.me),
            step: None,
            is_dislodged: false,
            history: History::new(sample, length.max(SHORTEST_HISTORY), config.wrap),
            drawing: Drawing::new(appeared),
            despawned: false,
            orphan: record.orphan,
        };
        self.store.ids.insert(index, record.id);
        self.store.entities.insert(index, entity);
        self.picture.broad_phase.file(&mut self.store.entities[index]);
        self.reindex();
        Ok(())
    }

    /// Checks a new object of the game's and describes it. [`Self::spawn`] then makes it.
    pub(crate) fn describe<S: Data>(
        &mut self,
        body: Body,
        state: &S,
    ) -> Result<ObjectRecord, Error> {
        Limit::Objects.check(self.spawned_and_alive(self.store.me) + 1)?;
        let serial = self.store.spawned.get(&self.store.me).copied().unwrap_or(0);
        serial.checked_add(1).ok_or(Error::Limit(Limit::Objects))?;
        let Body { team, layers: (on, collides_with), solid, hittable, standable, .. } = body;
        let size = self.store.size(body.size)?;
        let shape = Shape { size, team, on, collides_with, solid, hittable, standable };
        let mut snapshot = Snapshot { shape, ..Snapshot::default() };
        self.store.set_motion(&mut snapshot, body.motion)?;
        Ok(ObjectRecord {
            id: ObjectId { creator: self.store.me, serial },
            generation: Generation::default(),
            orphan: body.orphan,
            tick: self.store.open_tick().into(),
            snapshot,
            state: Bytes::from(self.store.state(state, None)?.bytes.to_vec()),
        })
    }

    pub(crate) fn spawn(
        &mut self,
        creator: PeerId,
        record: &ObjectRecord,
    ) -> Result<(), Departure> {
        let serial = self.store.spawned.get(&creator).copied().unwrap_or(0);
        if record.id != (ObjectId { creator, serial }) {
            return Err(Departure::Malformed);
        }
        // Another owner's despawn of one of the creator's objects may still be on its way here.
        if self.spawned_and_alive(creator) >= 2 * Limit::Objects.max() {
            return Err(Departure::OverLimit(Limit::Objects));
        }
        self.insert(creator, record, false)?;
        self.cue(CueKind::Spawn, creator, record.id, record.tick);
        self.store.spawned.insert(creator, serial.saturating_add(1));
        Ok(())
    }

    /// Describes an own object as it is now, for its despawn.
    pub(crate) fn last_record(&self, id: ObjectId) -> Result<ObjectRecord, Error> {
        Ok(Self::record(self.store.get_own(id)?, self.store.open_tick()))
    }

    /// The index of an object that `owner` has neither despawned nor given away.
    fn held_by(&self, owner: PeerId, id: ObjectId) -> Option<usize> {
        self.store
            .index(id)
            .filter(|&i| self.store.entities[i].owner == owner && !self.store.entities[i].despawned)
    }

    /// Whether an object is gone, or only waits for the picture to show its end.
    pub(crate) fn is_over(&self, id: ObjectId) -> bool {
        self.get(id).is_none_or(|entity| entity.despawned)
    }

    /// Whether an object has changed hands since `record` was written.
    pub(crate) fn is_outdated(&self, record: &ObjectRecord) -> bool {
        self.get(record.id).is_some_and(|entity| entity.generation != record.generation)
    }

    /// Ends an object where it is, without its owner's word.
    pub(crate) fn remove(&mut self, id: ObjectId) {
        let Some(index) = self.store.index(id) else { return };
        let entity = &mut self.store.entities[index];
        entity.despawned = true;
        if entity.own.take().is_some() {
            self.store.seized.insert(id);
        }
        let kind = CueKind::Despawn { drawn: true };
        self.cues.push(Cue { kind, object: id, owner: entity.owner, tick: self.store.tick });
        self.cues.release(|cue| cue.object == id);
        self.reindex();
    }

    /// Ends an object in the state that `record` gives, if `owner` owns it.
    pub(crate) fn despawn(
        &mut self,
        owner: PeerId,
        record: &ObjectRecord,
    ) -> Result<(), Malformed> {
        self.leave_as(owner, record)?.despawned = true;
        self.cue(CueKind::Despawn { drawn: false }, owner, record.id, record.tick);
        Ok(())
    }

    /// Brings an object to rest in the state that `record` gives, if `owner` owns it.
    pub(crate) fn leave_as(
        &mut self,
        owner: PeerId,
        record: &ObjectRecord,
    ) -> Result<&mut Entity, Malformed> {
        let index = self.held_by(owner, record.id).ok_or(Malformed)?;
        let mut last = self.sample(record)?;
        last.snapshot.stance.still = true;
        let entity = &mut self.store.entities[index];
        entity.history.rested_until(last.tick - 1);
        entity.history.restart(last);
        Ok(entity)
    }

    /// Describes the own objects that another peer will adopt, as they are now.
    pub(crate) fn heirlooms(&self) -> Vec<ObjectRecord> {
        let heirlooms = self.all_own().filter(|it| it.orphan == Orphan::Adopt && !it.despawned);
        heirlooms.map(|entity| Self::record(entity, self.store.open_tick())).collect()
    }

    /// The objects of a member that another would adopt.
    pub(crate) fn heirlooms_of(&self, owner: PeerId) -> Vec<ObjectId> {
        let owned = self.all().filter(|it| it.owner == owner && !it.despawned);
        owned.filter(|it| it.orphan == Orphan::Adopt).map(|it| it.id).collect()
    }

    /// Takes an object from a silent member as it was last heard of, and says whether that had it.
    pub(crate) fn seize(&mut self, id: ObjectId, from: PeerId, to: PeerId) -> bool {
        let Some(index) = self.held_by(from, id) else { return false };
        if from == self.store.me {
            self.store.seized.insert(id);
        }
        let last = self.store.entities[index].history.newest().clone();
        self.hand_over(index, to, last);
        true
    }

    /// Whether this peer has lost an object without giving it away, so that its game may not know.
    pub(crate) fn was_seized(&self, id: ObjectId) -> bool {
        self.store.seized.contains(&id)
    }

    /// Stops simulating an object, and describes it for its next owner.
    pub(crate) fn release(&mut self, id: ObjectId) -> Result<ObjectRecord, Error> {
        let index = self.store.own_index(id)?;
        let tick = self.store.open_tick();
        let entity = &mut self.store.entities[index];
        let mut last = Sample { tick, ..entity.history.newest().clone() };
        last.snapshot.stance.still = true;
        entity.history.insert(last);
        entity.own = None;
        let record = Self::record(entity, tick);
        self.reindex();
        Ok(record)
    }

    /// Carries out a handover, unless it is stale or forged. Every peer decides that alike.
    pub(crate) fn transfer(&mut self, from: PeerId, to: PeerId, record: &ObjectRecord) -> bool {
        let index = self.held_by(from, record.id);
        let index =
            index.filter(|&index| self.store.entities[index].generation == record.generation);
        let (Some(index), Ok(sample)) = (index, self.sample(record)) else { return false };
        self.hand_over(index, to, sample);
        true
    }

    /// Takes back a handover, so that the object rests with its giver again. Says whether it exists.
    pub(crate) fn undo_transfer(&mut self, giver: PeerId, record: &ObjectRecord) -> bool {
        let index = self.store.index(record.id).filter(|_| !self.is_over(record.id));
        let (Some(index), Ok(sample)) = (index, self.sample(record)) else { return false };
        self.hand_over(index, giver, sample);
        self.store.seized.insert(record.id);
        let entity = &mut self.store.entities[index];
        entity.generation = record.generation;
        entity.own = None;
        self.reindex();
        true
    }

    fn hand_over(&mut self, index: usize, to: PeerId, mut sample: Sample) {
        let mine = to == self.store.me;
        let open_tick = self.store.open_tick();
        let entity = &mut self.store.entities[index];
        let owner = std::mem::replace(&mut entity.owner, to);
        entity.previous_owner = Some((owner, sample.tick));
        let config = &self.store.config;
        let team = sample.snapshot.shape.team;
        let former = FormerOwner { object: entity.id, owner, until: sample.tick, team };
        self.former_owners.push(former, open_tick - config.rate.whole_ticks(config.timeout));
        entity.generation = entity.generation.next();
        sample.snapshot.stance.still = true;
        sample.culled = false;
        let position = self.store.config.step.float(sample.snapshot.position);
        entity.history.restart(sample.clone());
        entity.own = mine.then_some(position);
        entity.step = None;
        entity.is_dislodged = false;
        entity.replica = self.snapshots.replica(mine);
        if mine {
            self.store.seized.remove(&entity.id);
            entity.history.restart(Sample { tick: open_tick, ..sample });
        }
        self.picture.change_owner(entity);
        self.reindex();
        if mine {
            self.picture.refresh_own(&mut self.store, index);
        }
    }

    /// Despawns a departed peer's objects, but for those that `adopter` takes, which it returns.
    pub(crate) fn reassign_orphans(&mut self, departed: PeerId, adopter: PeerId) -> Vec<ObjectId> {
        let mut adopted = Vec::new();
        for index in 0..self.store.entities.len() {
            let entity = &mut self.store.entities[index];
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
                self.cues.push(Cue { kind, object, owner: departed, tick: self.store.tick });
            }
        }
        self.cues.release(|cue| cue.owner == departed);
        adopted
    }

    pub(crate) fn describe_all(&self) -> AllObjects {
        let recent = self.store.tick - SHORTEST_HISTORY;
        let describe = |entity: &Entity| {
            (entity.owner, Self::record(entity, entity.history.newest().tick.max(recent)))
        };
        let objects = self.all().filter(|entity| !entity.despawned).map(describe).collect();
        AllObjects { spawned: self.store.spawned.clone(), objects }
    }

    /// Starts off in a match, with the objects that it already has.
    pub(crate) fn enter(
        &mut self,
        me: PeerId,
        tick: Tick,
        existing: AllObjects,
    ) -> Result<(), Malformed> {
        self.store.me = me;
        self.store.tick = tick;
        self.store.spawned = existing.spawned;
        existing
            .objects
            .iter()
            .try_for_each(|(owner, record)| self.insert(*owner, record, true))?;
        // No tick may follow for a while, as in a pause.
        self.begin_tick(tick);
        Ok(())
    }
}
