//! Shots that bodies catch or reflect, until the referee has said who gets them.
//!
//! A reflection is a new shot of the reflecting peer. It flies at once, so that nobody sees a gap,
//! but its hits wait for the ruling, and it is removed if that goes against it.

use std::collections::VecDeque;

use crate::combat::message::{Message, Take};
use crate::combat::outbox::Outbox;
use crate::combat::referee::{Request, Requests};
use crate::combat::shot::state::{ShotPhase, Title};
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{ObjectId, ShotId};

/// How many rulings are kept for reflections that have not arrived.
const EARLY_RULINGS: usize = 256;

/// Takes a shot off this screen, and asks its referee for it.
pub(crate) fn catch<D: Data>(
    id: ShotId,
    by: ObjectId,
    objects: &Objects,
    shots: &mut ShotStore<D>,
    requests: &mut Requests,
    out: &mut Outbox<D>,
) {
    let Some(shot) = shots.get(id) else { return };
    if shot.state.is_removed() || shot.state.is_set_aside() {
        return;
    }
    let picks_up = matches!(shot.state.phase(), ShotPhase::Stuck { .. });
    let take = Take { shot: id, by, reflected: None };
    let request = if picks_up { Request::PickUp(take) } else { Request::Take(take) };
    requests.add(objects.me(), request, Some(shot), objects.tick());
    if shot.referee != objects.me() {
        out.broadcast(Message::Catch { shot: id, by, picks_up });
    }
    // A referee rules first, as only a shot that is still stuck can be picked up.
    requests.rule(objects, shots, out);
    if let Some(shot) = shots.get(id) {
        shot.set_aside(objects);
    }
}

#[derive(Default)]
pub(crate) struct Takes {
    /// The reflections that have not taken the place of the shots before them yet.
    arrived: Vec<ShotId>,
    /// Rulings that overtook their reflections, each with whether it grants.
    early: VecDeque<(Take, bool)>,
}

impl Takes {
    pub(super) fn watch<D: Data>(&mut self, shot: &TrackedShot<D>) {
        if shot.state.title() == Title::Provisional {
            self.arrived.push(shot.id);
        }
    }

    /// Reflections only grow old here in a game that never steps its projectiles.
    pub(super) fn forget_gone<D: Data>(&mut self, shots: &ShotStore<D>) {
        self.arrived.retain(|&id| shots.peek(id).is_some());
    }

    /// Puts each new reflection in the place of the shot before it.
    pub(crate) fn hand_over<D: Data>(
        &mut self,
        objects: &Objects,
        shots: &mut ShotStore<D>,
        requests: &mut Requests,
    ) {
        for id in std::mem::take(&mut self.arrived) {
            let Some(shot) = shots.peek(id) else { continue };
            let Some(parent) = shot.lineage().map(|lineage| lineage.parent) else { continue };
            let take = Take { shot: parent, by: shot.spawn.shooter, reflected: Some(id) };
            let same = shots.peek(parent).is_some_and(|p| p.spawn.weapon == shot.spawn.weapon);
            let mut drawn = None;
            if let Some(parent) = shots.get(parent).filter(|it| same && !it.state.is_removed()) {
                drawn = parent.drawing.blended();
                parent.set_aside(objects);
            }
            if let Some(shot) = shots.get(id) {
                shot.drawing.take_over(drawn.map(|[now, _]| now));
            }
            let early = self.early.iter().position(|(early, _)| early.reflected == Some(id));
            match early.and_then(|index| self.early.remove(index)) {
                Some((take, granted)) => settle(take, granted, objects, shots),
                None => {
                    let request = if same { Request::Take(take) } else { Request::Invalid(take) };
                    requests.add(id.peer, request, shots.peek(parent), objects.tick());
                }
            }
        }
    }

    pub(crate) fn ruled<D: Data>(
        &mut self,
        take: Take,
        granted: bool,
        objects: &Objects,
        shots: &mut ShotStore<D>,
    ) {
        // A reflection's spawn takes over the picture of the shot before it, but a joiner may never
        // get that spawn.
        if !take.reflected.is_some_and(|id| self.arrived.contains(&id) || shots.awaits(id)) {
            return settle(take, granted, objects, shots);
        }
        if granted && let Some(shot) = shots.get(take.shot) {
            shot.state.give_away();
        }
        if self.early.len() == EARLY_RULINGS {
            self.early.pop_front();
        }
        self.early.push_back((take, granted));
    }
}

/// Removes a shot that has been taken, and lets its reflection hit. If the take is denied, it is the
/// reflection that is removed.
fn settle<D: Data>(take: Take, granted: bool, objects: &Objects, shots: &mut ShotStore<D>) {
    if granted && let Some(shot) = shots.get(take.shot).filter(|shot| !shot.state.is_removed()) {
        shot.remove(objects);
    }
    let awaits_it = |shot: &&mut TrackedShot<D>| {
        shot.state.title() == Title::Provisional
            && shot.lineage().is_some_and(|from| from.parent == take.shot)
    };
    match take.reflected.and_then(|id| shots.get(id)).filter(awaits_it) {
        Some(shot) if granted => shot.state.confirm_title(),
        Some(shot) => shot.remove(objects),
        None => {}
    }
}
