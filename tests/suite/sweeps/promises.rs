//! What the docs promise about combat, checked from the events of a match that has come to rest.

use std::collections::{BTreeMap, BTreeSet};

use jostle::sim::Seat;
use jostle::{Event, ShotId, WeaponId};

use crate::support::*;

#[derive(Clone, Copy, Debug, Default)]
pub struct Agreed {
    pub shots: usize,
    pub hits: usize,
    pub takes: usize,
    pub predictions: usize,
}

/// Each of these peers has had the same shots, hits and takes, each of them once, has rejected no
/// shot, and has none left.
pub fn assert_all_agree(game: &Match, seats: &[Seat], seed: u64) -> Agreed {
    let view = |seat| {
        let hits = game[seat].hits();
        let ledger = BTreeMap::from_iter(hits.iter().map(|&hit| ((hit.shot, hit.target), hit)));
        assert_eq!(ledger.len(), hits.len(), "a hit was applied twice, seed {seed}");
        let taken = seen!(game[seat], Event::ShotTaken { shot, by, .. } => (*shot, *by));
        let takes = BTreeMap::from_iter(taken.iter().copied());
        assert_eq!(takes.len(), taken.len(), "a shot was taken twice, seed {seed}");
        let shots = BTreeSet::from_iter(seen!(game[seat], Event::Fired(fired) => fired.shot));
        (shots, ledger, takes)
    };
    let first = view(seats[0]);
    let mut predictions = 0;
    for &seat in seats {
        let (shots, hits, takes) = view(seat);
        assert!(shots == first.0, "shots differ, seed {seed}");
        assert!(hits == first.1, "hits differ, seed {seed}");
        assert!(takes == first.2, "takes differ, seed {seed}");
        let net = &game.sim[seat];
        assert_eq!((net.stats().shots_rejected, net.projectiles().count()), (0, 0), "seed {seed}");
        predictions += assert_each_prediction_has_one_answer(&game[seat], seed);
    }
    Agreed { shots: first.0.len(), hits: first.1.len(), takes: first.2.len(), predictions }
}

/// It gives how many there were.
pub fn assert_each_prediction_has_one_answer(player: &Player, seed: u64) -> usize {
    let mut answers = BTreeMap::new();
    for event in &player.events {
        match event {
            Event::HitPredicted { shot, target, .. } => {
                assert_eq!(answers.insert((*shot, *target), 0), None, "seed {seed}");
            }
            Event::HitDenied { shot, target, .. } => {
                *answers.get_mut(&(*shot, *target)).expect("a denial without a prediction") += 1;
            }
            Event::Hit(hit) if !hit.splash => {
                answers.entry((hit.shot, hit.target)).and_modify(|count| *count += 1);
            }
            _ => {}
        }
    }
    let wrong = Vec::from_iter(answers.iter().filter(|(_, count)| **count != 1));
    assert!(wrong.is_empty(), "predictions without exactly one answer: {wrong:?}, seed {seed}");
    answers.len()
}

/// No shot has been stopped more often than `room` allows its weapon, be it by a hit, a parry, a
/// catch or a reflection. Picking up a stuck shot stops nothing.
pub fn assert_one_fate(
    player: &Player,
    room: impl Fn(WeaponId) -> usize,
    picked_up: &BTreeSet<ShotId>,
    seed: u64,
) {
    let weapons = BTreeMap::from_iter(seen!(player, Event::Fired(it) => (it.shot, it.weapon)));
    let mut fates = BTreeMap::<ShotId, Vec<_>>::new();
    for event in &player.events {
        let shot = match event {
            Event::Hit(hit) if !hit.splash => hit.shot,
            Event::HitRefused { shot, .. } => *shot,
            Event::ShotTaken { shot, .. } if !picked_up.contains(shot) => *shot,
            _ => continue,
        };
        fates.entry(shot).or_default().push(event);
    }
    for (shot, fates) in fates {
        let most = weapons.get(&shot).map_or(usize::MAX, |&weapon| room(weapon));
        assert!(fates.len() <= most, "{fates:?}, seed {seed}");
    }
}
