//! The checks that every receiver makes of a shot.

use std::sync::Arc;

use crate::combat::message::ShotSpawn;
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::shot::cooldown::Cooldowns;
use crate::combat::shot::flight::Flight;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::object::history::Sample;
use crate::object::{Entity, Objects};
use crate::values::{
    Config, Data, Departure, Limit, ObjectId, PeerId, ShotId, Tick, WeaponId, encode_game,
};

/// A receiver allows 16 times a sender's limit, as a stall delivers seconds of shots at once.
pub(super) const MOST_SHOTS: usize = 16 * Limit::Projectiles.max();
/// How far a shooter may have moved per tick that no state tells of, in default pixels, even if it
/// stood still before. It covers the start of a dash.
const LEAST_SLACK: f32 = 16.0;
/// A speed may exceed its weapon's by this factor and a step, which is what rounding can add.
const SPEED_ROUNDING: f32 = 1.001;

/// Whether the shooter may have been near enough to `origin` in `tick`.
fn is_near<S>(shooter: &Entity<S>, origin: glam::Vec2, tick: Tick, config: &Config) -> bool {
    let around = shooter.history.since(tick - 1).take(3);
    let leapt = around
        .clone()
        .zip(around.clone().skip(1))
        .any(|(a, b)| a.frame.discontinuities != b.frame.discontinuities);
    // States get lost, so allow for how far it could have gone between the nearest one and then.
    // The state of a shot's tick travels with the shot, so an earlier one is never long before.
    let gap = |sample: &Sample<S>| (sample.tick - tick).max(-i64::from(config.rate.0)).abs();
    let ticks = around.clone().map(gap).min().unwrap_or(0) as f32 + 1.0;
    leapt
        || around.into_iter().any(|sample| {
            let motion = sample.frame.motion(config.step);
            let speed = glam::Vec2::from(motion.velocity()).length() * config.rate.dt();
            let slack = ticks * (2.0 * speed).max(config.step.pixels(LEAST_SLACK));
            let rect = sample.frame.rect(motion.position().into(), config.step);
            rect.nearest(origin).distance(origin) <= config.muzzle() + slack
        })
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

    /// Numbers a peer's next shot, and keeps it if it passes the checks.
    pub(super) fn spawn<S: Data, D: Data>(
        &mut self,
        from: PeerId,
        spawn: ShotSpawn<D>,
        objects: &Objects<S>,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
        arrived: impl FnOnce(&mut TrackedShot<D>, &mut Outbox<D>),
    ) -> Result<(), Departure> {
        let next = &mut shots.of(from).next;
        let id = ShotId { peer: from, number: *next };
        *next = next.checked_add(1).ok_or(Departure::Malformed)?;
        if self.passes_checks(from, &spawn, objects) {
            arrived(track(id, spawn, objects, shots, out)?, out);
        } else {
            self.rejected += 1;
        }
        Ok(())
    }

    fn passes_checks<S: Data, D>(
        &mut self,
        from: PeerId,
        spawn: &ShotSpawn<D>,
        objects: &Objects<S>,
    ) -> bool {
        let (config, now) = (&*self.config, objects.tick());
        let (Some(weapon), Some(shooter)) =
            (config.weapons.get(&spawn.weapon), objects.get(spawn.shooter))
        else {
            return false;
        };
        let (tick, key) = (spawn.tick.near(now), (from, spawn.shooter, spawn.weapon));
        let speed = config.step.for_speed();
        let owned_then =
            shooter.previous_owner.is_some_and(|(peer, until)| peer == from && tick <= until);
        let passes = (shooter.owner == from || owned_then)
            && tick - now <= i64::from(config.rate.0)
            && self.cooldowns.left(&key, tick) == 0
            && i64::from(spawn.delay) <= config.rate.whole_ticks(weapon.firing_delay)
            && speed.float(spawn.velocity).length() <= weapon.power * SPEED_ROUNDING + speed.0
            && is_near(shooter, config.step.float(spawn.origin), tick, config);
        if passes {
            self.cooldowns.start(key, tick + config.rate.whole_ticks(weapon.cooldown));
        }
        passes
    }
}

/// Takes up the shots that a peer had in flight when the two met.
pub(super) fn resume<S: Data, D: Data>(
    peer: PeerId,
    next: u32,
    flying: Vec<(u32, ShotSpawn<D>, Flight)>,
    objects: &Objects<S>,
    shots: &mut ShotStore<D>,
    out: &mut Outbox<D>,
    mut arrived: impl FnMut(&mut TrackedShot<D>, &mut Outbox<D>),
) -> Result<(), Departure> {
    let numbers = flying.iter().map(|(number, ..)| *number).chain([next]);
    let sound = numbers.is_sorted_by(|a, b| a < b) && flying.iter().all(|f| f.2.is_sound());
    if !sound || shots.of(peer).next > 0 || flying.len() > MOST_SHOTS {
        return Err(Departure::Malformed);
    }
    shots.of(peer).next = next;
    for (number, spawn, flight) in flying {
        let shot = track(ShotId { peer, number }, spawn, objects, shots, out)?;
        shot.resume(flight);
        arrived(shot, out);
    }
    Ok(())
}

fn track<'a, S: Data, D: Data>(
    id: ShotId,
    spawn: ShotSpawn<D>,
    objects: &Objects<S>,
    shots: &'a mut ShotStore<D>,
    out: &mut Outbox<D>,
) -> Result<&'a mut TrackedShot<D>, Departure> {
    let now = objects.tick();
    encode_game(&mut Vec::new(), &spawn.data, Limit::ShotSize)
        .map_err(|_| Departure::OverLimit(Limit::ShotSize))?;
    let team = (objects.get(spawn.shooter))
        .and_then(|shooter| shooter.history.at_or_oldest(spawn.tick.near(now)).frame.shape.team);
    let shot = shots.insert(id, spawn, team, now).ok_or(Departure::Malformed)?;
    out.push(CombatOutput::Fired(shot.fired()));
    Ok(shot)
}
