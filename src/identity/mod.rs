//! The secrets by which a match knows its members: the room's key, and each player's.

pub(crate) mod player;
pub(crate) mod room;

pub(crate) use player::{HandshakeHash, Identity, JoinRequest, PlayerId, PlayerKey, Profile};
pub(crate) use room::{Access, Room, RoomKey};
