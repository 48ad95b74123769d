//! Swings that last, clash and are parried.

use std::collections::BTreeMap;

use jostle::sim::Seat;
use jostle::{Config, Denial, Error, Event, Rect, Shot, ShotId, Weapon};

use super::script::{Cue, ROUND_TRIPS, play};
use super::{RIGHT, denials};
use crate::support::*;

fn swords(active: u64) -> Config {
    config().weapon(PUNCH, Weapon::melee(40.0, 12.0).active(ms(active)).clashes(true))
}

#[test]
fn an_active_swing_follows_its_body_and_hits_each_target_once() {
    for (active, walled, reached) in [(0, false, 0), (500, false, 2), (500, true, 0)] {
        let game = Match::with(swords(active), 1, 4, rough(200));
        let (mut game, seats) = game.stand([0.0, 120.0, 170.0, 400.0]);
        game.walls.extend(walled.then(|| Rect::from_corners([96.0, -200.0], [100.0, 0.0])));
        let id = game.fighter(seats[0]).id;
        game.sim[seats[0]].set_solid(id, false).unwrap();
        game.fighter(seats[0]).run = 300.0;
        game.fire(seats[0], PUNCH, RIGHT);
        game.play(2000, |turn| assert_eq!(turn.net.projectiles().count(), 0));
        let targets = seats.map(|seat| game.fighter(seat).id);
        for seat in seats {
            assert_eq!(seen!(game[seat], Event::Hit(hit) => hit.target), targets[1..=reached]);
            assert_eq!(seen!(game[seat], Event::Impact(_) => ()).len(), 1);
        }
    }
}

#[test]
fn a_swing_lands_on_its_victims_screen_once_it_is_drawn_there_and_no_sooner() {
    for round_trip in ROUND_TRIPS {
        let (mut game, [a, b]) = Match::standing(2, clean(round_trip), [0.0, 50.0]);
        let (attacker, mut drawn, mut landed) = (game.fighter(a).id, None, None);
        let mut ticks = 0_u32;
        play(&mut game, 2000, |Turn { seat, net, player }, cue| match cue {
            Cue::Act if seat == a => {
                // The state changes in every tick, so that the picture has each one.
                ticks += 1;
                let fighter = &mut player.fighters[0];
                fighter.state = vec![u8::from(ticks >= 59), ticks as u8];
                if ticks == 60 {
                    net.fire(fighter.id, Shot::new(PUNCH, fighter.at, RIGHT)).unwrap();
                }
            }
            Cue::Look if seat == b && net.object(attacker).unwrap().state().first() == Some(&1) => {
                drawn.get_or_insert(net.current_tick());
            }
            Cue::Read(Event::HitProposed { .. }) => landed = Some(net.current_tick()),
            _ => {}
        });
        let late = landed.unwrap() - drawn.unwrap();
        assert!((0..=1).contains(&late), "{late} ticks late at {round_trip} ms");
    }
}

#[test]
fn a_held_verdict_can_be_refused_until_its_time_is_up() {
    for (parry_after, hits) in [(8, 0), (13, 1)] {
        let (mut game, seats) = Match::standing(3, rough(100), [0.0, 50.0, 500.0]);
        let (shot, mut held) = (game.fire(seats[0], PUNCH, RIGHT), None);
        play(&mut game, 2000, |Turn { seat, net, .. }, cue| match (cue, &held) {
            (Cue::Read(Event::HitProposed { hit, .. }), _) => {
                assert!(matches!(net.hold_hit(hit, ms(251)), Err(Error::OutOfRange { .. })));
                net.hold_hit(hit, ms(150)).unwrap();
                held = Some((hit.clone(), net.current_tick() + parry_after));
            }
            (Cue::Act, Some((hit, tick))) if seat == seats[1] && net.current_tick() == *tick => {
                assert_eq!(net.refuse(hit).is_ok(), hits == 0);
            }
            // Asking again does not make it longer.
            (Cue::Act, Some((hit, _))) if seat == seats[1] => _ = net.hold_hit(hit, ms(150)),
            _ => {}
        });
        for seat in seats {
            let refused = seen!(game[seat], Event::HitRefused { shot, .. } => *shot);
            assert_eq!((game[seat].hits().len(), refused), (hits, vec![shot; 1 - hits]));
        }
    }
}

#[test]
fn swings_clash_only_if_they_come_at_each_other_in_the_same_ticks() {
    // How far apart the two stand, which way the second swings and how much later, and the outcome.
    let cases = [
        (50.0, -1.0, 0, (1, 0)),
        (95.0, -1.0, 50, (1, 0)),
        (50.0, -1.0, 50, (0, 2)),
        (95.0, -1.0, 200, (0, 0)),
        (50.0, 1.0, 0, (0, 1)),
        (120.0, -1.0, 0, (0, 0)),
    ];
    for (gap, way, later, expected) in cases {
        let (mut game, seats) = Match::with(swords(100), 4, 3, clean(200)).stand([0.0, gap, 900.0]);
        let start = game.sim[seats[0]].current_tick() + 10;
        game.play(2000, |Turn { seat, net, player }| {
            let (Fighter { id, at, .. }, tick) = (&player.fighters[0], net.current_tick());
            for (who, when, way) in [(0, start, 1.0), (1, start + later * 60 / 1000, way)] {
                if (seat, tick) == (seats[who], when) {
                    net.fire(*id, Shot::new(PUNCH, *at, [way, 0.0])).unwrap();
                }
            }
        });
        for seat in seats {
            let clashes = seen!(game[seat], Event::Clash { .. } => ()).len();
            assert_eq!((clashes, game[seat].hits().len()), expected, "{gap} px, {later} ms");
            assert!(denials(&game, seat).iter().all(|&reason| reason == Denial::Clashed));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Hit,
    Parried,
    Clashed,
}

fn fates(game: &Match, seat: Seat) -> BTreeMap<ShotId, Fate> {
    let mut fates = BTreeMap::new();
    for event in &game[seat].events {
        let (shots, fate) = match event {
            Event::Hit(hit) => (vec![hit.shot], Fate::Hit),
            Event::HitRefused { shot, .. } => (vec![*shot], Fate::Parried),
            Event::Clash { shots, .. } => (shots.to_vec(), Fate::Clashed),
            _ => continue,
        };
        shots.into_iter().for_each(|shot| assert_eq!(fates.insert(shot, fate), None, "{shot}"));
    }
    fates
}

/// Twice a second two fighters swing within a few ticks of each other, step about and parry now and
/// then, and a third peer watches.
#[test]
fn every_peer_agrees_on_hit_parry_or_clash_in_a_thousand_exchanges() {
    let mut totals = BTreeMap::<Fate, usize>::new();
    for round_trip in ROUND_TRIPS {
        let game = Match::with(swords(100), round_trip, 3, rough(round_trip));
        let (mut game, seats) = game.stand([0.0, 70.0, 900.0]);
        let (mut dice, mut swing_at, mut held) =
            (Dice::new(round_trip), [0; 3], [None, None, None]);
        play(&mut game, 125_500, |Turn { seat, net, player }, cue| {
            let (index, tick, fighter) =
                (seat.index(), net.current_tick().number(), &mut player.fighters[0]);
            match cue {
                Cue::Act if index < 2 => {
                    if tick % 30 == 0 {
                        swing_at[index] = tick + dice.below(8) as i64;
                        let goal = 70.0 * index as f32 + dice.between(-15.0, 15.0);
                        fighter.run = 2.0 * (goal - fighter.at[0]);
                    }
                    if tick == swing_at[index] {
                        let aim = [1.0 - 2.0 * index as f32, 0.0];
                        net.fire(fighter.id, Shot::new(PUNCH, fighter.at, aim)).unwrap();
                    }
                    if let Some(hit) = held[index].take_if(|_| dice.chance(0.1)) {
                        _ = net.refuse(&hit);
                    }
                }
                Cue::Read(Event::HitProposed { hit, .. }) => {
                    net.hold_hit(hit, ms(100)).unwrap();
                    held[index] = Some(hit.clone());
                }
                _ => {}
            }
        });
        game.wait(3000);
        let agreed = fates(&game, seats[0]);
        for seat in seats {
            assert!(fates(&game, seat) == agreed, "peers differ at {round_trip} ms");
            assert!(seen!(game[seat], Event::Fired(_) => ()).len() >= 500);
            for (shot, reason) in
                seen!(game[seat], Event::HitDenied { shot, reason, .. } => (shot, *reason))
            {
                assert_eq!(
                    reason == Denial::Clashed,
                    agreed.get(shot) == Some(&Fate::Clashed),
                    "{reason:?}"
                );
            }
        }
        agreed.values().for_each(|&fate| *totals.entry(fate).or_default() += 1);
    }
    println!("swings by their fate: {totals:?}");
    assert!(totals.len() == 3 && totals.values().all(|&count| count > 100), "{totals:?}");
}

#[test]
fn a_swing_lands_even_if_its_shooter_leaves_before_it_is_drawn() {
    let (mut game, [a, b]) = Match::standing(1, clean(0), [0.0, 50.0]);
    game.fire(a, PUNCH, RIGHT);
    game.until("the swing", |game| !seen!(game[a], Event::HitPredicted { .. } => ()).is_empty());
    game.sim[a].leave();
    game.wait(1000);
    assert_eq!(game[b].hits().len(), 1);
}
