//! The first of many boxes that a segment meets, with no way through where two of them join.
//!
//! A segment that runs along one box's edge does not meet it. But one that grazes a box on its left
//! and another on its right at the same place is in a seam or a closed corner, and stops there.

use glam::Vec2;
use smallvec::SmallVec;

use crate::values::Rect;

/// How far rounding may have moved an edge, as a share of the coordinates involved.
pub(super) const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A fraction of the segment, the normal of the face that it enters by there, and the box's tag.
type Entry<T> = (f32, Vec2, T);

/// A box that the segment misses by no more than rounding.
struct Graze<T> {
    entry: Entry<T>,
    /// The fraction at which it is past the box.
    exit: f32,
    /// Whether the segment starts at the box and is past it at once.
    leads_away: bool,
    on_left: bool,
}

pub(crate) struct FirstBox<T> {
    first: Option<Entry<T>>,
    /// The grazes that later boxes may still close a seam with.
    grazes: SmallVec<[Graze<T>; 2]>,
}

impl<T: Copy> FirstBox<T> {
    pub(crate) fn new() -> Self {
        Self { first: None, grazes: SmallVec::new() }
    }

    pub(crate) fn entry(&self) -> Option<Entry<T>> {
        self.first
    }

    #[inline]
    pub(crate) fn offer(&mut self, rect: Rect, from: Vec2, to: Vec2, tag: T) {
        let slack = ROUNDING * (rect.centre.abs() + rect.half).max(from.abs()).max(to.abs());
        let loose = Rect { half: rect.half + slack, ..rect };
        // Most boxes are nowhere near, which takes no division to see.
        let low = from.min(to) - rect.centre;
        let high = from.max(to) - rect.centre;
        if low.cmple(loose.half).all() && high.cmpge(-loose.half).all() {
            self.offer_near([rect, loose], from, to, tag);
        }
    }

    /// `loose` is `rect` grown by what rounding may have taken off it.
    fn offer_near(&mut self, [rect, loose]: [Rect; 2], from: Vec2, to: Vec2, tag: T) {
        let slack = loose.half - rect.half;
        let Some((enter, normal)) = loose.entry(from, to) else { return };
        if let Some((fraction, normal)) = rect.entry(from, to) {
            return self.keep((fraction, normal, tag));
        }
        let exit = loose.entry(to, from).map_or(enter, |(back, _)| 1.0 - back);
        let graze = Graze {
            entry: (enter, normal, tag),
            exit,
            leads_away: enter == 0.0
                && exit < 1.0
                && exit * from.distance(to) <= 2.0 * slack.length(),
            on_left: (to - from).perp_dot(rect.centre - from) > 0.0,
        };
        for index in 0..self.grazes.len() {
            let other = &self.grazes[index];
            let later = if other.entry.0 >= enter { other.entry } else { graze.entry };
            if other.on_left != graze.on_left
                && later.0 <= other.exit.min(exit)
                && !(other.leads_away || graze.leads_away)
            {
                self.keep(later);
            }
        }
        self.grazes.push(graze);
    }

    /// Forgets the grazes that end before `fraction`, when no box to come starts before it.
    pub(super) fn pass(&mut self, fraction: f32) {
        self.grazes.retain(|graze| graze.exit >= fraction);
    }

    fn keep(&mut self, entry: Entry<T>) {
        if self.first.is_none_or(|first| entry.0 < first.0) {
            self.first = Some(entry);
        }
    }
}
