//! When each object may fire each weapon again. Shooters and receivers both keep count.

use std::collections::BTreeMap;

use crate::clock::Tick;

#[derive(Debug)]
pub(crate) struct Cooldowns<K>(BTreeMap<K, Tick>);

impl<K: Ord> Cooldowns<K> {
    pub(crate) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// How many ticks are left to wait after `tick`.
    pub(crate) fn left(&self, key: &K, tick: Tick) -> i64 {
        self.0.get(key).map_or(0, |&ready| (ready - tick).max(0))
    }

    pub(crate) fn start(&mut self, key: K, ready: Tick) {
        self.0.insert(key, ready);
    }

    pub(crate) fn forget_before(&mut self, stale: Tick) {
        self.0.retain(|_, ready| *ready > stale);
    }
}
