//! A fighter's attacks: which weapon it holds, when it may use one, and where it aims.

use glam::Vec2;
use jostle::{Error, ObjectId, Shot};

use super::controls::{Controls, Switch};
use super::movement::Movement;
use super::state::State;
use super::timer::Timer;
use super::weapons::WeaponKind;
use super::{Net, ball, is_enemy};
use crate::units::BODY;

/// Ticks between two attacks with different weapons.
const RECOVERY: i64 = 12;
/// A keyboard cannot aim, so an enemy within this slope of straight ahead is aimed at.
const AIM_ASSIST_SLOPE: f32 = 0.6;

#[derive(Debug)]
pub struct Attacks {
    fighter: ObjectId,
    pub weapon: WeaponKind,
    recovery: Timer,
}

impl Attacks {
    pub fn new(fighter: ObjectId, weapon: WeaponKind) -> Self {
        Self { fighter, weapon, recovery: Timer::default() }
    }

    pub fn switch(&mut self, switch: Option<Switch>) {
        self.weapon = match switch {
            Some(Switch::Next) => self.weapon.next(),
            Some(Switch::To(weapon)) => weapon,
            None => self.weapon,
        };
    }

    /// Whether an attack with this weapon would fire now. A bot picks its weapon by this.
    pub fn can_use(&self, net: &Net, weapon: WeaponKind) -> bool {
        !self.recovery.is_running(net.current_tick())
            && net.cooldown_left(self.fighter, weapon.id()).is_ok_and(|left| left.is_zero())
    }

    pub fn step(
        &mut self,
        net: &mut Net,
        body: &Movement,
        controls: &Controls,
    ) -> Result<(), Error> {
        let now = net.current_tick();
        if self.recovery.is_running(now) {
            return Ok(());
        }
        let weapon = if controls.grab { WeaponKind::Grab } else { self.weapon };
        let ahead = Vec2::X * body.facing.sign();
        if controls.attack || controls.grab {
            let aim = controls.aim.or_else(|| self.target_ahead(net, body)).unwrap_or(ahead);
            let aim = weapon.lob(aim.normalize_or(ahead));
            let hands = body.centre + Vec2::Y * body.pose.hand_height();
            let shot = Shot::new(weapon.id(), hands + aim * BODY.x / 2.0, aim);
            if net.fire(self.fighter, shot)?.is_some() {
                self.recovery = Timer::until(now + RECOVERY);
                return Ok(());
            }
        }
        if controls.run.is_some()
            && let Some(ball) = ball_at_feet(net, body)
        {
            let foot = ball - ahead * ball::RADIUS;
            net.fire(self.fighter, Shot::new(WeaponKind::Kick.id(), foot, ahead))?;
        }
        Ok(())
    }

    /// The way to the nearest enemy that is roughly ahead. It goes from centre to centre, so that
    /// a crouch still ducks it.
    fn target_ahead(&self, net: &Net, body: &Movement) -> Option<Vec2> {
        let own = net.object(self.fighter)?;
        (net.objects().filter(|other| is_enemy(&own, other)))
            .map(|enemy| Vec2::from(enemy.position()) - body.centre)
            .filter(|way| way.y.abs() < AIM_ASSIST_SLOPE * way.x * body.facing.sign())
            .min_by(|a, b| a.length().total_cmp(&b.length()))
    }
}

/// The centre of a ball that touches the front half of the body.
fn ball_at_feet(net: &Net, body: &Movement) -> Option<Vec2> {
    let ball = Vec2::from(net.objects().find(|it| *it.state() == State::Ball)?.position());
    let way = ball - body.centre;
    let touches = way.abs().cmplt(BODY / 2.0 + ball::RADIUS).all();
    (touches && way.x * body.facing.sign() > 0.0).then_some(ball)
}
