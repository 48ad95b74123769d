//! Unreliable messages come soon or never.

use std::collections::BTreeSet;

use jostle::sim::Seat;
use jostle::{Error, Event, Limit, Line};

use crate::support::*;

/// The largest unreliable message, with a number in it.
fn voice(number: i64) -> Note {
    let mut bytes = number.to_le_bytes().to_vec();
    bytes.resize(Limit::UnreliableSize.max() - 3, 0);
    Note::Blob(bytes)
}

fn number_in(note: &Note) -> Option<i64> {
    let Note::Blob(bytes) = note else { return None };
    bytes.first_chunk().filter(|_| bytes.len() < 1000).copied().map(i64::from_le_bytes)
}

/// One peer talks every `period` ticks for five seconds. It gives the share that the other has
/// heard, and the longest delay in ticks.
fn talk(game: &mut Match, [talker, listener]: [Seat; 2], period: i64) -> (f64, i64) {
    let mut sent = 0;
    let mut heard = BTreeSet::new();
    let mut longest = 0;
    let end = game.sim[talker].current_tick() + 300;
    let say = |Turn { seat, net, .. }: Turn<'_>| {
        let now = net.current_tick();
        if seat == talker && now < end && now.number() % period == 0 {
            net.broadcast_unreliable(&voice(now.number())).unwrap();
            sent += 1;
        }
    };
    game.play_and_draw(6000, say, |Turn { seat, net, player }| {
        let is_voice = |event: &mut Event<Brawl>| matches!(event, Event::Message { message, .. } if number_in(message).is_some());
        for event in player.events.extract_if(.., is_voice).filter(|_| seat == listener) {
            let Event::Message { message, .. } = event else { continue };
            let tick = number_in(&message).unwrap();
            assert!(heard.insert(tick), "a message came twice");
            longest = longest.max(net.current_tick().number() - tick);
        }
    });
    (heard.len() as f64 / f64::from(sent), longest)
}

#[test]
fn one_is_never_sent_again_and_never_comes_twice() {
    let mut game = Match::new(1, 2, clean(100).loss(0.2).duplication(0.2));
    let seats = game.first();
    let (share, longest) = talk(&mut game, seats, 1);
    assert!((0.7..0.9).contains(&share) && longest <= 5, "{share} after {longest} ticks");
}

#[test]
fn one_does_not_wait_behind_a_large_message_also_on_a_forwarded_link() {
    for is_forwarded in [false, true] {
        let (mut game, [_, a, b]) = Match::standing(1, clean(100), [0.0, 100.0, 200.0]);
        game.set_link(a, b, is_forwarded.then(cut));
        game.sim.set_uplink(a, Line::new(512_000)).unwrap();
        game.wait(3000);
        game.sim[a].broadcast(&Note::Blob(vec![0; 250_000])).unwrap();
        let (share, longest) = talk(&mut game, [a, b], 3);
        assert!(game[b].notes().is_empty(), "the large message must still be under way");
        let one_way = if is_forwarded { 8 } else { 4 };
        assert!(share >= 0.95 && longest <= one_way + 8, "{share} after {longest} ticks");
        game.until("the large message", |game| !game[b].notes().is_empty());
    }
}

#[test]
fn a_flood_is_dropped_and_counted_and_the_fight_goes_on() {
    let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 200.0]);
    let peer = game.peer(b);
    game.fire(a, LASER, [1.0, 0.0]);
    game.fighter(a).run = -60.0;
    let mut sent = 0;
    game.play(2000, |Turn { seat, net, .. }| {
        for _ in 0..if seat == a { 100 } else { 0 } {
            net.send_unreliable_to(peer, &voice(sent)).unwrap();
            sent += 1;
        }
    });
    let id = game.fighter(a).id;
    assert!(game.sim[b].object(id).unwrap().position()[0] < -100.0);
    assert_eq!(game[a].hits().len(), 1);
    game.wait(1000);
    let dropped = game.sim[a].peer_stats(peer).unwrap().unreliable_dropped;
    assert_eq!(game[b].notes().len() as u64 + dropped, sent as u64);
}

#[test]
fn one_that_is_too_large_or_is_a_fact_is_an_error() {
    let mut game = Match::new(1, 2, clean(100));
    let net = &mut game.sim[game.seats[0]];
    let large = net.broadcast_unreliable(&Note::Blob(vec![0; Limit::UnreliableSize.max() - 2]));
    assert!(matches!(large, Err(Error::Limit(Limit::UnreliableSize))), "{large:?}");
    assert!(matches!(net.broadcast_unreliable(&Note::Point), Err(Error::NeedsAnnounce)));
}
