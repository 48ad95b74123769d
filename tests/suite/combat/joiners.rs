//! Reflections as a joiner finds them, and as a peer does that hears of them out of turn.

use jostle::sim::Seat;
use jostle::{Event, Judge, Lag};

use super::RIGHT;
use super::script::{Cue, play};
use super::takes::{SPEED, orb, with};
use crate::support::*;

/// The first peer has just fired at the second.
fn duel(seed: u64) -> (Match, [Seat; 3]) {
    let game = Match::with(with(orb(Judge::Shooter)), seed, 3, clean(150));
    let (mut game, seats) = game.stand([0.0, 600.0, -900.0]);
    game.fire(seats[0], ORB, RIGHT);
    (game, seats)
}

fn reflect_for(game: &mut Match, millis: u64) {
    play(game, millis, |Turn { net, .. }, cue| {
        if let Cue::Read(Event::HitProposed { hit, .. }) = cue {
            net.reflect(hit, [0.0, -SPEED]).unwrap();
        }
    });
}

/// Gives how many reflections the player was told of.
#[track_caller]
fn assert_fired_first(player: &Player) -> usize {
    let (mut taken, mut fired) = (Vec::new(), Vec::new());
    for event in &player.events {
        match event {
            Event::ShotTaken { reflected: Some(shot), .. } => taken.push(*shot),
            Event::Fired(shot) if taken.contains(&shot.shot) => panic!("{shot:?} came late"),
            Event::Fired(shot) => fired.push(shot.shot),
            _ => {}
        }
    }
    taken.iter().filter(|shot| fired.contains(shot)).count()
}

#[test]
fn a_joiner_of_a_paused_match_draws_a_shot_once_at_any_stage_of_its_reflection() {
    for phase in 0..30 {
        let (mut game, [host, ..]) = duel(phase);
        reflect_for(&mut game, 900 + 17 * phase);
        game.sim[host].pause().unwrap();
        reflect_for(&mut game, 1000);
        let joiner = game.dial();
        reflect_for(&mut game, 3000);
        assert_eq!(game.sim[joiner].projectiles().count(), 1, "phase {phase}");
        game.sim[host].unpause().unwrap();
        reflect_for(&mut game, 1000);
        assert_eq!(game.sim[joiner].projectiles().count(), 1, "phase {phase}");
        assert_fired_first(&game[joiner]);
    }
}

#[test]
fn a_joiner_is_told_of_a_reflection_before_the_ruling_on_it() {
    let mut told = 0;
    for phase in 0..20 {
        let (mut game, _) = duel(phase);
        reflect_for(&mut game, 300 + 50 * phase);
        let joiner = game.dial();
        reflect_for(&mut game, 2500);
        told += assert_fired_first(&game[joiner]);
    }
    assert!(told > 5, "{told}");
}

#[test]
fn so_is_a_peer_with_a_slow_link_to_the_reflector() {
    let (mut game, [_, reflector, witness]) = duel(0);
    game.sim.set_path(reflector, witness, Lag::one_way(ms(400))).unwrap();
    reflect_for(&mut game, 2500);
    assert_eq!(assert_fired_first(&game[witness]), 1);
}
