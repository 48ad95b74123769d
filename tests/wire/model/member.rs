//! Makes a member faulty, by rewriting what its honest session sends.
//!
//! Each of its links is spliced with the room key, so each datagram can be opened, taken
//! apart, changed and sealed again. The streams and the journal are numbered afresh, which leaves
//! room for messages that the session never sent.

use std::collections::BTreeMap;

use jostle::{Address, MAX_DATAGRAM, PlayerKey};
use serde::{Deserialize, Serialize};

use super::format::{Greeting, MAX_CHUNK, Packet, Reassembly, Section, deed_in, encode, entry};
use super::noise::{Key, TAG};
use super::splice::{End, Splice};

const EVENTS: usize = 0;
const MESSAGES: usize = 1;
/// The most that a section adds to a chunk.
const FRAMING: usize = 6;

/// Replaces some bytes, from `at` modulo the length on, by `insert`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub at: u16,
    /// How many. `None` is the varint that starts there, however long it is.
    pub remove: Option<u8>,
    pub insert: Vec<u8>,
}

impl Edit {
    pub fn apply(&self, bytes: &mut Vec<u8>) {
        let start = usize::from(self.at) % (bytes.len() + 1);
        let varint = || 1 + bytes[start..].iter().take_while(|&&byte| byte >= 0x80).count();
        let end = bytes.len().min(start + self.remove.map_or_else(varint, usize::from));
        bytes.splice(start..end, self.insert.iter().copied());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fault {
    /// An extra message on the stream of the crate's events.
    Event(Vec<u8>),
    /// An extra journal entry.
    Deed(Vec<u8>),
    /// An extra message on the game's stream.
    Message(Vec<u8>),
    /// Contact records and states, in place of the next datagram's.
    Cargo(Vec<u8>),
    /// Changes the next datagram before it is sealed.
    Datagram(Edit),
    /// Changes every later cargo.
    EveryCargo(Edit),
    /// Changes every later event that starts with these bytes.
    EveryEvent(Vec<u8>, Edit),
    /// Changes every later deed that starts with this byte.
    EveryDeed(u8, Edit),
}

#[derive(Debug, Default)]
struct Lane {
    genuine: Reassembly,
    unsent: Vec<u8>,
    next: u16,
}

struct Link {
    splice: Splice,
    dial: [u8; 8],
    /// The end that the faulty member has.
    end: End,
    lanes: [Lane; 2],
    /// By how much forged entries have moved the numbers of genuine ones.
    forged_entries: u64,
    last_entry: u64,
    cargo: Option<Vec<u8>>,
    edit: Option<Edit>,
}

impl Link {
    fn new(splice: Splice, dial: [u8; 8], end: End) -> Self {
        Self {
            splice,
            dial,
            end,
            lanes: Default::default(),
            forged_entries: 0,
            last_entry: 0,
            cargo: None,
            edit: None,
        }
    }

    fn post(&mut self, stream: usize, message: &[u8]) {
        self.lanes[stream].unsent.extend(encode(&message));
    }

    fn pass_on(&mut self, stream: usize, mut message: Vec<u8>, habits: &[Fault]) {
        if stream == EVENTS {
            if let Some((number, mut deed)) = deed_in(&message) {
                for habit in habits {
                    if let Fault::EveryDeed(kind, edit) = habit
                        && deed.first() == Some(kind)
                    {
                        edit.apply(&mut deed);
                    }
                }
                self.last_entry = number + self.forged_entries;
                message = entry(self.last_entry, &deed);
            }
            for habit in habits {
                if let Fault::EveryEvent(start, edit) = habit
                    && message.starts_with(start)
                {
                    edit.apply(&mut message);
                }
            }
        }
        self.post(stream, &message);
    }

    fn rewrite(&mut self, mut packet: Packet, habits: &[Fault]) -> Vec<u8> {
        for section in std::mem::take(&mut packet.sections) {
            let Section::Chunk { stream, number, bytes } = section else {
                packet.sections.push(section);
                continue;
            };
            for message in self.lanes[usize::from(stream)].genuine.add(number, &bytes) {
                self.pass_on(stream.into(), message, habits);
            }
        }
        let has_states = packet.cargo.len() > 1;
        for habit in habits.iter() {
            if has_states && let Fault::EveryCargo(edit) = habit {
                edit.apply(&mut packet.cargo);
            }
        }
        packet.cargo = self.cargo.take().unwrap_or(packet.cargo);

        // Nothing is lost behind the tap, so a chunk is sent once.
        let mut room = (MAX_DATAGRAM - TAG).saturating_sub(packet.unsealed().len());
        for (stream, lane) in (0..).zip(&mut self.lanes) {
            while !lane.unsent.is_empty() && room > FRAMING {
                let size = lane.unsent.len().min(MAX_CHUNK).min(room - FRAMING);
                let number = lane.next.to_le_bytes();
                let bytes = lane.unsent.drain(..size);
                packet.sections.push(Section::Chunk { stream, number, bytes: bytes.collect() });
                lane.next = lane.next.wrapping_add(1);
                room -= size + FRAMING;
            }
        }
        let mut bytes = packet.unsealed();
        if let Some(edit) = self.edit.take() {
            edit.apply(&mut bytes);
        }
        bytes
    }
}

/// Stands between one session and the network, from its first datagram on.
pub struct Member {
    pub address: Address,
    room_key: Key,
    links: BTreeMap<Address, Link>,
    /// The faults that last.
    habits: Vec<Fault>,
}

impl Member {
    pub fn new(address: Address, room_key: Key) -> Self {
        Self { address, room_key, links: BTreeMap::new(), habits: Vec::new() }
    }

    /// Commits a fault towards one peer, or towards all. One that lasts is always towards all.
    pub fn commit(&mut self, only: Option<&Address>, fault: Fault) {
        if matches!(fault, Fault::EveryCargo(_) | Fault::EveryEvent(..) | Fault::EveryDeed(..)) {
            return self.habits.push(fault);
        }
        for (_, link) in self.links.iter_mut().filter(|(to, _)| only.is_none_or(|o| o == *to)) {
            match &fault {
                Fault::Event(event) => link.post(EVENTS, event),
                Fault::Message(message) => link.post(MESSAGES, message),
                Fault::Deed(deed) => {
                    link.forged_entries += 1;
                    link.last_entry += 1;
                    link.post(EVENTS, &entry(link.last_entry, deed));
                }
                Fault::Cargo(cargo) => link.cargo = Some(cargo.clone()),
                Fault::Datagram(edit) => link.edit = Some(edit.clone()),
                Fault::EveryCargo(_) | Fault::EveryEvent(..) | Fault::EveryDeed(..) => {}
            }
        }
    }

    /// Sees a datagram to or from this member, and returns what to send in its place, unless that
    /// is the datagram itself. `sender` is the key of the player that sent it.
    pub fn intercept(
        &mut self,
        from: &Address,
        to: &Address,
        bytes: &[u8],
        sender: &PlayerKey,
    ) -> Option<Rewritten> {
        let own = *from == self.address;
        let peer = if own { to } else { from };
        let greeting = match Greeting::parse(bytes) {
            Some(Greeting::Hello { dial, cookie, offer, .. }) => {
                // A hello that is repeated opens no new link.
                if self.links.get(peer).is_none_or(|link| link.dial != dial) {
                    let splice = Splice::new(self.room_key, dial, &offer, sender.clone())?;
                    let end = if own { End::Caller } else { End::Listener };
                    self.links.insert(peer.clone(), Link::new(splice, dial, end));
                }
                self.links[peer].splice.hello(cookie)
            }
            Some(Greeting::Accept { dial, answer }) => {
                self.links.get_mut(peer).filter(|link| link.dial == dial)?.splice.accept(&answer)?
            }
            Some(_) => return None,
            None => return self.reseal(peer, own, bytes),
        };
        Some(Rewritten { bytes: greeting, opened: None })
    }

    fn reseal(&mut self, peer: &Address, own: bool, bytes: &[u8]) -> Option<Rewritten> {
        let link = self.links.get_mut(peer)?;
        let sender = if own == (link.end == End::Caller) { End::Caller } else { End::Listener };
        let plain = link.splice.open(sender, bytes)?;
        let opened = Packet::parse(&plain);
        let plain = match &opened {
            Some(packet) if own => link.rewrite(packet.clone(), &self.habits),
            _ => plain,
        };
        Some(Rewritten { bytes: link.splice.seal(sender, &plain)?, opened })
    }
}

/// What goes on the wire in place of a datagram.
pub struct Rewritten {
    pub bytes: Vec<u8>,
    /// What the honest session had put in it, if it is a datagram of an open link.
    pub opened: Option<Packet>,
}
