//! Attacking, and judging hits.

use std::time::Duration;

use glam::Vec2;

use crate::clock::Tick;
use crate::combat::report::{Denial, Hit, Projectile};
use crate::combat::shot::Shot;
use crate::game::Game;
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::session::parts::Parts;
use crate::session::presence::Status;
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
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the shooter is this peer's, and
    /// [`Error::UnknownWeapon`] if the config has no such weapon. [`Error::OutOfRange`] for a shot that
    /// other peers would reject, as it is faster than its weapon or starts too far from the shooter.
    /// [`Error::Limit`] if the shot's data is too large, or too many shots are in flight.
    pub fn fire(
        &mut self,
        shooter: ObjectId,
        shot: Shot<G::Shot>,
    ) -> Result<Option<ShotId>, Error> {
        self.play(None, |parts| fire(parts, shooter, shot))
    }

    /// How long an own object must still wait to [`fire`](Self::fire) a weapon again. It is zero
    /// once the weapon's cooldown has passed. A new owner starts with none.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the object is this peer's, and
    /// [`Error::UnknownWeapon`] if the config has no such weapon.
    pub fn cooldown_left(&self, shooter: ObjectId, weapon: WeaponId) -> Result<Duration, Error> {
        cooldown_left(&self.parts, self.status(), shooter, weapon)
    }

    /// Refuses the hit of an [`Event::HitProposed`](crate::Event::HitProposed): for a shield, or a
    /// shooter that is out of ammunition. Call it before the next `receive`. The shot is used up.
    ///
    /// # Errors
    ///
    /// [`Error::NotProposed`] if the hit is not waiting for this peer's verdict.
    pub fn refuse(&mut self, hit: &Hit<G::Shot>) -> Result<(), Error> {
        self.answer(|parts| {
            parts.combat.refuse((hit.shot, hit.target), Denial::Refused, &parts.objects)
        })
    }

    /// Keeps a proposed hit open until `time` after it was proposed, at most 250 ms, as for a parry
    /// window. Until then it can be refused, reflected or caught. A `time` of zero ends the hold, and
    /// so does despawning or giving away the target.
    ///
    /// # Errors
    ///
    /// [`Error::NotProposed`] if the hit is not waiting for this peer's verdict.
    /// [`Error::OutOfRange`] if `time` is too long.
    pub fn hold_hit(&mut self, hit: &Hit<G::Shot>, time: Duration) -> Result<(), Error> {
        self.answer(|parts| parts.combat.hold(hit, time))
    }

    /// Sends the shot of a proposed hit on at `velocity`, in place of being hit. It becomes a new
    /// shot of the body that it met, with the same weapon and data, and no cooldown.
    ///
    /// It flies at once. If another peer has taken the shot first it is removed again, and hits
    /// nothing; [`Event::ShotTaken`](crate::Event::ShotTaken) says who has it. The weapon must allow
    /// [`redirects`](crate::Weapon::redirects).
    ///
    /// # Errors
    ///
    /// [`Error::NotProposed`] if the hit is no longer open, and [`Error::NotRedirectable`] for splash or
    /// a weapon that allows no redirects. [`Error::NotFinite`] or [`Error::OutOfRange`] for a velocity
    /// that the weapon cannot have, and [`Error::Limit`] if too many shots are in flight.
    pub fn reflect(
        &mut self,
        hit: &Hit<G::Shot>,
        velocity: impl Into<[f32; 2]>,
    ) -> Result<ShotId, Error> {
        self.act_or(hit.shot, |parts| reflect(parts, hit, vector(velocity)))
    }

    /// Takes any peer's projectile out of play with an own body: one that is proposed as a hit on
    /// it, one in flight, or a stuck one to pick up. The game decides whether it is within reach.
    ///
    /// It leaves this screen at once, but only [`Event::ShotTaken`](crate::Event::ShotTaken) says who
    /// got it, since another peer may have been first. The weapon must [stick](crate::Weapon::sticks) or allow
    /// [`redirects`](crate::Weapon::redirects).
    ///
    /// # Errors
    ///
    /// [`Error::UnknownObject`] or [`Error::NotOwner`] unless the body is this peer's,
    /// [`Error::UnknownShot`] for a shot that this peer does not know, and [`Error::NotRedirectable`]
    /// if the weapon cannot be caught.
    pub fn catch(&mut self, shot: ShotId, by: ObjectId) -> Result<(), Error> {
        self.act(|parts| parts.combat.catch(shot, by, &parts.objects))
    }

    /// Gives an own projectile in flight another velocity, up to its weapon's speed, as for homing
    /// or a boomerang, and says whether the shot has turned. It does not turn within the interval that
    /// the weapon's [`redirects`](crate::Weapon::redirects) states, or once it has met a body.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownShot`] for a shot that is another peer's or no longer flies, and
    /// [`Error::NotRedirectable`] if the weapon allows no redirects. [`Error::NotFinite`] or
    /// [`Error::OutOfRange`] for a velocity that the weapon cannot have.
    pub fn redirect(&mut self, shot: ShotId, velocity: impl Into<[f32; 2]>) -> Result<bool, Error> {
        self.act_or(false, |parts| redirect(parts, shot, vector(velocity)))
    }

    /// Ends an own shot early for everyone, with no impact and no blast: one in flight, a stuck one,
    /// or an active swing. It does nothing to one that has ended already.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownShot`] for a shot that this peer has not fired.
    pub fn end_shot(&mut self, shot: ShotId) -> Result<(), Error> {
        self.act(|parts| parts.combat.end(shot, &parts.objects))
    }

    /// Removes every peer's shots from before a tick, as each start does: also those that are still
    /// on their way here, and their hits that the game has not read. If the tick is still to come, it
    /// happens then. It sends nothing, so every peer calls it with the same tick.
    ///
    /// # Errors
    ///
    /// Only those of [any call that changes the match](Self#before-and-after-the-match).
    pub fn clear_shots(&mut self, before: Tick) -> Result<(), Error> {
        self.act(|parts| clear_shots(parts, before))
    }

    /// Every projectile to draw, in flight or stuck.
    pub fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>> {
        self.parts.combat.projectiles(&self.parts.objects, self.parts.clock.fraction())
    }

    /// Whether hits are judged by what the shooter saw.
    pub fn lag_compensation(&self) -> bool {
        self.parts.settings().lag_compensation
    }

    /// Switches lag compensation for the whole match. Only the arbiter may. Without it, hits are
    /// judged against where the target is when word of them arrives.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer.
    pub fn set_lag_compensation(&mut self, on: bool) -> Result<(), Error> {
        self.act(|parts| parts.decreeing()?.change(Change::LagCompensation(on)))
    }
}

fn fire<G: Game>(
    parts: &mut Parts<G>,
    shooter: ObjectId,
    shot: Shot<G::Shot>,
) -> Result<Option<ShotId>, Error> {
    parts.queueing()?;
    let id = parts.combat.fire(&parts.objects, shooter, shot, || parts.mesh.worst_round_trip())?;
    if id.is_some() {
        parts.objects.note_shot(shooter);
    }
    Ok(id)
}

fn cooldown_left<G: Game>(
    parts: &Parts<G>,
    status: Status,
    shooter: ObjectId,
    weapon: WeaponId,
) -> Result<Duration, Error> {
    if status == Status::Joined && !parts.objects.was_seized(shooter) {
        parts.objects.get_own(shooter)?;
    }
    parts.config.weapons.get(&weapon).ok_or(Error::UnknownWeapon(weapon))?;
    let ticks = parts.combat.cooling(shooter, weapon, parts.objects.open_tick());
    Ok(parts.config.rate.duration(ticks as f64))
}

fn reflect<G: Game>(
    parts: &mut Parts<G>,
    hit: &Hit<G::Shot>,
    velocity: Vec2,
) -> Result<ShotId, Error> {
    let id = parts.combat.reflect(hit, velocity, &parts.objects)?;
    parts.objects.note_shot(hit.target);
    Ok(id)
}

fn redirect<G: Game>(parts: &mut Parts<G>, shot: ShotId, velocity: Vec2) -> Result<bool, Error> {
    parts.queueing()?;
    parts.combat.redirect(parts.objects.me(), shot, velocity)
}

fn clear_shots<G: Game>(parts: &mut Parts<G>, before: Tick) -> Result<(), Error> {
    parts.combat.clear(before, &parts.objects);
    Ok(())
}
