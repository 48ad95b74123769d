//! The crate's behaviour, through its public API.
//!
//! The long sweeps are ignored by default; `docs/testing.md` has their commands.

mod clock;
mod combat;
mod contact;
mod links;
mod objects;
mod picture;
mod replay;
mod roster;
mod session;
mod support;
mod sweeps;
