//! The choices of a config about joining and coming back.

use std::time::Duration;

use super::Config;
use super::admission::Admission;
use crate::identity::{Access, CodeSecret, Identity, PlayerKey, Profile, Room, RoomCode, RoomKey};
use crate::values::{Error, Random, require};

/// # Joining and coming back
impl Config {
    /// Whether anyone who has a member's address may join, with no code or invite, and the match is in
    /// the LAN's [`MatchList`](crate::MatchList). The host's value counts, and a host
    /// cannot also have a [`key`](Self::key). Default off. Links are encrypted either way.
    pub fn public(mut self, on: bool) -> Self {
        self.admission.public = on;
        self
    }

    /// What a [`MatchList`](crate::MatchList) calls this host's public match, in up to 64 bytes.
    /// Default empty.
    pub fn match_name(mut self, name: impl Into<String>) -> Self {
        self.admission.match_name = name.into();
        self
    }

    /// The code that a host opens its match under, such as that of a match that has just ended, so that
    /// the friends' link works again. By default each host makes a new one. A joiner ignores it.
    pub fn room_code(mut self, code: impl Into<Option<RoomCode>>) -> Self {
        self.admission.room_code = code.into();
        self
    }

    /// Up to 256 bytes that this peer brings to the match, such as a name, a character or a ticket.
    /// Every member can read them with [`Session::join_data`](crate::Session::join_data). Default none.
    pub fn join_data(mut self, data: impl Into<Vec<u8>>) -> Self {
        self.admission.join_data = data.into();
        self
    }

    /// The secret by which the match knows this player again, from any address. If it crashes or is
    /// cut off, its seat is held for it, even in a full or closed match. By default each session
    /// makes a key of its own, which [`Session::player_key`](crate::Session::player_key) gives back.
    ///
    /// A joiner with a member's key takes that member's place, which ends with
    /// [`Departure::Restarted`](crate::Departure::Restarted). One with the arbiter's key is refused.
    pub fn player_key(mut self, key: impl Into<Option<PlayerKey>>) -> Self {
        self.admission.player_key = key.into();
        self
    }

    /// Whether this peer only watches. It then takes no player's seat, and the start does not wait
    /// for it. Default off.
    pub fn spectator(mut self, on: bool) -> Self {
        self.admission.spectator = on;
        self
    }

    /// Whether the game decides on each joiner, by answering
    /// [`Event::JoinRequested`](crate::Event::JoinRequested). The arbiter's value counts, so set it
    /// on every peer. Default off.
    pub fn screen_joiners(mut self, on: bool) -> Self {
        self.admission.screen_joiners = on;
        self
    }

    /// How long a seat is held for a player that has timed out, at most an hour. Pauses
    /// do not count. The arbiter's value counts. Default 2 minutes, enough to restart a game.
    pub fn seat_hold(mut self, time: Duration) -> Self {
        self.admission.seat_hold = time;
        self
    }

    /// The player that one session is. Several may be made from clones of one config.
    pub(crate) fn identity(&self, random: &mut Random) -> Identity {
        let stored = self.admission.player_key.clone();
        let key_is_stored = stored.is_some();
        let key = stored.unwrap_or_else(|| PlayerKey::from_bytes(random.bytes()));
        let profile = Profile {
            data: self.admission.join_data.clone().into(),
            player: key.id(),
            spectator: self.admission.spectator,
            key_is_stored,
        };
        Identity { key, profile }
    }

    /// The room that a host opens.
    pub(crate) fn room(&self, random: &mut Random) -> Result<Room, Error> {
        let Admission { public, match_name, room_code, .. } = &self.admission;
        let has_both = *public && self.key.is_some();
        require(!has_both, "a public match cannot have a key; drop one of the two")?;
        let access = match self.key {
            Some(_) => Access::KeyOnly,
            None if *public => Access::Public,
            None => Access::KeyOrLoopback,
        };
        let key = self.key.clone().unwrap_or_else(|| RoomKey::from_bytes(random.bytes()));
        let code = room_code.clone().unwrap_or_else(|| RoomCode::drawn(&mut random.fork()));
        let code = Some(CodeSecret::new(&code, &self.game));
        Ok(Room { key, access, code, title: match_name.clone() })
    }
}
