//! A server, a room on it and a peer in the room, packed into an [`Address`].

use std::fmt;

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use super::url;
use crate::codec::Malformed;
use crate::identity::RoomName;
use crate::transport::address::Address;
use crate::values::{Error, system_bytes};

/// Starts the address, so that it is not mistaken for another transport's.
const PREFIX: &[u8] = b"rtc";

/// What a transport calls itself. The server's id for it comes late, and changes at each visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Name([u8; 8]);

impl Name {
    pub(super) fn generate() -> Result<Self, Error> {
        system_bytes().map(Self)
    }
}

/// Too long to guess, as whoever enters a room is told its peers' IP addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RoomId([u8; 16]);

impl RoomId {
    pub(super) fn generate() -> Result<Self, Error> {
        system_bytes().map(Self)
    }

    pub(super) fn of(room: &RoomName) -> Self {
        let name = room.to_bytes();
        Self(std::array::from_fn(|index| name[index]))
    }
}

impl fmt::Debug for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RoomId(..)")
    }
}

/// A transport, and a room in which it can be met.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) name: Name,
    pub(super) room: RoomId,
}

/// The URL of a signalling server.
#[derive(Clone, Debug)]
pub(super) struct Server(String);

impl Server {
    pub(super) fn new(url: &str) -> Result<Self, Error> {
        let url = url.trim();
        url::check_signalling(url)?;
        Ok(Self(url.trim_end_matches('/').into()))
    }

    pub(super) fn read(address: &Address) -> Result<(Self, Contact), Malformed> {
        let (contact, url) = fields(address).ok_or(Malformed)?;
        let url = str::from_utf8(url).map_err(|_| Malformed)?;
        url::check_signalling(url).map_err(|_| Malformed)?;
        Ok((Self(url.into()), contact))
    }

    pub(super) fn address(&self, Contact { name, room }: Contact) -> Address {
        let bytes = [PREFIX, &name.0, &room.0, self.0.as_bytes()].concat();
        Address::from_bytes(&bytes).expect("the URL's length has been checked")
    }

    /// The peer that the address names, if it is on this server. It may be met in another room.
    pub(super) fn name_in(&self, address: &Address) -> Option<Name> {
        let (contact, url) = fields(address)?;
        (url == self.0.as_bytes()).then_some(contact.name)
    }

    pub(super) fn url_of(&self, room: RoomId) -> String {
        format!("{}/{}", self.0, HEXLOWER.encode(&room.0))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn fields(address: &Address) -> Option<(Contact, &[u8])> {
    let (name, rest) = address.as_bytes().strip_prefix(PREFIX)?.split_first_chunk()?;
    let (room, url) = rest.split_first_chunk()?;
    Some((Contact { name: Name(*name), room: RoomId(*room) }, url))
}
