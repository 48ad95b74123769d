//! Whole apps play each other, and are judged by their entities, messages and fixed steps.

mod loopback;
mod pair;
mod screen;

use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use jostle::{Departure, Event, Session, Tick, Weapon, WeaponId};
use jostle_bevy::game::{Duel, FULL, Health, SIZE, SPEED, config};
use jostle_bevy::net::{Net, NetObject, NetShot, Own};

use pair::Pair;
use screen::{Others, Screen};

const SEEDS: Range<u64> = 0..5;

fn last_tick(screen: &Screen) -> Tick {
    screen.log().steps.last().unwrap().unwrap()
}

/// The slower app's frame is 2.4 ticks long, and the clocks agree to within one more.
fn assert_in_step(pair: &Pair) {
    let apart = last_tick(&pair.host) - last_tick(&pair.guest);
    assert!(apart.abs() <= 4, "{apart} ticks apart");
}

/// How many times `FixedUpdate` runs on the host and on the guest, in the next seconds.
fn steps_in(pair: &mut Pair, seconds: f32) -> [usize; 2] {
    let before = pair.screens().map(|screen| screen.log().steps.len());
    pair.play(seconds);
    [pair.host.log().steps.len() - before[0], pair.guest.log().steps.len() - before[1]]
}

#[test]
fn fixed_update_runs_once_for_each_tick_at_any_frame_rate() {
    for mut pair in SEEDS.map(Pair::joined) {
        let steps = steps_in(&mut pair, 10.0);
        assert_in_step(&pair);
        for (screen, steps) in pair.screens().into_iter().zip(steps) {
            assert!(steps.abs_diff(600) <= 4, "{steps} steps");
            let ticks: Vec<_> = screen.log().steps.iter().rev().take(steps).flatten().collect();
            assert!(ticks.windows(2).all(|ticks| *ticks[0] - *ticks[1] == 1));
        }
    }
}

#[test]
fn entities_move_in_every_frame_and_at_the_fighters_speed() {
    let mut pair = Pair::joined(0);
    pair.host.hold(1.0, None);
    pair.play(0.1);
    for _ in 0..50 {
        let (x, time) = (pair.host.xs::<With<Own>>()[0], pair.network.now());
        pair.freeze_guest(0.001);
        let speed =
            (pair.host.xs::<With<Own>>()[0] - x) / (pair.network.now() - time).as_secs_f32();
        assert!((speed / SPEED - 1.0).abs() < 0.05, "{speed} px/s");
    }
}

#[test]
fn fighters_that_run_at_each_other_block() {
    for mut pair in SEEDS.map(Pair::joined) {
        let side = (pair.host.xs::<Others>()[0] - pair.host.xs::<With<Own>>()[0]).signum();
        pair.host.hold(side, None);
        pair.guest.hold(-side, None);
        pair.play(3.0);
        for (screen, side) in pair.screens().into_iter().zip([side, -side]) {
            let apart = side * (screen.xs::<Others>()[0] - screen.xs::<With<Own>>()[0]);
            assert!((apart - SIZE.x).abs() <= SIZE.x / 4.0, "{apart} px apart");
        }
    }
}

#[test]
fn a_shot_flies_on_both_screens_and_hits_once() {
    for mut pair in SEEDS.map(Pair::joined) {
        let side = (pair.host.xs::<Others>()[0] - pair.host.xs::<With<Own>>()[0]).signum();
        pair.host.hold(0.0, Some(Vec2::X * side));
        pair.play(0.4);
        pair.host.hold(0.0, None);
        assert_eq!(pair.screens().map(|screen| screen.xs::<With<NetShot>>().len()), [1, 1]);
        pair.play(2.0);
        for screen in pair.screens() {
            assert_eq!(screen.count(|event| matches!(event, Event::Hit(_))), 1);
            assert!(screen.xs::<With<NetShot>>().is_empty());
        }
        let hurt = Health(FULL.0 - 1);
        assert_eq!([pair.host.health::<Others>(), pair.guest.health::<With<Own>>()], [hurt; 2]);
    }
}

#[test]
fn a_shotgun_blast_ends_one_life() {
    let shotgun = Weapon::trace(600.0).pellets(12, 0.02).cooldown(Duration::from_secs(10));
    let config = config().weapon(WeaponId::new(0), shotgun);
    let mut pair = Pair::apart(0);
    pair.host.connect(Session::host(pair.network.socket(), config.clone()));
    let invite = pair.host.net().invite().unwrap();
    pair.guest.connect(Session::join(pair.network.socket(), invite, config));
    pair.play(3.0);
    pair.host.hold(0.0, Some(Vec2::X));
    pair.play(2.0);
    assert_eq!(pair.host.count(|event| matches!(event, Event::Hit(_))), usize::from(FULL.0));
    assert_eq!(pair.guest.health::<With<Own>>(), FULL);
}

#[test]
fn a_pause_of_the_match_stops_both_fixed_steps_after_the_same_tick() {
    for mut pair in SEEDS.map(Pair::joined) {
        pair.guest.net().pause().unwrap();
        pair.play(1.5);
        pair.guest.net().broadcast(&"tea?".into()).unwrap();
        assert_eq!(steps_in(&mut pair, 2.0), [0, 0]);
        assert_eq!(last_tick(&pair.host), last_tick(&pair.guest));
        assert_eq!(pair.host.count(|event| matches!(event, Event::Message { .. })), 1);

        pair.host.net().unpause().unwrap();
        pair.play(1.5);
        assert!(steps_in(&mut pair, 1.0).iter().all(|steps| steps.abs_diff(60) <= 4));
        assert_in_step(&pair);
    }
}

#[test]
fn pausing_virtual_time_does_not_stop_the_match() {
    let mut pair = Pair::joined(0);
    pair.guest.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert!(steps_in(&mut pair, 1.0)[1].abs_diff(60) <= 4);
    assert_in_step(&pair);
}

#[test]
fn after_a_long_frame_an_app_runs_eight_steps_and_is_back_in_step() {
    for mut pair in SEEDS.map(Pair::joined) {
        pair.freeze_guest(3.0);
        assert_eq!(steps_in(&mut pair, 0.001)[1], 8);
        assert_in_step(&pair);
        pair.play(2.0);
        assert_in_step(&pair);
        assert_eq!(pair.screens().map(|screen| screen.xs::<With<NetObject>>().len()), [2, 2]);
    }
}

#[test]
fn a_session_can_come_late_leave_and_come_again() {
    let mut pair = Pair::apart(0);
    for round in 1..=2 {
        // With no session, bevy's own loop runs the fixed step.
        assert!((55..=66).contains(&steps_in(&mut pair, 1.0)[1]));
        pair.join();
        assert_in_step(&pair);
        assert_eq!(pair.screens().map(|screen| screen.xs::<With<NetObject>>().len()), [2, 2]);

        pair.guest.net().leave();
        pair.play(3.0);
        assert_eq!(pair.guest.count(|event| matches!(event, Event::Closed { .. })), round);
        assert!(!pair.guest.is_online());
        assert_eq!(pair.screens().map(|screen| screen.xs::<With<NetObject>>().len()), [1, 0]);
    }
}

#[test]
fn removing_the_session_within_a_tick_removes_its_entities_on_both_screens() {
    let mut pair = Pair::joined(0);
    pair.network.set_lag(default()).unwrap();
    pair.guest.hold(0.0, Some(Vec2::Y));
    pair.play(0.2);
    pair.guest.add_systems(FixedUpdate, |mut commands: Commands| {
        commands.remove_resource::<Net<Duel>>();
    });
    pair.play(1.0);
    assert!(pair.guest.xs::<()>().is_empty());
    assert!(pair.host.xs::<Others>().is_empty());
    let left = |event: &_| matches!(event, Event::PeerLeft { reason: Departure::Left, .. });
    assert_eq!(pair.host.count(left), 1);
}

#[test]
fn a_session_that_replaces_another_inherits_no_entity() {
    let mut pair = Pair::joined(0);
    let start = pair.host.xs::<With<Own>>();
    pair.host.hold(1.0, None);
    pair.play(0.5);
    pair.host.hold(0.0, None);
    pair.host.connect(Session::host(pair.network.socket(), config()));
    pair.play(0.5);
    assert_eq!(pair.host.xs::<()>(), start);
}

#[test]
fn own_follows_an_object_that_changes_hands() {
    let mut pair = Pair::joined(0);
    let host = pair.host.net().me().unwrap();
    let object = pair.guest.net().objects().find(|object| object.is_own()).unwrap().id();
    pair.guest.net().give(object, host).unwrap();
    pair.play(2.0);
    assert_eq!(pair.screens().map(|screen| screen.xs::<With<Own>>().len()), [2, 0]);
}
