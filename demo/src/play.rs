//! `play`: this process hosts in the first window, and starts a joiner for each other window.

use std::env;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jostle::Address;

use crate::cli::flags::{OutputFlags, PeerFlags, TransportFlag, ViewFlag};
use crate::cli::{Host, Play};
use crate::live::{self, connect};
use crate::output::trace::Trace;
use crate::stop::Stop;
use crate::window::game;
use crate::window::tile::Tile;

/// How long guests get to leave by themselves.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(20);

/// The other windows' processes. None outlives this value.
#[derive(Default)]
struct Guests(Vec<Child>);

impl Guests {
    /// The lag, the rules and the teams reach a guest through the match. Its flags have the rest.
    fn start(&mut self, args: &Play, host: &Address, tile: Tile) -> Result<()> {
        let switches = [
            (args.bot, "--bot"),
            (args.brawl.rules.anticipates(), "--anticipation=on"),
            (!args.brawl.rules.anticipates(), "--anticipation=off"),
            (!args.brawl.rules.predicts_reactions(), "--reactions=confirmed"),
            (args.brawl.couch, "--couch"),
            (args.brawl.view == ViewFlag::Predicted, "--view=predicted"),
        ];
        let child = Command::new(env::current_exe()?)
            .args(["join", &host.to_string(), "--tile", &tile.to_string()])
            .args(["--seed", &args.brawl.lag.seed.wrapping_add(tile.number.into()).to_string()])
            .args(switches.into_iter().filter_map(|(on, flag)| on.then_some(flag)))
            .args(args.brawl.uplink.iter().map(|uplink| format!("--uplink={}", uplink.text)))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()?;
        self.0.push(child);
        Ok(())
    }
}

impl Drop for Guests {
    fn drop(&mut self) {
        // A guest leaves when its stdin closes.
        self.0.iter_mut().for_each(|guest| drop(guest.stdin.take()));
        let deadline = Instant::now() + GRACE;
        for guest in &mut self.0 {
            while matches!(guest.try_wait(), Ok(None)) && Instant::now() < deadline {
                thread::sleep(POLL);
            }
            // Neither can fail in a way that anything could be done about.
            let _ = guest.kill();
            let _ = guest.wait();
        }
    }
}

pub fn run(args: &Play) -> Result<()> {
    let tile = |number| Tile { number, of: args.players };
    let stop = Stop::on_interrupt()?;
    let display = game::open(Some(tile(1)))?;
    let peer = PeerFlags {
        bind: Some("127.0.0.1:0".into()),
        key: None,
        transport: TransportFlag::Udp,
        headless: false,
        bot: args.bot,
        name: args.name.clone(),
        spectate: false,
        player_file: None,
        record: None,
        seconds: None,
        tile: None,
        brawl: args.brawl.clone(),
        output: OutputFlags::default(),
    };
    let host = Host { no_key: false, public: None, peer };
    let (connection, invites) = connect::host(&host)?;
    // A guest on loopback needs no key, so none shows in the list of processes.
    let address = invites.first().context("the host has no address")?.address();
    let mut guests = Guests::default();
    for number in 2..=args.players {
        guests.start(args, address, tile(number)).context("cannot start another window")?;
    }
    live::in_window(display, connection, &host.peer, Trace::default(), &stop).map(drop)
}
