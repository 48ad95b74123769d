//! Times one peer's frames, and sums them up in a way that a busy machine disturbs little.

use std::time::{Duration, Instant};

/// Half a second holds one of each periodic cost: a shot, a survey, a slow link's datagram.
const WINDOW: usize = 30;

#[derive(Default)]
pub struct Stopwatch {
    this_frame: Duration,
    frames: Vec<Duration>,
}

impl Stopwatch {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.this_frame += start.elapsed();
        result
    }

    pub fn end_frame(&mut self) {
        self.frames.push(std::mem::take(&mut self.this_frame));
    }

    /// The mean frame of each half second of each peer, and of those the median.
    ///
    /// A median of single frames would hide work that comes every few ticks, and a mean of all
    /// would count the times that the system ran something else.
    pub fn typical_frame<'a>(watches: impl Iterator<Item = &'a Self>) -> Duration {
        let windows = watches.flat_map(|watch| watch.frames.chunks_exact(WINDOW));
        let mut means: Vec<_> =
            windows.map(|frames| frames.iter().sum::<Duration>() / WINDOW as u32).collect();
        means.sort();
        means[means.len() / 2]
    }
}
