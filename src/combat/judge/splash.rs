//! Which of this peer's bodies a blast reaches.

use glam::Vec2;

use crate::clock::MatchTime;
use crate::combat::message::Blast;
use crate::combat::outbox::{Explosion, Outbox};
use crate::combat::scene::Scene;
use crate::combat::shot::ending::FlightEnd;
use crate::combat::shot::tracked::TrackedShot;
use crate::combat::touch::{Touch, blast_strength};
use crate::combat::verdicts::proposals::{FoundHit, Proposals};
use crate::game::Data;
use crate::object::snapshot::Snapshot;

/// Sets another peer's shot off where its owner says.
pub(super) fn receive<D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Blast,
    scene: &Scene<'_>,
    out: &mut Outbox<D>,
) {
    let Some(radius) = shot.weapon.splash.filter(|_| shot.state.can_blow()) else { return };
    let point = scene.config.step.float(blast.point);
    let tick = blast.tick.near(scene.tick());
    shot.blow_up(FlightEnd::at(point, blast.cause), scene.objects, out);
    let time = MatchTime::from(tick) - blast.view_delay.ticks();
    out.explosions.push_back(Explosion { shot: shot.id, point, radius, tick, time });
}

/// Proposes a hit for each own body that was within the blast, as the shooter saw it.
pub(crate) fn judge<D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Explosion,
    scene: &Scene<'_>,
    proposals: &mut Proposals<D>,
    out: &mut Outbox<D>,
) {
    let time = if scene.compensate { scene.capped(blast.time) } else { scene.tick().into() };
    let strongest = |snapshot: &Snapshot, centre: Vec2| {
        (snapshot.hitboxes(scene.config))
            .map(|(part, rect)| (part, rect.moved(centre)))
            .filter_map(|(part, rect)| Some((blast_strength(blast, rect, scene)?, part, rect)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    for body in scene.objects.all_own() {
        let seen = body
            .history
            .moment(if scene.compensate { blast.time } else { time }, scene.config.step);
        let earlier = &seen.sample.snapshot;
        let present = body.history.newest().snapshot.discontinuities;
        let moment = body.history.moment(time, scene.config.step);
        let mut time = time;
        let mut snapshot = &moment.sample.snapshot;
        let mut centre = moment.position;
        // No rewind crosses a teleport, so a body that has made one since must be within the blast
        // both where it was and where it came out.
        if earlier.discontinuities != present {
            if earlier.discontinuities.life != present.life
                || strongest(earlier, seen.position).is_none()
            {
                continue;
            }
            let mut since = body.history.since(time.tick());
            let out = since.find(|sample| sample.snapshot.discontinuities == present);
            if let Some(out) = out.filter(|_| snapshot.discontinuities != present) {
                time = out.tick.into();
                snapshot = &out.snapshot;
                centre = scene.config.step.float(snapshot.position);
            }
        }
        if shot.may_splash(body.id, snapshot)
            && let Some((strength, part, hitbox)) = strongest(snapshot, centre)
        {
            let wrap = &scene.config.wrap;
            let centre = wrap.nearest(centre, blast.point);
            let hitbox = wrap.nearest_rect(hitbox, blast.point);
            let touch = Touch { time: 0.0, part, point: blast.point, centre, hitbox };
            let direction = centre - blast.point;
            let splash = Some(strength);
            proposals.open(shot, body, FoundHit { touch, time, direction, splash }, scene, out);
        }
    }
}
