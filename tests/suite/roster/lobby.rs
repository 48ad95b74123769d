//! Getting ready, pausing and leaving, in the orders that real players find.

use jostle::sim::Seat;
use jostle::{Body, Event, Orphan, Refusal, Status, Team};

use crate::support::*;

/// How many countdowns a peer has seen begin, end in a start, and stop.
fn countdowns(game: &Match, seat: Seat) -> [usize; 3] {
    [
        seen!(game[seat], Event::Starting(_) => ()).len(),
        seen!(game[seat], Event::Started(_) => ()).len(),
        seen!(game[seat], Event::StartCancelled => ()).len(),
    ]
}

fn ready_up(game: &mut Match, seats: &[Seat]) {
    seats.iter().for_each(|&seat| game.sim[seat].set_ready(true).unwrap());
}

#[test]
fn a_ready_box_that_stays_ticked_starts_one_round_and_one_more_when_it_is_ticked_again() {
    let mut game = Match::new(1, 2, rough(150));
    let [host, guest] = game.first();
    for round in 1..=2 {
        game.play(1000, |turn| turn.net.set_ready(true).unwrap());
        // A long frame is no sign that the player has let go.
        [host, guest].into_iter().for_each(|seat| game.sim.set_paused(seat, true).unwrap());
        game.wait(900);
        [host, guest].into_iter().for_each(|seat| game.sim.set_paused(seat, false).unwrap());
        game.play(15_000, |turn| turn.net.set_ready(true).unwrap());
        assert_eq!(countdowns(&game, guest), [round, round, 0]);
        game.play(50, |turn| turn.net.set_ready(false).unwrap());
    }
}

#[test]
fn one_call_for_each_round_is_enough() {
    let mut game = Match::new(1, 2, rough(150));
    let seats: [_; 2] = game.first();
    for _ in 0..3 {
        ready_up(&mut game, &seats);
        game.wait(4000);
    }
    assert_eq!(countdowns(&game, seats[1]), [3, 3, 0]);
}

#[test]
fn a_countdown_stops_only_if_too_few_players_are_left() {
    for (peers, expected) in [(2, [2, 1, 1]), (3, [2, 2, 0])] {
        for leaver in [0, 1] {
            let mut game = Match::new(1, peers, rough(100));
            let players = game.seats.clone();
            let watcher = game.try_join(config().spectator(true)).unwrap();
            ready_up(&mut game, &players);
            game.wait(4000);
            let first = game.sim[watcher].start();
            ready_up(&mut game, &players);
            game.wait(500);
            game.sim[players[leaver]].leave();
            game.wait(5000);
            for seat in [players[1 - leaver], watcher] {
                assert_eq!(countdowns(&game, seat), expected);
                assert_eq!(game.sim[seat].start() == first, peers == 2);
            }
        }
    }
}

#[test]
fn a_match_for_one_starts_when_its_player_is_ready() {
    let mut game = Match::with(config().max_peers(1), 1, 1, clean(0));
    let [host] = game.first();
    ready_up(&mut game, &[host]);
    game.wait(10_000);
    assert_eq!(countdowns(&game, host), [1, 1, 0]);
}

#[test]
fn a_pause_ends_when_its_player_has_left_and_no_other_is_there() {
    for (players, host_pauses, ends) in [(1, false, true), (2, false, false), (1, true, false)] {
        let mut game = Match::with(config().spectator(true), 1, 1, rough(150));
        let [host] = game.first();
        let guests = Vec::from_iter((0..players).map(|_| game.try_join(config()).unwrap()));
        game.sim[if host_pauses { host } else { guests[0] }].pause().unwrap();
        game.wait(1000);
        game.sim[guests[0]].leave();
        game.wait(3000);
        assert_eq!(game.sim[host].is_paused(), !ends, "{players} players");
        assert_eq!(seen!(game[host], Event::Unpaused { .. } => ()).len(), usize::from(ends));
    }
}

#[test]
fn a_peer_that_leaves_in_a_pause_is_out_at_once_and_its_objects_are_adopted_as_it_left_them() {
    let mut times = Vec::from_iter((0..9).map(leave_in_a_pause));
    times.sort_unstable();
    // A goodbye whose answer is lost is repeated for a second.
    assert!(times[6] < 1000 && times[8] < 2000, "{times:?}");
}

/// Gives the milliseconds that leaving takes.
fn leave_in_a_pause(seed: u64) -> u64 {
    let mut game = Match::new(seed, 3, rough(100));
    let [host, leaver, other] = game.first();
    let body = Body::new([0.0, STANDING], SIZE).orphan(Orphan::Adopt);
    let id = game.sim[leaver].spawn(body, &vec![]).unwrap();
    game.wait(1000);
    game.sim[host].pause().unwrap();
    game.wait(2000);
    game.sim[leaver].set_team(id, Team::new(2)).unwrap();
    game.sim[leaver].respawn(id, [500.0, STANDING]).unwrap();
    game.sim[leaver].leave();
    let took = game.until("the goodbye", |game| game.sim[leaver].status() == Status::Closed);
    game.sim[host].unpause().unwrap();
    game.wait(2000);
    for seat in [host, other] {
        let body = game.sim[seat].object(id).unwrap();
        assert_eq!(body.owner(), game.peer(host));
        assert_eq!((body.position(), body.team()), ([500.0, STANDING], Some(Team::new(2))));
    }
    took
}

#[test]
fn a_ban_right_after_a_kick_keeps_the_address_out() {
    let mut game = Match::new(1, 2, rough(100));
    let [host, guest] = game.first();
    let peer = game.peer(guest);
    game.sim[host].kick(peer, "").unwrap();
    game.sim[host].ban(peer, "").unwrap();
    game.wait(3000);
    let again = game.restart(guest, host);
    game.wait(3000);
    assert_eq!(seen!(game[again], Event::JoinFailed { reason, .. } => *reason), [Refusal::Banned]);
}
