//! laminar's ordered streams. This is the only module that knows laminar's header.
//!
//! Of that 16-byte header only the order number crosses the wire. laminar's own acks ride only on
//! reliable packets and it has no resend timer, so the datagram's acks are used instead. Because
//! the header is rebuilt here, a peer cannot reach laminar's fragment code or open new streams.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Instant;

use laminar::{Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

const HEADER: usize = 16;
/// Byte ranges of the header, all big-endian.
const SEQUENCE: std::ops::Range<usize> = 5..7;
const ACK: std::ops::Range<usize> = 7..9;
const ORDER: std::ops::Range<usize> = 13..15;
const ORDERING_KIND: usize = 4;
const STREAM: usize = 15;
/// As many as one header's ack bits cover.
const ACKED_AT_ONCE: u16 = 32;
/// laminar wants an address, but only as a label.
const LABEL: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

/// Catches the header of the packet that laminar sends.
struct HeaderSink {
    config: laminar::Config,
    header: [u8; HEADER],
}

impl ConnectionMessenger<SocketEvent> for HeaderSink {
    fn config(&self) -> &laminar::Config {
        &self.config
    }

    fn send_event(&mut self, _: &SocketAddr, _: SocketEvent) {}

    fn send_packet(&mut self, _: &SocketAddr, packet: &[u8]) {
        if let Some(header) = packet.first_chunk() {
            self.header = *header;
        }
    }
}

pub(in crate::link) struct LaminarOrder {
    connection: VirtualConnection,
    sink: HeaderSink,
    /// laminar wants a time too. Its timers are never run, so one instant serves for good.
    instant: Instant,
    /// The header that incoming chunks are dressed in. It acknowledges nothing.
    incoming: [u8; HEADER],
    packet: Vec<u8>,
}

impl LaminarOrder {
    /// Allocates nearly 2 MB, so it is only made for a peer that is in the match.
    #[cold]
    pub(in crate::link) fn new() -> Self {
        let (config, instant) = (laminar::Config::default(), Instant::now());
        let mut order = Self {
            connection: VirtualConnection::new(LABEL, &config, instant),
            sink: HeaderSink { config, header: [0; HEADER] },
            instant,
            incoming: [0; HEADER],
            packet: Vec::new(),
        };
        // A packet on a spare stream yields a header.
        order.send(u8::MAX);
        order.incoming = order.sink.header;
        order
    }

    /// The order number of the stream's next chunk.
    pub(in crate::link) fn number(&mut self, stream: u8) -> u16 {
        self.send(stream);
        u16::from_be_bytes([self.sink.header[ORDER.start], self.sink.header[ORDER.start + 1]])
    }

    fn send(&mut self, stream: u8) {
        let packet = Packet::reliable_ordered(LABEL, Vec::new(), Some(stream));
        self.connection.process_event(&mut self.sink, packet, self.instant);
        // Resending is ours, so laminar is told that its packets have arrived, and forgets them.
        if self.connection.packets_in_flight() >= ACKED_AT_ONCE {
            let mut ack = self.incoming;
            ack[ACK].copy_from_slice(&self.sink.header[SEQUENCE]);
            ack[ACK.end..ORDER.start].fill(u8::MAX);
            ack[ORDERING_KIND] = 0;
            let _ = self.connection.process_incoming(&ack[..ORDER.start], self.instant);
        }
    }

    /// Hands `deliver` every chunk that this one's arrival puts in order.
    pub(in crate::link) fn arrange(
        &mut self,
        stream: u8,
        number: u16,
        chunk: &[u8],
        mut deliver: impl FnMut(&[u8]),
    ) {
        self.packet.clear();
        self.packet.extend_from_slice(&self.incoming);
        self.packet[ORDER].copy_from_slice(&number.to_be_bytes());
        self.packet[STREAM] = stream;
        self.packet.extend_from_slice(chunk);
        if let Ok(packets) = self.connection.process_incoming(&self.packet, self.instant) {
            packets.into_iter().for_each(|(packet, _)| deliver(packet.payload()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVENTS: u8 = 0;
    const MESSAGES: u8 = 1;

    #[test]
    fn laminars_header_has_the_layout_that_is_read_here() {
        let mut order = LaminarOrder::new();
        let numbers = [EVENTS, MESSAGES, MESSAGES].map(|s| order.number(s));
        assert_eq!(numbers, [0, 0, 1]);
        let header = order.sink.header;
        assert_eq!(header[2..=ORDERING_KIND], [0, 1, 2], "unfragmented, reliable, ordered");
        assert_eq!(header[SEQUENCE], [0, 3]);
        assert_eq!(header[STREAM], MESSAGES);
    }

    #[test]
    fn laminar_keeps_few_packets_however_many_are_numbered() {
        let mut order = LaminarOrder::new();
        for count in 0..70_000_u32 {
            assert_eq!(order.number(EVENTS), count as u16);
            assert!(order.connection.packets_in_flight() < ACKED_AT_ONCE);
        }
    }

    #[test]
    fn chunks_come_out_once_and_in_order() {
        let (mut order, mut out) = (LaminarOrder::new(), Vec::new());
        for number in [2, 1, 2, 0, 0, 3] {
            order.arrange(EVENTS, number, &[number as u8], |chunk| out.push(chunk[0]));
        }
        assert_eq!(out, [0, 1, 2, 3]);
    }
}
