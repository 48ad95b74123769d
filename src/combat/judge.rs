//! The target's side of a shooter-judged hit: rewind, and check the claim.

use glam::Vec2;

use super::ending::Explosion;
use super::message::{Cause, Claim, Message};
use super::report::Denial;
use super::sweep::{Touch, in_sight};
use super::tracked::{Phase, Tracked};
use super::verdict::Finding;
use super::{Combat, Scene};
use crate::object::Entity;
use crate::values::game::Data;
use crate::values::geometry::{Rect, Step};
use crate::values::ids::{PeerId, ShotId};
use crate::values::time::{MatchTime, Tick};
use crate::values::weapon::{Judge, Kind};

/// The furthest that a body has moved in one tick since `since`.
fn top_speed<S>(body: &Entity<S>, since: Tick, step: Step) -> f32 {
    let samples = body.history.since(since);
    (samples.clone().zip(samples.skip(1)))
        .filter(|(a, b)| a.frame.discontinuities == b.frame.discontinuities)
        .map(|(a, b)| {
            step.float(b.frame.position.minus(a.frame.position)).length() / (b.tick - a.tick) as f32
        })
        .fold(0.0, f32::max)
}

fn check<'a, S: Data, D: Data>(
    claim: &Claim,
    shot: Option<&Tracked<D>>,
    scene: &Scene<'a, S>,
) -> Result<(&'a Entity<S>, Finding), Denial> {
    let (config, now) = (scene.config, scene.tick());
    let body = scene.objects.get_own(claim.target).map_err(|_| Denial::Gone)?;
    let posed = claim.posed.near(now);
    let claimed = MatchTime::from(posed) + claim.after.ticks();
    if scene.compensate && claimed < scene.horizon() {
        return Err(Denial::TooOld);
    }
    let shot = shot.ok_or(Denial::Invalid)?;
    let weapon = config.weapons.get(&shot.spawn.weapon).ok_or(Denial::Invalid)?;
    let present = body.history.newest();
    let then = body.history.at_or_oldest(posed);
    if then.frame.discontinuities.life != present.frame.discontinuities.life {
        return Err(Denial::EarlierLife);
    } else if then.frame.discontinuities != present.frame.discontinuities {
        return Err(Denial::Teleported);
    }

    let point = config.step.float(claim.point);
    let flown =
        shot.replay(weapon, config, scene.level).find(|(_, flight)| flight.age >= claim.age);
    let (leg, flight) =
        flown.filter(|(_, flight)| flight.age == claim.age).ok_or(Denial::Invalid)?;
    let rounding = 4.0 * config.step.0 + point.abs().max_element() * 4.0 * f32::EPSILON;
    let on_path = Rect::new(point, Vec2::splat(2.0 * rounding)).entry(leg.from, leg.to).is_some();
    let spent = weapon.kind != Kind::Melee && shot.claimed;
    if !on_path || spent || weapon.judge != Judge::Shooter || shot.judged.contains(&body.id) {
        return Err(Denial::Invalid);
    }

    let (time, frame, lead) = if scene.compensate {
        (claimed, &then.frame, claim.lead.ticks().min(config.rate.ticks(config.rewind_cap)))
    } else {
        (now.into(), &present.frame, 0.0)
    };
    let centre = body.history.moment(time, config.step).position;
    let drift = lead as f32 * top_speed(body, scene.horizon().tick() - lead as i64, config.step);
    let reach = weapon.radius + config.tolerance() + drift + rounding;
    let (part, hitbox) = (frame.hitboxes(config))
        .map(|(part, rect)| (part, rect.moved(centre)))
        .filter(|(_, rect)| rect.grown(reach).entry(leg.from, leg.to).is_some())
        .min_by_key(|&(part, _)| part != claim.part)
        .filter(|_| shot.may_hit(body.id, frame, weapon, false))
        .ok_or(Denial::Missed)?;
    if !in_sight(point, hitbox, config, scene.level) {
        return Err(Denial::Covered);
    }
    let centre = point - config.step.float(claim.offset);
    let touch = Touch { time: 0.0, part, point, centre, hitbox };
    let direction = if leg.from == leg.to { flight.velocity() } else { leg.to - leg.from };
    Ok((body, Finding { touch, time, direction, splash: None }))
}

impl<D: Data> Combat<D> {
    /// Acts on a shooter's word about what has become of one of its shots.
    pub(super) fn follow_up<S: Data>(
        &mut self,
        from: PeerId,
        message: Message<D>,
        scene: &Scene<'_, S>,
    ) {
        let (desk, config) = (&mut self.desk, scene.config);
        match message {
            Message::Claim(claim) => {
                let id = ShotId { peer: from, number: claim.number };
                let mut shot = self.shots.get(id);
                if claim.judge == scene.objects.me() {
                    match (check(&claim, shot.as_deref(), scene), &mut shot) {
                        (Ok((body, finding)), Some(shot)) => {
                            desk.propose(shot, body, finding, scene)
                        }
                        (verdict, _) => {
                            desk.deny(id, claim.target, verdict.err().unwrap_or(Denial::Invalid))
                        }
                    }
                }
                let Some(shot) = shot else { return };
                let Some(weapon) = config.weapons.get(&shot.spawn.weapon) else { return };
                if scene.objects.get(claim.target).is_some() {
                    shot.mark_judged(claim.target);
                }
                if weapon.kind != Kind::Melee && !std::mem::replace(&mut shot.claimed, true) {
                    let (point, offset) =
                        (config.step.float(claim.point), config.step.float(claim.offset));
                    desk.end(shot, point, Cause::Body(claim.target), offset, scene.objects);
                }
            }
            Message::Blast(blast) => {
                let shot = self.shots.get(ShotId { peer: from, number: blast.number });
                let Some(shot) = shot.filter(|shot| !shot.blown) else { return };
                let (point, tick) = (config.step.float(blast.point), blast.tick.near(scene.tick()));
                desk.finish(shot, point, blast.cause, Vec2::ZERO, scene.objects);
                shot.blown = true;
                if MatchTime::from(tick) >= scene.horizon() {
                    let time = MatchTime::from(tick) - blast.view_delay.ticks();
                    desk.explosions.push_back(Explosion { shot: shot.id, point, time });
                }
            }
            Message::Redirect { number, flight } => {
                let shot = self.shots.get(ShotId { peer: from, number });
                if let Some(shot) = shot.filter(|shot| !shot.blown && !shot.claimed) {
                    (shot.base, shot.flight, shot.phase) = (flight, flight, Phase::Flying);
                }
            }
            Message::Spawn(_)
            | Message::Outlook(_)
            | Message::Deny { .. }
            | Message::Resume { .. } => {}
        }
    }
}
