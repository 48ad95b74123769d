//! The calling side of the handshake.

use std::time::Duration;

use blake2::digest::Mac;

use super::Link;
use super::greeting::{Answer, Cookie, Greeting, LinkId, MAGIC, Offer, WIRE_VERSION};
use super::seal::{HandshakeRole, KeyExchange, TAG, hello_tag};
use crate::codec::{decode, encode};
use crate::identity::{HandshakeHash, RoomKey};
use crate::transport::address::Address;
use crate::values::{Refusal, Rejection, Token};

/// Greetings are small, so they are repeated sooner than most round trips end.
const RETRY: Duration = Duration::from_millis(100);
/// A cookie that has led nowhere for this long may have expired, so the dialer knocks again.
const COOKIE_PATIENCE: Duration = Duration::from_secs(3);

/// The cookie from the listener's challenge.
#[derive(Clone, Copy)]
struct HeldCookie {
    cookie: Cookie,
    since: Duration,
}

pub(crate) struct Dialer {
    pub(crate) name: Token,
    pub(crate) link: LinkId,
    exchange: Option<KeyExchange>,
    offer: Vec<u8>,
    key: RoomKey,
    cookie: Option<HeldCookie>,
    next_try: Duration,
}

pub(crate) enum DialOutcome {
    Linked(Box<Link>, Answer, HandshakeHash),
    Refused(Rejection),
    ToldToWait,
    Redirected(Address),
}

impl Dialer {
    /// Fails only if the system has no randomness to give.
    pub(crate) fn new(name: Token, offer: &Offer, key: &RoomKey) -> Option<Self> {
        let mut exchange = KeyExchange::new(HandshakeRole::Dialer, key)?;
        Some(Self {
            name,
            link: offer.link,
            offer: exchange.write(&encode(offer))?,
            exchange: Some(exchange),
            key: key.clone(),
            cookie: None,
            next_try: Duration::ZERO,
        })
    }

    /// The next datagram for the direct path, if it is time for one.
    pub(crate) fn poll(&mut self, now: Duration) -> Option<Vec<u8>> {
        if now < self.next_try {
            return None;
        }
        self.next_try = now + RETRY;
        self.cookie.take_if(|held| now > held.since + COOKIE_PATIENCE);
        Some(match self.cookie {
            Some(held) => self.hello(held.cookie),
            None => Greeting::Knock { magic: MAGIC, dial: self.name }.to_bytes(),
        })
    }

    /// A hello. One that a member forwards needs no real cookie.
    pub(crate) fn hello(&self, cookie: Cookie) -> Vec<u8> {
        let tag = hello_tag(&self.key, self.name, cookie, &self.offer).finalize().into_bytes();
        let offer = [&self.offer, &tag[..TAG]].concat();
        Greeting::Hello { dial: self.name, cookie, version: WIRE_VERSION, offer: &offer }.to_bytes()
    }

    /// Whether the listener has answered a knock.
    pub(crate) fn was_answered(&self) -> bool {
        self.cookie.is_some()
    }

    pub(crate) fn hear(&mut self, greeting: Greeting<'_>, now: Duration) -> Option<DialOutcome> {
        match greeting {
            Greeting::Challenge { cookie, .. } if self.cookie.is_none() => {
                self.cookie = Some(HeldCookie { cookie, since: now });
                self.next_try = now;
                None
            }
            Greeting::Accept { answer, .. } => {
                let answer: Answer = decode(&self.exchange.as_mut()?.read(answer)?).ok()?;
                let (seal, hash) = self.exchange.take()?.finish()?;
                let link = Link::new(self.link, answer.link, seal);
                Some(DialOutcome::Linked(Box::new(link), answer, hash))
            }
            Greeting::OtherVersion { version, .. } => {
                let refusal = Refusal::WireVersion { host: version, joiner: WIRE_VERSION };
                Some(DialOutcome::Refused(refusal.into()))
            }
            Greeting::Refuse { rejection, .. } => Some(DialOutcome::Refused(rejection)),
            Greeting::Wait { .. } => Some(DialOutcome::ToldToWait),
            Greeting::Redirect { arbiter, .. } => {
                self.cookie = None;
                Some(DialOutcome::Redirected(arbiter))
            }
            _ => None,
        }
    }
}
