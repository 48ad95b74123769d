//! Making a session: a private match and its room code, a public match and the list of those, and
//! joining either.

use std::thread;
use std::time::{Duration, Instant};

use jostle::{Error, ListedMatch, MatchList, Session, Udp};

use crate::game::{Brawl, config};

pub fn host(bind: &str) -> Result<Session<Brawl>, Error> {
    let net = Session::host(Udp::bind(bind)?, config())?;
    println!("Tell a friend this code: {}", net.room_code()?);
    Ok(net)
}

pub fn join(bind: &str, typed: &str) -> Result<Session<Brawl>, Error> {
    Session::join(Udp::bind(bind)?, typed, config())
}

pub fn host_in_public(bind: &str) -> Result<Session<Brawl>, Error> {
    Session::host(Udp::bind(bind)?, config().public(true).match_name("Open brawl"))
}

/// A game with a menu calls `update` in each of the menu's frames instead.
pub fn public_matches(bind: &str) -> Result<Vec<ListedMatch>, Error> {
    let mut list = MatchList::new(Udp::bind(bind)?, &config())?;
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs(1) {
        list.update(started.elapsed())?;
        thread::sleep(Duration::from_millis(10));
    }
    Ok(list.matches().cloned().collect())
}
