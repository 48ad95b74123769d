//! A body that is culled for being far away is never seen or met where it no longer is.

use jostle::sim::Seat;

use crate::support::*;

const FAR: f32 = 5000.0;

fn culled(seed: u64, xs: [f32; 2]) -> (Match, [Seat; 2]) {
    Match::with(config().cull_distance(1000.0), seed, 2, clean(100)).stand(xs)
}

fn teleport(game: &mut Match, seat: Seat, x: f32) {
    let id = game.fighter(seat).id;
    game.sim[seat].teleport(id, [x, STANDING]).unwrap();
    game.fighter(seat).at[0] = x;
}

/// Plays a second, and counts the ticks in which `watcher` draws the other body nearby and over
/// 50 px from where it is, and those in which it touches anything.
fn ghosts(game: &mut Match, watcher: Seat) -> (usize, usize) {
    let (mut real, mut seen, mut touched) = (None, 0, 0);
    game.play(1000, |Turn { seat, net, player }| {
        let own = player.fighters[0].at;
        if seat != watcher {
            real = Some(own);
        } else if let Some(other) = net.objects().find(|object| !object.is_own()) {
            let wrong = real.is_some_and(|real| distance(real, other.position()) > 50.0);
            seen += usize::from(wrong && distance(own, other.position()) < 700.0);
            touched += net.contacts().count();
        }
    });
    (seen, touched)
}

#[test]
fn a_body_that_teleports_away_leaves_the_screen_as_fast_as_without_culling() {
    for seed in 0..5 {
        let (mut game, [a, b]) = culled(seed, [0.0, 80.0]);
        game.fighter(b).jump();
        game.wait(100 * seed);
        teleport(&mut game, b, FAR);
        game.fighter(a).run = 300.0;
        let (seen, touched) = ghosts(&mut game, a);
        assert!(seen <= 7 && touched == 0, "{seen} and {touched} ticks");
    }
}

#[test]
fn a_player_who_teleports_to_a_stale_body_neither_sees_nor_meets_it() {
    for seed in 0..10 {
        let (mut game, [a, b]) = culled(seed, [0.0, FAR]);
        game.fighter(b).run = 300.0;
        game.wait(1300 + 100 * seed);
        let id = game.fighter(b).id;
        let stale = game.sim[a].object(id).unwrap().position()[0];
        teleport(&mut game, a, stale - 20.0);
        let (seen, touched) = ghosts(&mut game, a);
        assert_eq!((seen, touched), (0, 0), "seed {seed}");
        assert_eq!(game.sim[a].objects().count(), 2, "it is back");
    }
}

#[test]
fn bodies_that_run_or_teleport_towards_each_other_are_fresh_by_the_time_they_are_near() {
    let (mut game, [a, b]) = culled(1, [0.0, FAR]);
    (game.fighter(a).run, game.fighter(b).run) = (300.0, -300.0);
    for _ in 0..8 {
        assert_eq!(ghosts(&mut game, a), (0, 0));
        assert_eq!(game.sim[a].objects().count(), 2);
    }

    let (mut game, [a, b]) = culled(2, [0.0, FAR]);
    (game.fighter(a).run, game.fighter(b).run) = (-100.0, 100.0);
    game.wait(1500);
    teleport(&mut game, a, 2500.0);
    teleport(&mut game, b, 2600.0);
    game.wait(300);
    assert!(
        game.sim[a].objects().filter(|it| (it.position()[0] - 2550.0).abs() < 100.0).count() == 2
    );
}
