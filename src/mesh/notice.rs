//! What the mesh reports to the parts above it.

use std::time::Duration;

use super::application::Screening;
use crate::clock::{ClockReading, Tick};
use crate::identity::Profile;
use crate::link::Delivered;
use crate::transport::address::Address;
use crate::values::{Departure, PacketNumber, PeerId, Refusal, Rejection, Token, WeaponId};

/// Something that the rest of the session must act on.
#[derive(Debug)]
pub(crate) enum Notice {
    /// The link to a member is over, or must be ended.
    Lost(PeerId, Departure),
    /// A member says that this peer is out.
    Expelled(PeerId, Departure),
    /// This peer's own join failed.
    Refused(Rejection),
    /// This peer's own join failed because of its transport, with the transport's error.
    TransportFailed(Refusal, String),
    /// The join failed by the choice of the arbiter's game, with its reason.
    Declined(Option<String>),
    /// The arbiter that this peer has applied to has been passed over.
    SentOn,
    /// This peer turned a joiner away.
    TurnedAway(Address, Refusal, Option<WeaponId>),
    /// A match that this peer should go back to has a member at this address.
    FoundMatch(Address),
    Stalled(PeerId),
    Resumed(PeerId),
}

/// A joiner with a working link, which the arbiter has not answered yet.
#[derive(Debug)]
pub(crate) struct Applicant {
    pub(crate) address: Address,
    pub(crate) token: Token,
    pub(crate) profile: Profile,
    pub(crate) screening: Screening,
    /// The member at the same address, which must have restarted.
    pub(crate) replaces: Option<PeerId>,
    /// Whether every member has been heard from since it applied, so none has just crashed.
    pub(crate) all_present: bool,
}

/// What a member's datagram held for the parts above the mesh.
#[derive(Debug, Default)]
pub(crate) struct ReceivedDatagram {
    pub(crate) number: PacketNumber,
    pub(crate) tick: Tick,
    /// The sender's ticks between two states.
    pub(crate) interval: u8,
    /// Whether no later datagram arrived before it.
    pub(crate) newest: bool,
    /// Whether its arrival time measures the network: it was neither reordered, nor left waiting
    /// in the socket while this process stalled.
    pub(crate) timely: bool,
    /// Datagrams of ours that it is the first to acknowledge, with their ticks.
    pub(crate) delivered: Delivered,
    pub(crate) clock: Option<ClockReading>,
    /// The link's smoothed round trip.
    pub(crate) round_trip: Duration,
    pub(crate) unreliable: Vec<Vec<u8>>,
    pub(crate) states: Vec<u8>,
}
