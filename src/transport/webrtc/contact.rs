//! A server, a room on it and a peer in the room, packed into an [`Address`].

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use super::url;
use crate::codec::Malformed;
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

/// Where the peers of one match meet.
#[derive(Debug)]
pub(super) struct Room {
    /// Too long to guess, as whoever enters the room is told its peers' IP addresses.
    id: [u8; 16],
    server: String,
}

impl Room {
    pub(super) fn generate(server: &str) -> Result<Self, Error> {
        url::check_signalling(server)?;
        Ok(Self { id: system_bytes()?, server: server.trim_end_matches('/').into() })
    }

    pub(super) fn read(address: &Address) -> Result<(Self, Name), Malformed> {
        let (name, id, server) = fields(address).ok_or(Malformed)?;
        let server = str::from_utf8(server).map_err(|_| Malformed)?;
        url::check_signalling(server).map_err(|_| Malformed)?;
        Ok((Self { id, server: server.into() }, name))
    }

    pub(super) fn address(&self, name: Name) -> Address {
        let bytes = [PREFIX, &name.0, &self.id, self.server.as_bytes()].concat();
        Address::from_bytes(&bytes).expect("the URL's length has been checked")
    }

    /// The peer that the address names, if it is in this room on this server.
    pub(super) fn name_in(&self, address: &Address) -> Option<Name> {
        let (name, id, server) = fields(address)?;
        (id == self.id && server == self.server.as_bytes()).then_some(name)
    }

    pub(super) fn server(&self) -> &str {
        &self.server
    }

    pub(super) fn url(&self) -> String {
        format!("{}/{}", self.server, HEXLOWER.encode(&self.id))
    }
}

fn fields(address: &Address) -> Option<(Name, [u8; 16], &[u8])> {
    let (name, rest) = address.as_bytes().strip_prefix(PREFIX)?.split_first_chunk()?;
    let (id, server) = rest.split_first_chunk()?;
    Some((Name(*name), *id, server))
}
