//! The game's messages: exactly once, in order, and soon.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jostle::sim::Seat;
use jostle::{Departure, Event, Lag, Status};

use crate::support::*;

fn numbers(count: u32) -> Vec<Note> {
    (0..count).map(Note::Number).collect()
}

fn awful() -> Lag {
    rough(120).loss(0.2).burst_loss(0.01, 8).duplication(0.1).reordering(0.2, ms(80))
}

#[test]
fn a_lone_shot_whose_datagram_is_lost_arrives_within_two_round_trips() {
    for round_trip in [50, 100, 300] {
        let (mut game, [a, b]) = Match::standing(1, clean(round_trip), [0.0, 500.0]);
        let sender = game.sim.address(a).unwrap().clone();
        let pending = Arc::new(AtomicBool::new(true));
        let lose = pending.clone();
        game.fire(a, BULLET, [0.0, -1.0]);
        (game.sim.network())
            .set_filter(move |d| *d.from != sender || !lose.swap(false, Ordering::Relaxed));
        let took = game.until("the shot", |g| !seen!(g[b], Event::Fired(_) => ()).is_empty());
        assert!(!pending.load(Ordering::Relaxed) && took <= 2 * round_trip, "{took} ms");
    }
}

#[test]
fn a_thousand_messages_in_one_tick_arrive_once_and_in_order() {
    for seed in 0..5 {
        let mut game = Match::new(seed, 2, awful());
        let [a, b] = game.first();
        numbers(1000).iter().for_each(|note| game.sim[a].broadcast(note).unwrap());
        game.wait(5000);
        assert!(game[b].notes().into_iter().eq(&numbers(1000)), "seed {seed}");
    }
}

#[test]
fn a_large_message_arrives_whole_and_holds_up_neither_states_nor_shots() {
    let lag = clean(100).loss(0.1).reordering(0.2, ms(30));
    let (mut game, [a, b]) = Match::standing(3, lag, [0.0, -500.0]);
    let mut dice = Dice::new(3);
    let blob = Note::Blob((0..64 * 1024).map(|_| dice.below(256) as u8).collect());
    let runner = game.fighter(a).id;
    game.fighter(a).run = 100.0;
    game.wait(500);
    game.sim[a].broadcast(&blob).unwrap();
    let mut shots = 0;
    while game[b].notes().is_empty() {
        game.fire(a, BULLET, [0.0, -1.0]);
        shots += 1;
        let took = game.until("the shot", |g| seen!(g[b], Event::Fired(_) => ()).len() == shots);
        let age = game.sim[b].current_tick() - game.sim[b].object(runner).unwrap().latest_tick();
        assert!(took <= 150 && age <= 9, "the shot took {took} ms, and the state is {age} old");
    }
    assert!((10..60).contains(&shots), "{shots} shots");
    assert_eq!(game[b].notes(), [&blob]);
}

/// Each message's delay in milliseconds, from the call to the frame in which it can be read.
fn delays(seed: u64) -> Vec<u64> {
    let mut game = Match::new(seed, 2, clean(100).loss(0.05));
    let [a, b]: [Seat; 2] = game.first();
    let mut sent = Vec::new();
    let mut delays = Vec::new();
    for now in 0..60_000 {
        game.play(1, |turn| {
            if turn.seat == a && turn.net.current_tick().number() % 6 == 0 {
                turn.net.broadcast(&Note::Number(sent.len() as u32)).unwrap();
                sent.push(now);
            }
        });
        for event in game[b].events.drain(..) {
            if let Event::Message { message: Note::Number(number), .. } = event {
                delays.push(now - sent[number as usize]);
            }
        }
    }
    delays
}

#[test]
fn at_5_percent_loss_99_percent_of_messages_take_at_most_three_ticks_more_than_the_wire() {
    let mut all: Vec<_> = (0..8).flat_map(delays).collect();
    all.sort_unstable();
    let [median, p99] = [50, 99].map(|percent| all[all.len() * percent / 100]);
    println!("{} messages: median {median} ms, 99th percentile {p99} ms", all.len());
    assert!(all.len() > 4700 && p99 <= 50 + 50, "{p99} ms");
}

#[test]
fn a_message_for_one_peer_keeps_its_place_among_broadcasts_and_reaches_nobody_else() {
    let mut game = Match::new(5, 3, awful());
    let [a, b, c] = game.first();
    let to = game.peer(b);
    for (index, note) in numbers(200).iter().enumerate() {
        let net = &mut game.sim[a];
        if index % 2 == 0 { net.broadcast(note) } else { net.send_to(to, note) }.unwrap();
        game.wait(10);
    }
    game.wait(3000);
    assert!(game[b].notes().into_iter().eq(&numbers(200)));
    assert!(game[c].notes().into_iter().eq(numbers(200).iter().step_by(2)));
}

#[test]
fn a_third_peers_hit_and_message_wait_for_the_spawn_that_they_are_about() {
    let mut game = Match::new(6, 3, clean(40));
    let [a, b, c] = game.first();
    game.spawn(b, 100.0);
    game.sim.set_path(a, c, Lag::one_way(ms(500))).unwrap();
    let shooter = game.spawn(a, 0.0);
    game.wait(100);
    game.fire(a, LASER, [1.0, 0.0]);
    game.sim[b].broadcast_about(&[shooter], &Note::Number(1)).unwrap();
    game.wait(250);
    assert_eq!(game[b].hits().len(), 1);
    assert!(game[c].hits().is_empty() && game[c].notes().is_empty());

    game.wait(1000);
    let spawned = |event: &_| matches!(event, Event::Spawned { object, .. } if *object == shooter);
    let after = game[c].events.iter().skip_while(|event| !spawned(event));
    assert_eq!(after.filter(|e| matches!(e, Event::Hit(_) | Event::Message { .. })).count(), 2);
}

#[test]
fn leaving_delivers_what_was_accepted_first() {
    let mut game = Match::new(7, 2, awful());
    let [a, b] = game.first();
    numbers(5000).iter().for_each(|note| game.sim[b].broadcast(note).unwrap());
    game.sim[b].leave();
    game.wait(8000);
    assert!(game[a].notes().into_iter().eq(&numbers(5000)));
    assert!(matches!(game[a].events.last(), Some(Event::PeerLeft { .. })));
    assert!(matches!(game[b].events.last(), Some(Event::Closed { .. })));
}

/// A message of several chunks, each of which shows who sent it and in which place.
fn signed(sender: Seat, place: usize) -> Note {
    let [low, high] = (sender.index() as u16).to_le_bytes();
    Note::Blob([low, high, place as u8].repeat(200))
}

/// Each visitor goes with chunks in flight, some of which wait behind a lost one. The next visitor's
/// link then takes over the buffers that they wait in.
#[test]
fn nothing_that_an_earlier_peer_sent_reaches_the_link_of_a_later_one() {
    const VISITORS: usize = 300;
    const AWAITED: usize = 3;
    const ABANDONED: usize = 8;
    let mut game = Match::new(11, 2, rough(40).loss(0.2).reordering(0.2, ms(40)));
    let residents: [Seat; 2] = game.first();
    let host = residents[0];
    for visit in 0..VISITORS {
        let visitor = game.dial();
        game.until("the join", |game| game.sim[visitor].status() == Status::Joined);
        let peer = game.peer(visitor);
        let sent = Vec::from_iter((0..AWAITED + ABANDONED).map(|place| signed(visitor, place)));
        for note in &sent[..AWAITED] {
            game.sim[visitor].broadcast(note).unwrap();
        }
        game.until("the first messages", |game| {
            residents.iter().all(|&seat| game[seat].notes().len() == AWAITED)
        });
        for note in &sent[AWAITED..] {
            game.sim[visitor].broadcast(note).unwrap();
        }
        game.wait(70);
        game.sim.crash(visitor).unwrap();
        game.wait(100);
        game.sim[host].kick(peer, "crashed").unwrap();
        game.until("the departure", |game| {
            residents.iter().all(|&seat| game.roster(seat) == [0, 1])
        });

        for seat in residents {
            let heard = Vec::from_iter(game[seat].notes().into_iter().cloned());
            assert!(sent.starts_with(&heard), "{seat:?} heard another message in visit {visit}");
            let left = seen!(game[seat], Event::PeerLeft { peer, reason, .. } => (*peer, *reason));
            assert_eq!(left, [(peer, Departure::Kicked)], "visit {visit}");
            game[seat].events.clear();
        }
    }
}
