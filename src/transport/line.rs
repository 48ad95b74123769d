//! A model of a home line's bandwidth and queue, which fake lag and `sim` share.

use std::str::FromStr;
use std::time::Duration;

use crate::values::{Error, Random, UDP_OVERHEAD, require};

/// One direction of a machine's connection: a bandwidth, and a queue in front of it.
///
/// Datagrams wait their turn, and are lost when the queue is full. Each counts with the 28 bytes
/// that UDP and IPv4 add. It parses from text such as `256kbit` or `2.5mbit`.
///
/// ```
/// # use std::time::Duration;
/// let dsl = jostle::Line::new(256_000).queue(Duration::from_millis(500));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Line {
    bits_per_second: u64,
    queue: Duration,
    competing: u64,
}

impl Line {
    /// A line of this many bits a second, at least 1,000, with a queue of one second.
    pub const fn new(bits_per_second: u64) -> Self {
        Self { bits_per_second, queue: Duration::from_secs(1), competing: 0 }
    }

    /// The longest that a datagram may wait before it is lost instead, under 60 s.
    pub const fn queue(self, longest_wait: Duration) -> Self {
        Self { queue: longest_wait, ..self }
    }

    /// Other programs send this many bits a second through the same queue. As much as the
    /// bandwidth or more keeps the queue full, as a download does.
    pub const fn competing(self, bits_per_second: u64) -> Self {
        Self { competing: bits_per_second, ..self }
    }

    /// The bits in a full queue.
    fn capacity(self) -> f64 {
        self.queue.as_secs_f64() * self.bits_per_second as f64
    }

    pub(crate) fn validate(self) -> Result<Self, Error> {
        require(self.bits_per_second >= 1000, "a line must carry at least 1,000 bits a second")?;
        require(self.queue.as_secs() < 60, "a line's queue must be under 60 s")?;
        Ok(self)
    }
}

impl FromStr for Line {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_ascii_lowercase();
        let text = text.strip_suffix("/s").unwrap_or(&text);
        let bits = [("kbit", 1e3), ("mbit", 1e6), ("gbit", 1e9), ("bit", 1.0)].iter().find_map(
            |(unit, scale)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale),
        );
        bits.filter(|bits| (1e3..=1e12).contains(bits)).map(|bits| Self::new(bits as u64)).ok_or(
            Error::Parse {
                what: "bandwidth",
                problem: "it must be like 256kbit or 2.5mbit, from 1kbit to 1000gbit",
            },
        )
    }
}

/// What waits in front of a line.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineQueue {
    line: Option<Line>,
    bits: f64,
    as_of: Duration,
}

impl LineQueue {
    pub(crate) fn set_line(&mut self, line: Option<Line>, now: Duration) {
        self.wait(now);
        self.line = line;
    }

    pub(crate) fn is_limited(&self) -> bool {
        self.line.is_some()
    }

    /// How long a datagram that comes `now` waits for those ahead of it.
    pub(crate) fn wait(&mut self, now: Duration) -> Duration {
        let passed = now.saturating_sub(self.as_of).as_secs_f64();
        self.as_of = self.as_of.max(now);
        let Some(line) = self.line else {
            self.bits = 0.0;
            return Duration::ZERO;
        };
        let rate = line.bits_per_second as f64;
        let full = line.capacity();
        let drained = self.bits + (line.competing as f64 - rate) * passed;
        // Competing traffic stops at a full queue, and what is over that drains at the full rate.
        self.bits = drained.clamp(0.0, full.max(self.bits - rate * passed));
        Duration::from_secs_f64(self.bits / rate)
    }

    /// How long a datagram takes to get through, unless it is lost.
    pub(crate) fn pass(
        &mut self,
        size: usize,
        now: Duration,
        random: &mut Random,
    ) -> Option<Duration> {
        let wait = self.wait(now);
        let Some(line) = self.line else { return Some(wait) };
        let rate = line.bits_per_second as f64;
        // A queue that others keep full turns away the same share of everyone's datagrams.
        let let_in =
            if line.competing > line.bits_per_second { rate / line.competing as f64 } else { 0.0 };
        if self.bits > 0.0
            && self.bits >= line.capacity()
            && (wait > 2 * line.queue || !random.chance(let_in))
        {
            return None;
        }
        self.bits += 8.0 * (size + UDP_OVERHEAD) as f64;
        Some(Duration::from_secs_f64(self.bits / rate))
    }
}
