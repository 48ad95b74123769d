//! This peer's own shots, from the game's call to the spawn message.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use smallvec::SmallVec;

use crate::codec::{encode_game, read_back};
use crate::combat::message::{Extras, Lineage, Message, ShotSpawn, Verdict, ViewDelay};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::referee::choice;
use crate::combat::shot::Shot;
use crate::combat::shot::cooldown::Cooldowns;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::{NewShot, TrackedShot};
use crate::combat::verdicts::Verdicts;
use crate::config::Config;
use crate::game::Data;
use crate::level::LevelAt;
use crate::object::Objects;
use crate::values::{Error, Limit, ObjectId, PeerId, ShotId, WeaponId};
use crate::weapon::{Judge, Weapon};

/// The longest cooldown of one shot, as of a weapon.
const LONGEST_COOLDOWN: Duration = Duration::from_secs(60);
/// A velocity that the game has scaled to the weapon's speed may exceed it by this factor.
const GAME_ROUNDING: f32 = 1.0001;

/// A shot that has been accepted and numbered, and waits for the level to check its origin against.
#[derive(Debug)]
struct PendingShot<D> {
    new: NewShot<D>,
    /// The shooter's centre. A muzzle that pokes through a wall is pulled back towards it.
    centre: Vec2,
}

/// Checks a number of the game's that must be from zero to `max`.
fn at_most(what: &'static str, value: f32, max: f32) -> Result<f32, Error> {
    match value {
        _ if !value.is_finite() => Err(Error::NotFinite { what }),
        ..0.0 => Err(Error::NotPositive { what }),
        _ if value > max => Err(Error::OutOfRange { what, value, max }),
        _ => Ok(value),
    }
}

fn check_speed(speed: f32, weapon: &Weapon) -> Result<f32, Error> {
    let rounded = (weapon.power..=weapon.power * GAME_ROUNDING).contains(&speed);
    at_most("the shot's speed", if rounded { weapon.power } else { speed }, weapon.power)
}

pub(super) fn check_velocity(velocity: Vec2, weapon: &Weapon) -> Result<Vec2, Error> {
    check_speed(velocity.length(), weapon).map(|_| velocity)
}

/// The velocity and the cooldown of a shot that keeps within its weapon's bounds.
fn check<D>(shot: &Shot<D>, weapon: &Weapon) -> Result<(Vec2, Duration), Error> {
    if !shot.aim.is_finite() {
        return Err(Error::NotFinite { what: "the shot's aim" });
    }
    let aim = (shot.aim / shot.aim.abs().max_element()).try_normalize();
    let aim = aim.ok_or(Error::NotPositive { what: "the length of the shot's aim" })?;
    let power = check_speed(shot.power.unwrap_or(weapon.power), weapon)?;
    if power == 0.0 {
        return Err(Error::NotPositive { what: "the shot's speed" });
    }
    at_most("the shot's radius", shot.radius.unwrap_or(0.0), weapon.largest_radius())?;
    let cooldown = shot.cooldown.unwrap_or(weapon.cooldown);
    let what = "the shot's cooldown in seconds";
    at_most(what, cooldown.as_secs_f32(), LONGEST_COOLDOWN.as_secs_f32())?;
    let what = "the weapon's min_cooldown less the shot's cooldown, in seconds,";
    at_most(what, weapon.shortest_cooldown().saturating_sub(cooldown).as_secs_f32(), 0.0)?;
    Ok((aim * power, cooldown))
}

pub(crate) struct Trigger<D> {
    config: Arc<Config>,
    pending: Vec<PendingShot<D>>,
    /// How many numbers the pending shots and their pellets take.
    reserved: u32,
    /// The pending shots that the game has ended again. They are sent, to keep the count.
    cancelled: Vec<ShotId>,
    pub(crate) cooldowns: Cooldowns<(ObjectId, WeaponId)>,
}

impl<D: Data> Trigger<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        let (pending, cancelled) = Default::default();
        Self { config, pending, reserved: 0, cancelled, cooldowns: Cooldowns::new() }
    }

    /// Takes the ids of this peer's next `count` shots, and gives the first.
    fn reserve(
        &mut self,
        count: u8,
        me: PeerId,
        shots: &mut ShotStore<D>,
    ) -> Result<ShotId, Error> {
        let own = shots.of(me);
        let reserved = self.reserved + u32::from(count);
        Limit::Projectiles.check(own.len() + reserved as usize)?;
        own.next.checked_add(reserved).ok_or(Error::Limit(Limit::Projectiles))?;
        Ok(ShotId { peer: me, number: own.next + std::mem::replace(&mut self.reserved, reserved) })
    }

    pub(crate) fn fire(
        &mut self,
        objects: &Objects,
        shooter: ObjectId,
        shot: Shot<D>,
        shots: &mut ShotStore<D>,
        worst_round_trip: impl FnOnce() -> Duration,
    ) -> Result<Option<ShotId>, Error> {
        let config = self.config.clone();
        let tick = objects.open_tick();
        let entity = objects.get_own(shooter)?;
        let body = entity.seen.confirmed;
        let weapon = config.weapons.get(&shot.weapon).ok_or(Error::UnknownWeapon(shot.weapon))?;
        let origin = config
            .wrap
            .nearest(config.step.check("the shot's origin", shot.origin)?, body.position);
        let reach = body.snapshot.rect(body.position, config.step).nearest(origin).distance(origin);
        at_most("the distance from the shooter to the shot's origin", reach, config.muzzle())?;
        let (velocity, cooldown) = check(&shot, weapon)?;
        let mut bytes = Vec::new();
        encode_game(&mut bytes, &shot.data, Limit::ShotSize)?;
        let data = read_back(&bytes)?;
        if self.cooldowns.left(&(shooter, shot.weapon), tick) > 0 {
            return Ok(None);
        }
        let id = self.reserve(weapon.pellets, objects.me(), shots)?;
        self.cooldowns.start((shooter, shot.weapon), tick + config.rate.whole_ticks(cooldown));

        let delay = match weapon.firing_delay {
            Duration::ZERO => 0,
            most => config.rate.whole_ticks(most.min(worst_round_trip() / 2)) as u8,
        };
        let spawn = ShotSpawn {
            shooter,
            weapon: shot.weapon,
            tick: tick.into(),
            delay,
            origin: config.step.fix(origin),
            velocity: config.step.for_speed().fix(velocity),
            view_delay: ViewDelay::default(),
            referee: objects.me(),
            data,
        };
        let extras = Extras {
            radius: shot.radius.filter(|&radius| radius != weapon.radius),
            drift: (weapon.clashes && !weapon.active.is_zero()).then_some(body.snapshot.velocity),
            layers: shot.layers,
            reference: objects.frame_under(entity).map(|frame| frame.reference(&config)),
            ..Extras::default()
        };
        let extras = (extras != Extras::default()).then(|| Box::new(extras));
        let new = NewShot { id, spawn, extras, team: body.snapshot.shape.team };
        self.pending.push(PendingShot { new, centre: body.position });
        Ok(Some(id))
    }

    /// Fires the shot of a proposed hit anew, from where it rests on the body that it met.
    pub(crate) fn reflect(
        &mut self,
        hit: &Verdict<D>,
        velocity: Vec2,
        objects: &Objects,
        shots: &mut ShotStore<D>,
    ) -> Result<ShotId, Error> {
        let config = self.config.clone();
        let entity = objects.get_own(hit.target)?;
        let body = entity.seen.confirmed;
        let weapon = config.weapons.get(&hit.weapon).filter(|weapon| weapon.redirects.is_some());
        let weapon = weapon.filter(|_| hit.splash.is_none());
        let velocity = check_velocity(velocity, weapon.ok_or(Error::NotRedirectable(hit.weapon))?)?;
        let id = self.reserve(1, objects.me(), shots)?;
        // Receivers want the origin within the muzzle's reach, at the corners of this box too.
        let near = body.snapshot.rect(body.position, config.step).grown(config.muzzle() / 2.0);
        let spawn = ShotSpawn {
            shooter: hit.target,
            weapon: hit.weapon,
            tick: objects.open_tick().into(),
            delay: 0,
            origin: config.step.fix(near.nearest(body.position + config.step.float(hit.offset))),
            velocity: config.step.for_speed().fix(velocity),
            view_delay: ViewDelay::default(),
            referee: objects.me(),
            data: hit.data.clone(),
        };
        let parent = shots.peek(hit.shot);
        let original = parent.map_or(hit.shot, TrackedShot::original);
        let extras = Extras {
            radius: parent.and_then(|parent| parent.extras.as_ref()?.radius),
            reflects: Some(Lineage { parent: hit.shot, original }),
            layers: parent.and_then(TrackedShot::layers),
            reference: objects.frame_under(entity).map(|frame| frame.reference(&config)),
            ..Extras::default()
        };
        let new =
            NewShot { id, spawn, extras: Some(Box::new(extras)), team: body.snapshot.shape.team };
        self.pending.push(PendingShot { new, centre: body.position });
        Ok(id)
    }

    /// Ends an own shot early, unless it has ended already.
    pub(crate) fn end(
        &mut self,
        id: ShotId,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Error> {
        let next = shots.of(objects.me()).next;
        if id.peer != objects.me() || id.number >= next + self.reserved {
            return Err(Error::UnknownShot(id));
        } else if id.number >= next && !self.cancelled.contains(&id) {
            self.cancelled.push(id);
        } else if let Some(shot) = shots.get(id).filter(|shot| !shot.state.is_over()) {
            shot.remove(objects);
            out.broadcast(Message::End { number: id.number });
        }
        Ok(())
    }

    pub(crate) fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Sends the pending shots on their way. With no level, every peer checks their muzzles later.
    pub(crate) fn launch(
        &mut self,
        objects: &Objects,
        level: Option<LevelAt<'_>>,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) {
        let step = self.config.step;
        for PendingShot { mut new, centre } in self.pending.drain(..) {
            let Some(weapon) = self.config.weapons.get(&new.spawn.weapon) else { continue };
            if let Some(level) = level {
                new.spawn.origin =
                    step.fix(level.pull_back(step.float(new.spawn.origin), centre, step));
            } else if new.spawn.origin != step.fix(centre) {
                new.extras.get_or_insert_default().centre = Some(step.fix(centre));
            }
            shots.of(objects.me()).next += u32::from(new.count(weapon));
            let mut sent = new.clone();
            let mut began = SmallVec::<[ShotId; 1]>::new();
            for pellet in new.pellets(weapon, step) {
                began.extend(shots.insert(pellet, objects).map(|shot| shot.id));
            }
            // One referee decides for all pellets, and is chosen by the middle one.
            if let Some(middle) = began.get(began.len() / 2).and_then(|&id| shots.peek(id)) {
                sent.spawn.referee = choice::referee_for(middle, level, objects);
            }
            let referee = sent.spawn.referee;
            let message = match sent.extras {
                Some(extras) => Message::CustomSpawn(sent.spawn, extras),
                None => Message::Spawn(sent.spawn),
            };
            out.push(CombatOutput::Broadcast { message, timed: weapon.judge == Judge::Target });
            for id in began {
                if let Some(shot) = shots.get(id) {
                    shot.referee = referee;
                    verdicts.shot_began(shot, objects, out);
                }
            }
        }
        self.reserved = 0;
        for id in std::mem::take(&mut self.cancelled) {
            // It is this peer's, so this cannot fail.
            let _ = self.end(id, objects, shots, out);
        }
    }
}
