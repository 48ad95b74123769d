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
use crate::object::history::Moment;
use crate::object::snapshot::Snapshot;
use crate::weapon::Judge;

/// Whether the shot has yet to get to its blast on this screen, where its target judges it.
pub(super) fn is_early<D: Data>(shot: &TrackedShot<D>, blast: &Blast) -> bool {
    shot.judge == Judge::Target && shot.state.is_flying() && shot.flight.age < blast.age
}

/// Sets a shot off where its referee says.
pub(super) fn receive<D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Blast,
    scene: &Scene<'_>,
    out: &mut Outbox<D>,
) {
    let Some(radius) = shot.weapon.splash.filter(|_| shot.state.can_blow()) else { return };
    let config = scene.config;
    let sent = config.step.float(blast.point);
    let here = blast.reference.and_then(|it| scene.objects.frame_of_platform(it.platform));
    let shown = match blast.reference.zip(here) {
        Some((there, here)) if blast.is_aboard => {
            config.wrap.inside(sent + here.origin - there.frame(config).origin)
        }
        _ => sent,
    };
    let end = FlightEnd { point: shown, age: blast.age, ..shot.end_here(blast.cause) };
    shot.blow_up(end, scene.objects, out);

    let tick = blast.tick.near(scene.tick());
    let view_delay = blast.view_delay.ticks();
    let (point, time, reference) = match shot.judge {
        Judge::Shooter => {
            (sent, view_delay.map(|delay| MatchTime::from(tick) - delay), blast.reference)
        }
        Judge::Target => (shown, view_delay.map(|_| scene.tick().into()), None),
    };
    let layers = shot.layers();
    out.explosions.push_back(Explosion {
        shot: shot.id,
        point,
        radius,
        tick,
        time,
        reference,
        layers,
    });
}

/// Proposes a hit for each own body that was within the blast, as its judge saw it.
pub(crate) fn judge<D: Data>(
    shot: &mut TrackedShot<D>,
    blast: Explosion,
    scene: &Scene<'_>,
    proposals: &mut Proposals<D>,
    out: &mut Outbox<D>,
) {
    let Some(seen_at) = blast.time else { return };
    let seen_at = if scene.compensate { seen_at } else { scene.tick().into() };
    let time = scene.capped(seen_at);
    let step = scene.config.step;
    // A rider is where the judge's picture of its platform has it.
    let frame = blast.reference.map(|reference| reference.frame(scene.config));
    let place = |moment: &Moment<'_>| {
        frame.and_then(|frame| frame.place_at(moment, step)).unwrap_or(moment.position)
    };
    let strongest = |snapshot: &Snapshot, centre: Vec2| {
        (snapshot.hitboxes(scene.config))
            .map(|(part, rect)| (part, rect.moved(centre)))
            .filter_map(|(part, rect)| Some((blast_strength(blast, rect, scene)?, part, rect)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    for body in scene.objects.all_own() {
        let seen = body.history.moment(seen_at, step);
        let earlier = &seen.sample.snapshot;
        let present = body.history.newest().snapshot.discontinuities;
        let moment = body.history.moment(time, step);
        let mut time = time;
        let mut snapshot = &moment.sample.snapshot;
        let mut centre = place(&moment);
        // No rewind crosses a teleport, so a body that has made one since must be within the blast
        // both where it was and where it came out.
        if earlier.discontinuities != present {
            if earlier.discontinuities.life != present.life
                || strongest(earlier, place(&seen)).is_none()
            {
                continue;
            }
            let mut since = body.history.since(time.tick());
            let out = since.find(|sample| sample.snapshot.discontinuities == present);
            if let Some(out) = out.filter(|_| snapshot.discontinuities != present) {
                time = out.tick.into();
                snapshot = &out.snapshot;
                centre = place(&body.history.moment(time, step));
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
