//! The offset that keeps a projectile's picture continuous when its flight is corrected.

use glam::Vec2;

use crate::config::Config;

/// The share of a correction that is blended away per second.
const BLEND_RATE: f32 = 20.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blend {
    /// From where the shot is to where it is drawn.
    pub(super) offset: Vec2,
    /// Where it was drawn in this tick, and in the one before.
    pub(super) drawn: Option<[Vec2; 2]>,
    /// Where it would have been drawn next, had its flight not been corrected.
    expected: Option<Vec2>,
    /// Whether a joiner has been told of it, and has yet to place it. In a pause that can take long.
    pub(super) resumed: bool,
}

impl Blend {
    /// Makes the next placement a correction. The picture was about to move by `step`.
    pub(super) fn correct(&mut self, step: Vec2) {
        self.expected = self.expected.or(self.drawn.map(|[now, _]| now + step));
    }

    /// Draws the shot for a tick in which it is at `place`. The offset shrinks by at most `fastest`
    /// a second, so that the picture never outruns the shot by much.
    pub(super) fn place(&mut self, place: Vec2, fastest: f32, config: &Config) {
        let dt = config.rate.dt();
        let wrap = &config.wrap;
        let offset =
            self.expected.take().map_or(self.offset, |expected| wrap.shortest(expected - place));
        self.offset = offset - (offset * (BLEND_RATE * dt).min(1.0)).clamp_length_max(fastest * dt);
        let drawn = place + self.offset;
        self.resumed = false;
        self.drawn = Some([drawn, self.drawn.map_or(drawn, |[last, _]| wrap.nearest(last, drawn))]);
    }

    /// Draws the shot at another offset in this tick.
    pub(super) fn shift(&mut self, place: Vec2, offset: Vec2) {
        self.offset = offset;
        self.drawn = self.drawn.map(|[_, before]| [place + offset, before]);
    }
}
