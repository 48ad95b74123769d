//! Every peer's shots, kept for as long as a message can refer to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tracked::{NewShot, TrackedShot};
use crate::combat::message::Message;
use crate::object::Objects;
use crate::values::{Config, Data, Eighths, Kind, PeerId, ShotId, Tick, Weapon, WeaponId};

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
        let projectiles = self.live().filter(|shot| shot.weapon.kind == Kind::Projectile);
        Message::Resume { next: self.next, shots: projectiles.map(TrackedShot::describe).collect() }
    }
}

#[derive(Debug)]
pub(crate) struct ShotStore<D> {
    config: Arc<Config>,
    /// The config's weapons, for each shot to keep its own at hand.
    weapons: BTreeMap<WeaponId, Arc<Weapon>>,
    peers: BTreeMap<PeerId, PeerShots<D>>,
    cleared_before: Option<Tick>,
}

impl<D: Data> ShotStore<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        let weapons = config.weapons.iter().map(|(&id, weapon)| (id, Arc::new(weapon.clone())));
        Self { weapons: weapons.collect(), peers: BTreeMap::new(), cleared_before: None, config }
    }

    /// Starts to keep a peer's newest shot, if the config has its weapon.
    pub(crate) fn insert<S: Data>(
        &mut self,
        new: NewShot<D>,
        objects: &Objects<S>,
    ) -> Option<&mut TrackedShot<D>> {
        let weapon = self.weapons.get(&new.spawn.weapon)?.clone();
        let mut shot = TrackedShot::new(new, objects.tick(), weapon, self.config.clone());
        if self.cleared_before.is_some_and(|tick| shot.born < tick) {
            shot.remove(objects);
        }
        let peer = self.of(shot.id.peer);
        shot.view_delays = peer.view_delays.clone();
        Some(peer.shots.push_mut(shot))
    }

    /// Removes every shot that left its muzzle before `tick`, also those that arrive later.
    pub(crate) fn clear<S: Data>(&mut self, tick: Tick, objects: &Objects<S>) {
        self.cleared_before = self.cleared_before.max(Some(tick));
        let shots = self.peers.values_mut().flat_map(|peer| &mut peer.shots);
        shots.filter(|shot| shot.born < tick).for_each(|shot| shot.remove(objects));
    }

    pub(crate) fn peek(&self, id: ShotId) -> Option<&TrackedShot<D>> {
        let shots = &self.peers.get(&id.peer)?.shots;
        Some(&shots[shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?])
    }

    pub(crate) fn get(&mut self, id: ShotId) -> Option<&mut TrackedShot<D>> {
        let PeerShots { shots, over, .. } = self.peers.get_mut(&id.peer)?;
        let index = shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?;
        // The caller may bring it back.
        *over = index.min(*over);
        Some(&mut shots[index])
    }

    /// Whether a shot's spawn is still to come. A joiner gets no spawn of one that was fired before.
    pub(crate) fn awaits(&self, id: ShotId) -> bool {
        self.peers.get(&id.peer).is_some_and(|shots| id.number >= shots.next)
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
