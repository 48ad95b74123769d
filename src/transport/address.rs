//! Where a peer can be reached, in whatever form its transport uses.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::values::{Error, Limit};

/// Opaque bytes that a [`Transport`](crate::Transport) can send to: a socket, a Steam id, a key.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>")]
pub struct Address(SmallVec<[u8; 24]>);

impl Clone for Address {
    /// A derived `clone` would copy byte by byte, and transports call it for every datagram.
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

/// Starts the address of a UDP socket, so that it is not mistaken for another transport's.
const SOCKET: &[u8] = b"ip";

impl Address {
    /// The address with these bytes, of which there may be up to 255.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if there are more.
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
        Some(SocketAddrV6::new((*v6).into(), port, 0, scope).into())
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.to_socket().is_some_and(|socket| socket.ip().is_loopback())
    }

    /// Fails if the address cannot be that of one peer. Only a transport can judge its own kind.
    pub(crate) fn check_callable(&self) -> Result<(), Error> {
        let problem = match self
            .to_socket()
            .map(|socket| (socket.ip().to_canonical(), socket.port()))
        {
            None if self.0.is_empty() => "the address is empty",
            Some((ip, _)) if ip.is_unspecified() => {
                "that is what a host binds, and names no machine; `Session::invite` finds one that does"
            }
            Some((ip, _)) if ip.is_multicast() || ip == Ipv4Addr::BROADCAST => {
                "it is a multicast or broadcast address, and names no single machine"
            }
            Some((_, 0)) => "port 0 only asks for a free port; use the one that the host was given",
            _ => return Ok(()),
        };
        Err(Error::Address { address: self.to_string(), problem })
    }

    /// What a ban holds on to: the IP without its port. Players on this machine share an IP, and
    /// other transports have none, so for those it is the whole address.
    pub(crate) fn host(&self) -> Self {
        let elsewhere = self.to_socket().map(|socket| socket.ip()).filter(|ip| !ip.is_loopback());
        elsewhere.map_or_else(|| self.clone(), |ip| SocketAddr::new(ip, 0).into())
    }

    pub(crate) fn with_scope(self, scope: u32) -> Self {
        match self.to_socket() {
            Some(SocketAddr::V6(v6)) => {
                SocketAddr::V6(SocketAddrV6::new(*v6.ip(), v6.port(), 0, scope)).into()
            }
            _ => self,
        }
    }

    /// This address in the form that a peer at `reader` can be given, or any peer if that is `None`.
    /// It has no scope id, and for another machine a loopback IP becomes the unspecified one, which
    /// stands for the machine of the peer that tells it.
    pub(crate) fn exported(&self, reader: Option<&Self>) -> Self {
        let on_this_machine = |address: &Self| address.to_socket().filter(|s| s.ip().is_loopback());
        match on_this_machine(self) {
            Some(socket) if reader.and_then(on_this_machine).is_none() => {
                SocketAddr::from((Ipv4Addr::UNSPECIFIED, socket.port())).into()
            }
            _ => self.clone().with_scope(0),
        }
    }

    /// The address to use here for one that the peer at `teller` has exported.
    pub(crate) fn imported(&self, teller: &Self) -> Self {
        match (self.to_socket(), teller.to_socket()) {
            (Some(socket), Some(mut teller)) if socket.ip().is_unspecified() => {
                teller.set_port(socket.port());
                teller.into()
            }
            (Some(SocketAddr::V6(v6)), Some(SocketAddr::V6(teller)))
                if v6.ip().is_unicast_link_local() =>
            {
                self.clone().with_scope(teller.scope_id())
            }
            _ => self.clone(),
        }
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
