//! `host` and `join`: one real peer, in real time.

pub mod connect;
mod frame_loop;
mod iroh;
mod list;
mod player_file;
mod udp;

use std::thread;

use anyhow::{Result, anyhow};
use jostle::{Invite, RoomCode};

use crate::cli::flags::{PeerFlags, TransportFlag};
use crate::cli::{Host, Join};
use crate::measure::report::Report;
use crate::output::trace::Trace;
use crate::output::{file, note};
use crate::stop::Stop;
use crate::window::display::Display;
use crate::window::game;
use connect::Connection;

pub fn host(args: &Host) -> Result<()> {
    take_part(&args.peer, || {
        let (connection, invites) = connect::host(args)?;
        invites.iter().for_each(|invite| announce(invite, args.peer.transport));
        announce_code(&connection.net.room_code()?, args.peer.transport);
        Ok(connection)
    })
}

pub fn join(args: &Join) -> Result<()> {
    match &args.code {
        Some(pasted) => take_part(&args.peer, || connect::join(pasted, &args.peer)),
        None => list::run(&args.peer),
    }
}

fn announce_code(code: &RoomCode, transport: TransportFlag) {
    let (who, flag) = match transport {
        TransportFlag::Udp => ("A friend on this network", ""),
        TransportFlag::Iroh => ("A friend", " --transport iroh"),
    };
    note(format_args!("The room code is {code}. {who} runs the demo with: join {code}{flag}"));
}

fn announce(invite: &Invite, transport: TransportFlag) {
    let (place, flag) = match transport {
        TransportFlag::Udp => (invite.address().to_string(), ""),
        TransportFlag::Iroh => ("iroh".into(), " --transport iroh"),
    };
    let kind = if invite.key().is_some() { "private" } else { "public" };
    note(format_args!(
        "Hosting on {place} in a {kind} match. To join, run the demo with: join {invite}{flag}"
    ));
}

/// Whatever can fail on this machine is tried first, so that nobody joins a peer that then gives up.
fn take_part(flags: &PeerFlags, connect: impl FnOnce() -> Result<Connection>) -> Result<()> {
    let trace = Trace::create(flags.output.trace.as_deref())?;
    let recording = flags.record.as_deref().map(file::create).transpose()?;
    let connect = || -> Result<Connection> {
        let mut connection = connect()?;
        recording.map(|file| connection.net.record(file)).transpose()?;
        Ok(connection)
    };
    let stop = Stop::on_interrupt()?;
    if flags.tile.is_some() {
        stop.raise_when_stdin_closes();
    }
    let report = if flags.headless {
        frame_loop::run(connect()?, flags, trace, None, &stop)?
    } else {
        in_window(game::open(flags.tile)?, connect()?, flags, trace, &stop)?
    };
    report.map_or(Ok(()), |report| report.print(flags.output.json))
}

/// Plays until the window is closed, the time is up or `stop` is raised.
pub fn in_window(
    display: Display,
    connection: Connection,
    flags: &PeerFlags,
    trace: Trace,
    stop: &Stop,
) -> Result<Option<Report>> {
    let (screen, bridge) = game::screen_and_bridge(flags.brawl.couch, stop.clone());
    thread::scope(|scope| {
        let game = scope.spawn(|| {
            let _ends_window = stop.raised_on_drop();
            frame_loop::run(connection, flags, trace, Some(bridge), stop)
        });
        let shown = {
            let _ends_game = stop.raised_on_drop();
            display.run(screen)
        };
        shown.and(game.join().map_err(|_| anyhow!("the game's thread panicked"))?)
    })
}
