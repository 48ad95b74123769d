//! Another transport of the room: whether it is there, and when to connect to it or let it go.

use std::task::{Context, Poll};
use std::time::Duration;

use matchbox_socket::{Packet, RtcIceServerConfig};

use super::connection::{Connection, ConnectionEvent};
use super::server::ClientId;
use super::signal::{Attempt, Signal, Step};

/// A browser sends its description only when every ICE server has answered or timed out, and each of
/// the pair may take 40 s over that.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(90);
/// Handshakes in a row that may fail. A browser can make only so many connections.
const MAX_FAILURES: u8 = 3;
/// The longest timeout that a session can have.
const SILENCE: Duration = Duration::from_secs(60);

/// Of each pair, the one with the lower name makes the offers, so that two never cross.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Offerer,
    Answerer,
}

pub(super) enum PeerEvent {
    /// It is for the server to pass on.
    Signal(ClientId, Signal),
    Datagram(Packet),
}

pub(super) struct Peer {
    role: Role,
    /// Its id while both are in the room, and when that began.
    presence: Option<(ClientId, Duration)>,
    connection: Option<Connection>,
    attempt: Attempt,
    /// Handshakes since a connection last opened, or the peer last entered.
    tries: u8,
    /// When a handshake last began or a datagram last came.
    active: Duration,
}

impl Peer {
    /// A peer in which this transport has that role.
    pub(super) fn new(role: Role) -> Self {
        let attempt = Attempt::default();
        let active = Duration::ZERO;
        Self { role, presence: None, connection: None, attempt, tries: 0, active }
    }

    pub(super) fn id(&self) -> Option<ClientId> {
        self.presence.map(|(id, _)| id)
    }

    pub(super) fn present_since(&self) -> Option<Duration> {
        self.presence.map(|(_, since)| since)
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connection.as_ref().is_some_and(Connection::is_open)
    }

    /// The first to claim a name keeps it while it stays, so that no other can cut its connection.
    pub(super) fn enter(&mut self, id: ClientId, now: Duration) {
        if self.presence.is_none() {
            self.presence = Some((id, now));
            self.tries = 0;
        }
    }

    /// An open connection needs no server, so it stays.
    pub(super) fn leave(&mut self) {
        self.presence = None;
        self.connection.take_if(|connection| !connection.is_open());
    }

    /// Starts or gives up a handshake if one is due. Returns whether the peer is worth keeping.
    pub(super) fn maintain(&mut self, ice: &RtcIceServerConfig, now: Duration) -> bool {
        let quiet = now - self.active;
        if self.presence.is_none() {
            return self.is_connected() && quiet <= SILENCE;
        }
        self.connection.take_if(|connection| !connection.is_open() && quiet > HANDSHAKE_TIMEOUT);
        if self.role == Role::Offerer && self.connection.is_none() && self.tries < MAX_FAILURES {
            self.begin(self.attempt.next(), Connection::new(ice, None), now);
        }
        true
    }

    pub(super) fn take(
        &mut self,
        attempt: Attempt,
        step: &Step,
        ice: &RtcIceServerConfig,
        now: Duration,
    ) {
        match (step, &mut self.connection) {
            _ if !step.is_valid() => tracing::debug!("dropped a bad step of a WebRTC handshake"),
            (Step::Offer(offer), _) if self.role == Role::Answerer && self.tries < MAX_FAILURES => {
                self.begin(attempt, Connection::new(ice, Some(offer)), now);
            }
            (_, Some(connection)) if attempt == self.attempt => connection.take(step),
            _ => {}
        }
    }

    fn begin(&mut self, attempt: Attempt, connection: Option<Connection>, now: Duration) {
        self.attempt = attempt;
        self.connection = connection;
        self.active = now;
        self.tries += 1;
    }

    pub(super) fn send(&mut self, datagram: Packet) {
        if let Some(connection) = &mut self.connection {
            connection.send(datagram);
        }
    }

    pub(super) fn poll(&mut self, context: &mut Context<'_>, now: Duration) -> Option<PeerEvent> {
        while let Poll::Ready(event) = self.connection.as_mut()?.poll(context) {
            match event {
                ConnectionEvent::Signal(step) => {
                    if let Some(id) = self.id() {
                        return Some(PeerEvent::Signal(id, Signal::Handshake(self.attempt, step)));
                    }
                }
                ConnectionEvent::Datagram(datagram) => {
                    self.active = now;
                    return Some(PeerEvent::Datagram(datagram));
                }
                ConnectionEvent::Opened => self.tries = 0,
                ConnectionEvent::Closed => self.connection = None,
            }
        }
        None
    }
}
