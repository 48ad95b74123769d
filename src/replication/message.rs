//! The messages of a link's two reliable streams. `D` is the game's shot data.

use serde::{Deserialize, Serialize};

use super::welcome::Welcome;
use crate::combat::message::Message as Combat;
use crate::contact::landing::LandingClaim;
use crate::roster::ledger::Epoch;
use crate::roster::message::{Queued, Urgent};
use crate::values::ObjectId;

/// A message on the stream of the crate's own events.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum EventMessage<D> {
    Combat(Combat<D>),
    Queued(Queued),
    Urgent(Urgent),
    /// What follows, urgent messages aside, was sent after this decree and waits for it.
    After(Epoch),
    /// The sender would like to own this object.
    Ask(ObjectId),
    Welcome(Box<Welcome>),
    Landing(LandingClaim),
    /// The sender's game has read the receiver's request for this object.
    Heard(ObjectId),
}

/// The start of a message on the game's stream. The game's bytes follow.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Envelope {
    pub(crate) about: Vec<ObjectId>,
}
