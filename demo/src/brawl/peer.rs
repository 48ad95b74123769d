//! One peer's game: what it does with its session in each frame.

use jostle::{Error, Event, Object, PeerId, Status};

use super::bot::Bot;
use super::controls::Controls;
use super::creep::Creep;
use super::fighter::{Fighter, Stride};
use super::shared::{Round, Settings};
use super::thing::{Seat, Thing};
use super::{Brawl, Net, arena, lift, movement};
use crate::cli::flags::BrawlFlags;

/// Who works a fighter's controls in a tick.
#[derive(Clone, Copy, Debug)]
pub enum Pilot {
    Player(Controls),
    Bot,
}

/// Whatever stands outside the game: it gives the controls, and watches what happens.
pub trait Driver {
    fn pilot(&mut self, seat: Seat) -> Pilot;

    /// Whether bots and the creep attack.
    fn is_hostile(&self) -> bool;

    /// A tick has run.
    fn ticked(&mut self, net: &Net, strides: &[Stride]);

    fn event(&mut self, net: &Net, event: &Event<Brawl>);
}

#[derive(Debug)]
pub struct Peer {
    flags: BrawlFlags,
    fighters: Vec<(Fighter, Bot)>,
    creep: Creep,
}

impl Peer {
    pub fn new(flags: BrawlFlags) -> Self {
        Self { flags, fighters: Vec::new(), creep: Creep::default() }
    }

    pub fn fighters(&self) -> impl Iterator<Item = &Fighter> {
        self.fighters.iter().map(|(fighter, _)| fighter)
    }

    /// The game's part of a frame, between the session's `receive` and `send`.
    pub fn frame(&mut self, net: &mut Net, driver: &mut impl Driver) -> Result<(), Error> {
        for _ in 0..net.ticks_due() {
            net.tick();
            if net.status() == Status::Joined {
                self.tick(net, driver)?;
            }
        }
        while let Some(event) = net.next_event() {
            driver.event(net, &event);
            if net.status() == Status::Joined {
                self.react(net, event)?;
            }
        }
        Ok(())
    }

    fn tick(&mut self, net: &mut Net, driver: &mut impl Driver) -> Result<(), Error> {
        let hostile = driver.is_hostile();
        // Whichever peer owns them now runs them, and before the fighters, who may ride the lift.
        let own = net.objects().filter(Object::is_own).map(|object| (object.id(), *object.state()));
        for (id, thing) in own.collect::<Vec<_>>() {
            match thing {
                Thing::Lift => lift::step(net, id)?,
                Thing::Creep { .. } => self.creep.step(net, id, hostile)?,
                Thing::Fighter { .. } => {}
            }
        }
        let mut strides = Vec::new();
        for (fighter, bot) in &mut self.fighters {
            let controls = match driver.pilot(fighter.seat()) {
                Pilot::Player(controls) => controls,
                Pilot::Bot => bot.controls(net, fighter, hostile),
            };
            strides.push(fighter.step(net, controls)?);
        }
        net.step_projectiles(&*arena::LEVEL);
        driver.ticked(net, &strides);
        Ok(())
    }

    fn react(&mut self, net: &mut Net, event: Event<Brawl>) -> Result<(), Error> {
        let mut fighters = self.fighters.iter_mut().map(|(fighter, _)| fighter);
        match event {
            Event::Joined { me, .. } => self.enter(net, me)?,
            Event::Announced { from, message, .. } => net.match_state_mut().apply(from, message),
            Event::Started(start) if net.match_state_mut().begin(Round(start.tick)) => {
                fighters.try_for_each(|fighter| fighter.restart(net))?;
            }
            Event::Hit(hit) => {
                fighters.try_for_each(|fighter| fighter.take(net, &hit))?;
                self.creep.take(net, &hit)?;
            }
            Event::Granted { prize, winner, .. } if Some(winner) == net.me() => {
                // Both players at one keyboard may have claimed it, and only one gets it.
                fighters.any(|fighter| fighter.collect(prize));
            }
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, net: &mut Net, me: PeerId) -> Result<(), Error> {
        net.set_predictor(|motion, thing| match thing {
            Thing::Fighter { .. } => movement::predict(motion),
            Thing::Creep { .. } | Thing::Lift => movement::coast(motion),
        });
        self.impose_flags(net)?;
        let seats: &[Seat] =
            if self.flags.couch { &[Seat::First, Seat::Second] } else { &[Seat::First] };
        for &seat in seats {
            let fighter = Fighter::spawn(net, seat, seat.place(me))?;
            let stream = 2 * u64::from(me.number()) + seat as u64;
            self.fighters.push((fighter, Bot::new(self.flags.lag.seed, stream)));
        }
        if net.objects().all(|object| object.state().is_fighter()) {
            lift::spawn(net)?;
            Creep::spawn(net)?;
        }
        Ok(())
    }

    /// What this peer's flags name holds for the whole match. The rest stays as it is.
    fn impose_flags(&self, net: &mut Net) -> Result<(), Error> {
        if let Some(rule) = self.flags.rules.rule {
            net.set_rule(rule)?;
        }
        if self.flags.no_lag_compensation {
            net.set_lag_compensation(false)?;
        }
        let mut settings = net.match_state().settings();
        settings.conditions = self.flags.lag.over(settings.conditions);
        settings.teams |= self.flags.teams;
        change_settings(net, settings)
    }
}

pub fn change_settings(net: &mut Net, settings: Settings) -> Result<(), Error> {
    if settings == net.match_state().settings() {
        return Ok(());
    }
    net.announce(&net.match_state().change(settings))
}

/// Keeps a peer with no player at it from holding up a round: it is ready for the first, and for
/// a later one as soon as another peer is.
pub fn ready_unattended(net: &mut Net) -> Result<(), Error> {
    let wanted = net.start().is_none() || net.peers().any(|peer| net.is_ready(peer));
    if wanted && net.status() == Status::Joined { net.set_ready(true) } else { Ok(()) }
}
