//! The bodies of the fuzz targets, on seeded mutations of their starting inputs.
//!
//! `decoders` needs private types, so its property test is beside it in the crate.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::bodies::{invite, replay, samples, session};

fn settings(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// One of `inputs`, with a few bytes replaced.
fn mutated(inputs: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![0..8_u8, any::<u8>()];
    (select(inputs), vec((any::<Index>(), byte), 0..4)).prop_map(|(mut input, changes)| {
        for (place, byte) in changes {
            *place.get_mut(&mut input) = byte;
        }
        input
    })
}

#[test]
fn no_script_of_faults_makes_a_session_panic() {
    proptest!(settings(300), |(script in mutated(samples::scripts()))| session::run(&script));
}

#[test]
fn whatever_parses_as_an_invite_or_a_key_prints_as_the_same() {
    let inputs = prop_oneof![
        mutated(invite::samples()),
        vec(any::<u8>(), 0..300),
        any::<String>().prop_map(String::into_bytes),
    ];
    proptest!(settings(3000), |(input in inputs)| invite::run(&input));
}

#[test]
fn no_changed_recording_makes_its_reader_panic() {
    proptest!(settings(2000), |(input in mutated(replay::samples()))| replay::run(&input));
}
