//! laminar's ordered streams. This is the only module that knows laminar's header.
//!
//! laminar only ever receives: the sender numbers its chunks with a counter, and the datagram's acks
//! drive resending. The 16-byte header does not cross the wire but is rebuilt here, so a peer cannot
//! reach laminar's fragment code or open new streams.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::time::Instant;

use laminar::{Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

const HEADER: usize = 16;
/// Where the header has the order number, which is big-endian.
const ORDER: Range<usize> = 13..15;
/// Where the header has the stream id.
const STREAM: usize = 15;
/// laminar wants an address, but only as a label.
const LABEL: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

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

pub(super) struct LaminarOrder {
    connection: VirtualConnection,
    /// laminar wants a time too. Its timers are never run, so one instant serves for good.
    instant: Instant,
    /// The header of a reliable, ordered packet, followed by the latest chunk.
    packet: Vec<u8>,
}

impl LaminarOrder {
    /// Allocates nearly 2 MB.
    pub(super) fn new() -> Self {
        let instant = Instant::now();
        let mut sink = HeaderSink { config: laminar::Config::default(), header: [0; HEADER] };
        let mut connection = VirtualConnection::new(LABEL, &sink.config, instant);
        // laminar's header types are private, so it is made to write one header as a template.
        let template = Packet::reliable_ordered(LABEL, Vec::new(), Some(0));
        connection.process_event(&mut sink, template, instant);
        Self { connection, instant, packet: sink.header.to_vec() }
    }

    /// Hands `deliver` every chunk that this one's arrival puts in order.
    pub(super) fn arrange(
        &mut self,
        stream: u8,
        number: u16,
        chunk: &[u8],
        mut deliver: impl FnMut(&[u8]),
    ) {
        self.packet.truncate(HEADER);
        self.packet[ORDER].copy_from_slice(&number.to_be_bytes());
        self.packet[STREAM] = stream;
        self.packet.extend_from_slice(chunk);
        if let Ok(packets) = self.connection.process_incoming(&self.packet, self.instant) {
            for (packet, _) in packets {
                deliver(packet.payload());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn laminars_header_has_the_layout_that_is_written_here() {
        let mut order = LaminarOrder::new();
        let mut sink = HeaderSink { config: laminar::Config::default(), header: [0; HEADER] };
        for _ in 0..3 {
            let packet = Packet::reliable_ordered(LABEL, Vec::new(), Some(9));
            order.connection.process_event(&mut sink, packet, order.instant);
        }
        assert_eq!(order.packet[2..=4], [0, 1, 2], "unfragmented, reliable, ordered");
        assert_eq!(sink.header[ORDER], [0, 2]);
        assert_eq!(sink.header[STREAM], 9);
    }

    #[test]
    fn chunks_come_out_once_and_in_order() {
        let mut order = LaminarOrder::new();
        let mut out = Vec::new();
        for number in [2, 1, 2, 0, 0, 3] {
            order.arrange(0, number, &[number as u8], |chunk| out.push(chunk[0]));
        }
        assert_eq!(out, [0, 1, 2, 3]);
    }
}
