//! What every peer learns in the same order, and builds its match state from.

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::identity::PlayerId;
use crate::values::{Departure, PeerId, Prize};

/// The start of play that all peers have agreed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Start {
    /// The first tick of play.
    pub tick: Tick,
    /// A random number that is the same on every peer.
    pub seed: u64,
}

/// Something that may change the match state; see [`Game::apply`](crate::Game::apply). `M` is the
/// game's [`Message`](crate::Game::Message).
///
/// Keep what a player has earned under its [`PlayerId`], which stays the same when the player comes
/// back. Later releases may add variants and fields, so match with `..` and a `_` arm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fact<M> {
    /// A peer has called [`Session::announce`](crate::Session::announce).
    #[non_exhaustive]
    Announced {
        /// The peer that announced it.
        from: PeerId,
        /// That peer's player.
        player: PlayerId,
        /// The message.
        message: M,
        /// The tick in which it was announced.
        tick: Tick,
        /// Whether that tick is before the latest start, so that it belongs to the round before or
        /// to the countdown.
        before_start: bool,
    },
    /// All players were ready, and the countdown to a new round has begun.
    Starting(Start),
    /// So many players have left during the countdown that the round does not start.
    StartCancelled,
    /// A prize has been won.
    #[non_exhaustive]
    Granted {
        /// The prize.
        prize: Prize,
        /// The peer that won it.
        winner: PeerId,
        /// That peer's player.
        player: PlayerId,
    },
    /// A peer has joined. The host's own is the first fact of a match.
    #[non_exhaustive]
    Joined {
        /// The peer.
        peer: PeerId,
        /// Its player.
        player: PlayerId,
        /// Its [join data](crate::Config::join_data), which may be any bytes.
        data: Vec<u8>,
        /// Whether it only watches.
        spectator: bool,
    },
    /// A peer is out of the match.
    #[non_exhaustive]
    Left {
        /// The peer.
        peer: PeerId,
        /// Its player.
        player: PlayerId,
        /// Why it is out.
        reason: Departure,
    },
}
