//! `sim`: a brawl of bots in virtual time.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jostle::Event;
use jostle::sim::Sim;

use crate::brawl::controls::Controls;
use crate::brawl::fighter::Stride;
use crate::brawl::peer::{Driver, Peer, Pilot, ready_unattended};
use crate::brawl::thing::Seat;
use crate::brawl::{self, Brawl, Net};
use crate::cli;
use crate::conditions::Conditions;
use crate::measure::report::Report;
use crate::measure::{self, Meter};
use crate::output::trace::Trace;

/// How often the run looks at the time.
const SLICE: Duration = Duration::from_millis(50);
/// Well beyond the time that a join takes to give up.
const PATIENCE: Duration = Duration::from_secs(30);

/// Drives one peer through one frame.
struct Bench<'a> {
    meter: &'a mut Meter,
    trace: &'a mut Trace,
    /// How long the bots have left to play. There is none until everyone has joined.
    left: Option<Duration>,
}

impl Driver for Bench<'_> {
    fn pilot(&mut self, _: Seat) -> Pilot {
        if self.left.is_some() { Pilot::Bot } else { Pilot::Player(Controls::default()) }
    }

    fn is_hostile(&self) -> bool {
        self.left.is_some_and(measure::is_hostile)
    }

    fn ticked(&mut self, net: &Net, strides: &[Stride]) {
        if self.left.is_some() {
            self.meter.ticked(net, strides, self.trace);
        }
    }

    fn event(&mut self, net: &Net, event: &Event<Brawl>) {
        self.meter.event(net, event);
    }
}

pub fn run(args: &cli::Sim) -> Result<()> {
    let mut trace = Trace::create(args.output.trace.as_deref())?;
    let (flags, players) = (args.brawl, usize::from(args.players));
    let conditions = flags.lag.over(Conditions::default());
    let config = brawl::config(&flags).min_peers(players);
    let mut sim = Sim::<Brawl>::new(flags.lag.seed);
    sim.set_lag(conditions.lag())?;
    let host = sim.host(config.clone())?;
    for _ in 1..players {
        sim.join(host, config.clone())?;
    }

    let mut peers: Vec<_> = sim.seats().map(|_| (Peer::new(flags), Meter::default())).collect();
    let mut advance = |sim: &mut Sim<Brawl>, left: Option<Duration>| {
        sim.run(SLICE, |seat, net| {
            let (peer, meter) = &mut peers[seat.index()];
            peer.frame(net, &mut Bench { meter, trace: &mut trace, left })?;
            let Some(left) = left else { return Ok(()) };
            meter.call_roll(net, left);
            ready_unattended(net)
        })
    };

    let fighters = if flags.couch { 2 * players } else { players };
    let sees_all = |net: &Net| net.objects().filter(|o| o.state().is_fighter()).count() == fighters;
    while !sim.seats().all(|seat| sees_all(&sim[seat])) {
        ensure!(sim.now() < PATIENCE, "not every peer can join with {conditions}");
        advance(&mut sim, None)?;
    }

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} s played, {eta} left")?;
    let bar = ProgressBar::new(args.seconds.0.as_secs()).with_style(style);
    let end = sim.now() + args.seconds.0;
    while sim.now() < end {
        let left = end - sim.now();
        bar.set_position((args.seconds.0 - left).as_secs());
        advance(&mut sim, Some(left))?;
    }
    bar.finish_and_clear();
    trace.finish()?;

    let reports =
        sim.seats().zip(peers).map(|(seat, (_, meter))| meter.report(&sim[seat], sim.now()));
    let reports = reports.collect::<Option<_>>().context("a peer was dropped from the match")?;
    Report::new(args.seconds, reports).print(args.output.json)
}
