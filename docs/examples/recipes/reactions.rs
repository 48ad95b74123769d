//! Knockback, a grab and a throw, a ball and a crate.

use std::time::Duration;

use jostle::{Error, Event, Motion, ObjectId, Reaction, Shot, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const PUNCH: WeaponId = WeaponId::new(0);
const GRAB: WeaponId = WeaponId::new(1);
const KICK: WeaponId = WeaponId::new(2);
const SHOVE: WeaponId = WeaponId::new(3);

const KNOCK: [f32; 2] = [600.0, 0.0];
const HIT_STOP: Duration = ms(50);
const HAND: [f32; 2] = [10.0, -48.0];
const KICKED: [f32; 2] = [500.0, -200.0];
const SHOVED: [f32; 2] = [100.0, 0.0];
const SHOVE_TIME: Duration = ms(100);
const TICK: Duration = Duration::from_micros(16_667);

/// A body in empty space, which is a player, a ball or a crate.
#[derive(Default)]
struct Mover {
    at: [f32; 2],
    velocity: [f32; 2],
    /// The speed at which its player walks.
    walk: f32,
    frozen_for: Duration,
    slides_for: Option<Duration>,
    held_by: Option<ObjectId>,
}

impl Mover {
    /// Runs its timers for a tick, and returns its velocity in that tick.
    fn pace(&mut self) -> [f32; 2] {
        if !self.frozen_for.is_zero() {
            self.frozen_for = self.frozen_for.saturating_sub(TICK);
            return [0.0; 2];
        }
        if self.slides_for.take_if(|left| left.is_zero()).is_some() {
            self.velocity = [0.0; 2];
        }
        self.slides_for = self.slides_for.map(|left| left.saturating_sub(TICK));
        self.velocity
    }
}

impl Script for Mover {
    fn event(&mut self, net: &mut Net, me: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::HitPredicted { shot, target, weapon: PUNCH, .. } => {
                net.predict_reaction(
                    *target,
                    *shot,
                    Reaction::new().freeze(HIT_STOP).launch(KNOCK),
                )?;
            }
            Event::Hit(hit) if hit.target == me && hit.weapon == PUNCH => {
                (self.velocity, self.frozen_for) = (KNOCK, HIT_STOP);
            }
            _ => {}
        }

        match event {
            Event::HitPredicted { shot, target, weapon: GRAB, .. } => {
                net.predict_reaction(*target, *shot, Reaction::new().follow(me, HAND, 600.0))?;
            }
            Event::Hit(hit) if hit.target == me && hit.weapon == GRAB => {
                self.held_by = Some(hit.shooter);
            }
            _ => {}
        }
        self.held_by.take_if(|_| self.velocity == KNOCK);

        match event {
            Event::HitPredicted { shot, target, weapon: KICK, .. } => {
                net.predict_reaction(*target, *shot, Reaction::new().launch(KICKED))?;
            }
            Event::Hit(hit) if hit.target == me && hit.weapon == KICK => self.velocity = KICKED,
            _ => {}
        }

        match event {
            Event::HitPredicted { shot, target, weapon: SHOVE, .. } => {
                net.predict_reaction(
                    *target,
                    *shot,
                    Reaction::new().launch(SHOVED).lasting(SHOVE_TIME),
                )?;
            }
            Event::Hit(hit) if hit.target == me && hit.weapon == SHOVE => {
                (self.velocity, self.slides_for) = (SHOVED, Some(SHOVE_TIME));
            }
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        let mut velocity = self.pace();
        if self.walk != 0.0 {
            let allowed = net.collide(me, [self.walk / 60.0, 0.0])?;
            if allowed.blocked_by().is_some() && net.cooldown_left(me, SHOVE)?.is_zero() {
                net.fire(me, Shot::new(SHOVE, self.at, [self.walk, 0.0]))?;
            }
            velocity[0] = allowed.step()[0] * 60.0;
        }
        self.at = [0, 1].map(|axis| self.at[axis] + velocity[axis] / 60.0);

        self.held_by.take_if(|holder| net.object(*holder).is_none());
        if let Some(holder) = self.held_by.and_then(|holder| net.object(holder)) {
            self.at = [0, 1].map(|axis| holder.position()[axis] + HAND[axis]);
        }
        net.update(me, Motion::new(self.at, velocity).with_platform(self.held_by), &())?;
        Ok(())
    }
}

const START: [f32; 2] = [40.0, 0.0];

fn stage() -> Result<(Stage, Mover, Mover), Error> {
    let swing = Weapon::melee(40.0, 8.0).cooldown(SHOVE_TIME);
    let weapons = [PUNCH, GRAB, KICK, SHOVE].into_iter();
    let config = weapons.fold(config(), |config, id| config.weapon(id, swing.clone()));
    Ok((Stage::new(config, START)?, Mover::default(), Mover { at: START, ..Mover::default() }))
}

/// Where the first player draws the second body.
fn drawn(stage: &mut Stage) -> [f32; 2] {
    let body = stage.bodies[1];
    stage.net(0).object(body).map_or(START, |body| body.position())
}

pub fn check() -> Result<(), Error> {
    for (weapon, speed) in [(PUNCH, KNOCK[0]), (KICK, KICKED[0])] {
        let (mut stage, mut player, mut other) = stage()?;
        stage.fire(0, weapon, [1.0, 0.0])?;
        stage.play(120, [&mut player, &mut other])?;
        assert!(drawn(&mut stage)[0] > START[0] + 15.0, "it shows before the round trip is over");
        stage.play(600, [&mut player, &mut other])?;
        let behind = (other.at[0] - drawn(&mut stage)[0]) / speed;
        assert!((0.05..0.2).contains(&behind), "it is back on the real path");
    }

    let (mut stage, mut player, mut other) = self::stage()?;
    stage.fire(0, GRAB, [1.0, 0.0])?;
    stage.play(150, [&mut player, &mut other])?;
    assert_eq!(drawn(&mut stage), HAND);
    stage.play(1000, [&mut player, &mut other])?;
    assert_eq!([drawn(&mut stage), other.at], [HAND; 2]);
    stage.fire(0, PUNCH, HAND)?;
    stage.play(1000, [&mut player, &mut other])?;
    assert!(other.held_by.is_none() && drawn(&mut stage)[0] > 300.0);

    let (mut stage, mut player, mut other) = self::stage()?;
    player.walk = 150.0;
    stage.play(3000, [&mut player, &mut other])?;
    assert!(player.at[0] > 200.0 && drawn(&mut stage)[0] - player.at[0] >= 28.0, "{:?}", player.at);
    Ok(())
}
