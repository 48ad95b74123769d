//! postcard, with the one error that the wire can cause.

mod bounded;
mod encodable;

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::values::{Departure, Error, Limit};
use bounded::{Allowance, Unreadable};

/// The levels that the crate's own messages add around a value of the game's, at most.
const WRAPPING: usize = 16;

/// Bytes that no honest peer of this version would have sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed;

impl From<Malformed> for Departure {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

/// A value of one of the game's types, encoded.
pub(crate) type Bytes = serde_bytes::ByteBuf;

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            // Most varints are one byte, which is not worth a call of `memcpy`.
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Appends one of the crate's own types, all of which postcard can encode.
pub(crate) fn put(out: &mut Vec<u8>, value: &impl Serialize) {
    let written = postcard::serialize_with_flavor(value, Append(out));
    debug_assert!(written.is_ok());
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::new();
    put(&mut out, value);
    out
}

/// Replaces `out` with one of the game's values, which may fail to encode or be too large.
pub(crate) fn encode_game(
    out: &mut Vec<u8>,
    value: &impl Serialize,
    limit: Limit,
) -> Result<(), Error> {
    out.clear();
    encodable::check(value).map_err(cannot_carry)?;
    postcard::serialize_with_flavor(value, Append(out)).map_err(cannot_carry)?;
    limit.check(out.len())
}

fn cannot_carry(cause: impl Display) -> Error {
    Error::Encoding { cause: cause.to_string() }
}

/// Decodes one of the game's values straight after encoding it. A type that postcard can write
/// but not read (an untagged enum, a wide `usize`) would get its sender dropped as malformed.
pub(crate) fn read_back<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    decode_within(bytes, Limit::Nesting.max()).map_err(|cause| match cause {
        Unreadable::Limit(limit) => Error::Limit(limit),
        cause => cannot_carry(cause),
    })
}

/// Reads one of the crate's own flat types off the front of `input`.
pub(crate) fn take<'a, T: Deserialize<'a>>(input: &mut &'a [u8]) -> Result<T, Malformed> {
    let (value, rest) = postcard::take_from_bytes(input).map_err(|_| Malformed)?;
    *input = rest;
    Ok(value)
}

/// Reads a value that fills `bytes`.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    decode_within(bytes, Limit::Nesting.max() + WRAPPING).map_err(|_| Malformed)
}

fn decode_within<'a, T: Deserialize<'a>>(bytes: &'a [u8], levels: usize) -> Result<T, Unreadable> {
    let allowance = Allowance::new(levels, bytes.len() + Limit::Elements.max());
    let mut input = postcard::Deserializer::from_bytes(bytes);
    let value = T::deserialize(allowance.bound(&mut input)).map_err(|_| allowance.cause())?;
    if input.finalize().is_ok_and(<[u8]>::is_empty) {
        Ok(value)
    } else {
        Err(Unreadable::Mismatched)
    }
}
