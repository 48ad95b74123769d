//! `replay`: what each player of a match has seen, from their recordings.

pub mod denial;
mod plot;
pub mod reel;

use std::fs;

use anyhow::{Result, ensure};

use crate::cli;
use crate::output::file::OutputFile;
use crate::output::trace::Trace;
use crate::output::{self, print};
use crate::units::DT;
use crate::window::theatre::Theatre;
use denial::DeniedHit;
use reel::{MarkKind, Reel};

pub fn run(args: &cli::Replay) -> Result<()> {
    let mut reels = args.files.iter().map(|path| Reel::open(path)).collect::<Result<Vec<_>>>()?;
    for output in args.trace.iter().chain(&args.plot).filter_map(|it| fs::canonicalize(it).ok()) {
        let is_input =
            args.files.iter().any(|it| fs::canonicalize(it).is_ok_and(|it| it == output));
        ensure!(!is_input, "{} is a recording, so it is not overwritten", output.display());
    }
    let mut trace = Trace::create(args.trace.as_deref())?;
    let plot = args.plot.as_deref().map(OutputFile::create).transpose()?;
    let display = (!args.headless).then(|| Theatre::open(reels.len())).transpose()?;

    reels.iter_mut().try_for_each(|reel| reel.survey(&mut trace))?;
    trace.finish()?;
    let denied = denial::explain_all(&mut reels)?;
    if let Some(mut file) = plot {
        file.line(plot::draw(&reels)?);
        file.finish()?;
    }
    print(summary(&reels, &denied))?;
    display.map_or(Ok(()), |display| Theatre::new(reels, denied).run(display))
}

fn summary(reels: &[Reel], denied: &[DeniedHit]) -> String {
    let seconds = |tick: jostle::Tick| format!("{:.2} s", tick.number() as f32 * DT);
    let row = |reel: &Reel| {
        let (first, last) = reel.screening.replay.span().into_inner();
        let count = |kind| reel.marks.iter().filter(|mark| mark.kind == kind).count().to_string();
        let [hits, denials, suspensions] = MarkKind::ALL.map(count);
        [reel.name(), seconds(first), seconds(last), hits, denials, suspensions]
    };
    let header = ["player", "from", "to", "hits seen", "own hits denied", "suspended contacts"];
    let table = output::table(header, reels.iter().map(row));
    let lines = denied.iter().map(|hit| format!("\n{}: {}", seconds(hit.claim.tick), hit.story()));
    format!("{table}\n{}", lines.collect::<String>()).trim_end().into()
}
