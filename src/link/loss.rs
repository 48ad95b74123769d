//! Tells a policer from random loss. A policer drops whatever exceeds its rate and has no queue, so
//! its loss goes away when the sender slows down. Random loss stays, and a burst is soon over.

use std::time::Duration;

/// Loss is judged in slices of at least this long and this many datagrams. A datagram counts when
/// an ack tells its fate, so a whole outage falls into one slice.
const SLICE_TIME: Duration = Duration::from_millis(250);
const SLICE_DATAGRAMS: u32 = 16;
/// A slice is lossy if it loses this share of its bytes more than the line does at random.
const HEAVY_LOSS: f32 = 0.28;
/// So many lossy slices in a row start a trial. A sender that uses its whole budget has itself to
/// suspect, and does not wait as long.
const LOSSY_SLICES: u8 = 4;
const LOSSY_SLICES_AT_FULL_RATE: u8 = 3;
/// For this long after a trial has shown a policer, one slice with this much loss starts the next.
/// Behind a policer, even light loss can be all of the large datagrams of one link.
const POLICER_MEMORY: Duration = Duration::from_secs(30);
const LIGHT_LOSS: f32 = 0.08;
/// A trial waits this long for the acks of what was sent before it, and then judges so many slices.
const SETTLING_TIME: Duration = Duration::from_millis(400);
const TRIAL_SLICES: u8 = 3;
/// Loss is random if a trial leaves more than this share of it.
const UNMOVED: f32 = 0.6;
/// A trial shows nothing if the sender has still had to send over this share of its old rate.
const SLOWED: f32 = 0.85;
/// About how many slices the usual loss is averaged over.
const SMOOTHING: f32 = 16.0;

/// The fates that acks have told.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fates {
    pub(super) datagrams: u32,
    pub(super) sent_bytes: usize,
    pub(super) delivered_bytes: usize,
}

impl Fates {
    fn add(&mut self, more: Self) {
        self.datagrams += more.datagrams;
        self.sent_bytes += more.sent_bytes;
        self.delivered_bytes += more.delivered_bytes;
    }

    fn loss(&self) -> f32 {
        (1.0 - self.delivered_bytes as f32 / self.sent_bytes.max(1) as f32).max(0.0)
    }
}

/// Slices in a row.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    slices: u8,
    time: Duration,
    fates: Fates,
}

impl Run {
    fn per_second(&self, bytes: usize) -> f32 {
        bytes as f32 / self.time.as_secs_f32()
    }

    fn sending_rate(&self) -> f32 {
        self.per_second(self.fates.sent_bytes)
    }
}

#[derive(Clone, Copy, Debug)]
struct Trial {
    settles_at: Duration,
    before: Run,
}

pub(super) enum Finding {
    /// Loss is heavy and lasts. The sender should try a rate below `through`, in bytes a second.
    Sustained { through: f32 },
    /// The lower rate has not helped.
    Random,
}

#[derive(Debug, Default)]
pub(super) struct LossWatch {
    slice: Fates,
    slice_began: Duration,
    /// The lossy slices so far, or those of the trial.
    run: Run,
    trial: Option<Trial>,
    /// Until when the line is taken to have a policer.
    policed_until: Duration,
    /// The share that is lost on average, and the share that a trial last showed to be random.
    usual: f32,
    random: f32,
}

impl LossWatch {
    pub(super) fn add(&mut self, fates: Fates) {
        self.slice.add(fates);
    }

    /// Starts afresh while a queue is draining, as its overflow is neither random nor a policer's.
    pub(super) fn restart(&mut self, now: Duration) {
        self.slice = Fates::default();
        self.slice_began = now;
        self.run = Run::default();
        self.trial = None;
    }

    /// Takes light loss seriously for a moment, as there is another sign of a policer.
    pub(super) fn suspect_policer(&mut self, now: Duration) {
        self.policed_until = self.policed_until.max(now + SLICE_TIME);
    }

    /// Whether the line has a policer, or a trial is finding out.
    pub(super) fn is_policed(&self, now: Duration) -> bool {
        self.trial.is_some() || now < self.policed_until
    }

    pub(super) fn judge(&mut self, at_full_rate: bool, now: Duration) -> Option<Finding> {
        let time = now.saturating_sub(self.slice_began);
        let is_settling = self.trial.is_some_and(|trial| now < trial.settles_at);
        if !is_settling && (time < SLICE_TIME || self.slice.datagrams < SLICE_DATAGRAMS) {
            return None;
        }
        let slice = std::mem::take(&mut self.slice);
        self.slice_began = now;
        if is_settling {
            return None;
        }
        self.run.slices += 1;
        self.run.time += time;
        self.run.fates.add(slice);
        match self.trial {
            Some(trial) => self.judge_trial(trial, now),
            None => self.judge_slice(slice, at_full_rate, now),
        }
    }

    fn judge_slice(&mut self, slice: Fates, at_full_rate: bool, now: Duration) -> Option<Finding> {
        self.usual += (slice.loss() - self.usual) / SMOOTHING;
        let (bearable, slices) = match at_full_rate {
            _ if now < self.policed_until => (LIGHT_LOSS, 1),
            true => (HEAVY_LOSS, LOSSY_SLICES_AT_FULL_RATE),
            false => (HEAVY_LOSS, LOSSY_SLICES),
        };
        if slice.loss() <= bearable + self.usual.min(self.random) {
            self.run = Run::default();
        }
        if self.run.slices < slices {
            return None;
        }
        let before = std::mem::take(&mut self.run);
        self.trial = Some(Trial { settles_at: now + SETTLING_TIME, before });
        Some(Finding::Sustained { through: before.per_second(before.fates.delivered_bytes) })
    }

    fn judge_trial(&mut self, trial: Trial, now: Duration) -> Option<Finding> {
        if self.run.slices < TRIAL_SLICES {
            return None;
        }
        self.trial = None;
        let run = std::mem::take(&mut self.run);
        let loss = run.fates.loss();
        let has_slowed = run.sending_rate() <= trial.before.sending_rate() * SLOWED;
        if loss <= trial.before.fates.loss() * UNMOVED {
            if loss < LIGHT_LOSS {
                self.policed_until = now + POLICER_MEMORY;
            }
            return None;
        } else if !has_slowed {
            return None;
        }
        self.policed_until = now;
        self.random = loss;
        self.usual = loss;
        Some(Finding::Random)
    }
}
