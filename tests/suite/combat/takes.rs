//! Shots that are reflected, caught and picked up.

use std::collections::BTreeMap;
use std::time::Instant;

use jostle::{Body, Config, Event, FakeLag, Judge, Session, Shot, ShotId, Udp, Weapon};

use super::RIGHT;
use super::script::{Cue, ROUND_TRIPS, play};
use crate::support::*;

pub const SPEED: f32 = 500.0;
pub const JUDGES: [Judge; 2] = [Judge::Shooter, Judge::Target];

pub fn orb(judge: Judge) -> Weapon {
    Weapon::projectile(SPEED, ms(4000)).radius(4.0).judge(judge).redirects(ms(100))
}

pub fn with(weapon: Weapon) -> Config {
    config().weapon(ORB, weapon)
}

/// One screen's picture of one projectile, through all its reflections.
#[derive(Clone, Copy, Default)]
struct Track {
    last: Option<(i64, [f32; 2])>,
    longest_gap: i64,
    longest_step: f32,
}

impl Track {
    fn look(&mut self, net: &Net, original: ShotId) {
        let drawn = Vec::from_iter(net.projectiles().filter(|shot| shot.original == original));
        assert!(drawn.len() <= 1, "it is drawn twice");
        let Some(shot) = drawn.first() else { return };
        let tick = net.current_tick().number();
        if let Some((then, was)) = self.last.replace((tick, shot.position)) {
            self.longest_gap = self.longest_gap.max(tick - then - 1);
            self.longest_step = self.longest_step.max(distance(was, shot.position));
        }
    }
}

#[test]
fn a_reflected_shot_stays_on_every_screen_and_hits_its_shooter_once() {
    let (mut gap, mut step) = (0, 0.0_f32);
    for (judge, round_trip) in JUDGES.into_iter().flat_map(|j| ROUND_TRIPS.map(|t| (j, t))) {
        let game = Match::with(with(orb(judge).splash(40.0)), round_trip, 3, rough(round_trip));
        let (mut game, seats) = game.stand([0.0, 500.0, -900.0]);
        let [shooter, reflector, _] = seats.map(|seat| game.fighter(seat).id);
        for round in 1..=25 {
            let (shot, mut tracks) = (game.fire(seats[0], ORB, RIGHT), [Track::default(); 3]);
            play(&mut game, 4000, |Turn { seat, net, .. }, cue| match cue {
                Cue::Look => tracks[seat.index()].look(net, shot),
                Cue::Read(Event::HitProposed { hit, .. }) if seat == seats[1] => {
                    net.reflect(hit, [-SPEED, 0.0]).unwrap();
                }
                _ => {}
            });
            for (seat, track) in seats.into_iter().zip(tracks) {
                let (hits, at) =
                    (game[seat].hits(), format!("{judge:?}, {round_trip} ms, {seat:?}"));
                let taken = seen!(game[seat], Event::ShotTaken { shot, by, reflected, .. } => (*shot, *by, *reflected));
                assert_eq!((hits.len(), taken.len()), (round, round), "{at}");
                let hit = hits[round - 1];
                assert_eq!(taken[round - 1], (shot, reflector, Some(hit.shot)));
                assert_eq!(
                    (hit.shooter, hit.target, hit.shot.peer()),
                    (reflector, shooter, game.peer(seats[1]))
                );
                assert_eq!(seen!(game[seat], Event::Impact(_) => ()).len(), round, "{at}");
                (gap, step) = (gap.max(track.longest_gap), step.max(track.longest_step));
            }
        }
    }
    println!("missing for at most {gap} ticks, and moved by at most {step:.1} px in one");
    assert!(gap <= 2 && step <= 2.1 * SPEED / 60.0);
}

/// A piercing shot is proposed to two peers at about the same time, and each takes it.
#[test]
fn when_two_peers_take_one_shot_all_agree_on_who_did() {
    let mut contested = 0;
    for (judge, round_trip) in JUDGES.into_iter().flat_map(|j| ROUND_TRIPS.map(|t| (j, t))) {
        let game = Match::with(with(orb(judge).pierces(2)), round_trip, 4, rough(round_trip));
        let (mut game, seats) = game.stand([0.0, 300.0, 332.0, -900.0]);
        let (mut dice, mut attempts) = (Dice::new(round_trip), BTreeMap::<ShotId, u32>::new());
        for _ in 0..20 {
            let shot = game.fire(seats[0], ORB, RIGHT);
            play(&mut game, 3000, |Turn { net, .. }, cue| match cue {
                Cue::Read(Event::HitProposed { hit, .. }) if hit.shot == shot => {
                    *attempts.entry(shot).or_default() += 1;
                    match dice.chance(0.7) {
                        true => drop(net.reflect(hit, [-SPEED, 0.0]).unwrap()),
                        false => net.catch(shot, hit.target).unwrap(),
                    }
                }
                _ => {}
            });
        }
        game.wait(4000);
        contested += attempts.values().filter(|&&count| count > 1).count();
        let taken = |seat| seen!(game[seat], Event::ShotTaken { shot, by, reflected, .. } => (*shot, *by, *reflected));
        let (agreed, shooter) = (taken(seats[0]), game[seats[0]].fighters[0].id);
        assert_eq!(
            Vec::from_iter(agreed.iter().map(|take| take.0)),
            Vec::from_iter(attempts.into_keys())
        );
        for seat in seats {
            assert_eq!(taken(seat), agreed);
            let returned = seen!(game[seat], Event::Hit(hit) if hit.target == shooter => hit.shot);
            assert_eq!(
                returned,
                Vec::from_iter(agreed.iter().filter_map(|take| take.2)),
                "{judge:?} {round_trip}"
            );
            assert_eq!(game.sim[seat].projectiles().count(), 0);
        }
    }
    println!("{contested} of 160 shots were taken by both");
    assert!(contested > 60);
}

#[test]
fn one_peer_gets_a_stuck_arrow_and_a_late_joiner_sees_the_others() {
    let config = config().weapon(ARROW, Weapon::projectile(700.0, ms(2000)).sticks(ms(20_000)));
    let (mut game, [a, b, c]) = Match::with(config, 1, 3, rough(200)).stand([0.0, 200.0, -200.0]);
    let [first, ..] = [[1.0, 1.0], [-1.0, 1.0], RIGHT].map(|aim| game.fire(a, ARROW, aim));
    game.wait(3000);
    for seat in [b, c] {
        let id = game.fighter(seat).id;
        game.sim[seat].catch(first, id).unwrap();
    }
    game.wait(1000);
    let winners = [a, b, c].map(|seat| seen!(game[seat], Event::ShotTaken { by, .. } => *by));
    assert!(winners[0].len() == 1 && winners.iter().all(|winner| *winner == winners[0]));

    let late = game.dial();
    game.wait(4000);
    let drawn = |game: &Match, seat| {
        Vec::from_iter(
            game.sim[seat]
                .projectiles()
                .map(|p| (p.shot, p.position.map(f32::round), p.stuck, p.stuck_in)),
        )
    };
    assert_eq!(drawn(&game, a).len(), 2);
    assert!([b, c, late].iter().all(|&seat| drawn(&game, seat) == drawn(&game, a)));
    game.wait(13_000);
    assert!([a, b, c, late].iter().all(|&seat| drawn(&game, seat).is_empty()));
}

#[test]
fn an_arrow_that_would_stick_can_be_caught_instead() {
    for judge in JUDGES {
        let arrow = Weapon::projectile(SPEED, ms(2000)).judge(judge).sticks(ms(9000));
        let (mut game, seats) =
            Match::with(with(arrow), 1, 3, rough(200)).stand([0.0, 300.0, -300.0]);
        let (shot, catcher) = (game.fire(seats[0], ORB, RIGHT), game.fighter(seats[1]).id);
        play(&mut game, 2000, |Turn { net, .. }, cue| {
            if let Cue::Read(Event::HitProposed { hit, .. }) = cue {
                net.catch(hit.shot, hit.target).unwrap();
            }
        });
        for seat in seats {
            assert_eq!(
                seen!(game[seat], Event::ShotTaken { shot, by, .. } => (*shot, *by)),
                [(shot, catcher)]
            );
            assert_eq!((game[seat].hits().len(), game.sim[seat].projectiles().count()), (0, 0));
        }
    }
}

#[test]
fn two_peers_keep_up_a_rally_over_real_sockets() {
    let sockets = [(); 2].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    let (address, config) = (sockets[0].local_addr(), with(orb(Judge::Target)));
    let [host, guest] = sockets.map(|udp| FakeLag::new(udp, rough(60), 1).unwrap());
    let mut nets = [Net::host(host, config.clone()), Session::join(guest, address, config)]
        .map(Result::unwrap);
    let (start, mut served, mut returns, mut hits) =
        (Instant::now(), false, [0; 2], [vec![], vec![]]);
    while hits.iter().any(Vec::is_empty) {
        assert!(start.elapsed() < ms(60_000), "gave up after {returns:?} returns");
        for (side, net) in nets.iter_mut().enumerate() {
            net.receive(start.elapsed()).unwrap();
            for _ in 0..net.ticks_due() {
                net.tick();
                let own = net.objects().find(|body| body.is_own()).map(|body| body.id());
                if let Some(me) = own.filter(|_| side == 0 && !served && net.objects().count() == 2)
                {
                    served = net.fire(me, Shot::new(ORB, [0.0; 2], RIGHT)).is_ok();
                }
                net.step_projectiles(&());
            }
            while let Some(event) = net.next_event() {
                match event {
                    Event::Joined { .. } => drop(
                        net.spawn(Body::new([side as f32 * 150.0, 0.0], SIZE), &vec![]).unwrap(),
                    ),
                    Event::HitProposed { hit, .. } if returns[side] < 2 => {
                        net.reflect(&hit, hit.direction.map(|part| -part * SPEED)).unwrap();
                        returns[side] += 1;
                    }
                    Event::Hit(hit) => hits[side].push(hit),
                    _ => {}
                }
            }
            net.send().unwrap();
        }
        std::thread::sleep(ms(2));
    }
    assert_eq!((returns, hits[0].len(), &hits[0]), ([2, 2], 1, &hits[1]));
}

#[test]
fn a_reflected_shot_does_not_fly_on_for_a_peer_that_joins_just_then() {
    for (seed, wait) in (0..).zip((100..700).step_by(25)) {
        let game = Match::with(with(orb(Judge::Target)), seed, 2, rough(200));
        let (mut game, [a, b]) = game.stand([0.0, 500.0]);
        let shot = game.fire(a, ORB, RIGHT);
        let mut script = |Turn { seat, net, .. }: Turn<'_>, cue: Cue<'_>| match cue {
            Cue::Read(Event::HitProposed { hit, .. }) if seat == b => {
                net.reflect(hit, [-SPEED, 0.0]).unwrap();
            }
            Cue::Read(Event::Joined { .. }) => {
                net.spawn(Body::new([1400.0, STANDING], SIZE), &vec![]).unwrap();
            }
            _ => {}
        };
        play(&mut game, wait, &mut script);
        game.dial();
        play(&mut game, 4000, &mut script);
        let hits = game[a].hits();
        assert!(hits.len() == 1 && hits[0].shot != shot, "seed {seed}: {hits:?}");
    }
}
