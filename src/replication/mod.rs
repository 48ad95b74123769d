//! Keeps every peer's copy of the match in step: what the journal holds, in which order a peer's
//! messages take effect, what a joiner is given, and what a leaver must deliver.

pub(crate) mod facts;
pub(crate) mod holdback;
pub(crate) mod journal;
pub(crate) mod leaving;
pub(crate) mod message;
mod names;
pub(crate) mod profiles;
pub(crate) mod requests;
pub(crate) mod state;
pub(crate) mod survey;
pub(crate) mod welcome;
