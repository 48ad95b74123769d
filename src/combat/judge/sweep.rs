//! The target's side of a target-judged projectile: sweep the path that it has just flown here,
//! which on arrival is all that the lag skipped, against this peer's rewound bodies.

use glam::Vec2;
use smallvec::SmallVec;

use crate::clock::{MatchTime, Tick};
use crate::combat::scene::Scene;
use crate::combat::shot::draw;
use crate::combat::shot::flight::Stop;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{FirstHitbox, SweepPoint, Touch, first_touch, in_sight};
use crate::combat::verdicts::proposals::FoundHit;
use crate::game::Data;
use crate::object::Entity;
use crate::values::Rect;
use crate::weapon::{Judge, Kind};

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
    /// The tick of the level that it was flown through.
    pub(super) tick: Tick,
}

impl Stretch<'_> {
    fn point(&self, body: &Entity, index: usize, scene: &Scene<'_>) -> SweepPoint {
        // Flight from beyond the rewind cap meets the body as it was at the cap.
        let mut placed = body.estimate(scene.capped(self.start + index as f64), scene.config);
        placed.position = scene.config.wrap.nearest(placed.position, self.path[index]);
        // Nothing is rewound across a teleport.
        placed.snapshot.shape.hittable &=
            placed.snapshot.discontinuities == body.history.newest().snapshot.discontinuities;
        SweepPoint { shot: self.path[index], body: placed }
    }

    /// Where a shot with no radius first meets any of these bodies, be it in the seam between two.
    /// Their owners all pick the same one of the two.
    fn seam<'a>(&self, bodies: &[&'a Entity], scene: &Scene<'_>) -> Option<(Touch, &'a Entity)> {
        (1..self.path.len()).find_map(|end| {
            let mut first = FirstHitbox::new();
            for &body in bodies {
                let ends = [end - 1, end].map(|index| self.point(body, index, scene));
                first.offer(body, ends.each_ref(), 0.0, scene.config);
            }
            let (touch, body) = first.touch(self.path[end - 1], self.path[end])?;
            in_sight(touch.point, touch.hitbox, self.tick, scene)
                .then_some((Touch { time: touch.time + (end - 1) as f32, ..touch }, body))
        })
    }

    pub(super) fn touch(
        &self,
        body: &Entity,
        radius: f32,
        scene: &Scene<'_>,
        points: &mut Vec<SweepPoint>,
    ) -> Option<Touch> {
        points.clear();
        points.extend((0..self.path.len()).map(|index| self.point(body, index, scene)));
        let touch = first_touch(points, radius, scene.config)?;
        in_sight(touch.point, touch.hitbox, self.tick, scene).then_some(touch)
    }
}

#[derive(Default)]
pub(super) struct Sweep {
    /// The path that was flown last, if it is this peer's to judge.
    path: Vec<Vec2>,
    /// Whether that is the path of the shot's picture in this tick, and not of its flight.
    as_drawn: bool,
    points: Vec<SweepPoint>,
}

impl Sweep {
    pub(super) fn fly<D: Data>(
        &mut self,
        shot: &mut TrackedShot<D>,
        scene: &Scene<'_>,
    ) -> Option<Stop> {
        // A trace is not left waiting by a clock that is a tick behind the shooter's.
        let least = i64::from(shot.weapon.kind != Kind::Projectile);
        let due = shot.age_due(scene.tick()).max(least);
        let mut stop = None;
        self.path.clear();
        while let Some(leg) = stop.is_none().then(|| shot.next_leg(due, scene)).flatten() {
            stop = leg.stop;
            if shot.weapon.judge == Judge::Target {
                leg.extend(&mut self.path, &scene.config.wrap);
            }
        }
        let was_drawn = shot.drawing.blended().is_some();
        draw::move_picture(shot, scene);
        // Once it is on this screen, a shot that can be redirected hits what it is seen to hit. Its
        // corrected flight may have crossed a body that its picture never came near.
        self.as_drawn = was_drawn && shot.weapon.judge == Judge::Target;
        if let Some([drawn, before]) = shot.drawing.blended().filter(|_| self.as_drawn) {
            self.path.clear();
            self.path.extend([before, drawn]);
        }
        stop
    }

    /// The first own body on the path that the shot has just flown, of those that it has not met.
    pub(super) fn first_hit<'a, D: Data>(
        &mut self,
        shot: &TrackedShot<D>,
        scene: &Scene<'a>,
    ) -> Option<(&'a Entity, FoundHit)> {
        let legs = self.path.len().checked_sub(1)?;
        let end = if self.as_drawn { scene.tick().into() } else { shot.time_at(shot.flight.age) };
        let radius = shot.radius;
        let path = &self.path[if scene.compensate { 0 } else { legs - 1 }..];
        let start = end - (path.len() - 1) as f64;
        let stretch = Stretch { path, start, tick: shot.tick_at(shot.flight.age) };
        let reach = radius + scene.config.step.pixels(STOPPING_DISTANCE);
        let mut near = scene.objects.near(bounds(path).grown(reach));
        if stretch.start < MatchTime::from(scene.tick()) - BROAD_PHASE_TICKS {
            near.extend(scene.objects.all_own().map(|body| body.id));
            near.sort_unstable();
            near.dedup();
        }
        if near.is_empty() {
            return None;
        }
        let bodies: SmallVec<[_; 8]> = (near.iter())
            .filter_map(|&id| scene.objects.get(id))
            .filter(|body| shot.may_hit(body.id, &body.history.newest().snapshot))
            .collect();
        let own = || bodies.iter().copied().filter(|body| body.is_own());
        let (touch, body) = own()
            .filter_map(|body| Some((stretch.touch(body, radius, scene, &mut self.points)?, body)))
            .min_by(|a, b| a.0.time.total_cmp(&b.0.time))
            .or_else(|| {
                own().next().filter(|_| radius == 0.0 && bodies.len() > 1)?;
                stretch.seam(&bodies, scene).filter(|(_, body)| body.is_own())
            })?;
        let leg = (touch.time as usize).min(path.len() - 2);
        let time = stretch.start + f64::from(touch.time);
        let direction = path[leg + 1] - path[leg];
        Some((body, FoundHit { touch, time, direction, splash: None }))
    }
}
