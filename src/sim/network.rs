//! An in-memory network that runs in virtual time.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::transport::Transport;
use crate::transport::address::Address;
use crate::transport::lag::{Lag, PathState};
use crate::values::{Error, Random};

/// How many datagrams a socket holds unread, as a real one's buffer would.
const BUFFER: usize = 8192;

/// A datagram as it is sent; see [`Network::set_filter`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Datagram<'a> {
    /// Its sender.
    pub from: &'a Address,
    /// Where it is going.
    pub to: &'a Address,
    /// Its bytes.
    pub bytes: &'a [u8],
    /// The virtual time.
    pub time: Duration,
}

type Filter = Box<dyn FnMut(Datagram<'_>) -> bool + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SocketId(u64);

struct Port {
    address: Address,
    /// By time of arrival, then by order of sending.
    inbox: BTreeMap<(Duration, u64), (Address, Vec<u8>)>,
}

struct NetworkState {
    now: Duration,
    random: Random,
    counter: u64,
    lag: Lag,
    path_lags: BTreeMap<(SocketId, SocketId), Lag>,
    paths: BTreeMap<(SocketId, SocketId), PathState>,
    ports: BTreeMap<SocketId, Port>,
    bound: BTreeMap<Address, SocketId>,
    filter: Option<Filter>,
}

impl NetworkState {
    fn number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    fn fresh_address(&mut self) -> Address {
        let bytes = [b"sim".as_slice(), &self.number().to_be_bytes()].concat();
        Address::from_bytes(&bytes).unwrap_or_else(|_| Address::none())
    }

    fn deliver(&mut self, from: &Address, to: SocketId, bytes: &[u8], delay: Duration) {
        let key = (self.now.saturating_add(delay), self.number());
        if let Some(port) = self.ports.get_mut(&to).filter(|port| port.inbox.len() < BUFFER) {
            port.inbox.insert(key, (from.clone(), bytes.to_vec()));
        }
    }

    fn send(&mut self, sender: SocketId, to: &Address, bytes: &[u8]) {
        let Some(from) = self.ports.get(&sender).map(|port| port.address.clone()) else { return };
        let datagram = Datagram { from: &from, to, bytes, time: self.now };
        let passes = self.filter.as_mut().is_none_or(|filter| filter(datagram));
        let Some(&receiver) = self.bound.get(to).filter(|_| passes) else { return };
        let lag = self.path_lags.get(&(sender, receiver)).unwrap_or(&self.lag);
        let delays =
            self.paths.entry((sender, receiver)).or_default().delays(lag, &mut self.random);
        delays.into_iter().flatten().for_each(|delay| self.deliver(&from, receiver, bytes, delay));
    }
}

/// A network in memory. The same seed and the same calls lose and delay the same datagrams.
///
/// [`Sim`](super::Sim) drives one for you. Clones are handles to the same network.
#[derive(Clone)]
pub struct Network(Arc<Mutex<NetworkState>>);

/// A [`Transport`] on a [`Network`].
#[derive(Debug)]
pub struct Socket {
    network: Network,
    pub(super) id: SocketId,
}

impl Network {
    /// An empty network with no lag, at time zero.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(NetworkState {
            now: Duration::ZERO,
            random: Random::seeded(seed),
            counter: 0,
            lag: Lag::default(),
            path_lags: BTreeMap::new(),
            paths: BTreeMap::new(),
            ports: BTreeMap::new(),
            bound: BTreeMap::new(),
            filter: None,
        })))
    }

    fn state(&self) -> MutexGuard<'_, NetworkState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A socket with a new address.
    pub fn socket(&self) -> Socket {
        let address = self.state().fresh_address();
        self.socket_at(address)
    }

    pub(super) fn socket_at(&self, address: Address) -> Socket {
        let mut state = self.state();
        let id = SocketId(state.number());
        state.bound.insert(address.clone(), id);
        state.ports.insert(id, Port { address, inbox: BTreeMap::new() });
        Socket { network: self.clone(), id }
    }

    /// Makes a socket deaf and mute for good.
    pub(super) fn unplug(&self, id: SocketId) {
        let mut state = self.state();
        state.ports.remove(&id);
        state.bound.retain(|_, bound| *bound != id);
        state.paths.retain(|&(from, to), _| from != id && to != id);
    }

    pub(super) fn rebind(&self, id: SocketId) -> Option<Address> {
        let mut state = self.state();
        let address = state.fresh_address();
        let old = std::mem::replace(&mut state.ports.get_mut(&id)?.address, address.clone());
        state.bound.remove(&old);
        state.bound.insert(address.clone(), id);
        Some(address)
    }

    pub(super) fn set_path(
        &self,
        from: SocketId,
        to: SocketId,
        lag: Option<Lag>,
    ) -> Result<(), Error> {
        match lag {
            Some(lag) => self.state().path_lags.insert((from, to), lag.validate()?),
            None => self.state().path_lags.remove(&(from, to)),
        };
        Ok(())
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.state().now
    }

    /// Moves the virtual time on to `time`. It never goes back.
    pub fn advance_to(&self, time: Duration) {
        let mut state = self.state();
        state.now = state.now.max(time);
    }

    /// Sets the lag of each direction of every path.
    pub fn set_lag(&self, lag: Lag) -> Result<(), Error> {
        self.state().lag = lag.validate()?;
        Ok(())
    }

    /// Shows `filter` every datagram that is sent, and loses those for which it returns false.
    /// It must not call the network.
    pub fn set_filter(&self, filter: impl FnMut(Datagram<'_>) -> bool + Send + 'static) {
        self.state().filter = Some(Box::new(filter));
    }

    /// Puts a datagram straight into a socket, as if it came from `from`.
    pub fn inject(&self, from: &Address, to: &Address, bytes: &[u8]) {
        let mut state = self.state();
        if let Some(&receiver) = state.bound.get(to) {
            state.deliver(from, receiver, bytes, Duration::ZERO);
        }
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
            .state()
            .ports
            .get(&self.id)
            .map_or_else(Address::none, |port| port.address.clone())
    }
}

impl Transport for Socket {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        self.network.state().send(self.id, to, datagram);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        let mut state = self.network.state();
        let now = state.now;
        let first = state.ports.get_mut(&self.id).and_then(|port| port.inbox.first_entry());
        Ok(first.filter(|first| first.key().0 <= now).map(|first| {
            let (from, bytes) = first.remove();
            let length = bytes.len().min(buffer.len());
            buffer[..length].copy_from_slice(&bytes[..length]);
            (from, length)
        }))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.network.unplug(self.id);
    }
}
