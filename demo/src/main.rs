//! A small brawler that shows what jostle does, built on its public API alone.
//! `docs/demo.md` is its manual.

mod cli;
mod conditions;
mod output;
mod slide;
mod units;

use std::process::ExitCode;

use anyhow::Result;

use cli::Command;

fn run() -> Result<()> {
    match cli::parse()? {
        None => Ok(()),
        Some(Command::Slide(args)) => slide::run(&args),
        Some(_) => anyhow::bail!("this build has only `slide`"),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // Whatever a cause looks like, scripts get it on one line.
    let cause = format!("{error:#}");
    output::note(format_args!("error: {}", cause.split_whitespace().collect::<Vec<_>>().join(" ")));
    ExitCode::FAILURE
}
