//! The reactions that shooters have predicted. Bystanders show them too, and they tell a victim
//! which hits are grabs.
//!
//! Two bodies that held each other would carry each other away. So of the grabs that would close a
//! ring, the latest is denied. Every victim's owner knows them all, and finds the same one.

use std::collections::VecDeque;
use std::iter::successors;
use std::sync::Arc;

use crate::clock::Tick;
use crate::codec::Malformed;
use crate::combat::message::{Foreseen, Message};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::config::Config;
use crate::object::Objects;
use crate::object::picture::reaction::{Reaction, ReactionRecord};
use crate::values::{Limit, ObjectId, PeerId, ShotId};

/// How many grabs and answers are kept. Those that matter are less than a second old.
const KEPT: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Grab {
    shot: ShotId,
    holder: ObjectId,
    target: ObjectId,
    tick: Tick,
    /// When this peer learnt that it holds.
    confirmed: Option<Tick>,
}

pub(crate) struct Reactions {
    config: Arc<Config>,
    grabs: VecDeque<Grab>,
    /// The latest hits to be confirmed or denied. A reaction that comes after its answer is over.
    answered: VecDeque<(ShotId, ObjectId)>,
}

fn keep<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == KEPT {
        list.pop_front();
    }
    list.push_back(item);
}

impl Reactions {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { config, grabs: VecDeque::new(), answered: VecDeque::new() }
    }

    /// Tells the other peers of a reaction that this one has predicted. The object's owner will
    /// learn of its cause in the tick `due`.
    pub(crate) fn share<D>(
        &mut self,
        (object, shot): (ObjectId, Option<ShotId>),
        reaction: Reaction,
        due: Tick,
        objects: &Objects,
        out: &mut Outbox<D>,
    ) {
        let is_grab = shot.is_some() && reaction.leader().is_some();
        let has_bystanders = objects.other_peers().nth(1).is_some();
        let is_others = objects.get(object).is_some_and(|body| !body.is_own());
        if shot.is_some_and(|shot| shot.peer != objects.me()) {
            return;
        }
        self.note_grab(object, shot, reaction, objects.tick());
        if is_grab || (has_bystanders && is_others) {
            out.broadcast(Message::React(Box::new(Foreseen {
                object,
                number: shot.map(|shot| shot.number),
                tick: objects.tick().into(),
                due: due.into(),
                reaction: ReactionRecord::of(reaction),
            })));
        }
    }

    pub(crate) fn receive<D>(
        &mut self,
        from: PeerId,
        foreseen: Foreseen,
        objects: &Objects,
        out: &mut Outbox<D>,
    ) -> Result<(), Malformed> {
        let Foreseen { object, number, tick, due, reaction } = foreseen;
        let reaction = reaction.checked(&self.config).map_err(|_| Malformed)?;
        let shot = number.map(|number| ShotId { peer: from, number });
        let now = objects.tick();
        self.note_grab(object, shot, reaction, tick.near(now));
        // The owner's own states show the reaction, if they have come this far.
        let heard = objects.get(object).and_then(|body| objects.last_heard(body.owner));
        if heard.is_some_and(|heard| heard <= due.near(now)) && !self.is_answered(shot, object) {
            out.push(CombatOutput::React { object, shot, reaction });
        }
        Ok(())
    }

    fn is_answered(&self, shot: Option<ShotId>, target: ObjectId) -> bool {
        shot.is_some_and(|shot| self.answered.contains(&(shot, target)))
    }

    fn note_grab(
        &mut self,
        target: ObjectId,
        shot: Option<ShotId>,
        reaction: Reaction,
        tick: Tick,
    ) {
        if let Some((id, holder)) = shot.zip(reaction.leader())
            && !self.is_answered(shot, target)
        {
            keep(&mut self.grabs, Grab { shot: id, holder, target, tick, confirmed: None });
        }
    }

    pub(super) fn confirm(&mut self, shot: ShotId, target: ObjectId, now: Tick) {
        keep(&mut self.answered, (shot, target));
        for grab in self.grabs.iter_mut().filter(|it| it.shot == shot && it.target == target) {
            grab.confirmed = Some(now);
        }
    }

    pub(super) fn deny(&mut self, shot: ShotId, target: ObjectId) {
        keep(&mut self.answered, (shot, target));
        self.grabs.retain(|grab| grab.shot != shot || grab.target != target);
    }

    /// Whether a hit is a grab by a body that earlier grabs have put into its target's hands. One
    /// that was confirmed before this one began may be long over, and does not count.
    pub(crate) fn closes_ring(&self, shot: ShotId, target: ObjectId) -> bool {
        let Some(grab) = self.grabs.iter().find(|it| it.shot == shot && it.target == target) else {
            return false;
        };
        let is_under_way = |other: &&Grab| {
            (other.tick, other.shot) < (grab.tick, grab.shot)
                && other.confirmed.is_none_or(|confirmed| confirmed >= grab.tick)
        };
        let holder_of = |body: &ObjectId| {
            let mut grabs = self.grabs.iter().filter(is_under_way);
            grabs.rfind(|other| other.target == *body).map(|other| other.holder)
        };
        successors(holder_of(&grab.holder), holder_of)
            .take(Limit::Peers.max())
            .any(|it| it == target)
    }

    /// A grab gets no answer if its victim's owner leaves.
    pub(super) fn forget_before(&mut self, stale: Tick) {
        self.grabs.retain(|grab| grab.tick >= stale);
    }
}
