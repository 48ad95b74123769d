//! Decides who gets a datagram in this tick, and fills it.

use std::time::Duration;

use super::Mesh;
use super::channel::{Channel, Standing, Wire};
use super::routing::{PROBE_INTERVAL, Route};
use super::section::{CLOCK_STEPS_PER_TICK, MAX_FORWARDED, Section};
use crate::link::SEAL_SIZE;
use crate::link::greeting::Cookie;
use crate::link::streams::{CHUNK_ROOM, Carrier, Stream};
use crate::values::codec::put;
use crate::values::ids::{PacketNumber, PeerId};
use crate::values::limits::MAX_DATAGRAM;
use crate::values::time::{MatchTime, Tick};

/// Keeps an idle link under ten datagrams a second, and still finds a stall within one.
const KEEPALIVE: Duration = Duration::from_millis(125);
const BEACON_INTERVAL: Duration = Duration::from_millis(250);
/// A new link's first datagrams go out at full pace, with beacons, to settle the clock quickly.
const WARM_UP: u64 = 20;
/// What events leave for the states and contact records, which is room for the largest state.
const CARGO_ROOM: usize = 280;

/// The part of a datagram that the mesh does not look into.
pub(crate) trait Cargo {
    fn has_news(&mut self, peer: PeerId) -> bool;
    /// Appends at most `room` bytes to `out`.
    fn load(&mut self, peer: PeerId, number: PacketNumber, room: usize, out: &mut Vec<u8>);
}

#[derive(Default)]
pub(super) struct Writer {
    datagram: Vec<u8>,
    cargo: Vec<u8>,
    tick: Tick,
    /// Ticks between two rounds of sending, smoothed. A game at 30 frames a second has 2.
    pace: f32,
}

impl Channel {
    fn is_due(&self, now: Duration, tick: Tick, cargo: &mut impl Cargo) -> bool {
        let Some(link) = self.confirmed() else { return false };
        let Some((last_time, last_tick)) = self.last_sent else { return true };
        if tick == last_tick {
            // The tick of a game that ran ahead of the clock stands still until that catches up.
            return now >= last_time + 2 * KEEPALIVE;
        }
        if self.streams.has_fresh() || !self.forwarded.is_empty() || now >= last_time + KEEPALIVE {
            return true;
        }
        if let Standing::Parting { since, .. } = self.standing {
            return now < since + KEEPALIVE;
        }
        (tick - last_tick).unsigned_abs() >= u64::from(self.interval)
            && (self.owes_ack
                || link.acks_pile_up()
                || link.datagrams_sent() < WARM_UP
                || self.streams.has_repeats(now)
                || self.member().is_some_and(|peer| cargo.has_news(peer)))
    }
}

impl Mesh {
    /// Sends each peer at most one datagram for this tick.
    pub(crate) fn send(&mut self, tick: Tick, time: MatchTime, cargo: &mut impl Cargo) {
        let ticks = tick - std::mem::replace(&mut self.writer.tick, tick);
        if ticks > 0 {
            self.writer.pace += (ticks.min(8) as f32 - self.writer.pace) / 16.0;
        }
        // Forwarded links go first, so that they catch this tick's datagram to their relay.
        for direct in [false, true] {
            for index in 0..self.channels.len() {
                let channel = &self.channels[index];
                if (channel.routing.route == Route::Direct) != direct {
                    continue;
                }
                if channel.is_due(self.now, tick, cargo) {
                    self.send_datagram(index, tick, time, cargo);
                } else if channel.last_sent.is_none() {
                    self.send_greeting(index);
                }
            }
        }
    }

    /// Sends the goodbyes now, for a session that will not get another tick.
    pub(crate) fn send_last_words(&mut self, tick: Tick, time: MatchTime, cargo: &mut impl Cargo) {
        self.channels.iter_mut().for_each(|channel| channel.last_sent = None);
        self.channels.retain(|channel| channel.confirmed().is_some());
        self.send(tick, time, cargo);
    }

    fn send_greeting(&mut self, index: usize) {
        let channel = &mut self.channels[index];
        let (peer, route) = (channel.member(), channel.routing.route);
        let Wire::Dialling(dial) = &mut channel.wire else { return };
        let Some(greeting) = dial.poll(self.now) else { return };
        self.socket.send(&channel.address, &greeting);
        if let (Some(peer), Route::Via(relay)) = (peer, route) {
            let hello = dial.hello(Cookie::default());
            self.send_via(relay, peer, &hello);
        }
    }

    fn send_datagram(&mut self, index: usize, tick: Tick, time: MatchTime, cargo: &mut impl Cargo) {
        let now = self.now;
        let beacon = self.beacon(index, time);
        let mut out = std::mem::take(&mut self.writer.datagram);
        let channel = &mut self.channels[index];
        let (peer, route) = (channel.peer(), channel.routing.route);
        let Wire::Open(link) = &mut channel.wire else { return };
        let interval = channel.interval.max((self.writer.pace + 0.7) as u8);

        if route != Route::Direct && now >= channel.routing.next_probe {
            channel.routing.next_probe = now + PROBE_INTERVAL;
            channel.routing.probes.rotate_right(1);
            channel.routing.probes[0] = link.begin(&mut out, now, tick, interval);
            link.seal(&mut out);
            self.socket.send(&channel.address, &out);
        }

        let number = link.begin(&mut out, now, tick, interval);
        let end = if route == Route::Direct { MAX_DATAGRAM } else { MAX_FORWARDED } - SEAL_SIZE;
        if let Standing::Parting { farewell, .. } = channel.standing {
            put(&mut out, &Section::Farewell(farewell));
        } else if let Some(beacon) = beacon {
            channel.next_beacon = now + BEACON_INTERVAL;
            put(&mut out, &beacon);
        }
        if route != Route::Direct {
            channel.forwarded.clear();
        }
        // Others' traffic leaves room for one chunk of this link's own.
        while let Some(section) =
            channel.forwarded.pop_front_if(|section| out.len() + section.len() + CHUNK_ROOM <= end)
        {
            out.extend_from_slice(&section);
        }

        if let Standing::Member(peer) = channel.standing {
            let slack = self.config.rate.duration(f64::from(interval) + 2.0);
            let resend_after = link.round_trip() + 2 * link.jitter() + slack;
            let carrier = Carrier { number, now, resend_after };
            let streams = &mut channel.streams;
            let left = |out: &Vec<u8>| end.saturating_sub(out.len());
            let room = left(&out).saturating_sub(CARGO_ROOM).max(CHUNK_ROOM).min(left(&out));
            streams.fill(Stream::Events, room, carrier, |c| put(&mut out, &Section::Chunk(c)));

            // Messages take what states leave, but get room in every fourth datagram regardless.
            let starving = number.0 % 4 == 0 && !streams.is_settled(Stream::Messages);
            let room = left(&out).saturating_sub(1 + if starving { CHUNK_ROOM } else { 0 });
            let load = &mut self.writer.cargo;
            load.clear();
            cargo.load(peer, number, room, load);
            let room = left(&out).saturating_sub(load.len() + 1);
            streams.fill(Stream::Messages, room, carrier, |c| put(&mut out, &Section::Chunk(c)));
            if !load.is_empty() {
                put(&mut out, &Section::Cargo);
                out.extend_from_slice(load);
            }
        }

        link.seal(&mut out);
        (channel.last_sent, channel.owes_ack) = (Some((now, tick)), false);
        channel.traffic.packets_sent += 1;
        channel.traffic.bytes_sent += out.len() as u64;
        match (route, peer) {
            (Route::Via(relay), Some(peer)) => self.send_via(relay, peer, &out),
            _ => self.socket.send(&channel.address, &out),
        }
        self.writer.datagram = out;
    }

    fn beacon(&self, index: usize, time: MatchTime) -> Option<Section<'static>> {
        let channel = &self.channels[index];
        let due =
            self.now >= channel.next_beacon || channel.confirmed()?.datagrams_sent() < WARM_UP;
        due.then(|| Section::Beacon {
            clock: (time.ticks() * CLOCK_STEPS_PER_TICK) as i64,
            unreachable: (self.member_channels())
                .filter(|(_, channel)| !channel.can_relay(self.now))
                .map(|(peer, _)| peer)
                .collect(),
        })
    }
}
