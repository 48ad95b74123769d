//! The crate's behaviour, through its public API.
//!
//! The long sweeps are ignored by default; `docs/testing.md` has their commands.

mod addresses;
mod admission;
mod anticipation;
mod claims;
mod combat;
mod contacts;
mod crowds;
mod culling;
mod departures;
mod diagnostics;
mod effects;
mod flight;
mod floods;
mod joining;
mod keyframes;
mod lifetimes;
mod limits;
mod lines;
mod messages;
mod misuse;
mod names;
mod objects;
mod ordered;
mod ownership;
mod patience;
mod pauses;
mod plot;
mod reactions;
mod restarts;
mod returning;
mod riders;
mod rooms;
mod routers;
mod silence;
mod sleep;
mod sockets;
mod standing;
mod stored;
mod support;
mod sweeps;
mod time;
mod traffic;
mod view;
mod wrapping;
