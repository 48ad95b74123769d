//! What the transport is waiting for.

use std::fmt;

/// What a [`WebRtc`](crate::WebRtc) is waiting for, or why it is stuck. It displays as a phrase for
/// the player.
///
/// "The peer" is the one whose invite was given to [`WebRtc::join`](crate::WebRtc::join), or for a
/// room code anyone in that room. A host has none, and a joiner's status stops following it once they have been connected.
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
    /// The peer has left the room, or has not greeted in 3 s. The code or invite is probably an old one.
    PeerAbsent,
    /// The peer is in the room, but no path has been found in 6 s. One of the two probably needs a
    /// STUN or TURN server. The transport keeps trying.
    NoPath,
}

impl fmt::Display for WebRtcStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReachingServer => "reaching the signalling server",
            Self::FindingPeer => "looking for the other players",
            Self::Connecting => "connecting to the other players",
            Self::Ready => "ready",
            Self::ServerLost => "the signalling server is down, so nobody can join for now",
            Self::ServerUnreachable => "the signalling server cannot be reached",
            Self::PeerAbsent => "nobody is there any more",
            Self::NoPath => "there is no network path to the other players",
        })
    }
}
