//! Bouncing off a head.

use jostle::{Body, Error, Event, Motion, ObjectId, Up};

use crate::stage::{Brawl, Net, Script, Stage, config};

const BOUNCE: f32 = 450.0;

/// A player who falls onto a floor at y = 0.
#[derive(Default)]
struct Jumper {
    y: f32,
    fall: f32,
    stomped: u32,
}

impl Script for Jumper {
    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        self.fall = if self.y < 0.0 { self.fall + 30.0 } else { 0.0 };

        let allowed = net.collide(me, [0.0, self.fall / 60.0])?;
        self.y += allowed.step()[1];
        if allowed.standing_on().is_some() {
            self.fall = -BOUNCE;
        }

        net.update(me, Motion::new([0.0, self.y], [0.0, self.fall]), &())
    }

    fn event(&mut self, _: &mut Net, _: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        if let Event::Stomped { .. } = event {
            self.stomped += 1;
        }
        Ok(())
    }
}

pub fn check() -> Result<(), Error> {
    let mut stage = Stage::new(config(), [500.0, 0.0])?;
    let [mut upper, mut lower] = [-300.0, 0.0].map(|y| Jumper { y, ..Jumper::default() });
    for (player, at) in [[0.0, upper.y], [0.0, lower.y]].into_iter().enumerate() {
        let body = Body::new(at, [32.0, 48.0]).standable(Up::NegativeY);

        let old = stage.bodies[player];
        stage.net(player).despawn(old)?;
        stage.bodies[player] = stage.net(player).spawn(body, &())?;
    }
    stage.play(1900, [&mut upper, &mut lower])?;
    assert_eq!([upper.stomped, lower.stomped], [0, 3]);
    Ok(())
}
