//! `sim`: a brawl of bots in virtual time.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jostle::sim::Sim;

use crate::brawl::peer::{Input, Peer, Progress};
use crate::brawl::{Brawl, Net};
use crate::cli;
use crate::conditions::Conditions;
use crate::measure::report::Report;
use crate::measure::{self, Meter};
use crate::output::trace::Trace;

/// How often the run looks at the time.
const SLICE: Duration = Duration::from_millis(50);
/// Well beyond the time that a join takes to give up.
const JOIN_DEADLINE: Duration = Duration::from_secs(30);
/// On a line that is too slow for the arbiter, its last facts can be seconds on their way.
const SETTLE_DEADLINE: Duration = Duration::from_secs(10);

pub fn run(args: &cli::Sim) -> Result<()> {
    let mut trace = Trace::create(args.output.trace.as_deref())?;
    let (flags, players) = (&args.brawl, usize::from(args.players));
    let conditions = flags.lag.over(Conditions::default());
    let options = flags.options();
    let config = options.config().min_peers(players);
    let mut sim = Sim::<Brawl>::new(flags.lag.seed);
    sim.set_lag(conditions.lag())?;
    let host = sim.host(config.clone())?;
    for _ in 1..players {
        sim.join(host, config.clone())?;
    }
    for seat in sim.seats() {
        sim.set_uplink(seat, flags.uplink())?;
    }
    if let Some(line) = flags.line.line() {
        sim.set_line(host, line)?;
    }

    let mut peers: Vec<_> = sim.seats().map(|_| (Peer::new(options), Meter::default())).collect();
    // `left` is how long the bots have left to play. There is none before they start or after they stop.
    let mut advance = |sim: &mut Sim<Brawl>, left: Option<Duration>| {
        sim.play(SLICE, |seat, net, now| {
            let (peer, meter) = &mut peers[seat.index()];
            let truce = left.is_none_or(measure::is_truce);
            let predict_reactions = flags.rules.predicts_reactions();
            let mut input = Input {
                bots_play: left.is_some(),
                is_unattended: left.is_some(),
                truce,
                predict_reactions,
                ..Input::default()
            };
            peer.frame(net, now, &mut input, |net, progress| {
                if left.is_some() || matches!(progress, Progress::Event(_)) {
                    meter.observe(net, progress, &mut trace);
                }
            })
        })
    };

    let fighters = players * options.players().len();
    let sees_all = |net: &Net| net.objects().filter(|o| o.state().is_fighter()).count() == fighters;
    while !sim.seats().all(|seat| sees_all(&sim[seat])) {
        ensure!(sim.now() < JOIN_DEADLINE, "not every peer can join with {conditions}");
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
    let agree = |sim: &Sim<Brawl>| {
        sim.seats().all(|seat| sim[seat].match_state() == sim[host].match_state())
    };
    while !agree(&sim) && sim.now() < end + SETTLE_DEADLINE {
        advance(&mut sim, None)?;
    }
    trace.finish()?;

    let reports = sim.seats().zip(peers).map(|(seat, (_, mut meter))| {
        meter.read_standing(&sim[seat], Duration::ZERO);
        meter.report(&sim[seat], sim.now())
    });
    let reports = reports.collect::<Option<_>>().context("a peer was dropped from the match")?;
    Report::new(args.seconds, reports).print(args.output.json)
}
