//! Attacking, and judging hits.

use std::time::Duration;

use crate::combat::level::Level;
use crate::combat::outbox::CombatOutput;
use crate::combat::report::{Hit, Projectile};
use crate::combat::scene::Scene;
use crate::combat::shot::Shot;
use crate::replication::journal::JournalEvent;
use crate::replication::message::EventMessage;
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::session::event::Event;
use crate::values::{Error, Game, ObjectId, ShotId, WeaponId};

/// # Combat
impl<G: Game> Session<G> {
    /// Attacks with an own object. The shot leaves with the next
    /// [`step_projectiles`](Self::step_projectiles), which pulls back a muzzle that pokes through
    /// a wall.
    ///
    /// It fails for a shot that other peers would reject: one within the weapon's cooldown, above
    /// its speed, or too far from the shooter.
    pub fn fire(&mut self, shooter: ObjectId, shot: Shot<G::Shot>) -> Result<ShotId, Error> {
        self.playing()?;
        let id = self.combat.fire(&self.objects, shooter, shot, || self.mesh.worst_round_trip())?;
        self.objects.note_shot(shooter);
        Ok(id)
    }

    /// How long an own object must still wait to [`fire`](Self::fire) a weapon again. It is zero
    /// once the weapon's cooldown has passed. A new owner starts with none.
    pub fn cooldown_left(&self, shooter: ObjectId, weapon: WeaponId) -> Result<Duration, Error> {
        self.objects.get_own(shooter)?;
        self.config.weapons.get(&weapon).ok_or(Error::UnknownWeapon(weapon))?;
        let ticks = self.combat.cooling(shooter, weapon, self.objects.open_tick());
        Ok(self.config.rate.duration(ticks as f64))
    }

    /// Flies every shot through this tick, and judges hits on this peer's bodies. Every peer of a
    /// game with weapons calls it once per tick, after updating its objects, with the same level.
    pub fn step_projectiles<L: Level + ?Sized>(&mut self, level: &L) {
        self.objects.confine(&|from, to| Some(level.trace(from.into(), to.into())?.fraction()));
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
        self.route(|session| session.combat.refuse(hit.shot, hit.target, &session.objects))
    }

    /// Every projectile to draw, in flight or stuck.
    pub fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>> {
        self.combat.projectiles(&self.objects, self.clock.fraction())
    }

    /// Whether hits are judged by what the shooter saw.
    pub fn lag_compensation(&self) -> bool {
        self.settings().lag_compensation
    }

    /// Switches lag compensation for the whole match, by way of the arbiter. Without it, hits are
    /// judged against where the target is when word of them arrives.
    pub fn set_lag_compensation(&mut self, on: bool) -> Result<(), Error> {
        self.change(Change::LagCompensation(on))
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
            CombatOutput::Fired(fired) => Event::Fired(fired),
            CombatOutput::Impact(impact) => Event::Impact(impact),
            CombatOutput::Predicted { shot, weapon, target, part, point } => {
                Event::HitPredicted { shot, weapon, target, part, point }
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
