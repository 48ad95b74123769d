//! The hits on this peer's bodies that its game may still refuse.

use glam::Vec2;

use crate::combat::message::{Direction, Verdict};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::report::Rewind;
use crate::combat::scene::Scene;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::Touch;
use crate::object::Entity;
use crate::values::{Data, Error, MatchTime, ObjectId, ShotId};

/// A hit on one of this peer's bodies, at `time` in its history.
#[derive(Debug)]
pub(in crate::combat) struct FoundHit {
    pub(crate) touch: Touch,
    pub(crate) time: MatchTime,
    pub(crate) direction: Vec2,
    pub(crate) splash: Option<f32>,
}

#[derive(Debug)]
pub(super) struct Proposal<D> {
    pub(super) verdict: Verdict<D>,
    /// Whether the game has read it.
    pub(super) read: bool,
}

pub(crate) struct Proposals<D>(Vec<Proposal<D>>);

impl<D: Data> Proposals<D> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(in crate::combat) fn open<S: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        body: &Entity<S>,
        hit: FoundHit,
        scene: &Scene<'_, S>,
        out: &mut Outbox<D>,
    ) {
        let (FoundHit { touch, time, direction, splash }, config) = (hit, scene.config);
        shot.state.mark_judged(body.id);
        let verdict = Verdict {
            shot: shot.id,
            shooter: shot.spawn.shooter,
            weapon: shot.spawn.weapon,
            target: body.id,
            life: body.history.newest().frame.discontinuities.life,
            part: touch.part,
            tick: time.tick().into(),
            point: config.step.fix(touch.point),
            offset: config.step.fix(touch.point - touch.centre),
            direction: Direction::of(direction),
            splash: splash.map(|strength| (strength * 255.0).ceil() as u8),
            data: shot.spawn.data.clone(),
        };
        let age = config.rate.duration(MatchTime::from(scene.tick()) - time);
        let hit = verdict.hit(body.owner, scene.tick(), config);
        out.push(CombatOutput::Proposed(hit, Rewind { hitbox: touch.hitbox, age }));
        self.0.push(Proposal { verdict, read: false });
    }

    fn index(&self, shot: ShotId, target: ObjectId) -> Option<usize> {
        self.0.iter().position(|open| (open.verdict.shot, open.verdict.target) == (shot, target))
    }

    pub(crate) fn mark_read(&mut self, shot: ShotId, target: ObjectId) {
        if let Some(index) = self.index(shot, target) {
            self.0[index].read = true;
        }
    }

    pub(crate) fn remove(&mut self, shot: ShotId, target: ObjectId) -> Result<Verdict<D>, Error> {
        Ok(self.0.remove(self.index(shot, target).ok_or(Error::NotProposed)?).verdict)
    }

    pub(super) fn remove_for(&mut self, target: ObjectId) -> Vec<Proposal<D>> {
        self.0.extract_if(.., |open| open.verdict.target == target).collect()
    }

    pub(crate) fn confirm_read(&mut self, out: &mut Outbox<D>) {
        for read in self.0.extract_if(.., |open| open.read) {
            out.push(CombatOutput::Publish(read.verdict));
        }
    }
}
