//! Other peers' messages as they arrive, and the checks that every receiver makes of a shot.

use super::message::{Message, Spawn};
use super::tracked::Tracked;
use super::{Combat, Output};
use crate::object::history::Sample;
use crate::object::{Entity, Objects};
use crate::values::codec::encode_game;
use crate::values::config::Config;
use crate::values::game::Data;
use crate::values::ids::{PeerId, ShotId};
use crate::values::limits::Limit;
use crate::values::reasons::Departure;
use crate::values::time::Tick;

/// A receiver allows this many times a sender's limit, as a stall delivers seconds of shots at once.
const HEADROOM: usize = 16;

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
            let slack = ticks * (2.0 * speed).max(config.step.pixels(16.0));
            let rect = sample.frame.rect(motion.position().into(), config.step);
            rect.nearest(origin).distance(origin) <= config.muzzle() + slack
        })
}

impl<D: Data> Combat<D> {
    pub(crate) fn receive<S: Data>(
        &mut self,
        from: PeerId,
        message: Message<D>,
        objects: &Objects<S>,
    ) -> Result<(), Departure> {
        let most = HEADROOM * Limit::Projectiles.max();
        let magazine = self.shots.of(from);
        let crowded =
            self.inbox.len() >= most && self.inbox.iter().filter(|m| m.0 == from).count() >= most;
        if magazine.len() >= most || crowded {
            return Err(Departure::OverLimit(Limit::Projectiles));
        }
        match message {
            Message::Spawn(spawn) => {
                let id = ShotId { peer: from, number: magazine.next };
                magazine.next = magazine.next.checked_add(1).ok_or(Departure::Malformed)?;
                if self.passes_checks(from, &spawn, objects) {
                    self.track(id, spawn, objects)?;
                } else {
                    self.rejected += 1;
                }
            }
            Message::Resume { next, flying } => {
                let numbers = flying.iter().map(|(number, ..)| *number).chain([next]);
                let sound =
                    numbers.is_sorted_by(|a, b| a < b) && flying.iter().all(|f| f.2.is_sound());
                if !sound || magazine.next > 0 || flying.len() > most {
                    return Err(Departure::Malformed);
                }
                magazine.next = next;
                for (number, spawn, flight) in flying {
                    let shot = self.track(ShotId { peer: from, number }, spawn, objects)?;
                    (shot.base, shot.flight, shot.previous) = (flight, flight, flight.position());
                }
            }
            Message::Outlook(outlook) if outlook.len() > Limit::Peers.max() => {
                return Err(Departure::Malformed);
            }
            Message::Outlook(outlook) => magazine.outlook = outlook.into(),
            Message::Deny { shot, target, reason } => {
                self.denied(from, shot, target, reason, objects)
            }
            Message::Redirect { flight, .. } if !flight.is_sound() => {
                return Err(Departure::Malformed);
            }
            follow_up => self.inbox.push_back((from, objects.tick(), follow_up)),
        }
        Ok(())
    }

    fn passes_checks<S: Data>(
        &mut self,
        from: PeerId,
        spawn: &Spawn<D>,
        objects: &Objects<S>,
    ) -> bool {
        let (config, now) = (&*self.desk.config, objects.tick());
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
            && self.cooling(key, tick) == 0
            && i64::from(spawn.delay) <= config.rate.whole_ticks(weapon.firing_delay)
            && speed.float(spawn.velocity).length() <= weapon.power * 1.001 + speed.0
            && is_near(shooter, config.step.float(spawn.origin), tick, config);
        if passes {
            self.last_fired.insert(key, tick);
        }
        passes
    }

    fn track<S: Data>(
        &mut self,
        id: ShotId,
        spawn: Spawn<D>,
        objects: &Objects<S>,
    ) -> Result<&mut Tracked<D>, Departure> {
        let (config, now) = (&*self.desk.config, objects.tick());
        let weapon = config.weapons.get(&spawn.weapon).ok_or(Departure::Malformed)?;
        encode_game(&mut Vec::new(), &spawn.data, Limit::ShotSize)
            .map_err(|_| Departure::OverLimit(Limit::ShotSize))?;
        let team = (objects.get(spawn.shooter)).and_then(|shooter| {
            shooter.history.at_or_oldest(spawn.tick.near(now)).frame.shape.team
        });
        let mut shot = Tracked::new(id, spawn, team, now, weapon, config);
        shot.outlook = self.shots.of(id.peer).outlook.clone();
        self.desk.outputs.push_back(Output::Fired(shot.fired(config)));
        for verdict in self.early.iter().filter(|verdict| verdict.shot == id) {
            self.desk.carry_out(&mut shot, verdict, objects);
        }
        Ok(self.shots.of(id.peer).push(shot))
    }
}
