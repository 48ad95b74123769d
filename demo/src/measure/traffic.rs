//! Turns each link's running totals into rates.

use std::collections::BTreeMap;

use jostle::{PeerId, PeerStats, Tick};

use crate::brawl::Net;
use crate::units::{DT, TICK_RATE};

/// In bytes a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub sent: f32,
    pub received: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub peer: PeerId,
    pub stats: PeerStats,
    pub rate: Rate,
}

/// Each link as it was last read. Once a second is often enough, and slow enough to be legible.
#[derive(Debug, Default)]
pub struct Traffic(BTreeMap<PeerId, (Tick, Link)>);

impl Traffic {
    pub fn links(&mut self, net: &Net) -> Vec<Link> {
        let now = net.current_tick();
        self.0.retain(|&peer, _| net.peer_stats(peer).is_some());
        for (peer, stats) in net.peers().filter_map(|peer| Some((peer, net.peer_stats(peer)?))) {
            let (read, link) =
                self.0.entry(peer).or_insert((now, Link { peer, stats, rate: Rate::default() }));
            if now - *read >= TICK_RATE {
                let rate =
                    |new: u64, old| new.saturating_sub(old) as f32 / ((now - *read) as f32 * DT);
                let sent = rate(stats.bytes_sent, link.stats.bytes_sent);
                let received = rate(stats.bytes_received, link.stats.bytes_received);
                (*read, *link) = (now, Link { peer, stats, rate: Rate { sent, received } });
            }
        }
        self.0.values().map(|&(_, link)| link).collect()
    }
}
