//! What a session has measured.

use std::time::Duration;

use crate::values::PeerId;

/// Totals for a whole session.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Datagrams handed to the transport.
    pub packets_sent: u64,
    /// Their size in bytes, without the transport's own headers.
    pub bytes_sent: u64,
    /// Datagrams taken from the transport, junk included.
    pub packets_received: u64,
    /// Their size in bytes.
    pub bytes_received: u64,
    /// Datagrams that were ignored: junk, damaged, forged, repeated, or for a link that has ended.
    /// Each is also a `tracing` event that gives the cause.
    pub packets_dropped: u64,
    /// Errors that the transport reported while sending or receiving.
    pub transport_errors: u64,
    /// Other peers' shots that failed the checks on rate of fire, speed or origin.
    pub shots_rejected: u64,
    /// Ticks that were skipped because the game stalled or did not run them.
    pub ticks_skipped: u64,
    /// Calls that did nothing, because this peer or the one that they named had left the match.
    pub calls_ignored: u64,
}

/// Measurements of the link to one peer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PeerStats {
    /// The smoothed round trip, which includes the wait for each side's next `receive`.
    pub round_trip: Duration,
    /// The mean deviation of the round trip.
    pub jitter: Duration,
    /// The share of the peer's last few hundred datagrams that did not arrive, from 0 to 1.
    pub loss: f32,
    /// Datagrams sent to the peer.
    pub packets_sent: u64,
    /// Their size in bytes.
    pub bytes_sent: u64,
    /// Genuine datagrams received from the peer.
    pub packets_received: u64,
    /// Their size in bytes.
    pub bytes_received: u64,
    /// Bytes of the game's messages that wait for room in a datagram.
    pub queued_bytes: usize,
    /// Unreliable messages for it that were never sent, as there was no room for them in time.
    pub unreliable_dropped: u64,
    /// How long datagrams to the peer wait in queues on the way, because too much is being sent.
    pub queue_delay: Duration,
    /// Bits a second that got through to the peer when the way was last full, if it ever was.
    /// Where that was this machine's uplink, it is the total for all peers.
    pub bandwidth: Option<u64>,
    /// The peer that forwards what is sent to this one, if it cannot be reached directly.
    pub forwarded_by: Option<PeerId>,
    /// Whether the peer has gone quiet.
    pub stalled: bool,
    /// How far in the past its objects are drawn.
    pub view_delay: Duration,
}
