//! The game, tested on `sim`: real sessions, a bad network, and virtual time.

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Error, Lag, Session, Status};

use crate::bot;
use crate::game::{Brawl, Pad, config};

struct Party {
    sim: Sim<Brawl>,
    host: Seat,
    guest: Seat,
    /// One for each machine that may join.
    games: [Brawl; 3],
}

impl Party {
    /// A host and a guest on a bad network.
    fn new(seed: u64) -> Result<Self, Error> {
        let mut sim = Sim::new(seed);
        sim.set_lag(Lag::round_trip(Duration::from_millis(150)).loss(0.05))?;
        let host = sim.host(config())?;
        let guest = sim.join(host, config())?;
        Ok(Self { sim, host, guest, games: Default::default() })
    }

    fn play(&mut self, seconds: u64, player: fn(&Session<Brawl>) -> Pad) -> Result<(), Error> {
        self.sim.play(Duration::from_secs(seconds), |seat, net, now| {
            self.games[seat.index()].frame(net, now, player(net))
        })
    }
}

fn idle(_: &Session<Brawl>) -> Pad {
    Pad::default()
}

#[test]
fn every_round_has_one_winner_who_is_the_same_on_every_peer() -> Result<(), Error> {
    for seed in 0..5 {
        let mut party = Party::new(seed)?;
        party.play(20, bot)?;
        let late = party.sim.join(party.guest, config())?;
        party.sim.set_frame_rate(late, 144.0)?;
        party.play(60, bot)?;
        party.play(3, idle)?;

        let table = party.sim[party.host].match_state();
        assert!(table.winners.len() >= 3, "seed {seed}: {table:?}");
        assert!(table.score.values().filter(|&&count| count >= 5).count() <= 1, "seed {seed}");
        assert_eq!(party.sim[party.guest].match_state(), table, "seed {seed}");
        assert_eq!(party.sim[late].match_state(), table, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_late_joiner_gets_the_score_even_after_the_host_has_crashed() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    party.play(30, bot)?;
    party.sim.crash(party.host)?;
    party.play(12, idle)?;

    let late = party.sim.join(party.guest, config())?;
    party.play(3, idle)?;
    assert!(!party.sim[party.guest].match_state().winners.is_empty());
    assert_eq!(party.sim[late].match_state(), party.sim[party.guest].match_state());
    Ok(())
}

#[test]
fn a_player_who_has_slept_or_been_offline_for_a_round_is_back_in_the_fight() -> Result<(), Error> {
    let ways_out = [Sim::set_asleep, Sim::set_offline];
    for (set_away, who) in ways_out.into_iter().flat_map(|way| (0..3).map(move |who| (way, who))) {
        let mut party = Party::new(7)?;
        let seats = [party.host, party.guest, party.sim.join(party.host, config())?];
        party.play(10, bot)?;
        set_away(&mut party.sim, seats[who], true)?;
        party.play(40, bot)?;
        set_away(&mut party.sim, seats[who], false)?;
        party.play(3, idle)?;
        for seat in seats {
            assert_eq!(party.sim[seat].objects().count(), 3);
            assert_eq!(party.sim[seat].match_state(), party.sim[party.host].match_state());
        }
    }
    Ok(())
}

#[test]
fn two_fighters_that_run_at_each_other_do_not_pass() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    party.play(2, idle)?;
    party
        .play(5, |net| Pad { run: if net.is_arbiter() { 1.0 } else { -1.0 }, ..Pad::default() })?;
    let x = |seat: usize| party.games[seat].player.as_ref().map(|player| player.at.x);
    assert!(x(0) > Some(150.0) && x(0) < x(1));
    Ok(())
}

#[test]
fn a_shield_stops_every_shot() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    party.play(20, |net| Pad { shield: net.is_arbiter(), ready: false, ..bot(net) })?;
    assert_eq!(party.games[0].player.as_ref().map(|player| player.look.health), Some(100));
    assert!(party.sim[party.host].match_state().score.is_empty());
    Ok(())
}

#[test]
fn a_player_who_is_kicked_in_the_middle_of_a_fight_ends_without_an_error() -> Result<(), Error> {
    let mut party = Party::new(7)?;
    party.play(5, bot)?;
    let kicked = party.sim[party.guest].me().ok_or(Error::NotInMatch)?;
    party.sim[party.host].kick(kicked, "")?;
    party.play(3, bot)?;
    assert_eq!(party.sim[party.guest].status(), Status::Closed);
    Ok(())
}
