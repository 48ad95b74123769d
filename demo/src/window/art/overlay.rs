//! The two overlays that show what the library is doing.

use ggez::graphics::Color;
use glam::Vec2;
use jostle::{Contact, ObjectId, Side};

use super::palette::*;
use crate::brawl::arena;
use crate::brawl::pose::HEAD;
use crate::brawl::state::Contestant;
use crate::slide::outcome::cause_name;
use crate::units::{BODY, Millis};
use crate::window::game::effects::Kind;
use crate::window::game::snapshot::Snapshot;
use crate::window::game::world::World;
use crate::window::sketch::{Align, Sketch, fade, text_width};

const TEXT: f32 = 12.5;
const LINE: f32 = 14.0;
/// In milliseconds. A shorter wait in a queue cannot be told from jitter.
const NOTABLE_QUEUE: u128 = 20;
const CORNER: Vec2 = Vec2::new(17.0, 33.0);

fn side_name(side: Option<Side>) -> &'static str {
    match side {
        Some(Side::Left) => "left",
        Some(Side::Right) => "right",
        None => "?",
    }
}

fn contact_colour(contact: &Contact) -> Color {
    if contact.suspended.is_some() { ALARM } else { GOOD }
}

/// Each link's measurements, and each contact's sides and state.
pub fn network(sketch: &mut Sketch, snapshot: &Snapshot) {
    let world = &snapshot.world;
    let contestant = |id: ObjectId| world.object(id)?.contestant();
    let name = |id| contestant(id).map_or("?".into(), |who| snapshot.name(who));
    let mut lines = Vec::new();
    for link in &snapshot.links {
        let who = Contestant::first_of(link.peer);
        let (costume, stats) = (world.cast.costume(who), link.latest.stats);
        let state = match stats.forwarded_by {
            _ if stats.stalled => " stalled",
            Some(_) => " forwarded",
            None => "",
        };
        let queue = match stats.queue_delay.as_millis() {
            ..NOTABLE_QUEUE => String::new(),
            delay => format!(" queue {delay} ms"),
        };
        let text = format!(
            "{:5} {:3.0} ms ±{:<2.0} loss {:2.0}%  ↑{:.1} ↓{:.1} kB/s{queue}{state}",
            snapshot.name(who),
            Millis::from(stats.round_trip).0,
            Millis::from(stats.jitter).0,
            stats.loss * 100.0,
            link.latest.rate.sent / 1000.0,
            link.latest.rate.received / 1000.0,
        );
        lines.push((text, costume.colour()));
    }
    for contact in &snapshot.contacts {
        let state = contact
            .suspended
            .map_or("solid".into(), |why| format!("suspended ({})", cause_name(why)));
        let (own, theirs) = (side_name(Some(contact.side)), side_name(contact.their_side));
        let text =
            format!("{} {own}, {} {theirs}: {state}", name(contact.own), name(contact.other));
        lines.push((text, contact_colour(contact)));
        side_arrow(sketch, world, contact.own, Some(contact.side), contact_colour(contact));
        side_arrow(sketch, world, contact.other, contact.their_side, contact_colour(contact));
    }

    let Some(width) = lines.iter().map(|(text, _)| text_width(text, TEXT)).reduce(f32::max) else {
        return;
    };
    let size = Vec2::new(width + 14.0, lines.len() as f32 * LINE + 6.0);
    sketch.slab(CORNER + size / 2.0, size, 6.0, fade(NIGHT, 0.85));
    for ((text, colour), row) in lines.into_iter().zip(0_u16..) {
        sketch.text(
            text,
            CORNER + Vec2::new(7.0, 10.0 + f32::from(row) * LINE),
            TEXT,
            Align::Left,
            colour,
        );
    }
}

/// Points from a body to the side that its owner keeps it to. Two the same way are a clash.
fn side_arrow(sketch: &mut Sketch, world: &World, id: ObjectId, side: Option<Side>, colour: Color) {
    let Some((object, side)) = world.object(id).zip(side) else { return };
    let [x, y] = (object.centre + Vec2::X * side.sign() * (BODY.x / 2.0 + 5.0)).into();
    sketch.triangle([[x, y - 7.0], [x + side.sign() * 9.0, y], [x, y + 7.0]], colour);
}

/// Hitboxes, where own ones were rewound to, and how far other peers' shots were advanced.
pub fn combat(sketch: &mut Sketch, world: &World) {
    for &(part, rect) in world.objects.iter().flat_map(|object| &object.hitboxes) {
        sketch.outline(rect, if part == HEAD { GOLD } else { GOOD });
    }
    for projectile in
        world.projectiles.iter().filter(|m| !m.stuck && m.origin.distance(m.first_seen) > 20.0)
    {
        sketch.line(projectile.origin, projectile.first_seen, 1.5, fade(BEAM, 0.8));
        sketch.ring(projectile.origin, 3.0, 1.5, BEAM);
        sketch.disc(projectile.first_seen, 3.0, BEAM);
        let middle = projectile.origin.midpoint(projectile.first_seen) - Vec2::Y * 10.0;
        sketch.text("catch-up", middle, TEXT, Align::Centre, BEAM);
    }
    // Only the newest is drawn, since in a close fight they would cover each other.
    let rewind = world.effects.iter().rev().find_map(|effect| match effect.kind {
        Kind::Rewind { hitbox, age } => {
            Some((hitbox, age, (4.0 * (1.0 - effect.progress)).min(1.0)))
        }
        _ => None,
    });
    if let Some((hitbox, age, opacity)) = rewind {
        sketch.slab(hitbox.centre(), hitbox.size(), 0.0, fade(ALARM, 0.3 * opacity));
        sketch.outline(hitbox, fade(ALARM, opacity));
        let text = format!("rewound {} ms", age.as_millis());
        let margin = arena::WALL + text_width(&text, TEXT) / 2.0;
        let at = [hitbox.centre()[0].clamp(margin, arena::SIZE.x - margin), hitbox.min()[1] - 9.0];
        sketch.text(text, at, TEXT, Align::Centre, fade(PAPER, opacity));
    }
}
