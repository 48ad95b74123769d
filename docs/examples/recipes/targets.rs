//! A heal, and rooms that share coordinates.

use jostle::{Body, Error, Event, Layers, ObjectId, Shot, Team, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const HEAL: WeaponId = WeaponId::new(0);
const GUN: WeaponId = WeaponId::new(1);

struct Patient {
    health: u32,
}

impl Script for Patient {
    fn event(&mut self, _: &mut Net, _: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::Hurt { hit, .. } if hit.weapon == HEAL => self.health += 20,
            Event::Hurt { .. } => self.health -= 10,
            _ => {}
        }
        Ok(())
    }
}

fn heal() -> Result<(), Error> {
    let heal = Weapon::projectile(500.0, ms(1000)).allies_only(true);

    let mut stage = Stage::new(config().weapon(HEAL, heal), [200.0, 0.0])?;
    for (player, body) in stage.bodies.into_iter().enumerate() {
        stage.net(player).set_team(body, Team::new(0))?;
    }
    let enemy = Body::new([100.0, 0.0], [32.0, 48.0]).team(Team::new(1));
    stage.net(1).spawn(enemy, &())?;
    stage.play(500, [&mut (), &mut ()])?;
    stage.fire(0, HEAL, [1.0, 0.0])?;
    let mut patient = Patient { health: 50 };
    stage.play(1000, [&mut (), &mut patient])?;
    assert_eq!((stage.hits()[0].target, patient.health), (stage.bodies[1], 70));
    Ok(())
}

fn shoot_in_room(net: &mut Net, me: ObjectId, number: u32) -> Result<(), Error> {
    let at = [0.0; 2];
    let aim = [1.0, 0.0];

    let room = Layers::from_bits(1 << number);
    net.set_layers(me, room, room)?;
    net.fire(me, Shot::new(GUN, at, aim).layers(room))?;
    Ok(())
}

fn rooms() -> Result<(), Error> {
    for (number, hits) in [(0, 1), (1, 0)] {
        let mut stage = Stage::new(config().weapon(GUN, Weapon::trace(500.0)), [200.0, 0.0])?;
        let me = stage.bodies[0];
        shoot_in_room(stage.net(0), me, number)?;
        stage.play(1000, [&mut (), &mut ()])?;
        assert_eq!(stage.hits().len(), hits);
    }
    Ok(())
}

pub fn check() -> Result<(), Error> {
    heal()?;
    rooms()
}
