//! The command line.

pub mod flags;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, Parser, Subcommand, value_parser};

use crate::brawl::name::Name;
use crate::output;
use crate::slide::scene::Scene;
use crate::units::{Pixels, Seconds};
use flags::{BrawlFlags, LagFlags, OutputFlags, PeerFlags, RuleFlags};

/// A small peer-to-peer brawler that shows what jostle does. With no command, it runs `play`.
#[derive(Debug, Parser)]
#[command(name = "jostle-demo", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    play: Play,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Opens a window for each player on this machine
    Play(Play),
    /// Hosts a match, and prints how to join it
    Host(Host),
    /// Joins a match, or with no code lists the public ones on this network
    Join(Join),
    /// Runs a scripted scene under each collision rule, in virtual time
    Slide(Slide),
    /// Runs a brawl of bots in virtual time
    Sim(Sim),
    /// Plays recordings of one match side by side
    Replay(Replay),
}

#[derive(Debug, Args)]
pub struct Play {
    /// How many windows to open, 1 to 8
    #[arg(long, value_name = "N", default_value_t = 2, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u8).range(1..=8))]
    pub players: u8,
    /// The name of the player in the first window
    #[arg(long)]
    pub name: Option<Name>,
    /// Bots play in every window
    #[arg(long)]
    pub bot: bool,
    #[command(flatten)]
    pub brawl: BrawlFlags,
}

#[derive(Debug, Args)]
pub struct Host {
    /// Lists the match on this network, and lets in anyone, with no code or invite
    #[arg(long, conflicts_with = "key")]
    pub no_key: bool,
    /// Also prints an invite for this address, at which a router forwards a port to --bind
    #[arg(long, value_name = "ADDR", requires = "bind")]
    pub public: Option<String>,
    #[command(flatten)]
    pub peer: PeerFlags,
}

#[derive(Debug, Args)]
pub struct Join {
    /// A room code, an invite, or host:port for a match on this machine or with no key
    #[arg(value_name = "CODE")]
    pub code: Option<String>,
    #[command(flatten)]
    pub peer: PeerFlags,
}

#[derive(Debug, Args)]
pub struct Slide {
    /// The script that the two bodies follow
    #[arg(long, value_enum, default_value_t = Scene::Landing)]
    pub scene: Scene,
    /// The distance between the bodies' centres at the start [default: 110, or 48 for punch]
    #[arg(long, value_name = "PX", allow_hyphen_values = true)]
    pub gap: Option<Pixels>,
    /// Gives the chaser the higher id
    #[arg(long)]
    pub swap_ids: bool,
    /// Draws both bodies' x over time, or with --sweep the heat map
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// Runs every gap, round trip and id order, and draws a heat map [default file: sweep.svg]
    #[arg(long, conflicts_with_all = ["gap", "swap_ids", "rtt", "trace", "watch"])]
    pub sweep: bool,
    /// Draws both peers' recordings of the scene side by side, under the first rule
    #[arg(long, value_name = "FILE.svg", conflicts_with = "sweep")]
    pub film: Option<PathBuf>,
    /// Plays the scene in a window
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub lag: LagFlags,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Args)]
pub struct Sim {
    /// How many peers play, 1 to 16
    #[arg(long, value_name = "N", default_value_t = 2, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u8).range(1..=16))]
    pub players: u8,
    /// How long the bots play, in virtual time
    #[arg(long, value_name = "S", default_value = "60", allow_hyphen_values = true)]
    pub seconds: Seconds,
    #[command(flatten)]
    pub brawl: BrawlFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Args)]
pub struct Replay {
    /// What `host --record` and `join --record` have written, for up to 16 players
    #[arg(value_name = "FILE", required = true, num_args = 1..=16)]
    pub files: Vec<PathBuf>,
    /// Opens no window
    #[arg(long)]
    pub headless: bool,
    /// Writes a row for each tick, recording and object
    #[arg(long, value_name = "FILE.csv")]
    pub trace: Option<PathBuf>,
    /// Draws each link's round trip, loss, view delay and traffic over the match
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

/// The command to run. There is none if help or the version was asked for, and has been printed.
pub fn parse() -> Result<Option<Command>> {
    match Cli::try_parse() {
        Ok(Cli { command, play }) => Ok(Some(command.unwrap_or(Command::Play(play)))),
        Err(help) if !help.use_stderr() => {
            output::print(help.to_string().trim_end()).map(|()| None)
        }
        Err(error) => {
            // The cause is clap's first paragraph. Tips and the usage follow it.
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default();
            bail!("{}", cause.trim_start_matches("error: "))
        }
    }
}
