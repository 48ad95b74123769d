//! What a shot does when it meets a body. Every peer applies these rules, however it learns of the
//! meeting.
//!
//! 1. While the shot has room, it **pierces** the body. A swing has room for any number of bodies,
//!    and another shot for as many as its weapon `pierces`.
//! 2. With no room left it **holds** at the body, if the body's owner can still change its fate: by
//!    finding that it missed, or by catching or reflecting it. A shot that has been caught or
//!    reflected holds whatever its room, until its referee has ruled on that.
//! 3. Otherwise the body **absorbs** it, and the flight ends there.
//! 4. A hold ends with the owner's answer. A hit absorbs the shot, unless an earlier miss has left
//!    it room. After a miss, a target-judged shot flies on and any other is absorbed, which
//!    `shooter/aim.rs` does for the shooter.

use glam::Vec2;

use super::message::Cause;
use super::outbox::Outbox;
use super::shot::ending::FlightEnd;
use super::shot::state::Outcome;
use super::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::object::Objects;
use crate::values::ObjectId;
use crate::weapon::{Judge, Kind};

/// A shot at a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    pub(super) body: ObjectId,
    pub(super) point: Vec2,
    /// From the body's centre to `point`.
    pub(super) offset: Vec2,
}

/// How this peer knows of a meeting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// It has happened on this screen.
    Seen,
    /// The shooter reports it, and the body's owner has yet to answer.
    Reported,
    /// The body's owner has confirmed the hit, or has denied a hit that still uses up the shot's room.
    Answered,
    /// The body's owner has caught or reflected the shot, and the ruling on that is still to come.
    Taken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Response {
    Pierce,
    Hold,
    Absorb,
}

/// Whether the owner of a body that the shot meets can still change its fate.
pub(super) fn awaits_answers<D>(shot: &TrackedShot<D>) -> bool {
    shot.judge == Judge::Target || shot.weapon.redirects.is_some()
}

/// The rules. The meeting with `body` has been noted in the shot's state already.
fn respond<D: Data>(shot: &TrackedShot<D>, body: ObjectId, evidence: Evidence) -> Response {
    let answered = shot.state.count(&[Outcome::Struck, Outcome::Answered]);
    let is_last_claim = shot.judge == Judge::Shooter && shot.state.held_at() == Some(body);
    match evidence {
        Evidence::Seen | Evidence::Reported if !shot.is_full() => Response::Pierce,
        Evidence::Seen | Evidence::Reported if awaits_answers(shot) => Response::Hold,
        Evidence::Seen | Evidence::Reported => Response::Absorb,
        Evidence::Taken => Response::Hold,
        // Answers come in any order. A shot ends in the body that its shooter's last claim holds it
        // at, or else in the one whose answer uses up its room.
        Evidence::Answered if is_last_claim => Response::Absorb,
        Evidence::Answered if shot.has_room_for(answered) => Response::Pierce,
        Evidence::Answered => Response::Absorb,
    }
}

/// Notes a meeting, and does to the shot what the rules say.
pub(super) fn meet<D: Data>(
    shot: &mut TrackedShot<D>,
    meeting: Meeting,
    evidence: Evidence,
    objects: &Objects,
    out: &mut Outbox<D>,
) {
    let Meeting { body, point, offset } = meeting;
    match evidence {
        Evidence::Seen | Evidence::Reported => shot.state.see(body, None),
        Evidence::Answered => shot.state.use_room(body),
        Evidence::Taken => shot.state.judge(body, Outcome::Answered),
    }
    let is_seen = evidence == Evidence::Seen;
    // Another peer's word of a place on a rider is from its own picture of the platform.
    let point = match objects.get(body) {
        Some(rider) if !is_seen && objects.frame_under(rider).is_some() => {
            rider.seen.drawn.position + offset
        }
        _ => point,
    };
    let end = FlightEnd { point, offset, ..shot.end_here(Cause::Body(body)) };
    match respond(shot, body, evidence) {
        Response::Pierce if shot.state.held_at() == Some(body) => shot.release(),
        Response::Pierce => {}
        Response::Hold => {
            if is_seen {
                shot.drawing.jump_to(point);
            }
            // A beam is drawn by its impact, which cannot wait for a verdict.
            if shot.weapon.kind == Kind::Trace {
                shot.show_impact(end, out);
            }
            // A shooter's hold lasts for as long as its prediction of the hit is open.
            let is_predicted = is_seen && shot.id.peer == objects.me();
            shot.hold(body, offset, (!is_predicted).then(|| objects.tick()));
        }
        Response::Absorb => shot.absorb(end, objects, out),
    }
}
