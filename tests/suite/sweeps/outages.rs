//! One peer is away for about the timeout. It may be dropped, and nobody else.

use jostle::Status;

use crate::support::*;

/// Says whether the peer that was away has stayed in the match, and not had to come back.
fn outage(seed: u64) -> bool {
    let mut dice = Dice::new(seed);
    let peers = dice.pick(&[3, 3, 4, 5, 5, 6, 8, 11, 16]);
    let timeout = dice.pick(&[2000, 4000, 10_000]);
    let mut game = Match::with(config().timeout(ms(timeout)), seed, peers, clean(30));
    game.sim.set_lag(clean(dice.pick(&[30, 100, 250])).jitter(ms(10)).loss(0.05)).unwrap();
    game.wait(1500);
    // The arbiter and its successor are the hard cases, and so is a length close to the timeout.
    let anyone = dice.below(peers);
    let any_length = dice.between(0.5, 1.5);
    let close = dice.between(-300.0, 100.0);
    let away = game.seats[dice.pick(&[0, 1, anyone])];
    let length = dice.pick(&[timeout as f32 * any_length, timeout as f32 + close]) as u64;
    let others = Vec::from_iter(game.seats.iter().copied().filter(|&seat| seat != away));
    let [frozen, deaf, mute] = dice.pick(&[
        [true, false, false],
        [false, true, true],
        [false, true, false],
        [false, false, true],
    ]);
    for (on, millis) in [(true, length), (false, timeout + 4000)] {
        game.sim.set_paused(away, on && frozen).unwrap();
        for &other in &others {
            game.sim.set_path(other, away, (on && deaf).then(cut)).unwrap();
            game.sim.set_path(away, other, (on && mute).then(cut)).unwrap();
        }
        game.wait(millis);
    }
    let roster = game.roster(others[0]);
    assert_eq!(roster.len(), peers, "seed {seed}");
    for &seat in &others {
        let what = format!(
            "{seat:?}, seed {seed}: {away:?} of {peers} was away for {length} of {timeout} ms"
        );
        assert_eq!(
            (game.sim[seat].status(), game.roster(seat)),
            (Status::Joined, roster.clone()),
            "{what}"
        );
        assert_eq!(game.peer(seat).number() as usize, seat.index(), "{what}");
    }
    game.peer(away).number() as usize == away.index()
}

fn run(seeds: u64) {
    let stayed = (0..seeds).filter(|&seed| outage(seed)).count() as u64;
    println!(
        "in {seeds} runs no other peer was dropped, and in {stayed} the one that was away stayed"
    );
    assert!(stayed > seeds / 5 && stayed < seeds * 4 / 5);
}

#[test]
fn a_peer_that_is_away_for_about_the_timeout_gets_no_other_dropped() {
    run(30);
}

#[test]
fn a_peer_that_was_away_is_still_the_one_to_go_when_the_arbiter_has_crashed_meanwhile() {
    for seed in 0..12 {
        let mut game = Match::new(seed, 4, clean(60));
        let [host, away, a, b] = game.first();
        game.sim.set_paused(away, true).unwrap();
        game.wait(8500);
        game.sim.crash(host).unwrap();
        game.wait(1350 + 20 * seed);
        game.sim.set_paused(away, false).unwrap();
        game.wait(25_000);
        assert_eq!([a, b].map(|seat| game.peer(seat).number()), [2, 3], "seed {seed}");
        assert_eq!((game.roster(a).len(), game.roster(a)), (3, game.roster(b)), "seed {seed}");
    }
}

#[test]
#[ignore = "long"]
fn a_thousand_outages() {
    run(1000);
}
