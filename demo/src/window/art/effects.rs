//! Beams, blasts, sparks and numbers.

use std::f32::consts::TAU;

use ggez::graphics::Color;
use glam::Vec2;

use super::palette::*;
use crate::brawl::arms::{PUNCH_REACH, SPLASH_RADIUS};
use crate::window::game::effects::{Flash, Kind};
use crate::window::sketch::{Align, Sketch, fade, mix};

/// Short streaks that fly outwards.
fn burst(sketch: &mut Sketch, centre: Vec2, count: u8, reach: f32, progress: f32, colour: Color) {
    for streak in (0..count).map(f32::from) {
        // The place sets the angle, so that no two bursts look the same.
        let way = Vec2::from_angle(centre.x + streak * TAU / f32::from(count));
        let tip = reach * progress.sqrt() * (0.8 + 0.2 * (streak * 2.1).sin());
        let tail = tip * (0.55 + 0.45 * progress);
        sketch.line(centre + way * tail, centre + way * tip, 1.0 + 2.0 * (1.0 - progress), colour);
    }
}

pub fn draw(sketch: &mut Sketch, &Flash { kind, at, progress }: &Flash) {
    let left = 1.0 - progress;
    let mut float = |text: String, colour| {
        let at = at - Vec2::Y * (30.0 + 26.0 * progress.sqrt());
        sketch.text(text.clone(), at + 1.0, 17.0, Align::Centre, fade(NIGHT, 3.0 * left));
        sketch.text(text, at, 17.0, Align::Centre, fade(colour, 3.0 * left));
    };
    match kind {
        Kind::Wound { damage, .. } => float(format!("-{}", damage.0), GOLD),
        Kind::Heal(health) => float(format!("+{}", health.0), GOOD),
        Kind::Denied(reason) => float(format!("{reason:?}"), MUTED),
        Kind::Beam { from } => {
            sketch.line(from, at, 9.0 * left + 1.0, fade(BEAM, 0.3 * left));
            sketch.line(from, at, 3.0 * left + 0.6, fade(mix(PAPER, BEAM, progress), 2.0 * left));
            sketch.glow(at, 20.0, fade(BEAM, 0.7 * left));
            burst(sketch, at, 6, 18.0, progress, fade(BEAM, left));
        }
        Kind::Swing { direction } => {
            let fist = at + direction * PUNCH_REACH * (3.0 * progress).min(1.0);
            sketch.line(at, fist, 12.0, fade(PAPER, 0.3 * left));
            sketch.disc(fist, 8.0, fade(ALARM, 2.0 * left));
        }
        Kind::Blast => {
            let radius = SPLASH_RADIUS * progress.powf(0.4);
            sketch.glow(at, SPLASH_RADIUS * 1.2, fade(FLAME, 0.6 * left * left));
            for (colour, size) in [(ALARM, 1.0), (FLAME, 0.8), (GOLD, 0.5)] {
                for puff in (0..7_u8).map(f32::from) {
                    let way = Vec2::from_angle(at.x + puff * TAU / 7.0)
                        * (0.5 + 0.1 * (puff * 2.6).sin());
                    sketch.disc(at + way * radius * size, 21.0 * size * left, colour);
                }
            }
            sketch.disc(at, 20.0 * left * left, PAPER);
            sketch.ring(at, radius, 3.0 * left, fade(PAPER, 0.7 * left));
            burst(sketch, at, 9, SPLASH_RADIUS * 1.15, progress, fade(GOLD, left));
        }
        Kind::Spark => burst(sketch, at, 7, 22.0, progress, fade(PAPER, 2.0 * left)),
        Kind::Rewind { .. } => {}
    }
}
