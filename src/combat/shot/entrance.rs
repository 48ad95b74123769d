//! When and where another peer's shot enters this screen.
//!
//! A shooter-judged shot appears where it is by now. A target-judged one must leave its targets time
//! to dodge. At close range it leaves the muzzle when the picture of its shooter fires, and all of
//! its flight is seen. On a long flight it skips ahead, up to where it meets the bodies as its
//! shooter saw them, but never so far that it comes close to a body unseen.

use std::time::Duration;

use glam::Vec2;
use smallvec::SmallVec;

use super::tracked::TrackedShot;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::object::Entity;
use crate::values::Rect;
use crate::weapon::{Judge, Kind};

/// No flight is skipped within this time of a body. It is enough to see a shot and jump clear.
const WARNING: Duration = Duration::from_millis(500);
/// How far a body can run towards a shot in that time, in default pixels.
const RUN_UP: f32 = 400.0;
/// A body that has been unhittable for longer than this is not just dodging.
const LONGEST_DODGE: Duration = Duration::from_secs(1);

fn was_lately_hittable(body: &Entity, scene: &Scene<'_>) -> bool {
    let since = body.seen.confirmed_time.tick() - scene.config.rate.whole_ticks(LONGEST_DODGE);
    body.history.since(since).any(|sample| sample.snapshot.shape.hittable)
}

impl<D: Data> TrackedShot<D> {
    /// Chooses its lead and its shift, unless it is still held back by a firing delay.
    pub(super) fn enter(&mut self, scene: &Scene<'_>) {
        let elapsed = self.age_due(scene.tick());
        match (self.weapon.judge, self.spawn.view_delay.ticks()) {
            (Judge::Shooter, _) if self.weapon.kind != Kind::Projectile => {}
            (Judge::Target, Some(view_delay)) => {
                let cap = self.config.rate.ticks(self.config.rewind_cap);
                let longest_lead = if scene.compensate { view_delay.min(cap) as i64 } else { 0 };
                if elapsed + longest_lead < 1 {
                    return;
                }
                self.skipped = self.clear_legs(elapsed + longest_lead, scene);
                let in_picture = scene.objects.view_delay(self.id.peer).ceil() as i64;
                if self.skipped == 0 {
                    self.late = (elapsed - 1 - in_picture).max(0);
                    self.lead = -(in_picture + self.late);
                } else {
                    self.lead = i64::from(self.skipped) - elapsed;
                }
                self.shift = self.shift_with(self.lead, scene);
            }
            // It was fired before this peer joined, or through its stalled bodies.
            (Judge::Target, None) => {
                self.skipped = u32::try_from(elapsed).unwrap_or(0);
                self.shift = self.shift_with(0, scene);
            }
            (Judge::Shooter, _) => self.shift = self.shift_with(0, scene),
        }
        self.is_entering = false;
    }

    /// The shift that keeps a flight with this lead in step with the picture of its shooter.
    fn shift_with(&self, lead: i64, scene: &Scene<'_>) -> Vec2 {
        let fired = self.born - i64::from(self.spawn.delay);
        let shift = self.platform_shift(scene.tick() + lead - fired, scene.objects);
        // A swing or a beam is drawn from its shooter, who may be anticipated or reacting.
        let shooter = scene.objects.get(self.spawn.shooter);
        match shooter.and_then(|shooter| shooter.seen.lead) {
            Some(ahead) if self.weapon.kind != Kind::Projectile => shift + ahead,
            _ => shift,
        }
    }

    /// How many of its first `most` legs stay well away from every body that it could hit.
    fn clear_legs(&self, most: i64, scene: &Scene<'_>) -> u32 {
        if self.weapon.kind != Kind::Projectile {
            return 0;
        }
        let config = scene.config;
        let dt = config.rate.dt();
        let warning = WARNING.as_secs_f32();
        let reach = self.flight.velocity().length() * (most as f32 * dt + warning);
        let around = Rect::new(self.shown_origin(), Vec2::ZERO);
        let near = scene.objects.near(around.grown(reach + config.step.pixels(RUN_UP)));
        let bodies: SmallVec<[&Entity; 8]> = (near.iter())
            .filter_map(|&id| scene.objects.get(id))
            .filter(|body| self.may_hit(body.id, &body.seen.drawn.snapshot))
            .filter(|body| was_lately_hittable(body, scene))
            .collect();
        let legs = self.replay(0, scene).take_while(|(_, flight)| i64::from(flight.age) <= most);
        for (leg, flight) in legs {
            let place = leg.to + self.platform_shift(flight.age.into(), scene.objects);
            let is_close = |body: &&Entity| {
                let drawn = &body.seen.drawn;
                let rect = drawn.snapshot.rect(drawn.position, config.step).grown(self.radius);
                let closing = (flight.velocity() - drawn.snapshot.stride(config) / dt).length();
                config.wrap.distance(rect, Rect::new(place, Vec2::ZERO)) <= closing * warning
            };
            if bodies.iter().any(is_close) {
                return flight.age - 1;
            }
        }
        u32::try_from(most).unwrap_or(u32::MAX)
    }
}
