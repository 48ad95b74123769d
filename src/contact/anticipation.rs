//! Draws a body that is closing in on an own one where it is now, so that both owners stop at the
//! same place. Contacts and shots then meet it where it is drawn.
//!
//! Only the sideways position is brought forward. It is never carried through the own body, since
//! its owner will stop it there too.

use std::collections::BTreeMap;

use glam::Vec2;

use super::live::{LiveContact, PairKey, can_collide};
use super::push::resting_overlap;
use super::stack::Stacks;
use crate::object::{Entity, Objects};
use crate::values::{Config, Data, ObjectId, Rule, Side};

/// How far away, in default pixels, a body may be anticipated: sideways, and up or down.
const RANGE: Vec2 = Vec2::new(512.0, 64.0);
/// The picture catches up, and falls back, by this share of the body's speed.
const CATCH_UP: f32 = 0.5;
/// Catching up takes twice the lag, in which two equally fast bodies close four times the way that
/// one of them is drawn behind. It starts a little before that.
const LEAD_IN: f32 = 5.0;
/// The furthest that a body is held back from where its states put it, in both bodies' widths.
const LONGEST_HOLD: f32 = 1.0;
/// The share of its step that a body keeps while it waits for the picture.
const BRAKING: f32 = 0.6;
/// A body that stops this short of another, as a share of their mean width, seems to touch it.
const UNSEEN_GAP: f32 = 0.2;

pub(crate) struct Anticipation {
    pub(crate) on: bool,
    /// The other peers' bodies that are drawn by it, each with the nearest own body and the gap.
    bodies: BTreeMap<ObjectId, Option<(ObjectId, f32)>>,
}

/// Measures along x from the own body's edge, so that a body that overlaps it has a negative gap.
struct Ruler<'a> {
    origin: Vec2,
    outwards: f32,
    touching: f32,
    config: &'a Config,
}

impl<'a> Ruler<'a> {
    fn new<S>(own: &Entity<S>, other: &Entity<S>, side: Side, config: &'a Config) -> Self {
        let [own, other] = [own, other].map(|body| body.seen.solid_rect(config.step));
        let touching = own.half.x + other.half.x;
        Self { origin: own.centre, outwards: -side.sign(), touching, config }
    }

    fn gap(&self, centre: Vec2) -> f32 {
        self.outwards * self.config.wrap.shortest(centre - self.origin).x - self.touching
    }
}

/// The best guess at the gap between an own body on `side` and another as they both are now.
///
/// The other goes no deeper than its newest state, as its owner stops it. And if the contact has
/// pushed the own body since that state, it has pushed the other as far.
pub(super) fn real_gap<S: Data>(
    objects: &Objects<S>,
    own: &Entity<S>,
    other: &Entity<S>,
    side: Side,
    pushed: f32,
    config: &Config,
) -> f32 {
    let (ruler, newest) = (Ruler::new(own, other, side, config), other.history.newest());
    let known_at = newest.tick.max(other.seen.confirmed_time.tick());
    let since = own.history.since(known_at);
    let past = since.map(|then| ruler.gap(config.step.float(then.frame.position)) + ruler.touching);
    let retreat = past.fold(0.0, f32::max);
    let known = ruler.gap(config.step.float(newest.frame.position)) + retreat.clamp(0.0, pushed);
    known.max(ruler.gap(objects.present_position(other)))
}

/// How far a step may go towards a body that has come nearer than the picture can yet show.
///
/// Stopping at once would be stopping at an invisible wall, and going on would have to be pushed
/// back later. So the step is slowed until the picture is about to touch.
pub(super) fn brake<S: Data>(
    objects: &Objects<S>,
    own: &Entity<S>,
    other: &Entity<S>,
    step: f32,
    config: &Config,
) -> f32 {
    let side = if step > 0.0 { Side::Left } else { Side::Right };
    let (ruler, way) = (Ruler::new(own, other, side, config), step.abs());
    let (drawn, present) = (ruler.gap(other.seen.drawn.position), objects.present_position(other));
    let slowed = (way * BRAKING).min(drawn - UNSEEN_GAP * ruler.touching).max(0.0);
    let room = ruler.gap(present).max(slowed);
    if drawn > 0.0 && room < way { room.copysign(step) } else { step }
}

impl Anticipation {
    pub(super) fn new(on: bool) -> Self {
        Self { on, bodies: BTreeMap::new() }
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.on && self.bodies.is_empty()
    }

    pub(super) fn includes(&self, body: ObjectId) -> bool {
        self.bodies.get(&body).is_some_and(Option::is_some)
    }

    pub(super) fn advance<S: Data>(
        &mut self,
        objects: &mut Objects<S>,
        rule: Rule,
        live: &BTreeMap<PairKey, LiveContact>,
        stacks: &Stacks,
        config: &Config,
    ) {
        self.bodies.values_mut().for_each(|nearest| *nearest = None);
        if self.on && rule.is_cure() {
            self.find(objects, config, |key| {
                !stacks.has(key) && live.get(&key).is_none_or(|live| live.pair.is_solid())
            });
        }
        self.bodies.retain(|&id, nearest| {
            let Some(other) = objects.get(id).filter(|other| other.can_be_shifted()) else {
                return false;
            };
            let own = nearest.and_then(|(own, _)| objects.get(own));
            let contact = own.and_then(|own| live.get(&PairKey { own: own.id, other: id }));
            let shift = shift(objects, own, other, contact, config);
            let stays = own.is_some() || shift != 0.0;
            objects.shift(id, stays.then_some(Vec2::X * shift));
            stays
        });
    }

    /// Pairs each body in range with the nearest own body that blocks it.
    fn find<S: Data>(
        &mut self,
        objects: &Objects<S>,
        config: &Config,
        blocks: impl Fn(PairKey) -> bool,
    ) {
        for own in objects.all_own().filter(|own| own.seen.confirmed.frame.shape.solid) {
            let rect = own.seen.solid_rect(config.step);
            let mut area = rect;
            area.half += RANGE * config.step.pixels(1.0);
            for other in objects.near(area).into_iter().filter_map(|id| objects.get(id)) {
                let key = PairKey { own: own.id, other: other.id };
                if other.can_be_shifted()
                    && !other.seen.rides
                    && can_collide(objects, own, other)
                    && blocks(key)
                {
                    let gap = config.wrap.distance(rect, other.seen.solid_rect(config.step));
                    let nearest = self.bodies.entry(other.id).or_default();
                    nearest.take_if(|&mut (_, nearest)| gap < nearest);
                    nearest.get_or_insert((own.id, gap));
                }
            }
        }
    }
}

/// How far to the right of its states a body is drawn in this tick.
fn shift<S: Data>(
    objects: &Objects<S>,
    own: Option<&Entity<S>>,
    other: &Entity<S>,
    contact: Option<&LiveContact>,
    config: &Config,
) -> f32 {
    let (seen, dt) = (&other.seen, config.rate.dt());
    let (was, step) = (seen.shift.map_or(0.0, |it| it.x), seen.unshifted.x - seen.was_unshifted.x);
    let speeds = [&seen.drawn.frame, &other.history.newest().frame]
        .map(|frame| config.step.for_speed().float(frame.velocity).x.abs() * dt);
    // A game that gives no velocity must not leave the picture behind, nor a body at rest.
    let least = (step.abs() / (1.0 + CATCH_UP / 2.0)).max(config.push_per_second() * dt);
    let speed = speeds[0].max(speeds[1]).max(least);
    let (ease, fastest) = (CATCH_UP * speed, (1.0 + CATCH_UP) * speed);
    let limit = |shift: f32| shift.clamp(was - step - fastest, was - step + fastest);
    let Some(own) = own else { return limit(was - was.clamp(-ease, ease)) };

    let [own_rect, rect] = [own, other].map(|body| body.seen.solid_rect(config.step));
    let apart = config.wrap.shortest(seen.previous - own_rect.centre);
    let side = contact.map_or(if apart.x > 0.0 { Side::Left } else { Side::Right }, |it| it.side);
    let ruler = Ruler::new(own, other, side, config);
    let (before, plain) = (ruler.gap(seen.previous), ruler.gap(seen.unshifted));
    let unchanged = plain + ruler.outwards * was;

    let present = ruler.gap(objects.present_position(other));
    let closes_in = present < plain && present < LEAD_IN * (plain - present);
    let mut gap = match closes_in {
        // One that has only just set off is not yet moving in the picture, and must start at once.
        true => present.clamp((before - fastest).min(unchanged), unchanged + ease),
        false => plain.clamp(unchanged - ease, unchanged + ease).min(before.max(plain)),
    };
    let height = config.wrap.shortest(rect.centre - own_rect.centre).y.abs();
    if height < own_rect.half.y + rect.half.y - config.step.0 {
        let pushed = contact.map_or(0.0, |contact| contact.total_push);
        let real = real_gap(objects, own, other, side, pushed, config);
        let stop = real.clamp(-resting_overlap(own_rect, rect), 0.0);
        let furthest = plain + LONGEST_HOLD * 2.0 * ruler.touching;
        gap = gap.max(stop.min(before.max(unchanged) + ease).min(furthest));
    }
    limit(ruler.outwards * (gap - plain))
}
