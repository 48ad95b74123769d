//! A replay's timeline, and what it shows of a denied hit.

use std::ops::Range;

use ggez::graphics::Color;
use glam::Vec2;
use jostle::MatchTime;

use super::hud::banner;
use super::palette::*;
use crate::brawl::arena::FLOOR;
use crate::replay::denial::DeniedHit;
use crate::replay::reel::{Mark, MarkKind};
use crate::window::sketch::{Align, Sketch, fade};

const TEXT: f32 = 12.5;
const ROW: f32 = 14.0;
const LABELS: f32 = 92.0;
const MARGIN: f32 = 12.0;
pub const HEIGHT: f32 = ROW * MarkKind::ALL.len() as f32 + 8.0;

fn style(kind: MarkKind) -> (&'static str, Color) {
    match kind {
        MarkKind::Hit => ("hits", GOLD),
        MarkKind::Denial => ("denied", ALARM),
        MarkKind::Suspension => ("suspended", BEAM),
    }
}

/// Draws a row for each kind of mark, from the origin down.
pub fn draw(
    sketch: &mut Sketch,
    width: f32,
    span: &Range<MatchTime>,
    now: MatchTime,
    marks: &[Mark],
) {
    let x = |time: MatchTime| {
        let share = (time - span.start) / (span.end - span.start);
        (LABELS + share as f32 * (width - LABELS - MARGIN)).round()
    };
    for (kind, row) in MarkKind::ALL.into_iter().zip(0_u8..) {
        let ((name, colour), y) = (style(kind), 4.0 + ROW * (f32::from(row) + 0.5));
        sketch.text(name, [MARGIN, y], TEXT, Align::Left, colour);
        sketch.line([LABELS, y], [width - MARGIN, y], 1.0, CAP);
        let marks = marks.iter().filter(|mark| mark.kind == kind);
        let mut places = Vec::from_iter(marks.map(|mark| x(mark.tick.into())));
        places.dedup();
        for x in places {
            sketch.gradient([x - 1.0, y - 5.0], [x + 1.0, y + 5.0], colour, colour);
        }
    }
    sketch.line([x(now), 2.0], [x(now), HEIGHT - 2.0], 2.0, PAPER);
}

/// Marks the hit in an arena.
pub fn denied_hit(sketch: &mut Sketch, hit: &DeniedHit) {
    let seen = hit.claim.seen_at;
    sketch.outline(seen, GOLD);
    sketch.ring(hit.claim.point, 5.0, 2.0, PAPER);
    if let Some(real) = hit.really_at {
        sketch.slab(real.centre(), real.size(), 0.0, fade(ALARM, 0.25));
        sketch.outline(real, ALARM);
        sketch.line(seen.centre(), real.centre(), 1.0, fade(PAPER, 0.6));
    }
    banner(sketch, &format!("{} did not count:", hit.attack), 70.0);
    let reason = hit.reason.to_string();
    banner(sketch, reason.split(':').next().unwrap_or_default(), 96.0);
    let key = Vec2::new(MARGIN, FLOOR + 46.0);
    let width = sketch.text("□ as the shooter saw it", key, TEXT, Align::Left, GOLD);
    let beside = key + Vec2::X * (width + 2.0 * MARGIN);
    sketch.text("■ where it was in that tick", beside, TEXT, Align::Left, ALARM);
}
