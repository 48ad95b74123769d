//! The choices of a config about joining and coming back.

use std::time::Duration;

use super::Config;
use crate::values::player::PlayerKey;

/// # Joining and coming back
impl Config {
    /// Up to 256 bytes that this peer brings to the match, such as a name, a character or a ticket.
    /// Every member can read them with [`Session::join_data`](crate::Session::join_data). Default none.
    pub fn join_data(mut self, data: impl Into<Vec<u8>>) -> Self {
        self.admission.profile.data = data.into().into();
        self
    }

    /// The secret by which the match knows this player again, from any address. If it crashes or is
    /// cut off, its seat is held for it, even in a full or closed match. Default none.
    ///
    /// A joiner with a member's key takes that member's place, which ends with
    /// [`Departure::Restarted`](crate::Departure::Restarted). One with the arbiter's key is refused.
    pub fn player_key(mut self, key: impl Into<Option<PlayerKey>>) -> Self {
        self.admission.player_key = key.into();
        self.admission.profile.player = self.admission.player_key.as_ref().map(PlayerKey::id);
        self
    }

    /// Whether this peer only watches. It then takes no player's seat, and the start does not wait
    /// for it. Default off.
    pub fn spectator(mut self, on: bool) -> Self {
        self.admission.profile.spectator = on;
        self
    }

    /// Whether the game decides on each joiner, by answering
    /// [`Event::JoinRequested`](crate::Event::JoinRequested). The arbiter's value counts, so set it
    /// on every peer. Default off.
    pub fn screen_joiners(mut self, on: bool) -> Self {
        self.admission.screen_joiners = on;
        self
    }

    /// How long a seat is held for a player with a key that has timed out, at most an hour. Pauses
    /// do not count. The arbiter's value counts. Default 2 minutes, enough to restart a game.
    pub fn seat_hold(mut self, time: Duration) -> Self {
        self.admission.seat_hold = time;
        self
    }
}
