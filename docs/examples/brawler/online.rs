//! The game's part in a match: its types, its config and its frame.

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::{
    Body, Config, Error, Event, Hit, Motion, ObjectId, PeerId, Rect, Rule, Session, Shot, Status,
    Weapon, WeaponId,
};
use serde::{Deserialize, Serialize};

use crate::offline::{ARENA, Mover, Pad, SIZE};

#[derive(Debug)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = Health;
    type Message = Knockout;
    type Shot = ();
    type Match = BTreeMap<PeerId, u32>;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Health(pub u8);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Knockout {
    by: PeerId,
}

const GUN: WeaponId = WeaponId::new(0);
const FULL: Health = Health(100);

pub fn config() -> Config {
    let gun = Weapon::projectile(900.0, Duration::from_secs(1));
    Config::new("brawl", env!("CARGO_PKG_VERSION"))
        .rule(Rule::Aligned)
        .anticipation(true)
        .weapon(GUN, gun.cooldown(Duration::from_millis(250)))
}

pub struct Player {
    id: ObjectId,
    pub mover: Mover,
    health: Health,
}

fn corner(peer: PeerId) -> Mover {
    Mover::standing(100.0 + 400.0 * (peer.number() % 2) as f32)
}

/// One peer's game. It has a player from the moment that it has joined.
#[derive(Default)]
pub struct Peer {
    pub player: Option<Player>,
}

impl Peer {
    /// The part of a frame between `receive` and `send`.
    pub fn frame(&mut self, net: &mut Session<Brawl>, pad: Pad) -> Result<(), Error> {
        let level = [Rect::from_corners([0.0, ARENA.y], [ARENA.x, ARENA.y + 50.0])];
        for _ in 0..net.ticks_due() {
            net.tick();
            if let (Some(player), Status::Joined) = (&mut self.player, net.status()) {
                player.tick(net, pad)?;
            }
            net.step_projectiles(&level);
        }
        while let Some(event) = net.next_event() {
            self.hear(net, event)?;
        }
        Ok(())
    }

    fn hear(&mut self, net: &mut Session<Brawl>, event: Event<Brawl>) -> Result<(), Error> {
        match (event, &mut self.player) {
            (Event::Joined { me, .. }, _) => {
                let mover = corner(me);
                let id = net.spawn(Body::new(mover.centre, SIZE), &FULL)?;
                self.player = Some(Player { id, mover, health: FULL });
            }
            (Event::Hit(hit), Some(player)) if player.is_hit_by(net, &hit) => {
                player.hurt(net, hit.shot.peer())?;
            }
            (Event::Announced { message: Knockout { by }, .. }, _) => {
                *net.match_state_mut().entry(by).or_default() += 1;
            }
            (Event::JoinFailed { reason, .. }, _) => eprintln!("cannot join: {reason}"),
            _ => {}
        }
        Ok(())
    }
}

impl Player {
    fn tick(&mut self, net: &mut Session<Brawl>, pad: Pad) -> Result<(), Error> {
        let allowed = net.collide(self.id, self.mover.wanted_step(pad))?;
        self.mover.move_through_level(allowed.step().into());
        net.update(self.id, Motion::new(self.mover.centre, self.mover.velocity), &self.health)?;
        if let Some(aim) = pad.fire
            && net.cooldown_left(self.id, GUN)?.is_zero()
        {
            net.fire(self.id, Shot::new(GUN, self.mover.centre, aim))?;
        }
        Ok(())
    }

    fn is_hit_by(&self, net: &Session<Brawl>, hit: &Hit<()>) -> bool {
        hit.target == self.id && net.object(self.id).is_some_and(|body| body.life() == hit.life)
    }

    fn hurt(&mut self, net: &mut Session<Brawl>, by: PeerId) -> Result<(), Error> {
        self.health.0 = self.health.0.saturating_sub(25);
        if self.health.0 == 0 && net.status() == Status::Joined {
            net.announce(&Knockout { by })?;
            (self.mover, self.health) = (corner(self.id.creator()), FULL);
            net.respawn(self.id, self.mover.centre)?;
        }
        Ok(())
    }
}
