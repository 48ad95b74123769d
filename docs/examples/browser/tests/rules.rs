//! The rules, played on `sim` at 120 ms with loss, and judged by the scene that each peer draws.

use std::time::Duration;

use jostle::sim::{Seat, Sim};
use jostle::{Config, Error, Lag, PlayerKey, Side};
use ledges::arena::{Pad, SIZE, ledges};
use ledges::bot;
use ledges::rules::{Brawl, Fight, config};
use ledges::scene::{Fighter, Scene};
use ledges::scoreboard::{FULL_HEALTH, WINNING_SCORE};

const SEED: u64 = 7;
const IDLE: Pad = Pad { run: None, jump: false, fire: false };

struct Party {
    sim: Sim<Brawl>,
    seats: Vec<Seat>,
    fights: Vec<Fight>,
    /// What the host calls itself. The others have chosen no name.
    name: &'static str,
}

fn player(number: u8) -> Config {
    config("").player_key(PlayerKey::from_bytes([number + 1; 32]))
}

impl Party {
    /// They all join in the same moment, and then stand on the island.
    fn of(players: u8) -> Result<Self, Error> {
        println!("seed {SEED}");
        let mut sim = Sim::new(SEED);
        sim.set_lag(Lag::round_trip(Duration::from_millis(120)).loss(0.05))?;
        let host = sim.host(player(0))?;
        let mut party = Self { sim, seats: vec![host], fights: vec![Fight::default()], name: "" };
        (1..players).try_for_each(|number| party.join(number))?;
        party.play(3.0, |_, _| IDLE)?;
        Ok(party)
    }

    fn join(&mut self, number: u8) -> Result<(), Error> {
        self.seats.push(self.sim.join(self.seats[0], player(number))?);
        self.fights.push(Fight::default());
        Ok(())
    }

    fn play(
        &mut self,
        seconds: f32,
        mut pad: impl FnMut(usize, &Scene) -> Pad,
    ) -> Result<(), Error> {
        self.sim.play(Duration::from_secs_f32(seconds), |seat, net, now| {
            let pad = pad(seat.index(), &Scene::new(net, &[]));
            let name = if seat.index() == 0 { self.name } else { "" };
            self.fights[seat.index()].frame(net, now, pad, name).map(drop)
        })
    }

    /// The host presses `pad`, and the others nothing.
    fn host_plays(&mut self, seconds: f32, pad: Pad) -> Result<(), Error> {
        self.play(seconds, |seat, _| if seat == 0 { pad } else { IDLE })
    }

    /// The fighters on one seat's screen, by colour.
    fn seen_by(&self, seat: usize) -> Vec<Fighter> {
        let mut fighters = Scene::new(&self.sim[self.seats[seat]], &[]).fighters;
        fighters.sort_by_key(|fighter| fighter.colour);
        fighters
    }

    fn scores(&self, seat: usize) -> Vec<u32> {
        self.seen_by(seat).iter().map(|fighter| fighter.score).collect()
    }

    fn towards_the_guest(&self) -> Side {
        let fighters = self.seen_by(0);
        if fighters[0].at[0] < fighters[1].at[0] { Side::Right } else { Side::Left }
    }

    /// The host turns to the guest, and shoots until that has knocked the guest out once.
    fn host_scores(&mut self) -> Result<(), Error> {
        self.host_plays(0.05, Pad { run: Some(self.towards_the_guest()), ..IDLE })?;
        self.play(8.0, |_, scene| {
            let winning = scene.fighters.iter().any(|it| it.own && it.colour == 0 && it.score == 0);
            Pad { fire: winning, ..IDLE }
        })
    }
}

#[test]
fn four_that_join_at_once_wear_four_colours() -> Result<(), Error> {
    let party = Party::of(4)?;
    for seat in 0..4 {
        assert_eq!(Vec::from_iter(party.seen_by(seat).iter().map(|it| it.colour)), [0, 1, 2, 3]);
    }
    Ok(())
}

#[test]
fn a_runner_is_stopped_by_a_fighter_in_its_way() -> Result<(), Error> {
    let mut party = Party::of(2)?;
    let way = party.towards_the_guest();
    party.host_plays(4.0, Pad { run: Some(way), ..IDLE })?;
    for fighters in [party.seen_by(0), party.seen_by(1)] {
        let gap = (fighters[1].at[0] - fighters[0].at[0]) * way.sign();
        assert!((gap - SIZE.x).abs() < 6.0, "their centres are {gap} px apart");
    }
    Ok(())
}

#[test]
fn a_jump_passes_through_a_ledge_and_lands_on_it() -> Result<(), Error> {
    let mut party = Party::of(2)?;
    party.host_plays(0.02, Pad { jump: true, ..IDLE })?;
    party.host_plays(2.0, IDLE)?;
    assert_eq!(party.seen_by(1)[0].at[1] + SIZE.y / 2.0, ledges()[1].min()[1]);
    Ok(())
}

#[test]
fn a_knockout_scores_once_and_its_victim_comes_back() -> Result<(), Error> {
    let mut party = Party::of(2)?;
    party.host_scores()?;
    assert_eq!([party.scores(0), party.scores(1)], [[1, 0], [1, 0]]);
    assert_eq!(party.seen_by(0)[1].health, FULL_HEALTH);
    Ok(())
}

#[test]
fn a_fall_that_nobody_caused_scores_nothing() -> Result<(), Error> {
    let (mut party, mut fell) = (Party::of(2)?, false);
    let run = Some(party.towards_the_guest().opposite());
    party.play(8.0, |seat, scene| {
        fell |= scene.fighters.iter().any(|fighter| fighter.health == 0);
        if seat == 0 && !fell { Pad { run, ..IDLE } } else { IDLE }
    })?;
    assert!(fell && party.seen_by(1)[0].grounded);
    assert_eq!(party.scores(1), [0, 0]);
    Ok(())
}

#[test]
fn a_fall_scores_for_a_hit_just_before_it_and_not_for_one_long_before() -> Result<(), Error> {
    for (pause, score) in [(0.0, 1), (4.0, 0)] {
        let (mut party, mut fell) = (Party::of(2)?, false);
        let run = Some(party.towards_the_guest());
        party.host_plays(0.02, Pad { fire: true, ..IDLE })?;
        party.host_plays(0.9 + pause, IDLE)?;
        assert_eq!(party.seen_by(1)[1].health, FULL_HEALTH - 1);
        party.play(5.0, |seat, scene| {
            fell |= scene.fighters.iter().any(|fighter| fighter.health == 0);
            if seat == 1 && !fell { Pad { run, ..IDLE } } else { IDLE }
        })?;
        assert!(fell);
        assert_eq!(party.scores(0), [score, 0], "after {pause} s");
    }
    Ok(())
}

#[test]
fn a_name_is_shown_short_and_on_one_line() -> Result<(), Error> {
    let mut party = Party::of(2)?;
    for (typed, shown) in [(" Zoë\n\u{202e} the Unbeaten", "Zoë the Unbe"), ("\t", "Coral")] {
        party.name = typed;
        party.host_plays(1.0, IDLE)?;
        assert_eq!(Vec::from_iter(party.seen_by(1).iter().map(|it| &it.name)), [shown, "Mint"]);
    }
    Ok(())
}

#[test]
fn a_round_is_won_and_the_next_one_starts_from_nothing() -> Result<(), Error> {
    let (mut party, mut frames, mut bests) = (Party::of(3)?, [0; 3], vec![0]);
    party.play(120.0, |seat, scene| {
        let best = scene.fighters.iter().map(|it| it.score).max();
        bests.extend(best.filter(|best| seat == 0 && bests.last() != Some(best)));
        frames[seat] += 1;
        bot::pad(scene, frames[seat])
    })?;
    assert_eq!(bests.iter().max(), Some(&WINNING_SCORE));
    assert!(bests.windows(2).any(|pair| pair[0] == WINNING_SCORE && pair[1] <= 1), "{bests:?}");
    Ok(())
}

#[test]
fn two_that_return_in_the_other_order_have_their_colours_scores_and_health() -> Result<(), Error> {
    let (mut party, mut frames) = (Party::of(3)?, [0; 3]);
    party.play(20.0, |seat, scene| {
        frames[seat] += 1;
        bot::pad(scene, frames[seat])
    })?;
    party.play(4.0, |_, _| IDLE)?;
    let own = |party: &Party, seat| {
        party.seen_by(seat).iter().find(|it| it.own).map(|it| (it.colour, it.score, it.health))
    };
    let before = [1, 2].map(|seat| own(&party, seat));
    assert!(before.iter().flatten().any(|&(_, score, _)| score > 0), "{before:?}");
    assert!(before.iter().flatten().any(|&(.., health)| health < FULL_HEALTH), "{before:?}");

    party.sim.crash(party.seats[1])?;
    party.sim.crash(party.seats[2])?;
    party.play(15.0, |_, _| IDLE)?;
    assert_eq!(party.seen_by(0).len(), 1);
    party.join(2)?;
    party.play(1.0, |_, _| IDLE)?;
    party.join(1)?;
    party.play(3.0, |_, _| IDLE)?;
    assert_eq!([4, 3].map(|seat| own(&party, seat)), before);
    Ok(())
}
