//! Junk, truncated and replayed datagrams from thousands of simulated addresses, at a match's host.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jostle::{Address, Config, MAX_DATAGRAM};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::tally::Match;
use crate::{HEAP, Outcome};

const DATAGRAMS: u32 = 100_000;
const ADDRESSES: u32 = 10_000;
/// They come in bursts of this many, one burst every `PAUSE`: 5,000 a second.
const BURST: u32 = 100;
const PAUSE: Duration = Duration::from_millis(20);
/// How many of the first datagrams to the host are kept, and how many of the latest.
const KEPT: usize = 64;

/// Genuine datagrams to spoil. The first ones hold the handshakes.
struct Recording {
    /// Each has room for any datagram, so that recording does not move the heap.
    slots: Vec<Vec<u8>>,
    seen: usize,
}

impl Recording {
    fn add(&mut self, datagram: &[u8]) {
        let slot = if self.seen < KEPT { self.seen } else { KEPT + self.seen % KEPT };
        self.slots[slot].clear();
        self.slots[slot].extend_from_slice(datagram);
        self.seen += 1;
    }

    /// A third each of random bytes, cut datagrams and whole ones.
    fn spoil(&self, number: u32, random: &mut ChaCha8Rng) -> Vec<u8> {
        let genuine = &self.slots[random.next_u32() as usize % self.slots.len()];
        match number % 3 {
            0 => {
                let mut junk = vec![0; random.next_u32() as usize % (MAX_DATAGRAM + 200)];
                random.fill_bytes(&mut junk);
                junk
            }
            1 => genuine[..random.next_u32() as usize % genuine.len()].to_vec(),
            _ => genuine.clone(),
        }
    }
}

pub fn run(name: &str, config: Config) -> Outcome {
    let mut game = Match::new(4, config)?;
    let host = game.sim.address(game.host).ok_or("the host has no address")?.clone();
    let slots = (0..2 * KEPT).map(|_| Vec::with_capacity(MAX_DATAGRAM)).collect();
    let recording = Arc::new(Mutex::new(Recording { slots, seen: 0 }));
    let (recorder, listened) = (recording.clone(), host.clone());
    game.sim.network().set_filter(move |datagram| {
        if *datagram.to == listened {
            recorder.lock().unwrap_or_else(PoisonError::into_inner).add(datagram.bytes);
        }
        true
    });
    game.gather()?;
    game.play(Duration::from_secs(30))?;

    let mut random = ChaCha8Rng::seed_from_u64(0);
    let dropped = |game: &Match| game.sim[game.host].stats().packets_dropped;
    let (before, dropped_before, mut peak) = (HEAP.allocated(), dropped(&game), 0);
    for number in 0..DATAGRAMS {
        let from = Address::from_bytes(&(number % ADDRESSES).to_le_bytes())?;
        let bytes =
            recording.lock().unwrap_or_else(PoisonError::into_inner).spoil(number, &mut random);
        game.sim.network().inject(&from, &host, &bytes);
        if (number + 1).is_multiple_of(BURST) {
            game.play(PAUSE)?;
            peak = peak.max(HEAP.allocated());
        }
    }
    let growth = |heap: usize| (heap as f64 - before as f64) / 1e3;
    let (end, peak) = (growth(HEAP.allocated()), growth(peak));
    // The rest are replayed knocks, which are answered, and copies that overtook their originals.
    let dropped = dropped(&game) - dropped_before;
    println!("{DATAGRAMS} bad datagrams from {ADDRESSES} addresses, {name}: {dropped} dropped");
    println!("  heap {end:+.1} kB at the end, {peak:+.1} kB at most");
    println!("  nothing lost of {}", game.finish()?);
    Ok(())
}
