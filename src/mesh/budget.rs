//! Shares the packet budget among the peers, nearest first.

use super::Mesh;
use crate::values::ids::PeerId;

/// States a second for a peer that can be hit, which it gets even beyond the budget.
const IN_RANGE_RATE: u16 = 30;
/// States a second that every peer gets.
const LEAST_RATE: u16 = 10;
/// The share of the budget that is planned. The rest is for events, which never wait.
const PLANNED: f32 = 0.9;

impl Mesh {
    /// `distance` is how far a peer's objects are from ours, if both have any.
    pub(crate) fn plan(&mut self, range: f32, distance: impl Fn(PeerId) -> Option<f32>) {
        let ticks = self.config.rate.0;
        let interval_for = |rate: u16| (ticks / rate).max(1) as u8;
        let cost = |interval: u8| f32::from(ticks) / f32::from(interval);
        let mut spare = self.config.packet_budget as f32 * PLANNED;
        let mut ranked = Vec::with_capacity(self.channels.len());
        for channel in &mut self.channels {
            let Some(peer) = channel.member() else { continue };
            // A spectator sees the whole level, but nobody's hits depend on its picture.
            let distance = distance(peer).unwrap_or(range);
            channel.interval =
                interval_for(if distance <= range { IN_RANGE_RATE } else { LEAST_RATE });
            spare -= cost(channel.interval);
            ranked.push((distance, peer, channel));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for faster in [interval_for(IN_RANGE_RATE), interval_for(2 * IN_RANGE_RATE), 1] {
            for (.., channel) in &mut ranked {
                let extra = cost(faster) - cost(channel.interval);
                if extra > 0.0 && extra <= spare {
                    channel.interval = faster;
                    spare -= extra;
                }
            }
        }
    }
}
