//! The native program: the server by default, or a bot.

mod server;
mod sparring;
mod wasm;

use std::net::SocketAddr;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use ledges::ice::Ice;

/// Builds the game for the browser, serves its page, and introduces its players to each other.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, long_about = None)]
struct Arguments {
    /// Where to listen. For friends on your network, give this machine's address on it
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    #[command(flatten)]
    ice: Ice,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Joins a match as a native peer, and fights
    Bot {
        /// The invite link, in quotes
        link: String,
        /// Stand still, and print what this peer sees as lines of JSON
        #[arg(long)]
        watch: bool,
        #[command(flatten)]
        ice: Ice,
    },
}

fn main() -> ExitCode {
    let Arguments { listen, ice, command } = Arguments::parse();
    let outcome = match command {
        None => server::run(listen, ice),
        Some(Command::Bot { link, watch, ice }) => sparring::run(&link, watch, &ice),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
