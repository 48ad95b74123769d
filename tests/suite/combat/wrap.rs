//! Shots in a world whose edges are joined.

use jostle::{Body, Config, Ending, Event, Judge, Motion, Rect, Shot, Weapon};

use super::script::{Cue, ROUND_TRIPS, confirmed, play, play_in};
use super::{RIGHT, denials};
use crate::support::*;

const WIDTH: f32 = 900.0;

fn ring() -> Config {
    config().wrap_x(0.0..WIDTH)
}

#[test]
fn every_weapon_hits_across_the_edge_unless_a_wall_is_beyond_it() {
    for (weapon, walled) in
        [BULLET, LASER, PUNCH, ORB, ROCKET, ARROW].into_iter().flat_map(|w| [(w, false), (w, true)])
    {
        // The muzzle is beyond the edge, and with it inside, the flight crosses.
        for muzzle in [895.0, 910.0] {
            let (mut game, [a, b]) = Match::with(ring(), 1, 2, rough(200)).stand([880.0, 30.0]);
            let level =
                Vec::from_iter(walled.then(|| Rect::from_corners([0.0, -200.0], [4.0, 0.0])));
            let id = game.fighter(a).id;
            game.sim[a].fire(id, Shot::new(weapon, [muzzle, STANDING], RIGHT)).unwrap();
            play_in(&mut game, &[&level], 1500, |turn, _| {
                assert!(
                    turn.net.projectiles().all(|shot| (0.0..WIDTH).contains(&shot.position[0]))
                );
            });
            assert_eq!(
                (game[b].hits().len(), denials(&game, a)),
                (usize::from(!walled), vec![]),
                "weapon {weapon}"
            );
            let points = seen!(game[b], Event::Impact(jostle::Impact { point, .. }) | Event::Hit(jostle::Hit { point, .. }) => point[0]);
            assert!(
                !points.is_empty() && points.iter().all(|x| (0.0..WIDTH).contains(x)),
                "{points:?}"
            );
        }
    }
}

#[test]
fn a_blast_and_a_clash_reach_across_the_edge() {
    let sword = Weapon::melee(40.0, 12.0).active(ms(100)).clashes(true);
    let (mut game, [a, b]) =
        Match::with(ring().weapon(PUNCH, sword), 1, 2, rough(200)).stand([860.0, 30.0]);
    game.fire(a, ROCKET, [1.0, 1.0]);
    game.wait(1000);
    assert!(matches!(game[a].hits()[..], [hit] if hit.splash && hit.direction[0] > 0.8));
    game.fire(a, PUNCH, RIGHT);
    game.fire(b, PUNCH, [-1.0, 0.0]);
    game.wait(1000);
    assert_eq!((seen!(game[b], Event::Clash { .. } => ()).len(), game[a].hits().len()), (1, 1));
}

#[test]
fn a_shot_goes_round_the_world_and_hits_only_what_is_on_its_line() {
    let bolt = Weapon::projectile(3000.0, ms(2000));
    for weapon in [Weapon::trace(5000.0), bolt.clone(), bolt.judge(Judge::Target)] {
        let config = ring().wrap_y(-600.0..0.0).weapon(BULLET, weapon.clone());
        let mut game = Match::with(config, 1, 2, rough(300));
        let [a, b] = game.first();
        let mut spawn = |seat, at| game.sim[seat].spawn(Body::new(at, [20.0; 2]), &vec![]).unwrap();
        // It climbs 100 px a lap, so it passes under the first body twice and then leaves by the top.
        let [shooter, _, target] =
            [(a, [100.0, -450.0]), (b, [550.0, -550.0]), (b, [550.0, -100.0])]
                .map(|(s, at)| spawn(s, at));
        play_in(&mut game, &[&()], 1000, |_, _| {});
        game.sim[a].fire(shooter, Shot::new(BULLET, [100.0, -450.0], [9.0, -1.0])).unwrap();
        play_in(&mut game, &[&()], 3000, |_, _| {});
        assert_eq!(seen!(game[a], Event::Hit(hit) => hit.target), [target], "{weapon:?}");
        let endings = seen!(game[a], Event::Impact(impact) => impact.ending);
        assert!(matches!(endings[..], [Ending::Body { .. }]));
    }
}

/// The target runs round the world every three seconds, and the shooter stands near the edge.
#[test]
fn hits_on_a_target_that_wraps_every_three_seconds_are_confirmed() {
    for round_trip in ROUND_TRIPS {
        let (mut game, [a]) = Match::with(ring(), round_trip, 2, rough(round_trip)).stand([820.0]);
        let (b, mut x, mut dice) = (game.seats[1], 0.0, Dice::new(1));
        let runner =
            game.sim[b].spawn(Body::new([x, STANDING], SIZE).solid(false), &vec![]).unwrap();
        game.wait(1000);
        play(&mut game, 120_000, |Turn { seat, net, player }, cue| match cue {
            Cue::Act if seat == b => {
                x = (x + 5.0) % WIDTH;
                net.update(runner, Motion::new([x, STANDING], [300.0, 0.0]), &vec![]).unwrap();
            }
            Cue::Act if dice.chance(0.2) => {
                let (Fighter { id, at, .. }, aim) =
                    (&player.fighters[0], [dice.pick(&[-1.0, 1.0]), 0.0]);
                net.fire(*id, Shot::new(dice.pick(&[BULLET, LASER, PUNCH]), *at, aim)).unwrap();
            }
            _ => {}
        });
        game.wait(2000);
        let (share, hits) = confirmed(&game[a]);
        println!("{round_trip} ms: {share:.2}% of {hits} confirmed");
        assert!(hits > 500 && share >= 99.0 && game.sim[b].stats().shots_rejected == 0);
    }
}

#[test]
fn no_shot_passes_along_the_edge_itself() {
    let (mut game, [a]) = Match::with(ring(), 1, 1, clean(0)).stand([0.0]);
    game.fire(a, LASER, [0.0, 1.0]);
    play_in(&mut game, &[&[Rect::from_corners([0.0; 2], [WIDTH, 16.0])]], 100, |_, _| {});
    assert!(matches!(seen!(game[a], Event::Impact(i) => i.ending)[..], [Ending::Level { .. }]));
}

#[test]
fn a_target_judged_shot_hits_across_the_edge_at_any_range() {
    for (x, round_trip) in [20.0, 600.0].into_iter().flat_map(|x| ROUND_TRIPS.map(|t| (x, t))) {
        let (mut game, [a, b]) = Match::with(ring(), 1, 2, rough(round_trip)).stand([820.0, x]);
        game.fire(a, ORB, [1.0, 0.0]);
        game.wait(2500);
        assert_eq!(game[b].hits().len(), 1, "at {x} px and {round_trip} ms");
    }
}
