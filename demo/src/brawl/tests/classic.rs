//! The classic game.

use super::*;
use crate::brawl::controls::Switch;
use crate::brawl::lift::Lift;
use crate::brawl::options::MatchChanges;
use crate::brawl::weapons::WeaponKind;

#[test]
fn an_enemy_blocks_a_run_but_not_a_dash() {
    let mut game = Match::of_two(Options::default());
    game.hold(0, &[RIGHT]);
    game.play(3.0);
    assert!(!game.host_has_passed_guest());
    game.hold(0, &[RIGHT, Button::Dash]);
    game.play(0.5);
    assert!(game.host_has_passed_guest());
}

#[test]
fn a_crouch_ducks_a_level_laser() {
    for crouch in [false, true] {
        let mut game = Match::of_two(Options::default());
        game.hold(1, if crouch { &[Button::Crouch] } else { &[] });
        game.play(0.5);
        game.hold(0, &[Button::Switch(Switch::To(WeaponKind::Laser)), Button::Attack]);
        game.play(1.0);
        assert_eq!(game.health(1) == Health::FULL, crouch);
    }
}

#[test]
fn only_teammates_are_passed_through_unhurt() {
    for teams in [true, false] {
        let for_match = MatchChanges { teams, ..MatchChanges::default() };
        let mut game = Match::of_two(Options { for_match, ..Options::default() });
        game.add();
        // The third player starts on the ledge above the first, and drops down behind it.
        game.hold(2, &[LEFT, Button::Crouch, Button::Jump]);
        game.play(0.6);
        game.hold(2, &[RIGHT]);
        game.play(1.0);
        let passed = game.fighter(2, 2).position()[0] > game.fighter(0, 0).position()[0];
        game.hold(2, &[if passed { LEFT } else { RIGHT }]);
        game.play(2.0 * DT);
        game.hold(2, &[Button::Attack]);
        game.play(2.0);
        assert_eq!([passed, game.health(0) == Health::FULL], [teams; 2]);
    }
}

#[test]
fn a_late_joiner_gets_the_score_and_a_new_round_clears_it() {
    let mut game = Match::of_two(Options::default());
    game.hand_to_bots();
    game.play(60.0);
    (0..2).for_each(|player| game.hold(player, &[]));
    game.add();
    game.play(2.0);
    assert!(!game.net(0).match_state().scores().is_empty());
    assert!((1..3).all(|player| game.net(player).match_state() == game.net(0).match_state()));

    game.sim.seats().for_each(|machine| game.sim[machine].set_ready(true).unwrap());
    game.play(4.0);
    assert!((0..3).all(|player| game.net(player).match_state().scores().is_empty()));
    assert!((0..3).all(|player| game.health(player) == Health::FULL));
}

#[test]
fn a_rider_is_seen_standing_on_the_lift() {
    let mut game = Match::of_two(Options::default());
    game.hand_to_bots();
    let rides = |game: &Match| game.fighter(1, 1).latest_motion().platform().is_some();
    for _ in 0..30_000 {
        if rides(&game) {
            break;
        }
        game.play(DT);
    }
    (0..2).for_each(|player| game.hold(player, &[]));
    game.play(2.0);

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
    let mut game = Match::of_two(Options::default());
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
