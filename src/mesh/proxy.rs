//! The joiners that cannot reach the arbiter, and for which this member forwards until they are in.

use std::time::Duration;

use crate::transport::address::Address;
use crate::values::{Limit, PeerId, Token};

struct Joiner {
    address: Address,
    dial: Token,
    arbiter: PeerId,
    /// When a datagram last went either way.
    active: Duration,
}

#[derive(Default)]
pub(super) struct Proxy(Vec<Joiner>);

impl Proxy {
    /// Starts to forward for a caller whose hello was in order, and says whether there is room.
    pub(super) fn add(
        &mut self,
        address: &Address,
        dial: Token,
        arbiter: PeerId,
        now: Duration,
    ) -> bool {
        self.0.retain(|joiner| joiner.address != *address);
        let fits = self.0.len() < Limit::Handshakes.max();
        if fits {
            self.0.push(Joiner { address: address.clone(), dial, arbiter, active: now });
        }
        fits
    }

    /// The arbiter that the joiner at this address is forwarded to, and the dial that names it there.
    pub(super) fn dial_of(&mut self, from: &Address, now: Duration) -> Option<(PeerId, Token)> {
        let joiner = self.0.iter_mut().find(|joiner| joiner.address == *from)?;
        joiner.active = now;
        Some((joiner.arbiter, joiner.dial))
    }

    pub(super) fn address_of(
        &mut self,
        arbiter: PeerId,
        dial: Token,
        now: Duration,
    ) -> Option<&Address> {
        let joiner =
            self.0.iter_mut().find(|joiner| joiner.arbiter == arbiter && joiner.dial == dial)?;
        joiner.active = now;
        Some(&joiner.address)
    }

    pub(super) fn forget_idle(&mut self, since: Duration) {
        self.0.retain(|joiner| joiner.active >= since);
    }
}
