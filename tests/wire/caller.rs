//! A caller that speaks the handshake by hand.

use jostle::sim::Socket;
use jostle::{Address, MAX_DATAGRAM, Transport};

use crate::model::format::{
    Answer, Greeting, HELLO_SIZE, KNOCK_SIZE, Packet, Section, encode, take,
};
use crate::model::noise::{self, Cipher, Handshake, Key};
use crate::model::party::Party;

/// Frames in which any answer arrives.
pub const ANSWER_TIME: u32 = 6;
/// The last byte of an offer.
pub const JOIN: u8 = 0;
pub const JOIN_FORWARDED: u8 = 2;

pub fn unread(socket: &mut Socket) -> Vec<(Address, Vec<u8>)> {
    let mut buffer = [0; MAX_DATAGRAM];
    let next = || {
        let (from, length) = socket.receive(&mut buffer).unwrap()?;
        Some((from, buffer[..length].to_vec()))
    };
    std::iter::from_fn(next).collect()
}

/// The greeting, padded or cut to `size`.
pub fn sized(greeting: &Greeting, size: usize) -> Vec<u8> {
    let mut bytes = encode(greeting);
    bytes.resize(size, 0);
    bytes
}

pub struct Caller {
    pub socket: Socket,
    pub to: Address,
    pub dial: [u8; 8],
    /// At first the key of the host's invite.
    pub key: Key,
    pub purpose: u8,
    handshake: Option<Handshake>,
}

impl Caller {
    pub fn new(party: &Party, calls: usize, name: u8) -> Self {
        Self {
            socket: party.sim.network().socket(),
            to: party.address(calls),
            dial: [name; 8],
            key: party.key,
            purpose: JOIN,
            handshake: None,
        }
    }

    /// Sends a datagram, and fails if the answers to it have more bytes.
    pub fn ask(&mut self, party: &mut Party, datagram: &[u8]) -> Option<Greeting> {
        self.socket.send(&self.to, datagram).unwrap();
        party.play(ANSWER_TIME);
        let answers = unread(&mut self.socket);
        let size: usize = answers.iter().map(|(_, bytes)| bytes.len()).sum();
        assert!(size <= datagram.len(), "{size} bytes answer {datagram:?}");
        Greeting::parse(&answers.first()?.1)
    }

    pub fn knock(&self) -> Greeting {
        Greeting::Knock { magic: *b"jostle", dial: self.dial }
    }

    pub fn cookie(&mut self, party: &mut Party) -> [u8; 16] {
        let answer = self.ask(party, &sized(&self.knock(), KNOCK_SIZE));
        let Some(Greeting::Challenge { cookie, .. }) = answer else { panic!("got {answer:?}") };
        cookie
    }

    /// Gets a cookie, and makes a hello like a genuine guest's from it.
    pub fn hello(&mut self, party: &mut Party) -> Greeting {
        let cookie = self.cookie(party);
        let (_, mut offer) = Handshake::listen(&party.key, &genuine_hello(party).1).unwrap();
        // An offer to join ends in the caller's token, a link id and one byte for its purpose.
        let token = offer.len() - 11;
        offer[token..][..8].copy_from_slice(&self.dial);
        offer[token + 10] = self.purpose;
        let (handshake, message) = Handshake::call(&self.key, &offer);
        self.handshake = Some(handshake);
        noise::hello(&self.key, self.dial, cookie, &message)
    }

    /// The answer to a hello.
    pub fn greet(&mut self, party: &mut Party) -> Option<Greeting> {
        let hello = self.hello(party);
        self.ask(party, &sized(&hello, HELLO_SIZE))
    }

    /// Opens a link to the arbiter.
    pub fn connect(&mut self, party: &mut Party) -> (Cipher, Answer) {
        let accept = self.greet(party);
        let Some(Greeting::Accept { answer, .. }) = &accept else { panic!("got {accept:?}") };
        let mut handshake = self.handshake.take().unwrap();
        let answer = take(&mut &*handshake.read(answer).unwrap()).unwrap();
        (handshake.finish(), answer)
    }

    /// Sends a section as the first datagram of that link.
    pub fn send(&mut self, cipher: &Cipher, answer: &Answer, section: Section) {
        let head = [&[0x44], &answer.link[..], &[1, 0], &[0, 0, 1, 0, 0, 0]].concat();
        let packet = Packet { head, sections: vec![section], cargo: vec![] };
        self.socket.send(&self.to, &cipher.seal(&packet.unsealed())).unwrap();
    }
}

/// The dial and the offer of the first hello that a guest sent.
pub fn genuine_hello(party: &Party) -> ([u8; 8], Vec<u8>) {
    let hello = party.traffic.iter().find_map(|tapped| match Greeting::parse(&tapped.bytes)? {
        Greeting::Hello { dial, offer, .. } => Some((dial, offer)),
        _ => None,
    });
    hello.expect("a guest has said hello")
}
