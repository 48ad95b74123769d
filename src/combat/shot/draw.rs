//! Where the game should draw a projectile.

use glam::Vec2;

use super::blend::Blend;
use super::state::{Anchor, ShotPhase};
use super::tracked::TrackedShot;
use crate::combat::report::Projectile;
use crate::combat::scene::Scene;
use crate::game::Data;
use crate::object::Objects;
use crate::weapon::Kind;

impl<D: Data> TrackedShot<D> {
    /// Where it is in this tick and where it was in the last, before any blending.
    fn places(&self, objects: &Objects) -> Option<[Vec2; 2]> {
        // Move Sync draws the whole picture late, and a short way back a flight is straight.
        let late = objects.picture.delay as f32;
        let on = |body, offset| {
            let seen = &objects.get(body)?.seen;
            (!self.state.is_parted_from(body, &seen.drawn.snapshot))
                .then(|| [seen.drawn.position + offset, seen.previous + offset])
        };
        match self.state.phase() {
            ShotPhase::Flying if self.flight.age as f32 > late => {
                let previous = self.config.wrap.nearest(self.previous, self.flight.position());
                let back = (self.flight.position() - previous) * late;
                Some([self.flight.position() - back, previous - back])
            }
            // A reflection is drawn from its first tick, in the place of the shot before it.
            ShotPhase::Flying if self.lineage().is_some() => Some([self.origin(); 2]),
            ShotPhase::Lingering { .. } => Some([self.flight.position(); 2]),
            ShotPhase::Held { body, offset, .. } if self.blend.is_some() => on(body, offset),
            ShotPhase::Stuck { anchor: Anchor::Level(point), .. } => Some([point; 2]),
            ShotPhase::Stuck { anchor: Anchor::Body { body, offset, .. }, .. } => on(body, offset),
            _ => None,
        }
    }

    /// Notes that it is about to be somewhere else than its picture is heading.
    pub(super) fn expect_correction(&mut self) {
        let dt = if self.state.is_flying() { self.config.rate.dt() } else { 0.0 };
        if let Some(blend) = &mut self.blend {
            blend.correct(self.flight.velocity() * dt);
        }
    }

    /// Goes on from the picture of the shot that it is a reflection of.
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

    /// Whether its picture is still on its way to where it is.
    pub(super) fn is_blending(&self) -> bool {
        self.blend.as_ref().is_some_and(|blend| blend.offset != Vec2::ZERO)
    }

    /// Moves the picture of a shot that can be redirected on by a tick. It slides along a wall,
    /// and never goes behind one.
    pub(crate) fn blend_tick(&mut self, scene: &Scene<'_>) {
        if self.blend.is_some() {
            self.move_picture(scene);
        }
    }

    fn move_picture(&mut self, scene: &Scene<'_>) {
        let places = self.places(scene.objects);
        let level = scene.level_at(self.tick_at(self.flight.age));
        let Some(blend) = &mut self.blend else { return };
        let Some([place, _]) = places else { return **blend = Blend::default() };
        blend.place(place, self.weapon.power, &self.config);
        let step = self.config.step.0;
        if blend.offset.length() < step {
            blend.shift(place, Vec2::ZERO);
        } else if let Some(wall) = level.trace(place, place + blend.offset) {
            let depth = -blend.offset.dot(wall.normal) * (1.0 - wall.fraction);
            let along = blend.offset + wall.normal * (depth + step);
            blend.shift(
                place,
                if level.trace(place, place + along).is_none() { along } else { Vec2::ZERO },
            );
        }
    }

    /// Draws it where it has been found to hit, in place of where this tick's flight took it.
    pub(crate) fn draw_at(&mut self, point: Vec2) {
        if let Some(blend) = &mut self.blend {
            **blend = Blend::default();
            blend.drawn = Some([point; 2]);
        }
    }

    pub(crate) fn draw(&self, objects: &Objects, fraction: f32) -> Option<Projectile<'_, D>> {
        let places = self.places(objects).filter(|_| self.weapon.kind == Kind::Projectile)?;
        let (stuck, stuck_in) = match self.state.phase() {
            ShotPhase::Stuck { anchor: Anchor::Body { body, .. }, .. } => (true, Some(body)),
            ShotPhase::Stuck { .. } => (true, None),
            _ => (false, None),
        };
        let [position, previous] = match &self.blend {
            Some(blend) if !stuck => blend.drawn.or(blend.resumed.then_some(places))?,
            _ => places,
        };
        let smooth = previous + (position - previous) * fraction;
        let [position, smooth] = [position, smooth].map(|point| self.config.wrap.inside(point));
        Some(Projectile {
            shot: self.id,
            shooter: self.spawn.shooter,
            weapon: self.spawn.weapon,
            position: position.into(),
            smooth_position: smooth.into(),
            velocity: self.flight.velocity().into(),
            age: self.flight.age,
            origin: self.origin().into(),
            first_seen: self.first_seen.unwrap_or(position).into(),
            stuck,
            radius: self.radius,
            original: self.original(),
            stuck_in,
            data: &self.spawn.data,
        })
    }
}
