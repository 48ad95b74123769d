//! Why a peer was turned away, or is no longer in a match.

use serde::{Deserialize, Serialize};

use super::ids::WeaponId;
use super::limits::Limit;

/// The bytes of a build's name that a refusal carries: room for a version and a commit hash, in an
/// answer that stays shorter than any hello.
const MAX_BUILD_NAME: usize = 128;

/// Why a join failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The peers speak different versions of the wire format.
    #[error("the wire versions differ: the host has {host} and the joiner {joiner}")]
    WireVersion {
        /// The host's version.
        host: u16,
        /// The joiner's version.
        joiner: u16,
    },
    /// The joiner has a room key, and it is not this match's.
    #[error("the invite or room key is not this match's; ask for a new invite")]
    WrongKey,
    /// The games' names differ.
    #[error("the host is playing another game")]
    Game,
    /// The builds differ. The event names the host's.
    #[error("the builds of the game differ")]
    Build,
    /// The tick rates differ.
    #[error("the tick rates differ: the host has {host} and the joiner {joiner}")]
    TickRate {
        /// The host's ticks per second.
        host: u16,
        /// The joiner's ticks per second.
        joiner: u16,
    },
    /// The position steps, the push speeds or the joined edges differ.
    #[error("the position step, the push speed or the wrap-around differs")]
    Units,
    /// The weapon tables differ.
    #[error("the weapon tables differ")]
    Weapons,
    /// The pose tables differ.
    #[error("the pose tables differ")]
    Poses,
    /// The rewind cap, hit tolerance or muzzle reach differs.
    #[error("the rewind cap, hit tolerance or muzzle reach differs")]
    Fairness,
    /// The match has no free place.
    #[error("the match is full")]
    Full,
    /// The arbiter has closed the match.
    #[error("the match is closed")]
    Closed,
    /// The host cannot take a joiner now: too many are waiting, or its match state is too large.
    #[error("the host is at its limit of {0}")]
    OverLimit(Limit),
    /// Nobody answered within the timeout.
    #[error(
        "nobody answered at that address; over plain UDP a host behind a router needs a forwarded \
         port, which the iroh and WebRTC transports do not"
    )]
    NoAnswer,
    /// The host's answer could not be read, most likely because the game's types differ though its
    /// build does not.
    #[error("the host sent data that cannot be read; do the builds really match?")]
    Malformed,
    /// The host's [`Game::Match`](crate::Game::Match) does not survive its own encoding.
    #[error("postcard cannot carry the host's match state")]
    MatchState,
    /// The arbiter's game has turned the joiner down. The event has its reason.
    #[error("the host declined")]
    Declined,
    /// The joiner's player key or address is banned from the match.
    #[error("the player is banned from the match")]
    Banned,
    /// The joiner could not prove its player key, or has the arbiter's own. With another member's
    /// key it is let in, and that member is put out.
    #[error("the player key is not the joiner's, or is in use by the host")]
    PlayerKey,
    /// The joiner has no code or invite, and the match is not [public](crate::Config::public).
    #[error("the match is private, and needs a room code or an invite from one of its players")]
    Private,
    /// The joiner's own transport fails to send to the address. The event's note has its error.
    #[error(
        "nothing can be sent to that address; check that this machine is online, that its firewall \
         and its Local Network permission let the game out, and that the socket is not bound to \
         loopback or to the other IP version"
    )]
    CannotSend,
    /// The builds have the same name, but one of the game's types has other fields or variants.
    #[error("the game's `{0:?}` type differs between the builds, though their names are the same")]
    Types(GameType),
    /// The match's last seats are [held](crate::Config::seat_hold) for players who have dropped out.
    #[error("the match's last seats are held for players who may come back; try again later")]
    SeatsHeld,
    /// No member has answered for the [room code](crate::RoomCode) in 4 s.
    #[error(
        "no match of this game has that code; it may be over, or beyond this local network, where \
         plain UDP needs an invite and a forwarded port, and the iroh and WebRTC transports do not"
    )]
    NoSuchRoom,
    /// The joiner's transport has no way to look for a room code. The event's note says why.
    #[error("this transport cannot find a match by its code, so it needs an invite")]
    CannotSearch,
}

/// One of the four types that a [`Game`](crate::Game) names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GameType {
    /// [`Game::State`](crate::Game::State).
    State,
    /// [`Game::Message`](crate::Game::Message).
    Message,
    /// [`Game::Shot`](crate::Game::Shot).
    Shot,
    /// [`Game::Match`](crate::Game::Match).
    Match,
}

/// A refusal with the details that go with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rejection {
    pub(crate) reason: Refusal,
    /// With [`Refusal::Weapons`], the first weapon that differs.
    pub(crate) weapon: Option<WeaponId>,
    /// With [`Refusal::Build`], the host's build, and otherwise empty.
    host_build: String,
}

impl Rejection {
    pub(crate) fn other_build(host_build: &str) -> Self {
        Self { host_build: shortened(host_build).into(), ..Refusal::Build.into() }
    }

    /// The host's build, fit to be shown. Anyone on the path may have written it.
    pub(crate) fn host_build(&self) -> Option<String> {
        if self.reason == Refusal::Build { plain_text(shortened(&self.host_build)) } else { None }
    }
}

impl From<Refusal> for Rejection {
    fn from(reason: Refusal) -> Self {
        Self { reason, weapon: None, host_build: String::new() }
    }
}

fn shortened(build: &str) -> &str {
    &build[..build.floor_char_boundary(MAX_BUILD_NAME)]
}

/// Why a peer is no longer in the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Departure {
    /// It said goodbye.
    #[error("left")]
    Left,
    /// It could not be reached for the whole timeout. It has crashed, or is across a partition.
    #[error("timed out")]
    TimedOut,
    /// The arbiter kicked it.
    #[error("was kicked")]
    Kicked,
    /// A new peer joined from its address, so it must have restarted.
    #[error("restarted")]
    Restarted,
    /// It sent data that breaks the protocol.
    #[error("sent malformed data")]
    Malformed,
    /// It went past a limit.
    #[error("went over the limit of {0}")]
    OverLimit(Limit),
    /// It was a spectator in a match with no room left, and a player came.
    #[error("made room for a player")]
    Displaced,
}

/// Why a datagram was ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DropCause {
    /// It is too short, too long, or of no known kind.
    Junk,
    /// It is a greeting with a bad cookie, or one that nothing here waits for.
    UnwantedGreeting,
    UnknownLink,
    /// It has arrived before, or is older than the replay window.
    Replayed,
    /// It is damaged or forged.
    BadSeal,
    /// It is well sealed, and breaks the protocol.
    Malformed,
    /// It is a query, and too many have been answered lately.
    TooManyQueries,
    /// It was to be forwarded, and there is no direct path or no room.
    NotForwarded,
}

/// A reason from the wire as the game is given it: none if it is empty, and otherwise with nothing
/// that could steer a terminal or turn the text around.
pub(crate) fn plain_text(reason: &str) -> Option<String> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (!reason.is_empty()).then(|| reason.replace(steers, " "))
}
