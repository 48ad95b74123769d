//! Spells in which a radio carries nothing, as when it scans other channels or meets interference.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use crate::values::Random;

/// One spell at a random moment in each period, with a random length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spells {
    pub(super) period: Duration,
    pub(super) shortest: Duration,
    pub(super) longest: Duration,
}

impl Spells {
    pub(super) const fn new(period: Duration, length: RangeInclusive<Duration>) -> Self {
        Self { period, shortest: *length.start(), longest: *length.end() }
    }

    /// How long the spell that is under way at `time` still lasts, if there is one.
    ///
    /// A spell depends only on the seed and on the number of its period. So it is the same in both
    /// directions of a line, and whatever is sent.
    pub(super) fn left_at(self, time: Duration, seed: u64) -> Option<Duration> {
        let period = self.period.as_nanos();
        let number = (time.as_nanos() / period) as u64;
        let into_period = Duration::from_nanos_u128(time.as_nanos() % period);
        let spell = self.draw(&mut Random::seeded(seed.wrapping_add(number)));
        spell.contains(&into_period).then(|| spell.end - into_period)
    }

    /// A spell, measured from the start of its period.
    fn draw(self, random: &mut Random) -> Range<Duration> {
        let length = self.shortest + (self.longest - self.shortest).mul_f64(random.fraction());
        let start = self.period.saturating_sub(length).mul_f64(random.fraction());
        start..start.saturating_add(length)
    }
}
