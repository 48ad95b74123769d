//! The geometry of a contact: when boxes touch, how one blocks the other, and how hard it pushes.

use glam::Vec2;

use crate::values::{Rect, Side};

/// The share of the narrower body's width that is never pushed out, so that two bodies that each
/// see the other's past can come to rest.
const RESTING_OVERLAP: f32 = 1.0 / 8.0;
/// The share of its summed overlaps by which a body in a crowd moves, since its neighbours move too.
const CROWD_SHARE: f32 = 0.25;
/// The imbalance, as a share of its width, that a body in a crowd puts up with. Without it the crowd
/// would sway for as long as news is late.
const CROWD_DEAD_ZONE: f32 = 1.0 / 16.0;

/// A body that is about to take a step, and another body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    pub(super) own: Rect,
    pub(super) other: Rect,
    pub(super) step: Vec2,
    /// Overlap this shallow is only rounding.
    pub(super) slack: f32,
}

impl Meeting {
    pub(super) fn widths(&self) -> f32 {
        2.0 * (self.own.half.x + self.other.half.x)
    }

    /// How far the body must move towards `side` to be clear on that side. Negative if it is.
    pub(super) fn depth(&self, side: Side) -> f32 {
        self.widths() / 2.0 - side.sign() * (self.own.centre.x - self.other.centre.x)
    }

    /// Whether the boxes share some height after the step.
    pub(super) fn level(&self) -> bool {
        let apart = (self.own.centre.y + self.step.y - self.other.centre.y).abs();
        apart < self.own.half.y + self.other.half.y - self.slack
    }

    pub(super) fn overlaps(&self) -> bool {
        self.depth(Side::Left).min(self.depth(Side::Right)) > self.slack
    }

    /// The side that the body is on as drawn, unless the centres are level.
    pub(super) fn drawn_side(&self) -> Option<Side> {
        side_of(self.own.centre.x, self.other.centre.x, self.slack)
    }

    /// Whether the step leads into the other body from `side`.
    pub(super) fn presses_from(&self, side: Side) -> bool {
        let inwards = -side.sign() * self.step.x;
        inwards > 0.0 && self.depth(side) + inwards > 0.0
    }

    /// Whether a contact that is on `side` holds in this tick.
    pub(super) fn touches(&self, side: Side) -> bool {
        self.level() && (self.overlaps() || self.presses_from(side))
    }

    /// Shortens a sideways step so that it goes no deeper than touching.
    pub(super) fn block(&self, side: Side, step: f32) -> f32 {
        side.sign() * (side.sign() * step).max(self.depth(side).min(0.0))
    }

    /// The signed part of an overlap that is pushed out.
    pub(super) fn excess(&self, side: Side, overlap: f32) -> f32 {
        side.sign() * (overlap - resting_overlap(self.own, self.other)).max(0.0)
    }
}

pub(super) fn resting_overlap(a: Rect, b: Rect) -> f32 {
    2.0 * a.half.x.min(b.half.x) * RESTING_OVERLAP
}

pub(super) fn side_of(own: f32, other: f32, slack: f32) -> Option<Side> {
    ((own - other).abs() > slack).then_some(if own < other { Side::Left } else { Side::Right })
}

/// The push of one tick on `own`, from the summed excess of `count` contacts.
pub(super) fn push(own: Rect, excess: f32, count: usize, most: f32, least: f32) -> f32 {
    let (share, least) = if count > 1 {
        (CROWD_SHARE, least.max(2.0 * own.half.x * CROWD_DEAD_ZONE))
    } else {
        (1.0, least)
    };
    if excess.abs() < least { 0.0 } else { (excess * share).clamp(-most, most) }
}
