//! Which of this peer's datagrams the other has acknowledged, so that each is reported once.

use super::replay::ACK_BITS;

#[derive(Debug, Default)]
pub(super) struct AckTracker {
    newest: u64,
    /// Bit `i` stands for datagram `newest - i`. An ack of anything older is ignored, as if lost.
    known: u128,
}

impl AckTracker {
    pub(super) fn newest(&self) -> u64 {
        self.newest
    }

    /// Takes in a header's ack, and gives how far before `ack` each newly acknowledged datagram is.
    pub(super) fn newly_acked(
        &mut self,
        ack: u64,
        missing: u32,
    ) -> impl Iterator<Item = usize> + use<> {
        let shifted = |bits: u128, by: u64| if by < 128 { bits << by } else { 0 };
        self.known = shifted(self.known, ack.saturating_sub(self.newest));
        self.newest = self.newest.max(ack);
        // Bit 0 stands for `ack` itself, which has always arrived.
        let arrived = !(missing << 1) & ((2 << ACK_BITS) - 1);
        let behind = self.newest - ack;
        let fresh = shifted(arrived.into(), behind) & !self.known;
        self.known |= fresh;
        let mut left = (fresh >> behind.min(127)) as u32;
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let back = left.trailing_zeros();
            left &= !(1 << back);
            Some(back as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_datagram_is_reported_once_whatever_order_the_acks_come_in() {
        let mut acked = AckTracker::default();
        let mut news =
            |ack, missing| Vec::from_iter(acked.newly_acked(ack, missing).map(|b| ack - b as u64));
        assert_eq!(news(30, !0b101), [30, 29, 27]);
        assert_eq!(news(31, !0b1111), [31, 28]);
        assert_eq!(news(29, !0b111), [26]);
        assert_eq!(news(31, !0b11111), [0; 0]);
        assert_eq!(news(500, !0), [500]);
        assert_eq!(news(32, 0), [0; 0]);
    }
}
