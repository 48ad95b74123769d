//! What a type asks its deserializer for.

use std::fmt::Display;

use serde::{Serialize, de};

pub(super) type Names = &'static [&'static str];

/// serde's tuples have at most this many elements. A longer one is an array, whose elements are alike.
const LONGEST_TUPLE: u32 = 16;

/// The outermost level of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Shape {
    /// A type with no parts, by serde's name for it. serde asks for a `usize` as a `u64`.
    Primitive(&'static str),
    Newtype,
    Option,
    List,
    Map,
    Tuple {
        length: u32,
    },
    Struct {
        fields: Names,
    },
    Enum {
        variants: Names,
    },
}

impl Shape {
    pub(super) fn tuple(length: usize) -> Self {
        Self::Tuple { length: u32::try_from(length).unwrap_or(u32::MAX) }
    }

    /// How many of its parts can differ from each other.
    pub(super) fn parts(self) -> usize {
        match self {
            Self::Primitive(_) => 0,
            Self::Newtype | Self::Option | Self::List => 1,
            Self::Map => 2,
            Self::Tuple { length } if length > LONGEST_TUPLE => 1,
            Self::Tuple { length } => length as usize,
            Self::Struct { fields } => fields.len(),
            Self::Enum { variants } => variants.len(),
        }
    }
}

/// Ends a deserialization, either because a type has objected or because all has been seen.
#[derive(Debug, thiserror::Error)]
#[error("the type is only being traced")]
pub(super) struct Stop;

impl de::Error for Stop {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}
