//! What each peer has been sent, and has acknowledged, of this peer's objects.

use super::track::Track;
use crate::clock::Tick;
use crate::values::PacketNumber;

/// A keyframe rides in this many datagrams running, and then in one of this many until it is
/// acknowledged. The others only name it.
const REPEATS: u32 = 3;

/// A keyframe, and whether it is marked as culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub(crate) key: Tick,
    pub(crate) culled: bool,
}

/// What one peer has been sent of one object.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delivery {
    /// The newest keyframe that it has acknowledged.
    pub(crate) baseline: Option<Tick>,
    /// What it was last sent, and the first datagram that held that, until one is acknowledged.
    pub(crate) offer: Option<Offer>,
    unacked_since: Option<PacketNumber>,
    /// How many datagrams have named that keyframe.
    mentions: u32,
    /// The tick of the last datagram that named the object.
    pub(crate) last: Tick,
    number: PacketNumber,
    /// Bit `i` is set if datagram `number - i` held a keyframe.
    carriers: u128,
}

impl Delivery {
    pub(crate) fn has(&self, offer: Offer) -> bool {
        self.offer == Some(offer) && self.unacked_since.is_none()
    }

    /// Whether the next datagram should hold the keyframe, and not just name it.
    pub(crate) fn is_due(&self, offer: Offer) -> bool {
        self.offer != Some(offer)
            || (!self.has(offer)
                && (offer.culled
                    || self.mentions < REPEATS
                    || (self.mentions + 1).is_multiple_of(REPEATS)))
    }

    /// Notes that datagram `number` names a keyframe, and holds it if that was due.
    pub(crate) fn note_sent(&mut self, offer: Offer, number: PacketNumber) {
        let is_held = self.is_due(offer);
        if self.offer != Some(offer) {
            // A culled keyframe need not have been the newest, so its ack would be misread.
            self.carriers =
                if self.offer.is_some_and(|old| old.culled) { 0 } else { self.carriers };
            self.offer = Some(offer);
            self.unacked_since = Some(number);
            self.mentions = 0;
        }
        self.mentions = self.mentions.wrapping_add(1);
        let gap = u32::try_from(number.0 - self.number.0).unwrap_or(u32::MAX);
        self.carriers = self.carriers.checked_shl(gap).unwrap_or(0) | u128::from(is_held);
        self.number = number;
    }

    /// Notes that datagram `number`, which was sent in `tick`, has arrived.
    pub(crate) fn note_acked(&mut self, number: PacketNumber, tick: Tick, track: &Track) {
        let Some(since) = self.unacked_since else { return };
        let age = self.number.0.checked_sub(number.0).filter(|&age| age < u128::BITS.into());
        let held_a_keyframe = age.is_some_and(|age| self.carriers >> age & 1 == 1);
        if !held_a_keyframe {
            return;
        }
        if number >= since {
            self.baseline = self.offer.map(|offer| offer.key);
            self.unacked_since = None;
        } else {
            self.baseline = self.baseline.max(track.at(tick).map(|key| key.tick));
        }
    }
}

/// The sending of one object. It outlasts a `give` until the handover, so that all see it stop.
#[derive(Debug)]
pub(crate) struct Outbound {
    /// In step with `Snapshots::peers`.
    pub(crate) sent: Vec<Delivery>,
    /// The last tick of its latest rest.
    pub(crate) rested_until: Option<Tick>,
    /// When it last fired. Receivers need its state of then to check the shot.
    pub(crate) fired: Option<Tick>,
    pub(crate) priority: f32,
    /// The revision of its history at which it lay at rest and every peer had acknowledged that.
    pub(crate) delivered_revision: Option<u32>,
}

impl Outbound {
    pub(crate) fn new(peers: usize) -> Self {
        Self {
            sent: vec![Delivery::default(); peers],
            rested_until: None,
            fired: None,
            priority: 1.0,
            delivered_revision: None,
        }
    }
}

/// The snapshots' record of one object.
#[derive(Debug)]
pub(crate) struct Replica {
    pub(crate) track: Track,
    /// Set while this peer sends the object.
    pub(crate) outbound: Option<Outbound>,
}

impl Replica {
    /// For an object that another peer sends, or that nobody does.
    pub(crate) fn incoming() -> Self {
        Self { track: Track::new(), outbound: None }
    }
}

/// The exchange of states with one peer.
#[derive(Debug)]
pub(crate) struct StateFeed {
    /// Counts, wrapping, the peer's datagrams of which a state was dropped here.
    pub(crate) dropped: u8,
    pub(crate) their_dropped: u8,
    /// The tick of the newest datagram that it has acknowledged.
    pub(crate) acked: Tick,
}

impl Default for StateFeed {
    /// The counts start apart, since a joiner ignores the states that overtake its welcome.
    fn default() -> Self {
        Self { dropped: 1, their_dropped: 0, acked: Tick::default() }
    }
}

/// The first byte of a datagram's contact records and states. Its top bit is the mesh's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preamble(pub(crate) u8);

impl Preamble {
    /// Every object of the sender's that has no entry is as its newest keyframe predicts.
    pub(crate) const COMPLETE: u8 = 1 << 6;
    /// Contact records follow.
    pub(crate) const CONTACTS: u8 = 1 << 5;
    /// The low bits of the sender's count of dropped states.
    pub(crate) const DROPPED: u8 = Self::CONTACTS - 1;
}
