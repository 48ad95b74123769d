//! One peer's game: what it does with its session in each frame.

use std::time::Duration;

use jostle::{Ending, Error, Event, Impact, PeerId, Status};

use super::ball::Ball;
use super::blocks::{self, Block};
use super::bot::Bot;
use super::controls::Gamepad;
use super::creep::Creep;
use super::fighter::{Fighter, STOMP, Step};
use super::message::{Message, RuleChange};
use super::options::{MatchChanges, Options};
use super::reactions::Reactions;
use super::rules;
use super::state::State;
use super::terrain::Terrain;
use super::{Brawl, Net, ball, lift, movement, parry};
use crate::conditions::{ConditionChanges, LineKind};

/// All that steers the game from outside.
#[derive(Debug, Default)]
pub struct Input {
    /// One for each local player.
    pub gamepads: [Gamepad; 2],
    /// Whether bots play this peer's fighters, in place of the gamepads.
    pub bots_play: bool,
    /// Whether no player is there to get ready for a round.
    pub is_unattended: bool,
    /// Keeps bots and the creep from attacking, and makes a stomp harmless.
    pub truce: bool,
    /// Whether to show what a hit does before its target's owner has confirmed it.
    pub predict_reactions: bool,
    /// The kind of line that the player has put this peer on.
    pub line: LineKind,
}

/// What a frame shows to whoever draws or measures the game.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A tick has run, in which this peer's fighters took these steps.
    Ticked(&'a [Step]),
    /// The picture is as it would be drawn. This can come more than once in a tick.
    Drawn,
    /// The game is about to act on this event.
    Event(&'a Event<Brawl>),
}

#[derive(Debug)]
pub struct Peer {
    options: Options,
    fighters: Vec<(Fighter, Bot)>,
    creep: Option<Creep>,
    ball: Option<Ball>,
    reactions: Reactions,
}

impl Peer {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            fighters: Vec::new(),
            creep: None,
            ball: None,
            reactions: Reactions::default(),
        }
    }

    pub fn fighters(&self) -> impl Iterator<Item = &Fighter> {
        self.fighters.iter().map(|(fighter, _)| fighter)
    }

    #[cfg(test)]
    pub fn fighters_mut(&mut self) -> impl Iterator<Item = &mut Fighter> {
        self.fighters.iter_mut().map(|(fighter, _)| fighter)
    }

    /// One whole frame. `now` is the time since any fixed moment.
    pub fn frame(
        &mut self,
        net: &mut Net,
        now: Duration,
        input: &mut Input,
        mut observe: impl FnMut(&Net, Progress<'_>),
    ) -> Result<(), Error> {
        // These are the calls of `Session::frame`. They are apart so that `observe` gets each tick's
        // finished picture, also when one frame runs several ticks.
        net.receive(now)?;
        self.read_events(net, input, &mut observe)?;
        while net.ticks_due() > 0 {
            net.tick();
            self.read_events(net, input, &mut observe)?;
            let level = Terrain::of(net);
            if net.status() == Status::Joined {
                let steps = self.tick(net, input)?;
                observe(net, Progress::Ticked(&steps));
            }
            net.step_projectiles(&level);
            self.read_events(net, input, &mut observe)?;
            observe(net, Progress::Drawn);
        }
        observe(net, Progress::Drawn);
        net.send()
    }

    fn read_events(
        &mut self,
        net: &mut Net,
        input: &Input,
        observe: &mut impl FnMut(&Net, Progress<'_>),
    ) -> Result<(), Error> {
        while let Some(event) = net.next_event() {
            observe(net, Progress::Event(&event));
            if input.predict_reactions {
                self.reactions.handle(net, &event)?;
            }
            self.handle(net, event, input)?;
        }
        Ok(())
    }

    fn tick(&mut self, net: &mut Net, input: &mut Input) -> Result<Vec<Step>, Error> {
        set_predictor(net);
        // The lift moves before the fighters, who may ride it.
        self.step_props(net, input)?;
        let steps = self.step_fighters(net, input)?;
        self.reactions.step(net)?;
        if input.is_unattended {
            ready_up_unattended(net)?;
        }
        Ok(steps)
    }

    /// Whichever peer owns the lift, the creep or the ball now runs it.
    fn step_props(&mut self, net: &mut Net, input: &Input) -> Result<(), Error> {
        let lift = net.objects().find(|object| object.is_own() && *object.state() == State::Lift);
        if let Some(lift) = lift.map(|lift| lift.id()) {
            lift::step(net, lift)?;
        }
        self.creep.iter_mut().try_for_each(|creep| creep.step(net, !input.truce))?;
        self.ball.iter_mut().try_for_each(|ball| ball.step(net, &Terrain::of(net)))
    }

    fn step_fighters(&mut self, net: &mut Net, input: &mut Input) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for ((fighter, bot), gamepad) in self.fighters.iter_mut().zip(&mut input.gamepads) {
            let pressed = gamepad.read();
            let controls =
                if input.bots_play { bot.controls(net, fighter, !input.truce) } else { pressed };
            steps.push(fighter.step(net, controls)?);
        }
        Ok(steps)
    }

    fn handle(&mut self, net: &mut Net, event: Event<Brawl>, input: &Input) -> Result<(), Error> {
        let mut fighters = self.fighters.iter_mut().map(|(fighter, _)| fighter);
        match event {
            Event::Joined { me, .. } => self.enter(net, me)?,
            Event::Started(_) => fighters.try_for_each(|fighter| fighter.restart(net))?,
            Event::Message { message: Message::AskArbiter(change), .. } => {
                rules::answer(net, change)?
            }
            Event::HitProposed { hit, .. } => parry::answer(net, &hit)?,
            Event::Hurt { hit, by, .. } => {
                if let Some(fighter) = fighters.find(|fighter| fighter.id() == hit.target) {
                    fighter.hurt(net, &hit, by)?;
                } else if let Some(creep) = self.creep.as_mut().filter(|it| it.id() == hit.target) {
                    creep.hurt(net, &hit)?;
                } else if let Some(ball) = self.ball.as_mut().filter(|it| it.id() == hit.target) {
                    ball.hurt(net, &hit)?;
                }
            }
            Event::OwnerChanged { object, owner, handover, .. } if Some(owner) == net.me() => {
                let motion = handover.motion();
                match *handover.state() {
                    State::Creep { health, .. } => {
                        self.creep = Some(Creep::new(object, motion, health))
                    }
                    State::Ball => self.ball = Some(Ball::new(object, motion)),
                    State::Lift | State::Fighter { .. } => {}
                }
            }
            Event::OwnerChanged { object, .. } => {
                self.creep.take_if(|creep| creep.id() == object);
                self.ball.take_if(|ball| ball.id() == object);
            }
            Event::Stomped { upper, by, lower, .. } if !input.truce => {
                if let Some(fighter) = fighters.find(|fighter| fighter.id() == lower) {
                    fighter.wound(net, STOMP, upper, by)?;
                }
            }
            Event::Dislodged { object, .. } => {
                fighters.filter(|fighter| fighter.id() == object).for_each(Fighter::break_free);
            }
            Event::Impact(impact) => break_block(net, &impact)?,
            Event::Granted { prize, winner, .. } if Some(winner) == net.me() => {
                // Both players at one keyboard may have claimed it, and only one gets it.
                fighters.any(|fighter| fighter.collect(prize));
            }
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, net: &mut Net, me: PeerId) -> Result<(), Error> {
        set_predictor(net);
        change_match(net, std::mem::take(&mut self.options.for_match))?;
        // A peer that has been cut off enters again, and nothing that it ran before is left.
        self.fighters.clear();
        (self.creep, self.ball, self.reactions) = Default::default();
        let own_ids = net.match_state().first_ids().find(|&(peer, _)| peer == me);
        let first_id = own_ids.map_or(me, |(_, first_id)| first_id);
        for &player in self.options.players() {
            let fighter = Fighter::spawn(net, player, player.slot(first_id))?;
            let stream = 2 * u64::from(me.number()) + player as u64;
            self.fighters.push((fighter, Bot::new(self.options.bot_seed, stream)));
        }
        let is_host = net.peers().eq([me]);
        if is_host {
            lift::spawn(net)?;
            self.creep = Some(Creep::spawn(net)?);
            self.ball = Some(Ball::spawn(net)?);
        }
        Ok(())
    }
}

/// Tells the session how each kind of object moves through the level as it is now.
fn set_predictor(net: &mut Net) {
    let terrain = Terrain::of(net);
    net.set_predictor(move |motion, state| match state {
        State::Fighter { .. } => movement::predict(motion, &terrain),
        State::Ball => ball::advance(motion, &terrain),
        State::Creep { .. } | State::Lift => movement::dead_reckon(motion),
    });
}

/// Every peer sees a shot meet a block, and only its shooter announces that.
fn break_block(net: &mut Net, impact: &Impact) -> Result<(), Error> {
    let tick = net.current_tick() + blocks::WARNING;
    if Some(impact.shot.peer()) == net.me()
        && matches!(impact.ending, Ending::Level { .. })
        && let Some(block) = Block::nearest(impact.point.into())
        && net.match_state().blocks().can_break(block, tick)
    {
        net.announce(&Message::Break(block, tick))?;
    }
    Ok(())
}

fn change_match(net: &mut Net, changes: MatchChanges) -> Result<(), Error> {
    if let Some(rule) = changes.rule {
        rules::request(net, RuleChange::Rule(rule))?;
    }
    if changes.no_lag_compensation {
        rules::request(net, RuleChange::LagCompensation(false))?;
    }
    if changes.conditions != ConditionChanges::default() {
        net.announce(&Message::Conditions(changes.conditions))?;
    }
    if changes.teams {
        net.announce(&Message::StartTeams)?;
    }
    Ok(())
}

/// Keeps a peer with no player at it from holding up a round: it is ready for the first, and for
/// a later one as soon as the last is won or another peer is ready.
fn ready_up_unattended(net: &mut Net) -> Result<(), Error> {
    let is_over = net.start().is_none() || net.match_state().winner().is_some();
    let wanted = is_over || net.peers().any(|peer| net.is_ready(peer));
    if wanted { net.set_ready(true) } else { Ok(()) }
}
