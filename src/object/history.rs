//! The states that an object has had, by tick.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec2;

use super::snapshot::Snapshot;
use super::state::State;
use crate::clock::{MatchTime, Tick};
use crate::values::{Step, Wrap};

/// A sample is looked for among this many on each side of its likely place, before all are searched.
const NEAR: usize = 3;
/// How many samples a history may hold beyond its length, so that it forgets them in batches.
const SLACK: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub(crate) tick: Tick,
    pub(crate) snapshot: Snapshot,
    pub(crate) state: Arc<State>,
    /// Whether the owner is sending it only now and then, and it was not at rest.
    pub(super) culled: bool,
}

impl Sample {
    pub(super) fn new(tick: Tick, snapshot: Snapshot, state: Arc<State>) -> Self {
        Self { tick, snapshot, state, culled: false }
    }
}

/// An object at a moment between two samples.
pub(crate) struct Moment<'a> {
    /// The sample in force, which gives everything but the position.
    pub(crate) sample: &'a Sample,
    /// The sample that it is moving towards, and how far along it is.
    pub(crate) next: Option<(&'a Sample, f32)>,
    pub(crate) position: Vec2,
}

/// Samples in order of tick. There is always at least one, and each holds until the next.
#[derive(Debug)]
pub(crate) struct History {
    samples: VecDeque<Sample>,
    /// How many ticks before the newest sample are kept, at least.
    length: i64,
    wrap: Wrap,
    /// Counts the changes, wrapping, so that what is worked out from the samples can be kept.
    revision: u32,
    /// Whether the newest sample is at rest, its tick, and the ticks since the one before. With these
    /// copies, most questions are answered without reading a sample from cold memory.
    ends_at_rest: bool,
    newest_tick: Tick,
    pace: i64,
}

impl History {
    pub(super) fn new(first: Sample, length: i64, wrap: Wrap) -> Self {
        let ends_at_rest = first.snapshot.stance.still;
        let newest_tick = first.tick;
        let samples = VecDeque::from([first]);
        Self { samples, length, wrap, revision: 0, ends_at_rest, newest_tick, pace: 1 }
    }

    pub(super) fn revision(&self) -> u32 {
        self.revision
    }

    pub(super) fn ends_at_rest(&self) -> bool {
        self.ends_at_rest
    }

    fn note_change(&mut self) {
        self.revision = self.revision.wrapping_add(1);
        self.ends_at_rest = self.newest().snapshot.stance.still;
        let tick = self.newest().tick;
        if tick != self.newest_tick {
            self.pace = (tick - std::mem::replace(&mut self.newest_tick, tick)).max(1);
        }
    }

    /// Whether a sample is in force at `tick`.
    pub(super) fn reaches(&self, tick: Tick) -> bool {
        tick >= self.newest_tick || tick >= self.oldest().tick
    }

    pub(crate) fn newest(&self) -> &Sample {
        &self.samples[self.samples.len() - 1]
    }

    pub(crate) fn oldest(&self) -> &Sample {
        &self.samples[0]
    }

    /// How many samples are at or before `tick`.
    fn count_until(&self, tick: Tick) -> usize {
        let count = self.samples.len();
        let newest = self.newest_tick;
        if newest <= tick {
            return count;
        }
        // Samples mostly come at an even pace, which spares a search through cold memory.
        let later = (newest - tick).unsigned_abs().div_ceil(self.pace.unsigned_abs());
        let guess = count.saturating_sub(usize::try_from(later).unwrap_or(count)).max(1);
        let is_after = |index| self.samples.get(index).is_some_and(|sample| sample.tick > tick);
        let mut near = guess.saturating_sub(NEAR).max(1)..=(guess + NEAR).min(count);
        let is_answer = |&index: &usize| is_after(index) && !is_after(index - 1);
        (Some(guess).filter(is_answer).or_else(|| near.find(is_answer)))
            .unwrap_or_else(|| self.samples.partition_point(|sample| sample.tick <= tick))
    }

    /// The sample in force at `tick`.
    pub(crate) fn at(&self, tick: Tick) -> Option<&Sample> {
        self.samples.get(self.count_until(tick).checked_sub(1)?)
    }

    /// The sample in force at `tick`, or the oldest if the history does not reach back that far.
    pub(crate) fn at_or_oldest(&self, tick: Tick) -> &Sample {
        self.at(tick).unwrap_or(self.oldest())
    }

    /// The sample in force at `tick`, if any, and all later ones.
    pub(crate) fn since(&self, tick: Tick) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.range(self.count_until(tick).saturating_sub(1)..)
    }

    /// Interpolates, but never across a teleport, and never beyond the samples.
    pub(crate) fn moment(&self, time: MatchTime, step: Step) -> Moment<'_> {
        let count = self.count_until(time.tick());
        let sample = &self.samples[count.saturating_sub(1)];
        let from = step.float(sample.snapshot.position);
        let next = (self.samples.get(count))
            .filter(|next| {
                count > 0 && next.snapshot.discontinuities == sample.snapshot.discontinuities
            })
            .map(|next| {
                let share =
                    (time - MatchTime::from(sample.tick)) / (next.tick - sample.tick) as f64;
                (next, share as f32)
            });
        let position = next.map_or(from, |(next, share)| {
            let way = self.wrap.shortest(step.float(next.snapshot.position) - from);
            self.wrap.inside(from + way * share)
        });
        Moment { sample, next, position }
    }

    /// Files a sample, in place of any other of its tick.
    pub(super) fn insert(&mut self, sample: Sample) {
        if self.samples.len() == self.samples.capacity() {
            self.make_room();
        }
        let length = self.samples.len();
        let count = self.count_until(sample.tick);
        let last = count == length;
        match count.checked_sub(1).map(|index| &mut self.samples[index]) {
            Some(same) if same.tick == sample.tick => *same = sample,
            _ if last => self.samples.push_back(sample),
            _ => self.samples.insert(count, sample),
        }
        self.note_change();
    }

    /// Forgets the samples that are no longer needed, all in one go, or else grows.
    fn make_room(&mut self) {
        let old = self.count_until(self.newest_tick - self.length).saturating_sub(1);
        self.samples.drain(..old);
        if old == 0 {
            let length = self.samples.len();
            let most = usize::try_from(self.length).unwrap_or(0) + SLACK;
            self.samples.reserve_exact(length.min(most.saturating_sub(length)).max(1));
        }
    }

    /// Makes `sample` the newest, and the start of another owner's states.
    pub(super) fn restart(&mut self, sample: Sample) {
        self.samples.truncate(self.count_until(sample.tick - 1));
        self.samples.push_back(sample);
        self.note_change();
    }

    /// Notes that nothing more may be heard for a while, however the object moves.
    pub(super) fn mark_culled(&mut self) {
        if let Some(last) = self.samples.back_mut() {
            last.culled = !last.snapshot.stance.still;
        }
        self.note_change();
    }

    /// Notes that a resting object rested until `tick`, so that its next move starts there.
    pub(super) fn rested_until(&mut self, tick: Tick) {
        if let Some(rest) = self.at(tick).filter(|s| s.tick < tick && s.snapshot.stance.still) {
            self.insert(Sample::new(tick, rest.snapshot, rest.state.clone()));
        }
    }
}
