//! What shots are flown and judged against in one tick.

use std::time::Duration;

use crate::clock::{MatchTime, Tick};
use crate::config::Config;
use crate::level::{Level, LevelAt};
use crate::object::Objects;
use crate::values::PeerId;

pub(crate) struct Scene<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) level: &'a dyn Level,
    pub(crate) config: &'a Config,
    /// Whether lag compensation is on.
    pub(crate) compensate: bool,
    pub(crate) round_trip: &'a dyn Fn(PeerId) -> Duration,
}

impl Scene<'_> {
    pub(super) fn tick(&self) -> Tick {
        self.objects.tick()
    }

    pub(super) fn level_at(&self, tick: Tick) -> LevelAt<'_> {
        LevelAt { level: self.level, tick, wrap: &self.config.wrap }
    }

    /// Whether this peer's picture of another's bodies has reached `tick`.
    pub(super) fn has_drawn(&self, peer: PeerId, tick: Tick) -> bool {
        MatchTime::from(self.tick()) - self.objects.view_delay(peer) >= tick.into()
    }

    /// `time`, or the horizon if that is later.
    pub(super) fn capped(&self, time: MatchTime) -> MatchTime {
        if time < self.horizon() { self.horizon() } else { time }
    }

    /// The earliest moment that a target may be rewound to.
    pub(super) fn horizon(&self) -> MatchTime {
        MatchTime::from(self.tick()) - self.config.rate.ticks(self.config.rewind_cap)
    }
}
