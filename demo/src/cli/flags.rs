//! The groups of flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use jostle::{Line, RoomKey, Rule, View};

use crate::brawl::name::Name;
use crate::brawl::options::{MatchChanges, Options};
use crate::conditions::{ConditionChanges, Conditions, LineKind, Uplink};
use crate::units::{Millis, Percent, Seconds};
use crate::window::tile::Tile;

#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Fake lag")]
pub struct LagFlags {
    /// The round trip to add [default: 200 for slide, otherwise 0]
    #[arg(long, value_name = "MS", allow_hyphen_values = true)]
    pub rtt: Option<Millis>,
    /// How far each datagram's delay varies, either way
    #[arg(long, value_name = "MS", allow_hyphen_values = true)]
    pub jitter: Option<Millis>,
    /// The share of datagrams lost in each direction
    #[arg(long, value_name = "PCT", allow_hyphen_values = true)]
    pub loss: Option<Percent>,
    /// Seeds the fake lag and the bots
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    pub seed: u64,
}

impl LagFlags {
    fn changes(self) -> ConditionChanges {
        ConditionChanges { rtt: self.rtt, jitter: self.jitter, loss: self.loss }
    }

    /// `base`, with whatever the flags name changed.
    pub fn over(self, base: Conditions) -> Conditions {
        self.changes().applied_to(base)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OnOff {
    On,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ReactionsFlag {
    /// At once
    Predicted,
    /// When the victim's owner has moved it
    Confirmed,
}

#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Contacts and hits")]
pub struct RuleFlags {
    #[arg(long, value_name = "R", help = rule_help())]
    pub rule: Option<Rule>,
    /// Lets a contact push a body without end; the host's choice counts
    #[arg(long)]
    pub no_push_limit: bool,
    /// Stops a body where the other is by now
    #[arg(long, value_enum, default_value_t = anticipation_by_default())]
    pub anticipation: OnOff,
    /// When an attacker sees its victim react
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = ReactionsFlag::Predicted)]
    pub reactions: ReactionsFlag,
}

fn rule_help() -> String {
    let default = Rule::default();
    format!("naive, one-sided, suspend or aligned [default: {default}; slide compares all four]")
}

fn anticipation_by_default() -> OnOff {
    if Options::default().anticipation { OnOff::On } else { OnOff::Off }
}

impl RuleFlags {
    pub fn anticipates(&self) -> bool {
        self.anticipation == OnOff::On
    }

    pub fn predicts_reactions(&self) -> bool {
        self.reactions == ReactionsFlag::Predicted
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Writes a row for each tick, peer and object
    #[arg(long, value_name = "FILE.csv")]
    pub trace: Option<PathBuf>,
    /// Prints the results as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ViewFlag {
    Interpolated,
    Predicted,
}

impl From<ViewFlag> for View {
    fn from(flag: ViewFlag) -> Self {
        match flag {
            ViewFlag::Interpolated => Self::Interpolated,
            ViewFlag::Predicted => Self::Predicted,
        }
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "The brawl")]
pub struct BrawlFlags {
    /// Even peers play against odd peers
    #[arg(long)]
    pub teams: bool,
    /// Gives a peer two fighters, for two players on one keyboard
    #[arg(long)]
    pub couch: bool,
    /// How other peers' objects are drawn
    #[arg(long, value_enum, default_value_t = ViewFlag::Interpolated)]
    pub view: ViewFlag,
    /// Judges hits by where the target is now, not by what the shooter saw
    #[arg(long)]
    pub no_lag_compensation: bool,
    /// Limits what each peer of this command sends, such as 256kbit, with a queue of 1 s
    #[arg(long, value_name = "RATE", allow_hyphen_values = true, help_heading = "Fake lag")]
    pub uplink: Option<Uplink>,
    /// Puts this peer on that kind of line; for play and sim, the host
    #[arg(
        long,
        value_enum,
        default_value_t,
        ignore_case = true,
        conflicts_with = "uplink",
        help_heading = "Fake lag"
    )]
    pub line: LineKind,
    #[command(flatten)]
    pub lag: LagFlags,
    #[command(flatten)]
    pub rules: RuleFlags,
}

impl BrawlFlags {
    pub fn uplink(&self) -> Option<Line> {
        self.uplink.as_ref().map(|uplink| uplink.line)
    }

    pub fn options(&self) -> Options {
        Options {
            couch: self.couch,
            spectate: false,
            view: self.view.into(),
            anticipation: self.rules.anticipates(),
            no_push_limit: self.rules.no_push_limit,
            bot_seed: self.lag.seed,
            for_match: MatchChanges {
                rule: self.rules.rule,
                no_lag_compensation: self.no_lag_compensation,
                teams: self.teams,
                conditions: self.lag.changes(),
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TransportFlag {
    /// Plain UDP
    Udp,
    /// Through home routers, with the help of public relays
    Iroh,
}

/// The flags of one real peer.
#[derive(Clone, Debug, Args)]
pub struct PeerFlags {
    /// The local address, such as 127.0.0.1:7777 [default: every network of this machine]
    #[arg(long, value_name = "ADDR")]
    pub bind: Option<String>,
    /// A room key of your own, as 64 hex digits, which every joiner then needs
    #[arg(long, value_name = "HEX")]
    pub key: Option<RoomKey>,
    /// What carries the datagrams
    #[arg(long, value_enum, default_value_t = TransportFlag::Udp)]
    pub transport: TransportFlag,
    /// Opens no window
    #[arg(long)]
    pub headless: bool,
    /// A bot plays
    #[arg(long)]
    pub bot: bool,
    /// What the others see this player as
    #[arg(long)]
    pub name: Option<Name>,
    /// Watches, with no fighter
    #[arg(long, conflicts_with_all = ["bot", "couch"])]
    pub spectate: bool,
    /// Keeps a secret in this file, by which the player gets its seat and score back
    #[arg(long, value_name = "FILE")]
    pub player_file: Option<PathBuf>,
    /// Records what this peer sees, for `replay`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub record: Option<PathBuf>,
    /// Leaves after this long
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub seconds: Option<Seconds>,
    /// Set by `play`: the window's place among its siblings. The peer leaves when stdin closes.
    #[arg(long, hide = true)]
    pub tile: Option<Tile>,
    #[command(flatten)]
    pub brawl: BrawlFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

impl PeerFlags {
    pub fn options(&self) -> Options {
        Options { spectate: self.spectate, ..self.brawl.options() }
    }
}
