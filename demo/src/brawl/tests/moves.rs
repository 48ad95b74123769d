//! What fighters do to each other.

use super::*;
use crate::brawl::controls::Switch;
use crate::brawl::fighter::STOMP;
use crate::brawl::options::MatchChanges;
use crate::brawl::pose::Pose;
use crate::brawl::weapons::WeaponKind;

#[test]
fn an_enemy_blocks_a_run_but_not_a_dash() {
    let mut game = Match::of_two();
    game.bring_together();
    game.hold(0, &[RIGHT]);
    game.play(1.0);
    assert!(!game.host_has_passed_guest());
    game.hold(0, &[RIGHT, Button::Dash]);
    game.play(0.5);
    assert!(game.host_has_passed_guest());
}

#[test]
fn a_crouch_ducks_a_level_laser() {
    for crouch in [false, true] {
        let mut game = Match::of_two();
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
        let mut game = Match::of_two_with(Options { for_match, ..Options::default() });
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
fn a_grabbed_fighter_hangs_from_its_holder_on_every_screen_and_is_thrown() {
    let mut game = Match::of_two();
    game.bring_together();
    game.hold(1, &[Button::Grab]);
    game.play_until(|game| game.fighter(0, 1).pose() == Some(Pose::Held.id()));
    game.hold(0, &[Button::Jump, LEFT]);
    game.hold(1, &[RIGHT]);
    let grabbed_at = game.at(0, 0);
    for _ in 0..12 {
        game.play(DT);
        for screen in 0..2 {
            let apart = game.at(0, screen).distance(game.at(1, screen));
            assert!(apart < 52.0, "{apart} px apart on screen {screen}");
        }
    }
    game.hold(0, &[]);
    game.play(1.5);
    assert!(game.at(0, 0).x < grabbed_at.x - 50.0 && game.health(0) < Health::FULL);
}

#[test]
fn a_landing_on_a_head_hurts_once_and_the_stomper_rides_along() {
    let mut game = Match::of_two();
    game.hold(0, &[LEFT]);
    game.play_until(|game| game.at(0, 0).x < 50.0);
    game.hold(0, &[]);
    game.bring_together();
    game.hold(1, &[Button::Jump, LEFT]);
    game.play_until(|game| game.at(1, 1).x < game.at(0, 1).x + 14.0);
    game.hold(1, &[Button::Crouch]);
    game.play(1.5);
    game.hold(0, &[RIGHT]);
    let start = game.at(1, 1);
    for _ in 0..30 {
        game.play(DT);
        for screen in 0..2 {
            let above = game.at(0, screen) - game.at(1, screen);
            assert!(
                (above.y - BODY.y).abs() < 1.0 && above.x.abs() < BODY.x,
                "{above} on {screen}"
            );
        }
    }
    assert!(game.at(1, 1).x > start.x + 50.0);
    assert_eq!([game.health(0), game.health(1)], [Health::FULL.minus(STOMP), Health::FULL]);
}

#[test]
fn a_parry_sends_a_rocket_back_at_its_shooter() {
    for parries in [true, false] {
        let mut game = Match::of_two();
        game.hold(0, &[Button::Attack]);
        game.play(2.0 * DT);
        game.hold(0, &[]);
        let near = |game: &Match| game.net(1).projectiles().any(|it| it.position[0] > 420.0);
        game.play_until(near);
        game.hold(1, if parries { &[Button::Parry] } else { &[] });
        game.play(2.0);
        assert_eq!([0, 1].map(|player| game.health(player) < Health::FULL), [parries, !parries]);
    }
}

#[test]
fn a_parry_stops_a_punch_but_not_a_grab() {
    let punch = [Button::Switch(Switch::To(WeaponKind::Punch)), Button::Attack];
    for (attack, hurts) in [(&punch[..], false), (&[Button::Grab], true)] {
        let mut game = Match::of_two();
        game.bring_together();
        game.hold(0, &[Button::Parry]);
        game.hold(1, attack);
        game.play(2.0 * DT);
        game.hold(1, &[]);
        game.play(1.0);
        assert_eq!(game.health(0) < Health::FULL, hurts);
    }
}
