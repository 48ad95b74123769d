//! A timeout means no progress, never slow progress.

use jostle::{Body, Departure, Event, Line, Orphan, Status};

use crate::support::*;

#[test]
fn a_large_match_is_joined_over_a_slow_uplink_with_progress_to_show_while_the_fight_goes_on() {
    let mut fight = Skirmish::new(0, 3, clean(60));
    let [host, ..] = fight.game.first::<3>();
    fight.game.load_prizes(host, 80_000);
    fight.game.wait(20_000);
    fight.game.sim.set_uplink(host, Line::new(192_000)).unwrap();
    let (joiner, mut shown) = (fight.game.dial(), Vec::new());
    let took = fight.until(|game| {
        shown.extend(game.sim[joiner].join_progress());
        game.sim[joiner].status() != Status::Joining
    });
    assert!(
        took > ms(12_000) && shown.is_sorted() && shown[0] < 0.05 && shown[shown.len() - 1] > 0.95
    );
    assert!(fight.take_hits().share() >= 0.98);
    fight.play(11_000);
    for &seat in &fight.game.seats {
        assert_eq!(fight.game.roster(seat), [0, 1, 2, 3]);
        assert_eq!(seen!(fight.game[seat], Event::Stalled { .. } => ()), []);
    }
    assert_eq!(fight.game.sim[joiner].join_progress(), None);
}

#[test]
fn a_joiner_that_crashes_during_its_welcome_is_dropped_like_any_peer() {
    let mut game = Match::new(0, 2, clean(60));
    let [host, guest] = game.first();
    game.load_prizes(host, 80_000);
    let joiner = game.dial();
    game.until("the welcome", |game| game.sim[joiner].join_progress() > Some(0.1));
    game.sim.crash(joiner).unwrap();
    game.wait(11_000);
    assert_eq!([game.roster(host), game.roster(guest)], [[0, 1]; 2]);
}

#[test]
fn a_joiner_that_draws_few_frames_gets_in_with_the_right_time() {
    for per_second in [4.5, 3.5, 1.0, 0.5] {
        let mut game = Match::new(0, 2, clean(60));
        let ([host], joiner) = (game.first(), game.dial());
        game.sim.set_frame_rate(joiner, per_second).unwrap();
        game.until("the join", |game| game.sim[joiner].status() != Status::Joining);
        game.sim.set_frame_rate(joiner, 60.0).unwrap();
        game.wait(5000);
        assert_eq!(game.roster(joiner), [0, 1, 2], "{per_second} frames a second");
        let apart = game.sim[joiner].match_time() - game.sim[host].match_time();
        assert!(apart.abs() < 2.0, "{apart} ticks at {per_second} frames a second");
    }
}

#[test]
fn leaving_delivers_all_that_was_accepted_however_long_that_takes() {
    let mut game = Match::with(config().tick_rate(20), 0, 3, rough(60));
    let [host, guest, other] = game.first();
    let notes = [Note::Blob(vec![7; 262_000]), Note::Number(1)];
    notes.iter().for_each(|note| game.sim[guest].broadcast(note).unwrap());
    game.sim[guest].leave();
    assert!(game.until("the goodbye", |game| game.sim[guest].status() == Status::Closed) > 10_000);
    game.wait(1000);
    for seat in [host, other] {
        assert!(game[seat].notes().into_iter().eq(&notes));
        assert_eq!(seen!(game[seat], Event::PeerLeft { reason, .. } => *reason), [Departure::Left]);
    }
}

#[test]
fn leaving_delivers_the_last_states_of_objects_that_are_adopted() {
    for seed in 0..10 {
        let mut game = Match::new(seed, 2, clean(60).loss(0.3));
        let [host, guest] = game.first();
        let body = Body::new([0.0; 2], SIZE).orphan(Orphan::Adopt);
        let chest = game.sim[guest].spawn(body, &vec![1]).unwrap();
        game.wait(3000);
        game.sim[guest].update(chest, jostle::Motion::at([50.0, 0.0]), &vec![2]).unwrap();
        game.sim[guest].leave();
        game.wait(4000);
        let adopted = game.sim[host].object(chest).unwrap();
        assert_eq!(
            (adopted.is_own(), adopted.state(), adopted.position()),
            (true, &vec![2], [50.0, 0.0]),
            "seed {seed}"
        );
    }
}

#[test]
fn leaving_gives_up_on_a_peer_that_is_silent_for_the_timeout() {
    let mut game = Match::new(0, 2, clean(60));
    let [host, guest] = game.first();
    game.sim.crash(host).unwrap();
    game.sim[guest].broadcast(&Note::Number(0)).unwrap();
    game.sim[guest].leave();
    assert!(game.until("the end", |game| game.sim[guest].status() == Status::Closed) < 12_000);
}

#[test]
fn a_welcome_with_thousands_of_objects_fills_its_datagrams() {
    let mut game = Match::new(0, 3, clean(60));
    for (seat, index) in
        game.seats.clone().into_iter().flat_map(|seat| (0..1000).map(move |n| (seat, n)))
    {
        let body = Body::new([40.0 * index as f32, 200.0 * seat.index() as f32], SIZE);
        game.sim[seat].spawn(body, &vec![7; 100]).unwrap();
    }
    game.wait(5000);
    let joiner = game.dial();
    // That is about 420 kB, at up to 58 kB/s.
    assert!(game.until("the join", |game| game.sim[joiner].status() == Status::Joined) < 10_000);
    assert_eq!(game.sim[joiner].objects().count(), 3000);
}
