//! A peer's place on the simulated network, which keeps the network's work out of the timings.
//!
//! A library only copies bytes out of one buffer and into another. The harness moves them to and
//! from the network while the stopwatch stands still.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jostle::sim::{Network, Socket};
use jostle::{Address, Transport};

/// Larger than any datagram of either library.
pub const BUFFER: usize = 4096;

#[derive(Default)]
struct Tray {
    bytes: Vec<u8>,
    datagrams: VecDeque<(Address, Range<usize>)>,
}

impl Tray {
    fn push(&mut self, address: Address, datagram: &[u8]) {
        if self.datagrams.is_empty() {
            self.bytes.clear();
        }
        let start = self.bytes.len();
        self.bytes.extend_from_slice(datagram);
        self.datagrams.push_back((address, start..self.bytes.len()));
    }

    fn pop(&mut self) -> Option<(Address, &[u8])> {
        self.datagrams.pop_front().map(|(address, range)| (address, &self.bytes[range]))
    }
}

#[derive(Default)]
struct Trays {
    incoming: Tray,
    outgoing: Tray,
}

/// The library's end of a [`Port`].
#[derive(Clone, Default)]
pub struct Plug(Arc<Mutex<Trays>>);

impl Plug {
    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Plug {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        self.trays().outgoing.push(to.clone(), datagram);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        Ok(self.trays().incoming.pop().map(|(from, datagram)| {
            buffer[..datagram.len()].copy_from_slice(datagram);
            (from, datagram.len())
        }))
    }
}

/// The harness's end.
pub struct Port {
    socket: Socket,
    pub plug: Plug,
    pub packets_sent: u64,
    /// Payload, without the headers of UDP and IP.
    pub bytes_sent: u64,
}

impl Port {
    pub fn new(network: &Network) -> Self {
        Self { socket: network.socket(), plug: Plug::default(), packets_sent: 0, bytes_sent: 0 }
    }

    pub fn address(&self) -> Address {
        self.socket.address()
    }

    /// Hands the library what has arrived.
    pub fn deliver(&mut self) -> io::Result<()> {
        let mut buffer = [0; BUFFER];
        while let Some((from, length)) = self.socket.receive(&mut buffer)? {
            self.plug.trays().incoming.push(from, &buffer[..length]);
        }
        Ok(())
    }

    /// Hands the network what the library has sent.
    pub fn collect(&mut self) -> io::Result<()> {
        let mut trays = self.plug.trays();
        while let Some((to, datagram)) = trays.outgoing.pop() {
            self.packets_sent += 1;
            self.bytes_sent += datagram.len() as u64;
            self.socket.send(&to, datagram)?;
        }
        Ok(())
    }
}
