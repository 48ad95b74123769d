//! One string that holds all that a friend needs to join.

use std::fmt;
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;

use super::address::Address;
use crate::values::{Error, RoomKey, decode, encode, without_paste_marks};

const PREFIX: &str = "jostle-";
const FORMAT: u8 = 1;

/// A host's address and room key as one word, such as `jostle-aeegs4d7aaaach...`.
///
/// Parsing ignores case, spaces, line ends, quotes and brackets, and a checksum catches a typo or
/// a missing end. Anyone who has the invite can join, so treat it like the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    address: Address,
    key: Option<RoomKey>,
}

impl Invite {
    /// An invite to the host at `address`, which must be one that the friend can reach.
    pub fn new(address: impl Into<Address>, key: impl Into<Option<RoomKey>>) -> Self {
        Self { address: address.into(), key: key.into() }
    }

    /// The address to pass to [`Session::join`](crate::Session::join).
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The key to pass to [`Config::key`](crate::Config::key).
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
        let text = without_paste_marks(text).to_ascii_lowercase();
        let code = text.strip_prefix(PREFIX).ok_or(fail("it must start with \"jostle-\""))?;
        let bytes =
            BASE32_NOPAD.decode(code.to_ascii_uppercase().as_bytes()).map_err(|_| damaged())?;
        let (body, check) = bytes.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*check) {
            return Err(damaged());
        }
        let Some((&FORMAT, body)) = body.split_first() else {
            return Err(fail("it comes from a newer version of the game"));
        };
        let (address, key): (Address, Option<[u8; 32]>) = decode(body).map_err(|_| damaged())?;
        Ok(Self { address, key: key.map(RoomKey::from_bytes) })
    }
}
