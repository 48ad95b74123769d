//! Decides who is due for a datagram, and with how many bytes.
//!
//! All links share this peer's uplink, so they share one byte budget. It goes to acks and events
//! first, then to the states of near peers, to those of far peers, and last to bulk.

use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

use super::connection::{Connection, Relation};
use super::section::MAX_FORWARDED;
use crate::clock::Tick;
use crate::config::Config;
use crate::link::Link;
use crate::link::chunk::CHUNK_ROOM;
use crate::link::congestion::{ByteBudget, FIRST_SPARE};
use crate::link::send_stream::SendStream;
use crate::values::{Limit, PeerId};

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
/// How far the states of near peers may overdraw the budget, which puts them before the far ones'.
const NEAR_CREDIT: Duration = Duration::from_millis(30);
/// A link gets a chunk of bulk this often even if nothing is spare, so that all arrives in the end.
const BULK_TRICKLE: Duration = Duration::from_secs(1);
/// How far the least of the links' delays may lag behind a growing queue, since each link reports
/// only now and then. Within this, their median is the better guide.
const REPORT_LAG: Duration = Duration::from_millis(40);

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

/// A member in the order in which higher rates are shared out.
struct Ranked<'a> {
    distance: f32,
    peer: PeerId,
    connection: &'a mut Connection,
}

/// The queueing delay that all links share, and which is therefore the uplink's.
fn shared_delay(connections: &[Connection], now: Duration) -> Duration {
    let mut delays = SmallVec::<[_; Limit::Peers.max()]>::new();
    for connection in connections {
        if let Some(delay) = connection.queue_delay(now) {
            delays.push(delay);
        }
    }
    delays.sort_unstable();
    let Some(&least) = delays.first() else { return Duration::ZERO };
    let median = delays[(delays.len() - 1) / 2];
    median.min(least + REPORT_LAG)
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
        // Datagrams a second, at one in this many ticks.
        let cost = |interval: u8| f32::from(self.config.rate.0) / f32::from(interval);
        let mut spare = self.config.packet_budget as f32 * PLANNED;

        // Every peer gets its least rate, whatever the budget.
        let mut ranked = SmallVec::<[_; Limit::Peers.max()]>::new();
        for connection in connections {
            let Some(peer) = connection.member() else { continue };
            // A spectator sees the whole level, but nobody's hits depend on its picture.
            let distance = distance(peer).unwrap_or(range);
            connection.near = distance <= range;
            connection.interval =
                self.interval_for(if connection.near { IN_RANGE_RATE } else { LEAST_RATE });
            spare -= cost(connection.interval);
            ranked.push(Ranked { distance, peer, connection });
        }

        // What is left raises the rates step by step, the nearest peer's first.
        ranked.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.peer.cmp(&b.peer)));
        for faster in [self.interval_for(IN_RANGE_RATE), self.interval_for(2 * IN_RANGE_RATE), 1] {
            for Ranked { connection, .. } in &mut ranked {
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

    /// Refills the budgets for a round of sending.
    pub(super) fn begin_round(
        &mut self,
        connections: &mut [Connection],
        tick: Tick,
        now: Duration,
    ) {
        let ticks = tick - std::mem::replace(&mut self.tick, tick);
        if ticks > 0 {
            self.round_ticks += (ticks.min(LONGEST_ROUND) as f32 - self.round_ticks) / SMOOTHING;
        }
        let shared = shared_delay(connections, now);
        self.uplink.refill(shared, now);
        for connection in connections {
            // The delay that a link has beyond the uplink's is from a bottleneck of its own.
            let delay = connection.queue_delay(now).unwrap_or_default();
            connection.budget.refill(delay.saturating_sub(shared), now);
            if connection.streams.outgoing.iter().any(SendStream::is_starved) {
                connection.budget.suspect_policer();
                self.uplink.suspect_policer();
            }
        }
        self.spare = self.uplink.spare();
    }

    /// Notes that a link has used this much of its grant of bulk.
    pub(super) fn took_bulk(&mut self, bytes: usize) {
        self.spare = self.spare.saturating_sub(bytes);
    }

    fn bulk_for(
        &self,
        connection: &Connection,
        relay: Option<&Connection>,
        now: Duration,
    ) -> usize {
        let waits = |s: &SendStream| s.is_bulk() && (s.has_fresh() || s.has_repeats(now));
        if !connection.streams.outgoing.iter().any(waits) {
            return 0;
        }
        let relay_room =
            relay.map_or(usize::MAX, |relay| MAX_FORWARDED.saturating_sub(relay.forwarded.bytes()));
        match self.spare.min(connection.budget.spare()).min(relay_room) {
            // Without acks the queueing delay is not measured, so bulk could fill a queue unseen.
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
        now: Duration,
        has_states: impl FnOnce(PeerId) -> bool,
    ) -> Option<Grant> {
        let link = connection.confirmed()?;
        let credit = if connection.near { NEAR_CREDIT } else { Duration::ZERO };
        let overdrawn = self.uplink.is_overdrawn(credit) || connection.budget.is_overdrawn(credit);
        let state_interval =
            if overdrawn { self.interval_for(LEAST_RATE) } else { connection.interval };
        let since_states = (self.tick - connection.last_states).unsigned_abs();
        let grant = Grant {
            // A game that draws few frames sends less often than planned, and says so.
            interval: state_interval.max((self.round_ticks + ROUND_UP) as u8),
            overdrawn,
            all_states: !overdrawn || since_states >= state_interval.into(),
            bulk: self.bulk_for(connection, relay, now),
        };
        self.is_due(connection, link, grant, now, has_states).then_some(grant)
    }

    fn is_due(
        &self,
        connection: &Connection,
        link: &Link,
        grant: Grant,
        now: Duration,
        has_states: impl FnOnce(PeerId) -> bool,
    ) -> bool {
        let Some(last) = connection.last_sent else { return true };
        let ticks = (self.tick - last.tick).unsigned_abs();
        if ticks == 0 {
            // The tick of a game that ran ahead of the clock stands still until that catches up.
            return now >= last.time + KEEPALIVE * 2;
        }

        let live = || connection.streams.outgoing.iter().filter(|stream| !stream.is_bulk());
        let has_events = live().any(SendStream::has_fresh)
            || !connection.forwarded.is_empty()
            || !connection.unreliable.is_empty();
        // A policer that is kept empty passes only the smallest datagrams, so events must wait longer.
        // So must they on a line that their own datagrams would keep flooded.
        let budgets = [&self.uplink, &connection.budget];
        let is_narrow = budgets.iter().any(|budget| budget.is_policed() || budget.is_flooded());
        let event_interval = self.interval_for(if is_narrow { LEAST_RATE } else { IN_RANGE_RATE });
        let may_send_events = !grant.overdrawn || ticks >= event_interval.into();
        if (has_events && may_send_events) || grant.bulk > 0 || now >= last.time + KEEPALIVE {
            return true;
        }
        if let Relation::Parting { since, .. } = connection.relation {
            // A goodbye goes out in every tick at first, and then as the keepalive.
            return now < since + KEEPALIVE;
        }
        if link.acks_pile_up() {
            return true;
        }

        // All else waits for the link's turn to send states.
        let is_turn =
            if grant.overdrawn { grant.all_states } else { ticks >= connection.interval.into() };
        is_turn
            && (connection.owes_ack
                || link.is_warming_up()
                || live().any(|stream| stream.has_repeats(now))
                || connection.member().is_some_and(has_states))
    }
}
