//! How long this peer's datagrams wait in queues on their way to another, as LEDBAT (RFC 6817)
//! measures it: the one-way delay, less the least that it has been.
//!
//! The two ends' timers need not agree, since their difference is in both terms.

use std::time::Duration;

/// Jitter delays some datagrams and a queue delays all, so a minimum filter tells them apart. Its
/// window is this many times the jitter, and holds from two to `FILTER_LENGTH` samples.
const FILTER_SPAN: f32 = 12.0;
const FILTER_LENGTH: usize = 16;
/// Seconds per second by which the base delay rises, which covers timers that drift apart.
const DRIFT: f32 = 300e-6;
/// How many times the usual difference between two samples is put down to jitter.
const JITTER_ALLOWANCE: f32 = 1.5;
/// About how many samples that difference is averaged over, and the most that one adds, in seconds.
const JITTER_SMOOTHING: f32 = 32.0;
const JITTER_STEP: f32 = 0.03;
/// A delay that stays within `PLATEAU_BAND` seconds for this long, though the sender has slowed
/// down, is a longer route or another program's queue. It becomes the new base.
const PLATEAU_TIME: Duration = Duration::from_secs(1);
const PLATEAU_BAND: f32 = 0.02;
/// An older measurement says nothing about the queue now.
const STALE: Duration = Duration::from_millis(600);

/// A one-way delay in seconds, from an arbitrary zero, and when it was seen.
#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    at: Duration,
    delay: f32,
}

#[derive(Clone, Copy, Debug)]
struct Estimate {
    at: Duration,
    queued: Duration,
}

#[derive(Debug, Default)]
pub(super) struct QueueDelay {
    /// The latest sample as it came: milliseconds, wrapping.
    raw: Option<u16>,
    /// The latest samples, newest first.
    samples: [Sample; FILTER_LENGTH],
    /// How many samples `jitter` is the mean of.
    count: f32,
    /// The one-way delay with no queue.
    base: f32,
    /// The mean difference between consecutive samples, in seconds.
    jitter: f32,
    estimate: Option<Estimate>,
    /// The level that the delay has kept to, and since when.
    plateau: Sample,
}

impl QueueDelay {
    /// Takes in the other end's timer at a datagram's arrival, less this end's at its sending.
    pub(super) fn add(&mut self, one_way_ms: u16, round_trip: Duration, now: Duration) {
        let Some(raw) = self.raw.replace(one_way_ms) else {
            // The first sample defines the zero.
            self.samples = [Sample { at: now, delay: 0.0 }; FILTER_LENGTH];
            self.estimate = Some(Estimate { at: now, queued: Duration::ZERO });
            return;
        };
        let previous = self.samples[0];
        let step = f32::from(one_way_ms.wrapping_sub(raw) as i16) / 1000.0;
        let delay = previous.delay + step;
        self.samples.rotate_right(1);
        self.samples[0] = Sample { at: now, delay };
        self.count = (self.count + 1.0).min(JITTER_SMOOTHING);
        self.jitter += (step.abs().min(self.jitter + JITTER_STEP) - self.jitter) / self.count;
        self.base = (self.base + DRIFT * now.saturating_sub(previous.at).as_secs_f32()).min(delay);
        if delay - self.base > round_trip.as_secs_f32() + PLATEAU_BAND {
            // No queue is longer than the round trip, so one of the timers has slept or jumped.
            self.base = delay;
        }

        let least = self.filtered(now);
        let noise = JITTER_ALLOWANCE * self.jitter;
        let has_moved = (least - self.plateau.delay).abs() > PLATEAU_BAND + noise;
        let is_near_base = least - self.base < PLATEAU_BAND + noise;
        if has_moved || is_near_base {
            self.plateau = Sample { at: now, delay: least };
        } else if now >= self.plateau.at + PLATEAU_TIME {
            self.base = least;
        }
        let queued = Duration::from_secs_f32((least - self.base - noise).max(0.0));
        self.estimate = Some(Estimate { at: now, queued });
    }

    /// The least delay in the filter's window.
    fn filtered(&self, now: Duration) -> f32 {
        let window = Duration::from_secs_f32(FILTER_SPAN * self.jitter).min(STALE / 2);
        let since = now.saturating_sub(window);
        let least_of_two = self.samples[0].delay.min(self.samples[1].delay);
        let recent = self.samples.iter().take_while(|sample| sample.at >= since);
        recent.fold(least_of_two, |least, sample| least.min(sample.delay))
    }

    /// The queueing delay, if it has been measured lately.
    pub(super) fn get(&self, now: Duration) -> Option<Duration> {
        let estimate = self.estimate?;
        (now <= estimate.at + STALE).then_some(estimate.queued)
    }
}
