//! The secrets by which a match knows its members: the room's code and key, and each player's.

pub(crate) mod code;
pub(crate) mod player;
pub(crate) mod room;
pub(crate) mod stretch;

pub(crate) use code::RoomCode;
pub(crate) use player::{HandshakeHash, Identity, JoinRequest, PlayerId, PlayerKey, Profile};
pub(crate) use room::{Access, Room, RoomKey};
pub(crate) use stretch::{CodeSecret, RoomName};
