//! A shot that waits on a body or sticks in it does not go along when that body teleports.

use jostle::{Event, Judge, Weapon};

use super::RIGHT;
use super::script::{Cue, play};
use super::takes::{JUDGES, SPEED, orb, with};
use crate::support::*;

/// The victim respawns high above the line of fire, after `wait` ms or else once it is hit.
fn assert_left_behind(weapon: &Weapon, round_trip: u64, wait: Option<u64>) {
    let game = Match::with(with(weapon.clone()), 1, 3, clean(round_trip));
    let (mut game, [a, b, _]) = game.stand([0.0, 200.0, -900.0]);
    let victim = game[b].fighters.remove(0).id;
    let respawn = |net: &mut Net| net.respawn(victim, [200.0, -900.0]).unwrap();
    game.fire(a, ORB, RIGHT);
    if let Some(wait) = wait {
        game.wait(wait);
        respawn(&mut game.sim[b]);
    }
    play(&mut game, 1500, |Turn { seat, net, .. }, cue| {
        let heights = match cue {
            Cue::Look => Vec::from_iter(net.projectiles().map(|shot| shot.position[1])),
            Cue::Read(Event::Impact(impact)) => vec![impact.point[1]],
            Cue::Read(Event::Hit(_)) if seat == b && wait.is_none() => return respawn(net),
            _ => return,
        };
        let at = (seat, round_trip, wait, weapon);
        assert!(heights.iter().all(|&y| y > -100.0), "{heights:?} for {at:?}");
    });
    assert_eq!(game.sim[a].object(victim).unwrap().life(), 1);
}

fn assert_always_left_behind(weapon: impl Fn(Judge) -> Weapon) {
    for (judge, round_trip) in JUDGES.into_iter().flat_map(|j| [0, 150, 300].map(|t| (j, t))) {
        for wait in (0..20).map(|step| Some(100 + 33 * step)).chain([None]) {
            assert_left_behind(&weapon(judge), round_trip, wait);
        }
    }
}

#[test]
fn a_shot_that_waits_for_a_verdict_does_not_follow_a_respawn() {
    assert_always_left_behind(orb);
}

#[test]
fn an_arrow_does_not_follow_a_respawn() {
    assert_always_left_behind(|judge| {
        Weapon::projectile(SPEED, ms(2000)).judge(judge).sticks(ms(3000))
    });
}
