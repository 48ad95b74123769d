//! What shots are flown and judged against in one tick.

use std::time::Duration;

use super::level::Level;
use crate::object::Objects;
use crate::values::{Config, Data, MatchTime, PeerId, Tick};

pub(crate) struct Scene<'a, S> {
    pub(crate) objects: &'a Objects<S>,
    pub(crate) level: &'a dyn Level,
    pub(crate) config: &'a Config,
    /// Whether lag compensation is on.
    pub(crate) compensate: bool,
    pub(crate) round_trip: &'a dyn Fn(PeerId) -> Duration,
}

impl<S: Data> Scene<'_, S> {
    pub(super) fn tick(&self) -> Tick {
        self.objects.tick()
    }

    /// The earliest moment that a target may be rewound to.
    pub(super) fn horizon(&self) -> MatchTime {
        MatchTime::from(self.tick()) - self.config.rate.ticks(self.config.rewind_cap)
    }
}
