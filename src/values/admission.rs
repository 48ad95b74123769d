//! The part of a config that says who this peer is, and how it lets others in.

use std::time::Duration;

use super::player::{PlayerKey, Profile};

#[derive(Clone, Debug)]
pub(crate) struct Admission {
    pub(crate) profile: Profile,
    pub(crate) player_key: Option<PlayerKey>,
    pub(crate) screen_joiners: bool,
    pub(crate) seat_hold: Duration,
}

impl Default for Admission {
    fn default() -> Self {
        let seat_hold = Duration::from_secs(120);
        Self { profile: Profile::default(), player_key: None, screen_joiners: false, seat_hold }
    }
}
