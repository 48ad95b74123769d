//! A fight on a train.

use jostle::{Body, Error, Judge, Motion, ObjectId, Orphan, Shot, Weapon, WeaponId};

use crate::stage::{Net, Script, Stage, config, ms};

const ORB: WeaponId = WeaponId::new(0);
const ORB_SPEED: f32 = 250.0;
const TRAIN_SPEED: f32 = 300.0;

struct Rider {
    train: ObjectId,
    /// Where the train was in the last tick, on this screen.
    train_was: [f32; 2],
    at: [f32; 2],
    walk: f32,
    /// The way in which it is about to fire.
    aim: Option<[f32; 2]>,
}

impl Rider {
    fn new(train: ObjectId, x: f32) -> Self {
        Self { train, train_was: [0.0, 32.0], at: [x, 0.0], walk: 0.0, aim: None }
    }
}

impl Script for Rider {
    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        if net.object(self.train).is_some_and(|train| train.is_own()) {
            let ahead = [self.train_was[0] + TRAIN_SPEED / 60.0, self.train_was[1]];
            net.update(self.train, Motion::moved_to(ahead), &())?;
        }

        let Some(train) = net.object(self.train) else { return Ok(()) };
        let train_velocity = train.velocity();
        let carry = [0, 1].map(|axis| train.position()[axis] - self.train_was[axis]);
        self.train_was = train.position();
        let step = net.collide(me, [carry[0] + self.walk / 60.0, carry[1]])?.step();
        self.at = [0, 1].map(|axis| self.at[axis] + step[axis]);
        net.update(me, Motion::moved_to(self.at).with_platform(self.train), &())?;

        if let Some(aim) = self.aim.take() {
            let velocity = [0, 1].map(|axis| aim[axis] * ORB_SPEED + train_velocity[axis]);
            let speed = velocity[0].hypot(velocity[1]);
            net.fire(me, Shot::new(ORB, self.at, velocity).speed(speed))?;
        }
        Ok(())
    }
}

pub fn check() -> Result<(), Error> {
    let orb = Weapon::projectile(ORB_SPEED + TRAIN_SPEED, ms(2000)).judge(Judge::Target);

    let mut stage = Stage::new(config().weapon(ORB, orb), [200.0, 0.0])?;
    let body = Body::new([0.0, 32.0], [2000.0, 16.0]).solid(false).hittable(false);
    let train = stage.net(0).spawn(body.orphan(Orphan::Adopt), &())?;
    let mut back = Rider::new(train, 0.0);
    let mut front = Rider::new(train, 200.0);
    stage.play(1000, [&mut back, &mut front])?;

    back.aim = Some([1.0, 0.0]);
    front.aim = Some([-1.0, 0.0]);
    stage.play(1500, [&mut back, &mut front])?;
    assert_eq!(stage.hits().len(), 2);

    front.walk = -200.0;
    stage.play(2000, [&mut back, &mut front])?;
    let places = [&back, &front].map(|rider| (rider.at[0] - rider.train_was[0]).round());
    assert_eq!(places, [0.0, 32.0]);
    Ok(())
}
