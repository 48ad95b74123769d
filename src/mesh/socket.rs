//! The transport, with a count of what goes through it.

use std::io;
use std::time::Duration;

use super::routing::Source;
use super::stats::Stats;
use crate::identity::RoomName;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{DropCause, Error};

/// The most datagrams read in one round, so that a flood cannot hold up the game's frame.
const MAX_READS: u32 = 4096;
/// This many consecutive errors mean a broken transport, not reports of departed peers.
const ERROR_RUN: u32 = 256;
/// Half a second of knocks. Fewer failures may be a network that is just coming up.
const SEND_FAILURES: u64 = 5;

pub(super) struct CountedTransport {
    transport: Box<dyn Transport>,
    pub(super) stats: Stats,
    reads: u32,
    errors: u32,
    /// How many sends have failed, other than for a full buffer, and the latest error.
    failed_sends: u64,
    send_error: Option<io::Error>,
}

impl CountedTransport {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            transport,
            stats: Stats::default(),
            reads: 0,
            errors: 0,
            failed_sends: 0,
            send_error: None,
        }
    }

    pub(super) fn transport(&self) -> &dyn Transport {
        &*self.transport
    }

    /// The latest error, if sending fails as a rule. Not every send need have failed, as a transport
    /// that queues datagrams learns of a failure late.
    pub(super) fn lasting_send_error(&self) -> Option<&io::Error> {
        let lasts =
            self.failed_sends >= SEND_FAILURES && 2 * self.failed_sends > self.stats.packets_sent;
        if lasts { self.send_error.as_ref() } else { None }
    }

    /// Starts a round of reading.
    pub(super) fn advance(&mut self, now: Duration) {
        self.reads = 0;
        self.errors = 0;
        self.transport.advance(now);
    }

    pub(super) fn send(&mut self, to: &Address, datagram: &[u8]) {
        self.stats.packets_sent += 1;
        self.stats.bytes_sent += datagram.len() as u64;
        if let Err(error) = self.transport.send(to, datagram) {
            tracing::debug!(%to, %error, "the transport failed to send");
            self.stats.transport_errors += 1;
            if error.kind() != io::ErrorKind::WouldBlock {
                self.failed_sends += 1;
                self.send_error = Some(error);
            }
        }
    }

    pub(super) fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        self.transport.broadcast(room, datagram)
    }

    pub(super) fn listen(&mut self, place: Option<(&RoomName, usize)>) {
        if let Err(error) = self.transport.listen(place) {
            tracing::warn!(%error, "this peer cannot be found by the room code");
            self.stats.transport_errors += 1;
        }
    }

    pub(super) fn note_dropped(&mut self, source: &Source, cause: DropCause) {
        self.stats.packets_dropped += 1;
        tracing::debug!(?source, ?cause, "dropped a datagram");
    }

    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> Result<Option<(Address, usize)>, Error> {
        while self.reads < MAX_READS {
            self.reads += 1;
            match self.transport.receive(buffer) {
                Ok(None) => break,
                Ok(Some((from, length))) => {
                    self.errors = 0;
                    self.stats.packets_received += 1;
                    self.stats.bytes_received += length.min(buffer.len()) as u64;
                    return Ok(Some((from, length)));
                }
                Err(cause) => {
                    self.stats.transport_errors += 1;
                    self.errors += 1;
                    let about_a_peer = cause.kind() == io::ErrorKind::ConnectionReset;
                    if self.errors >= ERROR_RUN && !about_a_peer {
                        return Err(Error::io("the transport keeps failing to receive", cause));
                    }
                }
            }
        }
        Ok(None)
    }
}
