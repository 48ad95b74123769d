//! What peers tell each other about the match itself.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::ledger::{Change, Decree, Epoch, Ledger, LogEntry, Order, Rank};
use super::log::{Counts, Progress};
use crate::clock::{ShortTick, Tick};
use crate::codec::Bytes;
use crate::object::lifecycle::ObjectRecord;
use crate::values::{Departure, PeerId, Prize};

/// A message that is acted on in its turn, once all that it depends on has arrived.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Queued {
    Entry {
        number: u64,
        body: Bytes,
    },
    /// It is for the arbiter of this rank only, since its successor is asked anew.
    Request(Rank, Request),
}

/// A message that is acted on at once, since queued ones may be waiting for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Urgent {
    /// The rank is that with which its sender leads.
    Decree(Rank, Epoch, Decree),
    Progress(Progress),
    /// The sender's link to `peer` is over.
    Lost {
        peer: PeerId,
        reason: Departure,
    },
    /// The sender is about to decree these departures: cut those links, and say what you have.
    Flush {
        rank: Rank,
        round: u32,
        cut: BTreeMap<PeerId, Departure>,
    },
    Flushed {
        round: u32,
        decrees: Vec<(Epoch, Decree)>,
        entries: Vec<LogEntry>,
    },
    /// The sender has applied the arbiter's decrees up to this one.
    Applied(Epoch),
    /// Nobody leads with a rank below this one any more.
    Floor(Rank),
}

impl Urgent {
    pub(crate) fn is_save(&self) -> bool {
        matches!(self, Self::Decree(.., Decree::Order { order: Order::Load(_), .. }))
    }
}

/// Something for the arbiter to decree. It is asked again of each new arbiter until it has been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Request {
    Change(Change),
    Claim {
        prize: Prize,
        tick: ShortTick,
    },
    Give {
        to: PeerId,
        object: ObjectRecord,
    },
    Announce {
        tick: Tick,
        message: Bytes,
    },
    /// The sender heard of a pause late and ran on to this tick, from which it cannot go back.
    SkipTo(Tick),
    Order(Order),
}

/// The roster's share of a welcome.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RosterSnapshot {
    pub(super) you: PeerId,
    pub(crate) ledger: Ledger,
    pub(super) applied: Counts,
    /// Applied entries that some member may lack. The joiner may be the only one left to have them.
    pub(super) kept: VecDeque<LogEntry>,
    pub(super) floor: Rank,
}
