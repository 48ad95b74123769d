//! What the fuzz targets and the generator of their corpora share.

pub mod bodies;
#[path = "../model/mod.rs"]
pub mod model;
