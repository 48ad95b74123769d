//! One machine's game: its frame, and what it makes of each event.

use jostle::{Denial, Error, Event, Prize, Session, Status};

use crate::archer::Archer;
use crate::arena::{RING, launch_raft, steer_raft};
use crate::bot::{self, Pad};
use crate::rules::{HEAD, POWDER_KEG, RingOut};

/// How many ticks pass between two kegs in the middle of the ring.
const KEG_INTERVAL: i64 = 150;

#[derive(Default)]
pub struct Peer {
    archer: Option<Archer>,
    /// Lets go of the pad, so that what is in flight can land before scores are compared.
    pub resting: bool,
    pub contacts: u32,
    pub shots_blocked: u32,
}

impl Peer {
    /// The part of a frame between `receive` and `send`.
    pub fn frame(&mut self, net: &mut Session<RingOut>) -> Result<(), Error> {
        for _ in 0..net.ticks_due() {
            net.tick();
            if net.status() == Status::Joined {
                steer_raft(net)?;
                self.tick(net)?;
            }
            net.step_projectiles(&RING);
        }
        while let Some(event) = net.next_event() {
            self.hear(net, event)?;
        }
        Ok(())
    }

    fn tick(&mut self, net: &mut Session<RingOut>) -> Result<(), Error> {
        let Some(archer) = &mut self.archer else { return Ok(()) };
        let now = net.current_tick();
        let Some(start) = net.start().filter(|start| start.tick <= now && !self.resting) else {
            return archer.tick(net, &Pad::default());
        };
        archer.tick(net, &bot::play(net, archer, start))?;

        let keg = Prize::new(POWDER_KEG, ((now - start.tick) / KEG_INTERVAL) as u32);
        let taken = net.last_grant(POWDER_KEG).is_some_and(|(last, _)| last >= keg);
        if !taken && archer.centre.x.abs() < 1.0 {
            net.claim(keg)?;
        }
        Ok(())
    }

    fn hear(&mut self, net: &mut Session<RingOut>, event: Event<RingOut>) -> Result<(), Error> {
        match (event, &mut self.archer) {
            (Event::Joined { me, .. }, _) => {
                if net.is_arbiter() {
                    launch_raft(net)?;
                }
                self.archer = Some(Archer::spawn(net, (me.number() % 3) as f32 * 2.5 - 2.5)?);
                // A late joiner has no one to wait for, and must not call for a rematch.
                net.set_ready(net.start().is_none())?;
            }
            (Event::HitProposed { hit, .. }, Some(me)) if me.blocks(&hit) => net.refuse(&hit)?,
            (Event::HitDenied { reason: Denial::Refused, .. }, _) => self.shots_blocked += 1,
            (Event::Hit(hit), me) => {
                let score = net.match_state_mut();
                score.hits += 1;
                score.headshots += u32::from(hit.part == HEAD && !hit.splash);
                score.blasts += u32::from(hit.splash);
                if let Some(me) = me.as_mut().filter(|me| me.id == hit.target) {
                    me.knock_back(&hit);
                }
            }
            (Event::Announced { from, .. }, _) => {
                *net.match_state_mut().falls.entry(from).or_default() += 1;
            }
            (Event::Granted { winner, .. }, me) => {
                net.match_state_mut().kegs += 1;
                if let Some(me) = me {
                    me.has_bomb |= net.me() == Some(winner);
                }
            }
            (Event::Contact { .. }, _) => self.contacts += 1,
            (Event::JoinFailed { reason, .. }, _) => eprintln!("cannot join: {reason}"),
            _ => {}
        }
        Ok(())
    }
}
