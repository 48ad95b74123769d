//! The plain UDP transport.

use std::fmt::Debug;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::Transport;
use super::address::Address;
use crate::values::Error;

/// A non-blocking UDP socket, IPv4 or IPv6.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    local: SocketAddr,
}

fn failure(action: &str, address: &impl Debug) -> String {
    format!("cannot {action} {}", format!("{address:?}").trim_matches('"'))
}

impl Udp {
    /// Binds a socket, such as `"0.0.0.0:7777"` or `"[::]:0"`. Port 0 picks a free port.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, Error> {
        let open = || {
            let socket = UdpSocket::bind(&address)?;
            socket.set_nonblocking(true)?;
            Ok(Self { local: socket.local_addr()?, socket })
        };
        open().map_err(|cause| Error::io(failure("bind", &address), cause))
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.local
    }

    /// Looks up `host:port` and picks an address that this socket can reach. A host name blocks
    /// until the system's resolver answers.
    pub fn resolve(&self, address: impl ToSocketAddrs + Debug) -> Result<Address, Error> {
        let fail = |cause| Error::io(failure("resolve", &address), cause);
        let found: Vec<_> = address.to_socket_addrs().map_err(fail)?.collect();
        let same_family = found.iter().find(|found| found.is_ipv6() == self.local.is_ipv6());
        let dual_stack = self.local.is_ipv6() && self.local.ip().is_unspecified();
        match same_family.or(found.first().filter(|_| dual_stack)) {
            Some(&socket) => Ok(socket.into()),
            None => Err(fail(io::Error::other(format!(
                "it has no address of the same IP version as this socket, {}",
                self.local
            )))),
        }
    }
}

impl Transport for Udp {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let to = match to.to_socket() {
            Some(SocketAddr::V4(v4)) if self.local.is_ipv6() => {
                SocketAddr::from((v4.ip().to_ipv6_mapped(), v4.port()))
            }
            Some(socket) => socket,
            None => return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a UDP address")),
        };
        self.socket.send_to(datagram, to).map(drop)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        match self.socket.recv_from(buffer) {
            Ok((length, from)) => Ok(Some((from.into(), length))),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }
}
