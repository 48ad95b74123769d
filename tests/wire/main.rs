//! Bad input does no harm: faulty members, strangers, eavesdroppers and damaged invites.
//!
//! All traffic stays in memory, on `jostle::sim`.

#[path = "fuzz/bodies/mod.rs"]
mod bodies;
mod caller;
mod checks;
mod encryption;
mod forge;
mod handshake;
mod invites;
mod junk;
mod members;
mod model;
mod proofs;
mod properties;
mod shots;
