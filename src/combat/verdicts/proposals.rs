//! The hits on this peer's bodies that its game may still refuse.
//!
//! They are confirmed one at a time, each once the game has acted on the one before. So the
//! hit that ends a life is the last that counts in it.

use std::time::Duration;

use glam::Vec2;

use super::bids::Bids;
use crate::clock::{MatchTime, Tick, TickRate};
use crate::combat::message::{Direction, Verdict};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::report::{Denial, Rewind};
use crate::combat::scene::Scene;
use crate::combat::shot::state::{Outcome, Title};
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::Touch;
use crate::game::Data;
use crate::object::{Entity, Objects};
use crate::values::{Error, ObjectId, ShotId};
use crate::weapon::Kind;

/// A hit on one of this peer's bodies, at `time` in its history.
#[derive(Debug)]
pub(in crate::combat) struct FoundHit {
    pub(crate) touch: Touch,
    pub(crate) time: MatchTime,
    pub(crate) direction: Vec2,
    pub(crate) splash: Option<f32>,
}

/// The longest that a game may hold a verdict. The shooter waits that much longer for its hit.
const LONGEST_HOLD: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// The game has not been told: it is a swing that has not been drawn yet, or a reflection that
    /// has not been granted.
    Waiting(Rewind),
    Unread,
    /// It is accepted once this tick has come.
    Read(Tick),
    /// The game can no longer refuse it, and it waits for its turn to be confirmed.
    Accepted,
}

#[derive(Debug)]
struct Proposal<D> {
    verdict: Verdict<D>,
    stage: Stage,
    /// When the game was told.
    told: Tick,
}

/// What is to become of a hit that the game has not been told of.
pub(super) enum Release {
    Wait,
    Propose,
    Deny(Denial),
}

/// Why an own body in this life can take no hit now, if it cannot.
pub(in crate::combat) fn objection(body: ObjectId, life: u32, objects: &Objects) -> Option<Denial> {
    let Ok(body) = objects.get_own(body) else { return Some(Denial::Gone) };
    let snapshot = &body.history.newest().snapshot;
    if snapshot.discontinuities.life != life {
        Some(Denial::EarlierLife)
    } else if !snapshot.shape.hittable {
        Some(Denial::Unhittable)
    } else {
        None
    }
}

pub(crate) struct Proposals<D>(Vec<Proposal<D>>);

impl<D: Data> Proposals<D> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(in crate::combat) fn open(
        &mut self,
        shot: &mut TrackedShot<D>,
        body: &Entity,
        hit: FoundHit,
        scene: &Scene<'_>,
        out: &mut Outbox<D>,
    ) {
        let (FoundHit { touch, time, direction, splash }, config) = (hit, scene.config);
        let time = scene.capped(time);
        let point = config.wrap.inside(touch.point);
        shot.state
            .judge(body.id, if splash.is_some() { Outcome::Splashed } else { Outcome::Struck });
        let verdict = Verdict {
            shot: shot.id,
            shooter: shot.spawn.shooter,
            weapon: shot.spawn.weapon,
            target: body.id,
            life: body.history.newest().snapshot.discontinuities.life,
            part: touch.part,
            tick: time.tick().into(),
            point: config.step.fix(point),
            offset: config.step.fix(touch.point - touch.centre),
            direction: Direction::of(direction),
            splash: splash.map(|strength| (strength * 255.0).ceil() as u8),
            data: shot.spawn.data.clone(),
        };
        let age = config.rate.duration(MatchTime::from(scene.tick()) - time);
        let stage =
            Stage::Waiting(Rewind { hitbox: config.wrap.nearest_rect(touch.hitbox, point), age });
        let proposal = self.0.push_mut(Proposal { verdict, stage, told: scene.tick() });
        // Any other hit is told or denied by `release`.
        let is_hittable = body.history.newest().snapshot.shape.hittable;
        let is_granted = shot.state.title() != Title::Provisional;
        if is_hittable && is_granted && shot.weapon.kind != Kind::Melee {
            proposal.tell(scene, out);
        }
    }

    /// Decides each waiting hit, and gives back those that are denied.
    pub(super) fn release(
        &mut self,
        scene: &Scene<'_>,
        out: &mut Outbox<D>,
        decide: impl Fn(&Verdict<D>) -> Release,
    ) -> Vec<(Verdict<D>, Denial)> {
        let mut denied = Vec::new();
        self.0.retain_mut(|open| {
            let waits = matches!(open.stage, Stage::Waiting(_));
            match if waits { decide(&open.verdict) } else { Release::Wait } {
                Release::Wait => {}
                Release::Propose => open.tell(scene, out),
                Release::Deny(reason) => {
                    denied.push((open.verdict.clone(), reason));
                    return false;
                }
            }
            true
        });
        denied
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, shot: ShotId, target: ObjectId) -> bool {
        self.0.iter().any(|open| open.is(shot, target))
    }

    /// Finds a hit that the game has been told of, and can still refuse.
    fn index(&self, shot: ShotId, target: ObjectId) -> Result<usize, Error> {
        let told = |open: &Proposal<D>| matches!(open.stage, Stage::Unread | Stage::Read(_));
        self.0.iter().position(|open| open.is(shot, target) && told(open)).ok_or(Error::NotProposed)
    }

    pub(crate) fn get(&self, shot: ShotId, target: ObjectId) -> Result<&Verdict<D>, Error> {
        Ok(&self.0[self.index(shot, target)?].verdict)
    }

    /// Notes that the game reads a hit's event, and says whether the hit is still open.
    pub(crate) fn mark_read(&mut self, shot: ShotId, target: ObjectId) -> bool {
        self.hold_for(shot, target, 0).is_ok()
    }

    pub(crate) fn hold(
        &mut self,
        shot: ShotId,
        target: ObjectId,
        time: Duration,
        rate: TickRate,
    ) -> Result<(), Error> {
        if time > LONGEST_HOLD {
            let value = time.as_secs_f32();
            let max = LONGEST_HOLD.as_secs_f32();
            return Err(Error::OutOfRange { what: "the hold in seconds", value, max });
        }
        self.hold_for(shot, target, rate.whole_ticks(time))
    }

    fn hold_for(&mut self, shot: ShotId, target: ObjectId, ticks: i64) -> Result<(), Error> {
        let index = self.index(shot, target)?;
        let open = &mut self.0[index];
        open.stage = Stage::Read(if ticks > 0 { open.told + ticks } else { Tick::new(i64::MIN) });
        Ok(())
    }

    pub(crate) fn remove(&mut self, shot: ShotId, target: ObjectId) -> Result<Verdict<D>, Error> {
        Ok(self.0.remove(self.index(shot, target)?).verdict)
    }

    /// Takes out a direct hit, whatever the game has made of it.
    pub(super) fn remove_direct(&mut self, shot: ShotId, target: ObjectId) -> Option<Verdict<D>> {
        self.remove_all(|open| open.is(shot, target) && open.verdict.splash.is_none()).pop()
    }

    /// Takes back the chosen hits that the game has not read.
    pub(super) fn remove_unread(
        &mut self,
        chosen: impl Fn(&Verdict<D>) -> bool,
    ) -> Vec<Verdict<D>> {
        self.remove_all(|open| {
            matches!(open.stage, Stage::Waiting(_) | Stage::Unread) && chosen(&open.verdict)
        })
    }

    /// Takes out the hits on the chosen bodies that the game has read and can still refuse.
    pub(crate) fn remove_read(&mut self, chosen: impl Fn(ObjectId) -> bool) -> Vec<Verdict<D>> {
        self.remove_all(|open| matches!(open.stage, Stage::Read(_)) && chosen(open.verdict.target))
    }

    /// Takes out the hits on the chosen bodies that wait for their turn.
    pub(crate) fn remove_accepted(&mut self, chosen: impl Fn(ObjectId) -> bool) -> Vec<Verdict<D>> {
        self.remove_all(|open| open.stage == Stage::Accepted && chosen(open.verdict.target))
    }

    fn remove_all(&mut self, chosen: impl Fn(&Proposal<D>) -> bool) -> Vec<Verdict<D>> {
        self.0.extract_if(.., |open| chosen(open)).map(|open| open.verdict).collect()
    }

    /// Accepts the hits that the game has read, and holds no longer than `now`.
    pub(crate) fn accept(&mut self, now: Tick) {
        for open in &mut self.0 {
            if matches!(open.stage, Stage::Read(until) if until <= now) {
                open.stage = Stage::Accepted;
            }
        }
    }

    /// Takes out the oldest accepted hit that waits for no award.
    pub(crate) fn next_accepted(&mut self, bids: &Bids) -> Option<Verdict<D>> {
        let index = self.0.iter().position(|open| {
            open.stage == Stage::Accepted && !bids.is_open(open.verdict.shot, open.verdict.target)
        })?;
        Some(self.0.remove(index).verdict)
    }
}

impl<D: Data> Proposal<D> {
    fn is(&self, shot: ShotId, target: ObjectId) -> bool {
        (self.verdict.shot, self.verdict.target) == (shot, target)
    }

    fn tell(&mut self, scene: &Scene<'_>, out: &mut Outbox<D>) {
        if let Stage::Waiting(rewind) = self.stage {
            self.stage = Stage::Unread;
            self.told = scene.tick();
            let hit = self.verdict.hit(scene.objects.me(), scene.tick(), scene.config);
            out.push(CombatOutput::Proposed(hit, rewind));
        }
    }
}
