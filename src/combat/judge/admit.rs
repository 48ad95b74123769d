//! The checks that every receiver makes of a shot.

use std::sync::Arc;

use glam::Vec2;

use crate::clock::Tick;
use crate::codec::encode_game;
use crate::combat::message::{Extras, ResumedShot, ShotSpawn, Take};
use crate::combat::outbox::Outbox;
use crate::combat::referee::Request;
use crate::combat::shot::cooldown::Cooldowns;
use crate::combat::shot::course::within_speed;
use crate::combat::shot::resume;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::NewShot;
use crate::combat::verdicts::Verdicts;
use crate::config::Config;
use crate::game::Data;
use crate::object::history::Sample;
use crate::object::{Entity, Objects};
use crate::values::{Departure, Limit, ObjectId, PeerId, ShotId, WeaponId};
use crate::weapon::Weapon;

/// A receiver allows 16 times a sender's limit, as a stall delivers seconds of shots at once.
pub(super) const MOST_SHOTS: usize = 16 * Limit::Projectiles.max();
/// How far a shooter may have moved per tick that no state tells of, in default pixels, even if it
/// stood still before. It covers the start of a dash.
const LEAST_SLACK: f32 = 16.0;

/// Why a receiver ignores a shot, or a change to one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rejection {
    UnknownWeapon,
    NotTheSendersBody,
    FromTheFuture,
    CoolingDown,
    BeyondItsWeapon,
    FarFromItsShooter,
    Redirect,
}

/// Whether the shooter may have been near `origin` in `tick`: within the muzzle's reach and `reach`.
pub(super) fn is_near(
    shooter: &Entity,
    origin: Vec2,
    reach: f32,
    tick: Tick,
    config: &Config,
) -> bool {
    let around = shooter.history.since(tick - 1).take(3);
    let leapt = around
        .clone()
        .zip(around.clone().skip(1))
        .any(|(a, b)| a.snapshot.discontinuities != b.snapshot.discontinuities);
    // States get lost, so allow for how far it could have gone between the nearest one and then.
    // The state of a shot's tick travels with the shot, so an earlier one is never long before.
    let gap = |sample: &Sample| (sample.tick - tick).max(-i64::from(config.rate.0)).abs();
    let ticks = around.clone().map(gap).min().unwrap_or(0) as f32 + 1.0;
    leapt
        || !shooter.has_states()
        || around.into_iter().any(|sample| {
            let motion = sample.snapshot.motion(config.step);
            let speed = Vec2::from(motion.velocity()).length() * config.rate.dt();
            let slack = ticks * (2.0 * speed).max(config.step.pixels(LEAST_SLACK));
            let rect = sample
                .snapshot
                .rect(config.wrap.nearest(motion.position().into(), origin), config.step);
            rect.nearest(origin).distance(origin) <= config.muzzle() + reach + slack
        })
}

/// Whether a shot's extras are ones that its weapon allows.
fn allows(weapon: &Weapon, extras: &Extras) -> bool {
    extras.radius.is_none_or(|radius| (0.0..=weapon.largest_radius()).contains(&radius))
        && (extras.reflects.is_none() || weapon.redirects.is_some())
}

fn describe<D: Data>(
    id: ShotId,
    spawn: ShotSpawn<D>,
    extras: Option<Box<Extras>>,
    objects: &Objects,
) -> Result<NewShot<D>, Departure> {
    encode_game(&mut Vec::new(), &spawn.data, Limit::ShotSize)
        .map_err(|_| Departure::OverLimit(Limit::ShotSize))?;
    let tick = spawn.tick.near(objects.tick());
    let team = match objects.get(spawn.shooter) {
        Some(shooter) => shooter.history.at_or_oldest(tick).snapshot.shape.team,
        None => objects.former_owners.find(spawn.shooter, id.peer, tick).and_then(|it| it.team),
    };
    Ok(NewShot { id, spawn, extras, team })
}

pub(crate) struct Admission {
    config: Arc<Config>,
    pub(super) cooldowns: Cooldowns<(PeerId, ObjectId, WeaponId)>,
    pub(crate) rejected: u64,
}

impl Admission {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { config, cooldowns: Cooldowns::new(), rejected: 0 }
    }

    pub(super) fn reject(&mut self, shot: ShotId, reason: Rejection) {
        tracing::debug!(%shot, ?reason, "rejected a shot");
        self.rejected += 1;
    }

    /// Numbers a peer's next shot, and keeps it if it passes the checks.
    pub(super) fn spawn<D: Data>(
        &mut self,
        from: PeerId,
        (spawn, extras): (ShotSpawn<D>, Option<Box<Extras>>),
        objects: &Objects,
        shots: &mut ShotStore<D>,
        verdicts: &mut Verdicts<D>,
        out: &mut Outbox<D>,
    ) -> Result<(), Departure> {
        let config = self.config.clone();
        let next = &mut shots.of(from).next;
        let new = describe(ShotId { peer: from, number: *next }, spawn, extras, objects)?;
        let weapon = config.weapons.get(&new.spawn.weapon);
        let count = weapon.map_or(1, |weapon| new.count(weapon));
        *next = next.checked_add(count.into()).ok_or(Departure::Malformed)?;
        match weapon
            .ok_or(Rejection::UnknownWeapon)
            .and_then(|w| self.check(&new, w, objects).map(|()| w))
        {
            Ok(weapon) => {
                for pellet in new.pellets(weapon, config.step) {
                    let shot = shots.insert(pellet, objects).ok_or(Departure::Malformed)?;
                    verdicts.shot_began(shot, objects, out);
                }
            }
            Err(reason) => {
                self.reject(new.id, reason);
                if let Some(lineage) = new.extras.and_then(|extras| extras.reflects) {
                    let take = Take {
                        shot: lineage.parent,
                        by: new.spawn.shooter,
                        reflected: Some(new.id),
                    };
                    let parent = shots.peek(lineage.parent);
                    verdicts.requests.add(from, Request::Invalid(take), parent, objects.tick());
                }
            }
        }
        Ok(())
    }

    fn check<D>(
        &mut self,
        new: &NewShot<D>,
        weapon: &Weapon,
        objects: &Objects,
    ) -> Result<(), Rejection> {
        let need = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
        let config = &*self.config;
        let now = objects.tick();
        let from = new.id.peer;
        let spawn = &new.spawn;
        let tick = spawn.tick.near(now);
        let key = (from, spawn.shooter, spawn.weapon);
        let extras = new.extras.as_deref().copied().unwrap_or_default();
        let shooter = objects.get(spawn.shooter);
        let was_senders = shooter.is_some_and(|shooter| shooter.owner == from)
            || objects.former_owners.find(spawn.shooter, from, tick).is_some();
        need(was_senders, Rejection::NotTheSendersBody)?;
        need(tick - now <= i64::from(config.rate.0), Rejection::FromTheFuture)?;
        // A reflection has no cooldown. It hits nothing unless it is granted, once for each shot.
        let fired = extras.reflects.is_none();
        need(!fired || self.cooldowns.left(&key, tick) == 0, Rejection::CoolingDown)?;
        let within = i64::from(spawn.delay) <= config.rate.whole_ticks(weapon.firing_delay)
            && within_speed(
                config.step.for_speed().float(spawn.velocity),
                weapon.power,
                config.step,
            )
            && allows(weapon, &extras);
        need(within, Rejection::BeyondItsWeapon)?;
        // Nothing is known of where a shooter was that its next owner has despawned.
        let near = |point| {
            shooter.is_none_or(|it| is_near(it, config.step.float(point), 0.0, tick, config))
        };
        need(near(spawn.origin) && extras.centre.is_none_or(near), Rejection::FarFromItsShooter)?;
        if fired {
            self.cooldowns.start(key, tick + config.rate.whole_ticks(weapon.shortest_cooldown()));
        }
        Ok(())
    }
}

/// Takes up the projectiles that a peer had when the two met.
pub(super) fn resume<D: Data>(
    peer: PeerId,
    (next, resumed): (u32, Vec<ResumedShot<D>>),
    objects: &Objects,
    shots: &mut ShotStore<D>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) -> Result<(), Departure> {
    let numbers = resumed.iter().map(|shot| shot.number).chain([next]);
    let sound =
        numbers.is_sorted_by(|a, b| a < b) && resumed.iter().all(|shot| shot.flight.is_sound());
    if !sound || shots.of(peer).next > 0 || resumed.len() > MOST_SHOTS {
        return Err(Departure::Malformed);
    }
    shots.of(peer).next = next;
    for ResumedShot { number, spawn, extras, flight, stuck } in resumed {
        let new = describe(ShotId { peer, number }, spawn, extras, objects)?;
        let shot = shots.insert(new, objects).ok_or(Departure::Malformed)?;
        if shot.extras.as_ref().is_some_and(|extras| !allows(&shot.weapon, extras)) {
            shot.remove(objects);
            return Err(Departure::Malformed);
        }
        resume::take_up(shot, flight, stuck, objects);
        verdicts.shot_began(shot, objects, out);
    }
    shots.remove_reflected(objects);
    Ok(())
}
