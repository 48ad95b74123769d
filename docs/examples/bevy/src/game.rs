//! A duel on a flat floor, in pixels. Fighters block and shoot each other, and five hits knock out.

use std::time::Duration;

use bevy::prelude::*;
use jostle::{Body, Config, Motion, PeerId, Rect, Shot, Weapon, WeaponId};
use serde::{Deserialize, Serialize};

use crate::net::{self, Net, NetEvent, NetObject, Own};

pub const ARENA_WIDTH: f32 = 640.0;
pub const SIZE: Vec2 = Vec2::new(32.0, 48.0);
pub const SPEED: f32 = 180.0;
pub const FULL: Health = Health(5);
const GUN: WeaponId = WeaponId::new(0);

#[derive(Clone, Debug)]
pub struct Duel;

impl jostle::Game for Duel {
    type State = Health;
    type Message = String;
    type Shot = ();
    type Match = ();
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u8);

/// What the player holds down. Fill it before the fixed loop.
#[derive(Resource, Default)]
pub struct Pad {
    /// From -1 for left to 1 for right.
    pub run: f32,
    /// The direction to fire in.
    pub fire: Option<Vec2>,
}

/// What this peer simulates of its own fighter. The `Transform` is only the picture of it.
#[derive(Component)]
struct Fighter {
    centre: Vec2,
    health: Health,
}

pub fn config() -> Config {
    let gun = Weapon::projectile(600.0, Duration::from_secs(2));
    Config::new("bevy-duel", env!("CARGO_PKG_VERSION"))
        .weapon(GUN, gun.cooldown(Duration::from_millis(500)))
}

pub fn plugin(app: &mut App) {
    app.add_plugins(net::plugin::<Duel>)
        .add_systems(FixedUpdate, fight.run_if(resource_exists::<Net<Duel>>))
        .add_systems(FixedPostUpdate, fly_shots.run_if(resource_exists::<Net<Duel>>))
        .add_observer(hear)
        .add_observer(take_control)
        .init_resource::<Pad>();
}

fn corner(peer: PeerId) -> Vec2 {
    let share = if peer.number().is_multiple_of(2) { 0.25 } else { 0.75 };
    Vec2::new(ARENA_WIDTH * share, 0.0)
}

fn take_control(
    added: On<Add, Own>,
    objects: Query<&NetObject>,
    net: Res<Net<Duel>>,
    mut commands: Commands,
) -> Result {
    let object = net.object(objects.get(added.entity)?.0).ok_or("an entity has no object")?;
    let centre = object.latest_motion().position().into();
    commands.entity(added.entity).insert(Fighter { centre, health: *object.latest_state() });
    Ok(())
}

fn fight(
    mut net: ResMut<Net<Duel>>,
    fighter: Single<(&NetObject, &mut Fighter), With<Own>>,
    pad: Res<Pad>,
    time: Res<Time>,
) -> Result {
    let (&NetObject(id), mut fighter) = fighter.into_inner();
    let allowed = net.collide(id, Vec2::X * pad.run * SPEED * time.delta_secs())?;
    fighter.centre += Vec2::from(allowed.step());
    fighter.centre.x = fighter.centre.x.clamp(SIZE.x / 2.0, ARENA_WIDTH - SIZE.x / 2.0);
    net.update(id, Motion::moved_to(fighter.centre), &fighter.health)?;

    if let Some(aim) = pad.fire {
        net.fire(id, Shot::new(GUN, fighter.centre, aim))?;
    }
    Ok(())
}

fn fly_shots(mut net: ResMut<Net<Duel>>) {
    let walls = [-SIZE.x / 2.0, ARENA_WIDTH + SIZE.x / 2.0].map(|x| Rect::new([x, 0.0], SIZE));
    net.step_projectiles(&walls);
}

fn hear(
    event: On<NetEvent<Duel>>,
    mut net: ResMut<Net<Duel>>,
    mut fighters: Query<&mut Fighter>,
) -> Result {
    match &event.0 {
        jostle::Event::Joined { me, .. } => _ = net.spawn(Body::new(corner(*me), SIZE), &FULL)?,
        jostle::Event::Hurt { hit, .. } => {
            let entity = net.entity(hit.target).ok_or("an own object has no entity")?;
            let mut fighter = fighters.get_mut(entity)?;
            fighter.health.0 -= 1;
            if fighter.health.0 == 0 {
                *fighter = Fighter { centre: corner(hit.target.creator()), health: FULL };
                net.respawn(hit.target, fighter.centre)?;
            }
        }
        _ => {}
    }
    Ok(())
}
