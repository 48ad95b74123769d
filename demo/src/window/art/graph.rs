//! The last ten seconds of each link, as part of the network overlay.

use glam::Vec2;

use super::costume::Cast;
use super::palette::*;
use crate::brawl::arena;
use crate::brawl::state::Contestant;
use crate::measure::traffic::{Figure, Link, Reading};
use crate::units::TICK_RATE;
use crate::window::sketch::{Align, Sketch, fade};

/// How far back it reaches.
pub const TICKS: i64 = 10 * TICK_RATE;
const TEXT: f32 = 11.0;
/// One figure's curves, and those with the caption above them.
const CURVES: Vec2 = Vec2::new(116.0, 14.0);
const ROW: f32 = 29.0;
const MARGIN: f32 = 6.0;
const CORNER: Vec2 = Vec2::new(arena::SIZE.x - 17.0 - CURVES.x - MARGIN, 33.0 + MARGIN);

pub fn draw(sketch: &mut Sketch, links: &[Link], cast: &Cast) {
    let readings = || links.iter().flat_map(|link| &link.readings);
    let Some(now) = readings().map(|reading| reading.tick).max() else { return };
    let size = Vec2::new(CURVES.x, ROW * Figure::ALL.len() as f32 - 2.0);
    sketch.slab(CORNER + size / 2.0, size + 2.0 * MARGIN, 6.0, fade(NIGHT, 0.96));
    for (figure, row) in Figure::ALL.into_iter().zip(0_u8..) {
        let (corner, top) = (CORNER + Vec2::Y * ROW * f32::from(row), figure.top(readings()));
        let caption = corner + Vec2::Y * 4.0;
        sketch.text(figure.name(), caption, TEXT, Align::Left, MUTED);
        let scale = format!("0-{top} {}", figure.unit());
        sketch.text(scale, caption + Vec2::X * CURVES.x, TEXT, Align::Right, fade(MUTED, 0.7));

        let origin = corner + Vec2::new(CURVES.x, ROW - 4.0);
        sketch.line(origin - Vec2::X * CURVES.x, origin, 1.0, CAP);
        let point = |reading: &Reading| {
            let age = ((now - reading.tick) as f32 / TICKS as f32).min(1.0);
            origin - CURVES * Vec2::new(age, figure.of(reading) / top)
        };
        for link in links {
            let colour = cast.costume(Contestant::first_of(link.peer)).colour();
            for (from, to) in link.readings.iter().zip(link.readings.iter().skip(1)) {
                sketch.line(point(from), point(to), 1.3, colour);
            }
        }
    }
}
