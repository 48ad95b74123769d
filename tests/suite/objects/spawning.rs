//! Spawning, updating and teleporting objects, and reading their history.

use jostle::{Event, Motion, Shot, Side, View};

use crate::support::*;

#[test]
fn own_input_takes_effect_in_the_same_tick_at_any_lag() {
    for round_trip in [0, 100, 1000] {
        let (mut game, [_, b]) = Match::standing(1, clean(round_trip), [0.0, 500.0]);
        game.fighter(b).run = 300.0;
        let mut xs = Vec::new();
        game.play(100, |Turn { seat, net, player }| {
            xs.extend(
                (seat == b).then(|| net.object(player.fighters[0].id).unwrap().position()[0]),
            );
        });
        assert_eq!(xs[..3], [505.0, 510.0, 515.0]);
    }
}

#[test]
fn spawn_state_and_despawn_reach_everyone_in_order() {
    let mut game = Match::new(2, 3, rough(150).loss(0.2));
    let [a, b, c] = game.first();
    let id = game.spawn(b, 10.0);
    let fighter = game.fighter(b);
    (fighter.state, fighter.facing, fighter.pose) = (vec![1, 2, 3], Side::Left, Some(CROUCHED));
    game.wait(1500);
    game.fighter(b).state[1] = 9;
    game.wait(1500);
    for seat in [a, b, c] {
        let object = game.sim[seat].object(id).unwrap();
        assert_eq!((object.owner(), object.is_own()), (game.peer(b), seat == b));
        assert_eq!((object.position(), object.state()), ([10.0, STANDING], &vec![1, 9, 3]));
        assert_eq!((object.facing(), object.pose()), (Side::Left, Some(CROUCHED)));
    }
    game.sim[b].despawn(id).unwrap();
    game.wait(1500);
    for seat in [a, b, c] {
        let last = &game[seat].events[game[seat].events.len() - 2..];
        assert!(matches!(last, [Event::Spawned { .. }, Event::Despawned { .. }]), "{last:?}");
        assert_eq!(game.sim[seat].objects().count(), 0);
    }
}

#[test]
fn a_respawn_whose_datagram_is_lost_is_never_drawn_touched_or_hit_in_between() {
    for (seed, view) in (0..8).zip([View::Interpolated, View::Predicted].into_iter().cycle()) {
        let game = Match::with(config().view(view), seed, 2, clean(100));
        let (mut game, [a, b]) = game.stand([0.0, 1000.0]);
        let id = game.fighter(a).id;
        game.fighter(a).run = 60.0;
        game.wait(500);
        game.sim.set_path(a, b, cut()).unwrap();
        game.sim[a].respawn(id, [2000.0, STANDING]).unwrap();
        game.fighter(a).at[0] = 2000.0;
        let mut watch = |Turn { seat, net, player }: Turn<'_>| {
            if seat == b {
                let object = net.object(id).unwrap();
                for [x, _] in [object.position(), object.smooth_position()] {
                    assert!(!(100.0..1990.0).contains(&x), "drawn at {x}");
                }
                let Fighter { id, at, .. } = player.fighters[0];
                for (weapon, aim) in [(LASER, -1.0), (LASER, 1.0), (ORB, -1.0), (BULLET, 1.0)] {
                    net.fire(id, Shot::new(weapon, at, [aim, 0.0])).unwrap();
                }
            }
        };
        game.play(20 + seed * 20, &mut watch);
        game.sim.set_path(a, b, None).unwrap();
        game.play(500, &mut watch);
        let object = game.sim[b].object(id).unwrap();
        assert!(object.position()[0] > 2000.0 && object.life() == 1);
        for seat in [a, b] {
            let touched =
                seen!(game[seat], Event::Contact { .. } | Event::HitPredicted { .. } => ());
            assert!(touched.is_empty() && game[seat].hits().is_empty());
        }
    }
}

#[test]
fn history_replays_an_object_on_every_peer_as_far_back_as_is_kept() {
    let (mut game, [a, b]) = Match::standing(4, rough(150), [0.0, -500.0]);
    let id = game.fighter(a).id;
    game.fighter(a).run = 200.0;
    let mut path = Vec::new();
    game.play(5000, |Turn { seat, net, player }| {
        if seat == a {
            player.fighters[0].jump();
            path.push((net.current_tick(), player.fighters[0].at));
        }
    });
    for (seat, within) in [(a, 0.1), (b, 6.0)] {
        for &(tick, at) in &path[path.len() - 175..path.len() - 15] {
            assert!(distance(game.sim[seat].history(id, tick).unwrap().position(), at) < within);
        }
        assert!(game.sim[seat].history(id, path[0].0).is_none());
    }
}

#[test]
fn positions_are_rounded_to_the_configured_step() {
    let config = jostle::Config::new("metres", "1").position_step(1.0 / 512.0);
    let mut game = Match::with(config, 5, 2, clean(50));
    let [a, b] = game.first();
    let id = game.sim[a].spawn(jostle::Body::new([0.0, 0.0], [0.5, 1.8]), &vec![]).unwrap();
    game.sim[a].update(id, Motion::at([1.2345, -7.0001]), &vec![]).unwrap();
    game.wait(500);
    assert_eq!(game.sim[b].object(id).unwrap().position(), [632.0 / 512.0, -7.0]);
}
