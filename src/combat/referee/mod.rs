//! One peer decides what becomes of a shot, so that it has one fate: its *referee*.
//!
//! A shooter referees the shots that it judges. For a target-judged shot it names a referee, in
//! `choice`. The referee awards the shot's room to the bodies that bid for it, gives it to a body
//! that catches or reflects it, and sets off its blast. Its rulings go through the journal. Every
//! peer keeps the open requests, so that the arbiter can answer them if the referee leaves.

pub(super) mod choice;
pub(super) mod succession;

use std::time::Duration;

use super::message::{Bid, Ruling, Take};
use super::outbox::{CombatOutput, Outbox};
use super::scene::Scene;
use super::shot::state::{Outcome, Title};
use super::shot::store::ShotStore;
use super::shot::tracked::{Passed, TrackedShot};
use crate::clock::Tick;
use crate::game::Data;
use crate::object::{Entity, Objects};
use crate::values::{ObjectId, PeerId, ShotId};
use crate::weapon::Weapon;

/// A request that has had no answer for this long has failed. It covers a round trip of 900 ms with
/// a lost datagram.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);

/// How much longer than a round trip to its owner a body's bid may take.
const BID_MARGIN: Duration = Duration::from_millis(100);

/// Notes that a shot has met a body on this screen, if this peer is its referee.
pub(super) fn note_passed<D: Data>(shot: &mut TrackedShot<D>, body: &Entity, scene: &Scene<'_>) {
    let is_refereed = shot.referee == scene.objects.me() && shot.needs_award();
    if is_refereed && shot.passed.iter().all(|passed| passed.body != body.id) {
        let wait = scene.config.rate.whole_ticks((scene.round_trip)(body.owner) + BID_MARGIN);
        shot.passed.push(Passed { body: body.id, until: scene.tick() + wait });
    }
}

/// Whether bodies that the shot has passed before this one may yet bid for all of its room.
pub(super) fn is_behind_others<D: Data>(shot: &TrackedShot<D>, body: ObjectId, now: Tick) -> bool {
    let before = shot.passed.iter().take_while(|passed| passed.body != body);
    let may_bid = before.filter(|it| now < it.until && shot.state.outcome(it.body).is_none());
    let taken = shot.state.room_denied_to(body);
    shot.has_room_for(taken) && !shot.has_room_for(taken + may_bid.count())
}

pub(super) fn can_be_caught(weapon: &Weapon) -> bool {
    weapon.redirects.is_some() || weapon.sticks.is_some()
}

/// Gives a body some of a shot's room, and says whether there was any.
pub(super) fn award<D: Data>(shot: &mut TrackedShot<D>, body: ObjectId) -> bool {
    let granted = shot.needs_award()
        && shot.state.is_open()
        && shot.state.title() != Title::Taken
        && shot.state.outcome(body) != Some(Outcome::Missed)
        && shot.has_room_for(shot.state.room_denied_to(body));
    if granted {
        shot.state.award(body);
    }
    granted
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    Bid(Bid),
    /// A catch or a reflection of a shot in flight.
    Take(Take),
    /// A catch of a shot that sticks in something, which may well be a body that it has hit.
    PickUp(Take),
    /// A take that has failed its checks. A reflection must still be told to stop.
    Invalid(Take),
}

impl Request {
    fn shot_and_body(self) -> (ShotId, ObjectId) {
        match self {
            Self::Bid(bid) => (bid.shot, bid.body),
            Self::Take(take) | Self::PickUp(take) | Self::Invalid(take) => (take.shot, take.by),
        }
    }

    fn is_answered_by(self, ruling: Ruling) -> bool {
        match (self, ruling) {
            (Self::Bid(bid), Ruling::Award { shot, body, .. }) => {
                (bid.shot, bid.body) == (shot, body)
            }
            (
                Self::Take(own) | Self::PickUp(own) | Self::Invalid(own),
                Ruling::Take { take, .. },
            ) => own == take,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Open {
    request: Request,
    from: PeerId,
    referee: PeerId,
    since: Tick,
}

/// The requests that have not been ruled on, in order of arrival.
#[derive(Default)]
pub(crate) struct Requests(Vec<Open>);

impl Requests {
    pub(super) fn add<D: Data>(
        &mut self,
        from: PeerId,
        request: Request,
        shot: Option<&TrackedShot<D>>,
        now: Tick,
    ) {
        // The shot may be long over. Its owner then says no.
        let referee = shot.map_or(request.shot_and_body().0.peer, |shot| shot.referee);
        self.0.push(Open { request, from, referee, since: now });
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn count_from(&self, peer: PeerId) -> usize {
        self.0.iter().filter(|open| open.from == peer).count()
    }

    /// Rules on the requests that are this peer's to answer, and need wait no longer.
    pub(super) fn rule<D: Data>(
        &mut self,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        out: &mut Outbox<D>,
    ) {
        // A body's take keeps its place behind that body's bid.
        let mut waiting = Vec::new();
        self.0.retain(|open| {
            if open.referee != objects.me() {
                return true;
            }
            let key = open.request.shot_and_body();
            let is_fresh = |shot: &&mut TrackedShot<D>| {
                objects.tick() - open.since <= shot.config.rate.whole_ticks(PATIENCE)
            };
            let shot = shots.get(key.0).filter(is_fresh);
            if shot.as_ref().is_some_and(|shot| must_wait(open.request, shot, objects.tick()))
                || waiting.contains(&key)
            {
                waiting.push(key);
                return true;
            }
            if let Some(ruling) = decide(open.request, shot) {
                out.push(CombatOutput::Rule(ruling));
            }
            false
        });
    }

    pub(super) fn ruled(&mut self, ruling: Ruling) {
        self.0.retain(|open| !open.request.is_answered_by(ruling));
    }

    /// Passes a departed referee's requests on to its heir.
    pub(super) fn remove_peer(&mut self, peer: PeerId, heir: PeerId) {
        for open in self.0.iter_mut().filter(|open| open.referee == peer) {
            open.referee = heir;
        }
    }

    pub(super) fn forget_before(&mut self, stale: Tick) {
        self.0.retain(|open| open.since >= stale);
    }
}

fn must_wait<D: Data>(request: Request, shot: &TrackedShot<D>, now: Tick) -> bool {
    match request {
        // The shot may yet meet one of this peer's bodies on its way there.
        Request::Bid(bid) if shot.state.is_flying() && shot.flight.age < bid.age => true,
        Request::Bid(bid) => is_behind_others(shot, bid.body, now),
        // A reflection can only be given away once it has been granted.
        Request::Take(_) | Request::PickUp(_) => {
            shot.state.title() == Title::Provisional && !shot.state.is_removed()
        }
        Request::Invalid(_) => false,
    }
}

/// Nobody waits for word of a catch that has failed, so that has no ruling.
fn decide<D: Data>(request: Request, shot: Option<&mut TrackedShot<D>>) -> Option<Ruling> {
    let (take, granted) = match request {
        Request::Bid(Bid { shot: id, body, .. }) => {
            let granted = shot.is_some_and(|shot| award(shot, body));
            return Some(Ruling::Award { shot: id, body, granted });
        }
        Request::Take(take) => {
            let has_room =
                |shot: &&mut TrackedShot<D>| shot.has_room_for(shot.state.room_denied_to(take.by));
            (take, shot.filter(has_room).is_some_and(give_away))
        }
        Request::PickUp(take) => {
            (take, shot.filter(|shot| shot.weapon.sticks.is_some()).is_some_and(give_away))
        }
        Request::Invalid(take) => (take, false),
    };
    (granted || take.reflected.is_some()).then_some(Ruling::Take { take, granted })
}

fn give_away<D: Data>(shot: &mut TrackedShot<D>) -> bool {
    can_be_caught(&shot.weapon) && shot.state.take()
}
