//! What the full game adds.

use jostle::PlayerKey;

use super::*;
use crate::brawl::blocks::Block;
use crate::brawl::controls::Switch;
use crate::brawl::fighter::STOMP;
use crate::brawl::match_state::{Announcement, WINNING_SCORE};
use crate::brawl::pose::Pose;
use crate::brawl::weapons::WeaponKind;

#[test]
fn the_classic_game_has_no_ball_no_blocks_and_no_grab() {
    let mut game = Match::of_two(Options::default());
    game.bring_together();
    game.hold(1, &[Button::Grab]);
    game.play(1.0);
    assert_eq!(game.health(0), Health::FULL);
    assert!(game.ball(0).is_none() && game.net(0).match_state().blocks().is_none());
}

#[test]
fn a_grabbed_fighter_hangs_from_its_holder_on_every_screen_and_is_thrown() {
    let mut game = Match::full();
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
fn a_guest_kicks_the_hosts_ball_and_both_see_it_rest_in_one_place() {
    let mut game = Match::full();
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
    let mut game = Match::full();
    let standing = |game: &Match, screen: usize| {
        let (breaks, now) =
            (game.net(screen).match_state().blocks(), game.net(screen).current_tick());
        Block::all().filter(|&block| breaks.unwrap().stands(block, now)).count()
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

#[test]
fn a_landing_on_a_head_hurts_once_and_the_stomper_rides_along() {
    let mut game = Match::full();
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
        let mut game = Match::full();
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
        let mut game = Match::full();
        game.bring_together();
        game.hold(0, &[Button::Parry]);
        game.hold(1, attack);
        game.play(2.0 * DT);
        game.hold(1, &[]);
        game.play(1.0);
        assert_eq!(game.health(0) < Health::FULL, hurts);
    }
}

#[test]
fn of_two_fifth_knockouts_at_once_every_peer_counts_the_same_one() {
    let mut game = Match::full();
    game.add();
    for player in [1, 2] {
        let fighter = game.fighter(player, player);
        let scorer = fighter.state().contestant(fighter.id()).unwrap();
        let net = &mut game.sim[game.players[player].seat];
        for _ in 0..WINNING_SCORE + 1 {
            net.announce_ordered(&Announcement::Knockout(scorer, net.current_tick())).unwrap();
        }
    }
    game.play(1.0);
    let state = game.net(0).match_state().clone();
    assert!(state.winner().is_some() && (1..3).all(|it| *game.net(it).match_state() == state));
    assert_eq!(
        state.scores().values().filter(|&&score| score >= WINNING_SCORE).collect::<Vec<_>>(),
        [&5]
    );

    game.sim.seats().for_each(|seat| game.sim[seat].set_ready(true).unwrap());
    game.play(4.0);
    assert!((0..3).all(|screen| game.net(screen).match_state().winner().is_none()));
}

#[test]
fn a_player_who_comes_back_has_its_score() {
    let mut game = Match::of_two(Options::default());
    let config = game.options.config().player_key(PlayerKey::generate().unwrap());
    game.add_with(config.clone());
    game.hand_to_bots();
    game.play(90.0);
    (0..3).for_each(|player| game.hold(player, &[]));
    game.play(4.0);
    let score = |game: &Match, player| {
        let fighter = game.fighter(player, 0);
        game.net(0).match_state().scores().get(&fighter.state().contestant(fighter.id())?).copied()
    };
    let before = score(&game, 2);
    game.sim.crash(game.players[2].seat).unwrap();
    game.add_with(config);
    assert!(before.is_some() && score(&game, 3) == before, "{before:?}");
}
