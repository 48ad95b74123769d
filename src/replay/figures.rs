//! A link's figures as a recording holds them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::mesh::stats::PeerStats;
use crate::values::PeerId;

/// A time in tenths of a millisecond.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tenths(u32);

impl From<Duration> for Tenths {
    fn from(time: Duration) -> Self {
        Self(u32::try_from(time.as_micros() / 100).unwrap_or(u32::MAX))
    }
}

impl From<Tenths> for Duration {
    fn from(Tenths(count): Tenths) -> Self {
        Self::from_micros(100 * u64::from(count))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LinkFigures {
    round_trip: Tenths,
    jitter: Tenths,
    loss_per_mille: u16,
    packets_sent: u64,
    bytes_sent: u64,
    packets_received: u64,
    bytes_received: u64,
    queued_bytes: u32,
    unreliable_dropped: u64,
    queue_delay: Tenths,
    bandwidth: Option<u64>,
    forwarded_by: Option<PeerId>,
    stalled: bool,
    view_delay: Tenths,
}

impl From<PeerStats> for LinkFigures {
    fn from(stats: PeerStats) -> Self {
        Self {
            round_trip: stats.round_trip.into(),
            jitter: stats.jitter.into(),
            loss_per_mille: (stats.loss * 1000.0).round() as u16,
            packets_sent: stats.packets_sent,
            bytes_sent: stats.bytes_sent,
            packets_received: stats.packets_received,
            bytes_received: stats.bytes_received,
            queued_bytes: u32::try_from(stats.queued_bytes).unwrap_or(u32::MAX),
            unreliable_dropped: stats.unreliable_dropped,
            queue_delay: stats.queue_delay.into(),
            bandwidth: stats.bandwidth,
            forwarded_by: stats.forwarded_by,
            stalled: stats.stalled,
            view_delay: stats.view_delay.into(),
        }
    }
}

impl From<LinkFigures> for PeerStats {
    fn from(figures: LinkFigures) -> Self {
        Self {
            round_trip: figures.round_trip.into(),
            jitter: figures.jitter.into(),
            loss: f32::from(figures.loss_per_mille) / 1000.0,
            packets_sent: figures.packets_sent,
            bytes_sent: figures.bytes_sent,
            packets_received: figures.packets_received,
            bytes_received: figures.bytes_received,
            queued_bytes: figures.queued_bytes as usize,
            unreliable_dropped: figures.unreliable_dropped,
            queue_delay: figures.queue_delay.into(),
            bandwidth: figures.bandwidth,
            forwarded_by: figures.forwarded_by,
            stalled: figures.stalled,
            view_delay: figures.view_delay.into(),
        }
    }
}
