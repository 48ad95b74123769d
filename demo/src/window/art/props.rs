//! Weapons, shots, the lift, the creep, the ball, the blocks and the health pack. Times are in seconds.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2};
use jostle::Side;

use super::palette::*;
use crate::brawl::weapons::WeaponKind;
use crate::brawl::{ball, blocks, lift, pickup};
use crate::window::game::world::{DrawnBlock, DrawnProjectile};
use crate::window::sketch::{Sketch, fade, mix};

/// A weapon in the hand, around the origin and pointing right.
pub fn held(sketch: &mut Sketch, weapon: WeaponKind) {
    match weapon {
        WeaponKind::Punch | WeaponKind::Grab | WeaponKind::Kick | WeaponKind::Bite => {
            sketch.slab([4.0, 0.0], [16.0, 14.0], 7.0, NIGHT);
            sketch.slab([4.0, 0.0], [13.0, 11.0], 5.5, ALARM);
            sketch.disc([6.0, -2.0], 1.6, PAPER);
        }
        WeaponKind::Laser => {
            sketch.slab([3.0, -1.0], [21.0, 9.0], 4.0, NIGHT);
            sketch.slab([2.0, -1.0], [16.0, 6.0], 3.0, STEEL);
            sketch.disc([12.0, -1.0], 3.0, BEAM);
        }
        WeaponKind::Rocket => {
            sketch.slab([1.0, -1.0], [27.0, 12.0], 3.0, NIGHT);
            sketch.slab([1.0, -1.0], [24.0, 9.0], 2.0, mix(STEEL, CAP, 0.45));
            sketch.slab([11.0, -1.0], [4.0, 11.0], 1.5, FLAME);
        }
        WeaponKind::Grenade => grenade(sketch, Vec2::new(3.0, -1.0), GOLD),
        WeaponKind::Arrow => {
            let bow = [[2.0, -12.0], [7.0, -5.0], [7.0, 3.0], [2.0, 10.0]];
            sketch.line(bow[0], bow[3], 1.0, PAPER);
            bow.windows(2).for_each(|limb| sketch.line(limb[0], limb[1], 2.8, GOLD));
        }
    }
}

fn grenade(sketch: &mut Sketch, centre: Vec2, fuse: ggez::graphics::Color) {
    sketch.disc(centre, 7.0, NIGHT);
    sketch.disc(centre, 5.5, TURF_SHADE);
    sketch.disc(centre - 1.6, 1.8, TURF);
    sketch.disc(centre + Vec2::new(3.0, -6.0), 2.2, fuse);
}

pub fn projectile(sketch: &mut Sketch, projectile: &DrawnProjectile, time: f32) {
    let heading = if projectile.weapon == WeaponKind::Grenade {
        projectile.at.x / 8.0
    } else {
        projectile.velocity.to_angle()
    };
    sketch.within(
        Affine2::from_angle_translation(heading, projectile.at),
        |sketch| match projectile.weapon {
            WeaponKind::Rocket => {
                let flown = projectile.at.distance(projectile.origin);
                for puff in (1..7_u8).map(f32::from).filter(|puff| 12.0 + puff * 9.0 < flown) {
                    let centre = [-12.0 - puff * 9.0, (puff * 2.4 + time * 20.0).sin() * 1.5];
                    sketch.disc(centre, 2.5 + puff * 0.6, fade(MUTED, 0.42 - puff * 0.06));
                }
                sketch.glow([-11.0, 0.0], 17.0, fade(FLAME, 0.5));
                sketch.triangle(
                    [[-7.0, -3.5], [-20.0 - 3.0 * (time * 50.0).sin(), 0.0], [-7.0, 3.5]],
                    GOLD,
                );
                sketch.triangle([[-10.0, -7.0], [1.0, 0.0], [-10.0, 7.0]], ALARM);
                sketch.slab([-1.0, 0.0], [15.0, 7.5], 2.0, PAPER);
                sketch.triangle([[5.0, -4.2], [13.0, 0.0], [5.0, 4.2]], ALARM);
            }
            WeaponKind::Grenade => {
                let fuse = if (time * 8.0).fract() < 0.5 { ALARM } else { GOLD };
                sketch.glow(Vec2::ZERO, 15.0, fade(fuse, 0.35));
                grenade(sketch, Vec2::ZERO, fuse);
            }
            _ => {
                sketch.line([-20.0, 0.0], [0.0, 0.0], 1.8, GOLD);
                sketch.triangle([[-2.0, -3.2], [5.0, 0.0], [-2.0, 3.2]], PAPER);
                [-3.0, 3.0]
                    .into_iter()
                    .for_each(|y| sketch.line([-17.0, 0.0], [-22.0, y], 2.0, ALARM));
            }
        },
    );
}

pub fn lift(sketch: &mut Sketch, centre: Vec2, time: f32) {
    for x in [-30.0, 30.0] {
        let jet = centre + Vec2::new(x, 9.0);
        sketch.glow(jet + Vec2::Y * 5.0, 14.0 + 2.0 * (time * 17.0 + x).sin(), fade(BEAM, 0.45));
        sketch.slab(jet - Vec2::Y * 2.0, [14.0, 7.0], 3.0, CAP);
    }
    sketch.slab(centre, lift::SIZE, 5.0, mix(STEEL, CAP, 0.6));
    sketch.slab(centre - Vec2::Y * 4.0, [lift::SIZE.x, 4.0], 2.0, STEEL);
    for x in [-36.0, -18.0, 0.0, 18.0, 36.0] {
        sketch.disc(centre + Vec2::new(x, 2.0), 1.6, GOLD);
    }
}

pub fn creep(
    sketch: &mut Sketch,
    centre: Vec2,
    facing: Side,
    hurt: bool,
    winds_up: bool,
    time: f32,
) {
    // It rears up and turns red before it bites.
    let wobble = if winds_up { -0.25 } else { 0.07 * (time * 7.0).sin() };
    let scale = Vec2::new(facing.sign() * (1.0 + wobble), 1.0 - wobble);
    let space = Affine2::from_scale_angle_translation(scale, 0.0, centre + Vec2::Y * 10.0);
    sketch.within(space, |sketch| {
        let colour = match (hurt, winds_up) {
            (true, _) => PAPER,
            (false, true) => ALARM,
            (false, false) => CREEP,
        };
        for x in [-9.0, -2.0, 5.0] {
            sketch.triangle(
                [[x - 4.5, -16.0], [x - 2.0, -26.0], [x + 4.5, -17.0]],
                mix(colour, NIGHT, 0.35),
            );
        }
        sketch.slab([0.0, -10.0], [30.0, 21.0], 10.0, NIGHT);
        sketch.slab([0.0, -10.0], [27.0, 18.0], 8.5, colour);
        sketch.disc([5.0, -13.0], 4.2, PAPER);
        sketch.disc([6.4, -13.0], 2.0, NIGHT);
        sketch.line([1.0, -6.0], [12.0, -6.5], 1.6, NIGHT);
        [4.0, 9.0]
            .into_iter()
            .for_each(|x| sketch.triangle([[x - 1.8, -6.0], [x, -2.0], [x + 1.8, -6.0]], PAPER));
    });
}

pub fn health_pack(sketch: &mut Sketch, time: f32) {
    let centre = pickup::CENTRE + Vec2::Y * 3.0 * (time * 2.5).sin();
    sketch.glow(centre, 28.0, fade(GOOD, 0.25));
    sketch.slab(centre, [22.0, 20.0], 5.0, PAPER);
    sketch.slab(centre, [13.0, 4.5], 1.0, TURF_SHADE);
    sketch.slab(centre, [4.5, 13.0], 1.0, TURF_SHADE);
}

pub fn ball(sketch: &mut Sketch, centre: Vec2) {
    sketch.disc(centre, ball::RADIUS + 1.5, NIGHT);
    sketch.disc(centre, ball::RADIUS, PAPER);
    // It turns by the distance that it has rolled.
    sketch.within(Affine2::from_angle_translation(centre.x / ball::RADIUS, centre), |sketch| {
        sketch.disc(Vec2::ZERO, 3.6, ALARM);
        for patch in (0..5_u8).map(f32::from) {
            sketch.disc(Vec2::from_angle(patch * TAU / 5.0) * 8.0, 2.5, ALARM);
        }
    });
}

/// It shakes before it breaks, and then its quarters fly apart.
pub fn block(sketch: &mut Sketch, &DrawnBlock { centre, stands, since_break }: &DrawnBlock) {
    let since = since_break.unwrap_or(f32::MAX);
    let shake = if since < 0.0 { 1.6 * (since * 70.0).sin() } else { 0.0 };
    let flown = if stands { 0.0 } else { since };
    let opacity = 1.0 - 2.0 * flown;
    if stands {
        sketch.slab(centre + Vec2::X * shake, blocks::SIZE, 3.0, NIGHT);
    }
    for corner in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(Vec2::from) {
        let flight = (corner * 70.0 + Vec2::Y * (700.0 * flown - 150.0)) * flown;
        let at = centre + corner * (blocks::SIZE / 4.0 - 0.4) + flight + Vec2::X * shake;
        let colour = mix(BRICK, if corner.y < 0.0 { GOLD } else { NIGHT }, 0.15);
        sketch.slab(at, blocks::SIZE / 2.0 - 2.2, 2.0, fade(colour, opacity));
    }
}
