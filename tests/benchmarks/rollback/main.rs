//! jostle beside GGRS, the usual choice for a peer-to-peer brawler: `cargo bench --bench rollback`.
//!
//! Both play the game of `game.rs` with their default settings, at 60 Hz and with no loss, on the
//! same kind of in-memory network. GGRS reads the real clock, so the harness runs in real time. The
//! libraries' frames alternate on one thread, and so meet the same noise and the same cold caches.
//! It sleeps between frames, as a game does. With `-- warm` it spins, and the caches stay warmer.
//!
//! **Traffic** is payload, without the 28 bytes that UDP and IPv4 add to each packet.
//!
//! **CPU** is the time inside the library's calls, as the median of each peer's half seconds.
//!
//! - For GGRS that is `add_local_input`, `advance_frame` and `events`, with the bincode work that
//!   its own UDP socket does. Saving, loading and replaying the game are not counted; the last
//!   column says how many steps of the game each tick takes.
//! - For jostle it is every call of a frame, from `receive` to reading what to draw. That includes
//!   body contacts, projectile flight and hit tests, which under GGRS are the game's work.
//! - Both pay for copying datagrams to and from a buffer. Neither pays for the network, for system
//!   calls or for the characters' movement.
//!
//! A second GGRS match is tuned for 300 ms. Then jostle plays alone, for ten virtual minutes at each
//! lag, to show what it pays in place of stalls. With `-- price` only that is run.
//!
//! A frame is **stalled** if the game does not advance in it. GGRS's advice to wait is followed.

#[path = "../common/mod.rs"]
mod common;
mod game;
mod harness;
mod with_ggrs;
mod with_jostle;

use std::time::Duration;

use common::Outcome;
use harness::{Figures, Library, Pace, Scene};
use jostle::Lag;

fn print_row(library: Library, figures: &Figures, ggrs: &Figures) {
    let micros = |figures: &Figures| figures.cpu.as_secs_f64() * 1e6;
    println!(
        "  {:<12}{:>9.0} {:>5.2}x{:>12.1}{:>12.1}{:>9.1} {:>5.2}x{:>8.1}%{:>7.2}",
        library.name(),
        figures.bytes_per_link,
        figures.bytes_per_link / ggrs.bytes_per_link,
        figures.packets_per_peer,
        figures.packets_per_link,
        micros(figures),
        micros(figures) / micros(ggrs),
        100.0 * figures.stalled,
        figures.steps_per_tick,
    );
}

fn print_price() -> Outcome {
    println!("jostle's price, with ±10 ms of jitter and 5% loss");
    for peers in [2, 8] {
        for round_trip in [50, 100, 200, 300, 400] {
            let lag = Lag::round_trip(Duration::from_millis(round_trip));
            let lag = lag.jitter(Duration::from_millis(10)).loss(0.05);
            let length = Duration::from_secs(600);
            let scene = Scene { peers, lag, moving: true, length, pace: Pace::Virtual };
            let Figures { view_delay, hits: [seen, confirmed], bytes_per_link, .. } =
                harness::run(&scene, &[Library::Jostle])?[0];
            println!(
                "  {peers} peers, {round_trip:>3} ms: others drawn {:>3} ms behind, {:.2}% of {seen} hits confirmed, {bytes_per_link:.0} B/s",
                view_delay.as_millis(),
                100.0 * f64::from(confirmed) / f64::from(seen),
            );
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let asks = |word| std::env::args().any(|argument| argument == word);
    if !asks("price") {
        compare(if asks("warm") { Pace::Spin } else { Pace::Sleep })?;
    }
    print_price()
}

fn compare(pace: Pace) -> Outcome {
    println!(
        "  {:<12}{:>16}{:>12}{:>12}{:>16}{:>9}{:>7}",
        "", "B/s per link", "pkt/s peer", "pkt/s link", "µs per tick", "stalled", "steps"
    );
    for (round_trip, moving, seconds) in [(100, true, 15), (100, false, 4), (300, true, 6)] {
        for peers in [2, 8] {
            let doing = if moving { "moving and shooting" } else { "standing still" };
            println!("{peers} peers, {round_trip} ms, {doing}");
            let scene = Scene {
                peers,
                lag: Lag::round_trip(Duration::from_millis(round_trip)),
                moving,
                length: Duration::from_secs(seconds),
                pace,
            };
            let all = harness::run(&scene, &Library::LINEUP)?;
            for turn in [0, 2, 1] {
                print_row(Library::LINEUP[turn], &all[turn], &all[0]);
            }
        }
    }
    Ok(())
}
