//! Who gets a shot that bodies catch or reflect: the first to reach the shot's owner.
//!
//! A reflection is a new shot of the reflecting peer. It flies at once, so that nobody sees a gap,
//! but its hits wait for the ruling, and it is removed if that goes against it.

use std::collections::VecDeque;

use crate::combat::message::{Message, Ruling, Take};
use crate::combat::outbox::{CombatOutput, Outbox};
use crate::combat::shot::state::Title;
use crate::combat::shot::store::ShotStore;
use crate::combat::shot::tracked::TrackedShot;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{ObjectId, ShotId};
use crate::weapon::{Judge, Weapon};

/// How many rulings are kept for reflections that have not arrived.
const EARLY_RULINGS: usize = 256;

pub(crate) fn can_be_caught(weapon: &Weapon) -> bool {
    weapon.redirects.is_some() || weapon.sticks.is_some()
}

/// Takes a shot off this screen, and asks its owner for it.
pub(crate) fn catch<D: Data>(
    id: ShotId,
    by: ObjectId,
    objects: &Objects,
    shots: &mut ShotStore<D>,
    out: &mut Outbox<D>,
) {
    if shots.peek(id).is_none_or(|shot| shot.state.is_removed()) {
        return;
    } else if id.peer == objects.me() {
        return rule(Take { shot: id, by, reflected: None }, true, objects, shots, out);
    }
    out.broadcast(Message::Catch { shot: id, by });
    shots.get(id).into_iter().for_each(|shot| shot.remove(objects));
}

/// Grants or denies a take, if the shot is this peer's. One that is not `valid` is denied.
pub(crate) fn rule<D: Data>(
    take: Take,
    valid: bool,
    objects: &Objects,
    shots: &mut ShotStore<D>,
    out: &mut Outbox<D>,
) {
    if take.shot.peer != objects.me() {
        return;
    }
    let granted = shots.get(take.shot).is_some_and(|shot| {
        // A claim that is out on another body may yet be confirmed.
        let claimed = shot.weapon.judge == Judge::Shooter
            && shot.state.held_at().is_some()
            && shot.state.outcome(take.by).is_none();
        valid && can_be_caught(&shot.weapon) && !claimed && shot.state.take()
    });
    // Nobody waits for word of a catch that has failed.
    if granted || take.reflected.is_some() {
        out.push(CombatOutput::Rule(Ruling::Take { take, granted }));
    }
}

#[derive(Default)]
pub(crate) struct Takes {
    /// The reflections that have not taken the place of the shots before them yet.
    arrived: Vec<ShotId>,
    /// The reflections that wait for a ruling.
    provisional: Vec<ShotId>,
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
        out: &mut Outbox<D>,
    ) {
        for id in std::mem::take(&mut self.arrived) {
            let Some(shot) = shots.peek(id) else { continue };
            let Some(parent) = shot.lineage().map(|lineage| lineage.parent) else { continue };
            let take = Take { shot: parent, by: shot.spawn.shooter, reflected: Some(id) };
            let same = shots.peek(parent).is_some_and(|p| p.spawn.weapon == shot.spawn.weapon);
            rule(take, same, objects, shots, out);
            let drawn = shots
                .get(parent)
                .filter(|parent| same && !parent.state.is_removed())
                .and_then(|parent| {
                    let drawn = parent.drawing.blended();
                    parent.remove(objects);
                    drawn
                });
            if let Some(shot) = shots.get(id) {
                shot.drawing.take_over(drawn.map(|[now, _]| now));
            }
            self.provisional.push(id);
            let early = self.early.iter().position(|(early, _)| early.reflected == Some(id));
            if let Some((take, granted)) = early.and_then(|index| self.early.remove(index)) {
                settle(take, granted, objects, shots);
            }
        }
        // No ruling comes from a peer that has left.
        self.provisional.retain(|&id| {
            let Some(shot) = shots.get(id).filter(|s| s.state.title() == Title::Provisional) else {
                return false;
            };
            let judge = shot.lineage().map(|lineage| lineage.parent.peer);
            if !objects.other_peers().chain([objects.me()]).any(|peer| Some(peer) == judge) {
                shot.remove(objects);
            }
            !shot.state.is_removed()
        });
    }

    pub(crate) fn ruled<D: Data>(
        &mut self,
        take: Take,
        granted: bool,
        objects: &Objects,
        shots: &mut ShotStore<D>,
    ) {
        // A reflection's spawn removes the shot before it, but a joiner may never get that spawn.
        let arriving =
            take.reflected.is_some_and(|id| self.arrived.contains(&id) || shots.awaits(id));
        if let Some(shot) =
            shots.get(take.shot).filter(|it| granted && !arriving && !it.state.is_removed())
        {
            shot.remove(objects);
        }
        match take.reflected {
            None => {}
            Some(id) if shots.peek(id).is_some() && !arriving => {
                settle(take, granted, objects, shots);
            }
            Some(_) => {
                if self.early.len() == EARLY_RULINGS {
                    self.early.pop_front();
                }
                self.early.push_back((take, granted));
            }
        }
    }
}

/// Lets a reflection hit, or removes it.
fn settle<D: Data>(take: Take, granted: bool, objects: &Objects, shots: &mut ShotStore<D>) {
    let reflection = take.reflected.and_then(|id| shots.get(id));
    match reflection.filter(|shot| shot.lineage().is_some_and(|from| from.parent == take.shot)) {
        Some(shot) if granted => shot.state.confirm_title(),
        Some(shot) => shot.remove(objects),
        None => {}
    }
}
