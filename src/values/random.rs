//! The one random generator: unguessable when the system seeds it, repeatable when a test does.

use rand_chacha::ChaCha12Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::error::Error;

#[derive(Clone, Debug)]
pub(crate) struct Random(ChaCha12Rng);

impl Random {
    pub(crate) fn seeded(seed: u64) -> Self {
        Self(ChaCha12Rng::seed_from_u64(seed))
    }

    pub(crate) fn from_system() -> Result<Self, Error> {
        system_bytes().map(|seed| Self(ChaCha12Rng::from_seed(seed)))
    }

    /// A generator of its own for one part, as unguessable or as repeatable as this one.
    pub(crate) fn fork(&mut self) -> Self {
        Self(ChaCha12Rng::from_seed(self.bytes()))
    }

    pub(crate) fn number(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill_bytes(&mut bytes);
        bytes
    }

    /// Uniform in `0..1`.
    pub(crate) fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }

    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        probability > 0.0 && self.fraction() < probability
    }
}

pub(crate) fn system_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::io("cannot get random bytes", std::io::Error::other(cause.to_string()))
    })?;
    Ok(bytes)
}
