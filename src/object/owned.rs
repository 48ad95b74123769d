//! The game's changes to its own objects: checked, rounded and written into their histories.

use std::sync::Arc;

use glam::Vec2;

use super::body::Motion;
use super::entity::StepStart;
use super::history::Sample;
use super::snapshot::{Discontinuities, Ride, Shape, Snapshot};
use super::state::State;
use super::store::Store;
use crate::clock::Tick;
use crate::codec::encode_game;
use crate::game::Data;
use crate::values::{Error, Fixed, Limit, ObjectId};

/// A body that moves this much further in a tick than its velocity explains has teleported. It is in
/// default pixels at 60 ticks a second, and is more than a push, a ledge or a sudden dash adds.
const LONGEST_SURPRISE: f32 = 64.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relocation {
    Teleport,
    Respawn,
}

/// A change to an own object, which the picture has yet to follow.
#[must_use]
pub(super) struct Change {
    pub(super) index: usize,
    pub(super) teleported: bool,
}

impl Store {
    /// The tick that a change made now belongs to.
    pub(super) fn open_tick(&self) -> Tick {
        self.tick + i64::from(self.sealed)
    }

    pub(super) fn size(&self, size: Vec2) -> Result<Fixed, Error> {
        let what = "a body's size";
        let size = self.config.step.fix(self.config.step.check(what, size)?);
        if size.0.iter().all(|&side| side > 0) {
            Ok(size)
        } else {
            Err(Error::NotPositive { what: "a body's size, rounded to the position step," })
        }
    }

    pub(super) fn set_motion(&self, snapshot: &mut Snapshot, motion: Motion) -> Result<(), Error> {
        let step = self.config.step;
        let speed = self.config.step.for_speed();
        if let Some(pose) = motion.pose.filter(|pose| !self.config.poses.contains_key(pose)) {
            return Err(Error::UnknownPose(pose));
        }
        snapshot.position =
            step.fix(self.config.wrap.inside(step.check("the position", motion.position)?));
        snapshot.velocity = speed.fix(speed.check("the velocity", motion.velocity)?);
        snapshot.stance.facing = motion.facing;
        snapshot.stance.pose = motion.pose;
        // A platform may be despawned before the game hears of it, so an unknown one is no error.
        snapshot.ride =
            motion.platform.and_then(|platform| self.get(platform)).map(|platform| Ride {
                platform: platform.id,
                offset: step
                    .fix(self.config.wrap.shortest(motion.position - platform.seen.footing)),
                teleports: platform.footing_teleports(),
            });
        Ok(())
    }

    /// Encodes the game's state, and shares the object's last if it is the same.
    pub(super) fn state<S: Data>(
        &mut self,
        state: &S,
        of: Option<usize>,
    ) -> Result<Arc<State>, Error> {
        encode_game(&mut self.scratch, state, Limit::StateSize)?;
        match of.map(|index| &self.entities[index].history.newest().state) {
            Some(last) if *last.bytes == *self.scratch => Ok(last.clone()),
            _ => State::read_back::<S>(&self.scratch),
        }
    }

    pub(super) fn update<S: Data>(
        &mut self,
        id: ObjectId,
        motion: Motion,
        state: &S,
    ) -> Result<Change, Error> {
        let index = self.own_index(id)?;
        let before = self.entities[index].history.newest().snapshot;
        let mut snapshot = before;
        self.set_motion(&mut snapshot, motion)?;
        snapshot.ride.take_if(|ride| ride.platform == id);
        let state = self.state(state, Some(index))?;

        let mut start = self.step_start(index);
        let step = self.config.wrap.shortest(motion.position - start.position);
        if self.is_teleport(step, start.gap, &before, &snapshot) {
            snapshot.discontinuities.teleports = snapshot.discontinuities.teleports.wrapping_add(1);
            start.position = motion.position;
        } else if motion.derives_velocity {
            let speed = self.config.step.for_speed();
            let velocity = step / self.config.rate.dt();
            snapshot.velocity = speed.fix(velocity.clamp_length_max(speed.range()));
        }
        self.entities[index].step = Some(start);
        if snapshot.ride.is_some() {
            self.own_riders.insert(id);
        }
        self.write(index, &mut snapshot, Some(state), Some(motion.position));
        Ok(Change { index, teleported: snapshot.discontinuities != before.discontinuities })
    }

    /// Where an own object's step in the open tick begins, however often it is updated in that tick.
    fn step_start(&self, index: usize) -> StepStart {
        let entity = &self.entities[index];
        let tick = self.open_tick();
        match entity.step {
            Some(start) if start.tick == tick => start,
            last => StepStart {
                tick,
                position: entity.own.unwrap_or_default(),
                gap: last.map_or(1, |last| tick - last.tick),
            },
        }
    }

    /// Whether a step over `ticks` ticks is far longer than the velocities at its two ends explain.
    fn is_teleport(&self, step: Vec2, ticks: i64, before: &Snapshot, after: &Snapshot) -> bool {
        let config = &self.config;
        // A rider may go wherever its platform takes it, and teleports when that does.
        let step = match (before.ride, after.ride) {
            (Some(from), Some(to)) if from.platform == to.platform => {
                if from.teleports != to.teleports {
                    return true;
                }
                config.step.float(to.offset.minus(from.offset))
            }
            _ => step,
        };
        let speed = |snapshot: &Snapshot| config.step.for_speed().float(snapshot.velocity).length();
        let explained = speed(before).max(speed(after)) * config.rate.dt() * ticks as f32;
        let surprise = config.step.pixels(LONGEST_SURPRISE) * (60.0 * config.rate.dt()).max(1.0);
        step.length() > explained + surprise
    }

    pub(super) fn relocate(
        &mut self,
        id: ObjectId,
        to: Vec2,
        kind: Relocation,
    ) -> Result<Change, Error> {
        let index = self.own_index(id)?;
        let mut snapshot = self.entities[index].history.newest().snapshot;
        let motion =
            Motion::at(to).with_facing(snapshot.stance.facing).with_pose(snapshot.stance.pose);
        self.set_motion(&mut snapshot, motion)?;
        let Discontinuities { teleports, life } = &mut snapshot.discontinuities;
        *teleports = teleports.wrapping_add(1);
        *life = life.wrapping_add(u32::from(kind == Relocation::Respawn));
        self.entities[index].step =
            Some(StepStart { tick: self.open_tick(), position: to, gap: 1 });
        self.write(index, &mut snapshot, None, Some(to));
        Ok(Change { index, teleported: true })
    }

    pub(super) fn reshape(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Shape),
    ) -> Result<Change, Error> {
        let index = self.own_index(id)?;
        let mut snapshot = self.entities[index].history.newest().snapshot;
        edit(&mut snapshot.shape);
        self.write(index, &mut snapshot, None, None);
        Ok(Change { index, teleported: false })
    }

    /// Makes sure that a fresh state of a shooter travels with its shot.
    pub(super) fn note_shot(&mut self, id: ObjectId) {
        let (Ok(index), tick) = (self.own_index(id), self.open_tick()) else { return };
        self.entities[index]
            .replica
            .outbound
            .iter_mut()
            .for_each(|outbound| outbound.fired = Some(tick));
    }

    fn write(
        &mut self,
        index: usize,
        snapshot: &mut Snapshot,
        state: Option<Arc<State>>,
        position: Option<Vec2>,
    ) {
        let tick = self.open_tick();
        let entity = &mut self.entities[index];
        let (Some(own), Some(outbound)) = (&mut entity.own, &mut entity.replica.outbound) else {
            return;
        };
        *own = position.map_or(*own, |at| self.config.wrap.inside(at));
        let last = entity.history.newest();
        let state = state.unwrap_or_else(|| last.state.clone());
        if *snapshot != last.snapshot || !Arc::ptr_eq(&state, &last.state) {
            if std::mem::take(&mut snapshot.stance.still) {
                outbound.rested_until = Some(tick - 1);
                entity.history.rested_until(tick - 1);
            }
            entity.history.insert(Sample::new(tick, *snapshot, state));
        }
    }

    /// Closes this tick's states, and marks the objects that did not change in it as resting.
    pub(super) fn seal(&mut self) {
        self.sealed = true;
        let mut riders = std::mem::take(&mut self.own_riders);
        riders.retain(|&id| {
            self.get_own(id).is_ok_and(|it| it.history.newest().snapshot.ride.is_some())
        });
        self.own_riders = riders;
        for &index in &self.own {
            let history = &mut self.entities[index].history;
            if !history.ends_at_rest() && history.newest().tick < self.tick {
                let mut rest = Sample { tick: self.tick, ..history.newest().clone() };
                rest.snapshot.stance.still = true;
                history.insert(rest);
            }
        }
    }
}
