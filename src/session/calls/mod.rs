//! The game's calls, by topic.

mod admission;
mod combat;
mod contacts;
mod invites;
mod messages;
mod objects;
mod picture;
mod recording;
mod roster;
mod time;
