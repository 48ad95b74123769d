//! How far in the past one peer's objects are drawn.

/// The delay changes by at most this share of a tick per tick, so that motion stays even.
const SLEW: f64 = 0.08;
/// Beyond this many ticks of error the delay jumps, as slewing would take seconds.
const JUMP: f64 = 30.0;
/// The transit time is the mean of about this many datagrams, which evens out jitter.
const WINDOW: u32 = 24;
/// The delay closes this share of its error in a tick, so that it settles without overshoot.
const GAIN: f64 = 1.0 / 8.0;

#[derive(Debug, Default)]
pub(super) struct InterpolationDelay {
    samples: u32,
    /// Ticks from the tick of a state to its arrival, smoothed, and their mean deviation.
    transit: f64,
    deviation: f64,
    interval: f64,
    delay: Option<f64>,
}

impl InterpolationDelay {
    pub(super) fn observe(&mut self, transit: f64, interval: u8) {
        let error = transit.clamp(-JUMP, 10.0 * JUMP) - self.transit;
        self.samples = (self.samples + 1).min(WINDOW);
        self.transit += error / f64::from(self.samples);
        if self.samples > 1 {
            self.deviation += (error.abs() - self.deviation) / f64::from(self.samples);
        }
        self.interval = f64::from(interval);
    }

    /// Moves the delay towards the least at which the next state has usually arrived.
    pub(super) fn advance(&mut self) {
        if self.samples > 0 {
            let target = (self.transit + 2.0 * self.deviation + self.interval).max(0.0);
            let near = self.delay.filter(|delay| (target - delay).abs() < JUMP);
            self.delay =
                Some(near.map_or(target, |d| d + ((target - d) * GAIN).clamp(-SLEW, SLEW)));
        }
    }

    pub(super) fn ticks(&self) -> f64 {
        self.delay.unwrap_or(0.0)
    }

    pub(super) fn transit(&self) -> f64 {
        self.transit
    }
}
