//! Dials, answers, and hands each outgoing datagram to its connection.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use iroh::endpoint::Incoming;
use iroh::{Endpoint, EndpointAddr, EndpointId, TransportAddr};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::connection::PeerConnection;
use super::options::CheckedOptions;
use super::peers::SharedPeers;
use super::{contact, endpoint};
use crate::transport::address::Address;
use crate::values::Error;

/// Connections being opened, in each direction: twice a full match. The two are counted apart so
/// that strangers who call in cannot stop our own dials.
const MAX_OPENING: usize = 32;

/// Datagrams that wait for one dial. The oldest give way, as the session repeats what matters.
const MAX_WAITING: usize = 16;

/// For each of the two steps of stopping: a slow round trip, and short enough not to feel stuck.
const LINGER: Duration = Duration::from_millis(300);

/// QUIC has no signal for an empty datagram buffer, so stopping looks this often.
const FLUSH_POLL: Duration = Duration::from_millis(2);

pub(super) struct Switchboard {
    options: CheckedOptions,
    endpoint: Endpoint,
    address: Address,
    peers: SharedPeers,
    to_game: mpsc::Sender<(Address, Vec<u8>)>,
    /// Has an entry for each task in `dials`.
    waiting: HashMap<EndpointId, VecDeque<Vec<u8>>>,
    dials: JoinSet<(EndpointId, Option<PeerConnection>)>,
    answers: JoinSet<Option<PeerConnection>>,
    listeners: JoinSet<EndpointId>,
}

impl Switchboard {
    pub(super) async fn open(
        options: CheckedOptions,
        peers: SharedPeers,
        to_game: mpsc::Sender<(Address, Vec<u8>)>,
    ) -> Result<Self, Error> {
        let endpoint = endpoint::bind(&options).await?;
        let reachable = endpoint::reachable(&endpoint, &options).await;
        // Fixed from here on, so that every peer knows this one by the same bytes.
        match reachable.and_then(|()| contact::write(&endpoint.addr())) {
            Ok(address) => Ok(Self {
                options,
                endpoint,
                address,
                peers,
                to_game,
                waiting: HashMap::new(),
                dials: JoinSet::new(),
                answers: JoinSet::new(),
                listeners: JoinSet::new(),
            }),
            Err(error) => {
                let _ = timeout(LINGER, endpoint.close()).await;
                Err(error)
            }
        }
    }

    pub(super) fn identity(&self) -> (EndpointId, Address) {
        (self.endpoint.id(), self.address.clone())
    }

    pub(super) async fn run(
        mut self,
        mut from_game: mpsc::Receiver<(EndpointAddr, Vec<u8>)>,
        mut stopping: oneshot::Receiver<()>,
    ) {
        loop {
            tokio::select! {
                Some((to, datagram)) = from_game.recv() => self.send(to, datagram),
                Some(incoming) = self.endpoint.accept() => self.answer(incoming),
                Some(dial) = self.dials.join_next() => self.dialled(dial.ok()),
                Some(answer) = self.answers.join_next() => self.connected(answer.ok().flatten()),
                Some(ended) = self.listeners.join_next() => {
                    if let Ok(id) = ended {
                        self.peers.lock().prune(id);
                    }
                }
                _ = &mut stopping => break,
            }
        }
        while let Ok((to, datagram)) = from_game.try_recv() {
            self.send(to, datagram);
        }
        // Closing throws away whatever QUIC has not sent yet.
        let _ = timeout(LINGER, self.flush()).await;
        let _ = timeout(LINGER, self.endpoint.close()).await;
        self.peers.lock().clear();
    }

    async fn flush(&mut self) {
        while self.waiting.values().any(|queue| !queue.is_empty())
            || !self.peers.lock().is_flushed()
        {
            tokio::select! {
                Some(dial) = self.dials.join_next() => self.dialled(dial.ok()),
                Some(answer) = self.answers.join_next() => self.connected(answer.ok().flatten()),
                () = sleep(FLUSH_POLL) => {}
            }
        }
    }

    fn send(&mut self, to: EndpointAddr, datagram: Vec<u8>) {
        let id = to.id;
        if let Some(connection) = self.peers.lock().sender(id) {
            return connection.send(datagram);
        }
        if !self.waiting.contains_key(&id) && self.waiting.len() < MAX_OPENING {
            self.dial(to);
        }
        if let Some(queue) = self.waiting.get_mut(&id) {
            if queue.len() == MAX_WAITING {
                queue.pop_front();
            }
            queue.push_back(datagram);
        }
    }

    fn dial(&mut self, mut to: EndpointAddr) {
        // iroh connects to any relay that an address names, which would show it this machine's.
        let relays = self.options.relays();
        to.addrs.retain(|hint| match hint {
            TransportAddr::Relay(url) => relays.contains(url),
            _ => !self.options.relay_only,
        });
        let id = to.id;
        let dial = PeerConnection::dial(self.endpoint.clone(), to, self.address.clone());
        self.dials.spawn(async move { (id, dial.await) });
        self.waiting.insert(id, VecDeque::new());
    }

    fn answer(&mut self, incoming: Incoming) {
        if self.answers.len() < MAX_OPENING {
            self.answers.spawn(PeerConnection::accept(incoming, self.address.clone()));
        } else {
            // Unlike a refusal, silence makes an honest caller repeat itself until there is room.
            incoming.ignore();
        }
    }

    fn dialled(&mut self, outcome: Option<(EndpointId, Option<PeerConnection>)>) {
        if let Some((id, connection)) = outcome {
            self.connected(connection);
            self.waiting.remove(&id);
        }
    }

    fn connected(&mut self, connection: Option<PeerConnection>) {
        let Some(connection) = connection else { return };
        // The peer's dial may beat ours, or be the only one that gets through.
        if let Some(queue) = self.waiting.get_mut(&connection.id()) {
            queue.drain(..).for_each(|datagram| connection.send(datagram));
        }
        self.listeners.spawn(connection.clone().listen(self.to_game.clone()));
        self.peers.lock().add(self.endpoint.id(), connection);
    }
}
