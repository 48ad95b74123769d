//! Knockback, a grab and a throw, a ball and a crate.

use std::time::Duration;

use jostle::{Error, Event, Motion, ObjectId, Reaction, Shot, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const PUNCH: WeaponId = WeaponId::new(0);
const GRAB: WeaponId = WeaponId::new(1);
const KICK: WeaponId = WeaponId::new(2);
const SHOVE: WeaponId = WeaponId::new(3);

const KNOCK_SPEED: f32 = 600.0;
/// The share of its speed that a sliding body keeps in each tick.
const GRIP: f32 = 0.85;
const HIT_STOP: Duration = ms(50);
const HAND: [f32; 2] = [10.0, -48.0];
const KICKED: [f32; 2] = [500.0, -200.0];
const SHOVED: [f32; 2] = [100.0, 0.0];
const SHOVE_TIME: Duration = ms(100);
const TICK: Duration = Duration::from_micros(16_667);

fn knockback(direction: [f32; 2]) -> [f32; 2] {
    [KNOCK_SPEED.copysign(direction[0]), 0.0]
}

fn predict_friction(net: &mut Net) {
    net.set_predictor(|motion, _state| {
        let velocity = motion.velocity().map(|part| part * GRIP);
        let position = [0, 1].map(|axis| motion.position()[axis] + velocity[axis] / 60.0);
        motion.with_position(position).with_velocity(velocity)
    });
}

/// A body in empty space, which is a player, a ball or a crate.
#[derive(Default)]
struct Mover {
    at: [f32; 2],
    velocity: [f32; 2],
    /// The speed at which its player walks.
    walk: f32,
    has_friction: bool,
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
        if self.has_friction {
            self.velocity = self.velocity.map(|part| part * GRIP);
        }
        self.velocity
    }
}

impl Script for Mover {
    fn event(&mut self, net: &mut Net, me: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::HitPredicted { shot, target, weapon: PUNCH, direction, .. } => {
                let reaction = Reaction::new().freeze(HIT_STOP).launch(knockback(*direction));
                net.predict_reaction(*target, *shot, reaction)?;
            }
            Event::Hurt { hit, .. } if hit.weapon == PUNCH => {
                (self.velocity, self.frozen_for) = (knockback(hit.direction), HIT_STOP);
            }
            _ => {}
        }

        match event {
            Event::HitPredicted { shot, target, weapon: GRAB, .. } => {
                net.predict_reaction(*target, *shot, Reaction::new().follow(me, HAND, 600.0))?;
            }
            Event::Hurt { hit, .. } => {
                self.held_by = (hit.weapon == GRAB).then_some(hit.shooter);
            }
            Event::Dislodged { .. } => self.held_by = None,
            _ => {}
        }

        match event {
            Event::HitPredicted { shot, target, weapon: KICK, .. } => {
                net.predict_reaction(*target, *shot, Reaction::new().launch(KICKED))?;
            }
            Event::Hurt { hit, .. } if hit.weapon == KICK => self.velocity = KICKED,
            _ => {}
        }

        match event {
            Event::HitPredicted { shot, target, weapon: SHOVE, .. } => {
                let reaction = Reaction::new().launch(SHOVED).lasting(SHOVE_TIME);
                net.predict_reaction(*target, *shot, reaction)?;
            }
            Event::Hurt { hit, .. } if hit.weapon == SHOVE => {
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
            if allowed.blocked_by().is_some() {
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

/// How far beyond the place where it comes to rest the attacker draws a body that it punches left.
fn overshoot(with_predictor: bool) -> Result<f32, Error> {
    let (mut stage, _, mut other) = stage()?;
    let mut player = Mover { at: [2.0 * START[0], 0.0], ..Mover::default() };
    other.has_friction = true;
    if with_predictor {
        predict_friction(stage.net(0));
    }
    stage.play(1000, [&mut player, &mut other])?;
    stage.fire(0, PUNCH, [-1.0, 0.0])?;
    let mut furthest = START[0];
    for _ in 0..100 {
        stage.play(15, [&mut player, &mut other])?;
        furthest = furthest.min(drawn(&mut stage)[0]);
    }
    assert!(other.at[0] < START[0] - 40.0, "it is knocked away from the attacker");
    Ok(other.at[0] - furthest)
}

pub fn check() -> Result<(), Error> {
    let overshoots = [overshoot(true)?, overshoot(false)?];
    assert!(overshoots[0] < 5.0 && overshoots[1] > 20.0, "{overshoots:?}");

    for (weapon, speed) in [(PUNCH, KNOCK_SPEED), (KICK, KICKED[0])] {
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
