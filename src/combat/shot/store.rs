//! Every peer's shots, kept for as long as a message can refer to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::resume;
use super::state::Title;
use super::tracked::{NewShot, TrackedShot};
use crate::clock::Tick;
use crate::combat::message::Message;
use crate::config::Config;
use crate::game::Data;
use crate::object::Objects;
use crate::values::{PeerId, ShotId, WeaponId};
use crate::weapon::{Judge, Kind, Weapon};

/// One peer's shots, in order of number.
#[derive(Debug)]
pub(crate) struct PeerShots<D> {
    peer: PeerId,
    /// The number of its next shot.
    pub(crate) next: u32,
    /// A peer that has left is kept for as long as its shots are.
    has_left: bool,
    shots: Vec<TrackedShot<D>>,
    /// This many of the oldest are known to be over, so a tick need not look at them.
    over: usize,
}

impl<D: Data> PeerShots<D> {
    fn new(peer: PeerId) -> Self {
        Self { peer, next: 0, has_left: false, shots: Vec::new(), over: 0 }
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
        Message::Resume { next: self.next, shots: projectiles.map(resume::describe).collect() }
    }
}

#[derive(Debug)]
pub(crate) struct ShotStore<D> {
    config: Arc<Config>,
    /// The config's weapons, for each shot to keep its own at hand.
    weapons: BTreeMap<WeaponId, Arc<Weapon>>,
    /// In order of peer.
    peers: Vec<PeerShots<D>>,
    cleared_before: Option<Tick>,
    /// The referee in place of any that has left.
    heir: Option<PeerId>,
}

impl<D: Data> ShotStore<D> {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        let weapons = config.weapons.iter().map(|(&id, weapon)| (id, Arc::new(weapon.clone())));
        Self {
            weapons: weapons.collect(),
            peers: Vec::new(),
            cleared_before: None,
            heir: None,
            config,
        }
    }

    /// Starts to keep a peer's newest shot, if the config has its weapon.
    pub(crate) fn insert(
        &mut self,
        new: NewShot<D>,
        objects: &Objects,
    ) -> Option<&mut TrackedShot<D>> {
        let weapon = self.weapons.get(&new.spawn.weapon)?.clone();
        let mut shot = TrackedShot::new(new, objects, weapon, self.config.clone());
        if self.cleared_before.is_some_and(|tick| shot.born < tick) {
            shot.remove(objects);
        }
        if shot.judge == Judge::Shooter {
            shot.referee = shot.id.peer;
        } else if !objects.other_peers().chain([objects.me()]).any(|peer| peer == shot.referee) {
            shot.referee = self.heir.unwrap_or(shot.id.peer);
        }
        Some(self.of(shot.id.peer).shots.push_mut(shot))
    }

    /// Removes every shot that left its muzzle before `tick`, also those that arrive later.
    pub(crate) fn clear(&mut self, tick: Tick, objects: &Objects) {
        self.cleared_before = self.cleared_before.max(Some(tick));
        let shots = self.peers.iter_mut().flat_map(|peer| &mut peer.shots);
        shots.filter(|shot| shot.born < tick).for_each(|shot| shot.remove(objects));
    }

    /// Removes each shot that a joiner has been told of along with its reflection.
    pub(crate) fn remove_reflected(&mut self, objects: &Objects) {
        let resumed = self.live().filter(|shot| shot.state.title() != Title::Provisional);
        for parent in Vec::from_iter(resumed.filter_map(|shot| Some(shot.lineage()?.parent))) {
            let parent = self.get(parent).filter(|shot| shot.weapon.redirects.is_some());
            parent.filter(|shot| !shot.state.is_over()).into_iter().for_each(|s| s.remove(objects));
        }
    }

    /// Whether a shot's spawn has arrived, or word that it was fired before the two peers met.
    pub(crate) fn has_heard_of(&self, id: ShotId) -> bool {
        self.index(id.peer).is_ok_and(|index| id.number < self.peers[index].next)
    }

    fn index(&self, peer: PeerId) -> Result<usize, usize> {
        self.peers.binary_search_by_key(&peer, |shots| shots.peer)
    }

    pub(crate) fn peek(&self, id: ShotId) -> Option<&TrackedShot<D>> {
        let shots = &self.peers[self.index(id.peer).ok()?].shots;
        Some(&shots[shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?])
    }

    pub(crate) fn get(&mut self, id: ShotId) -> Option<&mut TrackedShot<D>> {
        let index = self.index(id.peer).ok()?;
        let PeerShots { shots, over, .. } = &mut self.peers[index];
        let index = shots.binary_search_by_key(&id.number, |shot| shot.id.number).ok()?;
        // The caller may bring it back.
        *over = index.min(*over);
        Some(&mut shots[index])
    }

    /// Whether a shot's spawn is still to come. A joiner gets no spawn of one that was fired before.
    pub(crate) fn awaits(&self, id: ShotId) -> bool {
        let peer = self.index(id.peer).map(|index| &self.peers[index]);
        peer.is_ok_and(|peer| !peer.has_left && id.number >= peer.next)
    }

    pub(crate) fn of(&mut self, peer: PeerId) -> &mut PeerShots<D> {
        match self.index(peer) {
            Ok(index) => &mut self.peers[index],
            Err(index) => self.peers.insert_mut(index, PeerShots::new(peer)),
        }
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = &TrackedShot<D>> {
        self.peers.iter().flat_map(PeerShots::live)
    }

    pub(crate) fn live_mut(&mut self) -> impl Iterator<Item = &mut TrackedShot<D>> {
        self.peers.iter_mut().flat_map(PeerShots::live_mut)
    }

    /// Makes `heir` the referee of the shots that a departed peer refereed, and lists them.
    pub(crate) fn remove_peer(&mut self, peer: PeerId, heir: PeerId) -> Vec<ShotId> {
        self.heir = Some(heir);
        self.of(peer).has_left = true;
        let shots = self.peers.iter_mut().flat_map(|peer| &mut peer.shots);
        let mut inherited = Vec::new();
        for shot in shots.filter(|shot| shot.referee == peer) {
            shot.referee = heir;
            inherited.push(shot.id);
        }
        inherited
    }

    pub(crate) fn forget_old(&mut self, now: Tick) {
        for peer in &mut self.peers {
            let before = peer.shots.len();
            peer.shots.retain(|shot| shot.forget_at > now);
            peer.over = peer.over.saturating_sub(before - peer.shots.len());
        }
        self.peers.retain(|peer| !peer.has_left || !peer.shots.is_empty());
    }
}
