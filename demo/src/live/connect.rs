//! From the flags to a session that hosts or joins.

use anyhow::{Result, bail};
use jostle::{Config, FakeLag, Invite, LagControl, RoomKey, Session, Transport};

use super::endpoint::{Listener, Target};
use super::{iroh, player_file, udp};
use crate::brawl::Net;
use crate::brawl::name::Name;
use crate::cli::flags::{PeerFlags, TransportFlag};
use crate::cli::{Host, Join};
use crate::conditions::Conditions;

pub struct Connection {
    pub net: Net,
    pub lag: LagControl,
}

type Lagged = FakeLag<Box<dyn Transport>>;

fn lagged(transport: Box<dyn Transport>, flags: &PeerFlags, seed: u64) -> Result<Lagged> {
    let lagged = FakeLag::new(transport, flags.brawl.lag.over(Conditions::default()).lag(), seed)?;
    lagged.control().set_uplink(flags.brawl.uplink.as_ref().map(|uplink| uplink.line))?;
    Ok(lagged)
}

fn config(flags: &PeerFlags) -> Result<Config> {
    let key = flags.player_file.as_deref().map(player_file::read_or_create).transpose()?;
    let name = flags.name.as_ref().map(Name::join_data).unwrap_or_default();
    Ok(flags.options().config().player_key(key).join_data(name))
}

/// Opens a match, and returns an invite for each address that it can be reached at.
pub fn host(Host { peer: flags, no_key, public }: &Host) -> Result<(Connection, Vec<Invite>)> {
    let listener = match flags.transport {
        TransportFlag::Udp => udp::listen(flags.bind.as_deref(), public.as_deref())?,
        TransportFlag::Iroh if public.is_some() => bail!("--public is for UDP; iroh finds its own"),
        TransportFlag::Iroh => {
            let (transport, address) = iroh::bind(flags.bind.as_deref())?;
            Listener { transport, addresses: vec![address], is_exposed: true }
        }
    };
    let key = match &flags.key {
        None if listener.is_exposed && !no_key => Some(RoomKey::generate()?),
        given => given.clone(),
    };
    let invites = listener.addresses.iter().map(|to| Invite::new(to, key.clone())).collect();
    let transport = lagged(listener.transport, flags, flags.brawl.lag.seed)?;
    let lag = transport.control();
    let net = Session::host(transport, config(flags)?.key(key))?;
    Ok((Connection { net, lag }, invites))
}

pub fn join(Join { address, peer: flags }: &Join) -> Result<Connection> {
    let target = Target::read(address)?;
    let (transport, host): (Box<dyn Transport>, _) = match (flags.transport, &target) {
        (TransportFlag::Udp, _) => {
            let (udp, host) = udp::dial(flags.bind.as_deref(), &target)?;
            (Box::new(udp), host)
        }
        (TransportFlag::Iroh, Target::Invite(invite)) => {
            (iroh::bind(flags.bind.as_deref())?.0, invite.address().clone())
        }
        (TransportFlag::Iroh, Target::Name(_)) => bail!("iroh needs an invite, not host:port"),
    };
    let invited = if let Target::Invite(invite) = &target { invite.key() } else { None };
    // With the host's seed, both directions would lose the same datagrams.
    let transport = lagged(transport, flags, !flags.brawl.lag.seed)?;
    let lag = transport.control();
    let config = config(flags)?.key(flags.key.clone().or(invited));
    Ok(Connection { net: Session::join(transport, host, config)?, lag })
}
