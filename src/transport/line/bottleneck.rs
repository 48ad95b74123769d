//! A line's bandwidth, with its queue or its policer.

use std::mem::discriminant;
use std::time::Duration;

use super::{Excess, Line};
use crate::values::{Random, UDP_OVERHEAD};

/// A queue and a token bucket keep the same count: the bits that have come faster than the line
/// carries them. A queue makes the next datagram wait for those bits, and a policer does not.
#[derive(Clone, Debug, Default)]
pub(super) struct Bottleneck {
    line: Option<Line>,
    /// The bits in the queue, or those that the bucket lacks.
    backlog: f64,
    as_of: Duration,
}

/// The backlog of a full queue or an empty bucket.
fn capacity(line: Line) -> f64 {
    match line.excess {
        Excess::Queued { longest_wait } => longest_wait.as_secs_f64() * line.bits_per_second as f64,
        Excess::Policed { bucket_bytes } => 8.0 * f64::from(bucket_bytes),
    }
}

/// Whether a datagram gets into a line that others keep full. Such a line turns away the same share
/// of everyone's datagrams.
fn squeezes_in(line: Line, random: &mut Random) -> bool {
    line.competing > line.bits_per_second
        && random.chance(line.bits_per_second as f64 / line.competing as f64)
}

impl Bottleneck {
    pub(super) fn line(&self) -> Option<Line> {
        self.line
    }

    pub(super) fn set_line(&mut self, line: Option<Line>, now: Duration) {
        self.drain(now);
        let kind = |line: Option<Line>| line.map(|line| discriminant(&line.excess));
        if kind(line) != kind(self.line) {
            self.backlog = 0.0;
        }
        self.line = line;
    }

    fn drain(&mut self, now: Duration) {
        let passed = now.saturating_sub(self.as_of).as_secs_f64();
        self.as_of = self.as_of.max(now);
        let Some(line) = self.line else { return };
        let rate = line.bits_per_second as f64;
        let drained = self.backlog + (line.competing as f64 - rate) * passed;
        // Competing traffic stops at a full queue, and what is over that drains at the full rate.
        self.backlog = drained.clamp(0.0, capacity(line).max(self.backlog - rate * passed));
    }

    /// How long the backlog takes to get through.
    fn delay(&self) -> Duration {
        match self.line {
            Some(Line { excess: Excess::Queued { .. }, bits_per_second, .. }) => {
                Duration::from_secs_f64(self.backlog / bits_per_second as f64)
            }
            _ => Duration::ZERO,
        }
    }

    /// How long a datagram that comes `now` waits for those ahead of it.
    pub(super) fn wait(&mut self, now: Duration) -> Duration {
        self.drain(now);
        self.delay()
    }

    /// How long a datagram takes to get through, unless it is lost.
    pub(super) fn pass(
        &mut self,
        size: usize,
        now: Duration,
        random: &mut Random,
    ) -> Option<Duration> {
        let wait = self.wait(now);
        let Some(line) = self.line else { return Some(wait) };
        let bits = 8.0 * (size + UDP_OVERHEAD) as f64;
        let capacity = capacity(line);
        let is_let_in = match line.excess {
            Excess::Queued { longest_wait } => {
                let has_room = self.backlog == 0.0 || self.backlog < capacity;
                has_room || (wait <= 2 * longest_wait && squeezes_in(line, random))
            }
            Excess::Policed { .. } => {
                let has_tokens = self.backlog + bits <= capacity;
                has_tokens || (self.backlog <= 2.0 * capacity && squeezes_in(line, random))
            }
        };
        if !is_let_in {
            return None;
        }
        self.backlog += bits;
        Some(self.delay())
    }
}
