//! Shots that their owner steers or ends early, and that a new round clears away.

use jostle::{Error, Event, Judge, Rect, Shot, Weapon};

use super::script::{Cue, ROUND_TRIPS, play_in};
use super::takes::{JUDGES, SPEED, orb, with};
use super::{RIGHT, denials};
use crate::support::*;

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
    for _ in 0..70 {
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
            hits >= 10
                && furthest <= 16.0
                && before <= 32.0
                && cost < 650.0 * 15.0 / f64::from(interval)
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
    assert!(net.redirect(shot, [0.0; 2]).unwrap());
    assert!(!net.redirect(shot, RIGHT).unwrap());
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
                next = net.fire(*id, Shot::new(weapon, *at, RIGHT)).unwrap();
            }
        });
        assert_eq!(seen!(game[b], Event::Hit(hit) => Some(hit.shot)), [next], "weapon {weapon}");
    }
}
