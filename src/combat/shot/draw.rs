//! Where the game should draw a projectile.

use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::combat::report::Projectile;
use crate::object::Objects;
use crate::values::Data;

impl<D: Data> TrackedShot<D> {
    pub(crate) fn draw<S: Data>(
        &self,
        objects: &Objects<S>,
        fraction: f32,
    ) -> Option<Projectile<'_, D>> {
        // Move Sync draws the whole picture late, and a short way back a flight is straight.
        let late = objects.picture.delay as f32;
        let (previous, position, stuck_in) = match self.state.phase() {
            ShotPhase::Flying if self.flight.age as f32 > late => {
                let back = (self.flight.position() - self.previous) * late;
                (self.previous - back, self.flight.position() - back, None)
            }
            ShotPhase::Stuck { anchor: Anchor::Level(point), .. } => (point, point, None),
            ShotPhase::Stuck { anchor: Anchor::Body { body, offset, .. }, .. } => {
                let seen = &objects.get(body)?.seen;
                (seen.previous + offset, seen.drawn.position + offset, Some(body))
            }
            _ => return None,
        };
        Some(Projectile {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            position: position.into(),
            smooth_position: (previous + (position - previous) * fraction).into(),
            velocity: self.flight.velocity().into(),
            age: self.flight.age,
            origin: self.config.step.float(self.spawn.origin).into(),
            first_seen: self.first_seen.unwrap_or(position).into(),
            stuck: !self.state.is_flying(),
            stuck_in,
            data: &self.spawn.data,
        })
    }
}
