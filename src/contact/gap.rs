//! The best guess at how far an anticipated body really is from an own one.

use glam::Vec2;

use super::ground::Ground;
use super::live::LiveContact;
use crate::config::Config;
use crate::object::{Entity, Objects};
use crate::values::Side;

/// The share of its step that a body keeps while it waits for the picture.
const BRAKING: f32 = 0.6;
/// A body that stops this short of another, as a share of their mean width, seems to touch it.
const UNSEEN_GAP: f32 = 0.2;
/// By how many position steps a second a speed may be off, if it is worked out from two positions.
const ROUNDED_SPEED: f32 = 64.0;

/// Measures along x from the own body's edge, so that a body that overlaps it has a negative gap.
pub(super) struct Ruler<'a> {
    origin: Vec2,
    pub(super) outwards: f32,
    pub(super) touching: f32,
    config: &'a Config,
}

impl<'a> Ruler<'a> {
    pub(super) fn new(
        own: &Entity,
        other: &Entity,
        ground: Ground,
        side: Side,
        config: &'a Config,
    ) -> Self {
        let own = ground.own_rect(own, config.step);
        let touching = own.half.x + other.seen.solid_rect(config.step).half.x;
        Self { origin: own.centre, outwards: -side.sign(), touching, config }
    }

    pub(super) fn gap(&self, centre: Vec2) -> f32 {
        self.outwards * self.config.wrap.shortest(centre - self.origin).x - self.touching
    }

    /// Whether a centre is on the far side of the own body's, or on it, as when one wall stops both.
    pub(super) fn is_past(&self, centre: Vec2) -> bool {
        self.gap(centre) <= -self.touching
    }
}

/// The best guess at the gap between an own body on `side` and another as they both are now.
///
/// The other goes no deeper than its newest state, as its owner stops it. And if the contact has
/// pushed the own body since that state, it has pushed the other as far.
///
/// Neither guess holds in a crowd, where a push moves a body for a tick or two. Carried on over the
/// whole lag, it would open a gap that is not there. The own body would be pushed into that, and its
/// neighbours would then guess the same of it, without end.
pub(super) fn real_gap(
    objects: &Objects,
    own: &Entity,
    other: &Entity,
    ground: Ground,
    side: Side,
    contact: Option<&LiveContact>,
    config: &Config,
) -> f32 {
    let ruler = Ruler::new(own, other, ground, side, config);
    let newest = other.history.newest();
    let present = || ruler.gap(ground.present(objects, other, config));
    let Some(last_known) = ground.last_known(other, config.step) else { return present() };
    let speed = ground.stride(other, &newest.snapshot, config).x.abs() / config.rate.dt();
    let may_be_pushed = speed <= config.push_per_second() + ROUNDED_SPEED * config.step.0;
    if may_be_pushed && contact.is_some_and(|contact| contact.in_crowd) {
        return ruler.gap(last_known);
    }
    let pushed = contact.map_or(0.0, |contact| contact.total_push);
    let known_at = newest.tick.max(other.seen.confirmed_time.tick());
    let past = own.history.since(known_at).filter_map(|it| ground.place(&it.snapshot, config.step));
    let retreat = past.map(|then| ruler.gap(then) + ruler.touching).fold(0.0, f32::max);
    let known = ruler.gap(last_known) + retreat.clamp(0.0, pushed);
    known.max(present())
}

/// How far a step may go towards a body that has come nearer than the picture can yet show.
///
/// Stopping at once would be stopping at an invisible wall, and going on would have to be pushed
/// back later. So the step is slowed until the picture is about to touch.
pub(super) fn brake(
    objects: &Objects,
    own: &Entity,
    other: &Entity,
    ground: Ground,
    step: f32,
    config: &Config,
) -> f32 {
    let side = if step > 0.0 { Side::Left } else { Side::Right };
    let ruler = Ruler::new(own, other, ground, side, config);
    let way = step.abs();
    let drawn = ruler.gap(other.seen.drawn.position);
    let present = ground.present(objects, other, config);
    let slowed = (way * BRAKING).min(drawn - UNSEEN_GAP * ruler.touching).max(0.0);
    let room = ruler.gap(present).max(slowed);
    if drawn > 0.0 && room < way { room.copysign(step) } else { step }
}
