//! What one screen remembers of a shot's picture from tick to tick.

use glam::Vec2;

use super::blend::Blend;
use crate::values::ObjectId;

/// What tells one impact of a shot from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ImpactPlace {
    Body(ObjectId),
    /// On no body, at this age of the flight.
    Age(u32),
}

#[derive(Debug)]
pub(crate) struct Drawing {
    /// Where the flight was a tick ago.
    pub(super) previous: Vec2,
    pub(super) first_seen: Option<Vec2>,
    /// From its flight to its picture: the shot's shift, as far as the level allows.
    pub(super) shift: Vec2,
    /// The last impact that the game was shown.
    pub(super) impact: Option<ImpactPlace>,
    /// Only a shot that can be redirected has one.
    pub(super) blend: Option<Box<Blend>>,
}

impl Drawing {
    pub(super) fn new(origin: Vec2, blends: bool) -> Self {
        Self {
            previous: origin,
            first_seen: None,
            shift: Vec2::ZERO,
            impact: None,
            blend: blends.then(Box::default),
        }
    }

    /// Goes on from the picture of the shot that this one is a reflection of.
    pub(crate) fn take_over(&mut self, drawn: Option<Vec2>) {
        if let Some(blend) = &mut self.blend {
            blend.drawn = drawn.map(|drawn| [drawn; 2]);
            blend.correct(Vec2::ZERO);
        }
    }

    /// Where a shot that can be redirected was last drawn, and where in the tick before.
    pub(crate) fn blended(&self) -> Option<[Vec2; 2]> {
        self.blend.as_ref()?.drawn
    }

    /// Whether the picture is still on its way to where the shot is.
    pub(super) fn is_blending(&self) -> bool {
        self.blend.as_ref().is_some_and(|blend| blend.offset != Vec2::ZERO)
    }

    /// Draws the shot where it has been found to hit, in place of where this tick's flight took it.
    pub(crate) fn jump_to(&mut self, point: Vec2) {
        if let Some(blend) = &mut self.blend {
            **blend = Blend::default();
            blend.drawn = Some([point; 2]);
        }
    }
}
