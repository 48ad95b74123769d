//! Match time, and what stops or disturbs it.

mod pauses;
mod sleep;
mod ticks;
