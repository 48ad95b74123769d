//! How long this peer's datagrams wait in queues on their way to another, as LEDBAT (RFC 6817)
//! measures it: the one-way delay, less the least that it has been.
//!
//! The two ends' timers need not agree, since their difference is in both terms.

use crate::values::Nanos;

/// Jitter delays some datagrams and a queue delays all, so the least of the latest samples counts:
/// of two at least, and of all within this many times the jitter.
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
const PLATEAU_TIME: Nanos = Nanos::from_secs(1);
const PLATEAU_BAND: f32 = 0.02;
/// An older measurement says nothing about the queue now.
const STALE: Nanos = Nanos::from_millis(600);

/// All delays are in seconds, from an arbitrary zero.
#[derive(Debug, Default)]
pub(super) struct QueueDelay {
    /// The latest sample as it came: milliseconds, wrapping.
    raw: Option<u16>,
    /// The latest samples, newest first.
    samples: [(Nanos, f32); FILTER_LENGTH],
    count: f32,
    base: f32,
    jitter: f32,
    /// When the delay was last measured, and what it was.
    measured: Option<(Nanos, Nanos)>,
    /// The level that the delay has kept to, and since when.
    plateau: (f32, Nanos),
}

impl QueueDelay {
    /// Takes in the other end's timer at a datagram's arrival, less this end's at its sending.
    pub(super) fn add(&mut self, one_way_ms: u16, round_trip: Nanos, now: Nanos) {
        let (then, previous) = self.samples[0];
        let Some(raw) = self.raw.replace(one_way_ms) else {
            self.samples = [(now, 0.0); FILTER_LENGTH];
            self.measured = Some((now, Nanos::ZERO));
            return;
        };
        let step = f32::from(one_way_ms.wrapping_sub(raw) as i16) / 1000.0;
        let sample = previous + step;
        self.samples.rotate_right(1);
        self.samples[0] = (now, sample);
        self.count = (self.count + 1.0).min(JITTER_SMOOTHING);
        self.jitter += (step.abs().min(self.jitter + JITTER_STEP) - self.jitter) / self.count;
        self.base = (self.base + DRIFT * (now - then).as_secs_f32()).min(sample);
        if sample - self.base > round_trip.as_secs_f32() + PLATEAU_BAND {
            // No queue is longer than the round trip, so one of the timers has slept or jumped.
            self.base = sample;
        }

        let since =
            now.saturating_sub(Nanos::from_secs_f32(FILTER_SPAN * self.jitter).min(STALE / 2));
        let recent = self.samples.iter().take_while(|(time, _)| *time >= since);
        let least = recent.fold(sample.min(previous), |least, &(_, sample)| least.min(sample));
        let noise = JITTER_ALLOWANCE * self.jitter;
        if (least - self.plateau.0).abs() > PLATEAU_BAND + noise
            || least - self.base < PLATEAU_BAND + noise
        {
            self.plateau = (least, now);
        } else if now >= self.plateau.1 + PLATEAU_TIME {
            self.base = least;
        }
        self.measured = Some((now, Nanos::from_secs_f32((least - self.base - noise).max(0.0))));
    }

    #[inline]
    pub(super) fn get(&self, now: Nanos) -> Option<Nanos> {
        self.measured.filter(|&(then, _)| now <= then + STALE).map(|(_, delay)| delay)
    }
}
