//! The one correction of a drawn body: how far it is from its sample, and how that closes.
//!
//! A late state, a link that opens, a new owner and another view all move a body's sample at once.
//! The picture stays on its way instead, and the difference becomes the correction.

use glam::Vec2;

use crate::config::Config;

/// The share of a correction that closes per second, if the body's speed allows.
const CLOSING_RATE: f32 = 20.0;
/// A body is drawn at most this many times as fast as it has ever moved along that axis, unless one of
/// the next two floors is higher.
const CATCH_UP: f32 = 2.75;
/// Along either axis, it is taken to be capable of this share of its speed along the other.
const SIDEWAYS: f32 = 0.4;
/// A body that has only ever crept may still catch up at this speed, in default pixels a second.
const LEAST_CATCH_UP: f32 = 120.0;
/// A body that is drawn at most this many seconds ahead of itself waits for its sample. It slows
/// down to `SLOWEST_PACE` of the sample's speed, and does not turn back.
const LONGEST_WAIT: f32 = 0.25;
const SLOWEST_PACE: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Correction {
    /// From the sample to where the body is drawn.
    pub(super) offset: Vec2,
    /// The furthest that the body is known to have moved in a tick, along each axis.
    top_step: Vec2,
}

impl Correction {
    /// Learns that the body can move this far in a tick.
    pub(super) fn note_step(&mut self, step: Vec2) {
        self.top_step = self.top_step.max(step.abs());
    }

    /// The furthest that it may be drawn to move in a tick. Nothing limits a body's first move.
    pub(super) fn longest_step(&self, config: &Config) -> Vec2 {
        let fastest = self.top_step.max_element();
        if fastest == 0.0 {
            return Vec2::INFINITY;
        }
        let least = config.step.pixels(LEAST_CATCH_UP) * config.rate.dt();
        (self.top_step * CATCH_UP).max(Vec2::splat(least.max(fastest * SIDEWAYS * CATCH_UP)))
    }

    /// Moves on by a tick in which the sample stands, though the body would go on by `step`.
    pub(super) fn coast(&mut self, step: Vec2, config: &Config) {
        let furthest = step.length() * LONGEST_WAIT / config.rate.dt();
        if self.offset.dot(step) < 0.0 {
            self.advance(Vec2::ZERO, config);
        }
        if self.offset.length() + step.length() < furthest {
            self.offset += step * SLOWEST_PACE;
        }
    }

    /// Moves on by a tick, in which the body's states move it by `natural`.
    pub(super) fn advance(&mut self, natural: Vec2, config: &Config) {
        let dt = config.rate.dt();
        let is_tiny = self.offset.abs().max_element() <= config.step.0;
        let closing = if is_tiny { 1.0 } else { (CLOSING_RATE * dt).min(1.0) };
        let longest = self.longest_step(config);
        for axis in 0..2 {
            let (offset, natural) = (self.offset[axis], natural[axis]);
            let mut closed = offset * closing;
            let is_ahead = offset * natural > 0.0;
            if is_ahead && offset.abs() * dt <= self.top_step[axis] * LONGEST_WAIT {
                let most = natural.abs() * (1.0 - SLOWEST_PACE);
                closed = closed.clamp(-most, most);
            }
            let step = natural - closed;
            let excess = step - step.clamp(-longest[axis], longest[axis]);
            self.offset[axis] = offset - closed - excess;
        }
    }
}
