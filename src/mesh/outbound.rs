//! A round of sending: the scheduler says who is due, and the packer fills each datagram.

use super::Mesh;
use super::connection::LinkState;
use super::packer::{SendSlot, StatePayload};
use super::routing::Route;
use super::section::{CLOCK_STEPS_PER_TICK, Section};
use crate::link::Link;
use crate::link::chunk::Stream;
use crate::link::greeting::Cookie;
use crate::values::{MatchTime, Nanos, PeerId, SendTimes};

/// Often enough to follow a drifting clock, and to find a relay within a second.
const BEACON_INTERVAL: Nanos = Nanos::from_millis(250);

impl Mesh {
    /// Sets each peer's rate of states by `distance`: how far its objects are from ours.
    pub(crate) fn plan(&mut self, range: f32, distance: impl Fn(PeerId) -> Option<f32>) {
        self.scheduler.plan(&mut self.connections, range, distance);
    }

    /// Sends each peer at most one datagram for this tick.
    pub(crate) fn send(&mut self, times: SendTimes, payload: &mut impl StatePayload) {
        let (now, count) = (self.now, self.connections.len());
        self.scheduler.begin_round(&mut self.connections, times.wall_tick, now);
        let first = self.next_turn % count.max(1);
        // Forwarded links go first, so that they catch this tick's datagram to their relay.
        for relayed in [true, false] {
            for turn in first..first + count {
                let index = if turn < count { turn } else { turn - count };
                let connection = &self.connections[index];
                let relay = connection.routing.route.relay();
                if relay.is_some() != relayed {
                    continue;
                }
                let relay = relay.and_then(|relay| self.connections.member(relay));
                if let Some(grant) =
                    self.scheduler.grant(connection, relay, now, |peer| payload.has_news(peer))
                {
                    let slot = SendSlot { now, tick: times.tick, rate: self.config.rate, grant };
                    self.send_datagram(index, slot, times, payload);
                } else if connection.last_sent.is_none() {
                    self.send_greeting(index);
                }
            }
        }
    }

    /// Sends the goodbyes now, for a session that will not get another tick.
    pub(crate) fn send_goodbyes(&mut self, times: SendTimes, payload: &mut impl StatePayload) {
        self.connections.iter_mut().for_each(|connection| connection.last_sent = None);
        self.connections.retain(|connection| connection.confirmed().is_some());
        self.send(times, payload);
    }

    fn send_greeting(&mut self, index: usize) {
        let connection = &mut self.connections[index];
        let (peer, route) = (connection.member(), connection.routing.route);
        let LinkState::Dialing(dial) = &mut connection.state else { return };
        let Some(greeting) = dial.poll(self.now) else { return };
        self.socket
            .send(connection.routing.proxy.as_ref().unwrap_or(&connection.address), &greeting);
        if let (Some(peer), Route::Via(relay)) = (peer, route) {
            let hello = dial.hello(Cookie::default());
            self.connections.send_via(relay, &Section::ForwardTo(peer, &hello), 0);
        }
    }

    fn send_datagram(
        &mut self,
        index: usize,
        slot: SendSlot,
        times: SendTimes,
        payload: &mut impl StatePayload,
    ) {
        let (now, connection) = (self.now, &self.connections[index]);
        let is_new = connection.confirmed().is_some_and(Link::is_warming_up);
        let beacon =
            (is_new || now >= connection.next_beacon).then(|| self.beacon(times.wall_time));
        let connection = &mut self.connections[index];
        if connection.routing.route != Route::Direct {
            connection.forwarded.clear();
        }
        if connection.routing.wants_probe(now)
            && let Some(probe) = self.packer.probe(connection, slot)
        {
            self.socket.send(&connection.address, probe);
        }
        if beacon.is_some() {
            connection.next_beacon = now + BEACON_INTERVAL;
        }
        let Some(packed) = self.packer.pack(connection, slot, beacon.as_ref(), payload) else {
            return;
        };
        (connection.last_sent, connection.owes_ack) = (Some((now, times.wall_tick)), false);
        if packed.bulk > 0 {
            // The next link in line has the first call on the next round's spare bytes.
            (connection.last_bulk, self.next_turn) = (now, index + 1);
            self.scheduler.took_bulk(packed.bulk);
        }
        connection.note_sent(
            packed.bytes.len(),
            packed.bulk + packed.forwarded_bulk,
            &mut self.scheduler.uplink,
        );
        match (connection.routing.route, connection.peer(), &connection.routing.proxy) {
            (Route::Via(relay), Some(peer), _) => {
                self.connections.send_via(
                    relay,
                    &Section::ForwardTo(peer, packed.bytes),
                    packed.bulk,
                );
            }
            (Route::ToJoiner(relay, dial), ..) => {
                self.connections.send_via(
                    relay,
                    &Section::ToJoiner(dial, packed.bytes),
                    packed.bulk,
                );
            }
            (Route::Proxy, _, Some(proxy)) => self.socket.send(proxy, packed.bytes),
            _ => self.socket.send(&connection.address, packed.bytes),
        }
    }

    fn beacon(&self, time: MatchTime) -> Section<'static> {
        Section::Beacon {
            // A joiner's clock is not the match's yet, and must not draw the arbiter's forward.
            clock: self.membership.map_or(0, |_| (time.ticks() * CLOCK_STEPS_PER_TICK) as i64),
            loading: (self.connections.members())
                .filter(|(_, c)| c.streams.sending(Stream::Events).is_bulk())
                .map(|(peer, _)| peer)
                .collect(),
            unreachable: (self.connections.members())
                .filter(|(_, connection)| !connection.can_relay(self.now))
                .map(|(peer, _)| peer)
                .collect(),
        }
    }
}
