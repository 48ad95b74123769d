//! One peer's frame. It makes the session's separate calls, and goes between `receive` and `send`.

use jostle::{Error, Event, Reaction};
use rapier2d::prelude::*;

use crate::ball::{self, Ball};
use crate::level::Arena;
use crate::player::{Pad, Player};
use crate::{Kickabout, Net};

pub struct Peer {
    arena: Arena,
    start: Vector,
    player: Option<Player>,
    /// Present on the one peer that owns it.
    ball: Option<Ball>,
}

impl Peer {
    /// A peer whose player will spawn at `start`.
    pub fn new(start: Vector) -> Self {
        Self { arena: Arena::default(), start, player: None, ball: None }
    }

    pub fn frame(&mut self, net: &mut Net, pad: Pad) -> Result<(), Error> {
        for _ in 0..net.ticks_due() {
            net.tick();
            if let Some(player) = &mut self.player {
                player.tick(net, &self.arena, pad)?;
                self.arena.physics.step();
                if let Some(ball) = &self.ball {
                    ball.publish(net, &self.arena)?;
                }
            }
            net.step_projectiles(&self.arena);
        }
        while let Some(event) = net.next_event() {
            self.hear(net, event)?;
        }
        Ok(())
    }

    fn hear(&mut self, net: &mut Net, event: Event<Kickabout>) -> Result<(), Error> {
        match event {
            Event::Joined { .. } => {
                // A peer that was cut off joins again, and then starts afresh.
                *self = Self::new(self.start);
                net.set_predictor(ball::predict);
                self.player = Some(Player::spawn(net, self.start)?);
                if net.is_arbiter() {
                    self.ball = Some(Ball::spawn(net, &mut self.arena)?);
                }
            }
            Event::HitPredicted { shot, target, direction, .. } => {
                let reaction = Reaction::new().launch(ball::kicked(direction.into()));
                net.predict_reaction(target, shot, reaction)?;
            }
            Event::Hurt { hit, .. } => {
                if let Some(ball) = &self.ball {
                    ball.launch(&mut self.arena, ball::kicked(hit.direction.into()));
                }
            }
            Event::OwnerChanged { object, owner, handover, .. } if Some(owner) == net.me() => {
                self.ball = Some(Ball::simulate(&mut self.arena, object, handover.motion()));
            }
            _ => {}
        }
        Ok(())
    }
}
