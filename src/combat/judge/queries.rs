//! A shooter that has seen its target-judged shot hit asks to be told if it has not.

use std::time::Duration;

use super::path::is_beyond_a_wall;
use crate::combat::message::Query;
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::state::Outcome;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::verdicts::Verdicts;
use crate::game::Data;
use crate::object::Entity;
use crate::values::{PeerId, ShotId};
use crate::weapon::Kind;

/// How much later than on its shooter's screen a shot may catch up with a body that runs away.
const LONGEST_CHASE: Duration = Duration::from_secs(1);

/// Tells the shooter of a hit that was not found here that it never will be. It says whether the
/// query is done with, which it is not while the shot may still hit.
pub(super) fn answer<D: Data>(
    peer: PeerId,
    query: Query,
    scene: &Scene<'_>,
    shots: &mut ShotStore<D>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) -> bool {
    let Query { number, target, judge, age, point } = query;
    let id = ShotId { peer, number };
    let objects = scene.objects;
    let shot = shots.get(id).filter(|_| objects.get(target).is_some());
    let outcome = shot.as_ref().and_then(|shot| shot.state.outcome(target));
    if let (Some(shot), Ok(body), None) = (shot, objects.get_own(target), outcome) {
        if may_still_hit(shot, body, age, scene) {
            return false;
        }
        shot.state.miss(target);
    }
    let is_found = outcome == Some(Outcome::Struck)
        || (outcome.is_none() && verdicts.proposals.contains(id, target));
    if judge == objects.me() && !is_found {
        let point = scene.config.step.float(point);
        let reason = match shots.peek(id) {
            Some(shot) if is_beyond_a_wall(shot, age, point, scene) => Denial::LevelsDiffer,
            _ => Denial::Missed,
        };
        verdicts.deny(id, target, reason, out);
    }
    true
}

/// `age` is when the shooter saw the hit.
fn may_still_hit<D: Data>(
    shot: &TrackedShot<D>,
    body: &Entity,
    age: u32,
    scene: &Scene<'_>,
) -> bool {
    let config = scene.config;
    let later = i64::from(shot.flight.age) - i64::from(age);
    let ahead = config.wrap.shortest(body.seen.drawn.position - shot.shown_position());
    let carried = scene.objects.frame_under(body).map(|frame| frame.stride / config.rate.dt());
    let heading = (shot.flight.velocity() - carried.unwrap_or_default()).normalize_or_zero();
    let size = config.step.float(body.seen.drawn.snapshot.shape.size).length();
    let approaches = ahead.dot(heading) > -(size + shot.radius);
    let chases = approaches && later < config.rate.whole_ticks(LONGEST_CHASE);
    shot.state.can_hit() && (later < 0 || chases || shot.weapon.kind == Kind::Melee)
}
