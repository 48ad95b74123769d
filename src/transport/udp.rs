//! The plain UDP transport.

use std::fmt::Debug;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::address::Address;
use super::{Transport, host_port};
use crate::values::Error;

/// Windows reports as errors of `recv_from` that one datagram was too long (WSAEMSGSIZE) and that
/// one expired on its way (WSAENETRESET).
const WINDOWS_DATAGRAM_ERRORS: [i32; 2] = [10040, 10052];
/// Addresses that are reserved for documentation, so the system picks its default route for them.
const FAR_V4: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1));
const FAR_V6: IpAddr = IpAddr::V6(Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1));

/// A non-blocking UDP socket, IPv4 or IPv6. In a browser, binding one fails.
///
/// A room code is searched for by IPv4 broadcasts to port 52807, on the networks that the socket is
/// bound to. Each member listens there, on a second socket.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    local: SocketAddr,
    /// It gets the LAN's broadcasts, while a session is in a match.
    listener: Option<UdpSocket>,
}

fn failure(action: &str, address: &impl Debug) -> String {
    format!("cannot {action} {}", format!("{address:?}").trim_matches('"'))
}

/// The socket addresses that `address` stands for, ignoring white space around it if it is text.
fn sockets_of(address: &(impl ToSocketAddrs + Debug)) -> io::Result<Vec<SocketAddr>> {
    // `Debug` is the only view that the bounds give of the text.
    let shown = format!("{address:?}");
    let Some(escaped) = shown.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return Ok(address.to_socket_addrs()?.collect());
    };
    let name = host_port::tidy(&unescape(escaped))
        .map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
    Ok(name.to_socket_addrs()?.collect())
}

/// The text that `Debug` has shown like this.
fn unescape(escaped: &str) -> String {
    let mut text = String::new();
    let mut chars = escaped.chars();
    while let Some(next) = chars.next() {
        if next != '\\' {
            text.push(next);
            continue;
        }
        text.extend(match chars.next() {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some('u') => {
                let digits: String = chars.by_ref().skip(1).take_while(|&c| c != '}').collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            quoted => quoted,
        });
    }
    text
}

/// The IP that this machine would send from to `far`. Connecting a UDP socket sends nothing.
fn source_ip(far: IpAddr) -> io::Result<IpAddr> {
    let any: IpAddr =
        if far.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let probe = UdpSocket::bind((any, 0))?;
    // Any port will do but 0, which some systems refuse.
    probe.connect((far, 9))?;
    Ok(probe.local_addr()?.ip())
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
    Ok(Udp { local: socket.local_addr()?, socket, listener: None })
}

impl Udp {
    /// Binds a socket, such as `"0.0.0.0:7777"` or `"[::]:0"`. Port 0 picks a free port, and
    /// `[::]` takes IPv4 as well as IPv6.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the text is not an address, or the system refuses it, as when the port is
    /// in use.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, Error> {
        let first_free = sockets_of(&address).and_then(|found| {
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

    /// Looks up `host:port`, and picks the resolver's first address that this socket can reach. A
    /// host name blocks until the system's resolver answers. White space around the text is ignored.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the text is not `host:port` or stands for no address of this socket's IP
    /// version, and [`Error::Address`] if nobody can be called there, as at `0.0.0.0` or port 0.
    pub fn resolve(&self, address: impl ToSocketAddrs + Debug) -> Result<Address, Error> {
        let found = sockets_of(&address)
            .and_then(|found| self.first_reachable(&found))
            .map_err(|cause| Error::io(failure("resolve", &address), cause))?;
        found.check_callable()?;
        Ok(found)
    }

    fn is_dual_stack(&self) -> bool {
        self.local.is_ipv6() && self.local.ip().is_unspecified()
    }

    /// The resolver sorts by what this machine can route, so its order is kept.
    fn first_reachable(&self, found: &[SocketAddr]) -> io::Result<Address> {
        let is_ipv6 = |socket: &SocketAddr| socket.ip().to_canonical().is_ipv6();
        let reachable =
            |socket: &&SocketAddr| self.is_dual_stack() || is_ipv6(socket) == is_ipv6(&self.local);
        match found.iter().find(reachable) {
            Some(&socket) => Ok(socket.into()),
            None => Err(io::Error::other(format!(
                "it has no address of the same IP version as this socket, {}",
                self.local
            ))),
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
        let received = match (self.socket.recv_from(buffer), &self.listener) {
            (Err(error), Some(listener)) if error.kind() == io::ErrorKind::WouldBlock => {
                listener.recv_from(buffer)
            }
            (received, _) => received,
        };
        match received {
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

    /// The bound address, or for `0.0.0.0` and `[::]` the machine's address on its LAN.
    fn own_address(&self) -> io::Result<Address> {
        if !self.local.ip().is_unspecified() {
            return Ok(self.local.into());
        }
        // IPv4 comes first, since a friend's socket may have nothing else.
        let ip = match source_ip(FAR_V4) {
            Err(_) if self.is_dual_stack() => source_ip(FAR_V6),
            found => found,
        };
        let ip = ip.map_err(|cause| {
            let advice = "bind the address of one network, or give it to `Session::invite_at`";
            io::Error::new(cause.kind(), format!("this machine has no default route, so {advice}"))
        })?;
        Ok(SocketAddr::new(ip, self.local.port()).into())
    }

    fn look_up(&self, host_port: &str) -> io::Result<Address> {
        self.first_reachable(&sockets_of(&host_port)?)
    }

    #[cfg(not(target_family = "wasm"))]
    fn listen(&mut self, room: Option<(&crate::identity::RoomName, usize)>) -> io::Result<()> {
        if room.is_some() != self.listener.is_some() {
            self.listener = room.map(|_| super::lan::listen(self.local)).transpose()?;
        }
        Ok(())
    }

    /// It succeeds if the datagram has left by any interface.
    #[cfg(not(target_family = "wasm"))]
    fn broadcast(
        &mut self,
        _: Option<&crate::identity::RoomName>,
        datagram: &[u8],
    ) -> io::Result<()> {
        let mut outcome = Err(io::ErrorKind::NetworkUnreachable.into());
        let networks = super::lan::broadcast_addresses(self.local)?;
        // At other times the system refuses such an address, which another peer could name.
        self.socket.set_broadcast(true)?;
        for network in networks {
            outcome = outcome.or(self.send(&network.into(), datagram));
        }
        self.socket.set_broadcast(false).and(outcome)
    }
}
