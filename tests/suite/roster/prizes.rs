//! Claims for pickups.

use jostle::{Event, Prize};

use crate::support::*;

#[test]
fn of_two_claims_in_one_tick_one_is_granted_one_denied_and_the_arbiter_has_no_edge() {
    let mut game = Match::new(1, 3, rough(150));
    let [host, guest, other] = game.first();
    game.play(200_500, |Turn { seat, net, .. }| {
        let tick = net.current_tick().number();
        if seat != other && tick % 60 == 0 && tick < 12_000 {
            net.claim(Prize::new(0, tick as u32)).unwrap();
        }
    });
    let prizes = &game.sim[other].match_state().prizes;
    let won = [host, guest].map(|seat| {
        assert_eq!(&game.sim[seat].match_state().prizes, prizes);
        let won = prizes.iter().filter(|prize| prize.2 == game.peer(seat)).count();
        assert_eq!(won + seen!(game[seat], Event::ClaimDenied { .. } => ()).len(), prizes.len());
        won
    });
    assert!(prizes.len() > 190 && won.iter().all(|&won| won > 75), "{won:?}");
}

#[test]
fn the_earliest_claim_wins_though_the_arbiters_own_arrives_first() {
    let mut game = Match::new(2, 2, clean(300));
    let [host, guest] = game.first();
    let prize = Prize::new(3, 1);
    game.sim[guest].claim(prize).unwrap();
    game.wait(50);
    game.sim[host].claim(prize).unwrap();
    game.wait(1000);
    assert_eq!(game.sim[host].last_grant(3), Some((prize, game.peer(guest))));

    game.sim[host].claim(prize).unwrap();
    game.wait(1000);
    assert_eq!(seen!(game[host], Event::ClaimDenied { prize, .. } => *prize), [prize; 2]);
    assert_eq!(game.sim[guest].match_state().prizes.len(), 1);
}

#[test]
fn whenever_the_arbiter_crashes_around_a_grant_the_survivors_have_one_winner() {
    for delay in (0..400).step_by(25) {
        let mut game = Match::with(config().timeout(ms(2000)), delay, 4, rough(100));
        let [host, b, c, d] = game.first();
        game.sim.set_path(host, b, cut()).unwrap();
        [c, d].iter().for_each(|&seat| game.sim[seat].claim(Prize::new(0, 0)).unwrap());
        game.wait(delay);
        game.sim.crash(host).unwrap();
        game.wait(5000);
        let prizes = [b, c, d].map(|seat| game.sim[seat].match_state().prizes.clone());
        assert!(prizes[0].len() == 1 && prizes.iter().all(|p| *p == prizes[0]), "{prizes:?}");
        let denied = [c, d].map(|seat| seen!(game[seat], Event::ClaimDenied { .. } => ()).len());
        assert_eq!(denied[0] + denied[1], 1, "crash after {delay} ms");
    }
}
