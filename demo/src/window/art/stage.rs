//! The arena with everything in it.

use glam::Vec2;

use super::character::{Character, Mood};
use super::palette::*;
use super::{effects, props, scenery};
use crate::brawl::arena::{FLOOR, SIZE};
use crate::brawl::creep;
use crate::brawl::thing::{Health, Thing};
use crate::units::BODY;
use crate::window::game::effects::Kind;
use crate::window::game::world::{Figure, World};
use crate::window::sketch::Sketch;

/// A wound shows on a face for this share of the time that its number does.
const FLINCH: f32 = 0.3;

pub fn draw(sketch: &mut Sketch, world: &World) {
    scenery::arena(sketch, world.time);
    if world.has_pack {
        props::health_pack(sketch, world.time);
    }
    // Fighters go over the rest, and the player's own over the others.
    let mut figures: Vec<_> = world.figures.iter().collect();
    figures.sort_by_key(|figure| (figure.thing.is_fighter(), figure.is_own));
    figures.iter().for_each(|each| figure(sketch, world, each));
    world.missiles.iter().for_each(|missile| props::missile(sketch, missile, world.time));
    world.flashes.iter().for_each(|flash| effects::draw(sketch, flash));
    // The keys are written on the ground, so no blast may show over it.
    scenery::ground(sketch, FLOOR, SIZE.y);
    figures.iter().for_each(|each| tag(sketch, each));
}

fn figure(sketch: &mut Sketch, world: &World, figure: &Figure) {
    let &Figure { id, centre, velocity, facing, pose, team, .. } = figure;
    let hurt = world.flashes.iter().any(|flash| {
        matches!(flash.kind, Kind::Wound { target, .. } if target == id) && flash.progress < FLINCH
    });
    match (figure.thing, figure.costume()) {
        (Thing::Fighter { health, arm, .. }, Some(costume)) => {
            let mood = match health.is_alive() {
                true if hurt => Mood::Hurt,
                true => Mood::Keen,
                false => Mood::Out,
            };
            let arm = Some(arm);
            Character { costume, centre, velocity, facing, pose, mood, arm, team }
                .draw(sketch, world.time);
        }
        (Thing::Creep { health }, _) if health.is_alive() => {
            props::creep(sketch, centre, facing, hurt, world.time);
        }
        (Thing::Lift, _) => props::lift(sketch, centre, world.time),
        _ => {}
    }
}

/// The health bar, and a pointer over the player's own fighter.
fn tag(sketch: &mut Sketch, figure: &Figure) {
    let (health, full, height) = match figure.thing {
        Thing::Fighter { health, .. } => (health, Health::FULL, BODY.y / 2.0 + 20.0),
        Thing::Creep { health } if health < creep::FULL => (health, creep::FULL, 24.0),
        _ => return,
    };
    if !health.is_alive() {
        return;
    }
    let (centre, share) =
        (figure.centre - Vec2::Y * height, (f32::from(health.0) / f32::from(full.0)).min(1.0));
    let colour = match share {
        ..0.25 => ALARM,
        ..0.5 => GOLD,
        _ => GOOD,
    };
    sketch.slab(centre, [36.0, 7.0], 3.5, NIGHT);
    sketch.slab(centre - Vec2::X * 16.5 * (1.0 - share), [33.0 * share, 4.0], 2.0, colour);
    if figure.is_own && figure.thing.is_fighter() {
        let [x, y] = centre.into();
        sketch.triangle([[x - 5.0, y - 13.0], [x + 5.0, y - 13.0], [x, y - 6.0]], PAPER);
    }
}
