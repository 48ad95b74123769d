//! The game, tested on `sim`: real sessions, a bad network, and virtual time.

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Error, Lag, Session, Status};

use crate::bot;
use crate::offline::Pad;
use crate::online::{Brawl, Peer, config};

struct Party {
    sim: Sim<Brawl>,
    seats: Vec<Seat>,
    peers: Vec<Peer>,
}

impl Party {
    /// A host and a guest on a bad network.
    fn new(seed: u64) -> Result<Self, Error> {
        let mut sim = Sim::new(seed);
        sim.set_lag(Lag::round_trip(Duration::from_millis(150)).loss(0.05))?;
        let host = sim.host(config())?;
        let guest = sim.join(host, config())?;
        Ok(Self { sim, seats: vec![host, guest], peers: vec![Peer::default(), Peer::default()] })
    }

    fn play(&mut self, seconds: u64, player: fn(&Session<Brawl>) -> Pad) -> Result<(), Error> {
        self.sim.run(Duration::from_secs(seconds), |seat, net| {
            self.peers[seat.index()].frame(net, player(net))
        })
    }
}

fn idle(_: &Session<Brawl>) -> Pad {
    Pad::default()
}

#[test]
fn a_late_joiner_gets_the_score_even_after_the_host_has_crashed() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    let (host, guest) = (party.seats[0], party.seats[1]);
    party.play(30, bot)?;
    party.sim.crash(host)?;
    party.play(12, idle)?;

    let late = party.sim.join(guest, config())?;
    party.peers.push(Peer::default());
    party.play(3, idle)?;
    assert!(party.sim[guest].match_state().values().sum::<u32>() > 0);
    assert_eq!(party.sim[late].match_state(), party.sim[guest].match_state());
    Ok(())
}

#[test]
fn two_fighters_that_run_at_each_other_do_not_pass() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    party.play(2, idle)?;
    party
        .play(5, |net| Pad { run: if net.is_arbiter() { 1.0 } else { -1.0 }, ..Pad::default() })?;
    let x = |seat: usize| party.peers[seat].player.as_ref().map(|player| player.mover.centre.x);
    assert!(x(0) > Some(200.0) && x(0) < x(1));
    Ok(())
}

#[test]
fn a_player_who_is_kicked_in_the_middle_of_a_fight_ends_without_an_error() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    let (host, guest) = (party.seats[0], party.seats[1]);
    party.play(5, bot)?;
    let kicked = party.sim[guest].me().ok_or(Error::NotInMatch)?;
    party.sim[host].kick(kicked)?;
    party.play(3, bot)?;
    assert_eq!(party.sim[guest].status(), Status::Closed);
    Ok(())
}
