//! The plain UDP transport.

use std::fmt::Debug;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use super::Transport;
use super::address::Address;
use crate::values::Error;

/// Windows reports as errors of `recv_from` that one datagram was too long (WSAEMSGSIZE) and that
/// one expired on its way (WSAENETRESET).
const WINDOWS_DATAGRAM_ERRORS: [i32; 2] = [10040, 10052];

/// A non-blocking UDP socket, IPv4 or IPv6. In a browser, binding one fails.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    local: SocketAddr,
}

fn failure(action: &str, address: &impl Debug) -> String {
    format!("cannot {action} {}", format!("{address:?}").trim_matches('"'))
}

/// The socket addresses that `address` stands for, ignoring white space if it is text.
fn look_up(address: &(impl ToSocketAddrs + Debug)) -> io::Result<Vec<SocketAddr>> {
    // `Debug` is the only view that the bounds give of the text. It escapes invisible characters.
    let shown = format!("{address:?}");
    let Some(text) = shown.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return Ok(address.to_socket_addrs()?.collect());
    };
    let mut pieces = text.split('\\');
    let mut clean = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let code_point = piece.strip_prefix("u{").and_then(|rest| rest.split_once('}'));
        clean.push_str(code_point.map_or(piece.get(1..).unwrap_or_default(), |(_, rest)| rest));
    }
    Ok(clean.trim().to_socket_addrs()?.collect())
}

#[cfg(target_family = "wasm")]
fn open(_: SocketAddr) -> io::Result<Udp> {
    let problem = "WebAssembly has no UDP sockets, so use the `WebRtc` transport";
    Err(io::Error::new(io::ErrorKind::Unsupported, problem))
}

#[cfg(not(target_family = "wasm"))]
fn open(address: SocketAddr) -> io::Result<Udp> {
    use socket2::{Domain, Socket, Type};

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        // Whether IPv6 includes IPv4 differs by system. One that cannot do both still does IPv6.
        let _ = socket.set_only_v6(false);
    }
    socket.bind(&address.into())?;
    socket.set_nonblocking(true)?;
    let socket = UdpSocket::from(socket);
    Ok(Udp { local: socket.local_addr()?, socket })
}

impl Udp {
    /// Binds a socket, such as `"0.0.0.0:7777"` or `"[::]:0"`. Port 0 picks a free port, and
    /// `[::]` takes IPv4 as well as IPv6.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, Error> {
        let first_free = look_up(&address).and_then(|found| {
            let none = Err(io::ErrorKind::AddrNotAvailable.into());
            found
                .into_iter()
                .fold(none, |opened: io::Result<_>, next| opened.or_else(|_| open(next)))
        });
        first_free.map_err(|cause| Error::io(failure("bind", &address), cause))
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.local
    }

    /// Looks up `host:port` and picks an address that this socket can reach. A host name blocks
    /// until the system's resolver answers. White space around the text is ignored.
    pub fn resolve(&self, address: impl ToSocketAddrs + Debug) -> Result<Address, Error> {
        let fail = |cause| Error::io(failure("resolve", &address), cause);
        let found = look_up(&address).map_err(fail)?;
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
            Err(error)
                if cfg!(windows)
                    && error
                        .raw_os_error()
                        .is_some_and(|code| WINDOWS_DATAGRAM_ERRORS.contains(&code)) =>
            {
                Err(io::Error::new(io::ErrorKind::ConnectionReset, error))
            }
            Err(error) => Err(error),
        }
    }
}
