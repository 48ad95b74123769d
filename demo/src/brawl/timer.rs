//! Cooldowns and grace periods, counted in ticks of the match.

use jostle::Tick;

/// A stretch of ticks that runs out by itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timer(Option<Tick>);

impl Timer {
    pub fn until(end: Tick) -> Self {
        Self(Some(end))
    }

    pub fn is_running(self, now: Tick) -> bool {
        self.0.is_some_and(|end| now < end)
    }
}
