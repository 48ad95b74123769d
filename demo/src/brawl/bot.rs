//! A bot. It chases the nearest enemy, rethinks four times a second, jumps about once a second
//! and attacks about twice a second. It knows only what its peer draws.

use std::ops::RangeInclusive;

use glam::Vec2;
use jostle::{Side, Tick};
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::controls::{Controls, Switch};
use super::fighter::Fighter;
use super::timer::Timer;
use super::weapons::{PUNCH_REACH, WeaponKind};
use super::{Net, is_enemy};
use crate::units::BODY;

/// In ticks. A quarter of a second is about a person's time to react.
const RETHINK: i64 = 15;
const BETWEEN_JUMPS: RangeInclusive<i64> = 40..=80;
const BETWEEN_ATTACKS: RangeInclusive<i64> = 15..=45;
/// The share of its attacks at close quarters that are grabs.
const GRAB_CHANCE: f64 = 0.4;
/// Its chance to parry in each tick in which a shot is this near and closing, so it misses some.
const PARRY_CHANCE: f64 = 0.1;
const THREAT_RANGE: f32 = 90.0;

#[derive(Debug)]
pub struct Bot {
    random: ChaCha8Rng,
    run: Option<Side>,
    rethink: Timer,
    jump_cooldown: Timer,
    attack_cooldown: Timer,
}

impl Bot {
    /// Bots with one seed and different `stream`s play differently.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        let timer = Timer::default();
        Self { random, run: None, rethink: timer, jump_cooldown: timer, attack_cooldown: timer }
    }

    fn wait(&mut self, ticks: RangeInclusive<i64>, now: Tick) -> Timer {
        Timer::until(now + self.random.gen_range(ticks))
    }

    pub fn controls(&mut self, net: &Net, fighter: &Fighter, may_attack: bool) -> Controls {
        let (now, enemy) = (net.current_tick(), way_to_enemy(net, fighter));
        if !self.rethink.is_running(now) {
            self.rethink = Timer::until(now + RETHINK);
            self.run = enemy.map(|way| if way.x < 0.0 { Side::Left } else { Side::Right });
        }
        let mut controls = Controls { run: self.run, hold_jump: true, ..Controls::default() };
        let Some(way) = enemy else { return controls };

        if fighter.is_grounded() && !self.jump_cooldown.is_running(now) {
            self.jump_cooldown = self.wait(BETWEEN_JUMPS, now);
            // Towards an enemy on a lower floor, the jump is a drop through the ledge.
            (controls.jump, controls.crouch) = (true, way.y > BODY.y);
        }
        if may_attack && !self.attack_cooldown.is_running(now) {
            let near = way.length() < BODY.x + PUNCH_REACH;
            let usable = |&weapon: &WeaponKind| {
                fighter.can_use(net, weapon) && (near || weapon != WeaponKind::Punch)
            };
            if let Some(weapon) =
                WeaponKind::CARRIED.into_iter().filter(usable).choose(&mut self.random)
            {
                self.attack_cooldown = self.wait(BETWEEN_ATTACKS, now);
                (controls.attack, controls.aim) = (true, Some(way));
                controls.switch = Some(Switch::To(weapon));
            }
        }
        if may_attack {
            let near = way.length() < BODY.x + PUNCH_REACH;
            controls.grab = controls.attack && near && self.random.gen_bool(GRAB_CHANCE);
            controls.parry = is_threatened(net, fighter) && self.random.gen_bool(PARRY_CHANCE);
        }
        controls
    }
}

fn is_threatened(net: &Net, fighter: &Fighter) -> bool {
    let Some(own) = net.object(fighter.id()) else { return false };
    net.projectiles().filter(|shot| shot.shooter != own.id() && !shot.stuck).any(|shot| {
        let way = Vec2::from(own.position()) - Vec2::from(shot.position);
        way.length() < THREAT_RANGE && way.dot(shot.velocity.into()) > 0.0
    })
}

fn way_to_enemy(net: &Net, fighter: &Fighter) -> Option<Vec2> {
    let own = net.object(fighter.id())?;
    (net.objects().filter(|other| is_enemy(&own, other)))
        .map(|enemy| Vec2::from(enemy.position()) - Vec2::from(own.position()))
        .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
}
