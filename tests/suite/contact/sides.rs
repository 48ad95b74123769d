//! Two bodies: blocking, the sliding bug, and the side agreement that cures it.

use jostle::sim::Seat;
use jostle::{Config, Event, Lag, Layers, Rule, Side, Suspension, Team};

use crate::support::*;

const CURES: [Rule; 2] = [Rule::Suspend, Rule::Aligned];

fn suspensions(game: &Match, seat: Seat) -> Vec<Suspension> {
    seen!(game[seat], Event::Suspended { cause, .. } => *cause)
}

/// A chaser jumps on a leader from behind. Each lets go at its first contact, and the leader then
/// walks on at `walk`.
fn landing(config: Config, lag: Lag, walk: f32) -> (Match, [Seat; 2]) {
    let (mut game, [chaser, leader]) = Match::with(config, 1, 2, lag).stand([0.0, 110.0]);
    (game.fighter(chaser).run, game.fighter(leader).run) = (320.0, 200.0);
    game.wait(500);
    game.fighter(chaser).jump();
    [chaser, leader].iter().for_each(|&seat| game[seat].events.clear());
    let mut let_go = |Turn { seat, player, .. }: Turn<'_>| {
        if !seen!(player, Event::Contact { .. } => ()).is_empty() {
            player.fighters[0].run = if seat == leader { walk } else { 0.0 };
        }
    };
    game.play(1000, &mut let_go);
    (game.fighter(chaser).run, game.fighter(leader).run) = (0.0, walk);
    game.wait(4500);
    (game, [chaser, leader])
}

fn pushed((mut game, seats): (Match, [Seat; 2])) -> [f32; 2] {
    seats.map(|seat| game.fighter(seat).pushed)
}

#[test]
fn without_the_agreement_lag_slides_both_bodies_the_same_way() {
    let [a, b] = pushed(landing(config().rule(Rule::Naive), clean(200), 0.0));
    assert!(a > 300.0 && b > 300.0, "{a} {b}");
    let [a, b] = pushed(landing(config().rule(Rule::Naive), clean(0), 0.0));
    assert!(a.abs() < 64.0 && b.abs() < 64.0, "{a} {b}");
}

#[test]
fn a_clash_suspends_both_owners_until_they_separate() {
    // Either of the two defaults avoids this clash.
    let config = config().rule(Rule::Suspend).anticipation(false).push_limit(false);
    let (mut game, [a, b]) = landing(config, clean(200), 0.0);
    for seat in [a, b] {
        assert_eq!(suspensions(&game, seat), [Suspension::Clash]);
        assert!(game.fighter(seat).pushed.abs() <= 128.0);
    }
    game.fighter(a).run = -300.0;
    game.wait(1000);
    let ids = [a, b].map(|seat| game.fighter(seat).id);
    for seat in [a, b] {
        assert!(matches!(game[seat].events.last(), Some(Event::Separated { .. })));
        assert!(game.sim[seat].collides(ids[0], ids[1]));
    }
    game.fighter(a).run = 300.0;
    game.wait(2000);
    assert!((game.fighter(b).at[0] - game.fighter(a).at[0] - 32.0).abs() < 0.1, "it blocks again");
}

#[test]
fn aligned_sides_keep_the_block_and_push_a_body_off_on_the_side_that_its_player_sees() {
    let (mut game, seats) = landing(config(), clean(200), 0.0);
    assert!(seats.iter().all(|&seat| suspensions(&game, seat).is_empty()));
    let [chaser, leader] = seats.map(|seat| game.fighter(seat).clone());
    assert!((leader.at[0] - chaser.at[0]).abs() > 27.9);
    assert!(chaser.pushed * (chaser.at[0] - leader.at[0]) >= 0.0 && chaser.pushed.abs() < 32.0);
}

#[test]
fn only_the_push_limit_stops_a_leader_that_walks_on_from_ploughing_the_chaser_along() {
    let furthest = |config| pushed(landing(config, clean(200), 120.0))[0].abs();
    assert!(furthest(config().rule(Rule::OneSided)) > 300.0);
    assert!(CURES.iter().all(|&rule| furthest(config().rule(rule)) <= 128.0));
}

#[test]
fn runners_that_meet_head_on_or_hit_a_blocker_come_to_rest_on_their_own_sides() {
    for (rule, round_trip) in CURES.into_iter().flat_map(|r| [0, 100, 200, 300].map(|t| (r, t))) {
        for (seed, other) in (0..6).zip([-300.0, 0.0].into_iter().cycle()) {
            let game = Match::with(config().rule(rule), seed, 2, rough(round_trip));
            let (mut game, [a, b]) = game.stand([0.0, 100.0 + seed as f32 * 37.0]);
            (game.fighter(a).run, game.fighter(b).run) = (300.0, other);
            game.wait(3000);
            let rest = [a, b].map(|seat| game.fighter(seat).at[0]);
            game.wait(1000);
            let what = format!("{rule} at {round_trip} ms, seed {seed}");
            assert_eq!([a, b].map(|seat| game.fighter(seat).at[0]), rest, "{what}");
            assert!((27.9..32.1).contains(&(rest[1] - rest[0])), "{rest:?}: {what}");
            assert!([a, b].iter().all(|&seat| suspensions(&game, seat).is_empty()), "{what}");
        }
    }
}

#[test]
fn a_contact_shows_both_owners_sides() {
    let (mut game, [a, b]) = Match::standing(2, clean(100), [0.0, 100.0]);
    (game.fighter(a).run, game.fighter(b).run) = (100.0, -100.0);
    game.wait(2000);
    let sides =
        |seat: Seat| Vec::from_iter(game.sim[seat].contacts().map(|c| (c.side, c.their_side)));
    assert_eq!(sides(a), [(Side::Left, Some(Side::Right))]);
    assert_eq!(sides(b), [(Side::Right, Some(Side::Left))]);
}

#[test]
fn a_body_slides_off_a_head() {
    let (mut game, [a, b]) = Match::standing(3, clean(100), [0.0, 500.0]);
    game.fighter(b).at = [6.0, -200.0];
    game.wait(2000);
    assert_eq!(game.fighter(b).at[1], STANDING);
    assert!(game.fighter(b).at[0] - game.fighter(a).at[0] > 27.9);
}

/// Whether a runner gets past a blocker, once `setup` has changed them.
fn passes(setup: impl FnOnce(&mut Match, [(Seat, jostle::ObjectId); 2])) -> bool {
    let (mut game, seats) = Match::standing(4, rough(100), [0.0, 100.0]);
    let bodies = seats.map(|seat| (seat, game.fighter(seat).id));
    setup(&mut game, bodies);
    game.wait(500);
    game.fighter(seats[0]).run = 300.0;
    game.wait(1000);
    let passed = game.fighter(seats[0]).at[0] > 200.0;
    assert!(seats.iter().all(|&s| game.sim[s].collides(bodies[0].1, bodies[1].1) != passed));
    passed
}

#[test]
fn teammates_pass_through_each_other_and_enemies_do_not() {
    let teams = |teams: [u8; 2]| {
        passes(|game, bodies| {
            for ((seat, id), team) in bodies.into_iter().zip(teams) {
                game.sim[seat].set_team(id, Team::new(team)).unwrap();
            }
        })
    };
    assert!(teams([1, 1]) && !teams([1, 2]));
}

#[test]
fn a_body_that_is_not_solid_neither_blocks_nor_is_blocked() {
    for which in 0..2 {
        assert!(passes(|game, b| game.sim[b[which].0].set_solid(b[which].1, false).unwrap()));
    }
}

#[test]
fn bodies_collide_only_if_each_has_a_layer_of_the_other() {
    let layers = |on, with| {
        let (on, with) = (Layers::from_bits(on), Layers::from_bits(with));
        passes(|game, [_, (seat, id)]| game.sim[seat].set_layers(id, on, with).unwrap())
    };
    assert!(layers(0b10, 0b10) && layers(0, 0b01) && !layers(0b10, 0b11));
}

#[test]
fn the_rule_changes_for_everyone_while_playing() {
    let mut game = Match::new(5, 3, rough(100));
    game.sim[game.seats[0]].set_rule(Rule::Suspend).unwrap();
    game.wait(500);
    game.dial();
    game.wait(2000);
    assert!(game.seats.iter().all(|&seat| game.sim[seat].rule() == Rule::Suspend));
}
