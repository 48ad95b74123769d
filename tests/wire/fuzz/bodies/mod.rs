//! What the fuzz targets do with an input. The property tests of `tests/wire` run the same code.

pub mod invite;
pub mod replay;
pub mod samples;
pub mod session;
