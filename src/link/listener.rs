//! The listening side of the handshake. It keeps nothing for a dialer that it has not accepted.

use std::time::Duration;

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};

use super::Link;
use super::digest::ConfigDigest;
use super::greeting::{Answer, Cookie, Greeting, Offer, Purpose, WIRE_VERSION};
use super::seal::{HandshakeRole, KeyExchange, TAG, hello_tag};
use crate::codec::{decode, encode};
use crate::identity::{Access, HandshakeHash, Room, RoomKey};
use crate::transport::address::Address;
use crate::values::{Refusal, Rejection, Token};

/// A cookie is good in the period that it was made in, and in the next.
const COOKIE_PERIOD_MILLIS: u64 = 5_000;

pub(crate) struct Listener {
    pub(crate) config_digest: ConfigDigest,
    pub(crate) build: String,
    pub(crate) room: Room,
    pub(crate) secret: [u8; 32],
}

/// Where a hello came from, as far as that decides whether it needs the key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Straight from a loopback address, at which the caller has shown that it receives.
    Loopback,
    /// From another address, or through a member, whatever that says of its caller.
    Elsewhere,
}

/// A hello with the right version, key and config.
pub(crate) struct VerifiedHello {
    pub(crate) offer: Offer,
    exchange: KeyExchange,
}

/// What accepting a hello gives.
pub(crate) struct Accepted {
    pub(crate) link: Link,
    pub(crate) hash: HandshakeHash,
    /// The datagram that tells the dialer.
    pub(crate) reply: Vec<u8>,
}

impl Listener {
    fn mac(&self, from: &Address, dial: Token, period: u64) -> Blake2sMac256 {
        <Blake2sMac256 as KeyInit>::new(&self.secret.into())
            .chain_update(period.to_le_bytes())
            .chain_update(dial.0)
            .chain_update(from.as_bytes())
    }

    pub(crate) fn challenge(&self, from: &Address, dial: Token, now: Duration) -> Vec<u8> {
        let mac = self.mac(from, dial, now.as_millis() as u64 / COOKIE_PERIOD_MILLIS).finalize();
        let mac = mac.into_bytes();
        Greeting::Challenge { dial, cookie: Cookie(std::array::from_fn(|i| mac[i])) }.to_bytes()
    }

    pub(crate) fn issued(&self, cookie: Cookie, to: &Address, dial: Token, now: Duration) -> bool {
        let period = now.as_millis() as u64 / COOKIE_PERIOD_MILLIS;
        (period.saturating_sub(1)..=period)
            .any(|period| self.mac(to, dial, period).verify_truncated_left(&cookie.0).is_ok())
    }

    /// Checks a hello. One that may not join learns nothing about the match's config.
    pub(crate) fn open(
        &self,
        dial: Token,
        cookie: Cookie,
        version: u16,
        offer: &[u8],
        origin: Origin,
    ) -> Result<VerifiedHello, Rejection> {
        if version != WIRE_VERSION {
            return Err(Refusal::WireVersion { host: WIRE_VERSION, joiner: version }.into());
        }
        let (offer, tag) = offer.split_last_chunk::<TAG>().ok_or(Refusal::WrongKey)?;
        let key = [self.room.key.clone(), RoomKey::WELL_KNOWN]
            .into_iter()
            .chain(self.room.code.iter().map(RoomKey::of_code))
            .find(|key| hello_tag(key, dial, cookie, offer).verify_truncated_left(tag).is_ok())
            .ok_or(Refusal::WrongKey)?;
        let mut exchange =
            KeyExchange::new(HandshakeRole::Listener, &key).ok_or(Refusal::WrongKey)?;
        let offer = exchange.read(offer).ok_or(Refusal::WrongKey)?;
        let offer: Offer = decode(&offer).map_err(|_| Refusal::Malformed)?;
        if key == RoomKey::WELL_KNOWN && !self.admits_without_key(offer.purpose, origin) {
            return Err(Refusal::Private.into());
        }
        self.compare(&offer.config_digest)?;
        Ok(VerifiedHello { offer, exchange })
    }

    fn admits_without_key(&self, purpose: Purpose, origin: Origin) -> bool {
        match (self.room.access, purpose) {
            // Every member has the key, from its welcome if not before.
            (_, Purpose::Meet { .. }) | (Access::KeyOnly, _) => false,
            (Access::Public, _) => true,
            (Access::KeyOrLoopback, Purpose::Join) => origin == Origin::Loopback,
            // The arbiter could not check where a forwarded joiner calls from.
            (Access::KeyOrLoopback, Purpose::JoinForwarded) => false,
        }
    }

    fn compare(&self, theirs: &ConfigDigest) -> Result<(), Rejection> {
        match self.config_digest.difference(theirs) {
            None => Ok(()),
            Some(Refusal::Build) => Err(Rejection::other_build(&self.build)),
            Some(Refusal::Weapons) => {
                let mut rejection = Rejection::from(Refusal::Weapons);
                rejection.weapon = self.config_digest.differing_weapon(theirs);
                Err(rejection)
            }
            Some(refusal) => Err(refusal.into()),
        }
    }
}

impl VerifiedHello {
    /// Finishes the key exchange.
    pub(crate) fn accept(mut self, dial: Token, answer: &Answer) -> Option<Accepted> {
        let sealed = self.exchange.write(&encode(answer))?;
        let (seal, hash) = self.exchange.finish()?;
        let link = Link::new(answer.link, self.offer.link, seal);
        let reply = Greeting::Accept { dial, answer: &sealed }.to_bytes();
        Some(Accepted { link, hash, reply })
    }
}

/// The datagram that turns a dialer away.
pub(crate) fn refuse(dial: Token, rejection: Rejection) -> Vec<u8> {
    match rejection.reason {
        Refusal::WireVersion { host, .. } => Greeting::OtherVersion { dial, version: host },
        _ => Greeting::Refuse { dial, rejection },
    }
    .to_bytes()
}
