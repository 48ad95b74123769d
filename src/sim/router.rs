//! A home router, with the ways of mapping and filtering that RFC 4787 describes.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::transport::address::Address;

/// How a home router translates addresses; see [`Sim::add_router`](super::Sim::add_router).
///
/// A machine behind it can be reached from outside only at a mapping that its own datagrams have
/// made. By default a mapping lasts for two minutes after the last of them, and hairpinning works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Router {
    mapping_per_destination: bool,
    hairpinning: bool,
    mapping_timeout: Duration,
}

impl Router {
    /// A machine has one public address, at which only those that it has sent to can reach it.
    /// Most home routers are like this.
    pub const fn cone() -> Self {
        // RFC 4787 asks for no less than two minutes.
        let mapping_timeout = Duration::from_secs(120);
        Self { mapping_per_destination: false, hairpinning: true, mapping_timeout }
    }

    /// A machine has another public address for each destination, which only that one can use.
    pub const fn symmetric() -> Self {
        Self { mapping_per_destination: true, ..Self::cone() }
    }

    /// Whether machines behind the router can reach each other at their public addresses.
    pub const fn hairpinning(self, on: bool) -> Self {
        Self { hairpinning: on, ..self }
    }

    /// How long a mapping lasts after the last datagram that went out through it.
    pub const fn mapping_timeout(self, timeout: Duration) -> Self {
        Self { mapping_timeout: timeout, ..self }
    }
}

/// A router that has been added to a simulation, with the machines behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lan(pub(super) usize);

struct Mapping {
    inner: Address,
    public: Address,
    destinations: BTreeSet<Address>,
    expires: Duration,
}

/// A router's table of mappings.
pub(super) struct Nat {
    router: Router,
    mappings: Vec<Mapping>,
}

impl Nat {
    pub(super) fn new(router: Router) -> Self {
        Self { router, mappings: Vec::new() }
    }

    pub(super) fn hairpins(&self) -> bool {
        self.router.hairpinning
    }

    /// The public address under which a datagram leaves. A new mapping gets `fresh`.
    pub(super) fn outbound(
        &mut self,
        from: &Address,
        to: &Address,
        now: Duration,
        fresh: Address,
    ) -> Address {
        self.mappings.retain(|mapping| now < mapping.expires);
        let shared = !self.router.mapping_per_destination;
        let fits = |m: &Mapping| m.inner == *from && (shared || m.destinations.contains(to));
        let index = self.mappings.iter().position(fits).unwrap_or_else(|| {
            let inner = from.clone();
            let destinations = BTreeSet::new();
            self.mappings.push(Mapping { inner, public: fresh, destinations, expires: now });
            self.mappings.len() - 1
        });
        let mapping = &mut self.mappings[index];
        mapping.destinations.insert(to.clone());
        mapping.expires = now.saturating_add(self.router.mapping_timeout);
        mapping.public.clone()
    }

    /// The machine that a datagram for a public address is passed to, if any.
    pub(super) fn inbound(&self, from: &Address, to: &Address, now: Duration) -> Option<&Address> {
        let mapping = self.mappings.iter().find(|m| m.public == *to && now < m.expires)?;
        mapping.destinations.contains(from).then_some(&mapping.inner)
    }
}
