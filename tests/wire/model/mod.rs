//! A match with a tap on its network, and a member that can be made to break the protocol.
//!
//! It uses the public API and the wire format alone. The fuzz targets share it.

pub mod brawl;
pub mod format;
pub mod member;
pub mod noise;
pub mod party;
pub mod splice;
