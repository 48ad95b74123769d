//! A player comes back to its seat.

use jostle::sim::Seat;
use jostle::{Config, Departure, Event, Limit, PlayerKey, Refusal};

use crate::support::*;

/// A full match of a host, a guest, and a player with the key 1.
fn full_match(config: &Config) -> (Match, [Seat; 3]) {
    let mut game = Match::with(config.clone().max_peers(3), 0, 2, rough(150));
    game.try_join(known_as(1, config)).unwrap();
    let seats = game.first();
    (game, seats)
}

#[test]
fn a_player_gets_its_seat_back_at_once_from_any_address_in_a_full_and_closed_match() {
    for gone_for in [0, 15_000] {
        let (mut game, [host, guest, player]) = full_match(&config());
        let (old, start) = (game.peer(player), game.sim.now() + ms(gone_for));
        game.sim[host].set_open(false).unwrap();
        game.sim.crash(player).unwrap();
        game.wait(gone_for);
        let back = game.try_join(known_as(1, &config())).unwrap();
        assert!(game.sim.now() - start < ms(2000));
        assert_eq!(seen!(game[back], Event::Joined { was, .. } => *was), [Some(old)]);
        assert_eq!(
            seen!(game[guest], Event::PeerJoined { was, .. } => *was).pop(),
            Some(Some(old))
        );
        assert_eq!(
            game.sim[guest].player_id(game.peer(back)),
            Some(PlayerKey::from_bytes([1; 32]).id())
        );
        assert_eq!(game.sim[guest].held_seats().count(), 0);
    }
}

#[test]
fn a_seat_is_held_against_others_until_it_expires_or_is_given_up() {
    for given_up in [false, true] {
        let config = config().timeout(ms(2000)).seat_hold(ms(20_000));
        let (mut game, [host, guest, player]) = full_match(&config);
        let old = game.peer(player);
        game.sim.crash(player).unwrap();
        game.wait(3000);
        assert!(game.sim[guest].held_seats().map(|(peer, _)| peer).eq([old]));
        assert_eq!(game.try_join(known_as(2, &config)), Err(Refusal::SeatsHeld));
        if given_up {
            game.sim[host].release_seat(old).unwrap()
        } else {
            game.wait(20_000)
        }
        game.try_join(known_as(2, &config)).unwrap();
        assert_eq!(game.try_join(known_as(1, &config)), Err(Refusal::Full));
    }
}

#[test]
fn a_player_that_lost_its_generated_key_in_a_crash_is_not_locked_out_by_its_own_seat() {
    for (gone_for, same_address) in [(0, true), (0, false), (15_000, true), (15_000, false)] {
        let mut game = Match::with(config().max_peers(3).timeout(ms(3000)), 0, 3, rough(150));
        let [host, _, player] = game.first();
        game.sim.crash(player).unwrap();
        game.wait(gone_for);
        let back = if same_address { game.restart(player, host) } else { game.dial() };
        game.wait(8000);
        assert_eq!(game.roster(back), [0, 1, 3], "after {gone_for} ms");
        assert_eq!(game.sim[host].held_seats().count(), 0);
    }
}

#[test]
fn a_generated_key_that_the_game_kept_gets_its_player_back_into_a_closed_match_that_has_room() {
    for replaced in [false, true] {
        let mut game = Match::with(config().max_peers(3), 0, 3, rough(150));
        let [host, _, player] = game.first();
        let key = game.sim[player].player_key().clone();
        game.sim.crash(player).unwrap();
        game.wait(15_000);
        if replaced {
            game.try_join(config()).unwrap();
        }
        game.sim[host].set_open(false).unwrap();
        let back = game.try_join(config().player_key(key));
        let was = back.map(|back| seen!(game[back], Event::Joined { was, .. } => *was)[0]);
        assert_eq!(was, if replaced { Err(Refusal::Full) } else { Ok(Some(game.peer(player))) });
    }
}

#[test]
fn a_player_that_left_is_known_again_but_holds_no_seat() {
    let (mut game, [_, guest, player]) = full_match(&config());
    game.sim[player].leave();
    game.wait(2000);
    assert_eq!(game.sim[guest].held_seats().count(), 0);
    let back = game.try_join(known_as(1, &config())).unwrap();
    assert_eq!(seen!(game[back], Event::Joined { was, .. } => *was), [Some(game.peer(player))]);
}

#[test]
fn a_crashed_host_comes_back_through_a_member_and_its_key_is_no_use_while_it_lives() {
    let config = config().timeout(ms(2000));
    let mut game = Match::with(known_as(1, &config), 0, 1, clean(150));
    let ([host], guest) = (game.first(), game.try_join(config.clone()).unwrap());
    assert_eq!(game.try_join(known_as(1, &config)), Err(Refusal::PlayerKey));
    game.sim.crash(host).unwrap();
    let back = game.try_join(known_as(1, &config)).unwrap();
    assert_eq!(seen!(game[back], Event::Joined { was, .. } => *was), [Some(game.peer(host))]);
    assert!(
        !seen!(game[guest], Event::PeerLeft { reason, .. } => *reason).contains(&Departure::Left)
    );
}

#[test]
fn beyond_the_limit_the_player_that_left_first_is_forgotten() {
    let mut game = Match::new(0, 1, clean(0));
    let mut visit = |name| {
        let seat = game.try_join(known_as(name, &config())).unwrap();
        game.sim[seat].leave();
        game.wait(300);
        game.sim.crash(seat).unwrap();
        seen!(game[seat], Event::Joined { was, .. } => was.is_some())[0]
    };
    assert!((0..=Limit::FormerPlayers.max() as u8).all(|name| !visit(name)));
    assert!(visit(1) && !visit(0));
}

#[test]
fn a_player_key_prints_and_parses_and_debug_hides_it() {
    let key = PlayerKey::generate().unwrap();
    assert_eq!(format!(" {key}\n").parse::<PlayerKey>().unwrap(), key);
    assert!("abc".parse::<PlayerKey>().is_err());
    assert!(!format!("{:?}", config().player_key(key.clone())).contains(&key.to_string()));
}

#[test]
fn a_crashed_host_is_back_by_the_code_as_soon_as_it_has_been_passed_over() {
    for (guests, within) in [(1, 12_000), (2, 5_000), (4, 5_000)] {
        let mut game = Match::with(known_as(1, &config()), 0, 1, rough(150));
        let [host] = game.first();
        for _ in 0..guests {
            game.try_join(config()).unwrap();
        }
        let (code, crashed) = (game.sim[host].room_code().unwrap(), game.sim.now());
        game.sim.crash(host).unwrap();
        let back = game.try_join_at(code, known_as(1, &config())).unwrap();
        let took = game.sim.now() - crashed;
        assert!(took < ms(within), "with {guests} guests it took {took:?}");
        assert_eq!(seen!(game[back], Event::Joined { was, .. } => *was), [Some(game.peer(host))]);
    }
}
