//! Hits that the level stands in the way of, for the target's owner and not for the shooter.

use jostle::{Body, Denial, Event, Motion, Reaction, Rect, Shot, WeaponId};

use super::script::{Cue, play, play_in};
use super::{RIGHT, denials};
use crate::support::*;

/// A shooter's lift takes a rider up through a one-way ledge, and the rider is shot as it comes out
/// on top. Its owner has the lift lower, and so the rider still under the ledge.
fn shot_above_a_ledge(width: f32) -> (usize, Vec<Denial>) {
    let mut game = Match::new(1, 2, clean(300));
    let [a, b] = game.first();
    let mut spawn = |seat, at| game.sim[seat].spawn(Body::new(at, SIZE).solid(false), &vec![]);
    let muzzle = [0.0, -600.0];
    let shooter = spawn(a, muzzle).unwrap();
    let lift = spawn(a, [200.0, -52.0]).unwrap();
    let rider = spawn(b, [200.0, -100.0]).unwrap();
    game.walls.push(Rect::new([200.0, -565.0], [width, 10.0]));
    game.wait(1000);
    play(&mut game, 3000, |Turn { seat, net, .. }, cue| {
        let (Cue::Act, [x, y]) = (cue, net.object(lift).unwrap().position()) else { return };
        let rising = |y| Motion::new([x, y], [0.0, -300.0]);
        if seat == b {
            net.update(rider, rising(y - SIZE[1]).with_platform(lift), &vec![]).unwrap();
            return;
        }
        net.update(lift, rising(y - 5.0), &vec![]).unwrap();
        if y - 5.0 - SIZE[1] == muzzle[1] {
            net.fire(shooter, Shot::new(LASER, muzzle, RIGHT)).unwrap();
        }
    });
    assert_eq!(seen!(game[a], Event::HitPredicted { target, .. } => *target), [rider]);
    (game[b].hits().len(), denials(&game, a))
}

#[test]
fn a_body_that_is_drawn_across_a_ledge_is_hit_if_it_could_have_got_round() {
    assert_eq!(shot_above_a_ledge(80.0), (1, vec![]));
    assert_eq!(shot_above_a_ledge(2000.0), (0, vec![Denial::Covered]));
}

#[test]
fn a_punch_does_not_reach_through_a_wall_however_far_off_its_shooter_says_the_picture_was() {
    let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 64.0]);
    let open = game.level();
    game.walls.push(Rect::from_corners([44.0, -1000.0], [48.0, 0.0]));
    let (walled, target) = (game.level(), game.fighter(b).id);
    game.fighter(b).jump();
    game.wait(850);
    // A reacting body's claim asks for all the slack that there is, and the jump has earned some.
    game.sim[a].predict_reaction(target, None, Reaction::new()).unwrap();
    game.fire(a, PUNCH, RIGHT);
    play_in(&mut game, &[&open, &walled], 1000, |_, _| {});
    assert_eq!((game[b].hits().len(), denials(&game, a)), (0, vec![Denial::Covered]));
}

/// The denials of one shot at a target whose owner alone has a wall in the way.
fn through_a_missing_wall(weapon: WeaponId, aim: [f32; 2], round_trip: u64) -> Vec<Denial> {
    let (mut game, [a, b]) = Match::standing(1, rough(round_trip), [0.0, 200.0]);
    let open = game.level();
    game.walls.push(Rect::from_corners([90.0, -500.0], [130.0, 0.0]));
    let walled = game.level();
    game.fire(a, weapon, aim);
    play_in(&mut game, &[&open, &walled], 3000, |_, _| {});
    assert!(game[b].hits().iter().all(|hit| hit.splash), "weapon {weapon}");
    denials(&game, a)
}

#[test]
fn a_hit_through_a_wall_that_only_the_targets_owner_has_says_that_the_levels_differ() {
    for round_trip in [0, 150, 300] {
        let straight = [BULLET, ARROW, LASER, ORB].map(|weapon| (weapon, RIGHT));
        for (weapon, aim) in straight.into_iter().chain([(GRENADE, [1.0, -0.6])]) {
            let denials = through_a_missing_wall(weapon, aim, round_trip);
            assert_eq!(denials, [Denial::LevelsDiffer], "weapon {weapon} at {round_trip} ms");
        }
    }
}

#[test]
fn a_shot_that_is_dodged_and_then_meets_a_wall_is_not_blamed_on_the_levels() {
    let (mut game, [a, b]) = Match::standing(1, clean(300), [0.0, 300.0]);
    game.walls.push(Rect::from_corners([317.0, -500.0], [330.0, 0.0]));
    // The shooter hears nothing of the jump, and so sees a hit.
    game.sim.set_path(b, a, cut()).unwrap();
    game.fire(a, ORB, RIGHT);
    game.wait(400);
    game.fighter(b).jump();
    game.wait(400);
    game.sim.set_path(b, a, None).unwrap();
    game.wait(2000);
    assert_eq!(denials(&game, a), [Denial::Missed]);
}

#[test]
fn a_body_that_has_just_jumped_through_a_ledge_is_hit_where_it_is_still_drawn_under_it() {
    let (mut game, [a, b]) = Match::standing(1, clean(100), [0.0, 200.0]);
    let (shooter, target) = (game.fighter(a).id, game.fighter(b).id);
    let mut level = game.level();
    level.push(Rect::new([200.0, -70.0], [2000.0, 10.0]));
    game.sim[a].predict_reaction(target, None, Reaction::new().freeze(ms(400))).unwrap();
    game.fighter(b).jump();
    play_in(&mut game, &[&level, &level], 370, |_, _| {});
    game.sim[a].fire(shooter, Shot::new(LASER, [0.0, STANDING], RIGHT)).unwrap();
    play_in(&mut game, &[&level, &level], 1000, |_, _| {});
    assert_eq!((game[b].hits().len(), denials(&game, a)), (1, vec![]));
}
