//! What the network's side leaves for the game's: the status, and the datagrams that have come.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use matchbox_socket::Packet;

use super::contact::Name;

/// Datagrams that wait in each direction: about a second of a full match, and 1 MB at most.
pub(super) const QUEUE: usize = 1024;

/// What a [`WebRtc`](crate::WebRtc) is waiting for, or why it is stuck. It displays as a phrase for
/// the player.
///
/// "The peer" is the one whose address was given to [`WebRtc::join`](crate::WebRtc::join). A host has
/// none, and a joiner's status stops following it once they have been connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WebRtcStatus {
    /// The signalling server has not answered yet.
    ReachingServer,
    /// The transport is in the room, and the peer has not greeted it yet.
    FindingPeer,
    /// The peer is in the room, and the two are looking for a path.
    Connecting,
    /// The transport is in the room, where others can join it, and has reached the peer.
    Ready,
    /// The server has gone since it first answered. Open connections go on, but nobody can join
    /// until it is back. The transport keeps trying.
    ServerLost,
    /// The server refused, or did not answer in 8 s. This is final, and
    /// [`Session::receive`](crate::Session::receive) fails with the cause.
    ServerUnreachable,
    /// The peer has left the room, or has not greeted in 3 s. The invite is probably an old one.
    PeerAbsent,
    /// The peer is in the room, but no path has been found in 6 s. One of the two probably needs a
    /// STUN or TURN server. The transport keeps trying.
    NoPath,
}

impl fmt::Display for WebRtcStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReachingServer => "reaching the signalling server",
            Self::FindingPeer => "looking for the player who sent the invite",
            Self::Connecting => "connecting to the player who sent the invite",
            Self::Ready => "ready",
            Self::ServerLost => "the signalling server is down, so nobody can join for now",
            Self::ServerUnreachable => "the signalling server cannot be reached",
            Self::PeerAbsent => "the player who sent the invite is no longer there",
            Self::NoPath => "there is no network path to the player who sent the invite",
        })
    }
}

/// Tells the status of a [`WebRtc`](crate::WebRtc) that a session has taken, from any thread.
#[derive(Clone)]
pub struct WebRtcMonitor(Arc<Mutex<Shared>>);

struct Shared {
    status: WebRtcStatus,
    /// Why the server is unreachable.
    failure: Option<String>,
    inbox: VecDeque<(Name, Packet)>,
}

impl WebRtcMonitor {
    /// The status now, or the last one if the transport has been dropped.
    pub fn status(&self) -> WebRtcStatus {
        self.lock().status
    }

    pub(super) fn new() -> Self {
        let status = WebRtcStatus::ReachingServer;
        Self(Arc::new(Mutex::new(Shared { status, failure: None, inbox: VecDeque::new() })))
    }

    pub(super) fn set(&self, status: WebRtcStatus) {
        if std::mem::replace(&mut self.lock().status, status) != status {
            tracing::info!(?status, "the WebRTC status has changed");
        }
    }

    pub(super) fn fail(&self, cause: String) {
        self.lock().failure = Some(cause);
        self.set(WebRtcStatus::ServerUnreachable);
    }

    /// When the queue is full the oldest goes, as a game that wakes up wants the newest states.
    pub(super) fn deliver(&self, from: Name, datagram: Packet) {
        let inbox = &mut self.lock().inbox;
        if inbox.len() == QUEUE {
            inbox.pop_front();
        }
        inbox.push_back((from, datagram));
    }

    /// Fails with the reason why the server is unreachable.
    pub(super) fn next_datagram(&self) -> Result<Option<(Name, Packet)>, String> {
        let mut shared = self.lock();
        shared.failure.clone().map_or_else(|| Ok(shared.inbox.pop_front()), Err)
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for WebRtcMonitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WebRtcMonitor").field(&self.status()).finish()
    }
}
