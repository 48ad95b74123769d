//! Getting into a match, being turned away, and starting together.

use std::marker::PhantomData;

use jostle::sim::{Network, Sim};
use jostle::{
    Config, Data, Departure, Event, Game, GameType, Refusal, RoomKey, Rule, Session, Status, Weapon,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

fn refusal(game: &mut Match, config: Config) -> Refusal {
    let seat = game.dial_with(game.seats[0], config);
    game.until("the refusal", |game| game.sim[seat].status() != Status::Joining);
    let [Event::JoinFailed { reason, .. }] = game[seat].events[..] else {
        panic!("{:?}", game[seat].events)
    };
    reason
}

#[test]
fn sixteen_peers_join_at_once_from_one_address_and_link_up_directly() {
    let mut game = Match::new(1, 1, rough(100));
    (1..16).for_each(|_| _ = game.dial());
    game.wait(6000);
    for &seat in &game.seats {
        assert_eq!(game.roster(seat), Vec::from_iter(0..16));
        assert!(matches!(game[seat].events[0], Event::Joined { .. }));
        assert_eq!(seen!(game[seat], Event::PeerJoined { .. } => ()).len(), 15);
        let links = game.sim[seat].peers().filter_map(|peer| game.sim[seat].peer_stats(peer));
        assert_eq!(links.filter(|link| link.forwarded_by.is_none() && !link.stalled).count(), 15);
    }
    assert_eq!(refusal(&mut game, config()), Refusal::Full);
}

#[test]
fn a_peer_that_differs_is_refused_and_both_sides_learn_what_differs() {
    let cases = [
        (config().tick_rate(30), Refusal::TickRate { host: 60, joiner: 30 }),
        (Config::new("chess", "1"), Refusal::Game),
        (Config::new("brawl", "2"), Refusal::Build),
        (config().weapon(LASER, Weapon::trace(801.0)), Refusal::Weapons),
        (config().pose(CROUCHED, []), Refusal::Poses),
        (config().push_speed(100.0), Refusal::Units),
        (config().rewind_cap(ms(100)), Refusal::Fairness),
        (config().key(RoomKey::from_bytes([1; 32])), Refusal::WrongKey),
    ];
    for (config, expected) in cases {
        let mut game = Match::new(2, 1, rough(100));
        assert_eq!(refusal(&mut game, config), expected);
        let host = game.seats[0];
        assert_eq!(seen!(game[host], Event::PeerRefused { reason, .. } => *reason), [expected]);
        assert_eq!(game.roster(host), [0]);
    }
}

#[test]
fn a_joiner_with_another_build_is_told_the_hosts() {
    let long = "é".repeat(100);
    for (build, told) in [("1.4.2", "1.4.2"), ("1\x1b[2J", "1 [2J"), (&long, &long[..128])] {
        let mut game = Match::with(Config::new("brawl", build), 2, 2, rough(100));
        for member in game.first::<2>() {
            let seat = game.dial_with(member, Config::new("brawl", "1.3.9"));
            game.wait(2000);
            let failed = seen!(game[seat], Event::JoinFailed { reason, host_build, .. } => (*reason, host_build.as_deref()));
            assert_eq!(failed, [(Refusal::Build, Some(told))]);
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum Before {
    #[default]
    Heal,
    Damage,
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum After {
    #[default]
    Emote,
    Heal,
    Damage,
}

/// A build of a game with these four types.
struct Build<A, B, C, D>(PhantomData<(A, B, C, D)>);

impl<A: Data, B: Data, C: Data + Default, D: Data + Default> Game for Build<A, B, C, D> {
    type State = A;
    type Message = B;
    type Shot = C;
    type Match = D;
}

/// Why a build is refused by one with the same name, in which every type is `Before`.
fn refusal_of<G: Game>() -> Option<Refusal> {
    let network = Network::new(0);
    let mut host =
        Session::<Build<Before, Before, Before, Before>>::host(network.socket(), config()).unwrap();
    let mut guest = Session::<G>::join(network.socket(), host.invite().unwrap(), config()).unwrap();
    for now in (0..1000).step_by(16).map(ms) {
        host.receive(now).and_then(|()| host.send()).unwrap();
        guest.receive(now).and_then(|()| guest.send()).unwrap();
    }
    match guest.next_event() {
        Some(Event::Joined { .. }) => None,
        Some(Event::JoinFailed { reason, .. }) => Some(reason),
        _ => panic!("the join has not ended"),
    }
}

#[test]
fn a_build_whose_types_differ_is_refused_and_told_which_type() {
    assert_eq!(refusal_of::<Build<Before, Before, Before, Before>>(), None);
    for (refusal, expected, name) in [
        (refusal_of::<Build<After, Before, Before, Before>>(), GameType::State, "State"),
        (refusal_of::<Build<Before, After, Before, Before>>(), GameType::Message, "Message"),
        (refusal_of::<Build<Before, Before, After, Before>>(), GameType::Shot, "Shot"),
        (refusal_of::<Build<Before, Before, Before, After>>(), GameType::Match, "Match"),
    ] {
        assert_eq!(refusal, Some(Refusal::Types(expected)));
        assert!(refusal.unwrap().to_string().contains(name));
    }
}

#[test]
fn a_joiner_takes_the_matchs_rule_push_limit_and_lag_compensation() {
    let hosts = config().rule(Rule::Suspend).push_limit(false).lag_compensation(false);
    let mut game = Match::with(hosts, 2, 1, rough(100));
    let own = config().rule(Rule::Aligned).push_limit(true).lag_compensation(true);
    let [host, guest] = [game.seats[0], game.try_join(own.clone()).unwrap()];
    // They are still the match's once the guest is its arbiter.
    game.sim[host].leave();
    game.wait(2000);
    for seat in [guest, game.try_join(own).unwrap()] {
        assert_eq!(game.sim[seat].rule(), Rule::Suspend);
        assert!(!game.sim[seat].lag_compensation());
    }
}

#[test]
fn a_full_or_closed_match_says_so_and_opens_again() {
    let mut game = Match::with(config().max_peers(2), 3, 2, rough(80));
    let [host, guest] = game.first();
    assert_eq!(refusal(&mut game, config()), Refusal::Full);
    game.sim[guest].leave();
    game.sim[host].set_open(false).unwrap();
    assert_eq!(refusal(&mut game, config()), Refusal::Closed);
    game.sim[host].set_open(true).unwrap();
    let late = game.dial();
    game.wait(2000);
    assert_eq!(game.roster(late), [0, 2], "an id is not used again");
}

#[test]
fn a_join_that_nobody_answers_fails_after_the_timeout() {
    let mut game = Match::new(4, 1, cut());
    let started = game.sim.now();
    assert_eq!(refusal(&mut game, config()), Refusal::NoAnswer);
    assert!((ms(10_000)..ms(10_200)).contains(&(game.sim.now() - started)));
}

#[test]
fn any_member_is_a_way_in() {
    let mut game = Match::new(5, 3, rough(100));
    let late = game.dial_with(game.seats[2], config());
    game.wait(3000);
    assert_eq!(game.roster(late), [0, 1, 2, 3]);
}

#[test]
fn a_kicked_peer_is_told_and_so_is_everyone_else() {
    let mut game = Match::new(6, 3, rough(100));
    let [host, guest, other] = game.first();
    let peer = game.peer(guest);
    game.sim[host].kick(peer, "").unwrap();
    game.wait(1500);
    assert_eq!(seen!(game[guest], Event::Closed { reason, .. } => *reason), [Departure::Kicked]);
    for seat in [host, other] {
        let left = seen!(game[seat], Event::PeerLeft { peer, reason, .. } => (*peer, *reason));
        assert_eq!(left, [(peer, Departure::Kicked)]);
    }
}

#[test]
fn everyone_starts_in_the_same_tick_with_the_same_seed_once_all_are_ready() {
    let mut game = Match::new(7, 3, rough(150));
    let [a, b, c] = game.first();
    game.sim[a].set_ready(true).unwrap();
    game.sim[b].set_ready(true).unwrap();
    game.wait(2000);
    assert!(game.sim[c].is_ready(game.peer(b)) && game.sim[c].start().is_none());

    game.sim[c].set_ready(true).unwrap();
    game.wait(2500);
    let start = game.sim[a].start().unwrap();
    assert!(seen!(game[a], Event::Started(_) => ()).is_empty());
    let started =
        |game: &Match, seat| seen!(game[seat], Event::Started(start) => *start) == [start];
    game.until("the start", |game| [a, b, c].iter().any(|&seat| started(game, seat)));
    assert!(game.until("all", |game| [a, b, c].iter().all(|&seat| started(game, seat))) <= 35);
}

#[test]
fn two_that_join_in_one_tick_both_get_the_greeting() {
    for seed in 0..20 {
        let mut sim = Sim::<Brawl>::new(seed);
        sim.set_lag(if seed < 10 { clean(60) } else { rough(60) }).unwrap();
        let host = sim.host(config()).unwrap();
        (0..2).for_each(|_| _ = sim.join(host, config()).unwrap());
        let mut greeted = [0; 3];
        let frame = |seat: jostle::sim::Seat, net: &mut Net| {
            (0..net.ticks_due()).for_each(|_| _ = net.tick());
            while let Some(event) = net.next_event() {
                match event {
                    Event::PeerJoined { peer, .. } => net.send_to(peer, &Note::Number(1))?,
                    Event::Message { .. } => greeted[seat.index()] += 1,
                    _ => {}
                }
            }
            Ok(())
        };
        sim.run(ms(4000), frame).unwrap();
        assert_eq!(greeted, [2; 3], "seed {seed}");
    }
}

#[test]
fn a_spectator_that_joins_in_mid_fight_sees_objects_projectiles_and_score() {
    let config = config().weapon(ARROW, Weapon::projectile(50.0, ms(20_000)).drag(0.1));
    let (mut game, [a, b]) = Match::with(config, 8, 2, rough(120)).stand([0.0, 200.0]);
    game.fighter(b).state = vec![42];
    let slow = [game.fire(a, ARROW, [-1.0, -1.0]), game.fire(b, ARROW, [1.0, -1.0])];
    game.wait(500);
    let late = game.dial();
    for _ in 0..40 {
        game.fire(a, LASER, [1.0, 0.0]);
        game.sim[b].announce(&Note::Point).unwrap();
        game.wait(70);
    }
    game.wait(1500);

    let net = &game.sim[late];
    let host = &game.sim[a];
    assert_eq!(net.match_state().points[&game.peer(b)], 40);
    assert_eq!(net.match_state(), host.match_state());
    let objects = |net: &Net| {
        Vec::from_iter(net.objects().map(|o| (o.id(), o.position(), o.state().clone())))
    };
    assert_eq!(objects(net), objects(host));
    assert_eq!(Vec::from_iter(net.projectiles().map(|p| p.shot)), slow);
    for (here, there) in net.projectiles().zip(host.projectiles()) {
        assert!(distance(here.position, there.position) < 2.0);
    }
}

#[test]
fn a_peer_that_restarts_at_its_old_address_is_not_locked_out() {
    for restarted in [0, 2] {
        let mut game = Match::with(config().max_peers(3), 9, 3, rough(100));
        let again = game.restart(game.seats[restarted], game.seats[1]);
        let took = game.until("the join", |game| game.sim[again].status() != Status::Joining);
        assert!(took < 4000, "{took} ms");
        game.wait(1000);
        assert_eq!(game.roster(again), if restarted == 0 { [1, 2, 3] } else { [0, 1, 3] });
        assert_eq!(game.roster(game.seats[1]), game.roster(again));
    }
}

#[test]
fn a_peer_that_restarts_at_a_new_address_gets_its_old_place_in_a_full_match() {
    let mut game = Match::with(config().max_peers(2), 10, 2, rough(100));
    game.sim.crash(game.seats[1]).unwrap();
    game.wait(500);
    let again = game.dial();
    game.until("the join", |game| game.sim[again].status() != Status::Joining);
    assert_eq!(game.roster(again), [0, 2]);
}
