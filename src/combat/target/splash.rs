//! Which of this peer's bodies a blast reaches.

use crate::combat::message::Blast;
use crate::combat::outbox::{Explosion, Outbox};
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{Touch, blast_strength};
use crate::combat::verdicts::proposals::{FoundHit, Proposals};
use crate::values::{Data, MatchTime};

/// Sets another peer's shot off where its owner says.
pub(super) fn receive<S: Data, D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Blast,
    scene: &Scene<'_, S>,
    out: &mut Outbox<D>,
) {
    let Some(radius) = shot.weapon.splash.filter(|_| !shot.state.is_blown()) else { return };
    let (point, tick) = (scene.config.step.float(blast.point), blast.tick.near(scene.tick()));
    shot.blow_up(FlightEnd::at(point, blast.cause), scene.objects, out);
    if MatchTime::from(tick) >= scene.horizon() {
        let time = MatchTime::from(tick) - blast.view_delay.ticks();
        out.explosions.push_back(Explosion { shot: shot.id, point, radius, time });
    }
}

/// Proposes a hit for each own body that was within the blast, as the shooter saw it.
pub(crate) fn judge<S: Data, D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Explosion,
    scene: &Scene<'_, S>,
    proposals: &mut Proposals<D>,
    out: &mut Outbox<D>,
) {
    let time = match scene.compensate {
        true if blast.time < scene.horizon() => scene.horizon(),
        true => blast.time,
        false => scene.tick().into(),
    };
    for body in scene.objects.all_own() {
        let moment = body.history.moment(time, scene.config.step);
        let (frame, centre) = (&moment.sample.frame, moment.position);
        if frame.discontinuities != body.history.newest().frame.discontinuities
            || !shot.may_splash(body.id, frame)
        {
            continue;
        }
        let strongest = (frame.hitboxes(scene.config))
            .map(|(part, rect)| (part, rect.moved(centre)))
            .filter_map(|(part, rect)| Some((blast_strength(blast, rect, scene)?, part, rect)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((strength, part, hitbox)) = strongest {
            let touch = Touch { time: 0.0, part, point: blast.point, centre, hitbox };
            let hit =
                FoundHit { touch, time, direction: centre - blast.point, splash: Some(strength) };
            proposals.open(shot, body, hit, scene, out);
        }
    }
}
