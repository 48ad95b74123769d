//! Reading the match clock, and pausing it.

use crate::clock::{MatchTime, Tick};
use crate::game::Game;
use crate::roster::ledger::Change;
use crate::session::Session;
use crate::values::Error;

/// # Time
impl<G: Game> Session<G> {
    /// The tick that was begun last.
    pub fn current_tick(&self) -> Tick {
        self.parts.clock.tick()
    }

    /// The match clock at the last `receive`. From [`Event::Joined`](crate::Event::Joined) on, it
    /// agrees with the other peers' to within a tick and never goes back.
    pub fn match_time(&self) -> MatchTime {
        self.parts.clock.time()
    }

    /// Pauses the whole match, by way of the arbiter. Any member may.
    ///
    /// Every peer stops after the same tick. Match time stands still, so no tick is due, and shots,
    /// cooldowns, claims and countdowns wait. Keep calling `receive` and `send`: messages,
    /// announcements and joins go on.
    ///
    /// # Errors
    ///
    /// Only those of [any call that changes the match](Self#before-and-after-the-match).
    pub fn pause(&mut self) -> Result<(), Error> {
        self.act(|parts| parts.queueing()?.change(Change::Paused(true)))
    }

    /// Lets a paused match go on, by way of the arbiter. Any member may.
    ///
    /// # Errors
    ///
    /// Only those of [any call that changes the match](Self#before-and-after-the-match).
    pub fn unpause(&mut self) -> Result<(), Error> {
        self.act(|parts| parts.queueing()?.change(Change::Paused(false)))
    }

    /// Whether a pause has stopped play here.
    pub fn is_paused(&self) -> bool {
        self.parts.clock.is_standing()
    }

    /// The moment that this tick's picture shows of this peer's own bodies. It is the current tick,
    /// less the delay of [Move Sync](crate::Config::move_sync).
    pub fn drawn_time(&self) -> MatchTime {
        MatchTime::from(self.parts.clock.tick()) - self.parts.objects.picture.delay
    }

    /// For an engine that calls [`tick`](Self::tick) by itself: the factor, from 0.9 to 1.1, by
    /// which to speed up its fixed step to stay on the match clock. Read it after the frame's ticks.
    pub fn rate_hint(&self) -> f64 {
        self.parts.clock.rate_hint()
    }
}
