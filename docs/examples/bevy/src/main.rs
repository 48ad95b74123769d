//! The duel with no window: a bot plays, and the arena is a line of text. Ctrl+C leaves.
//!
//!     cargo run -- host 127.0.0.1:7777
//!     cargo run -- join 127.0.0.1:7777

use std::io::{self, Write};
use std::time::Duration;

use bevy::app::{ScheduleRunnerPlugin, TerminalCtrlCHandlerPlugin};
use bevy::prelude::*;
use jostle::{Session, Udp};
use jostle_bevy::game::{self, ARENA_WIDTH, Duel, Pad};
use jostle_bevy::net::{Net, NetEvent, NetObject, NetShot, Own};

const FRAME: Duration = Duration::from_millis(10);
const COLUMNS: usize = 64;

fn main() -> AppExit {
    let session = match connect() {
        Ok(session) => session,
        Err(error) => {
            eprintln!("{error}");
            return AppExit::error();
        }
    };
    App::new()
        .add_plugins(MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(FRAME)))
        .add_plugins((TerminalCtrlCHandlerPlugin, game::plugin))
        .insert_resource(Net::new(session))
        .add_systems(PreUpdate, bot)
        .add_systems(Update, draw)
        .add_observer(exit_when_closed)
        .run()
}

fn connect() -> Result<Session<Duel>, Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
    match &args[..] {
        [_, role, at] if role == "host" => {
            let session = Session::host(Udp::bind(at)?, game::config())?;
            println!("{}", session.room_code()?);
            Ok(session)
        }
        [_, role, pasted] if role == "join" => {
            let bind = if pasted.starts_with("127.") { "127.0.0.1:0" } else { "0.0.0.0:0" };
            Ok(Session::join(Udp::bind(bind)?, pasted, game::config())?)
        }
        _ => Err("usage: cargo run -- host ADDRESS:PORT | join CODE".into()),
    }
}

/// Runs at another fighter, and fires.
fn bot(
    me: Single<&Transform, With<Own>>,
    others: Query<&Transform, (With<NetObject>, Without<Own>)>,
    mut pad: ResMut<Pad>,
) {
    let side = others.iter().next().map(|other| (other.translation.x - me.translation.x).signum());
    *pad = Pad { run: side.unwrap_or(0.0), fire: side.map(|side| Vec2::X * side) };
}

/// Shows each fighter as its health.
fn draw(
    net: Res<Net<Duel>>,
    fighters: Query<(&NetObject, &Transform)>,
    shots: Query<&Transform, With<NetShot>>,
) -> Result {
    let mut row = ['_'; COLUMNS];
    let column = |at: &Transform| (at.translation.x / ARENA_WIDTH * COLUMNS as f32) as usize;
    for at in &shots {
        row[column(at).min(COLUMNS - 1)] = '-';
    }
    for (&NetObject(id), at) in &fighters {
        let digit = net.object(id).and_then(|body| char::from_digit(body.state().0.into(), 10));
        row[column(at).min(COLUMNS - 1)] = digit.unwrap_or('?');
    }
    write!(io::stdout(), "\r{} ", String::from_iter(row)).ignore()?;
    io::stdout().flush().ignore()
}

fn exit_when_closed(event: On<NetEvent<Duel>>, mut exit: MessageWriter<AppExit>) {
    match &event.0 {
        jostle::Event::JoinFailed { reason, .. } => eprintln!("\ncould not join: {reason}"),
        jostle::Event::Closed { reason, .. } => eprintln!("\nout of the match: {reason}"),
        _ => return,
    }
    exit.write(AppExit::error());
}
