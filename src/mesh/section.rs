//! The pieces that the body of a datagram is made of.

use serde::{Deserialize, Serialize};

use super::application::Application;
use crate::link::chunk::Chunk;
use crate::transport::address::Address;
use crate::values::{Departure, PeerId, Refusal, Token};

/// The size of a datagram that another peer must carry inside one of its own.
pub(super) const MAX_FORWARDED: usize = 600;
/// The resolution of the clock reading in a beacon.
pub(super) const CLOCK_STEPS_PER_TICK: f64 = 256.0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Section<'a> {
    Chunk(#[serde(borrow)] Chunk<'a>),
    /// The sender's match clock, and the members that it cannot forward to.
    Beacon {
        clock: i64,
        unreachable: Vec<PeerId>,
        /// The joiners to which the sender is still delivering a welcome.
        loading: Vec<PeerId>,
    },
    /// A datagram of another link, for the receiver to pass on.
    ForwardTo(PeerId, #[serde(with = "serde_bytes")] &'a [u8]),
    /// A datagram that the sender passes on.
    ForwardedFrom(PeerId, #[serde(with = "serde_bytes")] &'a [u8]),
    Farewell(Farewell),
    /// The sender's timer in milliseconds, LE, when the datagram that it acknowledges arrived.
    ArrivalTime([u8; 2]),
    /// A datagram of a joiner that cannot reach the arbiter, named by its dial. A hello comes with
    /// the address that the sender got it from.
    FromJoiner(Token, Option<Address>, #[serde(with = "serde_bytes")] &'a [u8]),
    /// The arbiter's datagram for such a joiner.
    ToJoiner(Token, #[serde(with = "serde_bytes")] &'a [u8]),
    Application(Application),
    /// In place of a farewell: the arbiter's game has turned the receiver down, for this reason.
    Declined(&'a str),
    /// A message of the game's that is sent once.
    Unreliable(#[serde(with = "serde_bytes")] &'a [u8]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Farewell {
    /// The sender is leaving.
    Leaving,
    /// The sender has dropped the receiver.
    Dropped(Departure),
    /// The receiver may not join.
    Refused(Refusal),
    /// The sender is no longer the arbiter, so the receiver must start its join again.
    CallAgain,
}
