//! The fighters. Each is drawn facing right with its feet at the origin, and then put in place.

use ggez::graphics::Color;
use glam::{Affine2, Vec2};
use jostle::{Side, Team};

use super::costume::Costume;
use super::palette::*;
use super::props;
use crate::brawl::pose::Pose;
use crate::brawl::weapons::WeaponKind;
use crate::units::BODY;
use crate::window::sketch::{Sketch, fade, mix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Keen,
    Hurt,
    Out,
}

#[derive(Clone, Copy, Debug)]
pub struct Character {
    pub costume: Costume,
    pub centre: Vec2,
    pub velocity: Vec2,
    pub facing: Side,
    pub pose: Pose,
    pub mood: Mood,
    pub weapon: Option<WeaponKind>,
    pub team: Option<Team>,
}

impl Character {
    /// `time` is in seconds.
    pub fn draw(&self, sketch: &mut Sketch, time: f32) {
        if self.pose == Pose::Dashing {
            for behind in [3.0, 2.0, 1.0] {
                let centre = self.centre + Vec2::new(-self.facing.sign() * behind * 14.0, 5.0);
                sketch.slab(centre, [30.0, 34.0], 13.0, fade(self.costume.colour(), 0.3 / behind));
            }
        }
        sketch.within(self.space(time), |sketch| {
            self.feet(sketch);
            self.body(sketch);
            self.face(sketch, time);
            if let Some(weapon) = self.weapon.filter(|_| self.mood != Mood::Out) {
                let hand = Affine2::from_translation(Vec2::new(13.0, -16.0));
                sketch.within(hand, |sketch| props::held(sketch, weapon));
                sketch.disc([9.0, -14.0], 4.6, NIGHT);
                sketch.disc([9.0, -14.0], 3.4, self.costume.colour());
            }
        });
        if self.pose == Pose::Parrying {
            sketch.disc(self.centre, 35.0, fade(BEAM, 0.16));
            sketch.ring(self.centre, 35.0, 2.5, BEAM);
        }
    }

    /// Squashes, stretches and tilts it to suit what it is doing.
    fn space(&self, time: f32) -> Affine2 {
        let ahead = self.facing.sign();
        let feet = self.centre + Vec2::Y * BODY.y / 2.0;
        let stretch = (self.velocity.y.abs() / 5500.0).min(0.12) + 0.018 * (time * 4.0).sin();
        let (scale, tilt, at) = match self.pose {
            _ if self.mood == Mood::Out => {
                ([0.8, 0.95], -1.5 * ahead, feet + Vec2::new(22.0 * ahead, -12.0))
            }
            Pose::Crouching => ([1.15, 0.58], 0.0, feet),
            Pose::Dashing => ([1.15, 0.8], 0.3 * ahead, feet),
            Pose::Held => ([1.0, 1.0], -0.25 * ahead + 0.08 * (time * 25.0).sin(), feet),
            Pose::Standing | Pose::Parrying => {
                ([1.0 - stretch, 1.0 + stretch], self.velocity.x / 2600.0, feet)
            }
        };
        Affine2::from_scale_angle_translation(Vec2::from(scale) * Vec2::new(ahead, 1.0), tilt, at)
    }

    fn feet(&self, sketch: &mut Sketch) {
        // The stride follows the distance covered, so that feet do not skate.
        let stride = Vec2::from_angle(self.centre.x * self.facing.sign() / 9.0);
        for side in [-1.0, 1.0] {
            let swing = match self.velocity {
                velocity if velocity.y.abs() > 1.0 => Vec2::new(2.0 * side, side),
                velocity if velocity.x.abs() > 20.0 => {
                    Vec2::new(6.0 * stride.x * side, (4.0 * stride.y * side).min(0.0))
                }
                _ => Vec2::ZERO,
            };
            let centre = Vec2::new(7.0 * side + 1.0, -3.5) + swing;
            sketch.slab(centre, [14.0, 8.0], 4.0, NIGHT);
            sketch.slab(centre, [11.0, 5.0], 3.0, mix(self.costume.colour(), NIGHT, 0.3));
        }
    }

    fn body(&self, sketch: &mut Sketch) {
        let own = self.costume.colour();
        let colour = match self.mood {
            Mood::Keen => own,
            Mood::Hurt => mix(own, PAPER, 0.55),
            Mood::Out => mix(own, CAP, 0.4),
        };
        headdress(sketch, self.costume, colour);
        sketch.slab([0.0, -26.5], [34.0, 45.0], 15.0, NIGHT);
        sketch.slab([0.0, -26.5], [31.0, 42.0], 13.5, mix(colour, NIGHT, 0.22));
        sketch.slab([1.5, -28.0], [28.0, 39.0], 13.0, colour);
        sketch.slab([3.0, -15.5], [18.0, 13.0], 7.0, mix(colour, PAPER, 0.55));
        if let Some(team) = self.team {
            let colour = TEAMS[usize::from(team.number()) % TEAMS.len()];
            sketch.slab([0.0, -41.0], [30.0, 5.0], 2.0, colour);
            sketch.line([-15.0, -41.0], [-22.0, -36.0], 4.0, colour);
        }
    }

    fn face(&self, sketch: &mut Sketch, time: f32) {
        let blinks = (time + self.costume.0 as f32 * 0.9).rem_euclid(3.3) < 0.12;
        let gaze = Vec2::new(1.4, (self.velocity.y / 350.0).clamp(-1.6, 1.6));
        for (x, inward) in [(-2.0, 1.0), (9.0, -1.0)] {
            let eye = Vec2::new(x, -33.0);
            let mut stroke = |from: [f32; 2], to: [f32; 2]| {
                sketch.line(eye + Vec2::from(from), eye + Vec2::from(to), 1.8, NIGHT);
            };
            match self.mood {
                Mood::Out => [-3.0, 3.0].into_iter().for_each(|y| stroke([-3.0, y], [3.0, -y])),
                Mood::Hurt => [-3.0, 3.0]
                    .into_iter()
                    .for_each(|y| stroke([-2.5 * inward, y], [2.5 * inward, 0.0])),
                Mood::Keen if blinks => stroke([-3.0, 1.0], [3.0, 1.0]),
                Mood::Keen => {
                    stroke([-3.5 * inward, -8.0], [3.0 * inward, -6.5]);
                    sketch.slab(eye, [9.5, 11.0], 5.0, PAPER);
                    sketch.slab(eye + gaze, [4.8, 6.4], 3.0, NIGHT);
                    sketch.disc(eye + gaze + Vec2::new(0.8, -1.4), 0.9, PAPER);
                }
            }
        }
        if self.mood == Mood::Keen && self.velocity.y.abs() < 1.0 {
            sketch.line([0.5, -25.0], [3.5, -23.6], 1.5, NIGHT);
            sketch.line([3.5, -23.6], [7.0, -25.0], 1.5, NIGHT);
        } else {
            sketch.slab([4.0, -24.0], [5.5, 4.5], 3.0, NIGHT);
        }
    }
}

fn headdress(sketch: &mut Sketch, costume: Costume, colour: Color) {
    match costume.0 {
        0 | 7 => {
            for side in [-1.0, 1.0] {
                sketch.triangle(
                    [[3.0 * side, -46.0], [15.0 * side, -60.0], [16.0 * side, -39.0]],
                    NIGHT,
                );
                sketch.triangle(
                    [[6.0 * side, -46.0], [14.0 * side, -56.0], [14.0 * side, -41.0]],
                    PAPER,
                );
            }
        }
        1 | 6 => {
            sketch.line([0.0, -47.0], [-4.0, -57.0], 2.5, NIGHT);
            sketch.disc([-4.0, -58.0], 5.0, NIGHT);
            sketch.disc([-4.0, -58.0], 3.6, GOLD);
        }
        2 | 5 => {
            for x in [-10.0, 10.0] {
                sketch.disc([x, -48.0], 7.0, NIGHT);
                sketch.disc([x, -48.0], 5.5, colour);
                sketch.disc([x, -48.5], 2.6, mix(colour, PAPER, 0.6));
            }
        }
        _ => {
            for (root, tip) in [([-5.0, -46.0], [-10.0, -60.0]), ([5.0, -46.0], [6.0, -61.0])] {
                sketch.line(root, tip, 9.0, NIGHT);
                sketch.line(root, tip, 6.0, colour);
            }
        }
    }
}

/// A small face, for the scoreboard.
pub fn portrait(sketch: &mut Sketch, costume: Costume, centre: Vec2) {
    sketch.slab(centre, [16.0, 16.0], 6.0, costume.colour());
    for x in [-2.5, 3.5] {
        sketch.disc(centre + Vec2::new(x, -1.0), 2.7, PAPER);
        sketch.disc(centre + Vec2::new(x + 0.6, -1.0), 1.4, NIGHT);
    }
}
