//! Every receiver checks a shot. One that fails is counted, and shown to nobody.

use jostle::{Event, ObjectId, Tick};

use crate::checks::{GUEST, HOST, OTHER, SECOND, SEEDS, calm};
use crate::forge::{redirect, shot};
use crate::model::brawl::GUN_SPEED;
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
        let (own, others) = (party.fighter(GUEST), party.fighter(OTHER));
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
