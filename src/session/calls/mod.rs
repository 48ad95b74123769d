//! The game's calls, by topic.

mod combat;
mod contacts;
mod messages;
mod objects;
mod roster;
mod time;
