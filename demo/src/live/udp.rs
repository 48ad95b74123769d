//! Plain UDP: where to bind, and which addresses to hand out.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, ensure};
use jostle::{Address, Udp};

use super::endpoint::{Listener, Target};

const USUAL_PORT: u16 = 7777;

pub fn listen(bind: Option<&str>, public: Option<&str>) -> Result<Listener> {
    let on_loopback = |port| Udp::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let udp = match bind {
        Some(address) => Udp::bind(address)?,
        None => on_loopback(USUAL_PORT).or_else(|_| on_loopback(0))?,
    };
    let local = udp.local_addr();
    let public = public.map(|name| public_address(&udp, name)).transpose()?;
    let own = reachable_at(local).into_iter().map(Address::from);
    Ok(Listener {
        is_exposed: public.is_some() || !local.ip().is_loopback(),
        addresses: public.into_iter().chain(own).collect(),
        transport: Box::new(udp),
    })
}

/// An IP address alone stands for the port that the socket has.
fn public_address(udp: &Udp, name: &str) -> Result<Address> {
    let with_port = |ip| SocketAddr::new(ip, udp.local_addr().port()).to_string();
    let cannot =
        || format!("--public {name} should be an IP address or host:port that others reach");
    let address =
        udp.resolve(name.trim().parse().map_or(name.into(), with_port)).with_context(cannot)?;
    let is_reachable = |at: SocketAddr| !at.ip().is_unspecified() && at.port() != 0;
    ensure!(address.to_socket().is_some_and(is_reachable), cannot());
    Ok(address)
}

/// Nobody can send to a wildcard address, so it stands for those of the machine's interfaces.
fn reachable_at(local: SocketAddr) -> Vec<SocketAddr> {
    if !local.ip().is_unspecified() {
        return vec![local];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let outward = interfaces.iter().filter(|it| !it.is_loopback() && !it.is_link_local());
    let ips = outward.map(if_addrs::Interface::ip).filter(|ip| ip.is_ipv4() == local.is_ipv4());
    ips.chain([loopback_like(local)]).map(|ip| SocketAddr::new(ip, local.port())).collect()
}

fn loopback_like(address: SocketAddr) -> IpAddr {
    if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// A socket that can reach the host, and the host's address.
pub fn dial(bind: Option<&str>, target: &Target) -> Result<(Udp, Address)> {
    let name = match target {
        Target::Name(name) => name.clone(),
        Target::Invite(invite) => (invite.address().to_socket())
            .context("the invite is not for UDP; add --transport iroh")?
            .to_string(),
    };
    if let Some(bind) = bind {
        let udp = Udp::bind(bind)?;
        let host = udp.resolve(name)?;
        return Ok((udp, host));
    }
    let cannot = || format!("cannot join {name}, which should be host:port or an invite");
    // A host binds IPv4 unless told otherwise, so that is the better guess for `localhost`.
    let found = name.to_socket_addrs().with_context(cannot)?.min_by_key(SocketAddr::is_ipv6);
    let host = found.filter(|host| host.port() != 0).with_context(cannot)?;
    let local = match host.ip() {
        ip if ip.is_loopback() => loopback_like(host),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok((Udp::bind(SocketAddr::new(local, 0))?, host.into()))
}
