//! Every weapon at once, among walls, on links on both sides of the rewind cap.

use jostle::{BlastResponse, Config, Event, Judge, Level, Rect, Shot, Weapon, WeaponId};

use super::meddler::Meddler;
use super::promises;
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

/// Plays a match, checks its verdicts, and returns how many shots, hits and predictions it had.
fn fight(seed: u64, shots_change: bool) -> [usize; 3] {
    let (mut dice, config) = (Dice::new(seed), if shots_change { changing() } else { config() });
    let lag = rough(dice.pick(&[0, 50, 100, 200, 200, 300, 400, 700]));
    let mut game = Match::with(config, seed, 4, lag);
    game.walls = [-300.0, 300.0].map(|x| Rect::new([x, -500.0], [20.0, 1000.0])).into();
    game.walls.push(Rect::from_corners([-1.0, -1000.0], [1.0, 0.0]));
    let (mut game, seats) = game.stand([-200.0, -100.0, 100.0, 200.0]);
    let mut meddler = Meddler::new(&[BULLET, ORB, ROCKET, GRENADE, ARROW]);
    play(&mut game, 20_000, |Turn { net, player, .. }, cue| {
        let fighter = &mut player.fighters[0];
        if shots_change {
            meddler.act(net, fighter.id, &cue, &mut dice);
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
    let turns = meddler.turns;
    assert!(!shots_change || turns > 20, "only {turns} shots were steered, seed {seed}");

    let agreed = promises::assert_all_agree(&game, &seats, seed);
    let level = game.level();
    for seat in seats {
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
    [agreed.shots, agreed.hits, agreed.predictions]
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
