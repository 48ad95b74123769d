//! The smoothed round-trip time of a link.

use std::time::Duration;

/// Stands in until the first sample. Too high only delays a first resend.
const GUESS: Duration = Duration::from_millis(200);
/// About how many samples the mean is taken over: a quarter of a second at full pace.
const SMOOTHING: u32 = 16;

#[derive(Debug, Default)]
pub(super) struct RttEstimator {
    samples: u32,
    mean: f32,
    deviation: f32,
    least: Option<Duration>,
}

impl RttEstimator {
    /// A sample that is not `timely` may include a stall of this process, and is only an upper bound.
    #[inline]
    pub(super) fn add(&mut self, sample: Duration, timely: bool) {
        self.least = Some(self.least.map_or(sample, |least| least.min(sample)));
        if !timely {
            return;
        }
        let error = sample.as_secs_f32() - self.mean;
        let first = self.samples == 0;
        self.samples = (self.samples + 1).min(SMOOTHING);
        self.mean += error / self.samples as f32;
        if !first {
            self.deviation += (error.abs() - self.deviation) / self.samples as f32;
        }
    }

    pub(super) fn least(&self) -> Option<Duration> {
        self.least
    }

    #[inline]
    pub(super) fn mean(&self) -> Duration {
        if self.samples == 0 { GUESS } else { micros(self.mean) }
    }

    #[inline]
    pub(super) fn deviation(&self) -> Duration {
        micros(self.deviation)
    }
}

#[inline]
fn micros(seconds: f32) -> Duration {
    Duration::from_micros((seconds * 1e6) as u64)
}
