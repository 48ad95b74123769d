//! Every peer's shots, kept for as long as a message can refer to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::state::ShotPhase;
use super::tracked::TrackedShot;
use crate::combat::message::{Message, ShotSpawn};
use crate::values::{Config, Data, Eighths, PeerId, ShotId, Team, Tick, Weapon, WeaponId};

/// One peer's shots, in order of number.
#[derive(Debug)]
pub(crate) struct PeerShots<D> {
    /// The number of its next shot.
    pub(crate) next: u32,
    pub(crate) view_delays: Arc<[(PeerId, Eighths)]>,
    shots: Vec<TrackedShot<D>>,
    /// This many of the oldest are known to be over, so a tick need not look at them.
    over: usize,
}

impl<D: Data> PeerShots<D> {
    fn new() -> Self {
        Self { next: 0, view_delays: Arc::default(), shots: Vec::new(), over: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.shots.len()
    }

    /// The shots that fly, are held or stick.
    fn live(&self) -> impl Iterator<Item = &TrackedShot<D>> {
        self.shots[self.over..].iter().filter(|shot| !shot.state.is_over())
    }

    pub(crate) fn live_mut(&mut self) -> impl Iterator<Item = &mut TrackedShot<D>> {
        self.over += self.shots[self.over..].iter().take_while(|s| s.state.is_over()).count();
        self.shots[self.over..].iter_mut().filter(|shot| !shot.state.is_over())
    }

    pub(crate) fn resume(&self) -> Message<D> {
        let flying = (self.live())
            .filter(|shot| !matches!(shot.state.phase(), ShotPhase::Stuck { .. }))
            .map(|shot| (shot.id.number, shot.spawn.clone(), shot.flight));
        Message::Resume { next: self.next, flying: flying.collect() }
    }
}

#[derive(Debug)]
pub(crate) struct ShotStore<D> {
    config: Arc<Config>,
    /// The config's weapons, for each shot to keep its own at hand.
    weapons: BTreeMap<WeaponId, Arc<Weapon>>,
    peers: BTreeMap<PeerId, PeerShots<D>>,
}

impl<D: Data> ShotStore<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        let weapons = config.weapons.iter().map(|(&id, weapon)| (id, Arc::new(weapon.clone())));
        Self { weapons: weapons.collect(), peers: BTreeMap::new(), config }
    }

    /// Starts to keep a peer's newest shot, if the config has its weapon.
    pub(crate) fn insert(
        &mut self,
        id: ShotId,
        spawn: ShotSpawn<D>,
        team: Option<Team>,
        now: Tick,
    ) -> Option<&mut TrackedShot<D>> {
        let weapon = self.weapons.get(&spawn.weapon)?.clone();
        let mut shot = TrackedShot::new(id, spawn, team, now, weapon, self.config.clone());
        let peer = self.of(id.peer);
        shot.view_delays = peer.view_delays.clone();
        Some(peer.shots.push_mut(shot))
    }

    pub(crate) fn get(&mut self, id: ShotId) -> Option<&mut TrackedShot<D>> {
        let PeerShots { shots, over, .. } = self.peers.get_mut(&id.peer)?;
        let index = shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?;
        // The caller may bring it back.
        *over = index.min(*over);
        Some(&mut shots[index])
    }

    pub(crate) fn of(&mut self, peer: PeerId) -> &mut PeerShots<D> {
        self.peers.entry(peer).or_insert_with(PeerShots::new)
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = &TrackedShot<D>> {
        self.peers.values().flat_map(PeerShots::live)
    }

    pub(crate) fn live_mut(&mut self) -> impl Iterator<Item = &mut TrackedShot<D>> {
        self.peers.values_mut().flat_map(PeerShots::live_mut)
    }

    pub(crate) fn remove_peer(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
    }

    pub(crate) fn forget_old(&mut self, now: Tick) {
        for peer in self.peers.values_mut() {
            peer.shots.retain(|shot| shot.forget_at > now);
            peer.over = 0;
        }
    }
}
