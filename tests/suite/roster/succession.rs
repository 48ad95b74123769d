//! An arbiter that falls silent is passed over long before it is dropped.

use jostle::sim::Seat;
use jostle::{Body, Event, Motion, ObjectId, Orphan, Prize, Shot, Status};

use crate::support::*;

fn spawn_creep(game: &mut Match, seat: Seat, x: f32) -> ObjectId {
    let body = Body::new([x, STANDING], SIZE).orphan(Orphan::Adopt);
    game.sim[seat].spawn(body, &vec![]).unwrap()
}

/// Walks a creep to the right, on the peer that owns it.
fn walk(net: &mut Net, creep: ObjectId) {
    if let Some([x, y]) = net.object(creep).filter(|it| it.is_own()).map(|it| it.position()) {
        net.update(creep, Motion::new([x + 1.0, y], [60.0, 0.0]), &vec![]).unwrap();
    }
}

#[test]
fn soon_after_the_host_has_crashed_a_creep_moves_a_pickup_is_won_and_an_announcement_arrives() {
    let mut worst = 0;
    for seed in 0..20 {
        let mut game = Match::new(seed, 3 + seed as usize % 6, rough(150));
        let [host, last] = [game.seats[0], *game.seats.last().unwrap()];
        let creep = spawn_creep(&mut game, host, 0.0);
        game.play(1000 + 7 * seed, |turn| walk(turn.net, creep));
        game.sim.crash(host).unwrap();
        game.sim[last].claim(Prize::new(0, 0)).unwrap();
        game.sim[last].announce(&Note::Point).unwrap();
        game.play(1500, |turn| walk(turn.net, creep));

        let x = |game: &Match, seat: Seat| game.sim[seat].object(creep).unwrap().position()[0];
        let stood = Vec::from_iter(game.seats[1..].iter().map(|&seat| (seat, x(&game, seat))));
        let mut waited = 1500;
        while !stood.iter().all(|&(seat, stood)| {
            let score = game.sim[seat].match_state();
            x(&game, seat) > stood + 2.0 && score.prizes.len() == 1 && score.points.len() == 1
        }) {
            game.play(10, |turn| walk(turn.net, creep));
            waited += 10;
            assert!(waited <= 3500, "seed {seed}");
        }
        assert_eq!(game.roster(last).len(), game.seats.len(), "the host is still a member");
        worst = worst.max(waited);
    }
    println!("the match went on {worst} ms after the crash at the latest");
}

#[derive(Clone, Copy, Debug)]
enum Outage {
    CutOff,
    Deaf,
    Mute,
    Frozen,
    Asleep,
}

const OUTAGES: [Outage; 5] =
    [Outage::CutOff, Outage::Deaf, Outage::Mute, Outage::Frozen, Outage::Asleep];

fn set_out(game: &mut Match, away: Seat, outage: Outage, is_out: bool) {
    let [deaf, mute] = match outage {
        Outage::CutOff => [true, true],
        Outage::Deaf => [true, false],
        Outage::Mute => [false, true],
        Outage::Frozen => return game.sim.set_paused(away, is_out).unwrap(),
        Outage::Asleep => return game.sim.set_asleep(away, is_out).unwrap(),
    };
    for other in game.seats.clone().into_iter().filter(|&other| other != away) {
        game.sim.set_path(other, away, (is_out && deaf).then(cut)).unwrap();
        game.sim.set_path(away, other, (is_out && mute).then(cut)).unwrap();
    }
}

#[test]
fn an_arbiter_that_is_back_before_the_timeout_has_lost_no_message_and_won_no_prize_alone() {
    for (seed, outage) in (0..15).zip(OUTAGES.into_iter().cycle()) {
        let mut game = Match::new(seed, 3 + seed as usize % 3, rough(150));
        let mut chatter = Chatter::default();
        // Each arbiter in turn, until the host has the office again.
        for _ in 0..game.seats.len() {
            let arbiter = *game.seats.iter().find(|&&seat| game.sim[seat].is_arbiter()).unwrap();
            let witness = *game.seats.iter().find(|&&seat| seat != arbiter).unwrap();
            game.play(2000, |turn| chatter.talk(turn));
            set_out(&mut game, arbiter, outage, true);
            game.play(3000, |turn| chatter.talk(turn));
            assert_ne!(game.sim[witness].arbiter(), game.sim[arbiter].me(), "{outage:?}");
            game.play(400 * seed, |turn| chatter.talk(turn));
            set_out(&mut game, arbiter, outage, false);
            game.play(2000, |turn| chatter.talk(turn));
        }
        game.wait(3000);
        chatter.assert_all_heard(&game, &format!("{outage:?}, seed {seed}"));
        assert!(game.sim[game.seats[0]].is_arbiter());
    }
}

#[test]
fn a_game_that_goes_on_with_the_creeps_that_it_has_lost_gets_no_error_and_all_agree() {
    for (seed, outage) in (0..).zip(OUTAGES) {
        let (mut game, [host, heir, third]) =
            Match::standing(seed, rough(100), [-200.0, 400.0, 600.0]);
        let [shot_at, killed, killed_twice] =
            [-100.0, 100.0, 200.0].map(|x| spawn_creep(&mut game, host, x));
        game.wait(1000);
        let naive_host = |Turn { seat, net, .. }: Turn<'_>| {
            if seat == host {
                let at = [-100.0, STANDING];
                assert_eq!(net.collide(shot_at, [0.0; 2]).unwrap().step(), [0.0; 2]);
                net.update(shot_at, Motion::new(at, [0.0; 2]), &vec![]).unwrap();
                net.cooldown_left(shot_at, BULLET).unwrap();
                if net.current_tick().number() % 20 == 0 {
                    net.fire(shot_at, Shot::new(BULLET, at, [0.0, -1.0])).unwrap();
                }
            }
        };
        set_out(&mut game, host, outage, true);
        game.play(1000, naive_host);
        game.fire(host, BULLET, [1.0, 0.0]);
        game.sim[host].despawn(killed).unwrap();
        game.sim[host].despawn(killed_twice).unwrap();
        let late = spawn_creep(&mut game, host, 300.0);
        game.play(3000, naive_host);
        if game.sim[heir].object(killed_twice).is_some() {
            game.sim[heir].despawn(killed_twice).unwrap();
        }
        set_out(&mut game, host, outage, false);
        game.play(3000, naive_host);

        let owners =
            |seat: Seat| Vec::from_iter(game.sim[seat].objects().map(|it| (it.id(), it.owner())));
        for seat in [host, heir, third] {
            assert_eq!(owners(seat), owners(heir), "{outage:?}");
            assert_eq!(game.roster(seat), [0, 1, 2], "{outage:?}");
            assert_eq!(game[seat].hits(), game[heir].hits(), "{outage:?}");
            let mut ends = seen!(game[seat], Event::Despawned { object, .. } => *object);
            ends.sort();
            assert_eq!(ends, [killed, killed_twice], "{outage:?}");
        }
        assert!(game.sim[heir].object(shot_at).unwrap().is_own());
        assert!(game.sim[third].object(late).is_some());
        assert!(game.sim[host].stats().calls_ignored > 0);
    }
}

#[test]
fn a_handover_that_only_the_silent_arbiter_has_carried_out_ends_with_one_owner() {
    for (giver, taker, giver_crashes) in [(2, 0, false), (2, 1, false), (0, 2, false), (2, 0, true)]
    {
        let mut game = Match::new(1, 4, clean(100));
        let [host, giver, taker] = [0, giver, taker].map(|index| game.seats[index]);
        let ball = game.sim[giver].spawn(Body::new([0.0; 2], SIZE), &vec![]).unwrap();
        game.wait(1000);
        set_out(&mut game, host, Outage::Mute, true);
        let to = game.peer(taker);
        game.sim[giver].give(ball, to).unwrap();
        game.wait(200);
        if giver_crashes {
            game.sim.crash(giver).unwrap();
        }
        game.play(4000, |turn| walk(turn.net, ball));
        set_out(&mut game, host, Outage::Mute, false);
        game.play(12_000, |turn| walk(turn.net, ball));
        for seat in game.sim.seats() {
            let ball = game.sim[seat].object(ball).map(|it| (it.owner(), it.is_own()));
            assert_eq!(ball, Some((to, seat == taker)), "{giver:?} to {taker:?}");
        }
    }
}

#[test]
fn what_a_silent_arbiters_game_has_ordered_is_carried_out_by_its_successor() {
    let mut game = Match::new(1, 4, rough(100));
    let [host, heir, third, outcast] = game.first();
    let banned = game.peer(outcast);
    set_out(&mut game, host, Outage::CutOff, true);
    game.sim[host].set_open(false).unwrap();
    game.sim[host].set_lag_compensation(false).unwrap();
    game.load_prizes(host, 3);
    game.sim[host].ban(banned, "cheats").unwrap();
    game.wait(5000);
    set_out(&mut game, host, Outage::CutOff, false);
    game.wait(4000);

    assert!(game.sim[heir].is_arbiter());
    assert_eq!(game.sim[outcast].status(), Status::Closed);
    for seat in [host, heir, third] {
        let net = &game.sim[seat];
        assert!(!net.is_open() && !net.lag_compensation());
        assert_eq!((net.match_state().prizes.len(), net.bans().count()), (3, 1));
    }
}

#[test]
fn a_joiner_that_waits_at_an_arbiter_as_that_is_passed_over_gets_in() {
    for (seed, early) in (0..).zip([0, 100, 200, 300, 400, 500]) {
        let mut game = Match::new(seed, 3, clean(100));
        let [host, heir, third] = game.first();
        let joiner = game.dial();
        game.wait(early);
        [heir, third].into_iter().for_each(|seat| game.set_link(host, seat, cut()));
        game.wait(5000);
        [heir, third].into_iter().for_each(|seat| game.set_link(host, seat, None));
        game.wait(4000);
        assert_eq!(game.sim[joiner].status(), Status::Joined, "after {early} ms");
        assert_eq!(game.roster(joiner).len(), 4, "after {early} ms");
        assert_eq!(game.roster(joiner), game.roster(third), "after {early} ms");
    }
}

#[test]
fn a_prize_that_is_granted_as_the_third_member_leaves_reaches_the_arbiter_too() {
    for early in (0..300).step_by(8) {
        let mut game = Match::new(1, 3, clean(60));
        let [host, second, leaver] = game.first();
        game.sim[leaver].leave();
        game.wait(early);
        game.sim[second].claim(Prize::new(0, 0)).unwrap();
        game.sim[host].claim(Prize::new(1, 0)).unwrap();
        game.wait(2000);
        assert_eq!([host, second].map(|seat| game.sim[seat].match_state().prizes.len()), [2, 2]);
    }
}

#[test]
fn the_arbiter_stays_through_a_short_stall_a_broken_link_and_in_a_match_of_two() {
    for (peers, length, is_one_link) in [(3, 1500, false), (3, 8000, true), (2, 8000, false)] {
        let mut game = Match::new(1, peers, rough(150));
        let [host, second] = game.first();
        if is_one_link {
            game.set_link(host, second, cut());
        } else {
            set_out(&mut game, host, Outage::CutOff, true);
        }
        game.wait(length);
        set_out(&mut game, host, Outage::CutOff, false);
        game.wait(3000);
        assert!(game.sim[host].is_arbiter() && !game.sim[second].is_arbiter());
    }
}
