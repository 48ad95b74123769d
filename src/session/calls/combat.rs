//! Attacking, and judging hits.

use std::time::Duration;

use crate::clock::Tick;
use crate::combat::message::{Ruled, Take};
use crate::combat::outbox::CombatOutput;
use crate::combat::report::{Denial, Hit, Projectile};
use crate::combat::scene::Scene;
use crate::combat::shot::Shot;
use crate::game::Game;
use crate::level::{Level, LevelAt};
use crate::object::picture::reaction::Reaction;
use crate::replication::journal::JournalEvent;
use crate::replication::message::EventMessage;
use crate::roster::ledger::Change;
use crate::session::event::Event;
use crate::session::{Session, Status};
use crate::values::{Error, ObjectId, ShotId, WeaponId, vector};

/// # Combat
impl<G: Game> Session<G> {
    /// Attacks with an own object. The shot leaves with the next
    /// [`step_projectiles`](Self::step_projectiles), which pulls back a muzzle that pokes through
    /// a wall.
    ///
    /// It gives the shot's id, which for a weapon with pellets is the first one's. While the weapon is
    /// cooling down it fires nothing and gives none, so a held trigger can call it in every tick.
    ///
    /// # Errors
    ///
    /// It fails for a shot that other peers would reject: one of an unknown weapon, above the weapon's
    /// speed, or too far from the shooter.
    pub fn fire(
        &mut self,
        shooter: ObjectId,
        shot: Shot<G::Shot>,
    ) -> Result<Option<ShotId>, Error> {
        if self.is_out()? {
            return Ok(None);
        }
        self.queueing()?;
        self.cadence.played();
        let id = self.combat.fire(&self.objects, shooter, shot, || self.mesh.worst_round_trip())?;
        if id.is_some() {
            self.objects.note_shot(shooter);
        }
        Ok(id)
    }

    /// How long an own object must still wait to [`fire`](Self::fire) a weapon again. It is zero
    /// once the weapon's cooldown has passed. A new owner starts with none.
    pub fn cooldown_left(&self, shooter: ObjectId, weapon: WeaponId) -> Result<Duration, Error> {
        if self.status == Status::Joined {
            self.objects.get_own(shooter)?;
        }
        self.config.weapons.get(&weapon).ok_or(Error::UnknownWeapon(weapon))?;
        let ticks = self.combat.cooling(shooter, weapon, self.objects.open_tick());
        Ok(self.config.rate.duration(ticks as f64))
    }

    /// Flies every shot through this tick, and judges hits on this peer's bodies. Every peer of a
    /// game with weapons calls it once per tick, after updating its objects, with the same level.
    /// It does nothing in a tick that is being repeated.
    pub fn step_projectiles<L: Level + ?Sized>(&mut self, level: &L) {
        let tick = self.objects.tick();
        self.cadence.stepped();
        let is_repeated = self.stepped.replace(tick) == Some(tick);
        if is_repeated && (self.is_paused() || self.clock.is_far_ahead()) {
            return;
        }
        self.objects.keep_out_of(LevelAt { level: &level, tick, wrap: &self.config.wrap });
        self.route(|session| {
            let Some(roster) = &session.roster else { return };
            session.combat.step(&Scene {
                objects: &session.objects,
                level: &level,
                config: &session.config,
                compensate: roster.ledger().settings.lag_compensation,
                round_trip: &|peer| session.mesh.round_trip(peer),
            });
        });
    }

    /// Refuses the hit of an [`Event::HitProposed`](crate::Event::HitProposed): for a shield, or a
    /// shooter that is out of ammunition. Call it before the next `receive`. The shot is used up.
    pub fn refuse(&mut self, hit: &Hit<G::Shot>) -> Result<(), Error> {
        let outcome = self.route(|session| {
            session.combat.refuse((hit.shot, hit.target), Denial::Refused, &session.objects)
        });
        self.unless_out(outcome)
    }

    /// Forgives the failure of an answer to a hit once the match is over, which has settled them all.
    fn unless_out(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        if outcome.is_err() && self.is_out()? { Ok(()) } else { outcome }
    }

    /// Keeps a proposed hit open until `time` after it was proposed, at most 250 ms, as for a parry
    /// window. Until then it can be refused, reflected or caught. A `time` of zero ends the hold, and
    /// so does despawning or giving away the target.
    pub fn hold_hit(&mut self, hit: &Hit<G::Shot>, time: Duration) -> Result<(), Error> {
        let outcome = self.combat.hold(hit, time);
        self.unless_out(outcome)
    }

    /// Sends the shot of a proposed hit on at `velocity`, in place of being hit. It becomes a new
    /// shot of the body that it met, with the same weapon and data, and no cooldown.
    ///
    /// It flies at once. If another peer has taken the shot first it is removed again, and hits
    /// nothing; [`Event::ShotTaken`] says who has it. The weapon must allow
    /// [`redirects`](crate::Weapon::redirects).
    pub fn reflect(
        &mut self,
        hit: &Hit<G::Shot>,
        velocity: impl Into<[f32; 2]>,
    ) -> Result<ShotId, Error> {
        if self.is_out()? {
            return Ok(hit.shot);
        }
        let id =
            self.route(|session| session.combat.reflect(hit, vector(velocity), &session.objects))?;
        self.objects.note_shot(hit.target);
        Ok(id)
    }

    /// Takes any peer's projectile out of play with an own body: one that is proposed as a hit on
    /// it, one in flight, or a stuck one to pick up. The game decides whether it is within reach.
    ///
    /// It leaves this screen at once, but only [`Event::ShotTaken`] says who got it, since another
    /// peer may have been first. The weapon must [stick](crate::Weapon::sticks) or allow
    /// [`redirects`](crate::Weapon::redirects).
    pub fn catch(&mut self, shot: ShotId, by: ObjectId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.route(|session| session.combat.catch(shot, by, &session.objects))
    }

    /// Gives an own projectile in flight another velocity, up to its weapon's speed, as for homing
    /// or a boomerang, and says whether the shot has turned. It does not turn within the interval that
    /// the weapon's [`redirects`](crate::Weapon::redirects) states, or once it has met a body.
    pub fn redirect(&mut self, shot: ShotId, velocity: impl Into<[f32; 2]>) -> Result<bool, Error> {
        if self.is_out()? {
            return Ok(false);
        }
        self.queueing()?;
        self.route(|session| session.combat.redirect(session.objects.me(), shot, vector(velocity)))
    }

    /// Ends an own shot early for everyone, with no impact and no blast: one in flight, a stuck one,
    /// or an active swing. It does nothing to one that has ended already.
    pub fn end_shot(&mut self, shot: ShotId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.route(|session| session.combat.end(shot, &session.objects))
    }

    /// Removes every peer's shots from before a tick, as each start does: also those that are still
    /// on their way here, and their hits that the game has not read. If the tick is still to come, it
    /// happens then. It sends nothing, so every peer calls it with the same tick.
    pub fn clear_shots(&mut self, before: Tick) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.route(|session| session.combat.clear(before, &session.objects));
        Ok(())
    }

    /// Every projectile to draw, in flight or stuck.
    pub fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>> {
        self.combat.projectiles(&self.objects, self.clock.fraction())
    }

    /// Whether hits are judged by what the shooter saw.
    pub fn lag_compensation(&self) -> bool {
        self.settings().lag_compensation
    }

    /// Switches lag compensation for the whole match. Only the arbiter may. Without it, hits are
    /// judged against where the target is when word of them arrives.
    pub fn set_lag_compensation(&mut self, on: bool) -> Result<(), Error> {
        self.change_rules(Change::LagCompensation(on))
    }

    /// Shows the knockback of a hit that this peer has seen, if the weapon has any.
    pub(in crate::session) fn predict_knockback(
        &mut self,
        shot: ShotId,
        weapon: WeaponId,
        target: ObjectId,
        direction: [f32; 2],
    ) {
        let Some(knockback) = self.config.weapons.get(&weapon).and_then(|it| it.knockback) else {
            return;
        };
        let reaction = Reaction::new().launch(knockback.along(direction)).lasting(knockback.time);
        // The weapon was checked with the config, so this cannot fail.
        let _ = self.predict_reaction(target, shot, reaction);
    }

    pub(in crate::session) fn ruling_event(ruled: Ruled) -> Event<G> {
        match ruled {
            Ruled::Clash(shots, shooters, point) => Event::Clash { shots, shooters, point },
            Ruled::Taken(Take { shot, by, reflected }) => Event::ShotTaken { shot, by, reflected },
        }
    }

    pub(in crate::session) fn combat_output(&mut self, output: CombatOutput<G::Shot>) {
        let event = match output {
            CombatOutput::Broadcast { message, timed } => {
                let mut wire = EventMessage::Combat(message);
                for peer in self.holdback.peers() {
                    if timed && let EventMessage::Combat(message) = &mut wire {
                        message.set_view_delay(self.objects.view_delay(peer));
                    }
                    self.post(peer, &wire);
                }
                return;
            }
            CombatOutput::Publish(verdict) => return self.publish(&JournalEvent::Verdict(verdict)),
            CombatOutput::Rule(ruling) => return self.publish(&JournalEvent::Ruling(ruling)),
            CombatOutput::Refused { shot, target } => Event::HitRefused { shot, target },
            CombatOutput::Fired(fired) => Event::Fired(fired),
            CombatOutput::Impact(impact) => Event::Impact(impact),
            CombatOutput::Predicted {
                shot,
                shooter,
                weapon,
                target,
                part,
                point,
                direction,
                data,
            } => {
                Event::HitPredicted { shot, shooter, weapon, target, part, point, direction, data }
            }
            CombatOutput::Proposed(hit, rewind) => Event::HitProposed { hit, rewind },
            CombatOutput::Denied { shot, target, reason } => {
                Event::HitDenied { shot, target, reason }
            }
        };
        self.reveal_for(&event);
        self.events.push(event);
    }
}
