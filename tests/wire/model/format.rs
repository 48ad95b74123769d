//! The wire format, written down a second time. `noise` has its cryptography.

use jostle::{Address, Refusal};
use serde::{Deserialize, Serialize};

pub const VERSION: u16 = 3;
pub const KNOCK_SIZE: usize = 32;
pub const HELLO_SIZE: usize = 288;
/// The first byte of a datagram on an open link.
const DATA: u8 = 0x44;
/// The kind, the link id and the packet number, which are not encrypted.
pub const PREFIX: usize = 5;
/// Marks a header with missing datagrams, and the first byte of the states.
const TOP_BIT: u8 = 0x80;
pub const MAX_CHUNK: usize = 256;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard encodes every type of the wire")
}

/// Reads a value off the front of `input`.
pub fn take<'a, T: Deserialize<'a>>(input: &mut &'a [u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(input).ok()?;
    *input = rest;
    Some(value)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Greeting {
    Knock { magic: [u8; 6], dial: [u8; 8] },
    Challenge { dial: [u8; 8], cookie: [u8; 16] },
    Hello { dial: [u8; 8], cookie: [u8; 16], version: u16, offer: Vec<u8> },
    OtherVersion { dial: [u8; 8], version: u16 },
    Accept { dial: [u8; 8], answer: Vec<u8> },
    Refuse { dial: [u8; 8], refusal: Refusal, weapon: Option<u8>, host_build: String },
    Redirect { dial: [u8; 8], arbiter: Address },
    Wait { dial: [u8; 8] },
}

impl Greeting {
    pub fn parse(mut datagram: &[u8]) -> Option<Self> {
        take(&mut datagram)
    }
}

/// What a listener encrypts into its acceptance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub link: [u8; 2],
    pub peer: u32,
    pub forwarded: bool,
    pub challenge: Option<[u8; 32]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub data: Vec<u8>,
    pub player: [u8; 32],
    pub spectator: bool,
    pub key_is_stored: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Section {
    Chunk { stream: u8, number: [u8; 2], bytes: Vec<u8> },
    Beacon { clock: i64, unreachable: Vec<u32>, loading: Vec<u32> },
    ForwardTo(u32, Vec<u8>),
    ForwardedFrom(u32, Vec<u8>),
    Farewell,
    ArrivalTime([u8; 2]),
    FromJoiner([u8; 8], Option<Address>, Vec<u8>),
    ToJoiner([u8; 8], Vec<u8>),
    Application { profile: Profile, proof: [u8; 32] },
}

/// A datagram on an open link, taken apart.
#[derive(Clone, Debug)]
pub struct Packet {
    /// The prefix, the tick and the acknowledgements.
    pub head: Vec<u8>,
    pub sections: Vec<Section>,
    pub cargo: Vec<u8>,
}

impl Packet {
    /// Takes a decrypted datagram apart. There is none for a goodbye.
    pub fn parse(plain: &[u8]) -> Option<Self> {
        let mut rest = plain.get(PREFIX..)?;
        if plain[0] != DATA {
            return None;
        }
        let (_tick, pace, _ack, _delay): ([u8; 2], u8, [u8; 2], u16) = take(&mut rest)?;
        let _missing: u32 = if pace & TOP_BIT == 0 { 0 } else { take(&mut rest)? };
        let head = plain[..plain.len() - rest.len()].to_vec();
        let mut sections = Vec::new();
        while rest.first().is_some_and(|tag| tag & TOP_BIT == 0) {
            match take(&mut rest)? {
                Section::Farewell => return None,
                section => sections.push(section),
            }
        }
        Some(Self { head, sections, cargo: rest.to_vec() })
    }

    /// The datagram before it is encrypted.
    pub fn unsealed(&self) -> Vec<u8> {
        let mut bytes = self.head.clone();
        bytes.extend(self.sections.iter().flat_map(encode));
        if let Some((first, rest)) = self.cargo.split_first() {
            bytes.push(first | TOP_BIT);
            bytes.extend(rest);
        }
        bytes
    }
}

/// Puts one stream's messages together again, from chunks of which none was lost.
#[derive(Debug, Default)]
pub struct Reassembly {
    expected: u16,
    bytes: Vec<u8>,
}

impl Reassembly {
    /// The messages that this chunk completes.
    pub fn add(&mut self, number: [u8; 2], chunk: &[u8]) -> Vec<Vec<u8>> {
        if u16::from_le_bytes(number) == self.expected {
            self.expected = self.expected.wrapping_add(1);
            self.bytes.extend(chunk);
        }
        let mut rest = self.bytes.as_slice();
        let messages = std::iter::from_fn(|| take(&mut rest)).collect();
        self.bytes = rest.to_vec();
        messages
    }
}

/// The event that carries a deed as its sender's journal entry with this number.
pub fn entry(number: u64, deed: &[u8]) -> Vec<u8> {
    encode(&(ENTRY, number, deed))
}

/// The number and the deed in an event, if that is a journal entry.
pub fn deed_in(event: &[u8]) -> Option<(u64, Vec<u8>)> {
    take(&mut event.strip_prefix(&ENTRY)?)
}

/// The variants that lead to a journal entry.
const ENTRY: [u8; 2] = [1, 0];
