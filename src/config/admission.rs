//! The part of a config that says who this peer is, and how it lets others in.

use std::time::Duration;

use crate::identity::{PlayerKey, RoomCode};

#[derive(Clone, Debug)]
pub(crate) struct Admission {
    pub(crate) join_data: Vec<u8>,
    pub(crate) spectator: bool,
    pub(crate) public: bool,
    pub(crate) match_name: String,
    pub(crate) room_code: Option<RoomCode>,
    pub(crate) player_key: Option<PlayerKey>,
    pub(crate) screen_joiners: bool,
    pub(crate) seat_hold: Duration,
}

impl Default for Admission {
    fn default() -> Self {
        Self {
            join_data: Vec::new(),
            spectator: false,
            public: false,
            match_name: String::new(),
            room_code: None,
            player_key: None,
            screen_joiners: false,
            seat_hold: Duration::from_secs(120),
        }
    }
}
