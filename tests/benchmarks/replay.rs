//! What a recording costs: `cargo bench --bench replay`.
//!
//! Four players fight on Wi-Fi at 100 ms, in virtual time. Each runs and jumps at random, fires one of
//! seven weapons at the nearest other every 25 ticks, and scores every four seconds or so.

#![allow(dead_code, unused_imports, unused_macros, reason = "it borrows the tests' game")]

#[path = "../suite/support/mod.rs"]
mod support;

use std::alloc::System;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use cap::Cap;
use jostle::{Event, Line, Picture, Rect, Replay};

use support::{Brawl, Dice, Match, Turn, brawl, clean, config, ms};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const PLAYERS: u32 = 4;
const TICKS_PER_SECOND: u32 = 60;

struct Fight {
    game: Match,
    dice: Dice,
}

impl Fight {
    fn new() -> Outcome<Self> {
        let (mut game, seats) = Match::standing(1, clean(100), [0.0, 150.0, 300.0, 450.0]);
        game.walls = [-100.0, 700.0].map(|x| Rect::new([x, -500.0], [100.0, 1000.0])).into();
        seats.into_iter().try_for_each(|seat| game.sim.set_line(seat, Line::wifi()))?;
        Ok(Self { game, dice: Dice::new(1) })
    }

    /// Plays a second, and gives the time that the peers' frames took.
    fn second(&mut self) -> Outcome<Duration> {
        let Self { game, dice } = self;
        let (level, mut spent) = (game.level(), Duration::ZERO);
        let mut players = Vec::from_iter(
            game.seats.clone().into_iter().map(|seat| std::mem::take(&mut game[seat])),
        );
        game.sim.play(ms(1000), |seat, net, now| {
            let (player, started) = (&mut players[seat.index()], Instant::now());
            net.frame(now, &level, |net, event| {
                if event == Event::Tick {
                    player.step(net, &game.walls)?;
                    brawl(Turn { seat, net, player }, dice);
                }
                Ok(())
            })?;
            spent += started.elapsed();
            Ok(())
        })?;
        for (seat, player) in game.seats.clone().into_iter().zip(players) {
            game[seat] = player;
        }
        Ok(spent)
    }
}

/// The same fight with and without recording, in turns, so that a busy machine slows both alike.
fn time_per_tick() -> Outcome {
    let (mut plain, mut recorded) = (Fight::new()?, Fight::new()?);
    for seat in recorded.game.seats.clone() {
        recorded.game.sim[seat].record(io::sink())?;
    }
    let mut seconds = [Vec::new(), Vec::new()];
    for _ in 0..300 {
        seconds[0].push(plain.second()?);
        seconds[1].push(recorded.second()?);
    }
    let [without, with] = seconds.map(|mut times| {
        times.sort();
        times[times.len() / 2] / PLAYERS / TICKS_PER_SECOND
    });
    let added = 100.0 * (with.div_duration_f64(without) - 1.0);
    println!("a tick takes {without:.1?}, and {with:.1?} while recording: {added:.0}% more");
    Ok(())
}

fn record(minutes: u64, path: &Path) -> Outcome {
    let mut fight = Fight::new()?;
    let guest = fight.game.seats[1];
    fight.game.sim[guest].record(File::create(path)?)?;
    (0..60 * minutes).try_for_each(|_| fight.second().map(drop))?;
    let heap = HEAP.allocated();
    fight.game.sim[guest].stop_recording()?;
    let (size, held) = (fs::metadata(path)?.len() / minutes / 1000, heap - HEAP.allocated());
    println!("{minutes} minutes: {size} kB a minute, and the recorder holds {held} bytes");
    Ok(())
}

fn seek(path: &Path) -> Outcome {
    let (started, heap) = (Instant::now(), HEAP.allocated());
    let mut replay = Replay::<Brawl>::open(File::open(path)?, &config())?;
    println!("opening the hour takes {:.1?}", started.elapsed());
    let ((first, last), mut dice) = (replay.span().into_inner(), Dice::new(1));
    let (mut times, mut most_heap) = (Vec::with_capacity(1000), 0);
    for _ in 0..1000 {
        let (tick, started) = (first + dice.below((last - first) as usize) as i64, Instant::now());
        replay.seek(tick)?;
        times.push(started.elapsed());
        most_heap = most_heap.max(HEAP.allocated() - heap);
        assert_eq!((replay.current_tick(), replay.objects().count()), (tick, PLAYERS as usize));
    }
    times.sort();
    let (median, worst) = (times[500], times[999]);
    println!("a seek takes {median:.1?}, and {worst:.1?} at worst, in {} kB", most_heap / 1000);
    Ok(())
}

fn main() -> Outcome {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hour.jostle");
    time_per_tick()?;
    record(5, &path)?;
    record(60, &path)?;
    seek(&path)
}
