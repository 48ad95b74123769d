//! The loop of a real peer, from joining to saying goodbye.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use jostle::{Event, Status};

use super::connect::{Connection, set_line};
use crate::brawl::peer::{Input, Peer, Progress};
use crate::brawl::{Brawl, Net};
use crate::cli::flags::PeerFlags;
use crate::conditions::Conditions;
use crate::measure::report::Report;
use crate::measure::{self, Meter};
use crate::output::note;
use crate::output::trace::Trace;
use crate::stop::Stop;
use crate::units::Seconds;
use crate::window::game::bridge::Bridge;

/// Fake lag releases datagrams only when the session receives, so the loop runs far more often
/// than the game ticks.
const FRAME_SLEEP: Duration = Duration::from_millis(2);
/// How long goodbyes may take. A peer that has crashed would otherwise hold up the exit.
const LEAVE_DEADLINE: Duration = Duration::from_millis(1500);

/// Plays until the time is up or `stop` is raised. A peer that is stopped before it has joined
/// has nothing to report.
pub fn run(
    Connection { mut net, lag }: Connection,
    flags: &PeerFlags,
    mut trace: Trace,
    mut window: Option<Bridge>,
    stop: &Stop,
) -> Result<Option<Report>> {
    let (started, length) = (Instant::now(), flags.seconds.map_or(Duration::MAX, |s| s.0));
    let (mut peer, mut meter) = (Peer::new(flags.options()), Meter::default());
    let (mut input, mut left, mut failure) = (Input::default(), length, None);
    let mut applied = Conditions::default();
    input.predict_reactions = flags.brawl.rules.predicts_reactions();
    input.line = flags.brawl.line;
    while !left.is_zero() {
        let now = started.elapsed();
        left = if stop.is_raised() { Duration::ZERO } else { length.saturating_sub(now) };

        if let Some(window) = &mut window {
            let line = input.line;
            window.read_keys(&mut net, &mut input)?;
            if input.line != line {
                set_line(&lag, input.line, flags)?;
            }
        }
        input.bots_play = flags.bot || window.as_ref().is_some_and(|it| it.wants_bot(&net));
        input.is_unattended = input.bots_play || window.is_none();
        input.truce = measure::is_truce(left);
        peer.frame(&mut net, now, &mut input, |net, progress| {
            meter.observe(net, progress, &mut trace);
            if let Progress::Event(event) = progress {
                if let Event::RecordingFailed { cause, .. } = event {
                    note(format_args!("The recording has ended, and the match goes on: {cause}"));
                }
                failure = failure.take().or(failure_in(event));
                window.iter_mut().for_each(|window| window.observe(net, event));
            }
        })?;
        if let Some(failure) = failure {
            return Err(failure);
        }
        if let Some(window) = &mut window {
            window.show(&net, &peer, &input)?;
        }
        meter.read_standing(&net, left);

        // Until the match has any, the lag of this peer's own flags holds.
        let conditions = net.match_state().settings().conditions;
        if std::mem::replace(&mut applied, conditions) != conditions {
            lag.set(conditions.lag())?;
        }
        thread::sleep(FRAME_SLEEP);
    }

    let played = Seconds(started.elapsed().min(length));
    let report = meter.report(&net, played.0).map(|peer| Report::new(played, vec![peer]));
    let recorded = net.stop_recording();
    say_goodbye(&mut net, &mut peer, started)?;
    recorded?;
    trace.finish()?;
    if stop.is_raised() {
        return Ok(report);
    }
    report.map(Some).context("cannot join: nobody answered before --seconds ran out")
}

fn failure_in(event: &Event<Brawl>) -> Option<anyhow::Error> {
    // A note is another peer's text, so all but plain characters are escaped.
    let quote =
        |note: &Option<String>| note.as_ref().map_or(String::new(), |it| format!(": {it:?}"));
    match event {
        Event::JoinFailed { reason, note, .. } => {
            Some(anyhow!("cannot join: {reason}{}", quote(note)))
        }
        Event::Closed { reason, note, .. } => {
            Some(anyhow!("out of the match: this peer {reason}{}", quote(note)))
        }
        _ => None,
    }
}

fn say_goodbye(net: &mut Net, peer: &mut Peer, started: Instant) -> Result<()> {
    let deadline = Instant::now() + LEAVE_DEADLINE;
    net.leave();
    while net.status() != Status::Closed && Instant::now() < deadline {
        peer.frame(net, started.elapsed(), &mut Input::default(), |_, _| {})?;
        thread::sleep(FRAME_SLEEP);
    }
    Ok(())
}
