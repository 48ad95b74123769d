//! The pieces that the body of a datagram is made of.

use serde::{Deserialize, Serialize};

use crate::link::streams::Chunk;
use crate::values::{Departure, PeerId, Refusal};

/// The size of a datagram that another peer must carry inside one of its own.
pub(super) const MAX_FORWARDED: usize = 600;
/// The resolution of the clock reading in a beacon.
pub(super) const CLOCK_STEPS_PER_TICK: f64 = 256.0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Section<'a> {
    /// The rest of the datagram is object states and contact records.
    States,
    Chunk(#[serde(borrow)] Chunk<'a>),
    /// The sender's match clock, and the members that it cannot forward to.
    Beacon {
        clock: i64,
        unreachable: Vec<PeerId>,
    },
    /// A datagram of another link, for the receiver to pass on.
    ForwardTo(PeerId, #[serde(with = "serde_bytes")] &'a [u8]),
    /// A datagram that the sender passes on.
    ForwardedFrom(PeerId, #[serde(with = "serde_bytes")] &'a [u8]),
    Farewell(Farewell),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Farewell {
    /// The sender is leaving.
    Leaving,
    /// The sender has dropped the receiver.
    Dropped(Departure),
    /// The receiver may not join.
    Refused(Refusal),
}
