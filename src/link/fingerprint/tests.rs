use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::net::IpAddr;
use std::num::{NonZeroU8, NonZeroUsize};
use std::time::Duration;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::fingerprint;

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)] $item)* };
}

macro_rules! assert_all_differ {
    ($($type:ty),* $(,)?) => {
        let mut seen = BTreeMap::new();
        $(assert_eq!(seen.insert(fingerprint::<$type>(), stringify!($type)), None, stringify!($type));)*
    };
}

types! {
    struct Pair<A, B> { first: A, second: B }
    enum Either<A, B> { Left(A), Right { value: B } }

    /// Accepts only the number `N`.
    #[serde(try_from = "u8")]
    struct Only<const N: u8>;

    #[serde(untagged)]
    enum Untagged { Text(String), Flag(bool) }

    enum Sum<T> { Add(Box<Sum<T>>, Box<Sum<T>>, T), Zero }
}

impl<const N: u8> TryFrom<u8> for Only<N> {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number == N { Ok(Self) } else { Err("another number") }
    }
}

/// No sample is this number.
type Picky = Only<77>;

#[test]
fn primitives_and_containers_all_differ() {
    assert_all_differ! {
        (), bool, char, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64, String,
        Option<u8>, Option<Option<u8>>, Vec<u8>, Vec<i8>, (u8, i8), (i8, u8), ((u8, i8), u8),
        (u8, (i8, u8)), [u8; 2], [u8; 31], [u8; 32], [i8; 32], BTreeMap<u8, i8>, BTreeMap<i8, i8>,
        BTreeMap<u8, u8>, Duration, IpAddr, Result<u8, i8>, Result<u8, u8>,
    }
}

#[test]
fn the_names_and_order_of_fields_and_variants_count() {
    types! {
        struct Stats { health: u8, mana: u8 }
        struct Swapped { mana: u8, health: u8 }
        struct Renamed { health: u8, stamina: u8 }
        enum Before { Heal(u8), Damage(u8) }
        enum Reordered { Damage(u8), Heal(u8) }
        enum Longer { Heal(u8), Damage(u8), Emote }
        enum Emptied { Heal(u8), Damage }
        enum Widened { Heal(u8), Damage(u8, u8) }
        enum Named { Heal(u8), Damage { amount: u8 } }
    }
    assert_all_differ!(Stats, Swapped, Renamed, Before, Reordered, Longer, Emptied, Widened, Named);
}

#[test]
fn a_change_in_the_last_variant_counts_wherever_the_enum_is() {
    type Inner<T> = Either<u8, Either<u8, T>>;
    macro_rules! assert_seen_in {
        ($($place:ty),*) => {$({
            type Place<T> = $place;
            assert_all_differ!(Place<u16>, Place<u32>);
        })*};
    }
    assert_seen_in! {
        Inner<T>, Option<Inner<T>>, Vec<Inner<T>>, BTreeMap<Inner<T>, u8>, BTreeMap<u8, Inner<T>>,
        (Inner<u8>, Inner<T>), Pair<Inner<u8>, Inner<T>>, [Inner<T>; 20]
    }
}

#[test]
fn variants_with_the_same_fields_are_each_traced() {
    types! {
        enum Moves<T> { Walk { speed: u8 }, Run { speed: T }, Hop(u8, u8), Leap(u8, T) }
        enum Leaps<T> { Hop(u8, u8), Leap(u8, T) }
        enum Runs<T> { Walk { speed: u8 }, Run { speed: T } }
    }
    assert_all_differ!(Moves<u8>, Moves<i8>, Leaps<u8>, Leaps<i8>, Runs<u8>, Runs<i8>);
}

#[test]
fn the_names_of_types_and_their_wrappers_do_not_count() {
    types! {
        struct Twin { first: u8, second: Box<Health> }
        struct Health(NonZeroU8);
        enum Total { Add(Box<Total>, Box<Total>, u8), Zero }
    }
    type Plain = Pair<u8, u8>;
    assert_eq!(fingerprint::<(Plain, Twin)>(), fingerprint::<(Plain, Plain)>());
    assert_eq!(fingerprint::<Total>(), fingerprint::<Sum<u8>>());
    assert_eq!(fingerprint::<BTreeSet<u8>>(), fingerprint::<Vec<u8>>());
    assert_eq!(fingerprint::<HashMap<u8, i8>>(), fingerprint::<BTreeMap<u8, i8>>());
}

#[test]
fn it_does_not_depend_on_the_processor_or_the_build() {
    assert_eq!(fingerprint::<(usize, isize, NonZeroUsize)>(), fingerprint::<(u64, i64, u64)>());
    // A change of this value is a change of the wire format.
    let pinned = [41, 105, 32, 178, 107, 77, 10, 154];
    assert_eq!(fingerprint::<Pair<Sum<usize>, Vec<(Picky, String)>>>(), pinned);
}

#[test]
fn recursive_types_are_traced_to_the_end() {
    types! {
        struct Tree<T> { children: Vec<Tree<T>>, leaf: T }
        struct Chain<T>(Option<Box<Chain<T>>>, T);
        enum Ping<T> { Pong(Box<Pong<T>>, T), End }
        enum Pong<T> { Ping(Ping<T>, Ping<T>) }
        struct Endless(Box<Endless>);
        enum Never {}
    }
    assert_all_differ! {
        Sum<u8>, Sum<i8>, (Sum<u8>, u8), (Sum<u8>, i8), Tree<u8>, Tree<i8>, Chain<u8>, Chain<i8>,
        Ping<u8>, Ping<i8>, Pong<u8>, Pong<i8>, Endless, (Endless, u8), Never, (Never, u8),
    }
}

#[test]
fn which_type_a_recursion_returns_to_counts() {
    types! {
        struct Outer { next: Option<Box<ToOuter>> }
        struct ToOuter { back: Option<Box<Outer>> }
        struct Other { next: Option<Box<ToItself>> }
        struct ToItself { back: Option<Box<ToItself>> }
    }
    assert_all_differ!(Outer, Other);
}

#[test]
fn a_type_with_billions_of_parts_ends_quickly() {
    type Twice<T> = Either<T, T>;
    types! {
        struct Wide<T>([Box<T>; 16]);
        struct Deep<T>(Twice<Twice<T>>);
    }
    type Wider<T> = Wide<Wide<Wide<Wide<T>>>>;
    type Deeper<T> = Deep<Deep<Deep<Deep<T>>>>;
    assert_all_differ!(Wider<Wider<u8>>, Wider<Wider<i8>>, Deeper<Deeper<u8>>, Deeper<Deeper<i8>>);
}

#[test]
fn what_follows_a_type_that_rejects_every_sample_counts() {
    assert_all_differ! {
        Pair<Picky, u8>, Pair<Picky, i8>, Pair<Untagged, u8>, Pair<Untagged, i8>,
        Either<Picky, u8>, Either<Picky, i8>, BTreeMap<Picky, u8>, BTreeMap<Picky, i8>,
        (Option<Picky>, u8), (Option<Picky>, i8), (Vec<Picky>, u8), (Vec<Picky>, i8),
        (Either<Picky, u8>, u8), (Either<Picky, u8>, i8), Pair<(Picky, u8), u8>, Pair<(Picky, u8), i8>,
    }
}

#[test]
fn a_tuple_is_traced_past_types_that_reject_some_samples() {
    type Fussy<T> = (NonZeroU8, Only<0>, Only<100>, Pair<Only<2>, IpAddr>, Duration, T);
    assert_all_differ!(Fussy<u8>, Fussy<i8>);
}

#[test]
fn types_that_postcard_cannot_carry_still_have_a_fingerprint() {
    types! {
        #[serde(tag = "kind")]
        enum Tagged { Heal { amount: u8 } }
        #[serde(tag = "kind", content = "value")]
        enum Adjacent { Heal(u8) }
        struct Flat { #[serde(flatten)] inner: Pair<u8, u8> }
    }
    assert_all_differ!(Tagged, Adjacent, Flat, Pair<Flat, u8>, Pair<Flat, i8>);
}

#[test]
fn a_struct_that_takes_its_fields_only_in_order_and_ignores_errors_is_traced() {
    struct Lenient<T>(Option<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Lenient<T> {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("fields in order")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
            fields.next_element::<u8>()?;
            while !matches!(fields.next_element::<T>(), Ok(None)) {}
            Ok(self)
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_struct("Lenient", &["first", "second"], Self(None))
        }
    }

    assert_eq!(fingerprint::<Lenient<Vec<i8>>>(), fingerprint::<Pair<u8, Vec<i8>>>());
}
