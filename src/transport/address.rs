//! Where a peer can be reached, in whatever form its transport uses.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::values::{Error, Limit};

/// Opaque bytes that a [`Transport`](crate::Transport) can send to: a socket, a Steam id, a key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>")]
pub struct Address(SmallVec<[u8; 24]>);

/// Starts the address of a UDP socket, so that it is not mistaken for another transport's.
const SOCKET: &[u8] = b"ip";

impl Address {
    /// The address with these bytes, of which there may be up to 255.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Limit::AddressSize.check(bytes.len())?;
        Ok(Self(SmallVec::from_slice(bytes)))
    }

    /// An address that nothing can be sent to.
    pub(crate) fn none() -> Self {
        Self(SmallVec::new())
    }

    /// The address's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The socket address, if it was made from one.
    pub fn to_socket(&self) -> Option<SocketAddr> {
        let (ip, port) = self.0.strip_prefix(SOCKET)?.split_last_chunk()?;
        let port = u16::from_be_bytes(*port);
        if let Ok(v4) = <[u8; 4]>::try_from(ip) {
            return Some(SocketAddr::from((v4, port)));
        }
        let (v6, scope) = ip.split_first_chunk::<16>()?;
        let scope = u32::from_be_bytes(scope.try_into().ok()?);
        Some(std::net::SocketAddrV6::new((*v6).into(), port, 0, scope).into())
    }
}

impl From<SocketAddr> for Address {
    fn from(socket: SocketAddr) -> Self {
        let mut bytes = SmallVec::from_slice(SOCKET);
        // A dual-stack socket reports IPv4 senders in IPv6 form, which IPv4 peers could not use.
        match socket.ip().to_canonical() {
            IpAddr::V4(ip) => bytes.extend_from_slice(&ip.octets()),
            IpAddr::V6(ip) => {
                let scope = if let SocketAddr::V6(v6) = socket { v6.scope_id() } else { 0 };
                bytes.extend_from_slice(&ip.octets());
                bytes.extend_from_slice(&scope.to_be_bytes());
            }
        }
        bytes.extend_from_slice(&socket.port().to_be_bytes());
        Self(bytes)
    }
}

impl From<&Address> for Address {
    fn from(address: &Address) -> Self {
        address.clone()
    }
}

impl TryFrom<Vec<u8>> for Address {
    type Error = Error;

    fn try_from(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::from_bytes(&bytes)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_socket() {
            Some(socket) => socket.fmt(f),
            None => f.write_str(&HEXLOWER.encode(&self.0)),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({self})")
    }
}
