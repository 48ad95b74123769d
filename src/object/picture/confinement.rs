//! Keeps whatever is drawn away from a body's states out of the level: a guess, a correction or a lead.

use glam::Vec2;

use super::playback::Playback;
use super::seen::Seen;
use crate::level::LevelAt;
use crate::values::{Rect, Step};

/// A box feels for the level with rays this far apart, in default pixels, but with no more than so
/// many gaps along an edge.
const RAY_SPACING: f32 = 8.0;
const MOST_GAPS: f32 = 16.0;
/// A body that is drawn no deeper than this in the level, in default pixels, only touches it. A
/// keyframe's prediction may be that far off.
const TOUCHING: f32 = 1.0;

/// Shortens a box's move along one axis at the level. What it already overlaps does not stop it.
fn clip(rect: Rect, axis: usize, way: f32, level: LevelAt<'_>, step: Step) -> f32 {
    if way == 0.0 {
        return way;
    }
    let ahead = Vec2::AXES[axis] * way.signum();
    let across = Vec2::AXES[1 - axis];
    let front = rect.half[axis];
    let edge = (rect.half[1 - axis] - step.pixels(TOUCHING)).max(0.0);
    let gaps = (2.0 * edge / step.pixels(RAY_SPACING)).ceil().clamp(1.0, MOST_GAPS);
    let rooms = (0..=gaps as u8).filter_map(|ray| {
        let from = rect.centre + across * edge * (2.0 * f32::from(ray) / gaps - 1.0);
        let room = level.trace(from, from + ahead * (front + way.abs()))?.fraction
            * (front + way.abs())
            - front;
        (room > -step.pixels(TOUCHING)).then_some(room.max(0.0))
    });
    rooms.fold(way.abs(), f32::min).copysign(way)
}

/// How far a guessed or corrected body must be taken back in this tick.
///
/// It slides along the level towards `real`, a place that the body has really had. Where that brings
/// it no nearer, the body went a way that was never heard of, and the picture passes through.
pub(super) fn set_back(seen: &Seen, real: Vec2, level: LevelAt<'_>, step: Step) -> Vec2 {
    let from = seen.previous_before_lead;
    let way = seen.before_lead - from;
    let mut rect = seen.drawn.snapshot.rect(from, step);
    let mut back = Vec2::ZERO;
    for axis in 0..2 {
        let allowed = clip(rect, axis, way[axis], level, step);
        rect.centre[axis] += allowed;
        back[axis] = allowed - way[axis];
    }
    let left = real - rect.centre;
    let touching = step.pixels(TOUCHING);
    let is_cut_off = |axis: usize| back[axis] * left[axis] < 0.0 && left[axis].abs() > touching;
    let nears = |axis: usize| {
        let moved = rect.centre[axis] - from[axis];
        moved * left[axis] > 0.0 && moved.abs() > touching
    };
    let passes = |axis: usize| is_cut_off(axis) && !nears(1 - axis);
    Vec2::from_array([0, 1].map(|axis| if passes(axis) { 0.0 } else { back[axis] }))
}

/// The box of a body with a lead, after as much of this tick's sideways move as the level allows.
fn sideways(seen: &Seen, level: LevelAt<'_>, step: Step) -> Rect {
    let mut rect = seen.drawn.snapshot.rect(seen.previous, step);
    rect.centre.x += clip(rect, 0, seen.drawn.position.x - seen.previous.x, level, step);
    rect
}

/// As much of anticipation's `lead` as the level allows.
pub(super) fn anticipated(seen: &Seen, lead: Vec2, level: LevelAt<'_>, step: Step) -> Vec2 {
    let allowed = sideways(seen, level, step).centre.x - seen.before_lead.x;
    Vec2::X * allowed.clamp(lead.x.min(0.0), lead.x.max(0.0))
}

/// As much of a reaction's `lead` as the level allows, if that is less. The reaction loses its speed
/// towards whatever has stopped it.
pub(super) fn reacting(
    seen: &Seen,
    lead: Vec2,
    playback: &mut Playback,
    level: LevelAt<'_>,
    step: Step,
) -> Option<Vec2> {
    let real = seen.drawn.snapshot.rect(seen.before_lead, step).grown(-2.0 * step.0);
    let diagonal = |x| {
        let corner = real.half * Vec2::new(x, 1.0);
        level.trace(real.centre - corner, real.centre + corner)
    };
    playback.passes_through |= !seen.rides && diagonal(1.0).and(diagonal(-1.0)).is_some();

    let rect = sideways(seen, level, step);
    let mut allowed = rect.centre - seen.before_lead;
    allowed.y += clip(rect, 1, seen.drawn.position.y - seen.previous.y, level, step);
    let blocked = (allowed - lead).abs().cmpgt(Vec2::splat(step.0 / 2.0));
    if playback.passes_through || !blocked.any() {
        return None;
    }
    playback.motion.velocity = Vec2::select(blocked, Vec2::ZERO, playback.motion.velocity);
    Some(allowed)
}
