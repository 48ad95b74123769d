//! A delay that is mostly short and now and then very long.

use std::f64::consts::SQRT_2;
use std::time::Duration;

use crate::values::Random;

/// The delay is drawn once for each slot of this length. With a draw for each datagram, a peer that
/// sends more would meet more of the long delays.
const SLOT: Duration = Duration::from_millis(20);

/// A Pareto distribution of shape 2 that starts at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HeavyTail {
    pub(super) median: Duration,
    pub(super) longest: Duration,
}

impl HeavyTail {
    /// The delay of a datagram that is sent at `time`.
    pub(super) fn delay_at(self, time: Duration, seed: u64) -> Duration {
        let slot = (time.as_nanos() / SLOT.as_nanos()) as u64;
        let share_longer = 1.0 - Random::seeded(seed.wrapping_add(slot)).fraction();
        // Unlike a power, a square root is the same to the bit on every platform.
        let medians = (1.0 / share_longer.sqrt() - 1.0) / (SQRT_2 - 1.0);
        self.median.mul_f64(medians).min(self.longest)
    }
}
