//! Values of the game's that postcard, or a peer with 32-bit pointers, cannot carry.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use jostle::sim::Network;
use jostle::{Body, Config, Data, Error, Game, Session};
use serde::{Deserialize, Serialize};

struct Carries<T>(PhantomData<T>);

impl<T: Data> Game for Carries<T> {
    type State = T;
    type Message = T;
    type Shot = ();
    type Match = ();
}

/// Sends the value as an object's state and as a message.
fn send<T: Data>(value: &T) -> [Result<(), Error>; 2] {
    let config = Config::new("encoding", "1");
    let mut net = Session::<Carries<T>>::host(Network::new(0).socket(), config).unwrap();
    let spawned = net.spawn(Body::new([0.0, 0.0], [1.0, 1.0]), value).map(drop);
    [spawned, net.broadcast(value)]
}

#[track_caller]
fn assert_sent<T: Data>(value: T) {
    for result in send(&value) {
        result.unwrap();
    }
}

#[track_caller]
fn assert_refused<T: Data>(value: T, cause: &str) {
    for result in send(&value) {
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Encoding { .. }), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_usize_that_a_browser_cannot_read_is_an_error_at_the_sender() {
    use std::num::{NonZeroIsize, NonZeroUsize};

    assert_refused(1_usize << 32, "usize beyond 32 bits");
    assert_refused(NonZeroUsize::MAX, "use a u64");
    assert_refused(BTreeMap::from([(1_u8, vec![Some(0..usize::MAX)])]), "usize beyond 32 bits");
    assert_refused(i32::MAX as isize + 1, "isize beyond 32 bits");
    assert_refused(i32::MIN as isize - 1, "isize beyond 32 bits");
    assert_refused(NonZeroIsize::MIN, "use an i64");
}

#[test]
fn every_u64_and_every_usize_of_32_bits_is_sent() {
    assert_sent((u64::MAX, i64::MIN, i64::MAX, std::num::NonZeroU64::MAX));
    assert_sent((u32::MAX as usize, i32::MIN as isize, i32::MAX as isize));
    assert_sent(BTreeMap::from([(u64::MAX, u128::MAX)]));
}

#[test]
fn an_enum_that_needs_a_self_describing_format_is_an_error_that_names_its_attribute() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Heal { amount: u8 },
    }
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "value")]
    enum Adjacent {
        Wave,
        Heal { amount: u8 },
    }
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Heal(u8),
    }
    assert_refused(vec![Tagged::Heal { amount: 1 }], "#[serde(tag)]");
    assert_refused(Adjacent::Wave, "#[serde(tag, content)]");
    assert_refused(Adjacent::Heal { amount: 1 }, "#[serde(tag, content)]");
    assert_refused(Untagged::Heal(1), "#[serde(untagged)]");
}

#[test]
fn a_flattened_field_is_an_error_that_names_its_attribute() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        stats: BTreeMap<String, u8>,
    }
    assert_refused(Flat { stats: BTreeMap::new() }, "#[serde(flatten)]");
}

#[test]
fn a_skipped_field_is_named_even_if_the_rest_would_decode_as_another_value() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Loot {
        #[serde(default, skip_serializing_if = "is_zero")]
        gold: u8,
        items: Vec<u8>,
    }
    fn is_zero(gold: &u8) -> bool {
        *gold == 0
    }
    // Its bytes are those of 2 gold and the one item 7.
    let loot = Loot { gold: 0, items: vec![1, 7] };
    assert_refused(Some(loot), "`gold` is left out by #[serde(skip_serializing_if)]");
    assert_sent(Loot { gold: 2, items: vec![7] });
}

#[test]
fn a_field_that_is_skipped_both_ways_is_sent_and_one_way_is_an_error() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Cached(u8, #[serde(skip)] ());
    #[derive(Clone, Serialize, Deserialize)]
    struct Lopsided(u8, #[serde(skip_deserializing)] u8);
    assert_sent(Cached(1, ()));
    assert_refused(Lopsided(1, 2), "skipped in one direction only");
}
