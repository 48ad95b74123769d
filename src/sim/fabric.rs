//! What happens to a datagram between two sockets: the uplink, routers, the path, the downlink.

use std::collections::BTreeMap;
use std::time::Duration;

use super::router::{Lan, Nat};
use crate::transport::address::Address;
use crate::transport::lag::{Lag, PathState};
use crate::transport::line::state::LineState;
use crate::values::Random;

/// How many datagrams a socket holds unread, as a real one's buffer would.
const BUFFER: usize = 8192;

/// A datagram as it is sent; see [`Network::set_filter`](super::Network::set_filter).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Datagram<'a> {
    /// Its sender's own address, before any router.
    pub from: &'a Address,
    /// Where it is going.
    pub to: &'a Address,
    /// Its bytes.
    pub bytes: &'a [u8],
    /// The virtual time.
    pub time: Duration,
    /// How long it must wait in the queue of its sender's uplink.
    pub queue_delay: Duration,
}

type Filter = Box<dyn FnMut(Datagram<'_>) -> bool + Send>;
/// Datagrams with their senders, by time of arrival and then by order of sending.
type Arrivals = BTreeMap<(Duration, u64), (Address, Vec<u8>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SocketId(u64);

pub(super) struct Port {
    pub(super) address: Address,
    pub(super) uplink: LineState,
    pub(super) downlink: LineState,
    pub(super) lan: Option<Lan>,
    /// Whether its router lets everyone reach it at its own address.
    pub(super) forwarded: bool,
    pub(super) asleep: bool,
    pub(super) offline: bool,
    /// Whether it gets the broadcasts of its LAN.
    pub(super) listens: bool,
    /// What has not reached the downlink's queue yet.
    approaching: Arrivals,
    inbox: Arrivals,
}

pub(super) struct Fabric {
    pub(super) now: Duration,
    random: Random,
    counter: u64,
    /// With the number of sockets so far, it seeds the faults of a new socket's line.
    line_seed: u64,
    sockets: u64,
    pub(super) lag: Lag,
    pub(super) path_lags: BTreeMap<(SocketId, SocketId), Lag>,
    paths: BTreeMap<(SocketId, SocketId), PathState>,
    pub(super) ports: BTreeMap<SocketId, Port>,
    bound: BTreeMap<Address, SocketId>,
    pub(super) nats: Vec<Nat>,
    pub(super) filter: Option<Filter>,
}

impl Fabric {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            now: Duration::ZERO,
            random: Random::seeded(seed),
            counter: 0,
            line_seed: Random::seeded(seed).number(),
            sockets: 0,
            lag: Lag::default(),
            path_lags: BTreeMap::new(),
            paths: BTreeMap::new(),
            ports: BTreeMap::new(),
            bound: BTreeMap::new(),
            nats: Vec::new(),
            filter: None,
        }
    }

    fn number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    pub(super) fn fresh_address(&mut self) -> Address {
        let bytes = [b"sim".as_slice(), &self.number().to_be_bytes()].concat();
        Address::from_bytes(&bytes).unwrap_or_else(|_| Address::none())
    }

    pub(super) fn bind(&mut self, address: Address) -> SocketId {
        let id = SocketId(self.number());
        self.bound.insert(address.clone(), id);
        let [uplink, downlink] = LineState::pair(self.line_seed.wrapping_add(self.sockets));
        self.sockets += 1;
        let port = Port {
            address,
            uplink,
            downlink,
            lan: None,
            forwarded: false,
            asleep: false,
            offline: false,
            listens: false,
            approaching: Default::default(),
            inbox: Default::default(),
        };
        self.ports.insert(id, port);
        id
    }

    /// Makes a socket deaf and mute for good.
    pub(super) fn unplug(&mut self, id: SocketId) {
        self.ports.remove(&id);
        self.bound.retain(|_, bound| *bound != id);
        self.paths.retain(|&(from, to), _| from != id && to != id);
    }

    pub(super) fn rebind(&mut self, id: SocketId) -> Option<Address> {
        let address = self.fresh_address();
        let old = std::mem::replace(&mut self.ports.get_mut(&id)?.address, address.clone());
        self.bound.remove(&old);
        self.bound.insert(address.clone(), id);
        Some(address)
    }

    pub(super) fn inject(&mut self, from: &Address, to: &Address, bytes: &[u8]) {
        if let Some(&receiver) = self.bound.get(to) {
            self.deliver(from, receiver, bytes, Duration::ZERO);
        }
    }

    fn deliver(&mut self, from: &Address, to: SocketId, bytes: &[u8], delay: Duration) {
        let key = (self.now.saturating_add(delay), self.number());
        let open = |port: &&mut Port| {
            !port.asleep && !port.offline && port.inbox.len() + port.approaching.len() < BUFFER
        };
        if let Some(port) = self.ports.get_mut(&to).filter(open) {
            let queue =
                if port.downlink.is_limited() { &mut port.approaching } else { &mut port.inbox };
            queue.insert(key, (from.clone(), bytes.to_vec()));
        }
    }

    /// The socket that a datagram gets to through the routers, and the sender that it sees.
    fn translate(&mut self, sender: SocketId, to: &Address) -> Option<(Address, SocketId)> {
        let Port { ref address, lan, forwarded, .. } = *self.ports.get(&sender)?;
        let mut from = address.clone();
        let now = self.now;
        let named = self.bound.get(to).and_then(|id| Some((*id, self.ports.get(id)?)));
        let named =
            named.filter(|(_, port)| port.lan.is_none() || port.forwarded || port.lan == lan);
        let named = named.map(|(id, port)| (id, port.lan));
        let stays_on_lan = named.is_some_and(|(_, theirs)| theirs == lan);
        if let Some(Lan(index)) = lan
            && !forwarded
            && !stays_on_lan
        {
            let fresh = self.fresh_address();
            from = self.nats[index].outbound(&from, to, now, fresh);
        }
        let mapped = || {
            let mut nats = self.nats.iter().enumerate();
            let inner = nats.find_map(|(index, nat)| {
                let is_from_inside = lan == Some(Lan(index));
                if is_from_inside && !nat.hairpins() {
                    return None;
                }
                nat.inbound(&from, to, now)
            });
            self.bound.get(inner?).copied()
        };
        let receiver = named.map(|(id, _)| id).or_else(mapped)?;
        Some((from, receiver))
    }

    pub(super) fn send(&mut self, sender: SocketId, to: &Address, bytes: &[u8]) {
        let Some(port) = self.ports.get_mut(&sender).filter(|port| !port.offline) else { return };
        let time = self.now;
        let queue_delay = port.uplink.wait(self.now);
        let datagram = Datagram { from: &port.address, to, bytes, time, queue_delay };
        if !self.filter.as_mut().is_none_or(|filter| filter(datagram)) {
            return;
        }
        let Some(queued) = port.uplink.pass(bytes.len(), time, &mut self.random) else { return };
        let Some((from, receiver)) = self.translate(sender, to) else { return };
        let lag = self.path_lags.get(&(sender, receiver)).unwrap_or(&self.lag);
        let delays =
            self.paths.entry((sender, receiver)).or_default().delays(lag, &mut self.random);
        for delay in delays.into_iter().flatten() {
            self.deliver(&from, receiver, bytes, queued + delay);
        }
    }

    /// Sends to every listener behind the sender's router. Sockets behind none share one LAN.
    pub(super) fn broadcast(&mut self, sender: SocketId, bytes: &[u8]) {
        let Some(lan) = self.ports.get(&sender).map(|port| port.lan) else { return };
        let hears =
            |(id, port): &(&SocketId, &Port)| **id != sender && port.listens && port.lan == lan;
        let listeners = self.ports.iter().filter(hears).map(|(_, port)| port.address.clone());
        for to in Vec::from_iter(listeners) {
            self.send(sender, &to, bytes);
        }
    }

    /// A socket's port, once all that has reached its downlink by now is in that queue.
    pub(super) fn port(&mut self, id: SocketId) -> Option<&mut Port> {
        let port = self.ports.get_mut(&id)?;
        while let Some(first) = port.approaching.first_entry().filter(|e| e.key().0 <= self.now) {
            let ((time, number), datagram) = first.remove_entry();
            if let Some(queued) = port.downlink.pass(datagram.1.len(), time, &mut self.random) {
                port.inbox.insert((time.saturating_add(queued), number), datagram);
            }
        }
        Some(port)
    }

    pub(super) fn receive(&mut self, id: SocketId) -> Option<(Address, Vec<u8>)> {
        let now = self.now;
        let first = self.port(id)?.inbox.first_entry().filter(|first| first.key().0 <= now)?;
        Some(first.remove())
    }
}
