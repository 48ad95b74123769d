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
/// How long it rears up before it bites, in ticks. That is long enough to see it and dodge.
pub const WIND_UP: i64 = 24;
/// It walks for this long, then looks around for as long.
const WALK_TICKS: i64 = 2 * TICK_RATE;
/// Long enough for whoever beat it to take the health pack in peace.
const RESPAWN_TICKS: i64 = 8 * TICK_RATE;

/// The creep, on the peer that owns it. One that adopts it starts with no bite or respawn under way.
#[derive(Debug)]
pub struct Creep {
    id: ObjectId,
    motion: Motion,
    health: Health,
    wind_up: Option<Timer>,
    respawn: Timer,
}

impl Creep {
    pub fn spawn(net: &mut Net) -> Result<Self, Error> {
        let body = Body::new(HOME, SIZE).solid(false).orphan(Orphan::Adopt);
        let id = net.spawn(body, &State::Creep { health: FULL_HEALTH, winds_up: false })?;
        Ok(Self::new(id, Motion::at(HOME), FULL_HEALTH))
    }

    pub fn new(id: ObjectId, motion: Motion, health: Health) -> Self {
        Self { id, motion, health, wind_up: None, respawn: Timer::default() }
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    fn update(&mut self, net: &mut Net, motion: Motion, health: Health) -> Result<(), Error> {
        (self.motion, self.health) = (motion, health);
        net.update(self.id, motion, &State::Creep { health, winds_up: self.wind_up.is_some() })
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
        let jaws = at + ahead * PUNCH_REACH;
        let in_reach = |centre: Vec2| (centre - jaws).abs().cmplt(BODY / 2.0).all();
        let prey =
            net.objects().any(|o| o.state().is_live_fighter() && in_reach(o.position().into()));
        let bite = WeaponKind::Bite.id();
        if self.wind_up.take_if(|wind_up| !wind_up.is_running(now)).is_some() {
            net.fire(id, Shot::new(bite, at, ahead))?;
        } else if bites && prey && net.cooldown_left(id, bite)?.is_zero() {
            self.wind_up.get_or_insert(Timer::until(now + WIND_UP));
        }

        let walks = self.wind_up.is_none() && now.number() / WALK_TICKS % 2 == 0;
        let velocity = if walks { ahead * SPEED } else { Vec2::ZERO };
        self.update(net, Motion::new(at + velocity * DT, velocity).with_facing(facing), health)
    }

    pub fn hurt(&mut self, net: &mut Net, hit: &Hit<()>) -> Result<(), Error> {
        let (mut motion, health) = (self.motion, self.health.minus(weapons::damage(hit)));
        if !health.is_alive() {
            self.respawn = Timer::until(net.current_tick() + RESPAWN_TICKS);
            self.wind_up = None;
            motion = Motion::at(motion.position());
            net.set_hittable(hit.target, false)?;
        }
        self.update(net, motion, health)
    }
}
