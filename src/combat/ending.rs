//! How a flight ends: an impact, an arrow that sticks, or a blast and all that it reaches.

use glam::Vec2;

use super::flight::Stop;
use super::message::{Blast, Cause, Direction, Message};
use super::report::Impact;
use super::sweep::{Touch, in_sight};
use super::tracked::{Phase, Tracked};
use super::verdict::Finding;
use super::{Combat, Desk, Output, Scene};
use crate::object::Objects;
use crate::values::game::Data;
use crate::values::geometry::Rect;
use crate::values::ids::ShotId;
use crate::values::time::{Eighths, MatchTime};
use crate::values::weapon::BlastResponse;

/// A blast whose effects on this peer's bodies and shots have not been worked out yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Explosion {
    pub(super) shot: ShotId,
    pub(super) point: Vec2,
    /// The moment of this peer's bodies that the shooter saw.
    pub(super) time: MatchTime,
}

impl<D: Data> Desk<D> {
    /// The flight has met the level or run out.
    pub(super) fn stop<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        stop: Stop,
        objects: &Objects<S>,
    ) {
        let cause = match stop {
            Stop::Level(normal) => Cause::Level(Direction::of(normal)),
            Stop::Spent => Cause::Spent,
        };
        self.end(shot, shot.flight.position(), cause, Vec2::ZERO, objects);
    }

    /// Ends a flight at `point`, which is `offset` from the centre of the body that it met, if any.
    /// Where a splash weapon goes off is for its owner to say.
    pub(super) fn end<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        point: Vec2,
        cause: Cause,
        offset: Vec2,
        objects: &Objects<S>,
    ) {
        if self.config.weapons.get(&shot.spawn.weapon).is_none_or(|weapon| weapon.splash.is_none())
        {
            self.finish(shot, point, cause, offset, objects);
        } else if !shot.blown && shot.id.peer == objects.me() {
            let (fixed, tick) = (self.config.step.fix(point), objects.tick());
            let point = self.config.step.float(fixed);
            let (number, view_delay) = (shot.id.number, Eighths::default());
            self.broadcast(
                Message::Blast(Blast {
                    number,
                    tick: tick.into(),
                    point: fixed,
                    cause,
                    view_delay,
                }),
                true,
            );
            self.explosions.push_back(Explosion { shot: shot.id, point, time: tick.into() });
            self.finish(shot, point, cause, offset, objects);
            shot.blown = true;
        } else if !shot.blown {
            shot.phase = Phase::Stopped;
            // Its owner will set it off here, but a victim would wait a round trip to see that.
            if let Cause::Body(body) = cause {
                self.show_impact(shot, point, cause);
                shot.shown_on = Some(body);
            }
        }
    }

    pub(super) fn finish<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        point: Vec2,
        cause: Cause,
        offset: Vec2,
        objects: &Objects<S>,
    ) {
        let (config, now) = (&*self.config, objects.tick());
        let sticks = config.weapons.get(&shot.spawn.weapon).and_then(|weapon| weapon.sticks);
        let until = now + config.rate.whole_ticks(sticks.unwrap_or_default());
        shot.phase = match cause {
            Cause::Level(_) if sticks.is_some() => {
                Phase::Stuck { body: None, offset: point, until }
            }
            Cause::Body(id) if sticks.is_some() => objects.get(id).map_or(Phase::Ended, |body| {
                let teleports = body.history.newest().frame.discontinuities.teleports;
                Phase::Stuck { body: Some((id, teleports)), offset, until }
            }),
            _ => Phase::Ended,
        };
        // Claims about it can come for as long as they may be rewound, and its own flight lags.
        shot.forget_at =
            until + config.rate.whole_ticks(3 * config.rewind_cap) + i64::from(config.rate.0 / 4);
        if !matches!(cause, Cause::Body(body) if shot.shown_on == Some(body)) {
            self.show_impact(shot, point, cause);
        }
    }

    fn show_impact(&mut self, shot: &Tracked<D>, point: Vec2, cause: Cause) {
        self.outputs.push_back(Output::Impact(Impact {
            shot: shot.id,
            shooter: shot.spawn.shooter,
            weapon: shot.spawn.weapon,
            origin: self.config.step.float(shot.spawn.origin).into(),
            point: point.into(),
            ending: cause.into(),
        }));
    }
}

impl<D: Data> Combat<D> {
    pub(super) fn explode<S: Data>(&mut self, explosion: Explosion, scene: &Scene<'_, S>) {
        let (Explosion { point, time, .. }, config) = (explosion, scene.config);
        let Some(shot) = self.shots.get(explosion.shot) else { return };
        let Some(weapon) = config.weapons.get(&shot.spawn.weapon) else { return };
        let Some(radius) = weapon.splash else { return };
        let strength = |reached: Rect| {
            let strength = 1.0 - reached.nearest(point).distance(point) / radius;
            (strength > 0.0 && in_sight(point, reached, config, scene.level)).then_some(strength)
        };

        let time = match scene.compensate {
            true if time < scene.horizon() => scene.horizon(),
            true => time,
            false => scene.tick().into(),
        };
        for body in scene.objects.all_own() {
            let moment = body.history.moment(time, config.step);
            let (frame, centre) = (&moment.sample.frame, moment.position);
            if frame.discontinuities != body.history.newest().frame.discontinuities
                || !shot.may_hit(body.id, frame, weapon, true)
            {
                continue;
            }
            let strongest = (frame.hitboxes(config))
                .filter_map(|(part, rect)| {
                    Some((strength(rect.moved(centre))?, part, rect.moved(centre)))
                })
                .max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((strength, part, hitbox)) = strongest {
                let touch = Touch { time: 0.0, part, point, centre, hitbox };
                let finding =
                    Finding { touch, time, direction: centre - point, splash: Some(strength) };
                self.desk.propose(shot, body, finding, scene);
            }
        }

        for shot in self.shots.of(scene.objects.me()).live_mut() {
            if shot.phase != Phase::Flying || shot.flight.age == 0 {
                continue;
            }
            let (at, weapon) = (shot.flight.position(), config.weapons.get(&shot.spawn.weapon));
            match weapon.map(|weapon| weapon.on_blast).zip(strength(Rect::new(at, Vec2::ZERO))) {
                Some((BlastResponse::Push(speed), strength)) => {
                    let flight =
                        shot.flight.pushed((at - point).normalize_or_zero() * speed * strength);
                    (shot.base, shot.flight) = (flight, flight);
                    self.desk
                        .broadcast(Message::Redirect { number: shot.id.number, flight }, false);
                }
                Some((BlastResponse::Detonate, _)) => {
                    self.desk.end(shot, at, Cause::Blast, Vec2::ZERO, scene.objects);
                }
                _ => {}
            }
        }
    }
}
