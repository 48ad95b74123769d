//! A sparring partner, which plays by the same picture that a player sees.

use glam::Vec2;
use jostle::Side;

use crate::arena::{ISLAND, Pad, SIZE};
use crate::scene::Scene;

/// It comes no nearer than this to a fighter that it can shoot at.
const RANGE: f32 = 220.0;
/// How far from the island's ends it turns back.
const MARGIN: f32 = 40.0;

/// What the bot presses in the `frame`th frame, of about 60 a second.
pub fn pad(scene: &Scene, frame: u64) -> Pad {
    let Some(me) = scene.fighters.iter().find(|it| it.own) else { return Pad::default() };
    let (at, middle) = (Vec2::from(me.at), ISLAND[0].midpoint(ISLAND[1]));
    let towards = |dx: f32| if dx < 0.0 { Side::Left } else { Side::Right };
    if !(ISLAND[0] + MARGIN..ISLAND[1] - MARGIN).contains(&at.x) {
        return Pad { run: Some(towards(middle - at.x)), jump: me.velocity[1] > 0.0, fire: false };
    }

    let enemies = scene.fighters.iter().filter(|it| !it.own && !it.away && it.health > 0);
    let offsets = enemies.map(|enemy| Vec2::from(enemy.at) - at);
    let Some(to) = offsets.min_by(|a, b| a.length().total_cmp(&b.length())) else {
        return Pad::default();
    };
    let (level, aimed) = (to.y.abs() < SIZE.y / 2.0, me.facing * to.x > 0.0);
    let run = match (level, to.x.abs() < RANGE) {
        (true, true) if aimed => None,
        // The enemy is underneath, so it keeps going until its ledge ends.
        (false, true) if to.y > 0.0 && me.grounded => Some(towards(me.facing)),
        _ => Some(towards(to.x)),
    };
    // It hops and holds its fire now and then, to give a player a chance.
    let beat = frame + 37 * u64::from(me.colour);
    let jump = me.grounded && (to.y < -2.0 * SIZE.y || beat.is_multiple_of(140));
    Pad { run, jump, fire: level && aimed && beat % 100 < 45 }
}
