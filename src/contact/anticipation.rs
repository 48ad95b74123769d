//! Draws a body that is closing in on an own one where it is now, so that both owners stop at the
//! same place. Contacts and shots then meet it where it is drawn.
//!
//! Only the sideways position is brought forward. It is never carried through the own body, since
//! its owner will stop it there too. Neither is a body that a predicted reaction moves, nor one that
//! glides onto a platform or onto the own body's head: it is held beside the own body instead.

use std::collections::BTreeMap;

use glam::Vec2;

use super::gap::{Ruler, real_gap};
use super::ground::Ground;
use super::live::{LiveContact, PairKey, can_touch};
use super::push::resting_overlap;
use super::stack::Stacks;
use crate::config::{Config, Rule};
use crate::object::{Entity, Objects};
use crate::values::{ObjectId, Rect, Side};

/// How far away, in default pixels, a body may be anticipated: sideways, and up or down.
const RANGE: Vec2 = Vec2::new(512.0, 64.0);
/// The picture catches up, and falls back, by this share of the body's speed.
const CATCH_UP: f32 = 0.5;
/// Catching up takes twice the lag, in which two equally fast bodies close four times the way that
/// one of them is drawn behind. It starts a little before that.
const LEAD_IN: f32 = 5.0;
/// The furthest that a body is held back from where its states put it, in both bodies' widths.
/// Half of this lets more bodies through each other in a crowded brawl.
const LONGEST_HOLD: f32 = 2.0;
/// A reaction can leave behind a lead that would take many seconds to close at a walk. What it has
/// beyond this, in default pixels, counts as a speed of that much in `HURRY_TIME` seconds.
const LONG_LEAD: f32 = 128.0;
const HURRY_TIME: f32 = 0.1;
/// A rider this many position steps deep in its platform is still on top, as both are rounded.
const SEAT_ROUNDING: f32 = 4.0;

pub(crate) struct Anticipation {
    pub(crate) on: bool,
    /// The other peers' bodies that are drawn by it, each with the nearest own body and the gap.
    bodies: BTreeMap<ObjectId, Option<(ObjectId, f32)>>,
    /// The own bodies that the game has collided in this tick. Nothing stops any other, so nothing
    /// is anticipated for it.
    movers: Vec<ObjectId>,
}

impl Anticipation {
    pub(super) fn new(on: bool) -> Self {
        Self { on, bodies: BTreeMap::new(), movers: Vec::new() }
    }

    pub(super) fn note_mover(&mut self, own: ObjectId) {
        if let Err(index) = self.movers.binary_search(&own) {
            self.movers.insert(index, own);
        }
    }

    pub(super) fn includes(&self, body: ObjectId) -> bool {
        self.bodies.get(&body).is_some_and(Option::is_some)
    }

    pub(super) fn advance(
        &mut self,
        objects: &mut Objects,
        rule: Rule,
        live: &BTreeMap<PairKey, LiveContact>,
        stacks: &Stacks,
        config: &Config,
    ) {
        self.bodies.values_mut().for_each(|nearest| *nearest = None);
        if self.on && rule.is_cure() {
            self.find(objects, config, |key| {
                live.get(&key).is_none_or(|live| live.pair.is_solid()) && !stacks.is_suspended(key)
            });
        }
        self.movers.clear();
        self.bodies.retain(|&id, nearest| {
            // The lead, the brake and the push all ask where the body is now, so it is guessed once.
            let goes_by_its_states = |body: &Entity| !body.seen.reacting && !body.is_on_platform();
            if nearest.is_some() && objects.get(id).is_some_and(goes_by_its_states) {
                objects.forecast(id);
            }
            let Some(other) = objects.get(id).filter(|other| !other.is_own()) else {
                return false;
            };
            let own = nearest.and_then(|(own, _)| objects.get(own));
            let contact = own.and_then(|own| live.get(&PairKey { own: own.id, other: id }));
            if other.seen.reacting {
                let Some(own) = own else { return false };
                let lead = held_reaction(objects, own, other, contact, config);
                objects.set_lead(id, Some(lead));
                return true;
            }
            let lead = lead(objects, own, other, contact, config);
            let stays = own.is_some() || lead != 0.0;
            objects.set_lead(id, stays.then_some(Vec2::X * lead));
            stays
        });
    }

    /// Pairs each body in range with the nearest own body that blocks it.
    fn find(&mut self, objects: &Objects, config: &Config, blocks: impl Fn(PairKey) -> bool) {
        let movers = self.movers.iter().filter_map(|&id| objects.get_own(id).ok());
        for own in movers.filter(|own| own.seen.confirmed.snapshot.shape.solid) {
            let rect = own.seen.solid_rect(config.step);
            let mut area = rect;
            area.half += RANGE * config.step.pixels(1.0);
            for other in objects.near(area).into_iter().filter_map(|id| objects.get(id)) {
                let key = PairKey { own: own.id, other: other.id };
                if !other.is_own() && keeps_out(objects, own, other, config) && blocks(key) {
                    let gap = config.wrap.distance(rect, other.seen.solid_rect(config.step));
                    let nearest = self.bodies.entry(other.id).or_default();
                    nearest.take_if(|&mut (_, nearest)| gap < nearest);
                    nearest.get_or_insert((own.id, gap));
                }
            }
        }
    }
}

/// Whether the own body keeps the other's picture out of itself. One that rides on top of it is kept
/// out on its way up there, but a passenger or a held body belongs where its owner has put it.
fn keeps_out(objects: &Objects, own: &Entity, other: &Entity, config: &Config) -> bool {
    if objects.rides_on(own, other.id) || other.seen.led_by.is_some() {
        return false;
    }
    let seat = other.seen.confirmed.snapshot.rect(other.seen.confirmed.position, config.step);
    let own_rect = own.seen.solid_rect(config.step).grown(-SEAT_ROUNDING * config.step.0);
    let is_passenger = objects.rides_on(other, own.id) && share_height(own_rect, seat, config);
    !is_passenger && can_touch(objects, own, other)
}

/// The side of the other body that the own one keeps to.
fn side_of(own: &Entity, other: &Entity, contact: Option<&LiveContact>, config: &Config) -> Side {
    let apart = config.wrap.shortest(other.seen.previous - own.seen.solid_rect(config.step).centre);
    let drawn = if apart.x > 0.0 { Side::Left } else { Side::Right };
    contact.map_or(drawn, |contact| contact.side)
}

fn share_height(own: Rect, other: Rect, config: &Config) -> bool {
    let apart = config.wrap.shortest(other.centre - own.centre).y.abs();
    apart < own.half.y + other.half.y - config.step.0
}

/// The lead of a predicted reaction, which goes no deeper into the own body than it can rest.
fn held_reaction(
    objects: &Objects,
    own: &Entity,
    other: &Entity,
    contact: Option<&LiveContact>,
    config: &Config,
) -> Vec2 {
    let lead = other.seen.lead.unwrap_or_default();
    let ground = Ground::of(objects, own, other);
    let own_rect = ground.own_rect(own, config.step);
    let rect = other.seen.solid_rect(config.step);
    if !share_height(own_rect, rect, config) {
        return lead;
    }
    let ruler = Ruler::new(own, other, ground, side_of(own, other, contact, config), config);
    if other.seen.is_overdue && ruler.is_past(other.seen.before_lead) {
        return lead;
    }
    // No contact stops the own body if the other's states stand on it, so the picture gives way.
    let own_step = ground.stride(own, &own.history.newest().snapshot, config).x.abs();
    let gives_way = own_step.max(config.push_per_second() * config.rate.dt());
    let before = ruler.gap(other.seen.previous + ground.step());
    let stop = (before + gives_way).min(-resting_overlap(own_rect, rect));
    let excess = (stop - ruler.gap(other.seen.drawn.position)).max(0.0);
    lead + Vec2::X * ruler.outwards * excess
}

/// How far to the right of its states a body is drawn in this tick.
fn lead(
    objects: &Objects,
    own: Option<&Entity>,
    other: &Entity,
    contact: Option<&LiveContact>,
    config: &Config,
) -> f32 {
    let seen = &other.seen;
    let dt = config.rate.dt();
    let was = seen.lead.map_or(0.0, |it| it.x);
    let ground = match own {
        Some(own) => Ground::of(objects, own, other),
        None => Ground::under(objects, other),
    };
    let step = seen.before_lead.x - seen.previous_before_lead.x - ground.step().x;
    let speeds = [&seen.drawn.snapshot, &other.history.newest().snapshot]
        .map(|snapshot| ground.stride(other, snapshot, config).x.abs());
    // A game that gives no velocity must not leave the picture behind, nor a body at rest.
    let least = (step.abs() / (1.0 + CATCH_UP / 2.0)).max(config.push_per_second() * dt);
    let hurry = (was.abs() - config.step.pixels(LONG_LEAD)) * dt / HURRY_TIME;
    let speed = speeds[0].max(speeds[1]).max(least).max(hurry);
    let ease = CATCH_UP * speed;
    let fastest =
        ((1.0 + CATCH_UP) * speed).min(seen.longest_step(config).x + ground.step().x.abs());
    let limit = |lead: f32| lead.clamp(was - step - fastest, was - step + fastest);
    let Some(own) = own else { return limit(was - was.clamp(-ease, ease)) };

    let own_rect = ground.own_rect(own, config.step);
    let rect = seen.solid_rect(config.step);
    let side = side_of(own, other, contact, config);
    let ruler = Ruler::new(own, other, ground, side, config);
    let before = ruler.gap(seen.previous + ground.step());
    let plain = ruler.gap(seen.before_lead);
    let unchanged = plain + ruler.outwards * was;

    let present = ruler.gap(ground.present(objects, other, config));
    let closes_in = present < plain && present < LEAD_IN * (plain - present);
    let mut gap = match closes_in {
        // One that has only just set off is not yet moving in the picture, and must start at once.
        true => present.clamp((before - fastest).min(unchanged), unchanged + ease),
        false => plain.clamp(unchanged - ease, unchanged + ease).min(before.max(plain)),
    };
    // One that has come to a stop on the far side has got past, and its picture must follow.
    let has_got_past = speeds == [0.0; 2] && ruler.is_past(seen.before_lead);
    if has_got_past {
        gap = plain.max(unchanged - ease);
    } else if share_height(own_rect, rect, config) {
        let real = real_gap(objects, own, other, ground, side, contact, config);
        let stop = real.clamp(-resting_overlap(own_rect, rect), 0.0);
        let furthest = plain + LONGEST_HOLD * 2.0 * ruler.touching;
        gap = gap.max(stop.min(before.max(unchanged) + ease).min(furthest));
    }
    limit(ruler.outwards * (gap - plain))
}
