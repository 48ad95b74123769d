//! `host` and `join`: one real peer, in real time.

pub mod connect;
mod iroh;
pub mod runner;
pub mod stop;
mod udp;

use anyhow::Result;
use jostle::Invite;

use crate::cli::flags::{PeerFlags, TransportFlag};
use crate::cli::{Host, Join};
use crate::output::note;
use crate::output::trace::Trace;
use connect::Connection;
use runner::Headless;
use stop::Stop;

pub fn host(args: &Host) -> Result<()> {
    take_part(&args.peer, || {
        let (connection, invites) = connect::host(args)?;
        invites.iter().for_each(|invite| announce(invite, args.peer.transport));
        Ok(connection)
    })
}

pub fn join(args: &Join) -> Result<()> {
    take_part(&args.peer, || connect::join(args))
}

fn announce(invite: &Invite, transport: TransportFlag) {
    let (place, flag) = match transport {
        TransportFlag::Udp => (invite.address().to_string(), ""),
        TransportFlag::Iroh => ("iroh".into(), " --transport iroh"),
    };
    let key = if invite.key().is_some() { "with" } else { "without" };
    note(format_args!(
        "Hosting on {place} {key} a key. To join, run the demo with: join {invite}{flag}"
    ));
}

/// Whatever can fail on this machine is tried first, so that nobody joins a peer that then gives up.
fn take_part(flags: &PeerFlags, connect: impl FnOnce() -> Result<Connection>) -> Result<()> {
    let trace = Trace::create(flags.output.trace.as_deref())?;
    let stop = Stop::on_interrupt()?;
    if flags.tile.is_some() {
        stop.raise_when_stdin_closes();
    }
    let report = runner::run(connect()?, flags, trace, Headless { bot: flags.bot }, &stop)?;
    report.map_or(Ok(()), |report| report.print(flags.output.json))
}
