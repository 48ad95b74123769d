//! Ledges, a small brawl for up to four. This library is the whole game but for its art, and runs
//! both in the page and in the native bot.

pub mod arena;
pub mod bot;
pub mod client;
pub mod ice;
pub mod notice;
#[cfg(target_family = "wasm")]
mod page;
pub mod rules;
pub mod scene;
pub mod scoreboard;
pub mod view;
