//! Every peer's shots, kept for as long as a message can refer to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tracked::{Phase, Tracked};
use crate::values::ids::{PeerId, ShotId};
use crate::values::time::{Eighths, Tick};

/// One peer's shots, in order of number.
#[derive(Debug)]
pub(super) struct Magazine<D> {
    pub(super) next: u32,
    pub(super) outlook: Arc<[(PeerId, Eighths)]>,
    shots: Vec<Tracked<D>>,
    /// This many of the oldest are known to be over, so a tick need not look at them.
    over: usize,
}

impl<D> Default for Magazine<D> {
    fn default() -> Self {
        Self { next: 0, outlook: Arc::default(), shots: Vec::new(), over: 0 }
    }
}

fn is_over<D>(shot: &Tracked<D>) -> bool {
    matches!(shot.phase, Phase::Ended | Phase::Stopped)
}

impl<D> Magazine<D> {
    pub(super) fn len(&self) -> usize {
        self.shots.len()
    }

    pub(super) fn push(&mut self, shot: Tracked<D>) -> &mut Tracked<D> {
        self.shots.push_mut(shot)
    }

    /// The shots that fly, are held or stick.
    pub(super) fn live(&self) -> impl Iterator<Item = &Tracked<D>> {
        self.shots[self.over..].iter().filter(|shot| !is_over(shot))
    }

    pub(super) fn live_mut(&mut self) -> impl Iterator<Item = &mut Tracked<D>> {
        self.over += self.shots[self.over..].iter().take_while(|shot| is_over(shot)).count();
        self.shots[self.over..].iter_mut().filter(|shot| !is_over(shot))
    }
}

#[derive(Debug)]
pub(super) struct Shots<D>(pub(super) BTreeMap<PeerId, Magazine<D>>);

impl<D> Shots<D> {
    pub(super) fn get(&mut self, id: ShotId) -> Option<&mut Tracked<D>> {
        let Magazine { shots, over, .. } = self.0.get_mut(&id.peer)?;
        let index = shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?;
        // The caller may bring it back.
        *over = index.min(*over);
        Some(&mut shots[index])
    }

    pub(super) fn of(&mut self, peer: PeerId) -> &mut Magazine<D> {
        self.0.entry(peer).or_default()
    }

    pub(super) fn forget_old(&mut self, now: Tick) {
        for magazine in self.0.values_mut() {
            magazine.shots.retain(|shot| shot.forget_at > now);
            magazine.over = 0;
        }
    }
}
