//! A player's own character: its physics, its weapons and its shield.

use glam::{Vec2, vec2};
use jostle::{Body, Error, Hit, Level, Motion, ObjectId, Session, Shot, Side};

use crate::arena::{RING, raft};
use crate::bot::Pad;
use crate::rules::*;

const SIZE: Vec2 = vec2(0.8, 1.8);
const START_HEIGHT: f32 = 3.0;
const PIT_DEPTH: f32 = 4.0;
const RUN_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 8.0;
/// The share of the way to the wanted speed that is made up in a tick. Low, so knockback carries.
const GRIP: f32 = 0.06;

pub struct Archer {
    pub id: ObjectId,
    pub centre: Vec2,
    pub has_bomb: bool,
    velocity: Vec2,
    facing: Side,
    shielding: bool,
}

impl Archer {
    pub fn spawn(net: &mut Session<RingOut>, x: f32) -> Result<Self, Error> {
        let (centre, velocity) = (vec2(x, START_HEIGHT), Vec2::ZERO);
        let id = net.spawn(Body::new(centre, SIZE), &Kind::Archer)?;
        Ok(Self { id, centre, velocity, has_bomb: false, facing: Side::Right, shielding: false })
    }

    pub fn tick(&mut self, net: &mut Session<RingOut>, pad: &Pad) -> Result<(), Error> {
        (self.facing, self.shielding) = (pad.facing, pad.shield);
        self.walk(net, pad)?;
        if self.centre.y < -PIT_DEPTH {
            (self.centre, self.velocity) = (vec2(0.0, START_HEIGHT), Vec2::ZERO);
            net.announce(&News::Fell)?;
            net.respawn(self.id, self.centre)?;
        }
        pad.shoot_at.map_or(Ok(()), |target| self.shoot(net, target))
    }

    fn walk(&mut self, net: &mut Session<RingOut>, pad: &Pad) -> Result<(), Error> {
        self.velocity.x += (pad.run * RUN_SPEED - self.velocity.x) * GRIP;
        self.velocity += GRAVITY * DT;
        let feet = self.centre - Vec2::Y * SIZE.y / 2.0;
        let mut wanted = self.velocity * DT;

        let deck = raft(net).filter(|raft| {
            let (min, max) = (raft.rect().min(), raft.rect().max());
            (min[0]..max[0]).contains(&feet.x) && feet.y >= min[1] && feet.y + wanted.y < max[1]
        });
        let deck = deck.map(|raft| (raft.id(), raft.rect().max()[1], raft.velocity()[0]));
        wanted.x += deck.map_or(0.0, |(_, _, drift)| drift * DT);

        let mut step = Vec2::from(net.collide(self.id, wanted)?.step());
        // Starting a little above the feet keeps rounding from dropping them through the floor.
        let above = feet + Vec2::Y * 0.01;
        let floor =
            RING.trace_at(net.current_tick(), above.into(), (feet + step).into()).map(|_| 0.0);
        if let Some(ground) = deck.map(|(_, top, _)| top).or(floor) {
            step.y = ground - feet.y;
            self.velocity.y = if pad.jump { JUMP_SPEED } else { 0.0 };
        }
        self.centre += step;

        let motion = Motion::new(self.centre, step / DT).with_platform(deck.map(|(id, ..)| id));
        net.update(self.id, motion.with_facing(self.facing).with_pose(STANDING), &Kind::Archer)
    }

    fn shoot(&mut self, net: &mut Session<RingOut>, target: Vec2) -> Result<(), Error> {
        let (weapon, speed, knockback) = match std::mem::take(&mut self.has_bomb) {
            true => (BOMB, BOMB_SPEED, Knockback(14.0)),
            false => (BOW, ARROW_SPEED, Knockback(10.0)),
        };
        let flight = self.centre.distance(target) / speed;
        let aim = target - self.centre - GRAVITY * flight * flight / 2.0;
        net.fire(self.id, Shot::new(weapon, self.centre, aim).data(knockback))?;
        Ok(())
    }

    /// The shield stops arrows from the front, and nothing else.
    pub fn blocks(&self, hit: &Hit<Knockback>) -> bool {
        self.shielding && hit.weapon == BOW && hit.direction[0] * self.facing.sign() < 0.0
    }

    pub fn knock_back(&mut self, hit: &Hit<Knockback>) {
        let bonus = if hit.part == HEAD { 1.5 } else { 1.0 };
        self.velocity += Vec2::from(hit.direction) * hit.data.0 * hit.strength * bonus;
    }
}
