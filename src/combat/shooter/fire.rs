//! This peer's own shots, from the game's call to the spawn message.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use crate::combat::level::Level;
use crate::combat::message::{Message, ShotSpawn, ViewDelays};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::shot::Shot;
use crate::combat::shot::cooldown::Cooldowns;
use crate::combat::shot::store::ShotStore;
use crate::object::Objects;
use crate::values::{
    Config, Data, Eighths, Error, Judge, Limit, ObjectId, PeerId, ShotId, Team, WeaponId,
    encode_game, read_back,
};

/// View delays are sent again once one has moved by this many ticks, in which a runner covers about
/// a pixel.
const DELAY_DRIFT: f64 = 0.25;

/// A shot that has been accepted and numbered, and waits for the level to check its origin against.
#[derive(Debug)]
struct PendingShot<D> {
    id: ShotId,
    spawn: ShotSpawn<D>,
    team: Option<Team>,
    /// The shooter's centre. A muzzle that pokes through a wall is pulled back towards it.
    centre: Vec2,
}

/// This peer's view delays, if there are third peers and the ones that were `sent` are out of date.
fn new_view_delays<S: Data>(
    sent: &[(PeerId, Eighths)],
    objects: &Objects<S>,
) -> Option<ViewDelays> {
    let delay = |peer| (peer, Eighths::from_ticks(objects.view_delay(peer)));
    let delays: ViewDelays = objects.other_peers().map(delay).collect();
    let same = |(a, b): (&(PeerId, Eighths), &(PeerId, Eighths))| {
        a.0 == b.0 && (a.1.ticks() - b.1.ticks()).abs() <= DELAY_DRIFT
    };
    let known = sent.len() == delays.len() && sent.iter().zip(&delays).all(same);
    (delays.len() > 1 && !known).then_some(delays)
}

pub(crate) struct Trigger<D> {
    config: Arc<Config>,
    pending: Vec<PendingShot<D>>,
    pub(crate) cooldowns: Cooldowns<(ObjectId, WeaponId)>,
}

impl<D: Data> Trigger<D> {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { config, pending: Vec::new(), cooldowns: Cooldowns::new() }
    }

    pub(crate) fn fire<S: Data>(
        &mut self,
        objects: &Objects<S>,
        shooter: ObjectId,
        shot: Shot<D>,
        shots: &mut ShotStore<D>,
        worst_round_trip: impl FnOnce() -> Duration,
    ) -> Result<ShotId, Error> {
        let (config, me, tick) = (&*self.config, objects.me(), objects.open_tick());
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
        let key = (shooter, shot.weapon);
        if self.cooldowns.left(&key, tick) > 0 {
            return Err(Error::CoolingDown(shot.weapon));
        }
        let own = shots.of(me);
        Limit::Projectiles.check(own.len() + self.pending.len() + 1)?;
        let number = own.next.checked_add(self.pending.len() as u32).filter(|&n| n < u32::MAX);
        let id = ShotId { peer: me, number: number.ok_or(Error::Limit(Limit::Projectiles))? };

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
            velocity: config.step.for_speed().fix(aim * power),
            view_delay: Eighths::default(),
            data,
        };
        self.cooldowns.start(key, tick + config.rate.whole_ticks(weapon.cooldown));
        self.pending.push(PendingShot {
            id,
            spawn,
            team: body.frame.shape.team,
            centre: body.position,
        });
        Ok(id)
    }

    /// Sends the pending shots on their way.
    pub(crate) fn launch<S: Data>(
        &mut self,
        objects: &Objects<S>,
        level: &dyn Level,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        let step = self.config.step;
        for PendingShot { id, mut spawn, team, centre } in self.pending.drain(..) {
            let origin = step.float(spawn.origin);
            if let Some(wall) = level.trace(centre.into(), origin.into()) {
                let point = centre + (origin - centre) * wall.fraction;
                // Two steps out, so that rounding cannot put it back in.
                spawn.origin = step.fix(point + wall.normal * 2.0 * step.0);
            }
            let Some(shot) = shots.insert(id, spawn.clone(), team, objects.tick()) else {
                continue;
            };
            let timed = shot.weapon.judge == Judge::Target;
            out.push(CombatOutput::Fired(shot.fired()));
            let own = shots.of(id.peer);
            if timed && let Some(delays) = new_view_delays(&own.view_delays, objects) {
                own.view_delays = delays.as_slice().into();
                out.broadcast(Message::ViewDelays(delays));
            }
            out.push(CombatOutput::Broadcast { message: Message::Spawn(spawn), timed });
            own.next = id.number + 1;
        }
    }
}
