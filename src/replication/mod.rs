//! Keeps every peer's copy of the match in step: what the journal holds, in which order a peer's
//! messages take effect, what a joiner is given, and how a peer is added to the parts and removed.

pub(crate) mod holdback;
pub(crate) mod journal;
pub(crate) mod message;
mod names;
pub(crate) mod parts;
pub(crate) mod profiles;
pub(crate) mod requests;
pub(crate) mod state;
pub(crate) mod welcome;
