//! What the timed benchmarks share.

pub mod port;
pub mod stopwatch;

use std::time::Duration;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const TICKS_PER_SECOND: u32 = 60;
pub const TICK: Duration = Duration::from_nanos(16_666_667);
