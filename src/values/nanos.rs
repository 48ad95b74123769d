//! The time that the session keeps for itself.

use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::time::Duration;

/// A span of time, or a moment since the session first received, in nanoseconds.
///
/// Each frame compares and adds dozens of times. With one word in place of `Duration`'s two, that is
/// far less code to fetch into a cold cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Nanos(i64);

const MICRO: i64 = 1_000;
const MILLI: i64 = 1_000_000;
const SECOND: i64 = 1_000_000_000;

impl Nanos {
    pub(crate) const ZERO: Self = Self(0);
    /// 136 years. A longer `Duration` counts as this, so that a sum of two cannot overflow.
    pub(crate) const MAX: Self = Self::from_secs(1 << 32);

    pub(crate) const fn from_micros(micros: i64) -> Self {
        Self(micros * MICRO)
    }

    pub(crate) const fn from_millis(millis: i64) -> Self {
        Self(millis * MILLI)
    }

    pub(crate) const fn from_secs(seconds: i64) -> Self {
        Self(seconds * SECOND)
    }

    pub(crate) fn from_secs_f32(seconds: f32) -> Self {
        Self((f64::from(seconds) * SECOND as f64) as i64)
    }

    pub(crate) fn as_millis(self) -> i64 {
        self.0 / MILLI
    }

    pub(crate) fn as_secs_f32(self) -> f32 {
        self.0 as f32 / SECOND as f32
    }

    pub(crate) fn as_secs_f64(self) -> f64 {
        self.0 as f64 / SECOND as f64
    }

    /// The difference, or zero in place of a negative one.
    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        (self - other).max(Self::ZERO)
    }
}

impl From<Duration> for Nanos {
    fn from(span: Duration) -> Self {
        Self(span.as_nanos().min(Self::MAX.0 as u128) as i64)
    }
}

impl From<Nanos> for Duration {
    fn from(span: Nanos) -> Self {
        Self::from_nanos(span.0.max(0) as u64)
    }
}

impl Add for Nanos {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Nanos {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Nanos {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i64> for Nanos {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<i64> for Nanos {
    type Output = Self;

    fn div(self, divisor: i64) -> Self {
        Self(self.0 / divisor)
    }
}
