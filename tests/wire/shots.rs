//! Every receiver checks a shot. One that fails is counted, and shown to nobody.

use jostle::{Event, ObjectId, Tick, WeaponId};

use crate::bodies::samples;
use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS, calm};
use crate::forge::{redirect, shot};
use crate::model::brawl::{GUN, GUN_SPEED, MISSILE};
use crate::model::format::encode;
use crate::model::member::Fault;

/// What the faulty guest has to work with.
struct Range {
    own: ObjectId,
    own_muzzle: [f32; 2],
    others: ObjectId,
    others_muzzle: [f32; 2],
    tick: Tick,
}

/// Fails unless both honest peers show and reject this many of the shots, and keep their sender.
#[track_caller]
fn assert_outcome(shown: usize, rejected: u64, shots: impl Fn(Range) -> Vec<Fault>) {
    for seed in SEEDS {
        let mut party = calm(seed, Some(GUEST));
        let own = party.fighter(GUEST);
        let others = party.fighter(OTHER);
        let net = party.net(GUEST);
        let [own_muzzle, others_muzzle] =
            [own, others].map(|id| net.object(id).unwrap().position());
        let range = Range { own, own_muzzle, others, others_muzzle, tick: net.current_tick() };
        shots(range).into_iter().for_each(|fault| party.commit(None, fault));
        party.play(SECOND / 4);
        for place in [HOST, OTHER] {
            assert_eq!(party.count(place, |event| matches!(event, Event::Fired(_))), shown);
            assert_eq!(party.net(place).projectiles().count(), shown);
            assert_eq!(party.net(place).stats().shots_rejected, rejected);
        }
        party.assert_playing(&[HOST, GUEST, OTHER]);
    }
}

#[test]
fn a_forged_shot_within_the_rules_is_shown() {
    assert_outcome(1, 0, |r| vec![shot(r.own, r.tick, r.own_muzzle, GUN_SPEED)]);
}

#[test]
fn a_shot_with_anothers_object_is_rejected() {
    assert_outcome(0, 1, |r| vec![shot(r.others, r.tick, r.others_muzzle, GUN_SPEED)]);
}

#[test]
fn shots_within_the_cooldown_are_rejected() {
    assert_outcome(1, 4, |r| {
        (0..5).map(|later| shot(r.own, r.tick + later, r.own_muzzle, GUN_SPEED)).collect()
    });
}

#[test]
fn a_shot_faster_than_its_weapon_is_rejected() {
    assert_outcome(0, 1, |r| vec![shot(r.own, r.tick, r.own_muzzle, GUN_SPEED * 1.05)]);
}

#[test]
fn a_shot_that_starts_far_from_its_shooter_is_rejected() {
    assert_outcome(0, 1, |r| vec![shot(r.own, r.tick, [r.own_muzzle[0], -300.0], GUN_SPEED)]);
}

#[test]
fn a_shot_from_the_far_future_is_rejected() {
    assert_outcome(0, 1, |r| vec![shot(r.own, r.tick + 600, r.own_muzzle, GUN_SPEED)]);
}

#[test]
fn a_flight_that_would_overflow_is_malformed() {
    for (seed, speed) in (0..).zip([f32::MAX, -1e30, f32::INFINITY, f32::NAN]) {
        let mut party = calm(seed, Some(GUEST));
        party.commit(None, redirect([0.0, GUN_SPEED]));
        party.assert_playing(&[HOST, GUEST, OTHER]);
        party.commit(None, redirect([0.0, speed]));
        party.assert_dropped_as_malformed(GUEST);
    }
}

/// A shot straight up, with a radius of its own if one is given.
fn custom(r: &Range, weapon: WeaponId, radius: Option<f32>) -> Fault {
    let tick = (r.tick.number() as u16).to_le_bytes();
    let origin = r.own_muzzle.map(|part| (part * 16.0) as i32);
    let spawn = (
        r.own,
        weapon,
        tick,
        0_u8,
        origin,
        [0, -4 * GUN_SPEED as i32],
        0_u16,
        r.own.creator(),
        0_u8,
    );
    Fault::Event(encode(&([0_u8, 7], spawn, radius, [false; 5])))
}

/// Says that the sender's first shot, `height` above its muzzle at this age, flies on upwards.
fn steer(r: &Range, age: u32, height: f32, speed: f32) -> Fault {
    let position = [r.own_muzzle[0], r.own_muzzle[1] - height].map(|part| (part * 16.0) as i32);
    Fault::Event(encode(&([0_u8, 9], 0_u32, age, position, [0, -4 * speed as i32])))
}

#[test]
fn a_shot_larger_than_its_weapon_allows_is_rejected() {
    assert_outcome(1, 0, |r| vec![custom(&r, MISSILE, Some(4.0))]);
    for radius in [4.1, -1.0, f32::NAN] {
        assert_outcome(0, 1, |r| vec![custom(&r, MISSILE, Some(radius))]);
    }
}

#[test]
fn a_redirect_is_rejected_if_it_is_too_soon_too_fast_too_far_or_not_the_weapons() {
    // The weapon, the second redirect's age, height and speed, and how many are rejected.
    let cases = [
        (MISSILE, 7, 70.0, GUN_SPEED, 0),
        (MISSILE, 6, 60.0, GUN_SPEED, 1),
        (MISSILE, 7, 70.0, GUN_SPEED * 1.05, 1),
        (MISSILE, 7, 75.0, GUN_SPEED, 1),
        (MISSILE, u32::MAX, 70.0, GUN_SPEED, 1),
        (GUN, 7, 70.0, GUN_SPEED, 2),
    ];
    for (weapon, age, height, speed, rejected) in cases {
        assert_outcome(1, rejected, |r| {
            vec![
                custom(&r, weapon, None),
                steer(&r, 1, 10.0, GUN_SPEED),
                steer(&r, age, height, speed),
            ]
        });
    }
}

#[test]
fn the_fuzzers_start_from_traffic_with_every_change_to_a_shot() {
    let recorded = Vec::from_iter(samples::recordings(GUEST).flat_map(|(.., faults)| faults));
    // A spawn with extras, a redirect, an early end and a catch.
    for variant in [7, 9, 10, 11] {
        let sent = |fault: &Fault| matches!(fault, Fault::Event(bytes) if bytes.starts_with(&[0, variant]));
        assert!(recorded.iter().any(sent), "no combat message {variant}");
    }
    assert!(
        recorded.iter().any(|fault| matches!(fault, Fault::Deed(bytes) if bytes[0] == 4)),
        "no ruling"
    );
}
