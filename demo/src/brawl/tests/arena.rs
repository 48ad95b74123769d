//! The lift, the health pack, the ball and the blocks.

use super::*;
use crate::brawl::blocks::Block;
use crate::brawl::controls::Switch;
use crate::brawl::lift::Lift;
use crate::brawl::weapons::WeaponKind;

#[test]
fn a_rider_is_seen_standing_on_the_lift() {
    let mut game = Match::of_two();
    let rides = |game: &Match| game.fighter(1, 1).latest_motion().platform().is_some();
    // A shot that is still in flight can knock the rider off again.
    for _ in 0..30_000 {
        game.hand_to_bots();
        game.play(DT);
        if rides(&game) {
            (0..2).for_each(|player| game.hold(player, &[]));
            game.play(3.0);
            if rides(&game) {
                break;
            }
        }
    }

    let footing = |game: &Match, screen| {
        let (lift, [x, y]) =
            (Lift::find(game.net(screen)).unwrap(), game.fighter(1, screen).position());
        (lift.centre.x, [x - lift.centre.x, y + BODY.y / 2.0 - lift.ledge().top])
    };
    let (start, [offset, _]) = footing(&game, 1);
    let mut furthest = 0.0_f32;
    for _ in 0..360 {
        game.play(DT);
        for (lift, [x, y]) in [footing(&game, 0), footing(&game, 1)] {
            assert!((x - offset).abs() < 1.0 && y.abs() < 0.1, "{x} for {offset}, {y}");
            furthest = furthest.max((lift - start).abs());
        }
    }
    assert!(furthest > 100.0);
}

#[test]
fn a_health_pack_heals_the_winner_that_all_agree_on() {
    let mut game = Match::of_two();
    game.hand_to_bots();
    let mut healed = 0;
    for _ in 0..3000 {
        let before =
            [0, 1].map(|player| (game.health(player), game.fighter(player, player).life()));
        game.play(0.2);
        for (player, (health, life)) in before.into_iter().enumerate() {
            if game.health(player) > health && game.fighter(player, player).life() == life {
                let winner = game.players[player].grants.last().map(|&(_, winner)| winner);
                assert_eq!(winner, game.net(player).me());
                healed += 1;
            }
        }
    }
    (0..2).for_each(|player| game.hold(player, &[]));
    game.play(2.0);
    assert!((1..=game.players[0].grants.len()).contains(&healed), "{healed}");
    assert_eq!(game.players[0].grants, game.players[1].grants);
}

#[test]
fn a_guest_kicks_the_hosts_ball_and_both_see_it_rest_in_one_place() {
    let mut game = Match::of_two();
    let start = game.ball(1).unwrap();
    game.hold(1, &[LEFT]);
    game.play_until(|game| game.ball(1).unwrap().x < start.x - 10.0);
    game.hold(1, &[]);
    game.play(8.0);
    let [host, guest] = [0, 1].map(|screen| game.ball(screen).unwrap());
    assert!(host.distance(guest) < 0.5 && host.distance(start) > 20.0, "{host} and {guest}");
    assert_eq!([game.health(0), game.health(1)], [Health::FULL; 2]);
}

#[test]
fn a_shot_breaks_a_block_on_one_tick_for_all_and_it_comes_back() {
    let mut game = Match::of_two();
    let standing = |game: &Match, screen: usize| {
        let (breaks, now) =
            (game.net(screen).match_state().blocks(), game.net(screen).current_tick());
        Block::all().filter(|&block| breaks.stands(block, now)).count()
    };
    game.hold(1, &[LEFT]);
    game.play_until(|game| game.at(1, 1).x < 430.0);
    // The guest fires as its jump takes it past the side of the row.
    game.hold(1, &[Button::Switch(Switch::To(WeaponKind::Laser)), Button::Jump]);
    game.play_until(|game| game.at(1, 1).y < 348.0);
    game.hold(1, &[Button::Attack]);
    game.play(2.0 * DT);
    game.hold(1, &[]);
    game.play_until(|game| standing(game, 0) == 2);
    assert!(game.play_until(|game| standing(game, 1) == 2) <= 1);
    game.add();
    assert_eq!(standing(&game, 2), 2);
    game.play_until(|game| (0..3).all(|screen| standing(game, screen) == 3));
}
