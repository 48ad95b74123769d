//! Beams, blasts, sparks and numbers.

use std::f32::consts::TAU;

use ggez::graphics::Color;
use glam::Vec2;

use super::palette::*;
use crate::brawl::weapons::{PUNCH_REACH, SPLASH_RADIUS};
use crate::window::game::effects::{DrawnEffect, Kind};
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

/// A ball of fire that cools to smoke from the outside in.
fn blast(sketch: &mut Sketch, centre: Vec2, progress: f32) {
    let (radius, left) = (SPLASH_RADIUS * progress.powf(0.35), 1.0 - progress);
    sketch.glow(centre, SPLASH_RADIUS * 1.3, fade(FLAME, 0.6 * left * left));
    let shells = [(mix(ALARM, CAP, progress), 1.0), (FLAME, left.sqrt() * 0.8), (GOLD, left * 0.6)];
    for (colour, size) in shells {
        for puff in (0..9_u8).map(f32::from) {
            let uneven = (centre.x + puff * 2.6).sin();
            let way = Vec2::from_angle(centre.x + puff * 2.4) * (puff / 9.0).sqrt() * 0.6;
            let at = centre + way * radius * size - Vec2::Y * 14.0 * progress;
            sketch.disc(at, (19.0 + 5.0 * uneven) * size * left.sqrt(), colour);
        }
    }
    sketch.disc(centre, 22.0 * left.powi(4), PAPER);
    sketch.ring(centre, radius, 2.5, fade(PAPER, 0.6 * left.powi(3)));
    burst(sketch, centre, 9, SPLASH_RADIUS * 1.15, progress, fade(GOLD, left));
}

pub fn draw(sketch: &mut Sketch, &DrawnEffect { kind, at, progress }: &DrawnEffect) {
    let left = 1.0 - progress;
    let mut float = |text: String, colour| {
        let at = at - Vec2::Y * (56.0 + 26.0 * progress.sqrt());
        sketch.text(text.clone(), at + 1.0, 17.0, Align::Centre, fade(NIGHT, 3.0 * left));
        sketch.text(text, at, 17.0, Align::Centre, fade(colour, 3.0 * left));
    };
    match kind {
        Kind::Wound { damage, .. } => float(format!("-{}", damage.0), GOLD),
        Kind::Heal(health) => float(format!("+{}", health.0), GOOD),
        Kind::Word(word) => float(word.into(), BEAM),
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
        Kind::Blast => blast(sketch, at, progress),
        Kind::Spark => burst(sketch, at, 7, 22.0, progress, fade(PAPER, 2.0 * left)),
        Kind::Rewind { .. } => {}
    }
}
