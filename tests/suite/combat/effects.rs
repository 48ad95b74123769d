//! Splash, arrows that stick, and blasts that move other shots.

use jostle::{BlastResponse, Ending, Event, Shot, Weapon};

use crate::support::*;

#[test]
fn splash_falls_off_with_distance_and_each_owner_judges_its_own() {
    let (mut game, seats) = Match::standing(1, rough(150), [0.0, 300.0, 340.0, 500.0]);
    let ids = seats.map(|seat| game.fighter(seat).id);
    game.fire(seats[0], ROCKET, [1.0, 0.0]);
    game.wait(2000);
    for seat in seats {
        let hits = game[seat].hits();
        let summary = Vec::from_iter(hits.iter().map(|hit| (hit.target, hit.splash)));
        assert_eq!(summary, [(ids[1], false), (ids[2], true)]);
        // The blast is at 280, and the second body begins at 324.
        assert!(hits[0].strength == 1.0 && (hits[1].strength - 0.45).abs() < 0.01);
        assert_eq!(hits[1].direction, [1.0, 0.0]);
    }
}

#[test]
fn an_arrow_sticks_in_a_running_body_for_everyone_and_then_goes() {
    let (mut game, seats) = Match::standing(2, rough(150), [0.0, 100.0, -500.0]);
    let target = game.fighter(seats[1]).id;
    game.fire(seats[0], ARROW, [1.0, 0.0]);
    game.fighter(seats[1]).run = 100.0;
    game.wait(2000);
    for seat in seats {
        let net = &game.sim[seat];
        let (arrow, [x, y]) =
            (net.projectiles().next().unwrap(), net.object(target).unwrap().position());
        assert_eq!(arrow.stuck_in, Some(target));
        assert!(x > 250.0 && distance(arrow.position, [x - 16.0, y]) < 0.1);
    }
    game.wait(2000);
    assert!(seats.iter().all(|&seat| game.sim[seat].projectiles().count() == 0));
}

#[test]
fn a_grenade_starts_at_once_bounces_and_goes_off_in_one_place_for_everyone() {
    let (mut game, [a, b]) = Match::standing(3, rough(200), [0.0, -500.0]);
    game.fire(a, GRENADE, [1.0, -0.3]);
    game.wait(17);
    assert_eq!(game.sim[a].projectiles().count(), 1);
    let mut rising = Vec::new();
    game.play(2500, |turn| {
        rising
            .extend(turn.net.projectiles().filter(|_| turn.seat == b).map(|p| p.velocity[1] < 0.0));
    });
    rising.dedup();
    assert!(rising.len() >= 4, "{rising:?}");
    let impacts = [a, b].map(|seat| seen!(game[seat], Event::Impact(impact) => *impact));
    assert_eq!((impacts[0].len(), impacts[0][0].ending), (1, Ending::Spent));
    assert_eq!(impacts[0], impacts[1]);
}

/// Where and why a grenade that lies near 100 ends, with or without a rocket into the floor at 80.
fn grenade_end(response: BlastResponse, rocket: bool) -> ([f32; 2], Ending) {
    let grenade = Weapon::projectile(100.0, ms(2000)).gravity([0.0, 900.0]).bounces(9, 0.3);
    let config = config().weapon(GRENADE, grenade.splash(10.0).on_blast(response));
    let (mut game, [a, b, c]) = Match::with(config, 4, 3, rough(150)).stand([0.0, 160.0, 900.0]);
    let thrower = game.fighter(b).id;
    let shot = Shot::new(GRENADE, [100.0, -5.0], [0.0, 1.0]);
    let shot = game.sim[b].fire(thrower, shot).unwrap().unwrap();
    game.wait(300);
    if rocket {
        game.fire(a, ROCKET, [80.0, 24.0]);
    }
    game.sim[b].set_hittable(thrower, false).unwrap();
    game.wait(3000);
    let ends = [a, b, c]
        .map(|s| seen!(game[s], Event::Impact(i) if i.shot == shot => (i.point, i.ending)));
    assert!(ends[0].len() == 1 && ends.iter().all(|end| *end == ends[0]), "{ends:?}");
    ends[0][0]
}

#[test]
fn a_blast_pushes_or_sets_off_another_peers_grenade() {
    let untouched = grenade_end(BlastResponse::Push(500.0), false);
    assert_eq!(grenade_end(BlastResponse::Ignore, true), untouched);
    assert!(grenade_end(BlastResponse::Push(500.0), true).0[0] > untouched.0[0] + 5.0);
    assert_eq!(grenade_end(BlastResponse::Detonate, true).1, Ending::Blast);
}

#[test]
fn a_rockets_victim_sees_it_explode_with_the_hit_and_everyone_sees_that_once() {
    let (mut game, seats) = Match::standing(4, clean(300), [0.0, 300.0, -500.0]);
    let (victim, body) = (seats[1], game.fighter(seats[1]).id);
    let impacts = |game: &Match, seat| seen!(game[seat], Event::Impact(impact) => impact.ending);
    game.fire(seats[0], ROCKET, [1.0, 0.0]);
    game.until("the hit", |game| !game[victim].hits().is_empty());
    assert_eq!(impacts(&game, victim).len(), 1);
    game.wait(2000);
    for seat in seats {
        assert!(
            matches!(impacts(&game, seat)[..], [Ending::Body { object, .. }] if object == body)
        );
        assert_eq!(game[seat].hits()[0].owner, game.peer(victim));
    }
}
