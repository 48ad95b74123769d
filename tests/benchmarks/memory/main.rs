//! The heap under a flood of junk, and over a long match: `cargo bench --bench memory -- HOURS`.
//!
//! Both run in virtual time, and fail if the match loses anything. The long one lasts six hours
//! unless told otherwise. The heap is the whole process's: every peer's, and the network's.

#[path = "../../wire/model/brawl.rs"]
mod brawl;
mod flood;
mod tally;

use std::alloc::System;
use std::time::Duration;

use cap::Cap;

use tally::Match;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const TEN_MINUTES: Duration = Duration::from_secs(600);

fn long_match(hours: f64) -> Outcome {
    let length = Duration::try_from_secs_f64(hours * 3600.0)?;
    println!("8 peers for {hours} hours\n{:>10}{:>12}{:>10}", "minutes", "heap MB", "change");
    let mut game = Match::new(8, brawl::config())?;
    game.gather()?;
    game.play(TEN_MINUTES)?;
    let (early, mut played) = (HEAP.allocated() as f64, TEN_MINUTES);
    loop {
        let heap = HEAP.allocated() as f64;
        let change = 100.0 * (heap / early - 1.0);
        println!("{:>10}{:>12.3}{change:>+9.2}%", played.as_secs() / 60, heap / 1e6);
        if played >= length {
            break;
        }
        let next_hour = Duration::from_secs((played.as_secs() / 3600 + 1) * 3600).min(length);
        game.play(next_hour - played)?;
        played = next_hour;
    }
    println!("nothing lost of {}", game.finish()?);
    Ok(())
}

fn main() -> Outcome {
    // cargo passes `--bench`.
    let hours = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let hours = hours.map_or(Ok(6.0), |text| text.parse()).map_err(|_| "HOURS must be a number")?;
    flood::run("private", brawl::config())?;
    flood::run("public", brawl::config().public(true))?;
    long_match(hours)
}
