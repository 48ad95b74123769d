//! Shows at once what this peer's hits will do, without waiting for the target's owner. Each guess
//! is made from the same values that the owner acts on.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::Vec2;
use jostle::{Error, Event, Judge, Object, ObjectId, Reaction, ShotId, Tick};

use super::grab::{DRAG_SPEED, Grab};
use super::movement::{HITSTUN_TICKS, knocked};
use super::pose::Pose;
use super::state::State;
use super::weapons::WeaponKind;
use super::{Brawl, Net, ball};
use crate::units::{DT, TICK_RATE};

/// An own shot is kept for this many ticks, which is longer than any flies.
const SHOTS_KEPT: i64 = 3 * TICK_RATE;

#[derive(Clone, Copy, Debug)]
struct OwnShot {
    fired: Tick,
    shooter: ObjectId,
    weapon: WeaponKind,
    heading: Vec2,
}

#[derive(Debug, Default)]
pub struct Reactions {
    shots: BTreeMap<ShotId, OwnShot>,
    /// The grabs that have been shown and whose throw has not, with each one's victim.
    grabs: BTreeMap<ShotId, (ObjectId, Grab)>,
}

impl Reactions {
    /// Follows own shots as they curve, and throws victims whose time is up.
    pub fn step(&mut self, net: &mut Net) -> Result<(), Error> {
        let now = net.current_tick();
        self.shots.retain(|_, shot| now - shot.fired < SHOTS_KEPT);
        for projectile in net.projectiles() {
            if let Some(shot) = self.shots.get_mut(&projectile.shot) {
                shot.heading = Vec2::from(projectile.velocity).normalize_or(shot.heading);
            }
        }
        let over = self.grabs.extract_if(.., |_, (_, grab)| grab.place(net).is_none());
        for (_, (victim, grab)) in over.collect::<Vec<_>>() {
            net.predict_reaction(victim, None, knockback(grab.throw))?;
        }
        Ok(())
    }

    pub fn handle(&mut self, net: &mut Net, event: &Event<Brawl>) -> Result<(), Error> {
        match *event {
            Event::Fired(ref fired) if Some(fired.shot.peer()) == net.me() => {
                // The target may well dodge a shot that it judges itself, so that is not guessed at.
                let weapon = WeaponKind::from_id(fired.weapon);
                if let Some(weapon) = weapon.filter(|weapon| weapon.judge() == Judge::Shooter) {
                    let (shooter, heading) = (fired.shooter, fired.direction.into());
                    let shot = OwnShot { fired: fired.tick, shooter, weapon, heading };
                    self.shots.insert(fired.shot, shot);
                }
            }
            Event::HitPredicted { shot, target, .. } => {
                let object = net.object(target);
                if let Some(reaction) =
                    object.and_then(|it| self.guess(shot, it, net.current_tick()))
                {
                    net.predict_reaction(target, shot, reaction)?;
                }
            }
            Event::HitDenied { shot, .. } => drop(self.grabs.remove(&shot)),
            _ => {}
        }
        Ok(())
    }

    fn guess(&mut self, id: ShotId, target: Object<'_, Brawl>, now: Tick) -> Option<Reaction> {
        let OwnShot { shooter, weapon, heading, .. } = *self.shots.get(&id)?;
        let force = weapon.knockback(heading);
        match target.state() {
            State::Ball => Some(Reaction::new().launch(ball::struck(force))),
            State::Fighter { .. } if weapon == WeaponKind::Grab => {
                let grab = Grab::new(shooter, heading, now);
                self.grabs.insert(id, (target.id(), grab));
                Some(Reaction::new().follow(shooter, grab.offset, DRAG_SPEED))
            }
            State::Fighter { .. } => {
                let stays =
                    [Pose::Parrying, Pose::Held].iter().any(|it| target.pose() == Some(it.id()));
                (!stays).then(|| knockback(knocked(target.velocity().into(), force)))
            }
            State::Creep { .. } | State::Lift => None,
        }
    }
}

/// A knocked fighter slides for as long as it has no grip.
fn knockback(velocity: Vec2) -> Reaction {
    Reaction::new().launch(velocity).lasting(Duration::from_secs_f32(HITSTUN_TICKS as f32 * DT))
}
