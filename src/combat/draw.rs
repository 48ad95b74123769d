//! Where the game should draw each projectile.

use super::Combat;
use super::magazine::Magazine;
use super::report::Projectile;
use super::tracked::Phase;
use crate::object::Objects;
use crate::values::game::Data;

impl<D: Data> Combat<D> {
    /// `fraction` is how far the clock is from this tick towards the next.
    pub(crate) fn projectiles<'a, S: Data>(
        &'a self,
        objects: &'a Objects<S>,
        fraction: f32,
    ) -> impl Iterator<Item = Projectile<'a, D>> {
        let config = &*self.desk.config;
        // Move Sync draws the whole picture late, and a short way back a flight is straight.
        let late = objects.picture.delay as f32;
        self.shots.0.values().flat_map(Magazine::live).filter_map(move |shot| {
            let (previous, position, stuck_in) = match shot.phase {
                Phase::Flying if shot.flight.age as f32 > late => {
                    let back = (shot.flight.position() - shot.previous) * late;
                    (shot.previous - back, shot.flight.position() - back, None)
                }
                Phase::Stuck { body: None, offset, .. } => (offset, offset, None),
                Phase::Stuck { body: Some((body, _)), offset, .. } => {
                    let seen = &objects.get(body)?.seen;
                    (seen.previous + offset, seen.drawn.position + offset, Some(body))
                }
                _ => return None,
            };
            Some(Projectile {
                shot: shot.id,
                shooter: shot.spawn.shooter,
                weapon: shot.spawn.weapon,
                position: position.into(),
                smooth_position: (previous + (position - previous) * fraction).into(),
                velocity: shot.flight.velocity().into(),
                age: shot.flight.age,
                origin: config.step.float(shot.spawn.origin).into(),
                first_seen: shot.first_seen.unwrap_or(position).into(),
                stuck: shot.phase != Phase::Flying,
                stuck_in,
                data: &shot.spawn.data,
            })
        })
    }
}
