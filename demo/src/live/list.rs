//! `join` with no argument: the public matches on the local network.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jostle::{ListedMatch, MatchList};
use serde_json::json;

use super::udp;
use crate::cli::flags::{PeerFlags, TransportFlag};
use crate::output;

/// Long enough for three broadcasts, since Wi-Fi loses some.
const LISTEN_FOR: Duration = Duration::from_millis(1200);
const POLL: Duration = Duration::from_millis(10);

pub fn run(flags: &PeerFlags) -> Result<()> {
    ensure!(flags.transport == TransportFlag::Udp, "only UDP lists matches; give join a room code");
    let udp = udp::for_search(flags.bind.as_deref())?;
    let mut list = MatchList::new(udp, &flags.options().config())?;
    let started = Instant::now();
    while started.elapsed() < LISTEN_FOR {
        list.update(started.elapsed())?;
        thread::sleep(POLL);
    }

    let matches = Vec::from_iter(list.matches());
    if flags.output.json {
        return output::print_json(&Vec::from_iter(matches.into_iter().map(as_json)));
    }
    if matches.is_empty() {
        return output::print(
            "This network has no public match. To enter a private one: join CODE",
        );
    }
    let header = ["match", "players", "free seats", "to enter, run"];
    output::print(output::table(header, matches.into_iter().map(as_row)))
}

fn as_json(listed: &ListedMatch) -> serde_json::Value {
    json!({
        "name": listed.name,
        "address": listed.address.to_string(),
        "players": listed.players,
        "free_seats": listed.free_seats,
        "same_build": listed.is_same_build,
    })
}

fn as_row(listed: &ListedMatch) -> [String; 4] {
    let name = output::or_dash(Some(&listed.name).filter(|name| !name.is_empty()));
    let way_in = if listed.is_same_build {
        format!("join {}", listed.address)
    } else {
        "another version of the demo".into()
    };
    [name, listed.players.to_string(), listed.free_seats.to_string(), way_in]
}
