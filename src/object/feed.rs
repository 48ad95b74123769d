//! What each peer has been sent, and has acknowledged, of this peer's objects.

use crate::values::{PacketNumber, Tick};

/// What one peer has been sent of one object.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delivery {
    pub(super) acked: Option<Tick>,
    pub(super) last: Option<Tick>,
    /// The first tick of the present run of states that were marked as culled.
    pub(super) culled_since: Option<Tick>,
    number: PacketNumber,
    /// Bit `i` is set if datagram `number - i` held the object.
    carriers: u128,
}

impl Delivery {
    /// Notes that the object goes out in datagram `number`.
    pub(super) fn note_sent(&mut self, number: PacketNumber, tick: Tick) {
        let gap = u32::try_from(number.0 - self.number.0).unwrap_or(u32::MAX);
        self.carriers = self.carriers.checked_shl(gap).unwrap_or(0) | 1;
        (self.number, self.last) = (number, Some(tick));
    }

    /// Notes that datagram `number`, which was sent in `tick`, has arrived.
    pub(super) fn note_acked(&mut self, number: PacketNumber, tick: Tick) {
        let age = self.number.0.checked_sub(number.0).filter(|&age| age < u128::BITS.into());
        if age.is_some_and(|age| self.carriers >> age & 1 == 1) {
            self.acked = self.acked.max(Some(tick));
        }
    }
}

/// The exchange of states with one peer.
#[derive(Debug)]
pub(super) struct StateFeed {
    /// Counts, wrapping, the peer's datagrams of which a state was dropped here.
    pub(super) dropped: u8,
    pub(super) their_dropped: u8,
    /// Where the last datagram ran out of room, as an index into `Objects::own`.
    pub(super) cursor: usize,
}

impl Default for StateFeed {
    /// The counts start apart, since a joiner ignores the states that overtake its welcome.
    fn default() -> Self {
        Self { dropped: 1, their_dropped: 0, cursor: 0 }
    }
}
