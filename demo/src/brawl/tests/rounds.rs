//! The score, and the rounds that clear it.

use jostle::PlayerKey;

use super::*;
use crate::brawl::match_state::{Announcement, WINNING_SCORE};

#[test]
fn a_late_joiner_gets_the_score_and_a_new_round_clears_it() {
    let mut game = Match::of_two();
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
fn of_two_fifth_knockouts_at_once_every_peer_counts_the_same_one() {
    let mut game = Match::of_two();
    game.add();
    for player in [1, 2] {
        let fighter = game.fighter(player, player);
        let scorer = fighter.state().contestant(fighter.id()).unwrap();
        let net = &mut game.sim[game.players[player].seat];
        for _ in 0..WINNING_SCORE + 1 {
            net.announce(&Announcement::Knockout(scorer, net.current_tick())).unwrap();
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
    let mut game = Match::of_two();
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
