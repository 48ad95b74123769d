//! A short hash of a value, by which two peers find out whether theirs are the same.

use blake2::{Blake2s256, Digest};
use serde::Serialize;

use crate::codec::encode;

pub(crate) type Hash = [u8; 8];

pub(crate) fn digest(value: &impl Serialize) -> Hash {
    let full = Blake2s256::digest(encode(value));
    std::array::from_fn(|i| full[i])
}
