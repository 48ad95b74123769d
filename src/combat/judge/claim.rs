//! The target's side of a shooter-judged hit: rewind, and check the claim.

use super::cover::{is_covered, was_in_sight};
use super::path::{claimed_leg, is_beyond_a_wall, rounding};
use crate::clock::{MatchTime, Tick};
use crate::combat::meeting::{Evidence, Meeting, awaits_answers, meet};
use crate::combat::message::HitClaim;
use crate::combat::outbox::Outbox;
use crate::combat::report::Denial;
use crate::combat::scene::Scene;
use crate::combat::shot::state::Outcome;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::Touch;
use crate::combat::verdicts::Verdicts;
use crate::combat::verdicts::proposals::FoundHit;
use crate::config::Config;
use crate::game::Data;
use crate::object::Entity;
use crate::object::snapshot::Snapshot;
use crate::values::{PeerId, ShotId};
use crate::weapon::{Judge, Kind};

/// Answers a claim if this peer is its judge, and ends the shot where the shooter saw it end.
pub(super) fn receive<D: Data>(
    from: PeerId,
    claim: &HitClaim,
    scene: &Scene<'_>,
    shots: &mut ShotStore<D>,
    verdicts: &mut Verdicts<D>,
    out: &mut Outbox<D>,
) {
    let id = ShotId { peer: from, number: claim.number };
    let mut shot = shots.get(id);
    let judges = claim.judge == scene.objects.me();
    let mut is_denied = false;
    if judges {
        match (check(claim, shot.as_deref(), scene), &mut shot) {
            (Ok((body, hit)), Some(shot)) => {
                verdicts.proposals.open(shot, body, hit, scene, out);
            }
            (outcome, _) => {
                verdicts.deny(id, claim.target, outcome.err().unwrap_or(Denial::Invalid), out);
                is_denied = true;
            }
        }
    }
    let Some(shot) = shot else { return };
    let swing = shot.weapon.kind == Kind::Melee;
    let target = claim.target;
    // This keeps a faulty shooter from growing the list of bodies that a shot has met.
    if (swing && scene.objects.get(target).is_none())
        || shot.is_full() && shot.state.outcome(target).is_none()
    {
        return;
    }
    shot.state.see(target, Some(claim.age));
    shot.state.award(target);
    if let Some(body) = scene.objects.get(target) {
        let seen = claim.sample_tick.near(scene.tick());
        shot.state.pin(target, &body.history.at_or_oldest(seen).snapshot);
    }
    let point = scene.config.step.float(claim.point);
    let offset = scene.config.step.float(claim.offset);
    let is_overtaken = !judges && shot.state.outcome(target) != Some(Outcome::Seen);
    if is_overtaken && shot.state.held_at().is_some() {
        // Word that the shot was taken has come before the claim, and that hold stands.
        return;
    }
    let is_answered = (is_denied || is_overtaken) && awaits_answers(shot);
    let meeting = Meeting { body: target, point, offset };
    meet(shot, meeting, Evidence::Reported, scene.objects, out);
    if is_answered {
        meet(shot, meeting, Evidence::Answered, scene.objects, out);
    }
}

/// The furthest that a body has moved in one tick since `since`.
fn top_speed(body: &Entity, since: Tick, config: &Config) -> f32 {
    let samples = body.history.since(since);
    (samples.clone().zip(samples.skip(1)))
        .filter(|(a, b)| a.snapshot.discontinuities == b.snapshot.discontinuities)
        .map(|(a, b)| {
            config
                .wrap
                .shortest(config.step.float(b.snapshot.position.minus(a.snapshot.position)))
                .length()
                / (b.tick - a.tick) as f32
        })
        .fold(0.0, f32::max)
}

/// Whether a body has teleported between two snapshots, other than along with its platform.
fn has_teleported_by_itself(then: &Snapshot, now: &Snapshot) -> bool {
    let teleports = now.discontinuities.teleports.wrapping_sub(then.discontinuities.teleports);
    let carried = match then.ride.zip(now.ride) {
        Some((from, to)) if from.platform == to.platform => {
            to.teleports.wrapping_sub(from.teleports)
        }
        _ => 0,
    };
    teleports > carried.into()
}

/// Rewinds the target to the moment that the shooter saw, or as near to it as the rewind cap
/// allows, and tests the claimed leg against it.
fn check<'a, D: Data>(
    claim: &HitClaim,
    shot: Option<&TrackedShot<D>>,
    scene: &Scene<'a>,
) -> Result<(&'a Entity, FoundHit), Denial> {
    let config = scene.config;
    let now = scene.tick();
    let body = scene.objects.get_own(claim.target).map_err(|_| Denial::Gone)?;
    let sample_tick = claim.sample_tick.near(now);
    let claimed = MatchTime::from(sample_tick) + claim.after.ticks();
    let capped = scene.compensate && claimed < scene.horizon();
    let shot = shot.ok_or(if capped { Denial::TooOld } else { Denial::Invalid })?;
    let present = body.history.newest();
    let then = body.history.at_or_oldest(sample_tick);
    if shot.state.is_removed() || shot.state.is_set_aside() {
        return Err(Denial::Gone);
    } else if then.snapshot.discontinuities.life != present.snapshot.discontinuities.life {
        return Err(Denial::EarlierLife);
    } else if has_teleported_by_itself(&then.snapshot, &present.snapshot) {
        return Err(Denial::Teleported);
    }

    let point = config.step.float(claim.point);
    let Some(([from, to], direction)) = claimed_leg(shot, claim.age, point, scene) else {
        let walled_off = is_beyond_a_wall(shot, claim.age, point, scene);
        return Err(if walled_off { Denial::LevelsDiffer } else { Denial::Invalid });
    };
    let spent = shot.is_full() || shot.state.outcome(body.id).is_some();
    if spent || shot.weapon.judge != Judge::Shooter {
        return Err(Denial::Invalid);
    }

    let slack = claim.slack.ticks().min(config.rate.ticks(config.rewind_cap));
    let (time, sample, slack) = match scene.compensate {
        true if capped => {
            (scene.horizon(), body.history.at_or_oldest(scene.horizon().tick()), slack)
        }
        true => (claimed, then, slack),
        false => (now.into(), present, 0.0),
    };
    let shot_tick = shot.tick_at(claim.age);
    let near_point = |place| config.wrap.nearest(place, point);
    let moment = body.history.moment(time, config.step);
    let own_place = near_point(moment.position);
    // A rider is drawn on the shooter's picture of its platform, unless it is still stepping on.
    let carried = claim.reference.and_then(|it| it.frame(config).place_at(&moment, config.step));
    let centre = (carried.map(near_point))
        .filter(|carried| carried.distance(point) < own_place.distance(point))
        .unwrap_or(own_place);
    let drift = slack as f32 * top_speed(body, scene.horizon().tick() - slack as i64, config);
    let reach = shot.radius
        + config.tolerance()
        + config.position_error()
        + drift
        + rounding(point, config.step);
    let (part, hitbox) = (sample.snapshot.hitboxes(config))
        .map(|(part, rect)| (part, rect.moved(centre)))
        .filter(|(_, rect)| rect.grown(reach).entry(from, to).is_some())
        .min_by_key(|&(part, _)| part != claim.part)
        .filter(|_| shot.may_hit(body.id, &sample.snapshot))
        .ok_or(if capped { Denial::TooOld } else { Denial::Missed })?;
    let lagging = (time - slack).tick().max(scene.horizon().tick());
    // Between two riders only their platform matters, but from outside a rider is where it really was.
    let platforms = [shot.reference(), claim.reference].map(|it| it.map(|it| it.platform));
    let is_outside = platforms[0] != platforms[1] && own_place.distance(centre) <= reach;
    let hitbox = if is_outside { hitbox.moved(own_place - centre) } else { hitbox };
    if is_covered(point, hitbox, reach, shot_tick, scene)
        && !was_in_sight(point, hitbox, body, lagging..=sample.tick, shot_tick, scene)
    {
        return Err(Denial::Covered);
    }
    // On this screen a projectile has passed the body a little before its claim comes.
    let passed = body.history.at_or_oldest(shot_tick.max(shot.arrived));
    if shot.weapon.kind == Kind::Projectile && !passed.snapshot.shape.hittable {
        return Err(Denial::Unhittable);
    }
    let centre = point - config.step.float(claim.offset);
    let touch = Touch { time: 0.0, part, point, centre, hitbox };
    Ok((body, FoundHit { touch, time, direction, splash: None }))
}
