//! jostle in a bevy app: [`net`] is a plugin to copy, and [`game`] is a duel that uses it.

pub mod game;
pub mod net;
