//! What a shot hits in the picture that this peer draws, be the peer its shooter or its target.

use glam::Vec2;
use smallvec::SmallVec;

use super::scene::Scene;
use super::shot::flight::Leg;
use super::shot::tracked::TrackedShot;
use super::touch::{FirstHitbox, SweepPoint, Touch, in_sight, relative};
use crate::game::Data;
use crate::object::Entity;
use crate::object::picture::seen::Placed;
use crate::values::{Rect, Wrap};
use crate::weapon::Kind;

/// The bodies that one leg hits, as they are drawn, in the order in which it meets them.
pub(super) fn touches<'a, D: Data>(
    shot: &TrackedShot<D>,
    leg: Leg,
    scene: &Scene<'a>,
) -> SmallVec<[(Touch, &'a Entity); 2]> {
    let radius = shot.radius;
    let near = scene.objects.near(Rect::from_corners(leg.from, leg.to).grown(radius));
    let flies = shot.weapon.kind == Kind::Projectile;
    let mut touches = SmallVec::<[(Touch, &Entity); 2]>::new();
    if near.is_empty() {
        return touches;
    }
    // The leg may run along the seam between two bodies, and so miss each by itself.
    let mut missed = FirstHitbox::new();
    for body in near.iter().filter_map(|&id| scene.objects.get(id)) {
        let drawn = body.seen.drawn;
        // A stalled peer can give no verdict.
        if !shot.may_hit(body.id, &drawn.snapshot) || scene.objects.is_stalled(body.owner) {
            continue;
        }
        let before = if flies { body.seen.previous } else { drawn.position };
        let mut copies = copies_along(drawn.position, leg, &scene.config.wrap).map(|position| {
            let before = Placed { position: before + (position - drawn.position), ..drawn };
            let end = SweepPoint { shot: leg.to, body: Placed { position, ..drawn } };
            [SweepPoint { shot: leg.from, body: before }, end]
        });
        let touch = copies.find_map(|[start, end]| {
            let touch = relative(&start, &end, radius, scene.config);
            if touch.is_none() && near.len() > 1 {
                missed.offer(body, [&start, &end], radius, scene.config);
            }
            touch
        });
        touches.extend(touch.map(|touch| (touch, body)));
    }
    touches.extend(missed.touch(leg.from, leg.to));
    let tick = shot.tick_at(shot.flight.age);
    touches.retain(|(touch, _)| in_sight(touch.point, touch.hitbox, tick, scene));
    touches.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
    touches
}

/// The copies of a place that lie along a leg, in order. There is one unless the world wraps, and
/// a trace may then go round it more than once.
fn copies_along(place: Vec2, leg: Leg, wrap: &Wrap) -> impl Iterator<Item = Vec2> {
    let way = leg.to - leg.from;
    let laps = wrap
        .0
        .iter()
        .zip(way.to_array())
        .filter_map(|(span, way)| Some(way.abs() / span.as_ref()?.length));
    // A quarter of the world at a time, so that no copy near the leg is passed over.
    let pieces = 1 + (4.0 * laps.fold(0.0, f32::max)) as u8 as u16;
    let middle = move |piece| leg.from + way * ((f32::from(piece) + 0.5) / f32::from(pieces));
    (0..pieces).map(move |piece| wrap.nearest(place, middle(piece)))
}
