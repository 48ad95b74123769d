//! What transports say to each other through the signalling server, as JSON.

use serde::{Deserialize, Serialize};

use super::contact::Name;
use super::sdp::{Candidate, Description};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Signal {
    /// Tells the sender's name to a newcomer, or to a peer that it has no working connection to.
    Hello(Name),
    /// Answers `Hello` with the receiver's name.
    Welcome(Name),
    /// A part of the pair's handshake with this number.
    Handshake(Attempt, Step),
    /// A transport sends it to itself, to learn whether the server is still there.
    Ping,
}

/// Counts a pair's handshakes, so that a late answer to one is not taken for an answer to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Attempt(u32);

impl Attempt {
    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Step {
    Offer(Description),
    Answer(Description),
    Candidate(Candidate),
}

impl Step {
    pub(super) fn is_valid(&self) -> bool {
        match self {
            Self::Offer(description) | Self::Answer(description) => description.is_valid(),
            Self::Candidate(candidate) => candidate.is_valid(),
        }
    }
}
