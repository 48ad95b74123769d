//! The match clock, and the fixed ticks that follow it.
//!
//! Members follow the arbiter's clock. Match time never goes back, so when a timer has slept or
//! jumped, the clock that is furthest ahead wins: the arbiter steps up to it, and the rest follow.

mod pauses;
pub(crate) mod time;

use std::time::Duration;

use crate::values::{Error, PeerId};

pub(crate) use pauses::Pauses;
pub(crate) use time::{
    ClockReading, Eighths, MatchTime, SendTimes, ShortTick, Tick, TickRate, widen,
};

/// After a stall the game catches up by this many ticks, or by this long if that is more, and the
/// rest are skipped. So a machine that draws 8 frames a second runs every tick at any tick rate.
const CATCH_UP_TICKS: i64 = 8;
const CATCH_UP_TIME: Duration = Duration::from_millis(133);
/// The clock never runs more than this much fast or slow, which players do not notice.
const MAX_SLEW: f64 = 0.05;
/// How much of a tick early or late a tick may run, to keep one tick in each frame.
const TICK_SLACK: f64 = 0.25;
/// A time that goes back further comes from another timer, and would freeze the match unnoticed.
const FURTHEST_BACK: Duration = Duration::from_secs(1);
/// A later time counts as this one, 136 years in, so that adding a timeout to it cannot overflow.
const LATEST: Duration = Duration::from_secs(1 << 32);
/// A clock that is behind by more seconds than this steps forward, as slewing would take too long.
const STEP: f64 = 0.05;
/// Seconds by which a reading is uncertain even with no queue: the wait for a frame, and jitter.
const READING_NOISE: f64 = 0.012;
/// Seconds by which two timers may drift apart between two readings, generously.
const DRIFT: f64 = 0.0005;
/// A clock this many seconds outside what a reading allows is wrong, and not merely unlucky.
const TOLERANCE: f64 = 0.025;
/// Readings that miss to one side by this many standard deviations, on average over about
/// `BIAS_SMOOTHING` of them, show a clock that has slipped. A queue alone causes less than one.
const SLIPPED: f64 = 1.1;
const BIAS_SMOOTHING: f64 = 2.5;
/// The most seconds by which the arbiter follows a member's clock: a day.
const LONGEST_JUMP: f64 = 86_400.0;
/// The most seconds by which a clock follows its own timer. The arbiter's may be a little behind.
const LONGEST_OWN_JUMP: f64 = LONGEST_JUMP - 60.0;
/// The share of its error that the clock makes up in a second, within `MAX_SLEW`.
const SLEW_GAIN: f64 = 2.0;
/// How much faster an engine's fixed step should run per tick that it is behind, and at most.
const HINT_GAIN: f64 = 0.02;
const MAX_HINT: f64 = 0.1;
/// States from further in the future wait for the clocks to agree, or they would hide later ones.
const FURTHEST_AHEAD: Duration = Duration::from_secs(1);
/// How far outside the round trip a datagram's age can be through jitter and frames alone.
const TRANSIT_SLACK: Duration = Duration::from_millis(300);

/// Whose clock the match follows.
#[derive(Clone, Copy)]
pub(crate) enum Timekeeper {
    Me,
    Peer(PeerId),
    /// This peer is still joining, and has a link to the arbiter alone.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Clock {
    rate: TickRate,
    /// The most ticks that can be due at once, and that the game may be ahead by.
    catch_up: i64,
    origin: Option<Duration>,
    now: Duration,
    /// `now` in ticks.
    local: f64,
    /// Wall time minus local time, in ticks.
    offset: f64,
    /// Where the arbiter's samples say that `offset` should be.
    target: f64,
    /// The variance of `target`, once there has been a reading.
    variance: Option<f64>,
    /// By how many standard deviations the latest readings missed `target`.
    bias: f64,
    pauses: Pauses,
    /// The match time when `pauses` last changed, which it must not fall back behind.
    floor: MatchTime,
    /// The match time: the wall time, less the pauses.
    time: MatchTime,
    /// Whether a pause holds the match time still.
    held: bool,
    tick: Tick,
    /// The tick that the game should reach in this frame.
    goal: Tick,
    skipped: u64,
}

impl Clock {
    pub(crate) fn new(rate: TickRate) -> Self {
        Self {
            rate,
            catch_up: rate.whole_ticks(CATCH_UP_TIME).max(CATCH_UP_TICKS),
            origin: None,
            now: Duration::ZERO,
            local: 0.0,
            offset: 0.0,
            target: 0.0,
            variance: None,
            bias: 0.0,
            pauses: Pauses::default(),
            floor: MatchTime::from_ticks(f64::MIN),
            time: MatchTime::default(),
            held: false,
            tick: Tick::default(),
            goal: Tick::default(),
            skipped: 0,
        }
    }

    /// A clock on the same timer that has heard of no match.
    pub(crate) fn unsynchronised(&self) -> Self {
        Self { origin: self.origin, now: self.now, local: self.local, ..Self::new(self.rate) }
    }

    /// Moves to the game's time. A time that goes back a little counts as standing still.
    pub(crate) fn advance(&mut self, now: Duration) -> Result<(), Error> {
        let origin = *self.origin.get_or_insert(now);
        let back = origin.saturating_add(self.now).saturating_sub(now);
        if back > FURTHEST_BACK {
            let what = "how many seconds the time passed to receive has gone back";
            let value = back.as_secs_f32();
            let max = FURTHEST_BACK.as_secs_f32();
            return Err(Error::OutOfRange { what, value, max });
        }
        self.now = self.now.max(now.saturating_sub(origin).min(LATEST));
        let local = self.rate.ticks(self.now);
        let passed = local - self.local;
        self.local = local;
        // Nobody would follow such a jump, so it counts as a sleep with the timer stopped.
        if passed >= LONGEST_OWN_JUMP * self.rate.per_second() {
            self.offset -= passed;
            self.target -= passed;
        }

        let error = self.target - self.offset;
        if error > STEP * self.rate.per_second() {
            self.offset = self.target;
        } else {
            let share = (passed * SLEW_GAIN / self.rate.per_second()).min(1.0);
            self.offset += (error * share).clamp(-passed * MAX_SLEW, passed * MAX_SLEW);
        }
        self.set_time();

        // With frames as long as ticks, a little noise would otherwise give none, then two.
        let behind = self.time - MatchTime::from(self.tick);
        let in_step = (passed - 1.0).abs() < TICK_SLACK
            && (1.0 - TICK_SLACK..2.0 + TICK_SLACK).contains(&behind);
        self.goal = if in_step { self.tick + 1 } else { self.time.tick() };
        let excess = self.goal - self.tick - self.catch_up;
        if excess > 0 {
            self.tick = self.tick + excess;
            self.skipped = self.skipped.saturating_add(excess.unsigned_abs());
        }
        Ok(())
    }

    /// Takes in another peer's clock.
    pub(crate) fn hear(&mut self, from: PeerId, reading: ClockReading, keeper: Timekeeper) {
        match keeper {
            Timekeeper::Me => self.follow_member(reading),
            Timekeeper::Peer(arbiter) if arbiter != from => {}
            Timekeeper::Peer(_) | Timekeeper::Unknown => self.follow_arbiter(reading),
        }
    }

    /// Whether a datagram's tick shows that its sender's clock is far ahead of this one.
    pub(crate) fn is_in_far_future(&self, sent: Tick) -> bool {
        MatchTime::from(sent) - self.time >= self.rate.ticks(FURTHEST_AHEAD)
    }

    /// Whether the time since `sent` can be a datagram's time on the way. While the clocks disagree
    /// or stand still, it says nothing about the network.
    pub(crate) fn is_transit(&self, sent: Tick, round_trip: Duration) -> bool {
        let age = self.time - MatchTime::from(sent);
        let slack = self.rate.ticks(TRANSIT_SLACK);
        (-slack..self.rate.ticks(round_trip) + slack).contains(&age) && !self.is_standing()
    }

    /// The least `offset` that a reading allows.
    fn least_offset(&self, reading: ClockReading) -> f64 {
        reading.time.ticks() + self.rate.ticks(reading.transit) - self.local
    }

    /// Takes in the arbiter's clock, with a Kalman filter. A queue on the way makes a reading less
    /// certain, and so it hardly moves the clock.
    fn follow_arbiter(&mut self, reading: ClockReading) {
        let second = self.rate.per_second();
        let least = self.least_offset(reading);
        let spread = reading.queued.map(|queued| self.rate.ticks(queued));
        let noise_of = |spread: f64| (READING_NOISE * second).powi(2) + (spread / 2.0).powi(2);
        let Some(variance) = &mut self.variance else {
            // The first reading is all that there is to go by.
            self.target = least + spread.unwrap_or(0.0) / 2.0;
            self.variance = spread.map(noise_of);
            return;
        };

        // The true offset is between the least and that plus all of the queueing. An estimate that
        // is well outside those bounds is wrong, and is moved to the nearer one.
        let allowed = self.target.clamp(least, least + spread.unwrap_or(f64::INFINITY));
        if (allowed - self.target).abs() > TOLERANCE * second {
            *variance = variance.max((allowed - self.target).powi(2));
            self.target = allowed;
        }

        // A reading with no RTT sample gives only that lower bound.
        let Some(spread) = spread else { return };
        let noise = noise_of(spread);
        let miss = least + spread / 2.0 - self.target;
        self.bias += (miss / noise.sqrt() - self.bias) / BIAS_SMOOTHING;
        let has_slipped = self.bias.abs() > SLIPPED;
        *variance += if has_slipped { miss * miss } else { (DRIFT * second).powi(2) };
        let gain = *variance / (*variance + noise);
        self.target += gain * miss;
        *variance *= 1.0 - gain;
    }

    /// As the arbiter, catches up with a member's clock that is clearly ahead.
    fn follow_member(&mut self, reading: ClockReading) {
        let least = self.least_offset(reading);
        if (STEP..LONGEST_JUMP).contains(&((least - self.target) / self.rate.per_second())) {
            self.target = least;
        }
    }

    pub(crate) fn knows_match_time(&self) -> bool {
        self.variance.is_some()
    }

    /// Steps to the arbiter's time. This is only done on joining.
    pub(crate) fn adopt_match_time(&mut self, pauses: Pauses) {
        self.offset = self.target;
        self.pauses = pauses;
        self.set_time();
        self.tick = self.time.tick();
        self.goal = self.tick;
        self.skipped = 0;
    }

    /// Stops following a departed arbiter, so that the clock carries on as it stands.
    pub(crate) fn hold(&mut self) {
        self.target = self.offset;
    }

    /// The time since the session first received.
    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    /// The time since the host started, pauses included.
    pub(crate) fn wall_time(&self) -> MatchTime {
        MatchTime::from_ticks(self.local + self.offset)
    }

    pub(crate) fn send_times(&self) -> SendTimes {
        let tick = self.tick;
        let wall_time = self.wall_time();
        let paused = (MatchTime::from_ticks(wall_time - self.time) + 0.5).tick().number();
        SendTimes { tick, wall_tick: tick + paused, wall_time }
    }

    pub(crate) fn time(&self) -> MatchTime {
        self.time
    }

    fn set_time(&mut self) {
        let time = self.pauses.match_time(self.wall_time());
        let a_tick_later = self.pauses.match_time(self.wall_time() + 1.0);
        self.time = if time < self.floor { self.floor } else { time };
        self.held = a_tick_later <= self.time;
    }

    pub(crate) fn set_pauses(&mut self, pauses: Pauses) {
        self.floor = self.time;
        self.pauses = pauses;
        self.set_time();
    }

    /// Whether a pause holds the clock, and the game has run every tick before it.
    pub(crate) fn is_standing(&self) -> bool {
        self.held && self.tick >= self.time.tick()
    }

    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    /// Whether an engine's own fixed step has run ahead by more than one long frame can explain.
    pub(crate) fn is_far_ahead(&self) -> bool {
        self.tick - self.time.tick() >= self.catch_up
    }

    /// Whether so many ticks are due that any more will be skipped.
    pub(crate) fn is_far_behind(&self) -> bool {
        i64::from(self.ticks_due()) >= self.catch_up
    }

    pub(crate) fn next_tick(&mut self) -> Tick {
        self.tick = self.tick + 1;
        self.tick
    }

    pub(crate) fn ticks_due(&self) -> u32 {
        // A pause that is heard of late can stop the clock where a tick would run a little early.
        if self.is_standing() { 0 } else { (self.goal - self.tick).clamp(0, self.catch_up) as u32 }
    }

    /// How far the clock has moved from the last tick towards the next.
    pub(crate) fn fraction(&self) -> f32 {
        (self.time - MatchTime::from(self.tick)).clamp(-TICK_SLACK, 1.0 + TICK_SLACK) as f32
    }

    pub(crate) fn rate_hint(&self) -> f64 {
        let behind = self.time - MatchTime::from(self.tick) - 0.5;
        1.0 + (behind * HINT_GAIN).clamp(-MAX_HINT, MAX_HINT)
    }

    pub(crate) fn skipped(&self) -> u64 {
        self.skipped
    }
}
