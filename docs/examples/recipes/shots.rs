//! Shots that are reflected, steered, picked up, cleared at a start, upgraded and read from a file.

use jostle::{Error, Event, Judge, Level, ObjectId, Rect, Shot, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const ROCKET: WeaponId = WeaponId::new(0);
const ARROW: WeaponId = WeaponId::new(1);
const SHOTGUN: WeaponId = WeaponId::new(2);
const SPEED: f32 = 400.0;

fn stage(there: [f32; 2]) -> Result<Stage, Error> {
    let rocket = Weapon::projectile(SPEED, ms(4000)).judge(Judge::Target).redirects(ms(250));

    let arrow = Weapon::projectile(700.0, ms(2000)).sticks(ms(60_000));

    let shotgun = Weapon::projectile(900.0, ms(400))
        .pellets(5, 0.4)
        .pierces(1)
        .radius(2.0)
        .max_radius(8.0)
        .cooldown(ms(800))
        .min_cooldown(ms(400));

    let file = r#"{
        "projectile": [900, 0.4],
        "pellets": [5, 0.4],
        "pierces": 1,
        "radius": 2, "max_radius": 8,
        "cooldown": 0.8, "min_cooldown": 0.4
    }"#;
    let from_file: Result<Weapon, _> = serde_json::from_str(file);

    assert_eq!(from_file.ok().as_ref(), Some(&shotgun));
    Stage::new(config().weapon(ROCKET, rocket).weapon(ARROW, arrow).weapon(SHOTGUN, shotgun), there)
}

struct Mirror {
    shield_is_up: bool,
}

impl Script for Mirror {
    fn event(&mut self, net: &mut Net, _: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        if let Event::HitProposed { hit, .. } = event
            && hit.weapon == ROCKET
            && self.shield_is_up
        {
            net.reflect(hit, hit.direction.map(|part| -part * SPEED))?;
        }
        Ok(())
    }
}

struct Homing {
    victim: ObjectId,
}

impl Script for Homing {
    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        let Some([x, y]) = net.object(self.victim).map(|victim| victim.position()) else {
            return Ok(());
        };

        let own = net.projectiles().filter(|shot| shot.shooter == me && shot.weapon == ROCKET);
        let due = own.filter(|shot| shot.age % 15 == 0).map(|shot| (shot.shot, shot.position));
        for (shot, at) in due.collect::<Vec<_>>() {
            let way = [x - at[0], y - at[1]];
            let scale = SPEED / way[0].hypot(way[1]).max(1.0);
            net.redirect(shot, way.map(|part| part * scale))?;
        }
        Ok(())
    }
}

struct Archer {
    level: [Rect; 1],
    arrows: u32,
}

impl Script for Archer {
    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        let reach = Rect::new(net.object(me).map_or([0.0; 2], |body| body.position()), [80.0; 2]);

        let in_reach = |at| reach.overlaps(&Rect::new(at, [0.0; 2]));
        let near = net.projectiles().find(|shot| shot.stuck && in_reach(shot.position));
        if let Some(shot) = near.map(|shot| shot.shot) {
            net.catch(shot, me)?;
        }
        Ok(())
    }

    fn event(&mut self, _: &mut Net, me: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        if let Event::ShotTaken { by, reflected: None, .. } = event {
            self.arrows += u32::from(*by == me);
        }
        Ok(())
    }

    fn level(&self) -> &dyn Level {
        &self.level
    }
}

pub fn check() -> Result<(), Error> {
    for (shield_is_up, scorer) in [(false, 0), (true, 1)] {
        let mut duel = stage([300.0, 0.0])?;
        duel.fire(0, ROCKET, [1.0, 0.0])?;
        duel.play(3000, [&mut (), &mut Mirror { shield_is_up }])?;
        let shooters = Vec::from_iter(duel.hits().iter().map(|hit| hit.shooter));
        assert_eq!(shooters, [duel.bodies[scorer]]);
    }

    let mut chase = stage([600.0, 0.0])?;
    chase.fire(0, ROCKET, [0.0, -1.0])?;
    chase.play(3000, [&mut Homing { victim: chase.bodies[1] }, &mut ()])?;
    assert_eq!(chase.hits().len(), 1);

    let mut range = stage([40.0, 0.0])?;
    let level = [Rect::from_corners([-100.0, 24.0], [100.0, 50.0])];
    let [mut left, mut right] = [0; 2].map(|arrows| Archer { level, arrows });
    range.fire(0, ARROW, [0.5, 1.0])?;
    range.play(2000, [&mut left, &mut right])?;
    assert_eq!(left.arrows + right.arrows, 1);

    let mut rematch = stage([1500.0, 0.0])?;
    rematch.fire(0, ROCKET, [1.0, 0.0])?;
    (0..2).try_for_each(|player| rematch.net(player).set_ready(true))?;
    rematch.play(5000, [&mut (), &mut ()])?;
    assert!(rematch.hits().is_empty());

    let mut shop = stage([160.0, 0.0])?;
    let (me, at, aim, net) = (shop.bodies[0], [0.0; 2], [1.0, 0.0], shop.net(0));

    net.fire(me, Shot::new(SHOTGUN, at, aim).radius(6.0).cooldown(ms(500)))?;

    shop.play(1000, [&mut (), &mut ()])?;
    assert_eq!(shop.hits().len(), 5);
    Ok(())
}
