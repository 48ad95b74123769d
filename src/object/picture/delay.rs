//! How far in the past one peer's objects are drawn.

/// The delay changes by at most this share of a tick per tick, so that motion stays even.
const SLEW: f64 = 0.08;
/// The delay closes this share of its error in a tick, so that it settles without overshoot.
const GAIN: f64 = 1.0 / 8.0;
/// An error beyond this many ticks is no jitter but a change of the route or a lag spike. The rest
/// of it is closed at half the gain, and at most by doubling or halting the picture's pace.
const JITTER: f64 = 3.0;
/// A picture that is this many ticks too late jumps forward. It never jumps back.
const JUMP: f64 = 30.0;
/// The transit time is the mean of about this many datagrams, which evens out jitter.
const WINDOW: u32 = 24;
/// So many quick datagrams in a row show that a spike is over. Jitter alone hardly ever gives them.
const RECENT: usize = 12;

#[derive(Debug, Default)]
pub(super) struct InterpolationDelay {
    samples: u32,
    /// Ticks from the tick of a state to its arrival, smoothed, and their mean deviation.
    transit: f64,
    deviation: f64,
    /// The latest transit times, newest first.
    recent: [f64; RECENT],
    interval: f64,
    delay: Option<f64>,
}

impl InterpolationDelay {
    pub(super) fn observe(&mut self, transit: f64, interval: u8) {
        self.interval = f64::from(interval);
        self.recent.rotate_right(1);
        self.recent[0] = transit.clamp(-JUMP, 10.0 * JUMP);
        self.average(self.recent[0]);
        let quick = self.transit + 2.0 * self.deviation - JITTER;
        if self.samples as usize > RECENT && self.recent.iter().all(|&transit| transit < quick) {
            self.samples = 0;
            self.deviation = 0.0;
            self.recent.into_iter().for_each(|transit| self.average(transit));
        }
    }

    fn average(&mut self, transit: f64) {
        let error = transit - self.transit;
        self.samples = (self.samples + 1).min(WINDOW);
        self.transit += error / f64::from(self.samples);
        if self.samples > 1 {
            self.deviation += (error.abs() - self.deviation) / f64::from(self.samples);
        }
    }

    /// Moves the delay towards the least at which the next state has usually arrived.
    pub(super) fn advance(&mut self) {
        if self.samples > 0 {
            let target = (self.transit + 2.0 * self.deviation + self.interval).max(0.0);
            let delay = self.delay.filter(|delay| delay - target < JUMP).unwrap_or(target);
            let most = (((target - delay).abs() - JITTER) * GAIN / 2.0).clamp(SLEW, 1.0);
            self.delay = Some(delay + ((target - delay) * GAIN).clamp(-most, most));
        }
    }

    /// There is none until a datagram has been timed.
    pub(super) fn ticks(&self) -> Option<f64> {
        self.delay
    }

    pub(super) fn transit(&self) -> f64 {
        self.transit
    }
}
