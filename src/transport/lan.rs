//! UDP broadcasts on the local networks, and the port on which every match there hears them.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use socket2::{Domain, Socket, Type};

/// All games and matches share it. It is in IANA's range for private use.
const PORT: u16 = 52_807;

/// The IPv4 address of a socket that is bound to `local`, which may be the unspecified one.
fn ipv4_of(local: SocketAddr) -> io::Result<Ipv4Addr> {
    match local.ip().to_canonical() {
        IpAddr::V4(ip) => Ok(ip),
        IpAddr::V6(ip) if ip.is_unspecified() => Ok(Ipv4Addr::UNSPECIFIED),
        IpAddr::V6(_) => {
            let problem = "IPv6 has no broadcasts, so bind `0.0.0.0` or `[::]`";
            Err(io::Error::new(io::ErrorKind::Unsupported, problem))
        }
    }
}

/// Where a socket that is bound to `local` broadcasts to. 255.255.255.255 would leave by one
/// interface only, so each network's own address is used.
pub(super) fn broadcast_addresses(local: SocketAddr) -> io::Result<Vec<SocketAddr>> {
    let own = ipv4_of(local)?;
    let networks = if_addrs::get_if_addrs()?.into_iter().filter_map(|interface| {
        let if_addrs::IfAddr::V4(network) = interface.addr else { return None };
        let is_own = own.is_unspecified() || own & network.netmask == network.ip & network.netmask;
        // A smaller network is a link between two machines, and has no broadcast address.
        (is_own && network.prefixlen <= 30).then(|| (network.ip | !network.netmask, PORT).into())
    });
    let mut addresses = Vec::from_iter(networks);
    addresses.sort_unstable();
    addresses.dedup();
    Ok(addresses)
}

/// A socket that gets the broadcasts of the networks that `local` is on, and of no other.
pub(super) fn listen(local: SocketAddr) -> io::Result<UdpSocket> {
    let own = ipv4_of(local)?;
    // Windows hands a network's broadcasts to a socket on an address in it. Unix does not.
    let address = if own.is_unspecified() || cfg!(windows) {
        (own, PORT).into()
    } else {
        broadcast_addresses(local)?.pop().ok_or(io::ErrorKind::AddrNotAvailable)?
    };
    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
    socket.set_reuse_address(true)?;
    #[cfg(unix)]
    socket.set_reuse_port(true)?;
    socket.bind(&address.into())?;
    socket.set_nonblocking(true)?;
    Ok(socket.into())
}
