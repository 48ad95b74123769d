//! Join data, screening, spectators, kicks and bans.

use jostle::sim::Sim;
use jostle::{Departure, Error, Event, Limit, Refusal, Rule, Setting, Status};

use crate::support::*;

#[test]
fn every_member_reads_every_members_join_data() {
    let mut game = Match::with(config().join_data("host"), 0, 1, rough(100));
    let longest = vec![7; Limit::JoinData.max()];
    game.try_join(config().join_data(longest.clone())).unwrap();
    game.try_join(config()).unwrap();
    for &seat in &game.seats {
        let net = &game.sim[seat];
        assert!(net.peers().map(|peer| net.join_data(peer).unwrap()).eq([
            &b"host"[..],
            &longest,
            &[]
        ]));
    }
    let too_long = Sim::<Brawl>::new(0).host(config().join_data([0; 257]));
    assert!(matches!(too_long, Err(Error::Limit(Limit::JoinData))));
}

#[test]
fn the_arbiters_game_accepts_or_declines_a_joiner_in_its_own_time() {
    let mut game = Match::with(config().screen_joiners(true), 0, 1, rough(100));
    let [host] = game.first();
    let [good, bad] =
        ["ticket", "forged"].map(|data| game.dial_with(host, config().join_data(data)));
    game.wait(15_000);
    let asked = seen!(game[host], Event::JoinRequested { request, data, .. } => (*request, data == b"ticket"));
    assert_eq!(
        (asked.len(), game.roster(host), game.sim[good].status()),
        (2, vec![0], Status::Joining)
    );
    for &(request, valid) in &asked {
        let too_long = game.sim[host].decline_joiner(request, &"x".repeat(257));
        assert!(matches!(too_long, Err(Error::Limit(Limit::ReasonSize))));
        if valid {
            game.sim[host].accept_joiner(request).unwrap();
        } else {
            game.sim[host].decline_joiner(request, "no\u{1b}[2J\nticket\u{202e}").unwrap();
        }
    }
    game.wait(2000);
    // A second answer comes too late, and changes nothing.
    asked.iter().for_each(|&(request, _)| game.sim[host].decline_joiner(request, "").unwrap());
    game.wait(1000);
    assert_eq!(game.roster(good), [0, 1]);
    let told =
        seen!(game[bad], Event::JoinFailed { reason, note, .. } => (*reason, note.as_deref()));
    assert_eq!(told, [(Refusal::Declined, Some("no [2J ticket "))]);
}

#[test]
fn a_spectator_takes_no_seat_and_does_not_hold_up_the_start() {
    let mut game = Match::with(config().max_peers(2), 0, 1, clean(60));
    let [host] = game.first();
    let watcher = game.try_join(config().spectator(true)).unwrap();
    [host, watcher].into_iter().for_each(|seat| game.sim[seat].set_ready(true).unwrap());
    game.wait(1000);
    assert_eq!(game.sim[host].start(), None, "a spectator is no second player");
    let guest = game.try_join(config()).unwrap();
    assert_eq!(game.try_join(config()), Err(Refusal::Full));
    let late = game.try_join(config().spectator(true)).unwrap();
    game.sim[guest].set_ready(true).unwrap();
    game.wait(1000);
    assert!(game.sim[late].start().is_some() && game.sim[guest].is_spectator(game.peer(late)));
}

#[test]
fn with_sixteen_in_the_match_the_newest_spectator_makes_room_for_a_player() {
    let mut game = Match::new(0, 14, clean(20));
    let [first, second] = [(); 2].map(|()| game.try_join(config().spectator(true)).unwrap());
    assert_eq!(game.try_join(config().spectator(true)), Err(Refusal::Full));
    game.try_join(config()).unwrap();
    assert_eq!(
        seen!(game[second], Event::Closed { reason, .. } => *reason),
        [Departure::Displaced]
    );
    assert_eq!(game.roster(first).len(), 16);
}

#[test]
fn what_was_sent_before_a_kick_arrives_and_everyone_learns_the_reason() {
    for seed in 0..10 {
        let mut game = Match::new(seed, 3, clean(60).loss(0.2));
        let [host, kicked, other] = game.first();
        let (peer, notes) = (game.peer(kicked), [Note::Blob(vec![1; 20_000]), Note::Number(42)]);
        notes.iter().for_each(|note| game.sim[host].send_to(peer, note).unwrap());
        game.sim[host].kick(peer, "idle").unwrap();
        game.wait(8000);
        assert!(game[kicked].notes().into_iter().eq(&notes), "seed {seed}");
        let why = [(Departure::Kicked, Some("idle"))];
        assert_eq!(
            seen!(game[kicked], Event::Closed { reason, note, .. } => (*reason, note.as_deref())),
            why
        );
        assert_eq!(
            seen!(game[other], Event::PeerLeft { reason, note, .. } => (*reason, note.as_deref())),
            why
        );
    }
}

#[test]
fn a_ban_holds_for_a_key_and_for_an_address_outlasts_its_arbiter_and_can_be_lifted() {
    let mut game = Match::new(0, 2, clean(60));
    let [host, heir] = game.first();
    let cheat = game.try_join(known_as(1, &config())).unwrap();
    let peer = game.peer(cheat);
    let player = game.sim[heir].player_id(peer).unwrap();
    assert!(matches!(game.sim[heir].ban(peer, ""), Err(Error::NotArbiter)));
    game.sim[host].ban(peer, "cheating").unwrap();
    game.sim[host].leave();
    game.wait(2000);
    assert!(game.sim[heir].bans().eq([(peer, player)]));
    assert_eq!(game.try_join(known_as(1, &config())), Err(Refusal::Banned));
    let same_address = game.restart(cheat, heir);
    game.wait(1000);
    assert_eq!(
        seen!(game[same_address], Event::JoinFailed { reason, .. } => *reason),
        [Refusal::Banned]
    );
    game.try_join(known_as(2, &config())).unwrap();
    game.sim[heir].unban(peer).unwrap();
    game.try_join(known_as(1, &config())).unwrap();
}

#[test]
fn a_ban_beyond_the_limit_is_an_error_and_kicks_nobody() {
    let mut game = Match::new(0, 1, clean(0));
    let [host] = game.first();
    for count in 0..=Limit::Bans.max() {
        let seat = game.dial();
        game.until("the join", |game| game.sim[seat].status() == Status::Joined);
        let peer = game.peer(seat);
        let outcome = game.sim[host].ban(peer, "");
        assert_eq!(matches!(outcome, Err(Error::Limit(Limit::Bans))), count == Limit::Bans.max());
        game.sim.crash(seat).unwrap();
    }
    assert_eq!(game.roster(host).len(), 2);
}

#[test]
fn a_silent_member_does_not_hold_up_joins_or_claims_after_another_has_left() {
    let mut game = Match::new(0, 4, clean(60));
    let [host, leaver, silent, other] = game.first();
    game.sim.set_paused(silent, true).unwrap();
    let leaver = game.peer(leaver);
    game.sim[host].kick(leaver, "").unwrap();
    game.sim[other].claim(jostle::Prize::new(0, 0)).unwrap();
    let joiner = game.dial();
    assert!(game.until("the join", |game| game.sim[joiner].status() == Status::Joined) < 1500);
    assert!(game.sim[other].last_grant(0).is_some());
    game.sim.set_paused(silent, false).unwrap();
    game.wait(2000);
    [host, silent, other, joiner]
        .into_iter()
        .for_each(|seat| assert_eq!(game.roster(seat), [0, 2, 3, 4]));
}

#[test]
fn the_config_reads_back_and_a_change_of_settings_is_an_event() {
    let mut game = Match::with(config().tick_rate(30).timeout(ms(2000)), 0, 2, clean(60));
    let [host, guest] = game.first();
    let config = game.sim[guest].config();
    assert_eq!(
        (config.get_game(), config.get_tick_rate(), config.get_timeout()),
        ("brawl", 30, ms(2000))
    );
    assert_eq!((config.get_weapons().count(), config.get_push_speed()), (7, 120.0));
    game.sim[host].set_open(false).unwrap();
    game.sim[host].set_rule(Rule::Naive).unwrap();
    game.sim[host].set_lag_compensation(false).unwrap();
    game.wait(1000);
    for seat in [host, guest] {
        let changes =
            seen!(game[seat], Event::SettingChanged { by, setting, .. } => (by.number(), *setting));
        assert_eq!(
            changes,
            [
                (0, Setting::Open(false)),
                (0, Setting::Rule(Rule::Naive)),
                (0, Setting::LagCompensation(false))
            ]
        );
    }
}
