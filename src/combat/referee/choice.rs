//! Which peer referees a new shot.
//!
//! A target that is not the referee waits a round trip for its hit to count. So the referee of a
//! target-judged shot is the owner of the body that it will most likely hit.

use std::time::Duration;

use glam::Vec2;
use smallvec::SmallVec;

use crate::combat::shot::flight::Leg;
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::level::LevelAt;
use crate::object::{Entity, Objects};
use crate::values::{PeerId, Rect};

/// How much of a flight is looked at. Bodies will be anywhere by the end of a longer one.
const FORESIGHT: Duration = Duration::from_secs(2);
/// How far from the flight a body may be and still get into its way, in default pixels: at once,
/// and for each second of flight.
const JUMP: f32 = 96.0;
const RUN: f32 = 600.0;

/// The owner of the body that the shot passes closest to, or its own if it passes none.
pub(crate) fn referee_for<D: Data>(
    shot: &TrackedShot<D>,
    level: Option<LevelAt<'_>>,
    objects: &Objects,
) -> PeerId {
    if !shot.needs_award() {
        return shot.id.peer;
    }
    let legs = foresee(shot, level);
    let path = legs.iter().map(|leg| Rect::from_corners(leg.from, leg.to));
    let Some(bounds) = path.reduce(Rect::union) else { return shot.id.peer };
    let near = objects.near(bounds.grown(allowance(shot, legs.len())));
    (near.into_iter().filter_map(|id| objects.get(id)))
        .filter(|body| body.seen.drawn.snapshot.shape.hittable && !objects.is_stalled(body.owner))
        .filter(|body| shot.may_hit(body.id, &body.seen.drawn.snapshot))
        .filter_map(|body| Some((closest_pass(shot, &legs, body, objects)?, body.owner)))
        .min_by(|(a, _), (b, _)| a.miss.total_cmp(&b.miss).then(a.time.total_cmp(&b.time)))
        .map_or(shot.id.peer, |(_, owner)| owner)
}

fn foresee<D: Data>(shot: &TrackedShot<D>, level: Option<LevelAt<'_>>) -> SmallVec<[Leg; 1]> {
    let config = &*shot.config;
    let level = level.unwrap_or(LevelAt { level: &(), tick: shot.born, wrap: &config.wrap });
    let mut flight = shot.flight;
    let mut legs = SmallVec::<[Leg; 1]>::new();
    while i64::from(flight.age) < config.rate.whole_ticks(FORESIGHT)
        && legs.last().is_none_or(|leg| leg.stop.is_none())
    {
        legs.push(flight.step(&shot.weapon, shot.last_age, config, level));
    }
    legs
}

/// How far from the flight a body may be, and still be hit after this many legs.
fn allowance<D>(shot: &TrackedShot<D>, legs: usize) -> f32 {
    shot.config.step.pixels(JUMP + RUN * legs as f32 * shot.config.rate.dt())
}

#[derive(Clone, Copy)]
struct Pass {
    miss: f32,
    /// In legs.
    time: f32,
}

/// Where the flight comes closest to a body that stays where it is, on its platform if it has one.
/// There is no such place if it only flies away from the body.
fn closest_pass<D: Data>(
    shot: &TrackedShot<D>,
    legs: &[Leg],
    body: &Entity,
    objects: &Objects,
) -> Option<Pass> {
    let config = &*shot.config;
    let drawn = &body.seen.drawn;
    let rect = drawn.snapshot.rect(drawn.position, config.step).grown(shot.radius);
    let stride = objects.frame_under(body).map_or(Vec2::ZERO, |frame| frame.stride);
    let mut closest: Option<Pass> = None;
    for (index, leg) in legs.iter().enumerate() {
        let rect = config.wrap.nearest_rect(rect.moved(stride * index as f32), leg.from);
        if let Some((share, _)) = rect.entry(leg.from, leg.to) {
            return Some(Pass { miss: 0.0, time: index as f32 + share });
        }
        let way = leg.to - leg.from;
        let share = ((rect.centre - leg.from).dot(way) / way.length_squared()).min(1.0);
        let point = leg.from + way * share;
        let miss = rect.nearest(point).distance(point);
        let is_closer = closest.is_none_or(|closest| miss < closest.miss);
        if share > 0.0 && miss <= allowance(shot, index) && is_closer {
            closest = Some(Pass { miss, time: index as f32 + share });
        }
    }
    closest
}
