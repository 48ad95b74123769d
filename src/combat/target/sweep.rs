//! The target's side of a target-judged projectile: sweep the path that it has just flown here,
//! which on arrival is all that the lag skipped, against this peer's rewound bodies.

use glam::Vec2;

use crate::combat::scene::Scene;
use crate::combat::shot::flight::Stop;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{SweepPoint, Touch, first_touch, in_sight};
use crate::combat::verdicts::proposals::FoundHit;
use crate::object::Entity;
use crate::values::{Data, Judge, Kind, MatchTime, ObjectId, Rect};

/// The broad phase covers this many ticks of a body's past. An older stretch tries every own body.
const BROAD_PHASE_TICKS: f64 = 2.0;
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
        points: &mut Vec<SweepPoint>,
    ) -> Option<Touch> {
        let discontinuities = body.history.newest().frame.discontinuities;
        points.clear();
        points.extend(self.path.iter().zip(0u32..).map(|(&shot, ticks)| {
            let mut body = body.estimate(self.start + f64::from(ticks), scene.config);
            // Nothing is rewound across a teleport.
            body.frame.shape.hittable &= body.frame.discontinuities == discontinuities;
            SweepPoint { shot, body }
        }));
        let touch = first_touch(points, radius, scene.config)?;
        in_sight(touch.point, touch.hitbox, scene).then_some(touch)
    }
}

#[derive(Default)]
pub(super) struct Sweep {
    /// The path that was flown last, if it is this peer's to judge.
    path: Vec<Vec2>,
    near: Vec<ObjectId>,
    points: Vec<SweepPoint>,
}

impl Sweep {
    pub(super) fn fly<S: Data, D: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        scene: &Scene<'_, S>,
    ) -> Option<Stop> {
        // A trace is not left waiting by a clock that is a tick behind the shooter's.
        let due = if shot.weapon.kind == Kind::Projectile { shot.age_due(scene.tick()) } else { 1 };
        self.path.clear();
        while let Some(leg) = shot.next_leg(due, scene.level) {
            if shot.weapon.judge == Judge::Target {
                if self.path.is_empty() {
                    self.path.push(leg.from);
                }
                self.path.push(leg.to);
            }
            if leg.stop.is_some() {
                return leg.stop;
            }
        }
        None
    }

    /// The first own body on the path that the shot has just flown.
    pub(super) fn first_hit<'a, S: Data, D: Data>(
        &mut self,
        shot: &TrackedShot<D>,
        scene: &Scene<'a, S>,
    ) -> Option<(&'a Entity<S>, FoundHit)> {
        let legs = self.path.len().checked_sub(1)?;
        let (end, radius) = (shot.time_at(shot.flight.age), shot.weapon.radius);
        let allowed = if scene.compensate { (end - scene.horizon()).max(0.0) as usize } else { 1 };
        let path = &self.path[legs.saturating_sub(allowed)..];
        let stretch = Stretch { path, start: end - (path.len() - 1) as f64 };
        if stretch.start < MatchTime::from(scene.tick()) - BROAD_PHASE_TICKS {
            self.near.clear();
            self.near.extend(scene.objects.all_own().map(|body| body.id));
        } else {
            let reach = radius + scene.config.step.pixels(STOPPING_DISTANCE);
            scene.objects.near(bounds(path).grown(reach), &mut self.near);
        }
        let (touch, body) = (self.near.iter())
            .filter_map(|&id| scene.objects.get(id).filter(|body| body.is_own()))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().frame))
            .filter_map(|body| Some((stretch.touch(body, radius, scene, &mut self.points)?, body)))
            .min_by(|a, b| a.0.time.total_cmp(&b.0.time))?;
        let leg = (touch.time as usize).min(path.len() - 2);
        let (time, direction) = (stretch.start + f64::from(touch.time), path[leg + 1] - path[leg]);
        Some((body, FoundHit { touch, time, direction, splash: None }))
    }
}
