//! Four players fire every kind of shot at each other, and one of them is on a line of 600 ms.

use std::collections::BTreeMap;

use jostle::{Event, Rect, Shot};

use super::arsenal::Arsenal;
use super::meddler::Meddler;
use super::promises::{self, Agreed};
use crate::combat::script::{Cue, play};
use crate::support::*;

fn fight(seed: u64) -> Agreed {
    let mut dice = Dice::new(seed);
    let arsenal = Arsenal::new();
    let ground = Ground::ALL[seed as usize % Ground::ALL.len()];
    let mut game = dice.pick(&Condition::ALL).start(arsenal.config(), seed, 4);
    let seats: [_; 4] = game.first();
    let slow = dice.pick(&seats);
    for other in seats.into_iter().filter(|&other| other != slow) {
        game.set_link(slow, other, rough(600));
    }
    game.wait(3000);
    game.board(ground, dice.pick(&seats));
    game.walls = [-300.0, 300.0].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    let (mut game, _) = game.stand([-200.0, -100.0, 100.0, 200.0]);
    let weapons = arsenal.ids();
    let mut meddler = Meddler::new(&arsenal.changeable());
    play(&mut game, 20_000, |Turn { net, player, .. }, cue| {
        let fighter = &mut player.fighters[0];
        meddler.act(net, fighter.id, &cue, &mut dice);
        if !matches!(cue, Cue::Act) {
            return;
        }
        fighter.roam(net.current_tick(), &mut dice);
        let foes = net.objects().filter(|it| !it.is_own() && it.is_solid());
        let foes = Vec::from_iter(foes.map(|foe| foe.position()));
        if dice.chance(0.15) && !foes.is_empty() {
            let [x, y] = dice.pick(&foes);
            let aim = [x - fighter.at[0] + 0.01, y - fighter.at[1]];
            net.fire(fighter.id, Shot::new(dice.pick(&weapons), fighter.at, aim)).unwrap();
        }
    });
    game.wait(8000);

    for seat in seats {
        promises::assert_one_fate(&game[seat], |id| arsenal.room(id), &meddler.picked_up, seed);
    }
    // Each victim gives the blast's place in its own picture of a platform.
    if ground == Ground::Floor {
        let mut blasts = BTreeMap::new();
        for (shot, point) in
            seen!(game[slow], Event::Hit(hit) if hit.splash => (hit.shot, hit.point))
        {
            assert_eq!(*blasts.entry(shot).or_insert(point), point, "two blasts, seed {seed}");
        }
    }
    promises::assert_all_agree(&game, &seats, seed)
}

fn run(wanted: usize) {
    let mut total = Agreed::default();
    let mut matches = 0;
    while total.shots < wanted {
        let agreed = fight(matches);
        total.shots += agreed.shots;
        total.hits += agreed.hits;
        total.takes += agreed.takes;
        total.predictions += agreed.predictions;
        matches += 1;
    }
    println!("{matches} matches: {total:?}");
    assert!(total.hits > total.shots / 10 && total.takes > total.shots / 50);
}

#[test]
fn no_shot_has_two_fates_and_none_is_rejected() {
    run(10_000);
}

#[test]
#[ignore = "long"]
fn a_hundred_thousand_fates() {
    run(100_000);
}
