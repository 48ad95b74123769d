//! This peer's copy of the match state, which only facts and the arbiter's saves change.

use crate::codec::{Malformed, decode, encode_game, read_back};
use crate::game::{Fact, Game};
use crate::values::{Error, Limit, Refusal};

/// How many bytes of match state one frame may encode to try broadcasts on it. A game makes the
/// same mistake with every message of a kind, so the trials need not catch each one.
const TRIAL_BUDGET: usize = 64 * 1024;

pub(crate) struct MatchState<G: Game> {
    value: G::Match,
    /// What is left of this frame's `TRIAL_BUDGET`.
    trial_budget: usize,
    /// Counts the facts and the loads.
    revision: u64,
}

impl<G: Game> MatchState<G> {
    pub(crate) fn new() -> Self {
        Self { value: G::Match::default(), trial_budget: TRIAL_BUDGET, revision: 0 }
    }

    pub(crate) fn get(&self) -> &G::Match {
        &self.value
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn apply(&mut self, fact: Fact<G::Message>) {
        self.revision += 1;
        G::apply(&mut self.value, fact);
    }

    /// Replaces the state with the one in a welcome or a save.
    pub(crate) fn load(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        self.value = decode(bytes)?;
        self.revision += 1;
        Ok(())
    }

    /// Encodes a state for other peers, and checks that they will be able to read it.
    pub(crate) fn encode(value: &G::Match) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        encode_game(&mut bytes, value, Limit::MatchSize)?;
        read_back::<G::Match>(&bytes)?;
        Ok(bytes)
    }

    /// Fails with what a joiner is told if the state cannot be sent to it.
    pub(crate) fn check_fits_welcome(&self) -> Result<(), Refusal> {
        match Self::encode(&self.value) {
            Ok(_) => Ok(()),
            Err(Error::Limit(limit)) => Err(Refusal::OverLimit(limit)),
            Err(_) => Err(Refusal::MatchState),
        }
    }

    /// The state as a joiner gets it. It was checked when the joiner was admitted. The fact of that
    /// join may have taken it a little past the limit since, for which a welcome has room.
    pub(crate) fn for_welcome(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let _ = encode_game(&mut bytes, &self.value, Limit::MatchSize);
        bytes
    }

    pub(crate) fn begin_frame(&mut self) {
        self.trial_budget = TRIAL_BUDGET;
    }

    /// Tries a fact on a copy of the state, and says whether that was seen to change it.
    pub(crate) fn would_change(&mut self, fact: impl FnOnce() -> Fact<G::Message>) -> bool {
        if size_of::<G::Match>() == 0 || self.trial_budget == 0 {
            return false;
        }
        // Both encodings are of the copy, since two equal hash maps may iterate differently.
        let mut copy = self.value.clone();
        let mut before = Vec::new();
        let mut after = Vec::new();
        let is_readable = encode_game(&mut before, &copy, Limit::MatchSize).is_ok();
        G::apply(&mut copy, fact());
        let stays_readable = encode_game(&mut after, &copy, Limit::MatchSize).is_ok();
        self.trial_budget = self.trial_budget.saturating_sub(before.len() + after.len());
        is_readable && stays_readable && before != after
    }
}
