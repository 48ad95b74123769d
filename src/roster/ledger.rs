//! What all peers agree on about the match, and the arbiter's decrees that change it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::seats::{Ban, Seats};
use crate::clock::{Pauses, Tick};
use crate::codec::Bytes;
use crate::config::{Config, Rule, Settings};
use crate::game::Start;
use crate::identity::Profile;
use crate::object::lifecycle::ObjectRecord;
use crate::transport::address::Address;
use crate::values::{Departure, ObjectId, PeerId, Prize, Token};

/// Counts the decrees of a match, whichever arbiter made them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Epoch(u64);

impl Epoch {
    pub(super) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// A place in the line of succession, in which the lowest is the arbiter's. A joiner gets the next
/// one, and so does an arbiter that has been passed over.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Rank(pub(super) u32);

impl Rank {
    pub(super) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) token: Token,
    /// Where the arbiter first heard from it.
    pub(crate) address: Address,
    pub(crate) ready: bool,
    pub(crate) profile: Profile,
    /// The id that the same player had before.
    pub(crate) was: Option<PeerId>,
    /// The reason that it was given, once it has been kicked.
    pub(crate) kicked: Option<String>,
    pub(super) rank: Rank,
    /// Whether it has been passed over as the arbiter. What it did before it heard of that may
    /// arrive at any time after.
    pub(super) was_passed_over: bool,
}

impl Member {
    pub(super) fn new(token: Token, address: Address, profile: Profile) -> Self {
        Self {
            token,
            address,
            ready: false,
            profile,
            was: None,
            kicked: None,
            rank: Rank::default(),
            was_passed_over: false,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub(crate) epoch: Epoch,
    pub(crate) members: BTreeMap<PeerId, Member>,
    pub(super) next_peer: PeerId,
    pub(super) next_rank: Rank,
    pub(crate) max_peers: usize,
    pub(crate) open: bool,
    pub(crate) settings: Settings,
    pub(crate) start: Option<Start>,
    /// The latest start that has happened before `start`, which stands again if that is cancelled.
    pub(super) start_before: Option<Start>,
    pub(crate) seats: Seats,
    pub(crate) pauses: Pauses,
    /// Who has asked for the pause, while there is one.
    pub(super) paused_by: Option<PeerId>,
    /// Each item's latest round that has been granted, and its winner.
    pub(super) granted: BTreeMap<u16, (u32, PeerId)>,
}

/// One of a peer's journal events, with the number that its origin gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LogEntry {
    pub(super) origin: PeerId,
    pub(super) number: u64,
    pub(super) body: Bytes,
}

/// A change that a member asks for. Only the arbiter may ask for another rule or lag compensation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Change {
    Ready(bool),
    Rule(Rule),
    LagCompensation(bool),
    Paused(bool),
}

/// What only the arbiter's game may ask for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Order {
    Open(bool),
    Kick { peer: PeerId, reason: String, ban: Option<Ban> },
    Unban(PeerId),
    ReleaseSeat(PeerId),
    Load(Bytes),
}

impl Order {
    pub(super) fn is_ban(&self) -> bool {
        matches!(self, Self::Kick { ban: Some(_), .. })
    }
}

/// A decree that ends a peer's authority over something carries a `tail`: the journal entries that some
/// member may lack. Everyone applies those first, so all see them on the same side of the decree.
/// An announcement carries its sender's, so that it follows the spawns and hits that it may name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Decree {
    Join(Member),
    Leave {
        peers: BTreeMap<PeerId, Departure>,
        tail: Vec<LogEntry>,
        seats_held_until: Tick,
    },
    Transfer {
        from: PeerId,
        to: PeerId,
        object: ObjectRecord,
        tail: Vec<LogEntry>,
    },
    Grant {
        prize: Prize,
        winner: PeerId,
    },
    Change {
        by: PeerId,
        change: Change,
    },
    /// It `replaces` a countdown that is still running, or else follows the last start.
    Start {
        start: Start,
        replaces: bool,
    },
    Order {
        by: PeerId,
        order: Order,
    },
    Pause {
        by: PeerId,
        pauses: Pauses,
    },
    Announce {
        by: PeerId,
        tick: Tick,
        message: Bytes,
        tail: Vec<LogEntry>,
    },
    CancelStart,
    /// A silent arbiter goes to the back of the line, and `heir` adopts these objects of its.
    Succession {
        former: PeerId,
        heir: PeerId,
        objects: Vec<ObjectId>,
        tail: Vec<LogEntry>,
    },
}

/// An arbiter, for as long as it keeps its rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Office {
    pub(super) rank: Rank,
    pub(super) holder: PeerId,
}

impl Ledger {
    /// The ledger of a match that has just been opened.
    pub(super) fn new(host: Member, config: &Config) -> Self {
        Self {
            epoch: Epoch::default(),
            next_peer: PeerId(1),
            next_rank: host.rank.next(),
            members: BTreeMap::from([(PeerId::HOST, host)]),
            max_peers: config.max_peers,
            open: true,
            settings: config.settings,
            start: None,
            start_before: None,
            seats: Seats::default(),
            pauses: Pauses::default(),
            paused_by: None,
            granted: BTreeMap::new(),
        }
    }

    pub(super) fn office(&self) -> Office {
        let line = self.members.iter().map(|(&holder, it)| Office { rank: it.rank, holder });
        line.min().unwrap_or(Office { rank: Rank::default(), holder: PeerId::HOST })
    }

    /// The first in the line of succession.
    pub(crate) fn arbiter(&self) -> PeerId {
        self.office().holder
    }

    /// The place at the back of the line.
    pub(super) fn take_rank(&mut self) -> Rank {
        let rank = self.next_rank;
        self.next_rank = rank.next();
        rank
    }

    /// Sends a member to the back of the line, and gives its new rank.
    pub(super) fn pass_over(&mut self, peer: PeerId) -> Option<Rank> {
        let rank = self.take_rank();
        let member = self.members.get_mut(&peer)?;
        member.rank = rank;
        member.was_passed_over = true;
        Some(rank)
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| !member.profile.spectator)
    }

    pub(crate) fn has(&self, peer: PeerId) -> bool {
        self.members.contains_key(&peer)
    }

    pub(crate) fn is_ready(&self, peer: PeerId) -> bool {
        self.members.get(&peer).is_some_and(|member| member.ready)
    }

    /// Whether a peer has been a member, and no longer is.
    pub(crate) fn has_left(&self, peer: PeerId) -> bool {
        peer < self.next_peer && !self.has(peer)
    }

    pub(super) fn is_decided(&self, prize: Prize) -> bool {
        self.granted.get(&prize.item()).is_some_and(|&(round, _)| round >= prize.round())
    }

    pub(crate) fn last_grants(&self) -> impl Iterator<Item = (Prize, PeerId)> {
        self.granted.keys().filter_map(|&item| self.last_grant(item))
    }

    pub(crate) fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)> {
        self.granted.get(&item).map(|&(round, winner)| (Prize::new(item, round), winner))
    }
}
