//! The secret that the members of a match share, and who may join without it.

use std::fmt;
use std::str::FromStr;

use data_encoding::HEXLOWER_PERMISSIVE;
use serde::{Deserialize, Serialize};

use super::stretch::CodeSecret;
use crate::values::{Error, system_bytes};

/// The 32-byte secret of a match, which keeps strangers out. A host makes its own unless
/// [`Config::key`](crate::Config::key) gives one, and an [`Invite`](crate::Invite) carries it.
///
/// It prints and parses as 64 hex digits. `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct RoomKey([u8; 32]);

/// Whom a match admits. The host decides, and every member holds to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Access {
    /// Those that have the key, which the game gave.
    KeyOnly,
    /// Those that have the key, which the host made, and those that call from loopback.
    KeyOrLoopback,
    /// Anyone.
    Public,
}

/// What a member needs to link up with the others and to answer callers. The welcome carries it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Room {
    #[serde(with = "key_bytes")]
    pub(crate) key: RoomKey,
    pub(crate) access: Access,
    /// A joiner has none until its welcome.
    pub(crate) code: Option<CodeSecret>,
    /// What a list of public matches shows.
    pub(crate) title: String,
}

/// A key has no `Serialize` of its own, so that a game cannot send it by mistake.
mod key_bytes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::RoomKey;

    pub(super) fn serialize<S: Serializer>(key: &RoomKey, out: S) -> Result<S::Ok, S::Error> {
        key.0.serialize(out)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<RoomKey, D::Error> {
        Deserialize::deserialize(input).map(RoomKey)
    }
}

impl Room {
    /// The key, if it is one that a host made for its private match.
    pub(crate) fn generated_key(&self) -> Option<RoomKey> {
        (self.access == Access::KeyOrLoopback).then(|| self.key.clone())
    }

    /// What a joiner has until its welcome: the key that it calls with, if any.
    pub(crate) fn calling_with(key: Option<RoomKey>) -> Self {
        let key = key.unwrap_or(RoomKey::WELL_KNOWN);
        Self { key, access: Access::KeyOnly, code: None, title: String::new() }
    }
}

impl RoomKey {
    /// What a joiner that has the room code calls with.
    pub(crate) fn of_code(code: &CodeSecret) -> Self {
        Self(code.key())
    }

    /// What a joiner with no key calls with, so that there is one kind of handshake. The link is
    /// still encrypted, under the ephemeral keys of its two ends.
    pub(crate) const WELL_KNOWN: Self = Self(*b"jostle: the key that all may use");

    /// A new key from the operating system's random source.
    pub fn generate() -> Result<Self, Error> {
        system_bytes().map(Self)
    }

    /// The key with these bytes. They must be random: a password is too easy to guess offline.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The key's bytes.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Debug for RoomKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomKey(..)")
    }
}

impl fmt::Display for RoomKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&HEXLOWER_PERMISSIVE.encode(&self.0))
    }
}

impl FromStr for RoomKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_secret(text, "room key").map(Self)
    }
}

/// Reads 64 pasted hex digits.
pub(super) fn parse_secret(text: &str, what: &'static str) -> Result<[u8; 32], Error> {
    let text = without_paste_marks(text);
    let digits = text.strip_prefix("0x").unwrap_or(&text);
    let bytes = HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).ok();
    bytes
        .and_then(|bytes| bytes.try_into().ok())
        .ok_or(Error::Parse { what, problem: "it must be 64 hex digits" })
}

/// Drops what chat programs, mail and shells put around and inside a pasted word.
fn without_paste_marks(text: &str) -> String {
    const MARKS: &str = "\"'`<>()[].,;!*_~|‘’“”„«»\u{ad}\u{200b}\u{200e}\u{200f}\u{feff}";
    text.chars().filter(|&c| !c.is_whitespace() && !MARKS.contains(c)).collect()
}
