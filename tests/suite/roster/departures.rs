//! Peers that stall, move, crash, or cannot reach each other.

use jostle::sim::Seat;
use jostle::{Body, Departure, Event, Lag, Orphan, PeerId, RoomKey};

use crate::support::*;

fn left(game: &Match, seat: Seat) -> Vec<(PeerId, Departure)> {
    seen!(game[seat], Event::PeerLeft { peer, reason, .. } => (*peer, *reason))
}

#[test]
fn when_one_of_three_dies_the_others_report_the_same_departure_once() {
    for victim in 0..3 {
        let (mut game, seats) = Match::standing(1, rough(100), [0.0, 100.0, 200.0]);
        let peer = game.peer(seats[victim]);
        game.sim.crash(seats[victim]).unwrap();
        game.wait(9500);
        assert!(game.sim.seats().all(|seat| left(&game, seat).is_empty()));
        game.wait(1500);
        for seat in game.sim.seats() {
            assert_eq!(left(&game, seat), [(peer, Departure::TimedOut)]);
            assert_eq!(game.sim[seat].objects().count(), 2);
        }
        game.wait(15_000);
        assert!(game.sim.seats().all(|seat| left(&game, seat).len() == 1));
    }
}

#[test]
fn a_stalled_peer_is_reported_and_carries_on_with_nothing_lost() {
    for stalled in 0..2 {
        let (mut game, seats) = Match::standing(2, rough(100), [0.0, 100.0, 5000.0]);
        let away = seats[stalled];
        let other = seats[1 - stalled];
        game.sim.set_paused(away, true).unwrap();
        for number in 0..80 {
            game.sim[other].broadcast(&Note::Number(number)).unwrap();
            game.fire(other, BULLET, [0.0, -1.0]);
            game.wait(100);
        }
        assert_eq!(seen!(game[other], Event::Stalled { peer, .. } => *peer), [game.peer(away)]);
        game.sim.set_paused(away, false).unwrap();
        game.wait(15_000);
        assert_eq!(seen!(game[other], Event::Resumed { peer, .. } => *peer), [game.peer(away)]);
        assert_eq!(game[away].notes().len(), 80);
        assert_eq!(seen!(game[away], Event::Fired(_) => ()).len(), 80);
        assert!(seats.iter().all(|&seat| game.roster(seat) == [0, 1, 2]));
    }
}

#[test]
fn a_peer_whose_address_changes_plays_on() {
    for moved in 0..3 {
        let mut game = Match::new(3, 3, rough(100));
        game.sim.change_address(game.seats[moved]).unwrap();
        game.wait(15_000);
        for &seat in &game.seats {
            let net = &game.sim[seat];
            let links = net.peers().filter_map(|peer| net.peer_stats(peer));
            assert_eq!(links.filter(|l| !l.stalled && l.forwarded_by.is_none()).count(), 2);
        }
    }
}

#[test]
fn when_the_arbiter_goes_all_agree_on_the_next_and_the_clock_does_not_jump() {
    for crashes in [false, true] {
        let mut game = Match::new(4, 4, rough(150));
        let [host, next, c, d] = game.first();
        game.sim.set_clock_error(c, 200.0).unwrap();
        if crashes {
            game.sim.crash(host).unwrap()
        } else {
            game.sim[host].leave()
        }
        let mut times = [None; 4];
        game.play(if crashes { 12_000 } else { 1500 }, |Turn { seat, net, .. }| {
            if let Some(last) = times[seat.index()].replace(net.match_time()) {
                let passed = net.match_time() - last;
                assert!(passed == 0.0 || (0.9..2.1).contains(&passed), "{passed}");
            }
        });
        for seat in [next, c, d] {
            let arbiters = seen!(game[seat], Event::ArbiterChanged { arbiter, .. } => *arbiter);
            assert_eq!(arbiters, [game.peer(next)]);
            assert_eq!(seen!(game[seat], Event::Split { .. } => ()).len(), usize::from(crashes));
        }
        let late = game.dial_with(d, config());
        game.wait(3000);
        assert_eq!(game.roster(late), [1, 2, 3, 4]);
    }
}

#[test]
fn a_joiner_does_not_side_with_a_successor_that_was_frozen_as_it_joined() {
    for delay in (1000..8000).step_by(1000) {
        let mut game = Match::new(delay, 4, rough(100));
        let [host, frozen, c, d] = game.first();
        game.sim.set_paused(frozen, true).unwrap();
        game.wait(delay);
        let joiner = game.dial();
        game.wait(9000 - delay);
        game.sim.crash(host).unwrap();
        game.wait(1500);
        game.sim.set_paused(frozen, false).unwrap();
        game.wait(45_000);
        for seat in [c, d, joiner] {
            // The frozen one is back under a new id.
            assert_eq!(game.roster(seat), [2, 3, 4, 5], "joined {delay} ms into the freeze");
        }
    }
}

#[test]
fn after_a_partition_each_side_is_told_and_plays_on_by_itself() {
    let mut game = Match::new(5, 4, rough(100));
    let [a, b, c, d] = game.first();
    let across = [(a, c), (a, d), (b, c), (b, d)];
    across.iter().for_each(|&(x, y)| game.set_link(x, y, cut()));
    game.wait(13_000);
    game.sim[a].broadcast(&Note::Number(1)).unwrap();
    game.sim[c].broadcast(&Note::Number(2)).unwrap();
    game.wait(15_000);
    for (seat, roster) in [(a, [0, 1]), (b, [0, 1]), (c, [2, 3]), (d, [2, 3])] {
        assert_eq!(game.roster(seat), roster);
        assert_eq!(seen!(game[seat], Event::Split { lost, .. } => lost.clone()).concat().len(), 2);
    }
    assert_eq!([game[b].notes(), game[d].notes()], [[&Note::Number(1)], [&Note::Number(2)]]);
}

#[test]
fn a_crashed_peers_last_hit_reaches_all_survivors_though_it_was_sent_to_one() {
    let (mut game, [a, b, c]) = Match::standing(6, clean(60), [0.0, 100.0, 5000.0]);
    game.sim.set_path(b, c, cut()).unwrap();
    game.fire(a, LASER, [1.0, 0.0]);
    game.until("the hit", |game| game[a].hits().len() == 1);
    game.sim.crash(b).unwrap();
    game.wait(12_000);
    let before = game[c].events.iter().take_while(|e| !matches!(e, Event::PeerLeft { .. }));
    assert_eq!(before.filter(|event| matches!(event, Event::Hit(_))).count(), 1);
    assert_eq!((game[a].hits(), game.roster(c)), (game[c].hits(), vec![0, 2]));
}

#[test]
fn a_joiner_hands_on_what_only_its_welcome_told_it() {
    let mut game = Match::new(9, 3, clean(20));
    let [host, scorer, behind] = game.first();
    game.sim.set_path(scorer, behind, cut()).unwrap();
    let statue = Body::new([0.0; 2], SIZE).orphan(Orphan::Adopt);
    let statue = game.sim[scorer].spawn(statue, &vec![]).unwrap();
    game.wait(100);
    game.sim.crash(scorer).unwrap();
    let late = game.dial();
    game.wait(2000);
    game.sim.crash(host).unwrap();
    game.wait(14_000);
    assert_eq!(game.roster(late), [2, 3]);
    assert!([behind, late].iter().all(|&seat| game.sim[seat].object(statue).is_some()));
}

#[test]
fn two_joiners_that_cannot_reach_each_other_play_through_a_third() {
    for key in [None, Some(RoomKey::from_bytes([3; 32]))] {
        let mut game = Match::with(config().key(key), 7, 2, rough(60));
        let c = game.dial();
        let [host, b] = game.first();
        game.set_link(b, c, cut());
        game.wait(3000);
        game.spawn(b, 0.0);
        game.spawn(c, 200.0);
        game.wait(1000);
        game.fire(b, BULLET, [1.0, 0.0]);
        game.sim[c].broadcast(&Note::Blob(vec![5; 10_000])).unwrap();
        game.fighter(b).run = 300.0;
        game.wait(15_000);
        assert!([host, b, c].iter().all(|&seat| game[seat].hits().len() == 1));
        assert_eq!(game[b].notes(), [&Note::Blob(vec![5; 10_000])]);
        assert_eq!(game.fighter(b).at[0], 168.0);
        let relay = |game: &Match| game.sim[b].peer_stats(game.peer(c)).unwrap().forwarded_by;
        assert_eq!(relay(&game), Some(game.peer(host)));

        game.set_link(b, c, None::<Lag>);
        game.wait(3000);
        assert_eq!(relay(&game), None, "the direct path is taken once it works");
    }
}

#[test]
fn an_outage_in_one_direction_is_routed_around() {
    let mut game = Match::new(8, 3, rough(100));
    let [a, b, _] = game.first();
    game.sim.set_path(a, b, cut()).unwrap();
    game.sim[a].broadcast(&Note::Number(1)).unwrap();
    assert!(game.until("the message", |game| game[b].notes().len() == 1) < 1500);
    game.wait(20_000);
    assert_eq!(game.roster(b), [0, 1, 2]);
}
