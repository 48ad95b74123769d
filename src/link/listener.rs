//! The listening side of the handshake. It keeps nothing for a dialer that it has not accepted.

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};

use super::Link;
use super::greeting::{Answer, Cookie, Greeting, Offer, WIRE_VERSION};
use super::seal::{HandshakeRole, KeyExchange};
use super::seal::{TAG, hello_tag};
use crate::transport::address::Address;
use crate::values::{ConfigDigest, Nanos, Refusal, RoomKey, Token, WeaponId, decode, encode};

/// A cookie is good in the period that it was made in, and in the next.
const COOKIE_PERIOD_MILLIS: u64 = 5_000;

pub(crate) struct Listener {
    pub(crate) config_digest: ConfigDigest,
    pub(crate) key: Option<RoomKey>,
    pub(crate) secret: [u8; 32],
}

/// A hello with the right version, key and config.
pub(crate) struct VerifiedHello {
    pub(crate) offer: Offer,
    exchange: KeyExchange,
}

impl Listener {
    fn mac(&self, from: &Address, dial: Token, period: u64) -> Blake2sMac256 {
        <Blake2sMac256 as KeyInit>::new(&self.secret.into())
            .chain_update(period.to_le_bytes())
            .chain_update(dial.0)
            .chain_update(from.as_bytes())
    }

    pub(crate) fn challenge(&self, from: &Address, dial: Token, now: Nanos) -> Vec<u8> {
        let mac = self.mac(from, dial, now.as_millis() as u64 / COOKIE_PERIOD_MILLIS).finalize();
        let mac = mac.into_bytes();
        Greeting::Challenge { dial, cookie: Cookie(std::array::from_fn(|i| mac[i])) }.to_bytes()
    }

    pub(crate) fn issued(&self, cookie: Cookie, to: &Address, dial: Token, now: Nanos) -> bool {
        let period = now.as_millis() as u64 / COOKIE_PERIOD_MILLIS;
        (period.saturating_sub(1)..=period)
            .any(|period| self.mac(to, dial, period).verify_truncated_left(&cookie.0).is_ok())
    }

    /// Checks a hello. A refusal comes with the first weapon that differs, if that is its reason.
    pub(crate) fn open(
        &self,
        dial: Token,
        cookie: Cookie,
        version: u16,
        mut offer: &[u8],
    ) -> Result<VerifiedHello, (Refusal, Option<WeaponId>)> {
        if version != WIRE_VERSION {
            return Err((Refusal::WireVersion { host: WIRE_VERSION, joiner: version }, None));
        }
        let wrong_key = (Refusal::WrongKey, None);
        if let Some(key) = &self.key {
            let (rest, tag) = offer.split_last_chunk::<TAG>().ok_or(wrong_key)?;
            hello_tag(key, dial, cookie, rest).verify_truncated_left(tag).map_err(|_| wrong_key)?;
            offer = rest;
        }
        let mut exchange =
            KeyExchange::new(HandshakeRole::Listener, self.key.as_ref()).ok_or(wrong_key)?;
        let offer = exchange.read(offer).ok_or(wrong_key)?;
        let offer: Offer = decode(&offer).map_err(|_| (Refusal::Malformed, None))?;
        match self.config_digest.difference(&offer.config_digest) {
            Some(Refusal::Weapons) => {
                Err((Refusal::Weapons, self.config_digest.differing_weapon(&offer.config_digest)))
            }
            Some(refusal) => Err((refusal, None)),
            None => Ok(VerifiedHello { offer, exchange }),
        }
    }
}

impl VerifiedHello {
    /// The new link, and the datagram that tells the dialer.
    pub(crate) fn accept(mut self, dial: Token, answer: &Answer) -> Option<(Link, Vec<u8>)> {
        let sealed = self.exchange.write(&encode(answer))?;
        let seal = self.exchange.finish(u32::from_le_bytes(answer.salt))?;
        let link = Link::new(answer.link, self.offer.link, seal);
        Some((link, Greeting::Accept { dial, answer: &sealed }.to_bytes()))
    }
}

/// The datagram that turns a dialer away.
pub(crate) fn refuse(dial: Token, refusal: Refusal, weapon: Option<WeaponId>) -> Vec<u8> {
    match refusal {
        Refusal::WireVersion { host, .. } => Greeting::OtherVersion { dial, version: host },
        refusal => Greeting::Refuse { dial, refusal, weapon },
    }
    .to_bytes()
}
