//! How pauses turn the time since the host started into the time of play.

use serde::{Deserialize, Serialize};

use super::time::{MatchTime, Tick};

/// *Wall* time runs on through a pause, and is what the clocks agree on. Match time leaves pauses out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pauses {
    /// The ticks of wall time that were spent in the pauses before the last.
    earlier: u32,
    /// The tick at which the last pause stops play, and for how many ticks, once that is known.
    last: Option<(Tick, Option<u32>)>,
}

impl Pauses {
    /// The tick at which play stops or has stopped, unless it has been told to go on.
    pub(crate) fn stop(self) -> Option<Tick> {
        self.last.filter(|(_, length)| length.is_none()).map(|(stop, _)| stop)
    }

    pub(crate) fn match_time(self, wall: MatchTime) -> MatchTime {
        let running = wall.ticks() - f64::from(self.earlier);
        MatchTime::from_ticks(self.last.map_or(running, |(stop, length)| {
            let resumed = length.map_or(f64::MIN, |length| running - f64::from(length));
            running.min(resumed.max(MatchTime::from(stop).ticks()))
        }))
    }

    /// With a pause that begins at `wall`.
    pub(crate) fn paused(self, wall: Tick) -> Self {
        let length = self.last.and_then(|(_, length)| length).unwrap_or(0);
        let stop = self.match_time(wall.into()).tick();
        Self { earlier: self.earlier.saturating_add(length), last: Some((stop, None)) }
    }

    /// With play going on at `wall`.
    pub(crate) fn resumed(self, wall: Tick) -> Self {
        let Some(stop) = self.stop() else { return self };
        Self {
            last: Some((stop, Some(ticks_between(stop, wall - i64::from(self.earlier))))),
            ..self
        }
    }

    /// With play at `tick` by `wall`, if it is running and would be short of that.
    pub(crate) fn skipped_to(self, tick: Tick, wall: Tick) -> Self {
        let behind = self.stop().is_none() && self.match_time(wall.into()).tick() < tick;
        if behind { Self { earlier: ticks_between(tick, wall), last: None } } else { self }
    }
}

fn ticks_between(earlier: Tick, later: Tick) -> u32 {
    u32::try_from((later - earlier).max(0)).unwrap_or(u32::MAX)
}
