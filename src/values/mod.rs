//! Plain values that every other part shares. Nothing here keeps match state.

mod admission;
mod bounded;
pub(crate) mod codec;
pub(crate) mod config;
pub(crate) mod digest;
mod encodable;
pub(crate) mod error;
pub(crate) mod fact;
pub(crate) mod fingerprint;
pub(crate) mod game;
pub(crate) mod geometry;
pub(crate) mod ids;
pub(crate) mod key;
pub(crate) mod limits;
mod nanos;
pub(crate) mod pauses;
mod peer_map;
pub(crate) mod player;
pub(crate) mod random;
pub(crate) mod reasons;
pub(crate) mod settings;
pub(crate) mod time;
pub(crate) mod weapon;
pub(crate) mod wrap;

pub(crate) use {
    codec::*, config::*, error::*, fact::*, game::*, geometry::*, ids::*, key::*, limits::*,
};
pub(crate) use {
    nanos::*, pauses::*, peer_map::*, player::*, random::*, reasons::*, settings::*, time::*,
    weapon::*, wrap::*,
};
