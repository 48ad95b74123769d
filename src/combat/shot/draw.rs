//! Where the game should draw a projectile.

use glam::Vec2;

use super::blend::Blend;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::combat::report::Projectile;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::object::Objects;
use crate::weapon::Kind;

/// Where a shot is in this tick and where it was in the last, before any blending.
fn places<D: Data>(shot: &TrackedShot<D>, objects: &Objects) -> Option<[Vec2; 2]> {
    // Move Sync draws the whole picture late, and a short way back a flight is straight.
    let late = objects.picture.delay as f32;
    let on = |body, offset| {
        let seen = &objects.get(body)?.seen;
        (!shot.state.is_parted_from(body, &seen.drawn.snapshot))
            .then(|| [seen.drawn.position + offset, seen.previous + offset])
    };
    match shot.state.phase() {
        ShotPhase::Flying if shot.flight.age as f32 > late => {
            let previous = shot.config.wrap.nearest(shot.drawing.previous, shot.flight.position());
            let back = (shot.flight.position() - previous) * late;
            Some([shot.flight.position(), previous].map(|place| place - back + shot.drawing.shift))
        }
        // A reflection is drawn from its first tick, in the place of the shot before it.
        ShotPhase::Flying if shot.lineage().is_some() => Some([shot.shown_origin(); 2]),
        ShotPhase::Lingering { stop, .. } => Some([shot.shown_stop(stop); 2]),
        ShotPhase::Held { body, offset, .. } if shot.drawing.blend.is_some() => on(body, offset),
        ShotPhase::Stuck { anchor: Anchor::Level(point), .. } => Some([point; 2]),
        ShotPhase::Stuck { anchor: Anchor::Body { body, offset, .. }, .. } => on(body, offset),
        _ => None,
    }
}

/// Moves a shot's picture on by a tick. It never goes behind a wall, and that of a shot that can be
/// redirected slides along one.
pub(crate) fn move_picture<D: Data>(shot: &mut TrackedShot<D>, scene: &Scene<'_>) {
    shot.drawing.shift = shot.shift_at(shot.flight.position(), scene);
    if shot.drawing.blend.is_none() {
        return;
    }
    let places = places(shot, scene.objects);
    let level = scene.level_at(shot.tick_at(shot.flight.age));
    let Some(blend) = &mut shot.drawing.blend else { return };
    let Some([place, _]) = places else { return **blend = Blend::default() };
    blend.place(place, shot.weapon.power, &shot.config);
    let step = shot.config.step.0;
    if blend.offset.length() < step {
        blend.shift(place, Vec2::ZERO);
    } else if let Some(wall) = level.trace(place, place + blend.offset) {
        let depth = -blend.offset.dot(wall.normal) * (1.0 - wall.fraction);
        let along = blend.offset + wall.normal * (depth + step);
        blend.shift(
            place,
            if level.trace(place, place + along).is_none() { along } else { Vec2::ZERO },
        );
    }
}

/// `fraction` is how far the clock is from this tick towards the next.
pub(crate) fn projectile<'a, D: Data>(
    shot: &'a TrackedShot<D>,
    objects: &Objects,
    fraction: f32,
) -> Option<Projectile<'a, D>> {
    let places = places(shot, objects).filter(|_| shot.weapon.kind == Kind::Projectile)?;
    let (stuck, stuck_in) = match shot.state.phase() {
        ShotPhase::Stuck { anchor: Anchor::Body { body, .. }, .. } => (true, Some(body)),
        ShotPhase::Stuck { .. } => (true, None),
        _ => (false, None),
    };
    let [position, previous] = match &shot.drawing.blend {
        Some(blend) if !stuck => blend.drawn.or(blend.resumed.then_some(places))?,
        _ => places,
    };
    let smooth = previous + (position - previous) * fraction;
    let [position, smooth] = [position, smooth].map(|point| shot.config.wrap.inside(point));
    Some(Projectile {
        shot: shot.id,
        shooter: shot.spawn.shooter,
        weapon: shot.spawn.weapon,
        position: position.into(),
        smooth_position: smooth.into(),
        velocity: shot.flight.velocity().into(),
        age: shot.flight.age,
        origin: shot.shown_origin().into(),
        first_seen: shot.drawing.first_seen.unwrap_or(position).into(),
        stuck,
        radius: shot.radius,
        original: shot.original(),
        stuck_in,
        data: &shot.spawn.data,
    })
}
