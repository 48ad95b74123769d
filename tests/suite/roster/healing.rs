//! Matches that split for longer than the timeout, and become one again.

use std::collections::BTreeSet;

use jostle::sim::Seat;
use jostle::{Event, Motion, Refusal, Status, View};

use crate::support::*;

/// Cuts the line between `group` and all others, or mends it.
fn set_cut(game: &mut Match, group: &[Seat], is_cut: bool) {
    let lag = is_cut.then(cut);
    for other in game.seats.clone().into_iter().filter(|seat| !group.contains(seat)) {
        group.iter().for_each(|&seat| game.set_link(seat, other, lag));
    }
}

fn times_yielded(game: &Match, seat: Seat) -> usize {
    seen!(game[seat], Event::Reconnecting => ()).len()
}

/// Takes some peers out for a while, and gives the milliseconds from their return to one match.
fn outage(seed: u64, longest: usize) -> u64 {
    let mut dice = Dice::new(seed);
    let peers = 2 + dice.below(7);
    let mut game = Match::new(seed, peers, rough(dice.pick(&[30, 100, 150])));
    let seats = game.seats.clone();
    let players = Vec::from_iter(seats.iter().map(|&seat| {
        game.sim[seat].announce(&Note::Point).unwrap();
        game.sim[seat].player_id(game.peer(seat))
    }));
    game.wait(1000);

    let size = 1 + dice.below(peers - 1);
    let start = dice.below(peers);
    let group = Vec::from_iter(seats.iter().copied().cycle().skip(start).take(size));
    let kind = dice.below(4);
    let set_out = |game: &mut Match, is_out| match kind {
        0 => set_cut(game, &group, is_out),
        1 => group.iter().for_each(|&seat| set_cut(game, &[seat], is_out)),
        2 => group.iter().for_each(|&seat| game.sim.set_paused(seat, is_out).unwrap()),
        _ => group.iter().for_each(|&seat| game.sim.set_asleep(seat, is_out).unwrap()),
    };
    set_out(&mut game, true);
    let length = 5000 + dice.below(longest - 5000) as u64;
    game.wait(length);
    set_out(&mut game, false);

    // A peer that has just woken believes in the old match, so what counts is the last moment apart.
    let mut healed_after = 0;
    for waited in (50..=20_000).step_by(50) {
        game.wait(50);
        healed_after = if game.is_one() { healed_after } else { waited + 50 };
    }
    assert!(game.is_one(), "seed {seed}: kind {kind}, {group:?} of {peers} for {length} ms");
    for (&seat, player) in seats.iter().zip(players) {
        assert_eq!(game.sim[seats[0]].player_id(game.peer(seat)), player, "seed {seed}");
    }
    if healed_after > 3000 {
        println!("seed {seed}: kind {kind}, {size} of {peers} for {length} ms: {healed_after} ms");
    }
    healed_after
}

fn outages(runs: u64, longest: usize) {
    let mut times = Vec::from_iter((0..runs).map(|seed| outage(seed, longest)));
    times.sort_unstable();
    let [median, worst] = [times[times.len() / 2], times[times.len() - 1]];
    let late = times.iter().filter(|&&time| time > 3000).count();
    println!(
        "one match after {median} ms at the median, {worst} at worst, over 3 s in {late} runs"
    );
    assert_eq!(late, 0);
}

#[test]
fn any_group_that_was_cut_off_frozen_or_asleep_comes_back() {
    outages(24, 25_000);
}

#[test]
fn a_late_cookie_and_a_joiner_that_moves_on_do_not_delay_the_healing() {
    assert!([150, 523].into_iter().all(|seed| outage(seed, 100_000) <= 3000));
}

#[test]
#[ignore = "long"]
fn a_thousand_splits_heal() {
    outages(1000, 100_000);
}

#[test]
fn the_smaller_side_yields_and_its_last_facts_do_not_count() {
    for (peers, out, yielder) in [(2, 0, 1), (2, 1, 1), (3, 0, 0), (3, 2, 2)] {
        let mut game = Match::new(1, peers, rough(100));
        let seats = game.seats.clone();
        let was = game.peer(seats[yielder]);
        set_cut(&mut game, &[seats[out]], true);
        game.wait(13_000);
        for (number, &seat) in (0..).zip(&seats) {
            game.sim[seat].announce(&Note::Ranked(number)).unwrap();
            assert_eq!(game.sim[seat].is_reconnecting(), peers == 2 || seat == seats[out]);
        }
        game.wait(1000);
        let kept = game.sim[seats[(yielder + 1) % peers]].match_state().ranked.clone();
        set_cut(&mut game, &[seats[out]], false);
        game.wait(3000);

        assert!(game.is_one());
        assert_eq!(game.sim[seats[yielder]].match_state().ranked, kept);
        assert_eq!(kept.len(), peers - 1);
        for &seat in &seats {
            assert_eq!(times_yielded(&game, seat), usize::from(seat == seats[yielder]));
            assert!(!game.sim[seat].is_reconnecting());
        }
        let entries = seen!(game[seats[yielder]], Event::Joined { was, .. } => *was);
        assert_eq!(entries, [None, Some(was)]);
    }
}

#[test]
fn the_events_of_a_return_leave_the_game_with_the_objects_and_peers_that_there_are() {
    let (mut game, [host, second, third]) = Match::standing(1, rough(100), [-200.0, 0.0, 200.0]);
    game.sim[third].set_view(View::Predicted);
    set_cut(&mut game, &[second, third], true);
    let newcomer = game.dial_through(host);
    set_cut(&mut game, &[second, third], true);
    game.wait(25_000);
    let late = game.dial_through(second);
    game.wait(2000);
    set_cut(&mut game, &[host, newcomer], true);
    let extra = [game.dial_through(host), game.dial_through(host)];
    set_cut(&mut game, &[second, third, late], true);
    game.wait(15_000);
    game.seats.clone().into_iter().for_each(|seat| set_cut(&mut game, &[seat], false));
    game.wait(6000);

    // One that joined the smaller side meanwhile has followed it.
    assert!(game.is_one());
    assert_eq!([third, late, extra[0]].map(|seat| times_yielded(&game, seat)), [1, 1, 0]);
    assert_eq!(game.sim[third].view(), View::Predicted);
    let (mut objects, mut peers) = (BTreeSet::new(), BTreeSet::from([game.peer(third)]));
    for event in &game[third].events {
        assert!(match *event {
            Event::Spawned { object, .. } => objects.insert(object),
            Event::Despawned { object, .. } => objects.remove(&object),
            Event::PeerJoined { peer, .. } => peers.insert(peer),
            Event::PeerLeft { peer, .. } => peers.remove(&peer),
            _ => true,
        });
    }
    assert_eq!(objects, game.sim[third].objects().map(|object| object.id()).collect());
    assert_eq!(peers, game.sim[third].peers().collect());
}

#[test]
fn a_peer_that_was_kicked_or_banned_or_whose_seat_has_lapsed_stays_out() {
    for case in ["kicked", "kicked late", "banned", "lapsed"] {
        let mut game = Match::with(config().seat_hold(ms(20_000)), 1, 3, rough(100));
        let [host, second, third] = game.first();
        let outcast = game.peer(third);
        set_cut(&mut game, &[third], true);
        game.wait(3000);
        if case == "kicked" {
            game.sim[host].kick(outcast, "").unwrap();
        }
        game.wait(10_000);
        match case {
            "kicked late" => game.sim[host].kick(outcast, "").unwrap(),
            "banned" => game.sim[host].ban(outcast, "").unwrap(),
            _ => {}
        }
        game.wait(if case == "lapsed" { 20_000 } else { 1000 });
        set_cut(&mut game, &[third], false);
        game.wait(25_000);
        assert_eq!([host, second, third].map(|seat| game.roster(seat).len()), [2, 2, 1], "{case}");
        assert!(!game.sim[third].is_reconnecting(), "{case}");
    }
}

#[test]
fn a_return_outlasts_a_second_outage_and_fails_once_the_seat_has_lapsed() {
    for (outage, status) in [(14_000, Status::Joined), (45_000, Status::Closed)] {
        let config = config().seat_hold(ms(30_000));
        let (mut game, [_, guest]) = Match::with(config, 1, 2, rough(100)).stand([-99.0, 99.0]);
        set_cut(&mut game, &[guest], true);
        game.wait(12_000);
        set_cut(&mut game, &[guest], false);
        game.until("the return", |game| game.sim[guest].status() == Status::Reconnecting);
        set_cut(&mut game, &[guest], true);
        // The game's calls need no check meanwhile.
        let Fighter { id, at, .. } = *game.fighter(guest);
        game.sim[guest].update(id, Motion::new(at, [0.0; 2]), &vec![]).unwrap();
        game.wait(outage);
        set_cut(&mut game, &[guest], false);
        game.wait(3000);

        assert_eq!(game.sim[guest].status(), status);
        let refusals = seen!(game[guest], Event::JoinFailed { reason, .. } => *reason);
        assert_eq!(refusals == [Refusal::NoAnswer], status == Status::Closed);
    }
}

#[test]
fn a_spectator_comes_back_too_and_a_pause_is_still_on() {
    let mut game = Match::new(1, 2, rough(100));
    let watcher = game.try_join(config().spectator(true)).unwrap();
    game.sim[watcher].pause().unwrap();
    game.wait(1000);
    game.sim.set_paused(watcher, true).unwrap();
    game.wait(15_000);
    game.sim.set_paused(watcher, false).unwrap();
    game.wait(3000);
    assert!(game.is_one() && game.sim[watcher].is_paused());
    assert!(game.sim[watcher].is_spectator(game.peer(watcher)));
}
