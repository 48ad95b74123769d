//! A small game, and a match of it that tests can script.

mod brawl;
mod chatter;
mod fighter;
mod game;
mod ground;
mod names;
mod play;
mod skirmish;

use std::time::Duration;

pub use brawl::brawl;
pub use chatter::Chatter;
pub use fighter::{Fighter, SIZE, STANDING};
pub use game::*;
pub use ground::{Condition, Ground, PLATFORM_SPEED, Platform};
use jostle::Lag;
pub use names::{objects_named, shots_named};
pub use play::{Match, Player, Turn};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
pub use skirmish::{Departed, Hits, Skirmish};

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A round trip with no jitter and no loss.
pub fn clean(round_trip: u64) -> Lag {
    Lag::round_trip(ms(round_trip))
}

/// A round trip with ±10 ms of jitter and 5% loss.
pub fn rough(round_trip: u64) -> Lag {
    clean(round_trip).jitter(ms(10)).loss(0.05)
}

pub fn cut() -> Lag {
    Lag::default().loss(1.0)
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Collects a value from each of a player's events that matches a pattern.
macro_rules! seen {
    ($player:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        ($player.events.iter())
            .filter_map(|event| match event {
                $pattern $(if $guard)? => Some($value),
                _ => None,
            })
            .collect::<Vec<_>>()
    };
}
pub(crate) use seen;

pub fn set_match_paused<G: jostle::Game>(net: &mut jostle::Session<G>, paused: bool) {
    if paused { net.pause() } else { net.unpause() }.unwrap();
}
