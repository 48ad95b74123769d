//! Two swings that meet, and when a swing may land.
//!
//! Whether two swings clash follows from their spawn messages, and from whether the earlier had hit
//! the other's shooter before the later began. Each owner knows that by the time it judges the
//! other's claim, so they agree without asking. A target-judged swing has no claims, so its hits wait
//! until it is over, and never come first. The owner of the earlier swing tells everyone.

use glam::Vec2;

use super::proposals::Release;
use crate::clock::Tick;
use crate::combat::message::Ruling;
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::values::{ObjectId, Rect, ShotId};
use crate::weapon::Judge;

/// A swing's line in `tick`, had its shooter kept the velocity that it began with.
fn blade<D: Data>(swing: &TrackedShot<D>, tick: Tick) -> [Vec2; 2] {
    let speed = swing.config.step.for_speed();
    let dt = swing.config.rate.dt();
    let drift = speed.float(swing.extras.as_ref().and_then(|e| e.drift).unwrap_or_default());
    let grip = swing.origin() + drift * ((tick - swing.born) as f32 * dt);
    [grip, grip + speed.float(swing.spawn.velocity)]
}

/// From the second swing's picture of the platform that both shooters ride to the first swing's.
fn shift<D: Data>(first: &TrackedShot<D>, second: &TrackedShot<D>) -> Vec2 {
    match first.reference().zip(second.reference()) {
        Some((a, b)) if a.platform == b.platform => {
            let [a, b] = [a, b].map(|reference| reference.frame(&first.config));
            a.origin + a.stride * (second.born - first.born) as f32 - b.origin
        }
        _ => Vec2::ZERO,
    }
}

fn order<D>(swing: &TrackedShot<D>) -> (Tick, ShotId) {
    (swing.born, swing.id)
}

/// Where two swings clash, if they do. It is the same to the bit for both owners.
fn clash<D: Data>(a: &TrackedShot<D>, b: &TrackedShot<D>, scene: &Scene<'_>) -> Option<Vec2> {
    let (first, second) = if order(a) < order(b) { (a, b) } else { (b, a) };
    let enemies =
        first.spawn.shooter != second.spawn.shooter && (a.may_harm(b.team) || b.may_harm(a.team));
    let hit_first = first.weapon.judge == Judge::Shooter
        && first
            .state
            .claimed_age(second.spawn.shooter)
            .is_some_and(|age| first.tick_at(age) < second.born);
    if !enemies || hit_first || !first.shares_layers(second.layers()) {
        return None;
    }
    let last = first.tick_at(first.last_age).min(second.tick_at(second.last_age));
    (second.born.number()..=last.number()).map(Tick::new).find_map(|tick| {
        let p = blade(first, tick);
        let q = blade(second, tick).map(|end| end + shift(first, second));
        let q = q.map(|end| end + (scene.config.wrap.nearest(q[0], p[0]) - q[0]));
        let meets = |[from, to]: [Vec2; 2], other: [Vec2; 2]| {
            let near = Rect::from_corners(other[0], other[1]).grown(first.radius + second.radius);
            near.entry(from, to).is_some()
        };
        let opposed = (p[1] - p[0]).dot(q[1] - q[0]) < 0.0;
        let open = || scene.level_at(second.born).trace(p[0], q[0]).is_none();
        (opposed && meets(p, q) && meets(q, p) && open())
            .then(|| scene.config.wrap.inside(p[1].midpoint(q[1])))
    })
}

/// Whether a swing's `tick` has been drawn here and, if it can clash, no own swing can begin in it.
fn has_passed<D>(swing: &TrackedShot<D>, tick: Tick, scene: &Scene<'_>) -> bool {
    let drawn = swing.id.peer == scene.objects.me() || scene.has_drawn(swing.id.peer, tick);
    drawn && (!swing.weapon.clashes || scene.tick() > tick)
}

#[derive(Default)]
pub(super) struct Clashes {
    /// The swings that can clash, and have not been held against this peer's earlier ones yet.
    fresh: Vec<ShotId>,
    /// This peer's swings that can clash, for as long as they are kept.
    own: Vec<ShotId>,
}

impl Clashes {
    pub(super) fn watch<D: Data>(&mut self, shot: &TrackedShot<D>, own: bool) {
        if shot.weapon.clashes {
            self.fresh.push(shot.id);
            self.own.extend(own.then_some(shot.id));
        }
    }

    pub(super) fn forget_gone<D: Data>(&mut self, shots: &ShotStore<D>) {
        self.fresh.retain(|&id| shots.peek(id).is_some());
        self.own.retain(|&id| shots.peek(id).is_some());
    }

    /// Tells everyone of each clash in which the earlier swing is this peer's.
    pub(super) fn rule<D: Data>(
        &mut self,
        scene: &Scene<'_>,
        shots: &ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        self.fresh.retain(|&id| {
            let Some(second) = shots.peek(id) else { return false };
            if !has_passed(second, second.born, scene) {
                return true;
            }
            let own = self.own.iter().filter_map(|&id| shots.peek(id));
            for first in own.filter(|first| order(first) < order(second)) {
                if let Some(point) = clash(first, second, scene) {
                    out.push(CombatOutput::Rule(Ruling::Clash {
                        shots: [first.id, second.id],
                        shooters: [first.spawn.shooter, second.spawn.shooter],
                        point: scene.config.step.fix(point),
                    }));
                }
            }
            false
        });
    }

    /// A swing's hit on an own body waits until the swing is drawn, and is void if it has clashed.
    pub(super) fn release<D: Data>(
        &self,
        swing: &TrackedShot<D>,
        target: ObjectId,
        scene: &Scene<'_>,
        shots: &ShotStore<D>,
    ) -> Release {
        let tick = swing.tick_at(swing.state.claimed_age(target).unwrap_or(1));
        let may_yet_clash = swing.weapon.judge == Judge::Target
            && swing.weapon.clashes
            && scene.tick() <= swing.tick_at(swing.last_age);
        let mut answers = (self.own.iter().filter_map(|&id| shots.peek(id)))
            .filter(|own| swing.weapon.clashes && own.spawn.shooter == target);
        if may_yet_clash || !has_passed(swing, tick, scene) {
            Release::Wait
        } else if answers.any(|own| clash(own, swing, scene).is_some()) {
            Release::Deny(Denial::Clashed)
        } else {
            Release::Propose
        }
    }
}
