//! Peer-to-peer netcode for 2D platformers and brawlers.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod transport;
mod values;

pub use transport::Transport;
pub use transport::address::Address;
pub use transport::fake_lag::{FakeLag, LagControl};
pub use transport::invite::Invite;
#[cfg(feature = "iroh")]
pub use transport::iroh::{Iroh, IrohPath, options::IrohOptions};
pub use transport::lag::Lag;
pub use transport::udp::Udp;
pub use values::config::Config;
pub use values::error::Error;
pub use values::game::{Data, Game};
pub use values::geometry::{Rect, Side};
pub use values::ids::{Layers, ObjectId, Part, PeerId, PoseId, Prize, ShotId, Team, WeaponId};
pub use values::key::RoomKey;
pub use values::limits::{Limit, MAX_DATAGRAM};
pub use values::reasons::{Departure, Refusal};
pub use values::settings::{Rule, View};
pub use values::time::{MatchTime, Tick};
pub use values::weapon::{BlastResponse, Judge, Weapon};
