//! A small brawler that shows what jostle does, built on its public API alone.
//! `docs/demo.md` is its manual.

mod brawl;
mod cli;
mod conditions;
mod live;
mod measure;
mod output;
mod play;
mod replay;
mod sim;
mod slide;
mod stop;
mod units;
mod window;

use std::process::ExitCode;

use anyhow::Result;

use cli::Command;

fn run() -> Result<()> {
    match cli::parse()? {
        None => Ok(()),
        Some(Command::Slide(args)) => slide::run(&args),
        Some(Command::Sim(args)) => sim::run(&args),
        Some(Command::Replay(args)) => replay::run(&args),
        Some(Command::Host(args)) => live::host(&args),
        Some(Command::Join(args)) => live::join(&args),
        Some(Command::Play(args)) => play::run(&args),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // Whatever a cause looks like, scripts get it on one line.
    let cause = format!("{error:#}");
    output::note(format_args!("error: {}", cause.split_whitespace().collect::<Vec<_>>().join(" ")));
    ExitCode::FAILURE
}
