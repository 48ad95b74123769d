//! A fight with every weapon.

use jostle::Shot;

use super::game::*;
use super::{Dice, Fighter, Turn, distance};

/// Everyone roams, fires every weapon at the nearest other, and scores now and then.
pub fn brawl(Turn { seat, net, player }: Turn<'_>, dice: &mut Dice) {
    let Some(fighter) = player.fighters.first_mut() else { return };
    let tick = net.current_tick();
    fighter.roam(tick, dice);
    let Fighter { id, at, .. } = *fighter;
    let others = net.objects().filter(|object| !object.is_own()).map(|object| object.position());
    let nearest = others.min_by(|a, b| distance(*a, at).total_cmp(&distance(*b, at)));
    if let Some([x, y]) = nearest.filter(|_| (tick.number() + 7 * seat.index() as i64) % 25 == 0) {
        let weapon = dice.pick(&[BULLET, LASER, PUNCH, ORB, ROCKET, GRENADE, ARROW]);
        net.fire(id, Shot::new(weapon, at, [x - at[0] + 0.01, y - at[1]])).unwrap();
    }
    if dice.chance(0.004) {
        net.announce(&Note::Point).unwrap();
    }
}
