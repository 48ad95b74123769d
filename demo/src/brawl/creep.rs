//! The creep that guards the health pack. The host spawns it, and when its owner leaves, the
//! arbiter carries on from the motion and state that it is handed.

use glam::Vec2;
use jostle::{Body, Error, Hit, Motion, ObjectId, Orphan, Shot, Side};

use super::Net;
use super::arena::TOP_LEDGE;
use super::health::Health;
use super::state::State;
use super::timer::Timer;
use super::weapons::{self, PUNCH_REACH, WeaponKind};
use crate::units::{BODY, DT, TICK_RATE};

pub const FULL_HEALTH: Health = Health(20);
const SIZE: Vec2 = Vec2::new(28.0, 20.0);
const HOME: Vec2 = Vec2::new(TOP_LEDGE.left + SIZE.x, TOP_LEDGE.top - SIZE.y / 2.0);
const SPEED: f32 = 45.0;
/// In ticks. It bites far less often than a fighter punches, so that it can be run past.
const BITE_COOLDOWN: i64 = TICK_RATE;
/// It walks for this long, then looks around for as long.
const WALK_TICKS: i64 = 2 * TICK_RATE;
/// Long enough for whoever beat it to take the health pack in peace.
const RESPAWN_TICKS: i64 = 8 * TICK_RATE;

/// The creep, on the peer that owns it. One that adopts it starts with both timers run out.
#[derive(Debug)]
pub struct Creep {
    id: ObjectId,
    motion: Motion,
    health: Health,
    bite_cooldown: Timer,
    respawn: Timer,
}

impl Creep {
    pub fn spawn(net: &mut Net) -> Result<Self, Error> {
        let body = Body::new(HOME, SIZE).solid(false).orphan(Orphan::Adopt);
        let id = net.spawn(body, &State::Creep { health: FULL_HEALTH })?;
        Ok(Self::new(id, Motion::at(HOME), FULL_HEALTH))
    }

    pub fn new(id: ObjectId, motion: Motion, health: Health) -> Self {
        Self { id, motion, health, bite_cooldown: Timer::default(), respawn: Timer::default() }
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    fn update(&mut self, net: &mut Net, motion: Motion, health: Health) -> Result<(), Error> {
        (self.motion, self.health) = (motion, health);
        net.update(self.id, motion, &State::Creep { health })
    }

    pub fn step(&mut self, net: &mut Net, bites: bool) -> Result<(), Error> {
        let Self { id, motion, health, .. } = *self;
        let now = net.current_tick();
        if !health.is_alive() {
            if !self.respawn.is_running(now) {
                net.respawn(id, HOME)?;
                net.set_hittable(id, true)?;
                self.update(net, Motion::at(HOME), FULL_HEALTH)?;
            }
            return Ok(());
        }
        let at = Vec2::from(motion.position());
        let facing = match at.x {
            x if x < TOP_LEDGE.left + SIZE.x / 2.0 => Side::Right,
            x if x > TOP_LEDGE.right - SIZE.x / 2.0 => Side::Left,
            _ => motion.facing(),
        };
        let ahead = Vec2::X * facing.sign();
        let velocity = if now.number() / WALK_TICKS % 2 == 0 { ahead * SPEED } else { Vec2::ZERO };
        let at = at + velocity * DT;
        self.update(net, Motion::new(at, velocity).with_facing(facing), health)?;

        let jaws = at + ahead * PUNCH_REACH;
        let in_reach = |centre: Vec2| (centre - jaws).abs().cmplt(BODY / 2.0).all();
        let prey =
            net.objects().any(|o| o.state().is_live_fighter() && in_reach(o.position().into()));
        if bites && prey && !self.bite_cooldown.is_running(now) {
            self.bite_cooldown = Timer::until(now + BITE_COOLDOWN);
            net.fire(id, Shot::new(WeaponKind::Punch.id(), at, ahead))?;
        }
        Ok(())
    }

    pub fn hurt(&mut self, net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
        let (mut motion, health) = (self.motion, self.health.minus(weapons::damage(hit)));
        if !health.is_alive() {
            self.respawn = Timer::until(net.current_tick() + RESPAWN_TICKS);
            motion = Motion::at(motion.position());
            net.set_hittable(hit.target, false)?;
        }
        self.update(net, motion, health)
    }
}
