//! The smoothed round-trip time of a link.

use std::time::Duration;

/// Stands in until the first sample. Too high only delays a first resend.
const GUESS: Duration = Duration::from_millis(200);
/// About how many samples the mean is taken over: a quarter of a second at full pace.
const SMOOTHING: u32 = 16;
/// Seconds by which a sample may be late merely because it waited for a frame.
const FRAME_NOISE: f32 = 0.02;

#[derive(Debug, Default)]
pub(super) struct RttEstimator {
    samples: u32,
    mean: f32,
    deviation: f32,
}

impl RttEstimator {
    /// Takes in a sample, and says whether it is ordinary enough to set a clock by.
    pub(super) fn add(&mut self, sample: Duration) -> bool {
        let error = sample.as_secs_f32() - self.mean;
        let first = self.samples == 0;
        let ordinary = first || error <= 2.0 * self.deviation + FRAME_NOISE;
        self.samples = (self.samples + 1).min(SMOOTHING);
        self.mean += error / self.samples as f32;
        if !first {
            self.deviation += (error.abs() - self.deviation) / self.samples as f32;
        }
        ordinary
    }

    pub(super) fn mean(&self) -> Duration {
        if self.samples == 0 { GUESS } else { micros(self.mean) }
    }

    pub(super) fn deviation(&self) -> Duration {
        micros(self.deviation)
    }
}

fn micros(seconds: f32) -> Duration {
    Duration::from_micros((seconds * 1e6) as u64)
}
