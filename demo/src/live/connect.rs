//! From the flags to a session that hosts or joins.

use anyhow::{Context, Result, bail};
use jostle::{Config, FakeLag, Invite, LagControl, Session, Transport};

use super::{iroh, player_file, udp};
use crate::brawl::Net;
use crate::brawl::name::Name;
use crate::cli::Host;
use crate::cli::flags::{PeerFlags, TransportFlag};
use crate::conditions::{Conditions, LineKind};
use crate::window::game::killcam;

pub struct Connection {
    pub net: Net,
    pub lag: LagControl,
}

type Lagged = FakeLag<Box<dyn Transport>>;

fn lagged(transport: Box<dyn Transport>, flags: &PeerFlags, seed: u64) -> Result<Lagged> {
    let lagged = FakeLag::new(transport, flags.brawl.lag.over(Conditions::default()).lag(), seed)?;
    set_line(&lagged.control(), flags.brawl.line, flags)?;
    Ok(lagged)
}

/// Puts this peer on a kind of line. A steady one keeps to `--uplink`.
pub fn set_line(lag: &LagControl, line: LineKind, flags: &PeerFlags) -> Result<()> {
    lag.set_line(line.line())?;
    if line == LineKind::Steady {
        lag.set_uplink(flags.brawl.uplink())?;
    }
    Ok(())
}

fn config(flags: &PeerFlags) -> Result<Config> {
    let key = flags.player_file.as_deref().map(player_file::read_or_create).transpose()?;
    let name = flags.name.as_ref().map(Name::join_data).unwrap_or_default();
    let config = flags.options().config().key(flags.key.clone()).player_key(key).join_data(name);
    Ok(if flags.headless { config } else { config.killcam(killcam::LENGTH) })
}

/// Opens a match, and returns the invites to it. The one for `--public` is first.
pub fn host(Host { peer: flags, no_key, public }: &Host) -> Result<(Connection, Vec<Invite>)> {
    let (transport, public): (Box<dyn Transport>, _) = match flags.transport {
        TransportFlag::Udp => {
            let udp = udp::for_host(flags.bind.as_deref())?;
            let public = public.as_deref().map(|public| udp::public_address(&udp, public));
            (Box::new(udp), public)
        }
        TransportFlag::Iroh if public.is_some() => bail!("--public is for UDP; iroh finds its own"),
        TransportFlag::Iroh => (iroh::bind(flags.bind.as_deref())?, None),
    };
    let transport = lagged(transport, flags, flags.brawl.lag.seed)?;
    let lag = transport.control();
    let name = flags.name.as_ref().map(Name::to_string).unwrap_or_default();
    let net = Session::host(transport, config(flags)?.public(*no_key).match_name(name))?;

    let invites = match public {
        // A machine that is on no network has no address to name, and its code still works there.
        None => Vec::from_iter(net.invite().ok()),
        Some(address) => {
            let advice = "--public should be an IP address or host:port that others reach";
            let forwarded = net.invite_at(address).context(advice)?;
            // Friends behind the same router may not get through its forwarded port.
            [forwarded].into_iter().chain(net.invite().ok()).collect()
        }
    };
    Ok((Connection { net, lag }, invites))
}

pub fn join(pasted: &str, flags: &PeerFlags) -> Result<Connection> {
    let transport: Box<dyn Transport> = match flags.transport {
        TransportFlag::Udp => Box::new(udp::for_guest(flags.bind.as_deref(), pasted)?),
        TransportFlag::Iroh => iroh::bind(flags.bind.as_deref())?,
    };
    // With the host's seed, both directions would lose the same datagrams.
    let transport = lagged(transport, flags, !flags.brawl.lag.seed)?;
    let lag = transport.control();
    Ok(Connection { net: Session::join(transport, pasted, config(flags)?)?, lag })
}
