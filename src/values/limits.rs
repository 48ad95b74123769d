//! The bounds on everything that a game or a peer can make grow.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The largest datagram that a session sends or accepts, in bytes.
pub const MAX_DATAGRAM: usize = 1000;
/// What UDP and IPv4 add to a datagram, which a line must carry too.
pub(crate) const UDP_OVERHEAD: usize = 28;

/// A bound that a call or a peer ran into. `docs/limits.md` says what happens at each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Limit {
    /// Peers in a match.
    Peers,
    /// Objects that one peer has spawned and that still exist.
    Objects,
    /// Shots of one peer that are in flight or have just ended.
    Projectiles,
    /// Bytes in an encoded [`Game::State`](crate::Game::State).
    StateSize,
    /// Bytes in an encoded [`Game::Shot`](crate::Game::Shot).
    ShotSize,
    /// Bytes in an encoded [`Game::Message`](crate::Game::Message).
    MessageSize,
    /// Bytes in a message passed to [`Session::announce`](crate::Session::announce).
    AnnouncementSize,
    /// Bytes in an encoded [`Game::Match`](crate::Game::Match).
    MatchSize,
    /// Bytes that wait to be sent to one peer, or that one peer has made wait here.
    QueuedBytes,
    /// Joiners that have shaken hands and are not in the match yet.
    Handshakes,
    /// Claims, handovers and other requests that the arbiter has not answered.
    Requests,
    /// Events that the game has not read.
    Events,
    /// Bytes in an [`Address`](crate::Address).
    AddressSize,
    /// Levels to which a value of the game's nests. Each struct, tuple, list, enum and `Some` is one.
    Nesting,
    /// Elements in a value's lists and maps beyond one per encoded byte, as in a `Vec<()>`.
    Elements,
    /// Bytes in [`Config::join_data`](crate::Config::join_data).
    JoinData,
    /// Bytes in the reason for a kick, a ban or a declined join.
    ReasonSize,
    /// Bans in a match.
    Bans,
    /// Players that have left and that the match would know again.
    FormerPlayers,
    /// Bytes in an [unreliable message](crate::Session::broadcast_unreliable).
    UnreliableSize,
    /// Bytes in [`Config::match_name`](crate::Config::match_name).
    MatchName,
}

impl Limit {
    /// The most that is allowed. A later release may raise it.
    pub const fn max(self) -> usize {
        match self {
            Self::Peers => 16,
            Self::Objects | Self::Requests => 1024,
            Self::Projectiles => 2048,
            Self::StateSize => 200,
            Self::ShotSize => 64,
            Self::MessageSize | Self::MatchSize => 256 * 1024,
            Self::AnnouncementSize => 512,
            Self::QueuedBytes => 2 * 1024 * 1024,
            Self::Handshakes => 32,
            Self::Events => 65_536,
            Self::AddressSize => 255,
            Self::Nesting => 128,
            Self::JoinData | Self::ReasonSize | Self::Bans | Self::UnreliableSize => 256,
            Self::FormerPlayers | Self::MatchName => 64,
            Self::Elements => 4096,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Peers => "peers in a match",
            Self::Objects => "objects per peer",
            Self::Projectiles => "shots in flight per peer (is step_projectiles being called?)",
            Self::StateSize => "bytes in an object's state",
            Self::ShotSize => "bytes in a shot's data",
            Self::MessageSize => "bytes in a message",
            Self::AnnouncementSize => "bytes in an announcement",
            Self::UnreliableSize => "bytes in an unreliable message",
            Self::MatchSize => "bytes in the match state",
            Self::QueuedBytes => "bytes queued for a peer",
            Self::Handshakes => "joiners waiting",
            Self::Requests => "requests waiting for the arbiter",
            Self::Events => "unread events (is next_event being called?)",
            Self::AddressSize => "bytes in an address",
            Self::JoinData => "bytes of join data",
            Self::ReasonSize => "bytes in a reason",
            Self::MatchName => "bytes in a match's name",
            Self::Bans => "bans",
            Self::FormerPlayers => "former players",
            Self::Nesting => "levels of nesting in a value",
            Self::Elements => "empty elements in a value",
        };
        write!(f, "{} {what}", self.max())
    }
}
