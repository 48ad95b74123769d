//! One shot's tick: the legs that are due, and whose test each leg gets.

use super::report::Denial;
use super::tracked::{Phase, Tracked};
use super::{Desk, Scene};
use crate::values::game::Data;
use crate::values::weapon::{Judge, Kind, Weapon};

impl<D: Data> Desk<D> {
    pub(super) fn fly<S: Data>(
        &mut self,
        shot: &mut Tracked<D>,
        weapon: &Weapon,
        scene: &Scene<'_, S>,
    ) {
        let (tick, own) = (scene.tick(), shot.id.peer == scene.objects.me());
        match shot.phase {
            Phase::Held { target, until } if tick >= until => {
                self.resolve(shot.id, target, Some(Denial::Missed));
                shot.phase = Phase::Flying;
            }
            Phase::Stuck { body, until, .. } => {
                let shaken_off = body.is_some_and(|(body, teleports)| {
                    scene
                        .objects
                        .get(body)
                        .is_none_or(|b| b.seen.drawn.frame.discontinuities.teleports > teleports)
                });
                if tick >= until || shaken_off {
                    shot.phase = Phase::Ended;
                }
            }
            _ => {}
        }
        if !scene.compensate {
            shot.lag = 0.0;
        }
        let judged_here = !own && weapon.judge == Judge::Target;
        // A trace is not left waiting by a clock that is a tick behind the shooter's.
        let due = if weapon.kind == Kind::Projectile || own { shot.age_due(tick) } else { 1 };
        let mut stop = None;
        self.path.clear();
        while shot.phase == Phase::Flying && stop.is_none() && i64::from(shot.flight.age) < due {
            let leg = shot.flight.step(weapon, shot.last_age, scene.config, scene.level);
            (shot.previous, stop) = (leg.from, leg.stop);
            if own {
                self.aim(shot, weapon, leg, scene);
            } else if judged_here {
                if self.path.is_empty() {
                    self.path.push(leg.from);
                }
                self.path.push(leg.to);
            }
        }
        if !self.path.is_empty() {
            self.catch_up(shot, weapon, scene);
        }
        if shot.flight.age > 0 {
            shot.first_seen.get_or_insert(shot.flight.position());
        }
        if let Some(stop) = stop.filter(|_| shot.phase == Phase::Flying) {
            self.stop(shot, stop, scene.objects);
        }
    }
}
