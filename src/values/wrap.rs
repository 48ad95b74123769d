//! A world whose opposite edges are joined.

use std::ops::Range;

use glam::Vec2;
use serde::Serialize;
use smallvec::{SmallVec, smallvec};

use super::geometry::Rect;

/// The stretch of each axis that repeats, if any does. Positions are kept inside it, and two of
/// them are always compared the short way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Wrap(pub(crate) [Option<Span>; 2]);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Span {
    pub(crate) start: f32,
    pub(crate) length: f32,
}

impl From<Range<f32>> for Span {
    fn from(range: Range<f32>) -> Self {
        Self { start: range.start, length: range.end - range.start }
    }
}

impl From<Span> for Range<f32> {
    fn from(span: Span) -> Self {
        span.start..span.start + span.length
    }
}

impl Wrap {
    pub(crate) fn is_on(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    fn axes(&self) -> impl Iterator<Item = (usize, f32, f32)> {
        let spans = self.0.iter().enumerate();
        spans.filter_map(|(axis, span)| span.map(|s| (axis, s.start, s.length)))
    }

    /// The same place, inside the world.
    pub(crate) fn inside(&self, point: Vec2) -> Vec2 {
        if self.is_on() { self.wrapped(point) } else { point }
    }

    fn wrapped(&self, mut point: Vec2) -> Vec2 {
        for (axis, start, length) in self.axes() {
            if !(start..start + length).contains(&point[axis]) {
                let along = (point[axis] - start).rem_euclid(length);
                point[axis] = if start + along < start + length { start + along } else { start };
            }
        }
        point
    }

    /// The same way from one place to another, the short way round.
    pub(crate) fn shortest(&self, way: Vec2) -> Vec2 {
        self.nearest(way, Vec2::ZERO)
    }

    /// The copy of `point` that is nearest to `to`. It may lie outside the world.
    pub(crate) fn nearest(&self, point: Vec2, to: Vec2) -> Vec2 {
        if self.is_on() { self.nearest_copy(point, to) } else { point }
    }

    fn nearest_copy(&self, mut point: Vec2, to: Vec2) -> Vec2 {
        for (axis, _, length) in self.axes() {
            let apart = point[axis] - to[axis];
            if apart.abs() > length / 2.0 {
                point[axis] -= (apart / length).round() * length;
            }
        }
        point
    }

    /// The copy of `rect` that is nearest to `to`.
    pub(crate) fn nearest_rect(&self, rect: Rect, to: Vec2) -> Rect {
        Rect { centre: self.nearest(rect.centre, to), ..rect }
    }

    /// The gap between two boxes, the short way round.
    pub(crate) fn distance(&self, a: Rect, b: Rect) -> f32 {
        a.distance(self.nearest_rect(b, a.centre))
    }

    /// The copies of `area` that can meet a box whose centre is inside the world.
    pub(crate) fn copies(&self, area: Rect) -> SmallVec<[Rect; 9]> {
        let mut copies = smallvec![Rect { centre: self.inside(area.centre), ..area }];
        for (axis, _, length) in self.axes() {
            for index in 0..copies.len() {
                let (copy, by): (Rect, _) = (copies[index], Vec2::AXES[axis] * length);
                copies.extend([copy.moved(by), copy.moved(-by)]);
            }
        }
        copies
    }
}
