//! Notices a game that makes the separate calls of a frame, and leaves one out or ticks too fast.
//!
//! Each of those mistakes would spoil the match in silence, so the next `receive` fails instead.

use crate::clock::TickRate;
use crate::values::Error;

/// A game may move its objects in this many frames with no tick, while ticks are being skipped.
const FRAMES_WITHOUT_TICK: u32 = 10;
/// A fixed step may be this share too fast. Timers differ by far less, and the ticks that are held
/// back for it are too few to notice.
const HARMLESS_SURPLUS: f64 = 0.02;
/// How many seconds' worth of ticks may be held back beyond that share.
const MOST_SURPLUS: f64 = 0.25;

pub(super) struct Cadence {
    rate: TickRate,
    /// Whether the game has moved an object or fired since the last `receive`.
    has_played: bool,
    frames_without_tick: u32,
    /// The ticks since the last `step_projectiles` in which a shot was waiting for it.
    ticks_without_step: u32,
    /// The ticks that were held back, less those that were skipped and the harmless share.
    surplus: f64,
}

impl Cadence {
    pub(super) fn new(rate: TickRate) -> Self {
        Self {
            rate,
            has_played: false,
            frames_without_tick: 0,
            ticks_without_step: 0,
            surplus: 0.0,
        }
    }

    pub(super) fn played(&mut self) {
        self.has_played = true;
    }

    pub(super) fn ticked(&mut self) {
        self.frames_without_tick = 0;
        self.surplus -= HARMLESS_SURPLUS;
    }

    pub(super) fn tick_held_back(&mut self) {
        self.surplus += 1.0;
    }

    pub(super) fn step_missed(&mut self) {
        self.ticks_without_step = self.ticks_without_step.saturating_add(1);
    }

    pub(super) fn stepped(&mut self) {
        self.ticks_without_step = 0;
    }

    /// Notes that the clock has skipped ticks. An engine may still run them, and is not too fast then.
    pub(super) fn ticks_skipped(&mut self, count: u64) {
        self.surplus -= count as f64;
    }

    /// Judges the frame that has ended. `is_far_behind` says that it left the most ticks unrun that
    /// can be due. Each mistake is reported once, and then has to build up again.
    pub(super) fn end_frame(&mut self, is_far_behind: bool) -> Result<(), Error> {
        if std::mem::take(&mut self.has_played) && is_far_behind {
            self.frames_without_tick += 1;
        }
        self.surplus = self.surplus.max(0.0);

        let mistake = if self.frames_without_tick > FRAMES_WITHOUT_TICK {
            Error::TickMissing
        } else if self.ticks_without_step > self.rate.0.into() {
            Error::StepMissing
        } else if self.surplus > MOST_SURPLUS * self.rate.per_second() {
            Error::TicksTooFast
        } else {
            return Ok(());
        };
        *self = Self::new(self.rate);
        Err(mistake)
    }
}
