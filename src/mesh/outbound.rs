//! A round of sending: the scheduler says who is due, and the packer fills each datagram.

use std::time::Duration;

use super::Mesh;
use super::connection::LinkState;
use super::packer::{SendSlot, StatePayload};
use super::routing::Route;
use super::section::{CLOCK_STEPS_PER_TICK, Section};
use crate::link::greeting::Cookie;
use crate::values::{MatchTime, PeerId, Tick};

/// Often enough to follow a drifting clock, and to find a relay within a second.
const BEACON_INTERVAL: Duration = Duration::from_millis(250);

impl Mesh {
    /// Sets each peer's rate of states by `distance`: how far its objects are from ours.
    pub(crate) fn plan(&mut self, range: f32, distance: impl Fn(PeerId) -> Option<f32>) {
        self.scheduler.plan(&mut self.connections, range, distance);
    }

    /// Sends each peer at most one datagram for this tick.
    pub(crate) fn send(&mut self, tick: Tick, time: MatchTime, payload: &mut impl StatePayload) {
        self.scheduler.begin_round(tick);
        // Forwarded links go first, so that they catch this tick's datagram to their relay.
        for direct in [false, true] {
            for index in 0..self.connections.len() {
                let connection = &self.connections[index];
                if (connection.routing.route == Route::Direct) != direct {
                    continue;
                }
                if self.scheduler.is_due(connection, self.now, |peer| payload.has_news(peer)) {
                    self.send_datagram(index, tick, time, payload);
                } else if connection.last_sent.is_none() {
                    self.send_greeting(index);
                }
            }
        }
    }

    /// Sends the goodbyes now, for a session that will not get another tick.
    pub(crate) fn send_goodbyes(
        &mut self,
        tick: Tick,
        time: MatchTime,
        payload: &mut impl StatePayload,
    ) {
        self.connections.iter_mut().for_each(|connection| connection.last_sent = None);
        self.connections.retain(|connection| connection.confirmed().is_some());
        self.send(tick, time, payload);
    }

    fn send_greeting(&mut self, index: usize) {
        let connection = &mut self.connections[index];
        let (peer, route) = (connection.member(), connection.routing.route);
        let LinkState::Dialing(dial) = &mut connection.state else { return };
        let Some(greeting) = dial.poll(self.now) else { return };
        self.socket.send(&connection.address, &greeting);
        if let (Some(peer), Route::Via(relay)) = (peer, route) {
            let hello = dial.hello(Cookie::default());
            self.connections.send_via(relay, peer, &hello);
        }
    }

    fn send_datagram(
        &mut self,
        index: usize,
        tick: Tick,
        time: MatchTime,
        payload: &mut impl StatePayload,
    ) {
        let (now, beacon) = (self.now, self.beacon(index, time));
        let connection = &mut self.connections[index];
        let interval = self.scheduler.interval(connection);
        let slot = SendSlot { now, tick, rate: self.config.rate, interval };
        if connection.routing.wants_probe(now)
            && let Some(probe) = self.packer.probe(connection, slot)
        {
            self.socket.send(&connection.address, probe);
        }
        if beacon.is_some() {
            connection.next_beacon = now + BEACON_INTERVAL;
        }
        let Some(datagram) = self.packer.pack(connection, slot, beacon, payload) else { return };
        (connection.last_sent, connection.owes_ack) = (Some((now, tick)), false);
        connection.traffic.packets_sent += 1;
        connection.traffic.bytes_sent += datagram.len() as u64;
        match (connection.routing.route, connection.peer()) {
            (Route::Via(relay), Some(peer)) => self.connections.send_via(relay, peer, datagram),
            _ => self.socket.send(&connection.address, datagram),
        }
    }

    fn beacon(&self, index: usize, time: MatchTime) -> Option<Section<'static>> {
        let connection = &self.connections[index];
        let due = self.now >= connection.next_beacon || connection.confirmed()?.is_warming_up();
        due.then(|| Section::Beacon {
            clock: (time.ticks() * CLOCK_STEPS_PER_TICK) as i64,
            unreachable: (self.connections.members())
                .filter(|(_, connection)| !connection.can_relay(self.now))
                .map(|(peer, _)| peer)
                .collect(),
        })
    }
}
