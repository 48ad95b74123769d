//! A model of a bad network path, which fake lag and `sim` share.

use std::time::Duration;

use crate::values::{Error, Random, require};

/// What a bad network does to the datagrams of one direction. The default does nothing.
///
/// ```
/// # use std::time::Duration;
/// let wifi = jostle::Lag::round_trip(Duration::from_millis(150))
///     .jitter(Duration::from_millis(10))
///     .loss(0.05);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Lag {
    delay: Duration,
    jitter: Duration,
    loss: f64,
    burst_chance: f64,
    burst_length: u32,
    duplication: f64,
    reorder_chance: f64,
    reorder_delay: Duration,
}

impl Lag {
    /// A delay of half of `time`, which adds `time` to the round trip when both directions have it.
    pub fn round_trip(time: Duration) -> Self {
        Self::one_way(time / 2)
    }

    /// A delay of `time` for each datagram.
    pub fn one_way(time: Duration) -> Self {
        Self { delay: time, ..Self::default() }
    }

    /// Moves each datagram's delay by up to this much either way, evenly spread.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Loses this share of the datagrams, from 0 to 1.
    pub fn loss(self, share: f64) -> Self {
        Self { loss: share, ..self }
    }

    /// Gives each datagram this chance of being the first of `length` that are all lost.
    pub fn burst_loss(self, chance: f64, length: u32) -> Self {
        Self { burst_chance: chance, burst_length: length, ..self }
    }

    /// Delivers this share of the datagrams twice.
    pub fn duplication(self, share: f64) -> Self {
        Self { duplication: share, ..self }
    }

    /// Holds this share of the datagrams back by `extra`, so that later ones overtake them.
    pub fn reordering(self, share: f64, extra: Duration) -> Self {
        Self { reorder_chance: share, reorder_delay: extra, ..self }
    }

    pub(crate) fn validate(self) -> Result<Self, Error> {
        let shares = [self.loss, self.burst_chance, self.duplication, self.reorder_chance];
        let times = [self.delay, self.jitter, self.reorder_delay];
        require(
            shares.iter().all(|share| (0.0..=1.0).contains(share)),
            "a lag's shares must be from 0 to 1 (5% is 0.05)",
        )?;
        require(times.iter().all(|time| time.as_secs() < 60), "a lag's delays must be under 60 s")?;
        Ok(self)
    }
}

/// The state of one direction of one path.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathState {
    burst_left: u32,
}

impl PathState {
    /// The delay of each copy of the next datagram that arrives: none, one or two.
    pub(crate) fn delays(&mut self, lag: &Lag, random: &mut Random) -> [Option<Duration>; 2] {
        if self.burst_left == 0 && random.chance(lag.burst_chance) {
            self.burst_left = lag.burst_length;
        }
        if self.burst_left > 0 {
            self.burst_left -= 1;
            return [None; 2];
        }
        if random.chance(lag.loss) {
            return [None; 2];
        }
        let twice = random.chance(lag.duplication);
        let mut delay = || {
            let late = lag.delay + lag.jitter.mul_f64(2.0 * random.fraction());
            let held = random.chance(lag.reorder_chance).then_some(lag.reorder_delay);
            late.saturating_sub(lag.jitter) + held.unwrap_or_default()
        };
        [Some(delay()), twice.then(delay)]
    }
}
