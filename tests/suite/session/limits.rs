//! Up to a limit everything arrives. Past it the caller is told, and nothing accepted is lost.

use jostle::{Body, Error, Event, Limit, Prize, Shot};

use crate::support::*;

/// Repeats a call until it fails at `limit`, and says how often it was accepted.
#[track_caller]
fn until_full<T>(limit: Limit, mut call: impl FnMut(usize) -> Result<T, Error>) -> usize {
    for accepted in 0..1_000_000 {
        match call(accepted) {
            Ok(_) => {}
            Err(Error::Limit(reached)) if reached == limit => return accepted,
            Err(other) => panic!("{other}"),
        }
    }
    panic!("no limit of {limit}")
}

#[test]
fn the_most_objects_of_the_largest_state_reach_a_member_and_a_late_joiner() {
    let mut game = Match::new(1, 2, rough(100));
    let [_, b] = game.first();
    let body = |n| Body::new([n as f32 * 40.0, 0.0], SIZE);
    let spawned = until_full(Limit::Objects, |n| game.sim[b].spawn(body(n), &vec![1; 198]));
    assert_eq!(spawned, Limit::Objects.max());
    game.dial();
    game.wait(30_000);
    assert!(game.seats.iter().all(|&seat| game.sim[seat].objects().count() == spawned));
}

#[test]
fn the_most_projectiles_reach_the_other_peer_and_their_places_come_free() {
    let (mut game, [a, b]) = Match::standing(2, rough(100), [0.0, -100.0]);
    let Fighter { id, at, .. } = *game.fighter(a);
    let shot = || Shot::new(BULLET, at, [1.0, -1.0]);
    let fired = until_full(Limit::Projectiles, |_| game.sim[a].fire(id, shot()));
    assert_eq!(fired, Limit::Projectiles.max());
    game.wait(4000);
    assert_eq!(seen!(game[b], Event::Fired(_) => ()).len(), fired);
    game.sim[a].fire(id, shot()).unwrap();
}

#[test]
fn an_oversized_state_message_or_announcement_is_refused() {
    let mut game = Match::new(3, 2, clean(50));
    let [a, b] = game.first();
    let net = &mut game.sim[a];
    let body = Body::new([0.0, 0.0], SIZE);
    assert_eq!(until_full(Limit::StateSize, |n| net.spawn(body, &vec![0; n])), 199);
    assert_eq!(
        until_full(Limit::AnnouncementSize, |n| net.announce(&Note::Blob(vec![0; 500 + n]))),
        10
    );
    let large = |n| Note::Blob(vec![0; Limit::MessageSize.max() - 4 + n]);
    assert_eq!(until_full(Limit::MessageSize, |n| net.broadcast(&large(n))), 1);
    game.wait(20_000);
    assert_eq!(game[b].notes().len(), 11);
}

#[test]
fn a_full_send_queue_refuses_and_what_it_took_arrives() {
    let mut game = Match::new(4, 3, clean(50));
    let [a, b, c] = game.first();
    let blob = Note::Blob(vec![9; 100_000]);
    let accepted = until_full(Limit::QueuedBytes, |_| game.sim[a].broadcast(&blob));
    assert_eq!(accepted, Limit::QueuedBytes.max() / 100_000);
    game.wait(60_000);
    assert_eq!([b, c].map(|seat| game[seat].notes().len()), [accepted; 2]);
}

#[test]
fn too_many_open_claims_are_refused_and_the_rest_granted() {
    let mut game = Match::new(5, 2, rough(100));
    let [a, b] = game.first();
    let claimed = until_full(Limit::Requests, |n| game.sim[b].claim(Prize::new(n as u16, 0)));
    game.wait(3000);
    assert_eq!((claimed, game.sim[a].match_state().prizes.len()), (1024, 1024));
}

#[test]
fn a_game_that_reads_no_events_is_told_and_loses_none() {
    let mut game = Match::new(6, 2, clean(20));
    let [a, b] = game.first();
    (0..70_000).for_each(|number| game.sim[a].broadcast(&Note::Number(number)).unwrap());
    let deaf = game.sim.run(ms(20_000), |_, net| {
        (0..net.ticks_due()).for_each(|_| _ = net.tick());
        Ok(())
    });
    assert!(matches!(deaf, Err(Error::Limit(Limit::Events))), "{deaf:?}");
    let unread = std::iter::from_fn(|| game.sim[b].next_event()).count();
    game.wait(3000);
    assert_eq!((unread, game[b].notes().len()), (65_536, 70_000 - 65_536));
}

#[test]
fn a_match_state_that_is_too_large_to_send_turns_the_joiner_away() {
    let mut game = Match::new(7, 1, clean(20));
    let host = game.seats[0];
    game.load_prizes(host, 87_000);
    (0..1000).for_each(|_| game.sim[host].announce(&Note::Ranked(0)).unwrap());
    let joiner = game.dial();
    game.wait(1000);
    let reasons = seen!(game[joiner], Event::JoinFailed { reason, .. } => *reason);
    assert_eq!(reasons, [jostle::Refusal::OverLimit(Limit::MatchSize)]);
}
