//! Decides who is due for a datagram, and shares the packet budget among the peers, nearest first.

use std::sync::Arc;
use std::time::Duration;

use super::connection::{Connection, Relation};
use crate::values::{Config, PeerId, Tick};

/// States a second for a peer that can be hit, which it gets even beyond the budget.
const IN_RANGE_RATE: u16 = 30;
/// States a second that every peer gets.
const LEAST_RATE: u16 = 10;
/// The share of the budget that is planned. The rest is for events, which never wait.
const PLANNED: f32 = 0.9;
/// Keeps an idle link under ten datagrams a second, and still finds a stall within one.
const KEEPALIVE: Duration = Duration::from_millis(125);
/// A longer gap between two rounds, in ticks, is a stall and says nothing of the frame rate.
const LONGEST_ROUND: i64 = 8;
/// About how many rounds their length is averaged over.
const SMOOTHING: f32 = 16.0;
/// Rounds of 1.3 ticks are often two ticks apart, which the receiver must allow for.
const ROUND_UP: f32 = 0.7;

pub(super) struct Scheduler {
    config: Arc<Config>,
    tick: Tick,
    /// Ticks between two rounds of sending, smoothed. A game at 30 frames a second has 2.
    round_ticks: f32,
}

impl Scheduler {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { config, tick: Tick::default(), round_ticks: 0.0 }
    }

    /// `distance` is how far a peer's objects are from ours, if both have any.
    pub(super) fn plan(
        &self,
        connections: &mut [Connection],
        range: f32,
        distance: impl Fn(PeerId) -> Option<f32>,
    ) {
        let ticks = self.config.rate.0;
        let interval_for = |rate: u16| (ticks / rate).max(1) as u8;
        let cost = |interval: u8| f32::from(ticks) / f32::from(interval);
        let mut spare = self.config.packet_budget as f32 * PLANNED;
        let mut ranked = Vec::with_capacity(connections.len());
        for connection in connections {
            let Some(peer) = connection.member() else { continue };
            // A spectator sees the whole level, but nobody's hits depend on its picture.
            let distance = distance(peer).unwrap_or(range);
            connection.interval =
                interval_for(if distance <= range { IN_RANGE_RATE } else { LEAST_RATE });
            spare -= cost(connection.interval);
            ranked.push((distance, peer, connection));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for faster in [interval_for(IN_RANGE_RATE), interval_for(2 * IN_RANGE_RATE), 1] {
            for (.., connection) in &mut ranked {
                let extra = cost(faster) - cost(connection.interval);
                if extra > 0.0 && extra <= spare {
                    connection.interval = faster;
                    spare -= extra;
                }
            }
        }
    }

    pub(super) fn begin_round(&mut self, tick: Tick) {
        let ticks = tick - std::mem::replace(&mut self.tick, tick);
        if ticks > 0 {
            self.round_ticks += (ticks.min(LONGEST_ROUND) as f32 - self.round_ticks) / SMOOTHING;
        }
    }

    /// The ticks between two states that a peer should expect.
    pub(super) fn interval(&self, connection: &Connection) -> u8 {
        connection.interval.max((self.round_ticks + ROUND_UP) as u8)
    }

    pub(super) fn is_due(
        &self,
        connection: &Connection,
        now: Duration,
        has_states: impl FnOnce(PeerId) -> bool,
    ) -> bool {
        let tick = self.tick;
        let Some(link) = connection.confirmed() else { return false };
        let Some((last_time, last_tick)) = connection.last_sent else { return true };
        if tick == last_tick {
            // The tick of a game that ran ahead of the clock stands still until that catches up.
            return now >= last_time + 2 * KEEPALIVE;
        }
        if connection.streams.has_fresh()
            || !connection.forwarded.is_empty()
            || now >= last_time + KEEPALIVE
        {
            return true;
        }
        if let Relation::Parting { since, .. } = connection.relation {
            return now < since + KEEPALIVE;
        }
        (tick - last_tick).unsigned_abs() >= u64::from(connection.interval)
            && (connection.owes_ack
                || link.acks_pile_up()
                || link.is_warming_up()
                || connection.streams.has_repeats(now)
                || connection.member().is_some_and(has_states))
    }
}
