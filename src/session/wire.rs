//! The enums that gather every part's messages. `D` is the game's shot data.

use serde::{Deserialize, Serialize};

use crate::combat::message::{Message as Combat, Verdict};
use crate::object::lifecycle::{ObjectRecord, ObjectSnapshot};
use crate::roster::ledger::Epoch;
use crate::roster::message::{Brief, Queued, Urgent};
use crate::values::codec::Bytes;
use crate::values::ids::{ObjectId, PeerId, Prize};

/// A message on the stream of the crate's own events.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Wire<D> {
    Combat(Combat<D>),
    Queued(Queued),
    Urgent(Urgent),
    /// What follows, urgent messages aside, was sent after this decree and waits for it.
    After(Epoch),
    /// The sender would like to own this object.
    Ask(ObjectId),
    Welcome(Box<Welcome>),
}

/// The body of a journal entry.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Deed<D> {
    Verdict(Verdict<D>),
    Spawn(ObjectRecord),
    Despawn(ObjectId),
    Announcement(Bytes),
}

/// The start of a message on the game's stream. The game's bytes follow.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Envelope {
    pub(super) about: Vec<ObjectId>,
}

/// The match as a joiner finds it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) roster: Brief,
    pub(super) objects: ObjectSnapshot,
    pub(super) state: Bytes,
    /// What the arbiter's game has not read yet, and so is missing from `state`.
    pub(super) unread: Vec<Unread>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Unread {
    Deed(PeerId, Bytes),
    Grant(Prize, PeerId),
}
