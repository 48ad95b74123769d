//! Plain values that every other part shares: names, boxes, limits and errors.

pub(crate) mod error;
pub(crate) mod geometry;
pub(crate) mod ids;
pub(crate) mod limits;
mod peer_map;
mod random;
pub(crate) mod reasons;
pub(crate) mod replay_fault;
mod wrap;

pub(crate) use error::{Error, require};
pub(crate) use geometry::{Fixed, Rect, Side, Step, Up, vector};
pub(crate) use ids::{
    Layers, ObjectId, PacketNumber, Part, PeerId, PoseId, Prize, ShotId, Team, Token, WeaponId,
};
pub(crate) use limits::{Limit, MAX_DATAGRAM, UDP_OVERHEAD};
pub(crate) use peer_map::PeerMap;
pub(crate) use random::{Random, system_bytes};
pub(crate) use reasons::{Departure, DropCause, GameType, Refusal, Rejection, plain_text};
pub(crate) use replay_fault::ReplayFault;
pub(crate) use wrap::{Span, Wrap};
