//! What holds for the whole match: the score, the rounds and the rules.

use jostle::{PlayerKey, Rule};

use super::*;
use crate::brawl::match_state::WINNING_SCORE;
use crate::brawl::message::{Message, RuleChange};
use crate::brawl::options::MatchChanges;
use crate::brawl::rules;
use crate::brawl::state::LocalPlayer;
use crate::window::art::costume::Cast;

#[test]
fn a_late_joiner_gets_the_score_and_a_new_round_clears_it() {
    let mut game = Match::of_two();
    game.hand_to_bots();
    game.play(60.0);
    (0..2).for_each(|player| game.hold(player, &[]));
    game.add();
    game.play(2.0);
    assert!(game.net(0).match_state().scores().count() > 0);
    assert!((1..3).all(|player| game.net(player).match_state() == game.net(0).match_state()));

    game.sim.seats().for_each(|machine| game.sim[machine].set_ready(true).unwrap());
    game.play(4.0);
    assert!((0..3).all(|player| game.net(player).match_state().scores().count() == 0));
    assert!((0..3).all(|player| game.health(player) == Health::FULL));
}

#[test]
fn of_two_fifth_knockouts_at_once_every_peer_counts_the_same_one() {
    let mut game = Match::of_two();
    game.add();
    for player in [1, 2] {
        let net = &mut game.sim[game.players[player].seat];
        let knockout = Message::Knockout(net.player_key().id(), LocalPlayer::First);
        for _ in 0..WINNING_SCORE + 1 {
            net.announce(&knockout).unwrap();
        }
    }
    game.play(1.0);
    let state = game.net(0).match_state().clone();
    assert!(state.winner().is_some() && (1..3).all(|it| *game.net(it).match_state() == state));
    assert_eq!(
        state
            .scores()
            .map(|(_, score)| score)
            .filter(|&&score| score >= WINNING_SCORE)
            .collect::<Vec<_>>(),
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
    let net = &mut game.sim[game.players[2].seat];
    net.announce(&Message::Knockout(net.player_key().id(), LocalPlayer::First)).unwrap();
    game.play(1.0);
    let score = |game: &Match, player| {
        let fighter = game.fighter(player, 0);
        game.net(0).match_state().score(fighter.state().contestant(fighter.id()).unwrap())
    };
    let before = score(&game, 2);
    game.sim.crash(game.players[2].seat).unwrap();
    game.add_with(config);
    assert!(before > 0 && score(&game, 3) == before, "{before:?}");
}

#[test]
fn a_player_whose_line_has_dropped_is_back_in_its_team_and_its_costume() {
    let for_match = MatchChanges { teams: true, ..MatchChanges::default() };
    let mut game = Match::of_two_with(Options { for_match, ..Options::default() });
    let seen_by_host = |game: &Match| {
        let fighter = game.fighter(1, 0);
        let who = fighter.state().contestant(fighter.id()).unwrap();
        (who.peer, (fighter.team(), Cast::of(game.net(0)).costume(who)))
    };
    for _ in 0..3 {
        let (old_id, before) = seen_by_host(&game);
        for (is_offline, seconds) in [(true, 15.0), (false, 3.0)] {
            game.sim.set_offline(game.players[1].seat, is_offline).unwrap();
            game.play(seconds);
        }
        let (new_id, after) = seen_by_host(&game);
        assert_ne!(new_id, old_id);
        assert!(before.0.is_some() && after == before, "{before:?}, {after:?}");
    }
}

#[test]
fn a_guest_has_the_arbiter_change_the_rules_also_once_the_host_has_gone() {
    let mut game = Match::of_two();
    game.add();
    let guest = game.players[2].seat;
    rules::request(&mut game.sim[guest], RuleChange::Rule(Rule::OneSided)).unwrap();
    game.play(1.0);
    assert!((0..3).all(|screen| game.net(screen).rule() == Rule::OneSided));

    game.sim[game.players[0].seat].leave();
    game.play(2.0);
    rules::request(&mut game.sim[guest], RuleChange::LagCompensation(false)).unwrap();
    game.play(1.0);
    assert!((1..3).all(|screen| !game.net(screen).lag_compensation()));
}

#[test]
fn a_peer_that_is_kicked_in_a_fight_runs_on_with_no_error() {
    let mut game = Match::of_two();
    game.hand_to_bots();
    game.play(5.0);
    let guest = game.net(1).me().unwrap();
    game.sim[game.players[0].seat].kick(guest, "").unwrap();
    game.play(3.0);
    assert_eq!(game.net(1).status(), jostle::Status::Closed);
    assert_eq!(game.net(0).peers().count(), 1);
}

#[test]
fn each_fall_scores_at_most_once() {
    let mut game = Match::of_two();
    game.hand_to_bots();
    let mut falls = 0;
    while falls < 4 {
        let were_alive = [0, 1].map(|player| game.health(player).is_alive());
        game.play(0.1);
        falls += (0..2).filter(|&it| were_alive[it] && !game.health(it).is_alive()).count() as u32;
        assert!(game.sim.now() < Duration::from_secs(600), "only {falls} falls");
    }
    (0..2).for_each(|player| game.hold(player, &[]));
    game.play(0.5);
    let scored: u32 = game.net(0).match_state().scores().map(|(_, score)| score).sum();
    assert!((1..=falls).contains(&scored), "{scored} for {falls} falls");
}
