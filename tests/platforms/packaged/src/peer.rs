//! One machine's game: its frame, and what it makes of each event.

use std::time::Duration;

use jostle::{Denial, Error, Event, Prize, Session};

use crate::archer::Archer;
use crate::arena::{RING, launch_raft, steer_raft};
use crate::bot::{self, Pad};
use crate::rules::{News, POWDER_KEG, RingOut};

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
    pub fn frame(&mut self, net: &mut Session<RingOut>, now: Duration) -> Result<(), Error> {
        net.frame(now, &RING, |net, event| self.hear(net, event))
    }

    fn tick(&mut self, net: &mut Session<RingOut>) -> Result<(), Error> {
        steer_raft(net)?;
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
            (Event::Tick, _) => self.tick(net)?,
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
            (Event::Hurt { hit, .. }, Some(me)) => {
                me.knock_back(&hit);
                net.announce(&News::Struck { part: hit.part, splash: hit.splash })?;
            }
            (Event::Granted { winner, .. }, Some(me)) => me.has_bomb |= net.me() == Some(winner),
            (Event::Contact { .. }, _) => self.contacts += 1,
            (Event::JoinFailed { reason, .. }, _) => eprintln!("cannot join: {reason}"),
            _ => {}
        }
        Ok(())
    }
}
