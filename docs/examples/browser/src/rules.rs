//! The rules of the brawl, which are the same in a page and in a native peer.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::Vec2;
use jostle::{
    Body, Config, Error, Event, Fact, Hit, Motion, ObjectId, PeerId, PlayerId, Session, Shot, Up,
    Weapon, WeaponId,
};
use serde::{Deserialize, Serialize};

use crate::arena::{Mover, Pad, SIZE, ledges};

/// The page has a colour for each.
pub const MAX_PLAYERS: u8 = 4;
pub const FULL_HEALTH: u8 = 4;
/// Peers whose builds differ refuse each other, so raise the version when the rules change.
const BUILD: &str = concat!("ledges ", env!("CARGO_PKG_VERSION"));
const GUN: WeaponId = WeaponId::new(0);
/// From a fighter's centre to the end of its gun.
const MUZZLE: Vec2 = Vec2::new(28.0, 5.0);
/// How long a fighter stays knocked out.
const DOWN_TICKS: u32 = 75;

#[derive(Debug)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = Look;
    type Message = Knockout;
    type Shot = ();
    /// The score. It is kept by player and not by peer, so that it outlasts a rejoin.
    type Match = BTreeMap<PlayerId, u32>;

    fn apply(scores: &mut Self::Match, fact: Fact<Knockout>) {
        if let Fact::Announced { message: Knockout { by: Some(by), .. }, .. } = fact {
            *scores.entry(by).or_default() += 1;
        }
    }
}

/// What others need to draw a fighter, besides its motion.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Look {
    pub colour: u8,
    pub health: u8,
    pub grounded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Knockout {
    /// Who hit the fighter last, unless it fell untouched.
    pub by: Option<PlayerId>,
    pub at: [f32; 2],
}

pub fn config() -> Config {
    let gun = Weapon::projectile(760.0, Duration::from_millis(1200)).radius(4.0);
    Config::new("ledges", BUILD)
        .max_peers(MAX_PLAYERS.into())
        .weapon(GUN, gun.cooldown(Duration::from_millis(320)))
}

/// One peer's game. It has a fighter from the moment that it has joined.
#[derive(Debug, Default)]
pub struct Fight {
    fighter: Option<Fighter>,
    /// The presses that no tick has used yet, as a frame may have no tick.
    latched: Pad,
}

impl Fight {
    /// Plays one frame. It hands the events on, to be shown.
    pub fn frame(
        &mut self,
        net: &mut Session<Brawl>,
        now: Duration,
        pad: Pad,
    ) -> Result<Vec<Event<Brawl>>, Error> {
        self.latched =
            Pad { jump: pad.jump || self.latched.jump, fire: pad.fire || self.latched.fire, ..pad };
        let mut events = Vec::new();
        net.frame(now, &ledges(), |net, event| {
            match (&event, &mut self.fighter) {
                (Event::Joined { me, .. }, _) => self.fighter = Some(Fighter::spawn(net, *me)?),
                (Event::Tick, Some(fighter)) => {
                    fighter.tick(net, self.latched)?;
                    self.latched = Pad { jump: false, fire: false, ..pad };
                }
                (Event::Hurt { hit, by, .. }, Some(fighter)) => fighter.take(net, hit, *by)?,
                _ => {}
            }
            events.push(event);
            Ok(())
        })?;
        Ok(events)
    }
}

#[derive(Debug)]
struct Fighter {
    id: ObjectId,
    mover: Mover,
    look: Look,
    last_hit_by: Option<PlayerId>,
    /// The ticks until it is back, while it is knocked out.
    down: Option<u32>,
}

impl Fighter {
    fn spawn(net: &mut Session<Brawl>, me: PeerId) -> Result<Self, Error> {
        let mover = Mover::entering(me.number());
        let look = Look { colour: 0, health: FULL_HEALTH, grounded: false };
        let id = net.spawn(Body::new(mover.centre, SIZE).standable(Up::NegativeY), &look)?;
        Ok(Self { id, mover, look, last_hit_by: None, down: None })
    }

    fn tick(&mut self, net: &mut Session<Brawl>, pad: Pad) -> Result<(), Error> {
        self.yield_colour(net);
        let mut velocity = Vec2::ZERO;
        match self.down {
            Some(0) => self.get_up(net)?,
            Some(ticks) => self.down = Some(ticks - 1),
            None if self.mover.has_fallen() => self.go_down(net)?,
            None => {
                let allowed = net.collide(self.id, self.mover.wanted_step(pad))?;
                velocity =
                    self.mover.advance(allowed.step().into(), allowed.standing_on().is_some());
            }
        }
        self.look.grounded = self.mover.is_grounded();
        let motion = Motion::new(self.mover.centre, velocity).with_facing(self.mover.facing);
        net.update(self.id, motion, &self.look)?;

        if pad.fire && self.down.is_none() {
            let ahead = self.mover.facing.sign();
            let muzzle = self.mover.centre + MUZZLE * Vec2::new(ahead, 1.0);
            net.fire(self.id, Shot::new(GUN, muzzle, [ahead, 0.0]))?;
        }
        Ok(())
    }

    /// Of two fighters with one colour the later to join takes another, so none is handed out.
    fn yield_colour(&mut self, net: &Session<Brawl>) {
        let wearers = |colour| net.objects().filter(move |it| it.latest_state().colour == colour);
        if wearers(self.look.colour).any(|it| it.owner() < self.id.creator())
            && let Some(free) = (0..MAX_PLAYERS).find(|&colour| wearers(colour).next().is_none())
        {
            self.look.colour = free;
        }
    }

    fn take(&mut self, net: &mut Session<Brawl>, hit: &Hit<()>, by: PlayerId) -> Result<(), Error> {
        self.look.health -= 1;
        self.last_hit_by = Some(by);
        self.mover.knock_back(hit.direction.into());
        if self.look.health == 0 { self.go_down(net) } else { Ok(()) }
    }

    fn go_down(&mut self, net: &mut Session<Brawl>) -> Result<(), Error> {
        (self.look.health, self.down) = (0, Some(DOWN_TICKS));
        net.set_solid(self.id, false)?;
        net.set_hittable(self.id, false)?;
        net.announce(&Knockout { by: self.last_hit_by.take(), at: self.mover.centre.into() })
    }

    fn get_up(&mut self, net: &mut Session<Brawl>) -> Result<(), Error> {
        let lives = net.object(self.id).map_or(0, |body| body.life());
        self.mover = Mover::entering(self.id.creator().number() + lives + 1);
        (self.look.health, self.down) = (FULL_HEALTH, None);
        net.respawn(self.id, self.mover.centre)?;
        net.set_solid(self.id, true)?;
        net.set_hittable(self.id, true)
    }
}
