//! Whether the level shields a body from a hit that its shooter saw.
//!
//! The shooter has tested its own picture against the level. But anticipation, a predicted reaction
//! or a ride can draw a body on the other side of a ledge from where it really was. So the way from
//! the shot to the real body may go round the level, if it is no longer than the picture can be off.
//! And a body that has just jumped through a ledge may still be drawn on the side that it came from.

use std::ops::RangeInclusive;

use glam::Vec2;

use crate::clock::Tick;
use crate::combat::scene::Scene;
use crate::combat::touch::in_sight;
use crate::object::Entity;
use crate::values::Rect;

/// How many detours are tried in each direction, evenly spaced up to the widest that is allowed.
const DETOURS: u8 = 8;
const DIRECTIONS: [Vec2; 4] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];

/// Whether the level leaves no way of at most `reach` from `point` to the hitbox.
pub(super) fn is_covered(
    point: Vec2,
    hitbox: Rect,
    reach: f32,
    tick: Tick,
    scene: &Scene<'_>,
) -> bool {
    let wall = scene.level_at(tick).trace(point, hitbox.centre);
    if wall.is_none_or(|wall| wall.normal != Vec2::ZERO) {
        return !has_way(point, hitbox, reach, tick, scene);
    }
    // The shot is inside a one-way ledge, where it can only have hit a body that was passing through
    // too. The way then starts from where that body stuck out.
    let mut sides = DIRECTIONS.into_iter().map(|to| point + to * 2.0 * hitbox.half);
    !in_sight(point, hitbox, tick, scene)
        && !sides.any(|side| has_way(side, hitbox, reach, tick, scene))
}

/// Whether a hitbox was in sight of `point` in any of the ticks of the body's `past`, in the last of
/// which it is at `hitbox`.
pub(super) fn was_in_sight(
    point: Vec2,
    hitbox: Rect,
    body: &Entity,
    past: RangeInclusive<Tick>,
    tick: Tick,
    scene: &Scene<'_>,
) -> bool {
    let config = scene.config;
    let last = &body.history.at_or_oldest(*past.end()).snapshot;
    (body.history.since(*past.start()))
        .take_while(|sample| sample.tick < *past.end())
        .filter(|sample| sample.snapshot.discontinuities == last.discontinuities)
        .map(|sample| config.step.float(sample.snapshot.position.minus(last.position)))
        .any(|back| in_sight(point, hitbox.moved(config.wrap.shortest(back)), tick, scene))
}

fn has_way(point: Vec2, hitbox: Rect, reach: f32, tick: Tick, scene: &Scene<'_>) -> bool {
    if in_sight(point, hitbox, tick, scene) {
        return true;
    }
    let level = scene.level_at(tick);
    let has_way_round = |goal: Vec2| {
        let widest = (reach - point.distance(goal)) / 2.0;
        let widths = (1..=DETOURS).map(|count| widest * f32::from(count) / f32::from(DETOURS));
        let mut detours = widths.flat_map(|width| DIRECTIONS.map(|to| to * width));
        widest > 0.0
            && detours.any(|aside| {
                let corners = [point, point + aside, goal + aside, goal];
                corners.windows(2).all(|leg| level.trace(leg[0], leg[1]).is_none())
            })
    };
    // A body that jumps through a one-way ledge can have its near side inside it.
    let near_side = hitbox.grown(-2.0 * scene.config.step.0).nearest(point);
    let far_side = 2.0 * hitbox.centre - near_side;
    has_way_round(near_side) || has_way_round(far_side)
}
