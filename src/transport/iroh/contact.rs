//! An endpoint's id and the hints for finding it, packed into an [`Address`].

use std::net::{IpAddr, SocketAddr};

use iroh::{EndpointAddr, EndpointId, RelayUrl, TransportAddr};

use crate::codec::{Malformed, decode, put};
use crate::transport::address::Address;
use crate::values::Error;

/// Starts the address, so that it is not mistaken for another transport's.
const PREFIX: &[u8] = b"iroh";

// With all three at their most, an address takes 240 of its 255 bytes.
const MAX_URL: usize = 128;
const MAX_V4: usize = 4;
const MAX_V6: usize = 2;

/// The id, the relay's URL and the sockets.
type Fields<'a> = ([u8; 32], Option<&'a str>, Vec<SocketAddr>);

/// Packs the id and the most useful hints. Peers swap the rest once they are connected.
pub(super) fn write(contact: &EndpointAddr) -> Result<Address, Error> {
    let relay = contact.relay_urls().next().map(|url| url.as_str());
    let (mut v4, v6): (Vec<_>, Vec<_>) =
        contact.ip_addrs().copied().filter(is_dialable).partition(SocketAddr::is_ipv4);
    v4.sort_by_key(rank);
    let sockets = v4.into_iter().take(MAX_V4).chain(v6.into_iter().take(MAX_V6)).collect();
    let fields: Fields = (*contact.id.as_bytes(), relay, sockets);
    let mut bytes = PREFIX.to_vec();
    put(&mut bytes, &fields);
    Address::from_bytes(&bytes)
}

pub(super) fn read(address: &Address) -> Result<EndpointAddr, Malformed> {
    let body = address.as_bytes().strip_prefix(PREFIX).ok_or(Malformed)?;
    let (id, relay, sockets): Fields = decode(body)?;
    let id = EndpointId::from_bytes(&id).map_err(|_| Malformed)?;
    let relay = relay.map(relay_url).transpose().map_err(|_| Malformed)?;
    if sockets.len() > MAX_V4 + MAX_V6 || !sockets.iter().all(is_dialable) {
        return Err(Malformed);
    }
    let hints = sockets.into_iter().map(TransportAddr::Ip).chain(relay.map(TransportAddr::Relay));
    Ok(EndpointAddr::from_parts(id, hints))
}

/// Parses a URL that can go in an address.
pub(super) fn relay_url(text: &str) -> Result<RelayUrl, Error> {
    let fail = |problem| Err(Error::Parse { what: "relay URL", problem });
    match text.parse::<RelayUrl>() {
        Ok(url) if url.as_str().len() > MAX_URL => fail("it is longer than 128 bytes"),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            fail("it holds a user name or password, which every peer would see")
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => fail("it must look like \"https://relay.example.com\" or \"http://10.0.0.1:3340\""),
    }
}

/// Whether the socket names one machine. A link-local IPv6 address does not without its scope,
/// which means nothing to a peer.
pub(super) fn is_dialable(socket: &SocketAddr) -> bool {
    let ip = socket.ip().to_canonical();
    let ambiguous = match ip {
        IpAddr::V4(ip) => ip.is_broadcast(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    };
    socket.port() != 0 && !ip.is_unspecified() && !ip.is_multicast() && !ambiguous
}

/// Public addresses come first, and last the range that containers and virtual machines crowd.
fn rank(socket: &SocketAddr) -> u8 {
    match socket.ip() {
        IpAddr::V4(ip) if ip.is_link_local() || (ip.is_private() && ip.octets()[0] == 172) => 2,
        IpAddr::V4(ip) if ip.is_private() => 1,
        _ => 0,
    }
}
