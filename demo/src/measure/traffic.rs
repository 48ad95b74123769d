//! Each link's figures over time, from a live match or from a recording.

use std::collections::{BTreeMap, VecDeque};

use jostle::{PeerId, PeerStats, Picture, Tick};

use crate::brawl::Brawl;
use crate::units::{DT, Millis, TICK_RATE};

/// Figures that change faster are not legible. A recording has new ones a little less often.
const INTERVAL: i64 = TICK_RATE * 2 / 5;

/// In bytes a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub sent: f32,
    pub received: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub tick: Tick,
    pub stats: PeerStats,
    /// Since the reading before.
    pub rate: Rate,
}

/// What a graph or a plot shows of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    RoundTrip,
    Loss,
    ViewDelay,
    Traffic,
}

impl Figure {
    pub const ALL: [Self; 4] = [Self::RoundTrip, Self::Loss, Self::ViewDelay, Self::Traffic];

    pub fn name(self) -> &'static str {
        match self {
            Self::RoundTrip => "round trip",
            Self::Loss => "loss",
            Self::ViewDelay => "view delay",
            Self::Traffic => "traffic",
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::RoundTrip | Self::ViewDelay => "ms",
            Self::Loss => "%",
            Self::Traffic => "kB/s",
        }
    }

    /// Traffic is that of both directions together.
    pub fn of(self, Reading { stats, rate, .. }: &Reading) -> f32 {
        match self {
            Self::RoundTrip => Millis::from(stats.round_trip).0 as f32,
            Self::Loss => 100.0 * stats.loss,
            Self::ViewDelay => Millis::from(stats.view_delay).0 as f32,
            Self::Traffic => (rate.sent + rate.received) / 1000.0,
        }
    }

    /// A round number for the top of an axis that has all of these readings.
    pub fn top<'a>(self, readings: impl Iterator<Item = &'a Reading>) -> f32 {
        let step = if self.unit() == "ms" { 50.0 } else { 5.0 };
        let most = readings.map(|it| self.of(it)).filter(|it| it.is_finite()).fold(0.0, f32::max);
        ((most / step).floor() + 1.0) * step
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub peer: PeerId,
    pub latest: Reading,
    /// Oldest first. The very first is not among them, as it has no rate.
    pub readings: VecDeque<Reading>,
    /// The figures of the frame before. Only those that differ from them are of this tick.
    seen: PeerStats,
}

#[derive(Debug)]
pub struct Traffic {
    links: BTreeMap<PeerId, Link>,
    /// For how many ticks a reading is kept, unless that is for ever.
    memory: Option<i64>,
}

impl Traffic {
    /// It forgets old readings, and the links that have ended.
    pub fn keeping(ticks: i64) -> Self {
        Self { links: BTreeMap::new(), memory: Some(ticks) }
    }

    pub fn keeping_all() -> Self {
        Self { links: BTreeMap::new(), memory: None }
    }

    pub fn read(&mut self, net: &impl Picture<Brawl>) {
        let tick = net.current_tick();
        for (peer, stats) in net.peers().filter_map(|peer| Some((peer, net.peer_stats(peer)?))) {
            let latest = Reading { tick, stats, rate: Rate::default() };
            let link = self.links.entry(peer).or_insert(Link {
                peer,
                latest,
                readings: VecDeque::new(),
                seen: stats,
            });
            let before = link.latest;
            let is_fresh = std::mem::replace(&mut link.seen, stats) != stats;
            if is_fresh && !(0..INTERVAL).contains(&(tick - before.tick)) {
                let seconds = (tick - before.tick).max(1) as f32 * DT;
                let rate = |new: u64, old| new.saturating_sub(old) as f32 / seconds;
                let sent = rate(stats.bytes_sent, before.stats.bytes_sent);
                let received = rate(stats.bytes_received, before.stats.bytes_received);
                link.latest = Reading { rate: Rate { sent, received }, ..latest };
                link.readings.push_back(link.latest);
            }
        }
        if let Some(memory) = self.memory {
            self.links.retain(|&peer, link| {
                link.readings.retain(|it| (0..=memory).contains(&(tick - it.tick)));
                net.peer_stats(peer).is_some()
            });
        }
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.links.values()
    }
}
