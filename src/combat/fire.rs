//! This peer's own shots, from the game's call to the spawn message.

use std::time::Duration;

use glam::Vec2;

use super::level::Level;
use super::message::{Message, Outlook, Spawn};
use super::shot::Shot;
use super::tracked::{Phase, Tracked};
use super::{Combat, Output};
use crate::object::Objects;
use crate::values::codec::{encode_game, read_back};
use crate::values::error::Error;
use crate::values::game::Data;
use crate::values::ids::{ObjectId, PeerId, ShotId, Team, WeaponId};
use crate::values::limits::Limit;
use crate::values::time::{Eighths, Tick};
use crate::values::weapon::Judge;

/// A shot that has been accepted and numbered, and not sent yet.
#[derive(Debug)]
pub(super) struct Loaded<D> {
    id: ShotId,
    spawn: Spawn<D>,
    team: Option<Team>,
    /// The shooter's centre. A muzzle that pokes through a wall is pulled back towards it.
    centre: Vec2,
}

/// This peer's outlook, if there are third peers and it is over a quarter tick off what they `know`.
fn news<S: Data>(know: &[(PeerId, Eighths)], objects: &Objects<S>) -> Option<Outlook> {
    let delay = |peer| (peer, Eighths::from_ticks(objects.view_delay(peer)));
    let outlook: Outlook = objects.other_peers().map(delay).collect();
    let same = |(a, b): (&(PeerId, Eighths), &(PeerId, Eighths))| {
        a.0 == b.0 && (a.1.ticks() - b.1.ticks()).abs() <= 0.25
    };
    let known = know.len() == outlook.len() && know.iter().zip(&outlook).all(same);
    (outlook.len() > 1 && !known).then_some(outlook)
}

impl<D: Data> Combat<D> {
    /// How many ticks after `tick` a peer's object must still wait to fire a weapon.
    pub(crate) fn cooling(
        &self,
        key @ (.., weapon): (PeerId, ObjectId, WeaponId),
        tick: Tick,
    ) -> i64 {
        let config = &self.desk.config;
        self.last_fired.get(&key).zip(config.weapons.get(&weapon)).map_or(0, |(&last, weapon)| {
            (last + config.rate.whole_ticks(weapon.cooldown) - tick).max(0)
        })
    }

    pub(crate) fn fire<S: Data>(
        &mut self,
        objects: &Objects<S>,
        shooter: ObjectId,
        shot: Shot<D>,
        worst_round_trip: impl FnOnce() -> Duration,
    ) -> Result<ShotId, Error> {
        let (config, me, tick) = (&*self.desk.config, objects.me(), objects.open_tick());
        let body = objects.get_own(shooter)?.seen.confirmed;
        let weapon = config.weapons.get(&shot.weapon).ok_or(Error::UnknownWeapon(shot.weapon))?;
        let origin = config.step.check("the shot's origin", shot.origin)?;
        let reach = body.frame.rect(body.position, config.step).nearest(origin).distance(origin);
        if reach > config.muzzle() {
            let what = "the distance from the shooter to the shot's origin";
            return Err(Error::OutOfRange { what, value: reach, max: config.muzzle() });
        }
        if !shot.aim.is_finite() {
            return Err(Error::NotFinite { what: "the shot's aim" });
        }
        let aim = (shot.aim / shot.aim.abs().max_element()).try_normalize();
        let aim = aim.ok_or(Error::NotPositive { what: "the length of the shot's aim" })?;
        let (what, power) = ("the shot's speed", shot.power.unwrap_or(weapon.power));
        match power {
            _ if !power.is_finite() => return Err(Error::NotFinite { what }),
            ..=0.0 => return Err(Error::NotPositive { what }),
            value if value > weapon.power => {
                return Err(Error::OutOfRange { what, value, max: weapon.power });
            }
            _ => {}
        }
        let mut bytes = Vec::new();
        encode_game(&mut bytes, &shot.data, Limit::ShotSize)?;
        let data = read_back(&bytes)?;
        let key = (me, shooter, shot.weapon);
        if self.cooling(key, tick) > 0 {
            return Err(Error::CoolingDown(shot.weapon));
        }
        let magazine = self.shots.of(me);
        Limit::Projectiles.check(magazine.len() + self.loaded.len() + 1)?;
        let number = magazine.next.checked_add(self.loaded.len() as u32).filter(|&n| n < u32::MAX);
        let id = ShotId { peer: me, number: number.ok_or(Error::Limit(Limit::Projectiles))? };

        let delay = match weapon.firing_delay {
            Duration::ZERO => 0,
            most => config.rate.whole_ticks(most.min(worst_round_trip() / 2)) as u8,
        };
        let spawn = Spawn {
            shooter,
            weapon: shot.weapon,
            tick: tick.into(),
            delay,
            origin: config.step.fix(origin),
            velocity: config.step.for_speed().fix(aim * power),
            view_delay: Eighths::default(),
            data,
        };
        self.last_fired.insert(key, tick);
        self.loaded.push(Loaded { id, spawn, team: body.frame.shape.team, centre: body.position });
        Ok(id)
    }

    /// Sends the loaded shots on their way.
    pub(crate) fn launch<S: Data>(&mut self, objects: &Objects<S>, level: &dyn Level) {
        for Loaded { id, mut spawn, team, centre } in self.loaded.drain(..) {
            let config = &*self.desk.config;
            let Some(weapon) = config.weapons.get(&spawn.weapon) else { continue };
            let origin = config.step.float(spawn.origin);
            if let Some(wall) = level.trace(centre.into(), origin.into()) {
                let point = centre + (origin - centre) * wall.fraction;
                spawn.origin = config.step.fix(point + wall.normal * 2.0 * config.step.0);
            }
            let shot = Tracked::new(id, spawn.clone(), team, objects.tick(), weapon, config);
            let timed = weapon.judge == Judge::Target;
            self.desk.outputs.push_back(Output::Fired(shot.fired(config)));
            let magazine = self.shots.of(id.peer);
            if let Some(outlook) = timed.then(|| news(&magazine.outlook, objects)).flatten() {
                magazine.outlook = outlook.as_slice().into();
                self.desk.broadcast(Message::Outlook(outlook), false);
            }
            self.desk.broadcast(Message::Spawn(spawn), timed);
            magazine.next = id.number + 1;
            magazine.push(shot);
        }
    }

    /// What a new peer must be told before any other message about this peer's shots.
    pub(crate) fn resume<S: Data>(&mut self, objects: &Objects<S>) -> Message<D> {
        let magazine = self.shots.of(objects.me());
        let flying = (magazine.live())
            .filter(|shot| matches!(shot.phase, Phase::Flying | Phase::Held { .. }))
            .map(|shot| (shot.id.number, shot.spawn.clone(), shot.flight));
        Message::Resume { next: magazine.next, flying: flying.collect() }
    }
}
