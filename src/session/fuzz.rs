//! A way in to the private decoders for `tests/wire/fuzz`. It is no part of an ordinary build.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::clock::Tick;
use crate::codec::{Malformed, encode, take};
use crate::config::Config;
use crate::contact::Contacts;
use crate::link::greeting::{Answer, Greeting, Offer};
use crate::mesh::section::Section;
use crate::object::Objects;
use crate::object::body::Body;
use crate::object::lifecycle::AllObjects;
use crate::object::snapshots::feed::Preamble;
use crate::replication::journal::JournalEvent;
use crate::replication::message::{Envelope, EventMessage};
use crate::replication::welcome::Welcome;
use crate::values::{PacketNumber, PeerId};

const SENDER: PeerId = PeerId(1);

/// Hands `input` to every decoder, and panics if one does or if it disagrees with its encoder.
pub fn decoders(input: &[u8]) {
    if let Ok(greeting) = Greeting::parse(input) {
        let bytes = greeting.to_bytes();
        assert_eq!(Greeting::parse(&bytes).map(|again| again.to_bytes()).as_ref(), Ok(&bytes));
    }
    round_trip::<Offer>(input);
    round_trip::<Answer>(input);
    round_trip::<EventMessage<u8>>(input);
    round_trip::<JournalEvent<u8>>(input);
    round_trip::<Welcome>(input);
    round_trip::<Envelope>(input);
    // Refusing the input is as good an outcome as accepting it.
    let _ = (sections(input), states(input));
}

/// A varint may be padded, so it is the second encoding that must equal the first, not the input.
fn round_trip<T: Serialize + for<'a> Deserialize<'a>>(mut input: &[u8]) {
    if let Ok(value) = take::<T>(&mut input) {
        let bytes = encode(&value);
        assert_eq!(take::<T>(&mut &*bytes).map(|again| encode(&again)).as_ref(), Ok(&bytes));
    }
}

fn sections(mut input: &[u8]) -> Result<(), Malformed> {
    while !input.is_empty() {
        let bytes = encode(&take::<Section<'_>>(&mut input)?);
        let again = take::<Section<'_>>(&mut &*bytes);
        assert_eq!(again.map(|again| encode(&again)).as_ref(), Ok(&bytes));
    }
    Ok(())
}

/// Contact records, then deltas for an object that has a baseline one tick old.
fn states(input: &[u8]) -> Result<(), Malformed> {
    let config = Arc::new(Config::new("fuzz", "1"));
    let [mut theirs, mut ours] = [(); 2].map(|()| Objects::new::<[u8; 4]>(config.clone()));
    theirs.enter(SENDER, Tick::new(0), AllObjects::default())?;
    let record = theirs.describe(Body::new([0.0; 2], [32.0; 2]), &[0_u8; 4]).expect("a valid body");
    ours.enter(PeerId::HOST, Tick::new(0), AllObjects::default())?;
    ours.add_peer(SENDER);
    ours.spawn(SENDER, &record).expect("the sender's first object");
    let mut contacts = Contacts::new(config);
    contacts.add_peer(SENDER);

    let mut rest = input;
    let whole = [0, 1, 0, 0x40, 8, 0, 0, 0, 0];
    ours.read_states(SENDER, Tick::new(1), true, Preamble(0), &whole)
        .expect("a state with no baseline");
    let preamble = Preamble(take(&mut rest)?);
    contacts.read(SENDER, PacketNumber(1), preamble.0 & Preamble::CONTACTS != 0, &mut rest)?;
    ours.read_states(SENDER, Tick::new(2), true, preamble, rest).map(drop)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn no_bytes_make_a_decoder_panic_or_disagree_with_its_encoder() {
        let settings = ProptestConfig {
            cases: 20_000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        // Variants, lengths and flags are small numbers, so mostly those get past the first field.
        let byte = prop_oneof![6 => 0..2_u8, 3 => 0..8_u8, 1 => any::<u8>()];
        proptest!(settings, |(input in proptest::collection::vec(byte, 0..96))| {
            super::decoders(&input);
        });
    }
}
