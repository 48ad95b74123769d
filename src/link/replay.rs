//! Which of a peer's datagrams have arrived: the replay window, and the source of acks.

/// How many datagrams before the newest an ack covers. It fills four bytes of a varint.
pub(super) const ACK_BITS: usize = 28;
/// Once loss has been counted over this many datagrams, the counts fade by `LOSS_FADE`.
const LOSS_SPAN: f32 = 400.0;
const LOSS_FADE: f32 = 0.75;

#[derive(Debug)]
pub(super) struct ReplayWindow {
    newest: u64,
    /// Bit `i` stands for datagram `newest - i`. Anything older than the last bit is refused.
    seen: u128,
    expected: f32,
    arrived: f32,
}

impl Default for ReplayWindow {
    fn default() -> Self {
        Self { newest: 0, seen: u128::MAX, expected: 0.0, arrived: 0.0 }
    }
}

impl ReplayWindow {
    pub(super) fn newest(&self) -> u64 {
        self.newest
    }

    pub(super) fn is_new(&self, number: u64) -> bool {
        match self.newest.checked_sub(number) {
            None => true,
            Some(age) => age < u128::BITS.into() && self.seen >> age & 1 == 0,
        }
    }

    /// Notes a number for which `is_new` holds, and says whether it is now the newest.
    pub(super) fn insert(&mut self, number: u64) -> bool {
        let ahead = number.saturating_sub(self.newest);
        self.seen = self.seen.checked_shl(ahead as u32).unwrap_or(0);
        self.newest += ahead;
        self.seen |= 1 << (self.newest - number);
        self.expected += ahead as f32;
        self.arrived += 1.0;
        if self.expected > LOSS_SPAN {
            self.expected *= LOSS_FADE;
            self.arrived *= LOSS_FADE;
        }
        ahead > 0
    }

    pub(super) fn missing(&self) -> u32 {
        !(self.seen >> 1) as u32 & ((1 << ACK_BITS) - 1)
    }

    pub(super) fn loss(&self) -> f32 {
        ((self.expected - self.arrived) / self.expected.max(1.0)).max(0.0)
    }
}
