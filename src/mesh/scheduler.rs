//! Decides who is due for a datagram, and with how many bytes.
//!
//! All links share this peer's uplink, so they share one byte budget. It goes to acks and events
//! first, then to the states of near peers, to those of far peers, and last to bulk.

use std::sync::Arc;

use smallvec::SmallVec;

use super::connection::{Connection, Relation};
use super::section::MAX_FORWARDED;
use crate::link::chunk::CHUNK_ROOM;
use crate::link::congestion::{ByteBudget, FIRST_SPARE};
use crate::link::send_stream::SendStream;
use crate::values::{Config, Limit, Nanos, PeerId, Tick};

/// States a second for a peer that can be hit, which it gets even beyond the budget.
const IN_RANGE_RATE: u16 = 30;
/// States a second that every peer gets.
const LEAST_RATE: u16 = 10;
/// The share of the budget that is planned. The rest is for events, which never wait.
const PLANNED: f32 = 0.9;
/// Keeps an idle link under ten datagrams a second, and still finds a stall within one.
const KEEPALIVE: Nanos = Nanos::from_millis(125);
/// A longer gap between two rounds, in ticks, is a stall and says nothing of the frame rate.
const LONGEST_ROUND: i64 = 8;
/// About how many rounds their length is averaged over.
const SMOOTHING: f32 = 16.0;
/// Rounds of 1.3 ticks are often two ticks apart, which the receiver must allow for.
const ROUND_UP: f32 = 0.7;
/// How far the states of near peers may overdraw the budget, which puts them before the far ones'.
const NEAR_CREDIT: Nanos = Nanos::from_millis(30);
/// A link gets a chunk of bulk this often even if nothing is spare, so that all arrives in the end.
const BULK_TRICKLE: Nanos = Nanos::from_secs(1);
/// How far the least of the links' delays may lag behind a growing queue, since each link reports
/// only now and then. Within this, their median is the better guide.
const REPORT_LAG: Nanos = Nanos::from_millis(40);

/// What a link may send in this round.
#[derive(Clone, Copy)]
pub(super) struct Grant {
    /// Ticks between two states, as the peer should expect them.
    pub(super) interval: u8,
    /// Whether the line is so full that states and events get only the least room that they need.
    pub(super) overdrawn: bool,
    /// Whether states are due too. On a full line they wait for their turn, even if events go.
    pub(super) all_states: bool,
    /// Bytes of bulk.
    pub(super) bulk: usize,
}

impl Grant {
    /// How much of the `room` that is left may be taken by something that can do with `needed`.
    pub(super) fn room(self, room: usize, needed: usize) -> usize {
        if self.overdrawn { room.min(needed) } else { room }
    }
}

pub(super) struct Scheduler {
    config: Arc<Config>,
    tick: Tick,
    /// Ticks between two rounds of sending, smoothed. A game at 30 frames a second has 2.
    round_ticks: f32,
    pub(super) uplink: ByteBudget,
    /// The bytes that bulk may still take in this round.
    spare: usize,
}

impl Scheduler {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self {
            config,
            tick: Tick::default(),
            round_ticks: 0.0,
            uplink: ByteBudget::new(FIRST_SPARE),
            spare: 0,
        }
    }

    /// `distance` is how far a peer's objects are from ours, if both have any.
    pub(super) fn plan(
        &self,
        connections: &mut [Connection],
        range: f32,
        distance: impl Fn(PeerId) -> Option<f32>,
    ) {
        let (ticks, interval_for) = (self.config.rate.0, |rate| self.interval_for(rate));
        let cost = |interval: u8| f32::from(ticks) / f32::from(interval);
        let mut spare = self.config.packet_budget as f32 * PLANNED;
        let mut ranked = Vec::with_capacity(connections.len());
        for connection in connections {
            let Some(peer) = connection.member() else { continue };
            // A spectator sees the whole level, but nobody's hits depend on its picture.
            let distance = distance(peer).unwrap_or(range);
            connection.near = distance <= range;
            connection.interval =
                interval_for(if connection.near { IN_RANGE_RATE } else { LEAST_RATE });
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

    fn interval_for(&self, per_second: u16) -> u8 {
        (self.config.rate.0 / per_second).max(1) as u8
    }

    pub(super) fn begin_round(&mut self, connections: &mut [Connection], tick: Tick, now: Nanos) {
        let ticks = tick - std::mem::replace(&mut self.tick, tick);
        if ticks > 0 {
            self.round_ticks += (ticks.min(LONGEST_ROUND) as f32 - self.round_ticks) / SMOOTHING;
        }
        // The delay that the links share is the uplink's. What a link has beyond that is its own.
        let mut delays = SmallVec::<[_; Limit::Peers.max()]>::new();
        connections.iter().filter_map(|c| c.queue_delay(now)).for_each(|delay| delays.push(delay));
        delays.sort_unstable();
        let shared = delays
            .first()
            .map_or(Nanos::ZERO, |&least| delays[(delays.len() - 1) / 2].min(least + REPORT_LAG));
        self.uplink.refill(shared, now);
        for connection in connections {
            let delay = connection.queue_delay(now).unwrap_or_default();
            connection.budget.refill(delay.saturating_sub(shared), now);
        }
        self.spare = self.uplink.spare();
    }

    /// Notes that a link has used this much of its grant of bulk.
    pub(super) fn took_bulk(&mut self, bytes: usize) {
        self.spare = self.spare.saturating_sub(bytes);
    }

    fn bulk_for(&self, connection: &Connection, relay: Option<&Connection>, now: Nanos) -> usize {
        let waits = |s: &SendStream| s.is_bulk() && (s.has_fresh() || s.has_repeats(now));
        if !connection.streams.outgoing.iter().any(waits) {
            return 0;
        }
        let relay_room =
            relay.map_or(usize::MAX, |relay| MAX_FORWARDED.saturating_sub(relay.forwarded.bytes()));
        match self.spare.min(connection.budget.spare()).min(relay_room) {
            // Without acks there is no word of a queue, so bulk could fill one unseen.
            spare if spare >= CHUNK_ROOM && !connection.is_quiet(connection.last_acked, now) => {
                spare
            }
            _ if now >= connection.last_bulk + BULK_TRICKLE => CHUNK_ROOM,
            _ => 0,
        }
    }

    /// What a link may send, if it is due for a datagram. `relay` is the link that it rides on.
    pub(super) fn grant(
        &self,
        connection: &Connection,
        relay: Option<&Connection>,
        now: Nanos,
        has_states: impl FnOnce(PeerId) -> bool,
    ) -> Option<Grant> {
        let link = connection.confirmed()?;
        let credit = if connection.near { NEAR_CREDIT } else { Nanos::ZERO };
        let overdrawn = self.uplink.is_overdrawn(credit) || connection.budget.is_overdrawn(credit);
        let (for_states, for_events) = if overdrawn {
            (self.interval_for(LEAST_RATE), self.interval_for(IN_RANGE_RATE))
        } else {
            (connection.interval, 1)
        };
        let interval = for_states.max((self.round_ticks + ROUND_UP) as u8);
        let waited = (self.tick - connection.last_states).unsigned_abs();
        let all_states = !overdrawn || waited >= for_states.into();
        let grant =
            Grant { interval, overdrawn, all_states, bulk: self.bulk_for(connection, relay, now) };
        let Some((last_time, last_tick)) = connection.last_sent else { return Some(grant) };
        let ticks = (self.tick - last_tick).unsigned_abs();
        let live = || connection.streams.outgoing.iter().filter(|stream| !stream.is_bulk());
        let urgent = live().any(SendStream::has_fresh) || !connection.forwarded.is_empty();
        let due = if ticks == 0 {
            // The tick of a game that ran ahead of the clock stands still until that catches up.
            now >= last_time + KEEPALIVE * 2
        } else if (urgent && ticks >= for_events.into())
            || grant.bulk > 0
            || now >= last_time + KEEPALIVE
        {
            true
        } else if let Relation::Parting { since, .. } = connection.relation {
            now < since + KEEPALIVE
        } else {
            link.acks_pile_up()
                || (if overdrawn { waited } else { ticks }) >= for_states.into()
                    && (connection.owes_ack
                        || link.is_warming_up()
                        || live().any(|stream| stream.has_repeats(now))
                        || connection.member().is_some_and(has_states))
        };
        due.then_some(grant)
    }
}
