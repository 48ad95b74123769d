//! The smoothed round-trip time of a link.

use std::time::Duration;

/// Stands in until the first sample. Too high only delays a first resend.
const GUESS: Duration = Duration::from_millis(200);
/// About how many samples the mean is taken over: a quarter of a second at full pace.
const SMOOTHING: u32 = 16;

/// One measurement of the round trip.
#[derive(Clone, Copy)]
pub(super) enum Sample {
    Exact(Duration),
    /// It may include a stall of either end, so it counts towards the minimum but not the mean.
    UpperBound(Duration),
}

#[derive(Debug, Default)]
pub(super) struct RttEstimator {
    samples: u32,
    /// In seconds.
    mean: f32,
    /// The mean deviation, in seconds.
    deviation: f32,
    least: Option<Duration>,
    /// `mean`, in the form in which each frame reads it several times.
    smoothed: Option<Duration>,
}

impl RttEstimator {
    pub(super) fn add(&mut self, sample: Sample) {
        let (Sample::Exact(time) | Sample::UpperBound(time)) = sample;
        self.least = Some(self.least.map_or(time, |least| least.min(time)));
        let Sample::Exact(sample) = sample else { return };
        let error = sample.as_secs_f32() - self.mean;
        let first = self.samples == 0;
        self.samples = (self.samples + 1).min(SMOOTHING);
        self.mean += error / self.samples as f32;
        self.smoothed = Some(micros(self.mean));
        if !first {
            self.deviation += (error.abs() - self.deviation) / self.samples as f32;
        }
    }

    pub(super) fn least(&self) -> Option<Duration> {
        self.least
    }

    pub(super) fn mean(&self) -> Duration {
        self.smoothed.unwrap_or(GUESS)
    }

    pub(super) fn deviation(&self) -> Duration {
        micros(self.deviation)
    }
}

fn micros(seconds: f32) -> Duration {
    Duration::from_micros((seconds * 1e6) as u64)
}
