//! Timers that stop or jump.

use crate::support::*;

/// The most ticks between any two clocks, beyond the frame by which their readings differ.
fn spread(game: &Match) -> f64 {
    let times = || game.seats.iter().map(|&seat| game.sim[seat].match_time().ticks());
    times().fold(f64::MIN, f64::max) - times().fold(f64::MAX, f64::min) - 1.0
}

#[test]
fn clocks_agree_within_three_seconds_of_any_sleep_or_jump_and_never_go_back() {
    let sleeps = [40, 90, 300, 5000, 9000].map(|millis| (millis, 0));
    let jumps = [40, 90, 300, 5000, 600_000, 3_600_000].map(|millis| (0, millis));
    for (seed, (sleep, jump)) in (0..).zip(sleeps.into_iter().chain(jumps)) {
        for who in 0..2 {
            let mut fight = Skirmish::new(seed, 3, clean(100).jitter(ms(5)).loss(0.02));
            let (seats, what) = (
                fight.game.seats.clone(),
                format!("peer {who}, {sleep} ms asleep, {jump} ms jump"),
            );
            fight.game.sim.set_asleep(seats[who], true).unwrap();
            fight.play(sleep);
            fight.game.sim.set_asleep(seats[who], false).unwrap();
            fight.game.sim.jump_timer(seats[who], ms(jump)).unwrap();
            for _ in 0..150 {
                let before =
                    Vec::from_iter(seats.iter().map(|&seat| fight.game.sim[seat].match_time()));
                fight.play(20);
                assert!(
                    seats
                        .iter()
                        .zip(before)
                        .all(|(&s, time)| fight.game.sim[s].match_time() >= time),
                    "{what}"
                );
            }
            assert!(spread(&fight.game) < 1.0, "{:.1} ticks, {what}", spread(&fight.game));
            fight.play(1000);
            fight.take_hits();
            fight.play(4000);
            let hits = fight.take_hits();
            assert!(hits.confirmed > 10 && hits.denied <= 1, "{hits:?}, {what}");
            assert_eq!(fight.game.roster(seats[0]), [0, 1, 2], "{what}");
        }
    }
}

#[test]
fn a_timer_that_jumps_by_over_a_day_leaves_every_peer_in_step() {
    for jumper in 0..2 {
        let (mut game, seats) = Match::standing(1, rough(80), [0.0, 100.0, 200.0]);
        game.sim.jump_timer(seats[jumper], ms(25 * 3_600_000)).unwrap();
        game.wait(3000);
        game.fighter(seats[jumper]).at[0] = -500.0;
        game.wait(2000);
        let id = game.fighter(seats[jumper]).id;
        for seat in seats {
            let net = &game.sim[seat];
            assert!((net.current_tick() - game.sim[seats[2]].current_tick()).abs() <= 2);
            assert_eq!((net.peers().count(), net.object(id).unwrap().position()[0]), (3, -500.0));
        }
    }
}
