//! One string that holds all that a friend needs to join.

use std::fmt;
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;

use super::address::Address;
use crate::codec::{decode, encode};
use crate::identity::RoomKey;
use crate::values::Error;

const PREFIX: &str = "jostle-";
/// What word processors turn a hyphen into.
const DASHES: &str = "‐‑‒–—−";
const FORMAT: u8 = 1;
/// The digits of an invite with the longest address and a key, with room for later formats.
const MAX_DIGITS: usize = 1024;
/// How many words that start like an invite are tried, so that a long text parses quickly.
const MAX_CANDIDATES: usize = 16;

/// A member's address and the room key as one word, such as `jostle-aeegs4d7aaaach...`.
/// [`Session::invite`](crate::Session::invite) makes one, and [`Session::join`](crate::Session::join)
/// takes it or its text.
///
/// Parsing finds it inside any text, whatever the case, line breaks, quotes or chat markup, and a
/// checksum catches a typo or a missing end. Anyone who has the invite can join, so treat it like
/// the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    address: Address,
    key: Option<RoomKey>,
}

impl Invite {
    /// An invite to the host at `address`, which must be one that the friend can reach. An
    /// IPv6 scope id is left out, as it means nothing on another machine.
    pub fn new(address: impl Into<Address>, key: impl Into<Option<RoomKey>>) -> Self {
        Self { address: address.into().with_scope(0), key: key.into() }
    }

    /// The address of the member that gave it.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The room key. The invite to a public match has none.
    pub fn key(&self) -> Option<RoomKey> {
        self.key.clone()
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = encode(&(FORMAT, &self.address, self.key.as_ref().map(RoomKey::as_bytes)));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        write!(f, "{PREFIX}{}", BASE32_NOPAD.encode(&bytes).to_ascii_lowercase())
    }
}

impl FromStr for Invite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fail = |problem| Error::Parse { what: "invite", problem };
        let damaged = || fail("it is cut short or mistyped; copy it again");
        let text = without_markup(text);
        let mut starts = text.match_indices(PREFIX).take(MAX_CANDIDATES).peekable();
        starts.peek().ok_or(fail("it must start with \"jostle-\""))?;
        let body = starts
            .find_map(|(at, _)| checked_body(&text[at + PREFIX.len()..]))
            .ok_or_else(damaged)?;
        let Some((&FORMAT, body)) = body.split_first() else {
            return Err(fail("it comes from a newer version of the game"));
        };
        let (address, key): (Address, Option<[u8; 32]>) = decode(body).map_err(|_| damaged())?;
        Ok(Self { address, key: key.map(RoomKey::from_bytes) })
    }
}

/// Whether the text has a word that starts like an invite, whole or damaged.
pub(super) fn mentions_invite(text: &str) -> bool {
    without_markup(text).contains(PREFIX)
}

fn without_markup(text: &str) -> String {
    (text.chars())
        .map(|c| if DASHES.contains(c) { '-' } else { c.to_ascii_lowercase() })
        .filter(|&c| c.is_ascii_alphanumeric() || c == '-')
        .collect()
}

/// The bytes at the start of `text` that are followed by their checksum. Only that shows where an
/// invite ends and the next word begins.
fn checked_body(text: &str) -> Option<Vec<u8>> {
    let digits = text.bytes().filter(|&digit| digit != b'-').take(MAX_DIGITS);
    let digits: Vec<_> = digits.map(|digit| digit.to_ascii_uppercase()).collect();
    (0..=digits.len()).find_map(|length| {
        let bytes = BASE32_NOPAD.decode(&digits[..length]).ok()?;
        let (body, check) = bytes.split_last_chunk()?;
        (!body.is_empty() && crc32fast::hash(body) == u32::from_le_bytes(*check))
            .then(|| body.to_vec())
    })
}
