//! Who the peers are that an event can name, which includes some that have left.
//!
//! The ledger drops a member at once, but the game reads of that later, and a hit by its last shot
//! can be confirmed later still.

use std::collections::{BTreeMap, VecDeque};

use crate::identity::Profile;
use crate::roster::ledger::{Ledger, Member};
use crate::values::{Limit, PeerId};

const MOST_FORMER: usize = Limit::FormerPlayers.max();

#[derive(Default)]
pub(crate) struct Profiles {
    /// Each with the id that the same player had before.
    known: BTreeMap<PeerId, (Profile, Option<PeerId>)>,
    /// The latest peers whose departure the game has read, oldest first.
    former: VecDeque<PeerId>,
}

impl Profiles {
    pub(crate) fn get(&self, peer: PeerId) -> Option<&Profile> {
        let returned = || self.known.values().find(|(_, was)| *was == Some(peer));
        self.known.get(&peer).or_else(returned).map(|(profile, _)| profile)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (PeerId, &Profile)> {
        self.known.iter().map(|(&peer, (profile, _))| (peer, profile))
    }

    pub(crate) fn add(&mut self, peer: PeerId, member: &Member) {
        self.known.insert(peer, (member.profile.clone(), member.was));
    }

    /// Notes that the game has read of a peer's departure.
    pub(crate) fn retire(&mut self, peer: PeerId) {
        self.former.push_back(peer);
        if self.former.len() > MOST_FORMER {
            self.former.pop_front().and_then(|oldest| self.known.remove(&oldest));
        }
    }

    /// The latest peers that have left, oldest first, for a joiner.
    pub(super) fn former(&self, ledger: &Ledger) -> Vec<(PeerId, Profile)> {
        let unread = self.known.keys().filter(|&&p| !ledger.has(p) && !self.former.contains(&p));
        let all = Vec::from_iter(self.former.iter().chain(unread));
        let latest = all[all.len().saturating_sub(MOST_FORMER)..].iter();
        latest.filter_map(|&&peer| Some((peer, self.get(peer)?.clone()))).collect()
    }

    /// Starts from the arbiter's [`former`](Self::former) peers.
    pub(crate) fn inherit(&mut self, former: Vec<(PeerId, Profile)>, ledger: &Ledger) {
        for (peer, profile) in former.into_iter().filter(|&(peer, _)| ledger.has_left(peer)) {
            self.known.insert(peer, (profile, None));
            self.retire(peer);
        }
    }
}
