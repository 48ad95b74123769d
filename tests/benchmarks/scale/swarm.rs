//! One peer's objects, which drift through the level and keep their share of shots in the air.

use std::hint::black_box;
use std::time::Duration;

use glam::Vec2;
use jostle::{Address, Body, Config, Error, Event, Motion, ObjectId, Rect, Session, Shot};
use jostle::{Weapon, WeaponId};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::common::port::Plug;
use crate::common::{TICK, TICKS_PER_SECOND};

const GUN: WeaponId = WeaponId::new(0);
const SIZE: [f32; 2] = [32.0, 48.0];

pub struct Types;

impl jostle::Game for Types {
    /// How often it has been hit.
    type State = u8;
    type Message = ();
    type Shot = ();
    type Match = ();
}

/// One peer's part of the load.
#[derive(Clone, Copy)]
pub struct Share {
    pub objects: usize,
    pub projectiles: usize,
    pub level: [f32; 2],
}

struct Drifter {
    id: ObjectId,
    position: Vec2,
    velocity: Vec2,
    wounds: u8,
}

pub struct Swarm {
    pub net: Session<Types>,
    share: Share,
    walls: [Rect; 4],
    random: ChaCha8Rng,
    /// In order of id.
    drifters: Vec<Drifter>,
    /// How many of its own projectiles the last frame drew.
    own_in_the_air: usize,
}

fn fraction(random: &mut ChaCha8Rng) -> f32 {
    random.next_u32() as f32 / u32::MAX as f32
}

fn direction(random: &mut ChaCha8Rng) -> Vec2 {
    Vec2::from_angle(fraction(random) * std::f32::consts::TAU)
}

impl Swarm {
    pub fn new(plug: Plug, host: Option<Address>, share: Share, seed: u64) -> Result<Self, Error> {
        let gun = Weapon::projectile(400.0, Duration::from_secs(2));
        let config = Config::new("scale", "1").weapon(GUN, gun).public(true);
        let net = match host {
            None => Session::host(plug, config),
            Some(host) => Session::join(plug, host, config),
        }?;
        let [right, bottom] = share.level.map(|side| side + 100.0);
        let walls = [
            Rect::from_corners([-200.0, -200.0], [right, -100.0]),
            Rect::from_corners([-200.0, -200.0], [-100.0, bottom]),
            Rect::from_corners([-200.0, bottom], [right, bottom + 100.0]),
            Rect::from_corners([right, -200.0], [right + 100.0, bottom]),
        ];
        let random = ChaCha8Rng::seed_from_u64(seed);
        Ok(Self { net, share, walls, random, drifters: Vec::new(), own_in_the_air: 0 })
    }

    pub fn frame(&mut self, now: Duration) -> Result<(), Error> {
        self.net.receive(now)?;
        for _ in 0..self.net.ticks_due() {
            self.net.tick();
            self.drift()?;
            self.shoot()?;
            self.net.step_projectiles(&self.walls);
        }
        self.net.send()?;
        while let Some(event) = self.net.next_event() {
            match event {
                Event::Joined { .. } => (0..self.share.objects).try_for_each(|_| self.spawn())?,
                Event::Hit(hit) => {
                    if let Ok(index) = self.drifters.binary_search_by_key(&hit.target, |d| d.id) {
                        self.drifters[index].wounds = self.drifters[index].wounds.wrapping_add(1);
                    }
                }
                _ => {}
            }
        }
        for object in self.net.objects() {
            black_box((object.smooth_position(), object.state()));
        }
        let me = self.net.me();
        let drawn = self.net.projectiles().map(black_box);
        self.own_in_the_air = drawn.filter(|drawn| Some(drawn.shot.peer()) == me).count();
        Ok(())
    }

    fn spawn(&mut self) -> Result<(), Error> {
        let position = Vec2::from(self.share.level.map(|side| side * fraction(&mut self.random)));
        let id = self.net.spawn(Body::new(position, SIZE), &0)?;
        let velocity = 150.0 * direction(&mut self.random);
        self.drifters.push(Drifter { id, position, velocity, wounds: 0 });
        Ok(())
    }

    fn drift(&mut self) -> Result<(), Error> {
        for Drifter { id, position, velocity, wounds } in &mut self.drifters {
            let allowed = self.net.collide(*id, *velocity * TICK.as_secs_f32())?;
            *position += Vec2::from(allowed.step());
            if allowed.blocked_by().is_some() {
                velocity.x = -velocity.x;
            }
            let inside = position.clamp(Vec2::ZERO, self.share.level.into());
            *velocity = Vec2::select(inside.cmpeq(*position), *velocity, -*velocity);
            *position = inside;
            self.net.update(*id, Motion::new(inside, *velocity), wounds)?;
        }
        Ok(())
    }

    /// Replaces the shots that have ended, a few at a time so that they do not all end together.
    fn shoot(&mut self) -> Result<(), Error> {
        // Others see a shot only once it has arrived, so a few more are needed than the share.
        let wanted = self.share.projectiles + self.share.projectiles / 16;
        let most = wanted.div_ceil(TICKS_PER_SECOND as usize);
        let missing = wanted.saturating_sub(self.own_in_the_air).min(most);
        for _ in 0..missing.min(self.drifters.len()) {
            let shooter = &self.drifters[self.random.next_u32() as usize % self.drifters.len()];
            let shot = Shot::new(GUN, shooter.position, direction(&mut self.random));
            self.net.fire(shooter.id, shot)?;
        }
        Ok(())
    }

    /// The age in ticks of the stalest state of another peer's object.
    pub fn oldest_state(&self) -> i64 {
        let others = self.net.objects().filter(|object| !object.is_own());
        others.map(|object| self.net.current_tick() - object.latest_tick()).max().unwrap_or(0)
    }
}
