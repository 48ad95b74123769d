//! Every weapon at once, among walls, on links on both sides of the rewind cap.

use std::collections::{BTreeMap, BTreeSet};

use jostle::{
    BlastResponse, Config, Error, Event, Hit, Judge, Level, ObjectId, Rect, Shot, Weapon, WeaponId,
};

use crate::combat::script::{Cue, play};
use crate::support::*;

const PLAIN: [WeaponId; 7] = [BULLET, LASER, PUNCH, ORB, ROCKET, GRENADE, ARROW];

/// The same ids, for weapons whose shots can change.
fn changing() -> Config {
    let shot = |speed| Weapon::projectile(speed, ms(1500)).radius(3.0).redirects(ms(100));
    config()
        .weapon(BULLET, shot(900.0).pierces(1).pellets(2, 0.2))
        .weapon(PUNCH, Weapon::melee(40.0, 12.0).active(ms(150)).clashes(true))
        .weapon(ORB, shot(500.0).judge(Judge::Target).pierces(1).bounces(2, 0.8))
        .weapon(ROCKET, shot(500.0).judge(Judge::Target).splash(80.0))
        .weapon(
            GRENADE,
            shot(400.0)
                .gravity([0.0, 900.0])
                .bounces(6, 0.5)
                .splash(80.0)
                .on_blast(BlastResponse::Push(500.0)),
        )
        .weapon(ARROW, shot(700.0).sticks(ms(1000)))
}

/// Steers, ends, catches, reflects, holds and refuses at random. `turns` counts the shots that turn.
fn meddle(net: &mut Net, me: ObjectId, cue: &Cue<'_>, dice: &mut Dice, turns: &mut usize) {
    let velocity = [dice.between(-280.0, 280.0), dice.between(-280.0, 280.0)];
    match cue {
        Cue::Act if dice.chance(0.3) => {
            let shots = Vec::from_iter(net.projectiles().map(|shot| shot.shot));
            let Some(&shot) = shots.get(dice.below(shots.len() + 1)) else { return };
            let outcome = match dice.below(20) {
                0 => net.end_shot(shot),
                1 => net.catch(shot, me),
                _ => net.redirect(shot, velocity).map(|turned| *turns += usize::from(turned)),
            };
            // The shot may be another peer's, or stuck.
            assert!(matches!(outcome, Ok(()) | Err(Error::UnknownShot(_))), "{outcome:?}");
        }
        Cue::Read(Event::HitProposed { hit, .. }) => {
            let can_be_taken = !hit.splash && ![LASER, PUNCH].contains(&hit.weapon);
            match dice.below(6) {
                0 | 1 if can_be_taken => net.reflect(hit, velocity).map(drop),
                2 if can_be_taken => net.catch(hit.shot, me),
                3 => net.refuse(hit),
                _ => net.hold_hit(hit, ms(dice.pick(&[0, 250]))),
            }
            .unwrap();
        }
        _ => {}
    }
}

/// Plays a match, checks its verdicts, and returns how many shots, hits and predictions it had.
fn fight(seed: u64, shots_change: bool) -> [usize; 3] {
    let (mut dice, config) = (Dice::new(seed), if shots_change { changing() } else { config() });
    let lag = rough(dice.pick(&[0, 50, 100, 200, 200, 300, 400, 700]));
    let mut game = Match::with(config, seed, 4, lag);
    game.walls = [-300.0, 300.0].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    game.walls.push(Rect::from_corners([-1.0, -1000.0], [1.0, 0.0]));
    let (mut game, seats) = game.stand([-200.0, -100.0, 100.0, 200.0]);
    let mut turns = 0;
    play(&mut game, 20_000, |Turn { net, player, .. }, cue| {
        let fighter = &mut player.fighters[0];
        if shots_change {
            meddle(net, fighter.id, &cue, &mut dice, &mut turns);
        }
        if !matches!(cue, Cue::Act) {
            return;
        }
        fighter.roam(net.current_tick(), &mut dice);
        if dice.chance(0.002) {
            fighter.at = [fighter.at[0].signum() * dice.between(20.0, 250.0), -200.0];
            net.respawn(fighter.id, fighter.at).unwrap();
        }
        if dice.chance(0.2) {
            let aim = [dice.pick(&[-1.0, 1.0]), dice.between(-0.6, 0.6)];
            let muzzle = [fighter.at[0] + 30.0 * aim[0], fighter.at[1]];
            net.fire(fighter.id, Shot::new(dice.pick(&PLAIN), muzzle, aim)).unwrap();
        }
    });
    game.wait(8000);
    assert!(!shots_change || turns > 20, "only {turns} shots were steered, seed {seed}");

    let ledger = |seat| -> BTreeMap<_, &Hit<()>> {
        let hits = game[seat].hits();
        let ledger = BTreeMap::from_iter(hits.iter().map(|&hit| ((hit.shot, hit.target), hit)));
        assert_eq!(ledger.len(), hits.len(), "a hit was applied twice, seed {seed}");
        ledger
    };
    let shots = |seat| BTreeSet::from_iter(seen!(game[seat], Event::Fired(fired) => fired.shot));
    let mut predictions = 0;
    let (hits, fired, level) = (ledger(seats[0]), shots(seats[0]), game.level());
    for seat in seats {
        let taken = |seat| seen!(game[seat], Event::ShotTaken { shot, by, .. } => (*shot, *by));
        let [here, there] = [seat, seats[0]].map(|seat| BTreeMap::from_iter(taken(seat)));
        assert!(here == there && here.len() == taken(seat).len(), "takes differ, seed {seed}");
        let net = &game.sim[seat];
        assert_eq!((net.stats().shots_rejected, net.projectiles().count()), (0, 0), "seed {seed}");
        let mut answers = BTreeMap::new();
        for event in &game[seat].events {
            let (key, answer) = match event {
                Event::HitPredicted { shot, target, .. } => {
                    assert_eq!(answers.insert((*shot, *target), 0), None, "seed {seed}");
                    continue;
                }
                Event::HitDenied { shot, target, .. } => {
                    ((*shot, *target), Some(answers[&(*shot, *target)]))
                }
                Event::Hit(hit) if !hit.splash => {
                    ((hit.shot, hit.target), answers.get(&(hit.shot, hit.target)).copied())
                }
                _ => continue,
            };
            answers.extend(answer.map(|count| (key, count + 1)));
        }
        let wrong = Vec::from_iter(answers.iter().filter(|(_, count)| **count != 1));
        assert!(wrong.is_empty(), "predictions without exactly one answer: {wrong:?}, seed {seed}");
        predictions += answers.len();
        assert!(ledger(seat) == hits && shots(seat) == fired, "peers differ, seed {seed}");
        for (hit, rewind) in
            seen!(game[seat], Event::HitProposed { hit, rewind, .. } => (hit, rewind))
        {
            assert!(rewind.age <= ms(601), "{rewind:?}, seed {seed}");
            // The middle wall parts peers 0 and 1 from 2 and 3 for the whole match.
            assert_eq!(
                hit.shot.peer().number() / 2,
                seat.index() as u32 / 2,
                "{hit:?}, seed {seed}"
            );
            assert!(
                level.trace_at(hit.tick, hit.point, rewind.hitbox.centre()).is_none(),
                "{hit:?}, seed {seed}"
            );
        }
    }
    [fired.len(), hits.len(), predictions]
}

fn run(wanted: usize, shots_change: bool) {
    let (mut seed, mut shots, mut hits, mut predictions) = (0, 0, 0, 0);
    while shots < wanted {
        let [fired, hit, predicted] = fight(seed, shots_change);
        (seed, shots, hits) = (seed + 1, shots + fired, hits + hit);
        predictions += predicted;
    }
    println!("{shots} shots, {hits} hits and {predictions} predictions in {seed} matches");
    assert!(hits > shots / 20);
}

#[test]
fn no_hit_is_doubled_differs_between_peers_or_goes_through_a_wall_or_past_the_cap() {
    run(10_000, false);
}

#[test]
fn that_holds_for_shots_that_are_steered_reflected_and_caught() {
    run(10_000, true);
}

#[test]
#[ignore = "long"]
fn a_hundred_thousand_shots() {
    run(100_000, false);
    run(100_000, true);
}
