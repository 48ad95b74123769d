//! The secret that the members of an encrypted match share.

use std::fmt;
use std::str::FromStr;

use data_encoding::HEXLOWER_PERMISSIVE;

use super::error::Error;
use super::random::system_bytes;

/// A 32-byte secret. With one in the [`Config`](crate::Config), only peers that have it can join,
/// and every link is authenticated and encrypted.
///
/// It prints and parses as 64 hex digits. `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct RoomKey([u8; 32]);

impl RoomKey {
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
