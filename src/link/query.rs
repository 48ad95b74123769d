//! What a peer that knows no address broadcasts, and what the members of a match answer.

use serde::{Deserialize, Serialize};

use super::hash::{Hash, digest};
use crate::config::Config;
use crate::identity::{CodeSecret, Room, RoomKey};
use crate::values::Token;

/// Stands for a room code in one search. Two searches for one room do not look alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CodeTag(Hash);

impl CodeTag {
    pub(crate) fn asking(code: &CodeSecret, dial: Token) -> Self {
        Self(digest(&(code.name().to_bytes(), dial)))
    }

    /// It takes the key, so a server that knows the room's name cannot answer for a member.
    pub(crate) fn answering(code: &CodeSecret, dial: Token) -> Self {
        Self(digest(&(RoomKey::of_code(code).as_bytes(), dial)))
    }
}

/// Stands for the name of a game or of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct NameTag(Hash);

impl NameTag {
    pub(crate) fn of_game(config: &Config) -> Self {
        Self(digest(&config.game))
    }

    pub(crate) fn of_build(config: &Config) -> Self {
        Self(digest(&config.build))
    }
}

/// Tells one match from another, whichever member answers on whichever interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MatchTag(Hash);

impl MatchTag {
    pub(crate) fn of(room: &Room) -> Self {
        Self(digest(&("listing", room.key.as_bytes())))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Occupancy {
    pub(crate) players: u8,
    pub(crate) free_seats: u8,
}

/// What the arbiter of a public match says of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Advert {
    pub(crate) id: MatchTag,
    pub(crate) build: NameTag,
    pub(crate) occupancy: Occupancy,
    pub(crate) title: String,
}
