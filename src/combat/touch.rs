//! Where a moving shot first meets a moving body.
//!
//! Seen from the body, the body stands still and the shot flies the difference of the two motions.
//! So one segment-against-box test finds the moment, however fast either is.

use glam::Vec2;

use super::meeting::Meeting;
use super::outbox::Explosion;
use super::scene::Scene;
use crate::clock::Tick;
use crate::config::Config;
use crate::level::boxes::FirstBox;
use crate::object::picture::seen::Placed;
use crate::values::{ObjectId, Part, Rect};

/// A shot and a body at one instant.
#[derive(Clone, Copy, Debug)]
pub(super) struct SweepPoint {
    pub(super) shot: Vec2,
    pub(super) body: Placed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    /// When it happens, as a share of the sweep.
    pub(super) time: f32,
    pub(super) part: Part,
    pub(super) point: Vec2,
    /// The body's centre and the hitbox at that moment.
    pub(super) centre: Vec2,
    pub(super) hitbox: Rect,
}

impl Touch {
    pub(super) fn meeting(&self, body: ObjectId) -> Meeting {
        Meeting { body, point: self.point, offset: self.point - self.centre }
    }
}

/// The first hitbox that a shot meets, of one body or of several. `T` names a body.
pub(super) struct FirstHitbox<T>(FirstBox<(T, Part, Rect, [Vec2; 2])>);

impl<T: Copy> FirstHitbox<T> {
    pub(super) fn new() -> Self {
        Self(FirstBox::new())
    }

    /// Adds one relative sweep. It ignores the level.
    pub(super) fn offer(
        &mut self,
        body: T,
        [start, end]: [&SweepPoint; 2],
        radius: f32,
        config: &Config,
    ) {
        let centres = [start.body.position, end.body.position];
        // Halfway round a world that wraps, the nearest copy of a body changes.
        if config.wrap.nearest(centres[1], centres[0]) != centres[1] {
            return;
        }
        let from = start.shot - centres[0];
        let to = end.shot - centres[1];
        for (part, rect) in end.body.snapshot.hitboxes(config) {
            self.0.offer(rect.grown(radius), from, to, (body, part, rect, centres));
        }
    }

    /// `from` and `to` are the shot's ends of the sweeps.
    pub(super) fn touch(&self, from: Vec2, to: Vec2) -> Option<(Touch, T)> {
        let (time, _, (body, part, hitbox, [start, end])) = self.0.entry()?;
        let centre = start + (end - start) * time;
        let point = from + (to - from) * time;
        Some((Touch { time, part, point, centre, hitbox: hitbox.moved(centre) }, body))
    }
}

/// One relative sweep against one body.
pub(super) fn relative(
    start: &SweepPoint,
    end: &SweepPoint,
    radius: f32,
    config: &Config,
) -> Option<Touch> {
    let mut first = FirstHitbox::new();
    first.offer((), [start, end], radius, config);
    Some(first.touch(start.shot, end.shot)?.0)
}

/// Whether the level leaves a way from `point` to the hitbox, so that a shot's radius or a blast
/// does not reach through a wall.
pub(super) fn in_sight(point: Vec2, hitbox: Rect, tick: Tick, scene: &Scene<'_>) -> bool {
    // A hitbox may rest on the floor, so aim a little inside it.
    let nearest = hitbox.grown(-2.0 * scene.config.step.0).nearest(point);
    nearest == point || scene.level_at(tick).trace(point, nearest).is_none()
}

/// How strongly a blast reaches a box: 1 at its centre, and falling to none at its radius.
pub(super) fn blast_strength(blast: Explosion, rect: Rect, scene: &Scene<'_>) -> Option<f32> {
    let rect = scene.config.wrap.nearest_rect(rect, blast.point);
    let strength = 1.0 - rect.nearest(blast.point).distance(blast.point) / blast.radius;
    (strength > 0.0 && in_sight(blast.point, rect, blast.tick, scene)).then_some(strength)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::object::snapshot::{Shape, Snapshot};

    const TICKS: usize = 18;

    /// Steps both motions in thousandths of a tick, and gives the first moment inside the box.
    fn oracle(at: impl Fn(f32) -> (Vec2, Vec2), half: Vec2) -> Option<f32> {
        let inside = |&time: &f32| (at(time).0 - at(time).1).abs().cmplt(half).all();
        (0..=TICKS * 1000).map(|step| step as f32 / 1000.0).find(inside)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_sweep_agrees_with_a_fine_stepped_oracle(
            start in (0.0f32..300.0, -60.0f32..60.0),
            shot in (1.0f32..170.0, -3.0f32..3.0),
            run in -5.0f32..5.0,
            jump in prop_oneof![Just(0.0), 0.0f32..11.0],
            turn in 0u8..36,
        ) {
            let config = Config::new("test", "1");
            let half = Vec2::new(16.0, 24.0);
            let shape = Shape { size: config.step.fix(2.0 * half), hittable: true, ..Shape::default() };
            let at = |time: f32| {
                let x = run * (f32::from(turn) - (time - f32::from(turn)).abs());
                let y = (jump * time - 0.25 * time * time).max(0.0);
                (Vec2::from(shot) * time, Vec2::from(start) + Vec2::new(x, y))
            };
            let points: Vec<_> = (0..=TICKS).map(|tick| {
                let (shot, position) = at(tick as f32);
                SweepPoint { shot, body: Placed { position, snapshot: Snapshot { shape, ..Snapshot::default() } } }
            }).collect();

            // The sweep may go either way on a graze of under a pixel, and on nothing else.
            let surely = oracle(at, half - 1.0);
            let at_best = oracle(at, half + 1.0);
            let sweep = |(ends, tick): (&[SweepPoint], u8)| {
                Some(f32::from(tick) + relative(&ends[0], &ends[1], 0.0, &config)?.time)
            };
            match points.windows(2).zip(0..).find_map(sweep) {
                None => prop_assert_eq!(surely, None),
                Some(time) => {
                    prop_assert!(at_best.is_some_and(|earliest| earliest <= time + 0.002));
                    prop_assert!(surely.is_none_or(|latest| time <= latest + 0.002));
                }
            }
        }
    }
}
