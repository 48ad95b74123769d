//! Match time, in whole and fractional ticks.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A fixed step of the match. Tick 0 is the moment that the host started. It never wraps, and
/// stands still during a pause.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(i64);

impl Tick {
    /// The tick with this number.
    pub const fn new(number: i64) -> Self {
        Self(number)
    }

    /// How many ticks have passed since the host started.
    pub const fn number(self) -> i64 {
        self.0
    }
}

impl Add<i64> for Tick {
    type Output = Self;

    fn add(self, ticks: i64) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Sub<i64> for Tick {
    type Output = Self;

    fn sub(self, ticks: i64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl Sub for Tick {
    type Output = i64;

    fn sub(self, earlier: Self) -> i64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A moment on the match clock, in ticks and fractions of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct MatchTime(f64);

impl MatchTime {
    /// The moment this many ticks after the host started.
    pub const fn from_ticks(ticks: f64) -> Self {
        Self(ticks)
    }

    /// How many ticks have passed since the host started.
    pub const fn ticks(self) -> f64 {
        self.0
    }

    /// The last tick at or before this moment.
    pub fn tick(self) -> Tick {
        // `floor` is a library call on baseline x86-64, and this runs for every object.
        let whole = self.0 as i64;
        Tick(whole.saturating_sub(i64::from(whole as f64 > self.0)))
    }
}

impl From<Tick> for MatchTime {
    fn from(tick: Tick) -> Self {
        Self(tick.0 as f64)
    }
}

impl Add<f64> for MatchTime {
    type Output = Self;

    fn add(self, ticks: f64) -> Self {
        Self(self.0 + ticks)
    }
}

impl Sub<f64> for MatchTime {
    type Output = Self;

    fn sub(self, ticks: f64) -> Self {
        Self(self.0 - ticks)
    }
}

impl Sub for MatchTime {
    type Output = f64;

    fn sub(self, earlier: Self) -> f64 {
        self.0 - earlier.0
    }
}

/// What a datagram shows of another peer's match clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockReading {
    /// The clock as the datagram left.
    pub(crate) time: MatchTime,
    /// The least that the datagram can have taken: half of the link's shortest round trip.
    pub(crate) transit: Duration,
    /// How much longer it may have taken, if that is known: what queues added to its round trip.
    pub(crate) queued: Option<Duration>,
}

/// The clock as a round of sending needs it. Wall time runs on through a pause.
#[derive(Clone, Copy)]
pub(crate) struct SendTimes {
    pub(crate) tick: Tick,
    pub(crate) wall_tick: Tick,
    pub(crate) wall_time: MatchTime,
}

/// Ticks per second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TickRate(pub(crate) u16);

impl TickRate {
    pub(crate) fn per_second(self) -> f64 {
        f64::from(self.0)
    }

    /// The length of a tick in seconds.
    pub(crate) fn dt(self) -> f32 {
        1.0 / f32::from(self.0)
    }

    pub(crate) fn ticks(self, span: Duration) -> f64 {
        span.as_secs_f64() * self.per_second()
    }

    pub(crate) fn whole_ticks(self, span: Duration) -> i64 {
        self.ticks(span).round() as i64
    }

    pub(crate) fn duration(self, ticks: f64) -> Duration {
        Duration::try_from_secs_f64(ticks / self.per_second()).unwrap_or_default()
    }
}

/// The number whose low 16 bits are `low` and that lies closest to `near`.
pub(crate) fn widen(low: u16, near: i64) -> i64 {
    near.saturating_add(i64::from(low.wrapping_sub(near as u16) as i16))
}

/// A tick on the wire: its low 16 bits, which the receiver widens against its own clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ShortTick([u8; 2]);

impl ShortTick {
    pub(crate) fn near(self, now: Tick) -> Tick {
        Tick(widen(u16::from_le_bytes(self.0), now.0))
    }
}

impl From<Tick> for ShortTick {
    fn from(tick: Tick) -> Self {
        Self((tick.0 as u16).to_le_bytes())
    }
}

/// A short span on the wire, in eighths of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Eighths(u16);

impl Eighths {
    pub(crate) fn from_ticks(ticks: f64) -> Self {
        Self((ticks * 8.0).round() as u16)
    }

    pub(crate) fn ticks(self) -> f64 {
        f64::from(self.0) / 8.0
    }
}
