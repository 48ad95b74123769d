//! Opens a link in its middle, as only someone with the secrets of its ends can.
//!
//! The splice answers the caller as the listener would, and calls the listener in its place. So there
//! are two handshakes, and a joiner's proof has to be made again for the second.

use jostle::PlayerKey;

use super::format::{Answer, Greeting, HELLO_SIZE, Packet, Section, encode, take};
use super::noise::{Cipher, Handshake, Key, hello, proof};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Caller,
    Listener,
}

struct Pair<T> {
    with_caller: T,
    with_listener: T,
}

pub struct Splice {
    key: Key,
    dial: [u8; 8],
    caller: PlayerKey,
    /// The two messages in their new form, which a repeated greeting must have too.
    message: Vec<u8>,
    accept: Vec<u8>,
    challenge: Option<Key>,
    handshakes: Option<Pair<Handshake>>,
    ciphers: Option<Pair<Cipher>>,
}

impl Splice {
    /// There is none if the hello's offer was made with another key.
    pub fn new(key: Key, dial: [u8; 8], offer: &[u8], caller: PlayerKey) -> Option<Self> {
        let (with_caller, offer) = Handshake::listen(&key, offer)?;
        let (with_listener, message) = Handshake::call(&key, &offer);
        Some(Self {
            key,
            dial,
            caller,
            message,
            accept: Vec::new(),
            challenge: None,
            handshakes: Some(Pair { with_caller, with_listener }),
            ciphers: None,
        })
    }

    /// What the listener gets in place of the caller's hello.
    pub fn hello(&self, cookie: [u8; 16]) -> Vec<u8> {
        let mut bytes = encode(&hello(&self.key, self.dial, cookie, &self.message));
        bytes.resize(bytes.len().max(HELLO_SIZE), 0);
        bytes
    }

    /// What the caller gets in place of the listener's acceptance.
    pub fn accept(&mut self, sealed: &[u8]) -> Option<Vec<u8>> {
        if let Some(Pair { mut with_caller, mut with_listener }) = self.handshakes.take() {
            let plain = with_listener.read(sealed)?;
            self.challenge = take::<Answer>(&mut &*plain)?.challenge;
            let answer = with_caller.write(&plain);
            self.accept = encode(&Greeting::Accept { dial: self.dial, answer });
            self.ciphers = Some(Pair {
                with_caller: with_caller.finish(),
                with_listener: with_listener.finish(),
            });
        }
        Some(self.accept.clone())
    }

    /// A datagram in the clear, if it is one of this link's.
    pub fn open(&self, sender: End, datagram: &[u8]) -> Option<Vec<u8>> {
        let Pair { with_caller, with_listener } = self.ciphers.as_ref()?;
        if sender == End::Listener {
            return with_listener.open(datagram);
        }
        let plain = with_caller.open(datagram)?;
        let Some(mut packet) = Packet::parse(&plain) else { return Some(plain) };
        for section in &mut packet.sections {
            if let Section::Application { profile, proof: old } = section {
                *old = proof(&self.caller, self.challenge?, with_listener.hash, profile);
            }
        }
        Some(packet.unsealed())
    }

    /// Seals a datagram for the end that did not send it.
    pub fn seal(&self, sender: End, plain: &[u8]) -> Option<Vec<u8>> {
        let ciphers = self.ciphers.as_ref()?;
        Some(match sender {
            End::Caller => ciphers.with_listener.seal(plain),
            End::Listener => ciphers.with_caller.seal(plain),
        })
    }
}
