//! A parry sends a projectile back, and stops a punch or a laser. A grab and splash get through.

use glam::Vec2;
use jostle::{Error, Hit};

use super::Net;
use super::pose::Pose;
use super::weapons::WeaponKind;

/// Answers a hit that is proposed on one of this peer's objects.
pub fn answer(net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
    let parrying = net.object(hit.target).filter(|it| it.pose() == Some(Pose::Parrying.id()));
    let (Some(fighter), Some(weapon)) = (parrying, WeaponKind::from_id(hit.weapon)) else {
        return Ok(());
    };
    if hit.splash || weapon == WeaponKind::Grab {
        return Ok(());
    }
    if !weapon.is_projectile() {
        return net.refuse(hit);
    }
    let to_shooter = net.object(hit.shooter).and_then(|shooter| {
        (Vec2::from(shooter.position()) - Vec2::from(fighter.position())).try_normalize()
    });
    let aim = weapon.lob(to_shooter.unwrap_or(-Vec2::from(hit.direction)));
    net.reflect(hit, aim * weapon.speed()).map(drop)
}
