//! The rules of the brawl, which are the same in a page and in a native peer.

use std::time::Duration;

use glam::Vec2;
use jostle::{
    Body, Config, Error, Event, Fact, Hit, Motion, ObjectId, PeerId, PlayerId, Session, Shot, Up,
    Weapon, WeaponId,
};
use serde::{Deserialize, Serialize};

use crate::arena::{Mover, Pad, SIZE, ledges};
use crate::scoreboard::{COLOURS, FULL_HEALTH, Report, Scoreboard, tidy};

/// Peers whose builds differ refuse each other, so raise the version when the rules change.
const BUILD: &str = concat!("ledges ", env!("CARGO_PKG_VERSION"));
const GUN: WeaponId = WeaponId::new(0);
/// From a fighter's centre to the end of its gun.
const MUZZLE: Vec2 = Vec2::new(28.0, 5.0);
/// How long a fighter stays knocked out.
const DOWN_TICKS: u32 = 75;
/// A fall scores for whoever has hit the fighter within this many ticks, which is 3 s.
const BLAME_TICKS: u32 = 180;

#[derive(Debug)]
pub struct Brawl;

impl jostle::Game for Brawl {
    type State = Look;
    type Message = Report;
    type Shot = ();
    type Match = Scoreboard;

    fn apply(scoreboard: &mut Scoreboard, fact: Fact<Report>) {
        scoreboard.apply(fact);
    }
}

/// What others need to draw a fighter, besides its motion.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Look {
    pub health: u8,
    pub grounded: bool,
}

pub fn config(name: &str) -> Config {
    let gun = Weapon::projectile(760.0, Duration::from_millis(1200)).radius(4.0);
    Config::new("ledges", BUILD)
        .max_peers(COLOURS.len())
        .join_data(tidy(name))
        .weapon(GUN, gun.cooldown(Duration::from_millis(320)))
}

/// One peer's game. It gets a new fighter whenever it has joined or reconnected.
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
        name: &str,
    ) -> Result<Vec<Event<Brawl>>, Error> {
        self.latched =
            Pad { jump: pad.jump || self.latched.jump, fire: pad.fire || self.latched.fire, ..pad };
        let mut events = Vec::new();
        net.frame(now, &ledges(), |net, event| {
            match (&event, &mut self.fighter) {
                (Event::Joined { me, .. }, _) => self.fighter = Some(Fighter::spawn(net, *me)?),
                (Event::Tick, Some(fighter)) => {
                    fighter.go_by(net, name)?;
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
    /// The name that it has last announced.
    name: Option<String>,
    /// Who would score by its fall, and for how many more ticks.
    blamed: Option<(PlayerId, u32)>,
    /// The ticks until it is back, while it is knocked out.
    down: Option<u32>,
}

impl Fighter {
    fn spawn(net: &mut Session<Brawl>, me: PeerId) -> Result<Self, Error> {
        let record = net.match_state().get(net.player_key().id());
        let (spot, wounds) = record.map_or((me.number(), 0), |it| (it.colour().into(), it.wounds));
        let mover = Mover::entering(spot);
        let look = Look { health: FULL_HEALTH.saturating_sub(wounds).max(1), grounded: false };
        let id = net.spawn(Body::new(mover.centre, SIZE).standable(Up::NegativeY), &look)?;
        Ok(Self { id, mover, look, name: None, blamed: None, down: None })
    }

    fn go_by(&mut self, net: &mut Session<Brawl>, name: &str) -> Result<(), Error> {
        if self.name.as_deref() == Some(name) {
            return Ok(());
        }
        self.name = Some(name.into());
        net.announce(&Report::Named(tidy(name)))
    }

    fn tick(&mut self, net: &mut Session<Brawl>, pad: Pad) -> Result<(), Error> {
        self.blamed = self.blamed.and_then(|(by, ticks)| Some((by, ticks.checked_sub(1)?)));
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

    fn take(&mut self, net: &mut Session<Brawl>, hit: &Hit<()>, by: PlayerId) -> Result<(), Error> {
        let Some(health) = self.look.health.checked_sub(1) else { return Ok(()) };
        (self.look.health, self.blamed) = (health, Some((by, BLAME_TICKS)));
        self.mover.knock_back(hit.direction.into());
        if health == 0 { self.go_down(net) } else { net.announce(&Report::Wounded) }
    }

    fn go_down(&mut self, net: &mut Session<Brawl>) -> Result<(), Error> {
        (self.look.health, self.down) = (0, Some(DOWN_TICKS));
        net.set_solid(self.id, false)?;
        net.set_hittable(self.id, false)?;
        let by = self.blamed.take().map(|(by, _)| by);
        net.announce(&Report::KnockedOut { by, at: self.mover.centre.into() })
    }

    fn get_up(&mut self, net: &mut Session<Brawl>) -> Result<(), Error> {
        let enemies = net.objects().filter(|it| !it.is_own()).map(|it| it.position().into());
        self.mover = Mover::entering_away_from(&Vec::from_iter(enemies));
        (self.look.health, self.down) = (FULL_HEALTH, None);
        net.respawn(self.id, self.mover.centre)?;
        net.set_solid(self.id, true)?;
        net.set_hittable(self.id, true)
    }
}
