//! More than two bodies, walls, and contacts that are interrupted.

use jostle::sim::Seat;
use jostle::{Event, ObjectId, Rect, Rule, Team};

use crate::support::*;

const CURES: [Rule; 2] = [Rule::Suspend, Rule::Aligned];

fn xs(game: &Match) -> Vec<f32> {
    game.seats.iter().flat_map(|&seat| &game[seat].fighters).map(|f| f.at[0]).collect()
}

/// Asserts that nothing moves for a second.
#[track_caller]
fn assert_at_rest(game: &mut Match, what: &str) {
    let rest = xs(game);
    for _ in 0..60 {
        game.wait(17);
        assert_eq!(xs(game), rest, "{what}");
    }
}

/// How often each body's push changes direction in the next `millis`, at worst.
fn reversals(game: &mut Match, millis: u64) -> usize {
    let mut last = xs(game);
    let mut ways = vec![Vec::new(); last.len()];
    for _ in 0..millis / 17 {
        game.wait(17);
        for ((x, last), ways) in xs(game).into_iter().zip(&mut last).zip(&mut ways) {
            ways.extend((x != *last).then_some(x > *last));
            ways.dedup();
            *last = x;
        }
    }
    ways.iter().map(|ways| ways.len().saturating_sub(1)).max().unwrap_or(0)
}

#[test]
fn a_pile_of_three_to_eight_bodies_of_any_size_spreads_out_and_comes_to_rest() {
    for seed in 0..48 {
        let (rule, bodies) = (CURES[seed as usize % 2], 3 + seed as usize / 2 % 6);
        let mut dice = Dice::new(seed);
        let peers = dice.pick(&[2, bodies]);
        let mut game = Match::with(config().rule(rule), seed, peers, rough(dice.pick(&[50, 200])));
        for body in 0..bodies {
            let size = if seed % 3 == 0 { [dice.between(16.0, 80.0), 48.0] } else { SIZE };
            let at = [dice.between(-40.0, 40.0), dice.between(-400.0, -24.0)];
            game.spawn_as(game.seats[body % peers], at, size, |body| body);
        }
        let what = format!("{bodies} bodies under {rule}, seed {seed}");
        // Bodies are knocked about while others still land. From then on none may turn round.
        game.wait(2000);
        assert_eq!(reversals(&mut game, 5000), 0, "{what}");
        assert_at_rest(&mut game, &what);
        assert!(xs(&game).iter().all(|x| x.abs() < 300.0), "{:?}: {what}", xs(&game));

        for seat in game.seats.clone() {
            for (index, fighter) in game[seat].fighters.iter_mut().enumerate() {
                fighter.at[0] = (seat.index() * 8 + index) as f32 * 200.0 + 1000.0;
            }
        }
        game.wait(1500);
        assert!(game.seats.iter().all(|&seat| game.sim[seat].contacts().count() == 0), "{what}");
    }
}

#[test]
fn a_crowd_that_has_run_together_comes_to_rest_once_nobody_presses_anything() {
    let crowds = [(4, 12), (2, 8), (8, 8), (3, 5)];
    let lags = [clean(150), rough(50), rough(250), rough(400)];
    let cases = crowds.into_iter().flat_map(|crowd| lags.map(|lag| (crowd, lag)));
    let cases = cases.flat_map(|case| CURES.map(|rule| (case, rule)));
    for (seed, (((peers, bodies), lag), rule)) in (0..).zip(cases) {
        let mut game = Match::with(config().rule(rule), seed, peers, lag);
        let mut dice = Dice::new(seed);
        for body in 0..bodies {
            game.spawn(game.seats[body % peers], dice.between(-300.0, 300.0));
        }
        game.play(2000, |turn| {
            for fighter in &mut turn.player.fighters {
                fighter.run = -300.0 * fighter.at[0].signum();
                if dice.chance(0.02) {
                    fighter.jump();
                }
            }
        });
        game.play(25_000, |turn| turn.player.fighters.iter_mut().for_each(|it| it.run = 0.0));
        assert_at_rest(&mut game, &format!("{bodies} bodies under {rule}, seed {seed}"));
    }
}

#[test]
fn a_body_squeezed_between_two_others_stays_between_them_and_still() {
    for (seed, rule) in (0..12).zip(CURES.into_iter().cycle()) {
        let game = Match::with(config().rule(rule), seed, 3, rough(200));
        let (mut game, [left, middle, right]) = game.stand([-150.0, 0.0, 100.0 + seed as f32]);
        (game.fighter(left).run, game.fighter(right).run) = (300.0, -300.0);
        game.fighter(middle).run = if seed < 6 { 0.0 } else { 300.0 };
        game.wait(4000);
        assert_at_rest(&mut game, &format!("{rule}, seed {seed}"));
        assert!(xs(&game).is_sorted_by(|a, b| b - a > 16.0), "{:?}, seed {seed}", xs(&game));
    }
}

#[test]
fn a_body_pressed_against_a_wall_is_not_pushed_through_it_and_nothing_is_suspended() {
    for (seed, rule) in (0..8).zip(CURES.into_iter().cycle()) {
        let mut game = Match::with(config().rule(rule), seed, 2, rough(200));
        game.walls.push(Rect::from_corners([100.0, -500.0], [104.0, 0.0]));
        let (mut game, [a, b]) = game.stand([-200.0, 84.0]);
        game.fighter(a).at = [70.0 + seed as f32, -150.0];
        game.fighter(a).run = if seed < 4 { 0.0 } else { 20.0 };
        game.wait(3000);
        assert_at_rest(&mut game, &format!("{rule}, seed {seed}"));
        assert_eq!(game.fighter(b).at[0], 84.0);
        assert!(game.fighter(a).at[0] < 56.1, "{:?}: {rule}, seed {seed}", xs(&game));
        assert!(seen!(game[b], Event::Suspended { .. } => ()).is_empty());
    }
}

#[test]
fn two_players_on_one_peer_collide_and_score_as_if_each_had_its_own() {
    let (mut game, [couch, guest]) = Match::standing(1, rough(150), [0.0, 400.0]);
    let second = game.spawn(couch, 100.0);
    game.wait(500);
    game.fire(couch, BULLET, [1.0, 0.0]);
    game.fire(couch, ORB, [1.0, 0.0]);
    game.fire(guest, LASER, [-1.0, 0.0]);
    game.wait(1000);
    for seat in [couch, guest] {
        assert_eq!(Vec::from_iter(game[seat].hits().iter().map(|hit| hit.target)), [second; 3]);
    }

    game[couch].fighters.iter_mut().for_each(|fighter| fighter.run = 300.0);
    game.wait(3000);
    assert_eq!(xs(&game), [336.0, 368.0, 400.0]);
}

/// A runner presses against a blocker, and `interrupt` then happens to the blocker.
fn interrupted(interrupt: fn(&mut Match, Seat, ObjectId)) {
    for rule in CURES {
        let game = Match::with(config().rule(rule), 2, 2, rough(150));
        let (mut game, [runner, blocker]) = game.stand([0.0, 100.0]);
        let [id, other] = [runner, blocker].map(|seat| game.fighter(seat).id);
        game.sim[runner].set_team(id, Team::new(1)).unwrap();
        (game.fighter(runner).run, game.fighter(blocker).run) = (300.0, -1.0);
        game.wait(1500);
        assert_eq!(game.sim[runner].contacts().count(), 1);
        interrupt(&mut game, blocker, other);
        game.wait(2000);
        assert!(game.fighter(runner).at[0] > 250.0, "the way is free");
        assert_eq!(game.sim[runner].contacts().count(), 0);
        let count = |wanted: fn(&Event<Brawl>) -> bool| {
            game[runner].events.iter().filter(|e| wanted(e)).count()
        };
        let began = count(|event| matches!(event, Event::Contact { .. }));
        assert_eq!(began, count(|event| matches!(event, Event::Separated { .. })));
    }
}

#[test]
fn a_contact_ends_when_the_other_body_teleports_despawns_or_changes_team() {
    interrupted(|game, seat, id| {
        game.sim[seat].teleport(id, [-500.0, STANDING]).unwrap();
        game.fighter(seat).at[0] = -500.0;
    });
    interrupted(|game, seat, id| game.sim[seat].despawn(id).unwrap());
    interrupted(|game, seat, id| game.sim[seat].set_team(id, Team::new(1)).unwrap());
    interrupted(|game, seat, id| game.sim[seat].set_solid(id, false).unwrap());
}

#[test]
fn a_contact_ends_when_the_other_owner_stalls_or_leaves() {
    interrupted(|game, seat, _| game.sim.set_paused(seat, true).unwrap());
    interrupted(|game, seat, _| game.sim[seat].leave());
}
