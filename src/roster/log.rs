//! Keeps what must reach all survivors or none. The entries are opaque here; `replication` says
//! what is in them.
//!
//! Each peer numbers its own and sends them to everyone. Everyone keeps them, and the decrees,
//! until every member has reported having them, so that survivors can fill each other's gaps.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::ledger::{Decree, Epoch, LogEntry, Order};
use crate::codec::Malformed;
use crate::values::PeerId;

/// Roughly what keeping an item costs beyond its bytes.
const OVERHEAD: usize = 64;

/// How many of each member's entries a peer has applied.
pub(crate) type Counts = BTreeMap<PeerId, u64>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(super) epoch: Epoch,
    pub(super) applied: Counts,
}

impl Progress {
    fn has(&self, entry: &LogEntry) -> bool {
        self.applied.get(&entry.origin).is_some_and(|&count| count >= entry.number)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct RetainedLog {
    pub(super) applied: Counts,
    /// How many of each member's entries this peer's own decrees have carried to everyone.
    pub(super) carried: Counts,
    /// In the order in which they were applied, which puts causes before effects.
    pub(super) entries: VecDeque<LogEntry>,
    pub(super) decrees: VecDeque<(Epoch, Decree)>,
    /// What each other member has last reported.
    pub(super) progress: BTreeMap<PeerId, Progress>,
    /// What the entries and decrees cost to keep, counting those dropped since the last trim.
    pub(super) weight: usize,
}

fn weight(entry: &LogEntry) -> usize {
    entry.body.len() + OVERHEAD
}

fn decree_weight(decree: &Decree) -> usize {
    OVERHEAD
        + match decree {
            Decree::Leave { tail, .. }
            | Decree::Transfer { tail, .. }
            | Decree::Succession { tail, .. } => tail.iter().map(weight).sum(),
            Decree::Announce { message, tail, .. } => {
                message.len() + tail.iter().map(weight).sum::<usize>()
            }
            Decree::Order { order: Order::Load(save), .. } => save.len(),
            _ => 0,
        }
}

impl RetainedLog {
    pub(super) fn keep_decree(&mut self, epoch: Epoch, decree: Decree) {
        self.weight += decree_weight(&decree);
        self.decrees.push_back((epoch, decree));
    }

    pub(super) fn count(&self, origin: PeerId) -> u64 {
        self.applied.get(&origin).copied().unwrap_or(0)
    }

    /// Keeps an entry if it is its origin's next, and says whether it was.
    pub(super) fn accept(&mut self, entry: &LogEntry) -> Result<bool, Malformed> {
        match entry.number.checked_sub(self.count(entry.origin)) {
            None | Some(0) => Ok(false),
            Some(1) => {
                self.applied.insert(entry.origin, entry.number);
                self.entries.push_back(entry.clone());
                self.weight += weight(entry);
                Ok(true)
            }
            Some(_) => Err(Malformed),
        }
    }

    /// The entries of the `wanted` members for a decree to carry, but for those that an earlier one has.
    pub(super) fn tail(&mut self, wanted: impl Fn(PeerId) -> bool) -> Vec<LogEntry> {
        let mut tail = Vec::new();
        for entry in self.entries.iter().filter(|entry| wanted(entry.origin)) {
            let carried = self.carried.entry(entry.origin).or_default();
            if entry.number > *carried {
                *carried = entry.number;
                tail.push(entry.clone());
            }
        }
        tail
    }

    pub(super) fn forget(&mut self, peer: PeerId) {
        self.applied.remove(&peer);
        self.carried.remove(&peer);
        self.progress.remove(&peer);
        self.entries.retain(|entry| entry.origin != peer);
    }

    /// Drops what everyone has.
    pub(super) fn trim(&mut self) {
        let others = &self.progress;
        self.entries
            .retain(|entry| !others.iter().all(|(&peer, p)| peer == entry.origin || p.has(entry)));
        self.decrees.retain(|(epoch, _)| others.values().any(|progress| progress.epoch < *epoch));
        self.weight = self
            .entries
            .iter()
            .map(weight)
            .chain(self.decrees.iter().map(|(_, decree)| decree_weight(decree)))
            .sum();
    }

    /// The member that has left most unreported, if that is more than `most` bytes.
    pub(super) fn laggard(&self, most: usize) -> Option<PeerId> {
        let owed = |peer: PeerId, progress: &Progress| -> usize {
            let entries = self.entries.iter().filter(|e| e.origin != peer && !progress.has(e));
            let decrees = self.decrees.iter().filter(|(epoch, _)| *epoch > progress.epoch);
            entries.map(weight).chain(decrees.map(|(_, decree)| decree_weight(decree))).sum()
        };
        let worst =
            self.progress.iter().map(|(&peer, progress)| (owed(peer, progress), peer)).max();
        worst.filter(|&(owed, _)| owed > most).map(|(_, peer)| peer)
    }
}
