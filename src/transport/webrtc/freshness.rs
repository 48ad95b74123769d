//! Tells a datagram that has been held up from one that has only come a long way.
//!
//! SCTP gives up a message that it cannot send in time, but delivers any that has left. So each
//! carries its sender's timer, and the receiver compares its way with the quickest of late.

use std::time::Duration;

/// A datagram may take this many milliseconds longer than the quickest.
const LONGEST_DELAY: i16 = 200;
/// If nothing fresh arrives for this long while stale datagrams do, the way itself has become longer.
const RELEARN_AFTER: Duration = Duration::from_secs(1);
/// What counts as quickest grows by a millisecond in this time, as two timers drift apart.
const AGEING: Duration = Duration::from_secs(1);

/// The low bits of a timer in milliseconds.
#[derive(Clone, Copy)]
pub(super) struct Stamp(pub(super) u16);

impl Stamp {
    pub(super) fn at(time: Duration) -> Self {
        Self(time.as_millis() as u16)
    }
}

#[derive(Default)]
pub(super) struct Freshness {
    /// The least that the receiver's timer has been ahead of a stamp.
    quickest: Option<u16>,
    next_ageing: Duration,
    /// When the first and the last of an unbroken run of stale datagrams arrived.
    stale_run: Option<(Duration, Duration)>,
}

impl Freshness {
    pub(super) fn accepts(&mut self, sent: Stamp, arrived: Duration) -> bool {
        let way = Stamp::at(arrived).0.wrapping_sub(sent.0);
        let quickest = self.quickest.get_or_insert(way);
        if arrived >= self.next_ageing {
            self.next_ageing = arrived + AGEING;
            *quickest = quickest.wrapping_add(1);
        }
        let delay = way.wrapping_sub(*quickest) as i16;
        let run = self.stale_run.take().filter(|&(_, last)| arrived < last + RELEARN_AFTER / 2);
        let first = run.map_or(arrived, |(first, _)| first);
        if delay < 0 || (delay > LONGEST_DELAY && arrived > first + RELEARN_AFTER) {
            *quickest = way;
        } else if delay > LONGEST_DELAY {
            self.stale_run = Some((first, arrived));
        }
        self.stale_run.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each datagram is accepted, given when it was sent and how long it took.
    fn accepted(ways: impl Iterator<Item = (u64, u64)>) -> Vec<bool> {
        let (mut freshness, ms) = (Freshness::default(), Duration::from_millis);
        ways.map(|(sent, way)| freshness.accepts(Stamp::at(ms(sent + 40_000)), ms(sent + way)))
            .collect()
    }

    #[test]
    fn a_backlog_is_dropped_and_a_longer_way_is_learnt() {
        let backlog = [(0, 50), (100, 3000), (2000, 1110), (2950, 170), (3100, 50)];
        assert_eq!(accepted(backlog.into_iter()), [true, false, false, true, true]);
        let longer = accepted((0..40).map(|n| (n * 100, if n < 10 { 50 } else { 400 })));
        assert_eq!(longer.iter().filter(|&&is_fresh| !is_fresh).count(), 11);
    }

    #[test]
    fn timers_that_drift_apart_for_hours_lose_nothing() {
        assert!(accepted((0..100_000).map(|n| (n * 100, 50 + n / 20))).into_iter().all(|it| it));
    }
}
