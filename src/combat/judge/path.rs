//! Whether the place where a shooter saw a hit lies on this peer's flight of the shot, and if not, why.

use glam::Vec2;

use super::admit::is_near;
use crate::combat::scene::Scene;
use crate::combat::shot::flight::{Flight, Leg};
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::level::LevelAt;
use crate::values::{Rect, Step};
use crate::weapon::Kind;

/// So many of a flight's first meetings with the level are suspected, which bounds the work that a
/// claim can cause. A rolling grenade has one in each tick.
const SUSPECTED_WALLS: usize = 8;

/// How far rounding may have moved a claimed point: to steps, and far from the origin to floats.
pub(super) fn rounding(point: Vec2, step: Step) -> f32 {
    4.0 * step.0 + point.abs().max_element() * 4.0 * f32::EPSILON
}

fn passes(leg: Leg, point: Vec2, step: Step) -> bool {
    let around = Rect::new(point, Vec2::splat(2.0 * rounding(point, step)));
    around.entry(leg.from, leg.to).is_some()
}

/// The ends of the leg that a claim is about, and the shot's direction on it, if `point` lies there.
pub(super) fn claimed_leg<D: Data>(
    shot: &TrackedShot<D>,
    age: u32,
    point: Vec2,
    scene: &Scene<'_>,
) -> Option<([Vec2; 2], Vec2)> {
    if shot.weapon.kind == Kind::Melee && (2..=shot.last_age).contains(&age) {
        // The swing has moved with its shooter, whose place in that tick is only roughly known.
        let near = |body| is_near(body, point, shot.weapon.power, shot.tick_at(age), scene.config);
        let reached = scene.objects.get(shot.spawn.shooter).is_none_or(near);
        return reached.then_some(([point; 2], shot.flight.velocity()));
    }
    let find = |flown| {
        let (leg, flight) = shot.replay(flown, scene).find(|(_, f)| f.age >= age)?;
        let direction = if leg.from == leg.to { flight.velocity() } else { leg.to - leg.from };
        let lies_there = flight.age == age && passes(leg, point, scene.config.step);
        lies_there.then_some(([leg.from, leg.to], direction))
    };
    // A wall that stopped the flight here may have been gone by then, which this peer learnt late.
    find(shot.flight.age).or_else(|| find(shot.flight.age.checked_sub(1)?))
}

/// Whether the shot misses `point` at `age` only because a wall of this peer's level stopped it or
/// turned it. Flight is the same on every peer, so its shooter's level cannot have that wall.
pub(super) fn is_beyond_a_wall<D: Data>(
    shot: &TrackedShot<D>,
    age: u32,
    point: Vec2,
    scene: &Scene<'_>,
) -> bool {
    if age > shot.last_age || claimed_leg(shot, age, point, scene).is_some() {
        return false;
    }
    let no_level = LevelAt { level: &(), ..scene.level_at(shot.born) };
    let gets_there = |mut flight: Flight| {
        let legs = (flight.age..age)
            .map(|_| flight.step(&shot.weapon, shot.last_age, scene.config, no_level));
        legs.last().is_some_and(|leg| passes(leg, point, scene.config.step))
    };
    let mut before = shot.spawn.flight(scene.config.step);
    let legs = shot.replay(shot.flight.age, scene).take_while(|(_, after)| after.age <= age);
    let before_walls = legs.filter_map(|(leg, after)| {
        let before = std::mem::replace(&mut before, after);
        leg.met_level.then_some(before)
    });
    before_walls.take(SUSPECTED_WALLS).any(gets_there)
}
