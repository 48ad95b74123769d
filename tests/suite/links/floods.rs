//! A sender that floods is stopped by an error, and its receivers stay in the match.

use jostle::{Body, Error, Event, Limit, Rule};

use crate::support::*;

/// Repeats a call on one of three peers until it fails, and checks that each accepted one arrives.
fn flood(
    sender: usize,
    mut call: impl FnMut(&mut Net, u32) -> Result<(), Error>,
    arrived: fn(&Event<Brawl>) -> bool,
) {
    let mut game = Match::new(0, 3, clean(60));
    let (seats, mut accepted) = (game.seats.clone(), 0);
    let net = &mut game.sim[seats[sender]];
    let error = loop {
        match call(net, accepted) {
            Ok(()) => accepted += 1,
            Err(error) => break error,
        }
        while net.next_event().is_some() {}
    };
    assert!(matches!(error, Error::Limit(Limit::QueuedBytes | Limit::Requests)), "{error}");
    game.wait(70_000);
    assert!(seats.iter().all(|&seat| game.roster(seat) == [0, 1, 2]));
    assert_eq!(
        game[seats[2]].events.iter().filter(|event| arrived(event)).count(),
        accepted as usize
    );
    call(&mut game.sim[seats[sender]], accepted).unwrap();
}

#[test]
fn a_flood_of_announcements_fails_at_its_sender() {
    let announced = |event: &_| matches!(event, Event::Announced { .. });
    flood(0, |net, _| net.announce(&Note::Number(0)), announced);
    flood(1, |net, _| net.announce(&Note::Blob(vec![0; 500])), announced);
    flood(1, |net, _| net.announce(&Note::Number(0)), announced);
}

#[test]
fn a_flood_of_spawns_fails_at_its_sender() {
    let spawn = |net: &mut Net, _| {
        let object = net.spawn(Body::new([0.0; 2], SIZE), &vec![])?;
        net.despawn(object)
    };
    flood(1, spawn, |event| matches!(event, Event::Despawned { .. }));
}

#[test]
fn a_flood_of_decrees_fails_at_the_arbiter() {
    let change =
        |net: &mut Net, count| net.set_rule([Rule::Naive, Rule::Suspend][count as usize % 2]);
    flood(0, change, |event| matches!(event, Event::SettingChanged { .. }));
}
