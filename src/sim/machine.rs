//! One simulated machine: its session, its frames and its timer.

use std::time::Duration;

use super::fabric::SocketId;
use crate::game::Game;
use crate::identity::RoomKey;
use crate::session::Session;
use crate::transport::address::Address;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Power {
    Running,
    Paused,
    Asleep,
    Crashed,
}

pub(super) struct Machine<G: Game> {
    pub(super) session: Session<G>,
    pub(super) socket: SocketId,
    pub(super) address: Address,
    /// The key that it was handed in place of an invite, which it hands on even before it has joined.
    pub(super) lent_key: Option<RoomKey>,
    pub(super) power: Power,
    pub(super) frame: Duration,
    pub(super) next_frame: Duration,
    /// Its own clock, the virtual time at which that was last read, and how fast it runs.
    pub(super) clock: Duration,
    pub(super) clock_read: Duration,
    pub(super) clock_rate: f64,
}

pub(super) fn frame_length(per_second: f64) -> Duration {
    Duration::from_nanos((1e9 / per_second).ceil() as u64)
}

impl<G: Game> Machine<G> {
    /// Brings its own clock up to the virtual time `now`.
    pub(super) fn read_clock(&mut self, now: Duration) {
        let passed = now.saturating_sub(std::mem::replace(&mut self.clock_read, now));
        if self.power != Power::Asleep {
            let passed = Duration::try_from_secs_f64(passed.as_secs_f64() * self.clock_rate);
            self.clock = self.clock.saturating_add(passed.unwrap_or(Duration::MAX));
        }
    }

    pub(super) fn set_power(&mut self, power: Power, now: Duration) {
        if self.power != Power::Crashed {
            self.read_clock(now);
            self.power = power;
            self.next_frame = self.next_frame.max(now);
        }
    }
}
