//! The game thread's side of a window: it obeys keys and takes snapshots.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};

use jostle::{Error, Event, Rule, Status, View};

use super::effects::Effects;
use super::keys::Command;
use super::killcam::Projector;
use super::snapshot::Snapshot;
use crate::brawl::controls::Button;
use crate::brawl::message::{Message, RuleChange};
use crate::brawl::peer::{Input, Peer};
use crate::brawl::rules;
use crate::brawl::state::LocalPlayer;
use crate::brawl::{Brawl, Net};
use crate::conditions::ConditionChanges;
use crate::measure::traffic::Traffic;
use crate::units::{Millis, Percent};
use crate::window::art::graph;

/// What the keys step the fake lag through. Round trips are in milliseconds.
const LAG_STEP: f64 = 50.0;
const JITTERS: [Millis; 3] = [Millis(10.0), Millis(20.0), Millis(50.0)];
const LOSSES: [Percent; 4] = [Percent(1.0), Percent(5.0), Percent(10.0), Percent(20.0)];

#[derive(Clone, Copy, Debug)]
pub enum WindowInput {
    Button { player: LocalPlayer, button: Button, down: bool },
    Command(Command),
    Focus(bool),
}

/// The newest snapshot that the window has not taken yet.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<Option<Snapshot>>>);

impl Mailbox {
    pub fn swap(&self, snapshot: Option<Snapshot>) -> Option<Snapshot> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), snapshot)
    }
}

pub struct Bridge {
    inputs: Receiver<WindowInput>,
    mailbox: Mailbox,
    couch: bool,
    focused: bool,
    effects: Effects,
    projector: Projector,
    traffic: Traffic,
}

impl Bridge {
    pub(super) fn new(couch: bool, inputs: Receiver<WindowInput>, mailbox: Mailbox) -> Self {
        Self {
            inputs,
            mailbox,
            couch,
            focused: false,
            effects: Effects::default(),
            projector: Projector::default(),
            traffic: Traffic::keeping(graph::TICKS),
        }
    }

    /// Passes buttons on to the gamepads, and carries out the other keys' commands.
    pub fn read_keys(&mut self, net: &mut Net, game: &mut Input) -> Result<(), Error> {
        while let Ok(input) = self.inputs.try_recv() {
            match input {
                WindowInput::Button { player, button, down } => {
                    // A lone player may use either set of keys.
                    let player = if self.couch { player } else { LocalPlayer::First };
                    game.gamepads[player as usize].set(button, down);
                }
                // The window is open, and takes keys, before there is a match to change.
                WindowInput::Command(_) if net.status() == Status::Joining => {}
                WindowInput::Command(command) => obey(net, game, command)?,
                // A key that is let go in another window would otherwise stay down in this one.
                WindowInput::Focus(gained) => {
                    (self.focused, game.gamepads) = (gained, Default::default())
                }
            }
        }
        Ok(())
    }

    pub fn wants_bot(&self, net: &Net) -> bool {
        net.match_state().settings().bots_when_unfocused && !self.focused
    }

    pub fn observe(&mut self, net: &Net, event: &Event<Brawl>) {
        self.effects.observe(net, event);
    }

    /// Leaves a snapshot of this frame for the window.
    pub fn show(&mut self, net: &Net, peer: &Peer, game: &Input) -> Result<(), Error> {
        // With two players at one window, a killcam would blind the one who is still up.
        let knockout =
            peer.fighters().next().and_then(|own| own.knockout()).filter(|_| !self.couch);
        let killcam = self.projector.show(net, knockout)?;
        self.traffic.read(net);
        let links = self.traffic.links().cloned().collect();
        self.mailbox.swap(Some(Snapshot::take(net, game, &self.effects, killcam, links)));
        Ok(())
    }
}

/// The next higher step, and after the highest, none.
fn step_up<T: Copy + Default + PartialOrd>(steps: &[T], from: T) -> T {
    steps.iter().copied().find(|&step| step > from).unwrap_or_default()
}

fn obey(net: &mut Net, game: &mut Input, command: Command) -> Result<(), Error> {
    let (conditions, unchanged) =
        (net.match_state().settings().conditions, ConditionChanges::default());
    match command {
        Command::LessLag => net.announce(&Message::AddRoundTrip(Millis(-LAG_STEP)))?,
        Command::MoreLag => net.announce(&Message::AddRoundTrip(Millis(LAG_STEP)))?,
        Command::Jitter => {
            let jitter = Some(step_up(&JITTERS, conditions.jitter));
            net.announce(&Message::Conditions(ConditionChanges { jitter, ..unchanged }))?;
        }
        Command::Loss => {
            let loss = Some(step_up(&LOSSES, conditions.loss));
            net.announce(&Message::Conditions(ConditionChanges { loss, ..unchanged }))?;
        }
        Command::Line => game.line = game.line.next(),
        Command::Bots => net.announce(&Message::ToggleBots)?,
        Command::Pause if net.is_paused() => net.unpause()?,
        Command::Pause => net.pause()?,
        Command::Ready => net.set_ready(net.me().is_some_and(|me| !net.is_ready(me)))?,
        Command::LagCompensation => {
            let on = !net.lag_compensation();
            rules::request(net, RuleChange::LagCompensation(on))?;
        }
        Command::View if net.view() == View::Predicted => net.set_view(View::Interpolated),
        Command::View => net.set_view(View::Predicted),
        Command::Anticipation => net.set_anticipation(!net.anticipation()),
        Command::Reactions => game.predict_reactions ^= true,
        Command::Rule => {
            let next = Rule::ALL.iter().skip_while(|&&rule| rule != net.rule()).nth(1);
            let next = next.or(Rule::ALL.first()).copied().unwrap_or_default();
            rules::request(net, RuleChange::Rule(next))?;
        }
    }
    Ok(())
}
