//! How things look. Everything here turns plain values into shapes.

pub mod character;
pub mod costume;
pub mod effects;
pub mod graph;
pub mod help;
pub mod hud;
pub mod overlay;
pub mod palette;
pub mod props;
pub mod scenery;
pub mod stage;
pub mod timeline;
