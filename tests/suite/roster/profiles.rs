//! The game can tell who every peer is that an event names.

use jostle::sim::Seat;
use jostle::{Event, Limit, PeerId, PlayerKey, Status};

use crate::combat::script::{Cue, play};
use crate::support::*;

fn join(game: &mut Match, name: u8) -> Seat {
    game.try_join(known_as(name, &config()).join_data([name])).unwrap()
}

#[track_caller]
fn assert_known(net: &Net, peer: PeerId, name: u8) {
    let player = PlayerKey::from_bytes([name; 32]).id();
    assert_eq!((net.player_id(peer), net.join_data(peer)), (Some(player), Some(&[name][..])));
}

#[test]
fn a_crashed_peer_is_known_in_its_last_announcement_and_in_its_departure() {
    let mut game = Match::new(1, 2, clean(150));
    let (blue, mut read) = (join(&mut game, 7), 0);
    game.wait(2000);
    game.sim.set_path(blue, game.seats[1], cut()).unwrap();
    game.sim[blue].announce(&Note::Point).unwrap();
    game.wait(100);
    game.sim.crash(blue).unwrap();
    play(&mut game, 13_000, |Turn { net, .. }, cue| {
        if let Cue::Read(&(Event::Announced { from: peer, .. } | Event::PeerLeft { peer, .. })) =
            cue
        {
            assert_known(net, peer, 7);
            read += 1;
        }
    });
    assert!(read >= 3, "{read} events");
}

#[test]
fn a_hit_that_is_confirmed_after_its_shooter_left_names_it_to_a_joiner_too() {
    let mut game = Match::new(2, 1, clean(20));
    let (victim, shooter) = (game.seats[0], join(&mut game, 7));
    game.spawn(victim, 100.0);
    game.spawn(shooter, 0.0);
    game.wait(500);
    // The victim's game is slow to read its events.
    game.fire(shooter, LASER, [1.0, 0.0]);
    let stall = |game: &mut Match| {
        let frame = |seat, net: &mut Net| {
            for _ in 0..net.ticks_due() {
                net.tick();
                net.step_projectiles(&());
            }
            while seat != victim && net.next_event().is_some() {}
            Ok(())
        };
        game.sim.run(ms(1000), frame).unwrap();
    };
    stall(&mut game);
    game.sim[shooter].leave();
    stall(&mut game);
    let joiner = game.dial();
    stall(&mut game);
    game.wait(500);
    for seat in [victim, joiner] {
        assert_known(&game.sim[seat], game[seat].hits()[0].shot.peer(), 7);
    }
}

#[test]
fn a_session_that_has_left_still_knows_who_was_there() {
    let mut game = Match::new(3, 2, clean(50));
    let (leaver, blue) = (game.seats[1], join(&mut game, 7));
    game.sim[leaver].leave();
    game.until("the goodbye", |game| game.sim[leaver].status() == Status::Closed);
    assert_known(&game.sim[leaver], game.peer(blue), 7);
}

#[test]
fn every_peer_remembers_the_same_latest_departures_and_no_more() {
    let (mut game, mut gone) = (Match::new(4, 1, clean(0)), Vec::new());
    for name in 0..Limit::FormerPlayers.max() as u8 + 2 {
        let seat = join(&mut game, name);
        gone.push((game.peer(seat), name));
        game.sim[seat].leave();
        game.wait(200);
    }
    for seat in [game.seats[0], join(&mut game, 200)] {
        let net = &game.sim[seat];
        assert!(gone[..2].iter().all(|&(peer, _)| net.join_data(peer).is_none()));
        gone[2..].iter().for_each(|&(peer, name)| assert_known(net, peer, name));
    }
}
