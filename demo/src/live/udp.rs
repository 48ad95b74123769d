//! Plain UDP: where to bind.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, Result};
use jostle::{Invite, RoomCode, Udp};

const USUAL_PORT: u16 = 7777;

pub fn for_host(bind: Option<&str>) -> Result<Udp> {
    let on = |port| Udp::bind(SocketAddr::from((Ipv4Addr::UNSPECIFIED, port)));
    Ok(match bind {
        Some(address) => Udp::bind(address)?,
        None => on(USUAL_PORT).or_else(|_| on(0))?,
    })
}

/// A socket that broadcasts on every network of this machine, unless `bind` names one.
pub fn for_search(bind: Option<&str>) -> Result<Udp> {
    Ok(Udp::bind(bind.unwrap_or("0.0.0.0:0"))?)
}

/// The `host:port` of `--public`. An IP address alone stands for the port that the socket has.
pub fn public_address(udp: &Udp, public: &str) -> String {
    match public.trim().parse() {
        Ok(ip) => SocketAddr::new(ip, udp.local_addr().port()).to_string(),
        Err(_) => public.into(),
    }
}

/// A socket that can reach the host in the pasted text. For a host on this machine it is on
/// loopback, so that no firewall asks the player about it.
pub fn for_guest(bind: Option<&str>, pasted: &str) -> Result<Udp> {
    let host = match pasted.parse::<Invite>() {
        Ok(invite) => {
            let socket = invite.address().to_socket();
            Some(socket.context("the invite is not for UDP; add --transport iroh")?)
        }
        Err(_) if pasted.parse::<RoomCode>().is_ok() => return for_search(bind),
        Err(_) => pasted.trim().parse().ok(),
    };
    if let Some(bind) = bind {
        return Ok(Udp::bind(bind)?);
    }
    let on = |ip: IpAddr| Udp::bind(SocketAddr::new(ip, 0));
    Ok(match host.map(|host| host.ip()) {
        Some(IpAddr::V4(ip)) if ip.is_loopback() => on(Ipv4Addr::LOCALHOST.into())?,
        Some(IpAddr::V6(ip)) if ip.is_loopback() => on(ip.into())?,
        Some(IpAddr::V4(_)) => on(Ipv4Addr::UNSPECIFIED.into())?,
        Some(IpAddr::V6(_)) => on(Ipv6Addr::UNSPECIFIED.into())?,
        // A host binds IPv4 unless told otherwise, so that is the better guess for a name.
        None => {
            let ipv4 = on(Ipv4Addr::UNSPECIFIED.into())?;
            match ipv4.resolve(pasted) {
                Ok(_) => ipv4,
                Err(_) => on(Ipv6Addr::UNSPECIFIED.into()).unwrap_or(ipv4),
            }
        }
    })
}
