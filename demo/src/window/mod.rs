//! All that is drawn, and the keyboard. Nothing outside this folder uses ggez.

mod art;
pub mod display;
pub mod game;
mod sketch;
pub mod tile;
pub mod watch;
