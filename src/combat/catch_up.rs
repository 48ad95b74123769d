//! The target's side of a target-judged projectile: sweep the path that it has just flown here,
//! which on arrival is all that the lag skipped, against this peer's rewound bodies.

use glam::Vec2;

use super::sweep::{Pose, Touch, first_touch, in_sight};
use super::tracked::{Phase, Tracked};
use super::verdict::Finding;
use super::{Desk, Scene};
use crate::object::Entity;
use crate::values::game::Data;
use crate::values::geometry::Rect;
use crate::values::time::MatchTime;
use crate::values::weapon::Weapon;

/// How far a body that has just stopped may have come in the tick before, in default pixels.
const STOPPING_DISTANCE: f32 = 32.0;

pub(super) fn bounds(path: &[Vec2]) -> Rect {
    let (min, max) =
        path.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &p| (min.min(p), max.max(p)));
    Rect::from_corners(min, max)
}

/// A stretch of flight, a tick per point, and the moment of the bodies at its first point.
pub(super) struct Stretch<'a> {
    pub(super) path: &'a [Vec2],
    pub(super) start: MatchTime,
}

impl Stretch<'_> {
    pub(super) fn touch<S: Data>(
        &self,
        body: &Entity<S>,
        radius: f32,
        scene: &Scene<'_, S>,
        poses: &mut Vec<Pose>,
    ) -> Option<Touch> {
        let discontinuities = body.history.newest().frame.discontinuities;
        poses.clear();
        poses.extend(self.path.iter().zip(0u32..).map(|(&shot, ticks)| {
            let mut body = body.estimate(self.start + f64::from(ticks), scene.config);
            // Nothing is rewound across a teleport.
            body.frame.shape.hittable &= body.frame.discontinuities == discontinuities;
            Pose { shot, body }
        }));
        let touch = first_touch(poses, radius, scene.config)?;
        in_sight(touch.point, touch.hitbox, scene.config, scene.level).then_some(touch)
    }
}

impl<D: Data> Desk<D> {
    /// `self.path` ends at the shot's present position.
    pub(super) fn catch_up<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        weapon: &Weapon,
        scene: &Scene<'_, S>,
    ) {
        let end = shot.time_at(shot.flight.age);
        let allowed = if scene.compensate { (end - scene.horizon()).max(0.0) as usize } else { 1 };
        let path = &self.path[(self.path.len() - 1).saturating_sub(allowed)..];
        let stretch = Stretch { path, start: end - (path.len() - 1) as f64 };
        if stretch.start < MatchTime::from(scene.tick()) - 2.0 {
            self.near.clear();
            self.near.extend(scene.objects.all_own().map(|body| body.id));
        } else {
            let reach = weapon.radius + scene.config.step.pixels(STOPPING_DISTANCE);
            scene.objects.near(bounds(path).grown(reach), &mut self.near);
        }
        let first = (self.near.iter())
            .filter_map(|&id| scene.objects.get(id).filter(|body| body.is_own()))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().frame, weapon, false))
            .filter_map(|body| {
                Some((stretch.touch(body, weapon.radius, scene, &mut self.poses)?, body))
            })
            .min_by(|a, b| a.0.time.total_cmp(&b.0.time));
        let Some((touch, body)) = first else { return };

        let leg = (touch.time as usize).min(path.len() - 2);
        let (time, direction) = (stretch.start + f64::from(touch.time), path[leg + 1] - path[leg]);
        shot.phase = Phase::Stopped;
        let finding = Finding { touch, time, direction, splash: None };
        self.weigh(shot, weapon, body, finding, scene);
    }
}
