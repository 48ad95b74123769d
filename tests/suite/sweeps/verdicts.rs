//! Every weapon at once, among walls, on links on both sides of the rewind cap.

use std::collections::{BTreeMap, BTreeSet};

use jostle::{Event, Hit, Level, Rect, Shot};

use crate::support::*;

const WEAPONS: [jostle::WeaponId; 7] = [BULLET, LASER, PUNCH, ORB, ROCKET, GRENADE, ARROW];

/// Plays a match, checks its verdicts, and returns how many shots, hits and predictions it had.
fn fight(seed: u64) -> [usize; 3] {
    let mut dice = Dice::new(seed);
    let mut game = Match::new(seed, 4, rough(dice.pick(&[0, 50, 100, 200, 200, 300, 400, 700])));
    game.walls = [-300.0, 300.0].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    game.walls.push(Rect::from_corners([-1.0, -1000.0], [1.0, 0.0]));
    let (mut game, seats) = game.stand([-200.0, -100.0, 100.0, 200.0]);
    game.play(20_000, |Turn { net, player, .. }| {
        let fighter = &mut player.fighters[0];
        fighter.roam(net.current_tick(), &mut dice);
        if dice.chance(0.002) {
            fighter.at = [fighter.at[0].signum() * dice.between(20.0, 250.0), -200.0];
            net.respawn(fighter.id, fighter.at).unwrap();
        }
        if dice.chance(0.2) {
            let aim = [dice.pick(&[-1.0, 1.0]), dice.between(-0.6, 0.6)];
            let muzzle = [fighter.at[0] + 30.0 * aim[0], fighter.at[1]];
            net.fire(fighter.id, Shot::new(dice.pick(&WEAPONS), muzzle, aim)).unwrap();
        }
    });
    game.wait(5000);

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
                level.trace(hit.point, rewind.hitbox.centre()).is_none(),
                "{hit:?}, seed {seed}"
            );
        }
    }
    [fired.len(), hits.len(), predictions]
}

fn run(wanted: usize) {
    let (mut seed, mut shots, mut hits, mut predictions) = (0, 0, 0, 0);
    while shots < wanted {
        let [fired, hit, predicted] = fight(seed);
        (seed, shots, hits) = (seed + 1, shots + fired, hits + hit);
        predictions += predicted;
    }
    println!("{shots} shots, {hits} hits and {predictions} predictions in {seed} matches");
    assert!(hits > shots / 20);
}

#[test]
fn no_hit_is_doubled_differs_between_peers_or_goes_through_a_wall_or_past_the_cap() {
    run(10_000);
}

#[test]
#[ignore = "long"]
fn a_hundred_thousand_shots() {
    run(100_000);
}
