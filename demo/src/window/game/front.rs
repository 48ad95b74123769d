//! The game thread's side of a window: it obeys keys and takes snapshots.

use std::sync::mpsc::Receiver;

use jostle::{Error, Event, Rule, Status, View};

use super::Mailbox;
use super::effects::Effects;
use super::keys::{Button, Order, Pad};
use super::killcam::Recorder;
use super::snapshot::Snapshot;
use super::traffic::Traffic;
use crate::brawl::peer::{Peer, Pilot, change_settings, ready_unattended};
use crate::brawl::thing::Seat;
use crate::brawl::{Brawl, Net};
use crate::cli::flags::PeerFlags;
use crate::live::runner::Front;
use crate::units::{Millis, Percent};

const LAG_STEP: f64 = 50.0;
const MOST_LAG: f64 = 1000.0;
const JITTERS: [Millis; 3] = [Millis(10.0), Millis(20.0), Millis(50.0)];
const LOSSES: [Percent; 4] = [Percent(1.0), Percent(5.0), Percent(10.0), Percent(20.0)];

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Button { seat: Seat, button: Button, down: bool },
    Order(Order),
    Focus(bool),
}

pub struct Windowed {
    inputs: Receiver<Input>,
    mailbox: Mailbox,
    couch: bool,
    always_bot: bool,
    bot_plays: bool,
    focused: bool,
    pads: [Pad; 2],
    effects: Effects,
    recorder: Recorder,
    traffic: Traffic,
}

impl Windowed {
    pub(super) fn new(flags: &PeerFlags, inputs: Receiver<Input>, mailbox: Mailbox) -> Self {
        Self {
            inputs,
            mailbox,
            couch: flags.brawl.couch,
            always_bot: flags.bot,
            bot_plays: flags.bot,
            focused: false,
            pads: Default::default(),
            effects: Effects::default(),
            recorder: Recorder::default(),
            traffic: Traffic::default(),
        }
    }

    /// A lone player may use either set of keys.
    fn pad(&mut self, seat: Seat) -> &mut Pad {
        &mut self.pads[usize::from(self.couch && seat == Seat::Second)]
    }
}

/// The next higher step, and after the highest, none.
fn step_up<T: Copy + Default + PartialOrd>(steps: &[T], from: T) -> T {
    steps.iter().copied().find(|&step| step > from).unwrap_or_default()
}

fn obey(net: &mut Net, order: Order) -> Result<(), Error> {
    let mut settings = net.match_state().settings();
    let conditions = &mut settings.conditions;
    match order {
        Order::LessLag => conditions.rtt = Millis((conditions.rtt.0 - LAG_STEP).max(0.0)),
        Order::MoreLag => conditions.rtt = Millis((conditions.rtt.0 + LAG_STEP).min(MOST_LAG)),
        Order::Jitter => conditions.jitter = step_up(&JITTERS, conditions.jitter),
        Order::Loss => conditions.loss = step_up(&LOSSES, conditions.loss),
        Order::StandIns => settings.stand_ins ^= true,
        Order::Ready => net.set_ready(net.me().is_some_and(|me| !net.is_ready(me)))?,
        Order::LagCompensation => net.set_lag_compensation(!net.lag_compensation())?,
        Order::View if net.view() == View::Predicted => net.set_view(View::Interpolated),
        Order::View => net.set_view(View::Predicted),
        Order::Rule => {
            let next = Rule::ALL.iter().skip_while(|&&rule| rule != net.rule()).nth(1);
            net.set_rule(next.or(Rule::ALL.first()).copied().unwrap_or_default())?;
        }
    }
    change_settings(net, settings)
}

impl Front for Windowed {
    fn pilot(&mut self, seat: Seat) -> Pilot {
        let controls = self.pad(seat).take();
        if self.bot_plays { Pilot::Bot } else { Pilot::Player(controls) }
    }

    fn event(&mut self, net: &Net, event: &Event<Brawl>) {
        self.effects.observe(net, event);
    }

    fn frame(&mut self, net: &mut Net, peer: &Peer) -> Result<(), Error> {
        while let Ok(input) = self.inputs.try_recv() {
            match input {
                Input::Button { seat, button, down } => self.pad(seat).set(button, down),
                Input::Order(order) if net.status() == Status::Joined => obey(net, order)?,
                Input::Order(_) => {}
                // A key that is let go in another window would otherwise stay down in this one.
                Input::Focus(gained) => (self.focused, self.pads) = (gained, Default::default()),
            }
        }
        self.bot_plays =
            self.always_bot || (net.match_state().settings().stand_ins && !self.focused);
        if self.bot_plays {
            ready_unattended(net)?;
        }

        // With two players at one window, a killcam would blind the one who is still up.
        let downfall =
            peer.fighters().next().and_then(|own| own.downfall()).filter(|_| !self.couch);
        self.recorder.record(net);
        let killcam =
            downfall.and_then(|downfall| self.recorder.replay(net, &self.effects, downfall));
        let links = self.traffic.links(net);
        self.mailbox.swap(Some(Snapshot::take(net, &self.effects, killcam, links)));
        Ok(())
    }
}
