//! An in-memory network that runs in virtual time.

use std::fmt;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::fabric::{Datagram, Fabric, SocketId};
use crate::identity::RoomName;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::transport::lag::Lag;
use crate::values::Error;

/// A network in memory. The same seed and the same calls lose and delay the same datagrams.
///
/// [`Sim`](super::Sim) drives one for you. Clones are handles to the same network.
#[derive(Clone)]
pub struct Network(Arc<Mutex<Fabric>>);

/// A [`Transport`] on a [`Network`]. Like UDP, it finds room codes and public matches on its own LAN
/// only. All sockets that are behind no [router](super::Sim::set_lan) share one.
#[derive(Debug)]
pub struct Socket {
    network: Network,
    pub(super) id: SocketId,
}

impl Network {
    /// An empty network with no lag, at time zero.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Fabric::new(seed))))
    }

    pub(super) fn fabric(&self) -> MutexGuard<'_, Fabric> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A socket with a new address.
    pub fn socket(&self) -> Socket {
        let address = self.fabric().fresh_address();
        self.socket_at(address)
    }

    pub(super) fn socket_at(&self, address: Address) -> Socket {
        Socket { network: self.clone(), id: self.fabric().bind(address) }
    }

    pub(super) fn set_path(
        &self,
        from: SocketId,
        to: SocketId,
        lag: Option<Lag>,
    ) -> Result<(), Error> {
        match lag {
            Some(lag) => self.fabric().path_lags.insert((from, to), lag.validate()?),
            None => self.fabric().path_lags.remove(&(from, to)),
        };
        Ok(())
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.fabric().now
    }

    /// Moves the virtual time on to `time`. It never goes back.
    pub fn advance_to(&self, time: Duration) {
        let mut fabric = self.fabric();
        fabric.now = fabric.now.max(time);
    }

    /// Sets the lag of each direction of every path.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a share of the lag is outside 0 to 1, or one of its delays is 60 s or
    /// more.
    pub fn set_lag(&self, lag: Lag) -> Result<(), Error> {
        self.fabric().lag = lag.validate()?;
        Ok(())
    }

    /// Shows `filter` every datagram that is sent, and loses those for which it returns false.
    /// It must not call the network.
    pub fn set_filter(&self, filter: impl FnMut(Datagram<'_>) -> bool + Send + 'static) {
        self.fabric().filter = Some(Box::new(filter));
    }

    /// Puts a datagram straight into a socket, as if it came from `from`.
    pub fn inject(&self, from: &Address, to: &Address, bytes: &[u8]) {
        self.fabric().inject(from, to, bytes);
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}

impl Socket {
    /// The socket's address.
    pub fn address(&self) -> Address {
        self.network
            .fabric()
            .ports
            .get(&self.id)
            .map_or_else(Address::none, |port| port.address.clone())
    }
}

impl Transport for Socket {
    fn own_address(&self) -> io::Result<Address> {
        Ok(self.address())
    }

    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        self.network.fabric().send(self.id, to, datagram);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        Ok(self.network.fabric().receive(self.id).map(|(from, bytes)| {
            let length = bytes.len().min(buffer.len());
            buffer[..length].copy_from_slice(&bytes[..length]);
            (from, length)
        }))
    }

    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        if let Some(port) = self.network.fabric().ports.get_mut(&self.id) {
            port.listens = room.is_some();
        }
        Ok(())
    }

    fn broadcast(&mut self, _: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        self.network.fabric().broadcast(self.id, datagram);
        Ok(())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.network.fabric().unplug(self.id);
    }
}
