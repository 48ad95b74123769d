//! A byte budget that follows the queueing delay, after SCReAM (RFC 8298).
//!
//! Loss lowers it only where that helps, which `loss.rs` finds out. *Live* traffic (acks, events and
//! states) is sent first and may run the budget into debt. *Bulk* gets what is left.

use std::time::Duration;

use super::loss::{Fates, Finding, LossWatch};

/// Above this queueing delay the rate is cut. It is a little over the wait for one frame.
const TARGET_DELAY: Duration = Duration::from_millis(20);
/// Above this, live traffic is held to the budget too.
const SEVERE_DELAY: Duration = Duration::from_millis(80);
/// The share of the delivered rate that is sent just above the target.
const BACKOFF: f32 = 0.9;
/// A longer queue cuts deeper, so as to drain in about this many seconds, down to `DEEPEST_CUT`.
const DRAIN_TIME: f32 = 0.5;
const DEEPEST_CUT: f32 = 0.15;
/// The share of the delivered rate that live traffic keeps while a queue drains.
const LIVE_SHARE: f32 = 0.8;
/// The share of the capacity at which sending resumes once the queue has drained.
const RESUME: f32 = 0.88;
/// The growth per second just after congestion, and how fast that rises. Growth is slow near a
/// known capacity, and speeds up the longer it meets no queue.
const FIRST_GROWTH: f32 = 0.03;
const GROWTH_RISE: f32 = 0.008;
/// Growth slows to this share as the delay nears the target.
const LEAST_HEADROOM: f32 = 0.5;
/// A delay that is gone within this time was jitter or a burst, since no cut acts so quickly.
const FALSE_ALARM: Duration = Duration::from_millis(200);
/// At most, the rate doubles in a second.
const FASTEST_GROWTH: f32 = 0.7;
/// Bytes a second that bulk starts at. Any line that a match is playable on has them to spare.
pub(crate) const FIRST_SPARE: f32 = 12_000.0;
/// Bytes a second below which the budget never falls.
const LEAST_RATE: f32 = 2_000.0;
/// After this long without congestion or demand, what was learned about the line is forgotten.
const MEMORY: Duration = Duration::from_secs(10);
/// Live traffic is let go again after this long without a severe delay or a debt.
const THROTTLE_TIME: Duration = Duration::from_secs(2);
/// Seconds of the budget that may be owed. An older debt has long left the queue.
const DEEPEST_DEBT: f32 = 0.1;
/// Bytes that can be saved up beyond two rounds' worth: two chunks with their headers.
const SAVINGS: f32 = 600.0;
/// Seconds over which a rate is measured.
const METER_SPAN: f32 = 0.25;

/// Bytes a second, averaged over the recent past.
#[derive(Debug, Default)]
struct Meter(f32);

impl Meter {
    fn add(&mut self, bytes: usize) {
        self.0 += bytes as f32 / METER_SPAN;
    }

    fn fade(&mut self, seconds: f32) {
        self.0 /= 1.0 + seconds / METER_SPAN;
    }
}

/// What the line carried when it was last seen to be full.
#[derive(Clone, Copy, Debug)]
struct Capacity {
    rate: f32,
    measured_at: Duration,
}

/// A spell of queueing delay or of loss, with what to go back to if it proves to be a false alarm.
#[derive(Clone, Copy, Debug)]
struct Alarm {
    since: Duration,
    rate_before: f32,
    capacity_before: Option<Capacity>,
}

/// Rates are in bytes a second, with the headers of UDP and IP.
#[derive(Debug, Default)]
pub(crate) struct ByteBudget {
    first_spare: f32,
    rate: f32,
    /// The bytes that may be sent now. It is negative while in debt.
    balance: f32,
    /// When the budget was last refilled.
    as_of: Duration,
    delivered: Meter,
    live: Meter,
    capacity: Option<Capacity>,
    /// Set while there is a queue.
    alarm: Option<Alarm>,
    loss: LossWatch,
    /// Set when the rate is cut for loss.
    loss_alarm: Option<Alarm>,
    /// When the budget was last used up.
    exhausted_at: Option<Duration>,
    throttled_until: Duration,
    /// Whether the queue was over `SEVERE_DELAY` at the last refill.
    is_flooded: bool,
}

impl ByteBudget {
    /// A budget that leaves `first_spare` for bulk until it has learned better.
    pub(crate) fn new(first_spare: f32) -> Self {
        Self { first_spare, ..Self::default() }
    }

    /// Sets the rate by the queueing delay, and pays in the time since the last round.
    pub(crate) fn refill(&mut self, delay: Duration, now: Duration) {
        let passed = now.saturating_sub(self.as_of).as_secs_f32();
        self.as_of = now;
        if passed == 0.0 {
            return;
        }
        self.delivered.fade(passed);
        self.live.fade(passed);
        let step = passed.min(METER_SPAN);
        if self.is_exhausted() {
            self.exhausted_at = Some(now);
        }
        self.is_flooded = delay > SEVERE_DELAY;
        if self.is_flooded || (self.is_throttled() && self.balance < 0.0) {
            self.throttled_until = now + THROTTLE_TIME;
        }

        if self.is_flooded {
            self.loss.restart(now);
        } else {
            self.follow_loss();
        }

        // A short queue that this sender has not tried to fill says nothing about the capacity.
        let is_own_queue = delay > TARGET_DELAY && self.since(self.exhausted_at) < THROTTLE_TIME;
        if self.is_flooded || is_own_queue {
            self.back_off(delay);
        } else {
            self.recover(delay, step);
        }

        let deepest_debt = self.rate * DEEPEST_DEBT;
        let income = self.rate * step;
        self.balance = (self.balance.max(-deepest_debt) + income).min(SAVINGS + 2.0 * income);
    }

    fn new_alarm(&self) -> Alarm {
        Alarm { since: self.as_of, rate_before: self.rate, capacity_before: self.capacity }
    }

    fn call_off(&mut self, alarm: Alarm) {
        self.rate = alarm.rate_before;
        self.capacity = alarm.capacity_before;
    }

    /// Cuts the rate to below what gets through a line that keeps losing, until that proves useless.
    fn follow_loss(&mut self) {
        let at_full_rate = self.since(self.exhausted_at) < THROTTLE_TIME;
        match self.loss.judge(at_full_rate, self.as_of) {
            Some(Finding::Sustained { through }) => {
                self.loss_alarm = Some(self.new_alarm());
                self.rate = self.rate.min(through * RESUME).max(LEAST_RATE);
                self.capacity = Some(Capacity { rate: through, measured_at: self.as_of });
                self.throttled_until = self.as_of + THROTTLE_TIME;
            }
            Some(Finding::Random) => {
                if let Some(alarm) = self.loss_alarm.take() {
                    self.call_off(alarm);
                    self.throttled_until = self.as_of;
                }
            }
            None => {}
        }
    }

    /// Cuts the rate to below what gets through, so that the queue drains.
    fn back_off(&mut self, delay: Duration) {
        self.alarm = self.alarm.or(Some(self.new_alarm()));
        let through = self.delivered.0;
        let excess = delay.saturating_sub(TARGET_DELAY).as_secs_f32();
        let draining = through * (BACKOFF - excess / DRAIN_TIME).max(DEEPEST_CUT);
        let for_live_traffic = self.live.0.min(through * LIVE_SHARE);
        self.rate = draining.max(for_live_traffic).max(LEAST_RATE);
        self.capacity = Some(Capacity { rate: through, measured_at: self.as_of });
    }

    /// With no queue, resumes near the known capacity, and probes for more if all is being used.
    fn recover(&mut self, delay: Duration, step: f32) {
        if let Some(alarm) = self.alarm.take()
            && self.as_of < alarm.since + FALSE_ALARM
        {
            self.call_off(alarm);
        }
        let calm = self.since(self.capacity.map(|capacity| capacity.measured_at));
        let floor = match self.capacity {
            Some(capacity) if calm < MEMORY => capacity.rate * RESUME,
            _ => self.live.0 + self.first_spare,
        };
        let remembers_line = calm < MEMORY || self.since(self.exhausted_at) < MEMORY;
        self.rate = if remembers_line { self.rate.max(floor) } else { floor };
        if self.is_exhausted() {
            let growth = FIRST_GROWTH + GROWTH_RISE * calm.min(MEMORY).as_secs_f32().powi(2);
            let headroom =
                (1.0 - delay.as_secs_f32() / TARGET_DELAY.as_secs_f32()).max(LEAST_HEADROOM);
            self.rate += self.rate.max(FIRST_SPARE) * growth.min(FASTEST_GROWTH) * headroom * step;
        }
    }

    /// How long ago something happened. What never has is as long ago as can be.
    fn since(&self, time: Option<Duration>) -> Duration {
        time.map_or(Duration::MAX, |time| self.as_of.saturating_sub(time))
    }

    fn is_exhausted(&self) -> bool {
        self.balance < SAVINGS / 2.0
    }

    /// Pays for a datagram of `size` bytes, of which `bulk` were bulk.
    pub(crate) fn spend(&mut self, size: usize, bulk: usize) {
        self.balance -= size as f32;
        self.live.add(size.saturating_sub(bulk));
    }

    pub(crate) fn acked(&mut self, fates: Fates) {
        self.delivered.add(fates.delivered_bytes);
        self.loss.add(fates);
    }

    /// The bytes that bulk may take now.
    pub(crate) fn spare(&self) -> usize {
        self.balance as usize
    }

    fn is_throttled(&self) -> bool {
        self.as_of < self.throttled_until
    }

    /// Whether live traffic should wait, if it may owe `credit`'s worth of the budget.
    pub(crate) fn is_overdrawn(&self, credit: Duration) -> bool {
        self.is_throttled() && self.balance < -self.rate * credit.as_secs_f32()
    }

    /// Whether the queue is so long that a datagram saved gains more time than its events lose by waiting.
    pub(crate) fn is_flooded(&self) -> bool {
        self.is_flooded
    }

    pub(crate) fn suspect_policer(&mut self) {
        self.loss.suspect_policer(self.as_of);
    }

    /// Whether the line seems to drop what exceeds the budget, where another would queue it.
    pub(crate) fn is_policed(&self) -> bool {
        self.loss.is_policed(self.as_of)
    }

    /// Bits a second that got through when the line was last full.
    pub(crate) fn capacity(&self) -> Option<u64> {
        self.capacity.map(|capacity| (8.0 * capacity.rate) as u64)
    }
}
