//! The sky and the level.

use glam::{Affine2, Vec2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::palette::*;
use crate::brawl::arena::{FLOOR, LEDGE_THICKNESS, LEDGES, Ledge, SIZE, WALL};
use crate::window::sketch::{Sketch, fade, mix};

/// A dusk from `top` down to the `horizon`. `time` is in seconds.
pub fn sky(sketch: &mut Sketch, top: f32, horizon: f32, time: f32) {
    let at = |share: f32| top + (horizon - top) * share;
    for (shades, stops) in SKY.windows(2).zip([0.0, 0.4, 0.72, 1.0].windows(2)) {
        sketch.gradient([0.0, at(stops[0])], [SIZE.x, at(stops[1])], shades[0], shades[1]);
    }
    // The same seed in every frame keeps the stars in place.
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..46 {
        let [x, height, phase]: [f32; 3] = random.r#gen();
        let twinkle = 0.6 + 0.4 * (time * 1.7 + phase * 40.0).sin();
        let colour = fade(PAPER, twinkle * (1.0 - height) * 0.8);
        sketch.disc([x * SIZE.x, at(height * 0.62)], 0.6 + phase * 0.7, colour);
    }
}

fn hills(sketch: &mut Sketch) {
    for [x, width, height] in
        [[40.0, 150.0, 128.0], [215.0, 130.0, 92.0], [400.0, 160.0, 140.0], [590.0, 130.0, 104.0]]
    {
        let peak = [x, FLOOR - height];
        sketch.triangle([[x - width, FLOOR + 2.0], peak, [x + width, FLOOR + 2.0]], FAR_HILLS);
        let shade = mix(FAR_HILLS, NEAR_HILLS, 0.3);
        sketch.triangle([[x - width, FLOOR + 2.0], peak, [x - width / 5.0, FLOOR + 2.0]], shade);
    }
    for [x, width, height] in [[70.0, 150.0, 46.0], [300.0, 130.0, 30.0], [560.0, 170.0, 52.0]] {
        let mound = Affine2::from_scale_angle_translation(
            Vec2::new(width / height, 1.0),
            0.0,
            Vec2::new(x, FLOOR + 4.0),
        );
        sketch.within(mound, |sketch| sketch.disc(Vec2::ZERO, height, NEAR_HILLS));
    }
    for [x, height] in
        [[44.0, 70.0], [70.0, 84.0], [252.0, 52.0], [372.0, 48.0], [574.0, 88.0], [600.0, 72.0]]
    {
        for (tip, spread) in [(0.0, 9.0), (11.0, 13.0), (23.0, 16.0)] {
            let y = FLOOR - height + tip;
            sketch.triangle([[x - spread, y + 22.0], [x, y], [x + spread, y + 22.0]], NEAR_HILLS);
        }
    }
}

fn ledge(sketch: &mut Sketch, Ledge { left, right, top }: Ledge) {
    let (middle, width) = ((left + right) / 2.0, right - left);
    sketch.slab(
        [middle, top + LEDGE_THICKNESS / 2.0 + 1.0],
        [width, LEDGE_THICKNESS + 2.0],
        6.0,
        STONE,
    );
    for step in 0..(width / 16.0) as u16 {
        let x = left + 9.0 + 16.0 * f32::from(step);
        sketch.disc([x, top + 5.0], 2.5 + f32::from(step % 3) * 0.7, TURF_SHADE);
    }
    sketch.slab([middle, top + 2.5], [width + 2.0, 5.0], 2.5, TURF);
}

/// The ground, from `top` down to `bottom`.
pub fn ground(sketch: &mut Sketch, top: f32, bottom: f32) {
    sketch.gradient([0.0, top], [SIZE.x, bottom], mix(STONE, NIGHT, 0.4), NIGHT);
    sketch.gradient([0.0, top], [SIZE.x, top + 6.0], TURF_SHADE, TURF_SHADE);
    sketch.gradient([0.0, top], [SIZE.x, top + 4.0], TURF, TURF);
}

/// All of the arena but its ground.
pub fn arena(sketch: &mut Sketch, time: f32) {
    sky(sketch, 0.0, FLOOR, time);
    let moon = Vec2::new(520.0, 112.0);
    sketch.glow(moon, 74.0, fade(PAPER, 0.07));
    sketch.disc(moon, 25.0, mix(PAPER, MUTED, 0.25));
    for (offset, radius) in [([-8.0, -6.0], 5.0), ([9.0, 6.0], 6.5), ([-5.0, 12.0], 3.0)] {
        sketch.disc(moon + Vec2::from(offset), radius, mix(PAPER, MUTED, 0.55));
    }
    hills(sketch);
    LEDGES.into_iter().for_each(|each| ledge(sketch, each));
    for left in [0.0, SIZE.x - WALL] {
        sketch.gradient([left, 0.0], [left + WALL, FLOOR], NIGHT, NIGHT);
        for course in 0..(FLOOR / 21.0) as u16 {
            let centre = [left + WALL / 2.0, 10.5 + 21.0 * f32::from(course)];
            sketch.slab(
                centre,
                [WALL - 1.0, 19.5],
                2.0,
                mix(STONE, CAP, f32::from(course % 3) * 0.2),
            );
        }
    }
}
