//! Shots that are reflected, caught, steered and ended early.

use std::collections::BTreeMap;

use jostle::{Config, Error, Event, Judge, Rect, Shot, ShotId, Weapon};

use super::script::{Cue, ROUND_TRIPS, play, play_in};
use super::{RIGHT, denials};
use crate::support::*;

const SPEED: f32 = 500.0;
const JUDGES: [Judge; 2] = [Judge::Shooter, Judge::Target];

fn orb(judge: Judge) -> Weapon {
    Weapon::projectile(SPEED, ms(4000)).radius(4.0).judge(judge).redirects(ms(100))
}

fn with(weapon: Weapon) -> Config {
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

#[derive(Default)]
struct Volley {
    hits: u32,
    /// How far from its victim's box a missile was drawn when it hit, at worst.
    furthest: f32,
    /// The same for the tick before, which shows that it did not jump there.
    before: f32,
    bytes_sent: f64,
    seconds_in_flight: f64,
}

/// A shooter that stands still, so that each redirect needs datagrams of its own, fires fifty
/// missiles. They turn towards a roaming victim every `interval` ticks, if there is one.
fn home(round_trip: u64, interval: Option<u32>) -> Volley {
    let missile = Weapon::projectile(400.0, ms(3000)).radius(4.0).judge(Judge::Target);
    let game = Match::with(with(missile.redirects(ms(100))), round_trip, 2, rough(round_trip));
    let (mut game, [a, b]) = game.stand([0.0, 700.0]);
    game.walls = [500.0, 1100.0].map(|x| Rect::new([x, 0.0], [20.0, 900.0])).into();
    let (victim, before) = (game.fighter(b).id, game.sim[a].stats().bytes_sent);
    let (mut dice, mut volley) = (Dice::new(1), Volley::default());
    let floor = [Rect::from_corners([-1e4, 0.0], [1e4, 50.0])];
    for _ in 0..50 {
        let (shot, mut gaps) = (game.fire(a, ORB, [1.0, -0.6]), [f32::MAX; 2]);
        play_in(&mut game, &[&floor], 4000, |Turn { seat, net, player }, cue| {
            let body = net.object(victim).unwrap().position();
            let missile = net.projectiles().find(|p| p.shot == shot).map(|p| (p.position, p.age));
            match (cue, missile) {
                (Cue::Act, _) if seat == b => {
                    player.fighters[0].roam(net.current_tick(), &mut dice)
                }
                (Cue::Act, Some((at, age))) => {
                    volley.seconds_in_flight += 1.0 / 60.0;
                    if interval.is_some_and(|interval| age % interval == 0) {
                        let scale = 400.0 / distance(body, at).max(1.0);
                        net.redirect(shot, [0, 1].map(|i| (body[i] - at[i]) * scale)).unwrap();
                    }
                }
                (Cue::Look, missile) if seat == b => {
                    let at = missile.map_or([f32::MAX; 2], |(at, _)| at);
                    let outside =
                        [0, 1].map(|i| ((at[i] - body[i]).abs() - SIZE[i] / 2.0).max(0.0));
                    gaps = [distance(outside, [0.0; 2]), gaps[0]];
                }
                (Cue::Read(Event::HitProposed { .. }), _) => {
                    volley.hits += 1;
                    volley.furthest = volley.furthest.max(gaps[0]);
                    volley.before = volley.before.max(gaps[1]);
                }
                _ => {}
            }
        });
    }
    assert_eq!(game.sim[b].stats().shots_rejected, 0);
    Volley { bytes_sent: (game.sim[a].stats().bytes_sent - before) as f64, ..volley }
}

#[test]
fn a_homing_shot_is_drawn_at_its_victim_when_it_hits_and_costs_little() {
    for (round_trip, interval) in ROUND_TRIPS.into_iter().flat_map(|t| [(t, 15), (t, 6)]) {
        let (Volley { hits, furthest, before, bytes_sent, seconds_in_flight }, plain) =
            (home(round_trip, Some(interval)), home(round_trip, None));
        let cost = (bytes_sent - plain.bytes_sent) / seconds_in_flight;
        println!(
            "{round_trip} ms, every {interval} ticks: {hits} hits, from {furthest:.1} px and {before:.1} a tick before, {cost:.0} B/s"
        );
        assert!(
            hits >= 20
                && furthest <= 16.0
                && before <= 32.0
                && cost < 500.0 * 15.0 / f64::from(interval)
        );
    }
}

#[test]
fn a_boomerang_hits_on_its_way_back() {
    for judge in JUDGES {
        let (mut game, [a, b]) =
            Match::with(with(orb(judge)), 1, 2, rough(300)).stand([0.0, -300.0]);
        let shot = game.fire(a, ORB, RIGHT);
        game.wait(500);
        game.sim[a].redirect(shot, [-SPEED, 0.0]).unwrap();
        game.wait(3000);
        assert_eq!(seen!(game[b], Event::Hit(hit) => hit.direction), [[-1.0, 0.0]], "{judge:?}");
        assert_eq!((denials(&game, a), game.sim[b].stats().shots_rejected), (vec![], 0));
    }
}

#[test]
fn a_redirect_that_others_would_reject_is_an_error() {
    let (mut game, [a, b]) =
        Match::with(with(orb(Judge::Target)), 1, 2, clean(20)).stand([0.0, -300.0]);
    let [shot, plain] = [ORB, BULLET].map(|weapon| game.fire(a, weapon, RIGHT));
    game.wait(200);
    let id = game.fighter(b).id;
    assert!(matches!(game.sim[b].redirect(shot, RIGHT), Err(Error::UnknownShot(_))));
    assert!(matches!(game.sim[b].end_shot(shot), Err(Error::UnknownShot(_))));
    assert!(matches!(game.sim[b].catch(plain, id), Err(Error::NotRedirectable(BULLET))));
    let net = &mut game.sim[a];
    assert!(matches!(net.redirect(plain, RIGHT), Err(Error::NotRedirectable(BULLET))));
    assert!(matches!(net.redirect(shot, [501.0, 0.0]), Err(Error::OutOfRange { .. })));
    assert!(matches!(net.redirect(shot, [f32::NAN, 0.0]), Err(Error::NotFinite { .. })));
    net.redirect(shot, [0.0; 2]).unwrap();
    assert!(matches!(net.redirect(shot, RIGHT), Err(Error::CoolingDown(ORB))));
}

#[test]
fn a_shot_that_its_owner_ends_is_gone_for_everyone_and_hits_nothing() {
    for (weapon, after) in [BULLET, ORB, ROCKET].into_iter().flat_map(|w| [(w, 0), (w, 200)]) {
        let (mut game, [a, b]) = Match::standing(1, rough(100), [0.0, 600.0]);
        let shot = game.fire(a, weapon, RIGHT);
        game.wait(after);
        (0..2).for_each(|_| game.sim[a].end_shot(shot).unwrap());
        game.wait(300);
        assert!([a, b].iter().all(|&seat| game.sim[seat].projectiles().count() == 0));
        game.wait(3000);
        assert!(seen!(game[b], Event::Hit(_) | Event::Impact(_) => ()).is_empty());
    }
}

#[test]
fn last_rounds_shots_hit_nobody_in_the_next_even_if_they_are_still_on_their_way() {
    for (weapon, early) in
        [BULLET, LASER, ORB, ROCKET, ARROW].into_iter().flat_map(|w| [(w, 1), (w, 4)])
    {
        let (mut game, [a, b]) = Match::standing(1, rough(300), [0.0, 150.0]);
        let (round, mut next) = (game.sim[a].current_tick() + 30, None);
        [a, b].into_iter().for_each(|seat| game.sim[seat].clear_shots(round).unwrap());
        game.play(3000, |Turn { seat, net, player }| {
            let (Fighter { id, at, .. }, tick) = (&player.fighters[0], net.current_tick());
            if seat == a && (tick == round - early || tick == round) {
                next = Some(net.fire(*id, Shot::new(weapon, *at, RIGHT)).unwrap());
            }
        });
        assert_eq!(seen!(game[b], Event::Hit(hit) => Some(hit.shot)), [next], "weapon {weapon}");
    }
}
