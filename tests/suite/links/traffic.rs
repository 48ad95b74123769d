//! How much is sent, and what a session measures of its links.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jostle::{Address, Body, MAX_DATAGRAM, Motion, RoomKey, Shot};

use crate::support::*;

/// How many datagrams went each way, and the size of the largest.
type Tally = Arc<Mutex<BTreeMap<(Address, Address), (u64, usize)>>>;

fn tally(game: &Match) -> Tally {
    let tally = Tally::default();
    let shared = tally.clone();
    game.sim.network().set_filter(move |datagram| {
        let mut paths = shared.lock().unwrap();
        let path = paths.entry((datagram.from.clone(), datagram.to.clone())).or_default();
        *path = (path.0 + 1, path.1.max(datagram.bytes.len()));
        true
    });
    tally
}

#[test]
fn under_any_load_a_peer_gets_one_datagram_per_tick_of_at_most_1000_bytes() {
    for key in [None, Some(RoomKey::from_bytes([7; 32]))] {
        let mut game = Match::with(config().key(key), 1, 4, rough(100));
        let [a, b, c, _] = game.first();
        game.set_link(b, c, cut());
        game.sim.set_frame_rate(a, 500.0).unwrap();
        for seat in game.seats.clone() {
            (0..100).for_each(|n| _ = game.spawn(seat, (seat.index() * 100 + n) as f32 * 40.0));
            game[seat].fighters.iter_mut().for_each(|fighter| fighter.run = 50.0);
        }
        let tally = tally(&game);
        game.play(5000, |Turn { net, player, .. }| {
            let tick = net.current_tick().number() as u8;
            player.fighters[0].state = vec![tick; 190];
            net.broadcast(&Note::Blob(vec![tick; 2000])).unwrap();
            let Fighter { id, at, .. } = player.fighters[1];
            net.fire(id, Shot::new(BULLET, at, [0.0, -1.0])).unwrap();
        });
        for &(count, largest) in tally.lock().unwrap().values() {
            assert!(count <= 301 && largest <= MAX_DATAGRAM, "{count} of up to {largest} bytes");
        }
    }
}

#[test]
fn an_idle_link_carries_under_ten_datagrams_a_second() {
    let (mut game, _) = Match::standing(2, clean(100), [0.0, 100.0, 200.0]);
    let tally = tally(&game);
    game.wait(10_000);
    let counts = Vec::from_iter(tally.lock().unwrap().values().map(|path| path.0));
    assert!(counts.len() == 6 && counts.iter().all(|&count| count <= 100), "{counts:?}");
}

#[test]
fn the_budget_goes_to_the_nearest_peers_and_all_in_range_get_30_a_second() {
    let xs: [f32; 12] = std::array::from_fn(|n| n as f32 * if n < 4 { 100.0 } else { 20_000.0 });
    let (mut game, seats) = Match::standing(3, clean(100), xs);
    seats.iter().for_each(|&seat| game.fighter(seat).run = 10.0);
    game.wait(1000);
    let tally = tally(&game);
    game.wait(5000);
    let address = |index: usize| game.sim.address(seats[index]).unwrap().clone();
    let rates =
        Vec::from_iter((1..12).map(|n| tally.lock().unwrap()[&(address(0), address(n))].0 / 5));
    assert!(rates[..3].iter().all(|&rate| rate >= 30) && rates[10] <= 12, "{rates:?}");
    assert!(rates.iter().sum::<u64>() <= 240, "{rates:?}");
}

#[test]
fn a_far_object_is_culled_to_one_state_a_second_until_it_comes_near() {
    let config = config().cull_distance(1000.0);
    let (mut game, [a, b]) = Match::with(config, 4, 2, clean(60)).stand([0.0, 3000.0]);
    let runner = game.fighter(b).id;
    game.fighter(b).run = -400.0;
    let updates = |game: &mut Match, millis| {
        let mut ticks = Vec::new();
        game.play(millis, |turn| {
            ticks.extend((turn.seat == a).then(|| turn.net.object(runner).unwrap().latest_tick()));
        });
        ticks.dedup();
        ticks.len()
    };
    assert!((3..=6).contains(&updates(&mut game, 4000)));
    game.wait(1500);
    assert!(updates(&mut game, 1000) >= 58);
}

#[test]
fn when_states_do_not_fit_every_object_still_gets_its_turn() {
    let mut game = Match::new(5, 2, clean(100));
    let [a, b] = game.first();
    let body = Body::new([0.0, 0.0], SIZE).solid(false);
    let ids = Vec::from_iter((0..1000).map(|_| game.sim[a].spawn(body, &vec![]).unwrap()));
    game.play(5000, |Turn { seat, net, .. }| {
        let x = net.current_tick().number() as f32;
        for &id in ids.iter().filter(|_| seat == a) {
            net.update(id, Motion::new([x, 0.0], [60.0, 0.0]), &vec![]).unwrap();
        }
    });
    let net = &game.sim[b];
    let ages =
        Vec::from_iter(net.objects().map(|object| net.current_tick() - object.latest_tick()));
    assert_eq!(ages.len(), 1000);
    assert!(ages.iter().all(|&age| age < 20), "{:?}", ages.iter().max());
}

#[test]
fn round_trip_jitter_loss_and_traffic_are_measured_per_peer() {
    let (mut game, [a, b, c]) = Match::standing(6, clean(40), [0.0, 100.0, 200.0]);
    game.set_link(a, c, clean(200).jitter(ms(30)).loss(0.2));
    [a, b, c].iter().for_each(|&seat| game.fighter(seat).run = 50.0);
    game.wait(15_000);
    let [near, far] = [b, c].map(|seat| game.sim[a].peer_stats(game.peer(seat)).unwrap());
    assert!((ms(40)..ms(75)).contains(&near.round_trip), "{near:?}");
    assert!((ms(170)..ms(250)).contains(&far.round_trip), "{far:?}");
    assert!(near.jitter < ms(3) && far.jitter > ms(8), "{near:?} {far:?}");
    assert!(near.loss == 0.0 && (0.13..0.27).contains(&far.loss), "{near:?} {far:?}");
    let back = game.sim[b].peer_stats(game.peer(a)).unwrap();
    assert!(near.bytes_sent > 15_000 && near.bytes_sent - back.bytes_received < 200);
}
