//! The arena with everything in it.

use glam::Vec2;

use super::character::{Character, Mood};
use super::palette::*;
use super::{effects, props, scenery};
use crate::brawl::arena::{FLOOR, SIZE};
use crate::brawl::creep;
use crate::brawl::health::Health;
use crate::brawl::pose::Pose;
use crate::brawl::state::State;
use crate::units::BODY;
use crate::window::game::effects::Kind;
use crate::window::game::world::{DrawnObject, World};
use crate::window::sketch::Sketch;

/// A wound shows on a face for this share of the time that its number does.
const FLINCH: f32 = 0.3;

pub fn draw(sketch: &mut Sketch, world: &World) {
    scenery::arena(sketch, world.time);
    if world.has_pack {
        props::health_pack(sketch, world.time);
    }
    world.blocks.iter().for_each(|block| props::block(sketch, block));
    // Fighters go over the rest, and the player's own over the others.
    let mut objects: Vec<_> = world.objects.iter().collect();
    objects.sort_by_key(|object| (object.state.is_fighter(), object.is_own));
    objects.iter().for_each(|each| object(sketch, world, each));
    world
        .projectiles
        .iter()
        .for_each(|projectile| props::projectile(sketch, projectile, world.time));
    world.effects.iter().for_each(|effect| effects::draw(sketch, effect));
    // The keys are written on the ground, so no blast may show over it.
    scenery::ground(sketch, FLOOR, SIZE.y);
    objects.iter().for_each(|each| tag(sketch, each));
}

fn object(sketch: &mut Sketch, world: &World, object: &DrawnObject) {
    let &DrawnObject { id, centre, velocity, facing, pose, team, .. } = object;
    let hurt = world.effects.iter().any(|effect| {
        matches!(effect.kind, Kind::Wound { target, .. } if target == id)
            && effect.progress < FLINCH
    });
    match (object.state, object.contestant().map(|who| world.cast.costume(who))) {
        (State::Fighter { health, weapon, .. }, Some(costume)) => {
            let mood = match health.is_alive() {
                true if hurt || pose == Pose::Held => Mood::Hurt,
                true => Mood::Keen,
                false => Mood::Out,
            };
            let weapon = Some(weapon);
            Character { costume, centre, velocity, facing, pose, mood, weapon, team }
                .draw(sketch, world.time);
        }
        (State::Creep { health, winds_up }, _) if health.is_alive() => {
            props::creep(sketch, centre, facing, hurt, winds_up, world.time);
        }
        (State::Ball, _) => props::ball(sketch, centre),
        (State::Lift, _) => props::lift(sketch, centre, world.time),
        _ => {}
    }
}

/// The health bar, and a pointer over the player's own fighter.
fn tag(sketch: &mut Sketch, object: &DrawnObject) {
    let (health, full, height) = match object.state {
        State::Fighter { health, .. } => (health, Health::FULL, BODY.y / 2.0 + 20.0),
        State::Creep { health, .. } if health < creep::FULL_HEALTH => {
            (health, creep::FULL_HEALTH, 24.0)
        }
        _ => return,
    };
    if !health.is_alive() {
        return;
    }
    let (centre, share) =
        (object.centre - Vec2::Y * height, (f32::from(health.0) / f32::from(full.0)).min(1.0));
    let colour = match share {
        ..0.25 => ALARM,
        ..0.5 => GOLD,
        _ => GOOD,
    };
    sketch.slab(centre, [36.0, 7.0], 3.5, NIGHT);
    sketch.slab(centre - Vec2::X * 16.5 * (1.0 - share), [33.0 * share, 4.0], 2.0, colour);
    if object.is_own && object.state.is_fighter() {
        let [x, y] = centre.into();
        sketch.triangle([[x - 5.0, y - 13.0], [x + 5.0, y - 13.0], [x, y - 6.0]], PAPER);
    }
}
