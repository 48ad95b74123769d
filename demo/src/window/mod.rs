//! All that is drawn, and the keyboard. Nothing outside this folder uses ggez.

pub mod art;
pub mod display;
pub mod game;
mod sketch;
pub mod theatre;
pub mod tile;
pub mod watch;
