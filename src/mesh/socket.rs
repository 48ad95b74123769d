//! The transport, with a count of what goes through it.

use super::routing::Source;
use super::stats::Stats;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{DropCause, Error, Nanos};

/// The most datagrams read in one round, so that a flood cannot hold up the game's frame.
const MAX_READS: u32 = 4096;
/// This many errors running mean a broken transport, not reports of departed peers.
const ERROR_RUN: u32 = 256;

pub(super) struct CountedTransport {
    transport: Box<dyn Transport>,
    pub(super) stats: Stats,
    reads: u32,
    errors: u32,
}

impl CountedTransport {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport, stats: Stats::default(), reads: 0, errors: 0 }
    }

    /// Starts a round of reading.
    #[inline]
    pub(super) fn advance(&mut self, now: Nanos) {
        (self.reads, self.errors) = (0, 0);
        self.transport.advance(now.into());
    }

    #[inline]
    pub(super) fn send(&mut self, to: &Address, datagram: &[u8]) {
        self.stats.packets_sent += 1;
        self.stats.bytes_sent += datagram.len() as u64;
        if let Err(error) = self.transport.send(to, datagram) {
            tracing::debug!(%to, %error, "the transport failed to send");
            self.stats.transport_errors += 1;
        }
    }

    #[cold]
    pub(super) fn note_dropped(&mut self, source: &Source, cause: DropCause) {
        self.stats.packets_dropped += 1;
        tracing::debug!(?source, ?cause, "dropped a datagram");
    }

    #[inline]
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
                    let about_a_peer = cause.kind() == std::io::ErrorKind::ConnectionReset;
                    if self.errors >= ERROR_RUN && !about_a_peer {
                        return Err(Error::io("the transport keeps failing to receive", cause));
                    }
                }
            }
        }
        Ok(None)
    }
}
