//! Who a joiner is: the secret by which a match knows it again, and what it brings along.
//!
//! A player's id is an X25519 public key. To join, it answers a fresh public key of the arbiter's
//! with a MAC under the secret that the two keys share. The MAC covers the hash of the link's
//! handshake, so a host that passes on another match's challenge gets a proof that fails there.

use std::fmt;
use std::str::FromStr;

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};
use curve25519_dalek::MontgomeryPoint;
use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use super::room::parse_secret;
use crate::codec::{Bytes, encode};
use crate::values::{Error, Token, system_bytes};

/// Keeps a proof apart from any other use that a game makes of the same key.
const PROOF_LABEL: &[u8] = b"jostle player";

/// A player's own secret; see [`Config::player_key`](crate::Config::player_key). It never crosses
/// the wire. Keep it in a file, so that it outlives a crash.
///
/// It prints and parses as 64 hex digits. `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct PlayerKey([u8; 32]);

/// The public name of whoever has a [`PlayerKey`]. Unlike a [`PeerId`](crate::PeerId) it stays the
/// same when the player comes back, so a score can be kept under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId([u8; 32]);

/// Names a joiner that waits for the game's answer; see
/// [`Event::JoinRequested`](crate::Event::JoinRequested).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JoinRequest(pub(crate) Token);

impl PlayerKey {
    /// A new key from the operating system's random source.
    pub fn generate() -> Result<Self, Error> {
        system_bytes().map(Self)
    }

    /// The key with these bytes, which must be random.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The name under which other peers know this key's player.
    pub fn id(&self) -> PlayerId {
        PlayerId(MontgomeryPoint::mul_base_clamped(self.0).0)
    }

    /// A MAC of an application on one link, which only this key's holder and `other`'s can make.
    pub(crate) fn proof(
        &self,
        other: PlayerId,
        link: HandshakeHash,
        profile: &Profile,
    ) -> Blake2sMac256 {
        let shared = MontgomeryPoint(other.0).mul_clamped(self.0);
        <Blake2sMac256 as KeyInit>::new(&shared.0.into())
            .chain_update(PROOF_LABEL)
            .chain_update(link.0)
            .chain_update(encode(profile))
    }
}

impl fmt::Debug for PlayerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlayerKey(..)")
    }
}

impl fmt::Display for PlayerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&HEXLOWER.encode(&self.0))
    }
}

impl FromStr for PlayerKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_secret(text, "player key").map(Self)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&HEXLOWER.encode(&self.0))
    }
}

/// Noise's hash of a whole handshake. The two ends of a link have the same one, and no other link has it.
#[derive(Clone, Copy)]
pub(crate) struct HandshakeHash(pub(crate) [u8; 32]);

/// What a peer says of itself as it joins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) data: Bytes,
    pub(crate) player: PlayerId,
    pub(crate) spectator: bool,
    /// Whether the game gave the key. One that the session made is most likely lost in a crash.
    pub(crate) key_is_stored: bool,
}

/// Who this peer is.
pub(crate) struct Identity {
    pub(crate) key: PlayerKey,
    pub(crate) profile: Profile,
}
