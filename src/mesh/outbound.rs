//! A round of sending: the scheduler says who is due, and the packer fills each datagram.

use std::sync::Arc;
use std::time::Duration;

use super::connection::{LastSent, LinkState, Relation};
use super::links::Links;
use super::packer::{Packer, SendSlot, StatePayload};
use super::routing::Route;
use super::scheduler::Scheduler;
use super::section::{CLOCK_STEPS_PER_TICK, Section};
use crate::clock::{MatchTime, SendTimes, TickRate};
use crate::config::Config;
use crate::link::Link;
use crate::link::chunk::Stream;
use crate::link::greeting::Cookie;

/// Often enough to follow a drifting clock, and to find a relay within a second.
const BEACON_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Sender {
    rate: TickRate,
    pub(super) scheduler: Scheduler,
    packer: Packer,
    /// The index of the connection that is first in line in the next round.
    next_turn: usize,
}

impl Sender {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self {
            rate: config.rate,
            scheduler: Scheduler::new(config),
            packer: Packer::default(),
            next_turn: 0,
        }
    }

    /// Sends each peer at most one datagram for this tick.
    pub(super) fn send(
        &mut self,
        links: &mut Links,
        times: SendTimes,
        payload: &mut impl StatePayload,
    ) {
        self.scheduler.begin_round(&mut links.connections, times.wall_tick, links.now);
        let count = links.connections.len();
        let first = self.next_turn % count.max(1);
        // Forwarded links go first, so that they catch this tick's datagram to their relay.
        for forwarded in [true, false] {
            for index in (first..count).chain(0..first) {
                if links.connections[index].routing.route.relay().is_some() == forwarded {
                    self.take_turn(links, index, times, payload);
                }
            }
        }
    }

    fn take_turn(
        &mut self,
        links: &mut Links,
        index: usize,
        times: SendTimes,
        payload: &mut impl StatePayload,
    ) {
        let now = links.now;
        let connection = &links.connections[index];
        let relay =
            connection.routing.route.relay().and_then(|peer| links.connections.member(peer));
        if let Some(grant) =
            self.scheduler.grant(connection, relay, now, |peer| payload.has_news(peer))
        {
            let slot = SendSlot { now, tick: times.tick, rate: self.rate, grant };
            self.send_datagram(links, index, slot, times, payload);
        } else if connection.last_sent.is_none() {
            send_greeting(links, index);
        }
    }

    fn send_datagram(
        &mut self,
        links: &mut Links,
        index: usize,
        slot: SendSlot,
        times: SendTimes,
        payload: &mut impl StatePayload,
    ) {
        let now = links.now;
        let connection = &links.connections[index];
        let is_new = connection.confirmed().is_some_and(Link::is_warming_up);
        let wants_beacon = is_new || now >= connection.next_beacon;
        let beacon = wants_beacon.then(|| beacon(links, times.wall_time));

        let connection = &mut links.connections[index];
        if wants_beacon {
            connection.next_beacon = now + BEACON_INTERVAL;
        }
        if connection.routing.route != Route::Direct {
            // Forwarding takes one hop only, so a link that is forwarded carries nobody else's.
            connection.forwarded.clear();
        }
        if connection.routing.wants_probe(now)
            && let Some(probe) = self.packer.probe(connection, slot)
        {
            links.socket.send(&connection.address, probe);
        }

        let Some(packed) = self.packer.pack(connection, slot, beacon.as_ref(), payload) else {
            return;
        };
        connection.last_sent = Some(LastSent { time: now, tick: times.wall_tick });
        connection.owes_ack = false;
        if packed.bulk > 0 {
            connection.last_bulk = now;
            self.scheduler.took_bulk(packed.bulk);
            // The next link in line has the first call on the next round's spare bytes.
            self.next_turn = index + 1;
        }
        let all_bulk = packed.bulk + packed.forwarded_bulk;
        connection.note_sent(packed.bytes.len(), all_bulk, &mut self.scheduler.uplink);

        match (connection.routing.route, connection.peer(), &connection.routing.proxy) {
            (Route::Via(relay), Some(peer), _) => {
                let section = Section::ForwardTo(peer, packed.bytes);
                links.connections.send_via(relay, &section, packed.bulk);
            }
            (Route::ToJoiner(relay, dial), ..) => {
                let section = Section::ToJoiner(dial, packed.bytes);
                links.connections.send_via(relay, &section, packed.bulk);
            }
            (Route::Proxy, _, Some(proxy)) => links.socket.send(proxy, packed.bytes),
            _ => links.socket.send(&connection.address, packed.bytes),
        }
    }
}

/// Goes on with a link's handshake, if this peer is the one that dials and a retry is due.
fn send_greeting(links: &mut Links, index: usize) {
    let connection = &mut links.connections[index];
    let LinkState::Dialing(dialer) = &mut connection.state else { return };
    let Some(greeting) = dialer.poll(links.now) else { return };
    links.socket.send(connection.routing.proxy.as_ref().unwrap_or(&connection.address), &greeting);
    if let Relation::Member(peer) = connection.relation
        && let Route::Via(relay) = connection.routing.route
    {
        let hello = dialer.hello(Cookie::default());
        links.connections.send_via(relay, &Section::ForwardTo(peer, &hello), 0);
    }
}

fn beacon(links: &Links, time: MatchTime) -> Section<'static> {
    let clock = match links.membership {
        Some(_) => (time.ticks() * CLOCK_STEPS_PER_TICK) as i64,
        // A joiner's clock is not the match's yet, and must not draw the arbiter's forward.
        None => 0,
    };
    let mut loading = Vec::new();
    let mut unreachable = Vec::new();
    for (peer, connection) in links.connections.members() {
        if connection.streams.sending(Stream::Events).is_bulk() {
            loading.push(peer);
        }
        if !connection.can_relay(links.now) {
            unreachable.push(peer);
        }
    }
    Section::Beacon { clock, unreachable, loading }
}
