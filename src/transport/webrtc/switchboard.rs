//! The task that learns who is in the room, and passes datagrams between the game and the peers.

use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::channel::mpsc::{self, Receiver, Sender};
use futures::future::{Either, select};
use futures::{FutureExt, StreamExt};
use futures_timer::Delay;
use matchbox_socket::{Packet, RtcIceServerConfig};

use super::contact::Name;
use super::monitor::{WebRtcMonitor, WebRtcStatus};
use super::peer::{Peer, PeerEvent, Role};
use super::server::{self, ClientId, ServerEvent};
use super::signal::Signal;

/// Four times a full match, which leaves room for joiners and for peers that have just gone.
const MAX_PEERS: usize = 64;
/// Signals that wait for the server: enough for a handshake with every peer at once.
const SIGNALS: usize = 1024;
/// Events that wait for the switchboard, and so the most that it handles between datagrams.
const EVENTS: usize = 16;
/// Time is counted in these steps, so a page that was frozen finds that none has passed.
const TICK: Duration = Duration::from_millis(250);
/// A server announces a newcomer just before it can be reached, so a first greeting may be lost.
const GREETINGS: u8 = 4;
// Together under a session's default timeout, so the status has the reason when a join fails.
const ABSENT_AFTER: Duration = Duration::from_secs(3);
const NO_PATH_AFTER: Duration = Duration::from_secs(6);
/// How long connections outlive the transport, so that its last datagrams leave.
const LINGER: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
enum Server {
    Awaited,
    EnteredAt(Duration),
    Lost,
}

pub(super) struct Switchboard {
    name: Name,
    /// The peer that the game is joining, until it has been reached.
    inviter: Option<Name>,
    ice: RtcIceServerConfig,
    monitor: WebRtcMonitor,
    server: Server,
    signals: Sender<(ClientId, Signal)>,
    /// Newcomers that have not told their names, and how often each has been greeted.
    strangers: VecDeque<(ClientId, u8)>,
    peers: BTreeMap<Name, Peer>,
    now: Duration,
}

impl Switchboard {
    /// Runs until the game drops its end of `outgoing`, or the server proves unreachable.
    pub(super) async fn run(
        url: String,
        name: Name,
        inviter: Option<Name>,
        ice: RtcIceServerConfig,
        monitor: WebRtcMonitor,
        mut outgoing: Receiver<(Name, Packet)>,
    ) {
        let (signals, to_server) = mpsc::channel(SIGNALS);
        let (from_server, mut events) = mpsc::channel(EVENTS);
        let server = Server::Awaited;
        let now = Duration::ZERO;
        let strangers = Default::default();
        let peers = Default::default();
        let mut board =
            Self { name, inviter, ice, monitor, server, signals, strangers, peers, now };
        let mut tick = Delay::new(TICK);
        let serve = poll_fn(|context| {
            while tick.poll_unpin(context).is_ready() {
                tick = Delay::new(TICK);
                board.tick();
            }
            board.poll(context, &mut events, &mut outgoing)
        });
        let failure = match select(serve, pin!(server::stay(url, to_server, from_server))).await {
            Either::Left(_) => None,
            Either::Right((cause, _)) => Some(cause),
        };
        match failure {
            Some(cause) => board.monitor.fail(cause),
            None => board.linger().await,
        }
    }

    /// Is ready when the game has gone.
    fn poll(
        &mut self,
        context: &mut Context<'_>,
        events: &mut Receiver<ServerEvent>,
        outgoing: &mut Receiver<(Name, Packet)>,
    ) -> Poll<()> {
        while let Poll::Ready(Some(event)) = events.poll_next_unpin(context) {
            self.handle(event);
        }
        while let Poll::Ready(next) = outgoing.poll_next_unpin(context) {
            let Some((to, datagram)) = next else { return Poll::Ready(()) };
            if let Some(peer) = self.peers.get_mut(&to) {
                peer.send(datagram);
            }
        }
        self.poll_peers(context);
        self.inviter.take_if(|name| self.peers.get(name).is_some_and(Peer::is_connected));
        self.monitor.set(self.status());
        Poll::Pending
    }

    fn poll_peers(&mut self, context: &mut Context<'_>) {
        for (&name, peer) in &mut self.peers {
            while let Some(event) = peer.poll(context, self.now) {
                match event {
                    PeerEvent::Signal(to, signal) => drop(self.signals.try_send((to, signal))),
                    PeerEvent::Datagram(datagram) => self.monitor.deliver(name, datagram),
                }
            }
        }
    }

    async fn linger(mut self) {
        if self.peers.is_empty() {
            return;
        }
        // matchbox panics at the end of a handshake that the other side closes. So these are kept,
        // unpolled, while the server tells their peers to let go.
        let (connected, _handshakes): (BTreeMap<_, _>, _) =
            mem::take(&mut self.peers).into_iter().partition(|(_, peer)| peer.is_connected());
        self.peers = connected;
        let mut over = Delay::new(LINGER);
        let flush = poll_fn(|context| {
            self.poll_peers(context);
            over.poll_unpin(context)
        });
        flush.await;
    }

    fn tick(&mut self) {
        self.now += TICK;
        self.peers.retain(|_, peer| peer.maintain(&self.ice, self.now));
        self.strangers.retain_mut(|(id, greeted)| {
            let _ = self.signals.try_send((*id, Signal::Hello(self.name)));
            *greeted += 1;
            *greeted < GREETINGS
        });
    }

    fn handle(&mut self, event: ServerEvent) {
        match event {
            ServerEvent::Entered => self.server = Server::EnteredAt(self.now),
            ServerEvent::Lost => {
                self.server = Server::Lost;
                self.strangers.clear();
                self.peers.values_mut().for_each(Peer::leave);
            }
            ServerEvent::Arrived(id) => {
                let _ = self.signals.try_send((id, Signal::Hello(self.name)));
                self.strangers.truncate(MAX_PEERS - 1);
                self.strangers.push_front((id, 1));
            }
            ServerEvent::Left(id) => {
                self.strangers.retain(|&(stranger, _)| stranger != id);
                self.peers.values_mut().filter(|peer| peer.id() == Some(id)).for_each(Peer::leave);
            }
            ServerEvent::Signal(id, Signal::Hello(name)) => {
                let _ = self.signals.try_send((id, Signal::Welcome(self.name)));
                self.meet(id, name);
            }
            ServerEvent::Signal(id, Signal::Welcome(name)) => self.meet(id, name),
            ServerEvent::Signal(id, Signal::Handshake(attempt, step)) => {
                if let Some(peer) = self.peers.values_mut().find(|peer| peer.id() == Some(id)) {
                    peer.take(attempt, &step, &self.ice, self.now);
                }
            }
            ServerEvent::Signal(_, Signal::Ping) => {}
        }
    }

    fn meet(&mut self, id: ClientId, name: Name) {
        self.strangers.retain(|&(stranger, _)| stranger != id);
        let has_room = self.peers.len() < MAX_PEERS || self.peers.contains_key(&name);
        let has_a_name = self.peers.values().any(|peer| peer.id() == Some(id));
        if has_room && !has_a_name && name != self.name {
            let role = if self.name < name { Role::Offerer } else { Role::Answerer };
            let peer = self.peers.entry(name).or_insert_with(|| Peer::new(role));
            peer.enter(id, self.now);
            peer.maintain(&self.ice, self.now);
        }
    }

    fn status(&self) -> WebRtcStatus {
        let (entered, inviter) = match (self.server, self.inviter) {
            (Server::Awaited, _) => return WebRtcStatus::ReachingServer,
            (Server::Lost, _) => return WebRtcStatus::ServerLost,
            (Server::EnteredAt(_), None) => return WebRtcStatus::Ready,
            (Server::EnteredAt(entered), Some(inviter)) => (entered, inviter),
        };
        match self.peers.get(&inviter).and_then(Peer::present_since) {
            Some(since) if self.now - since < NO_PATH_AFTER => WebRtcStatus::Connecting,
            Some(_) => WebRtcStatus::NoPath,
            None if self.now - entered < ABSENT_AFTER => WebRtcStatus::FindingPeer,
            None => WebRtcStatus::PeerAbsent,
        }
    }
}
