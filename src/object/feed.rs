//! What each peer has been sent, and has acknowledged, of this peer's objects.

use glam::Vec2;

use super::track::Track;
use crate::values::{PacketNumber, Tick};

/// A keyframe rides in this many datagrams running, and then in one of this many until it is
/// acknowledged. The others only name it.
const REPEATS: u32 = 3;

/// A keyframe, and whether it is marked as culled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Offer {
    pub(super) key: Tick,
    pub(super) culled: bool,
}

/// What one peer has been sent of one object.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delivery {
    /// The newest keyframe that it has acknowledged.
    pub(super) baseline: Option<Tick>,
    /// What it was last sent, and the first datagram that held that, until one is acknowledged.
    pub(super) offer: Option<Offer>,
    unacked_since: Option<PacketNumber>,
    /// How many datagrams have named that keyframe.
    mentions: u32,
    /// The tick of the last datagram that named the object.
    pub(super) last: Tick,
    number: PacketNumber,
    /// Bit `i` is set if datagram `number - i` held a keyframe.
    carriers: u128,
}

impl Delivery {
    pub(super) fn has(&self, offer: Offer) -> bool {
        self.offer == Some(offer) && self.unacked_since.is_none()
    }

    /// Whether the next datagram should hold the keyframe, and not just name it.
    pub(super) fn is_due(&self, offer: Offer) -> bool {
        self.offer != Some(offer)
            || (!self.has(offer)
                && (offer.culled
                    || self.mentions < REPEATS
                    || (self.mentions + 1).is_multiple_of(REPEATS)))
    }

    /// Notes that datagram `number` names a keyframe, and holds it if that was due.
    #[inline]
    pub(super) fn note_sent(&mut self, offer: Offer, number: PacketNumber) {
        let is_held = self.is_due(offer);
        if self.offer != Some(offer) {
            // A culled keyframe need not have been the newest, so its ack would be misread.
            self.carriers =
                if self.offer.is_some_and(|old| old.culled) { 0 } else { self.carriers };
            (self.offer, self.unacked_since, self.mentions) = (Some(offer), Some(number), 0);
        }
        self.mentions = self.mentions.wrapping_add(1);
        let gap = u32::try_from(number.0 - self.number.0).unwrap_or(u32::MAX);
        self.carriers = self.carriers.checked_shl(gap).unwrap_or(0) | u128::from(is_held);
        self.number = number;
    }

    /// Notes that datagram `number`, which was sent in `tick`, has arrived.
    #[inline]
    pub(super) fn note_acked(&mut self, number: PacketNumber, tick: Tick, track: &Track) {
        let Some(since) = self.unacked_since else { return };
        let age = self.number.0.checked_sub(number.0).filter(|&age| age < u128::BITS.into());
        if age.is_none_or(|age| self.carriers >> age & 1 == 0) {
        } else if number >= since {
            (self.baseline, self.unacked_since) = (self.offer.map(|offer| offer.key), None);
        } else {
            self.baseline = self.baseline.max(track.at(tick).map(|key| key.tick));
        }
    }
}

/// The sending of one object. It outlasts a `give` until the handover, so that all see it stop.
#[derive(Debug)]
pub(super) struct Outbound {
    /// In step with `Objects::peers`.
    pub(super) sent: Vec<Delivery>,
    /// The last tick of its latest rest.
    pub(super) rested_until: Option<Tick>,
    /// When it last fired. Receivers need its state of then to check the shot.
    pub(super) fired: Option<Tick>,
    pub(super) priority: f32,
    pub(super) step: Option<StepStart>,
}

/// Where an own object's latest step began.
#[derive(Clone, Copy, Debug)]
pub(super) struct StepStart {
    pub(super) tick: Tick,
    pub(super) position: Vec2,
    /// How many ticks before that the game had last moved it.
    pub(super) gap: i64,
}

impl Outbound {
    pub(super) fn new(peers: usize) -> Self {
        Self {
            sent: vec![Delivery::default(); peers],
            rested_until: None,
            fired: None,
            priority: 1.0,
            step: None,
        }
    }
}

/// The exchange of states with one peer.
#[derive(Debug)]
pub(super) struct StateFeed {
    /// Counts, wrapping, the peer's datagrams of which a state was dropped here.
    pub(super) dropped: u8,
    pub(super) their_dropped: u8,
    /// The tick of the newest datagram that it has acknowledged.
    pub(super) acked: Tick,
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
    pub(super) const COMPLETE: u8 = 1 << 6;
    /// Contact records follow.
    pub(crate) const CONTACTS: u8 = 1 << 5;
    /// The low bits of the sender's count of dropped states.
    pub(super) const DROPPED: u8 = Self::CONTACTS - 1;
}
