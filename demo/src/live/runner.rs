//! The loop of a real peer, from joining to saying goodbye.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use jostle::{Error, Event, Status};

use super::connect::Connection;
use super::stop::Stop;
use crate::brawl::controls::Controls;
use crate::brawl::fighter::Stride;
use crate::brawl::peer::{Driver, Peer, Pilot, ready_unattended};
use crate::brawl::thing::Seat;
use crate::brawl::{Brawl, Net};
use crate::cli::flags::PeerFlags;
use crate::measure::report::Report;
use crate::measure::{self, Meter};
use crate::output::trace::Trace;
use crate::units::Seconds;

/// Fake lag releases datagrams only when the session receives, so the loop runs far more often
/// than the game ticks.
const NAP: Duration = Duration::from_millis(2);
/// How long goodbyes may take. A peer that has crashed would otherwise hold up the exit.
const FAREWELL: Duration = Duration::from_millis(1500);

/// What stands between a peer and its player: a window, or nothing.
pub trait Front {
    fn pilot(&mut self, seat: Seat) -> Pilot;

    fn event(&mut self, _: &Net, _: &Event<Brawl>) {}

    /// Called once a frame, after the game's own part.
    fn frame(&mut self, net: &mut Net, peer: &Peer) -> Result<(), Error>;
}

pub struct Headless {
    pub bot: bool,
}

impl Front for Headless {
    fn pilot(&mut self, _: Seat) -> Pilot {
        if self.bot { Pilot::Bot } else { Pilot::Player(Controls::default()) }
    }

    fn frame(&mut self, net: &mut Net, _: &Peer) -> Result<(), Error> {
        ready_unattended(net)
    }
}

struct Cockpit<F> {
    front: F,
    meter: Meter,
    trace: Trace,
    left: Duration,
    failure: Option<anyhow::Error>,
}

impl<F: Front> Driver for Cockpit<F> {
    fn pilot(&mut self, seat: Seat) -> Pilot {
        self.front.pilot(seat)
    }

    fn is_hostile(&self) -> bool {
        measure::is_hostile(self.left)
    }

    fn ticked(&mut self, net: &Net, strides: &[Stride]) {
        self.meter.ticked(net, strides, &mut self.trace);
    }

    fn event(&mut self, net: &Net, event: &Event<Brawl>) {
        self.meter.event(net, event);
        self.front.event(net, event);
        match event {
            Event::JoinFailed { reason, .. } => {
                self.failure = Some(anyhow!("cannot join: {reason}"))
            }
            Event::Closed { reason, .. } => {
                self.failure = Some(anyhow!("out of the match: this peer {reason}"));
            }
            _ => {}
        }
    }
}

/// Plays until the time is up or `stop` is raised. A peer that is stopped before it has joined
/// has nothing to report.
pub fn run(
    Connection { mut net, lag }: Connection,
    flags: &PeerFlags,
    trace: Trace,
    front: impl Front,
    stop: &Stop,
) -> Result<Option<Report>> {
    let (started, length) = (Instant::now(), flags.seconds.map_or(Duration::MAX, |s| s.0));
    let mut peer = Peer::new(flags.brawl);
    let mut cockpit =
        Cockpit { front, meter: Meter::default(), trace, left: length, failure: None };
    while !cockpit.left.is_zero() {
        let now = started.elapsed();
        cockpit.left = if stop.is_raised() { Duration::ZERO } else { length.saturating_sub(now) };
        net.receive(now)?;
        peer.frame(&mut net, &mut cockpit)?;
        if let Some(failure) = cockpit.failure {
            return Err(failure);
        }
        cockpit.front.frame(&mut net, &peer)?;
        cockpit.meter.call_roll(&net, cockpit.left);
        if net.status() == Status::Joined {
            lag.set(net.match_state().settings().conditions.lag())?;
        }
        net.send()?;
        thread::sleep(NAP);
    }

    let played = Seconds(started.elapsed().min(length));
    let report = cockpit.meter.report(&net, played.0).map(|peer| Report::new(played, vec![peer]));
    say_goodbye(&mut net, started)?;
    cockpit.trace.finish()?;
    if stop.is_raised() {
        return Ok(report);
    }
    report.map(Some).context("cannot join: nobody answered before --seconds ran out")
}

fn say_goodbye(net: &mut Net, started: Instant) -> Result<()> {
    let deadline = Instant::now() + FAREWELL;
    net.leave();
    while net.status() != Status::Closed && Instant::now() < deadline {
        net.receive(started.elapsed())?;
        for _ in 0..net.ticks_due() {
            net.tick();
        }
        while net.next_event().is_some() {}
        net.send()?;
        thread::sleep(NAP);
    }
    Ok(())
}
