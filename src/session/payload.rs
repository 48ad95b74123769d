//! What fills the rest of a datagram after its reliable messages.

use crate::contact::Contacts;
use crate::mesh::packer::{STATES_MARK, StatePayload};
use crate::object::Objects;
use crate::object::snapshots::feed::Preamble;
use crate::values::{PacketNumber, PeerId};

/// Below this there is no room for the preamble and a contact record.
const LEAST_ROOM: usize = 64;

/// Contact records, then states.
pub(super) struct States<'a> {
    pub(super) objects: &'a mut Objects,
    pub(super) contacts: &'a mut Contacts,
    pub(super) in_match: bool,
}

impl StatePayload for States<'_> {
    fn has_news(&mut self, peer: PeerId) -> bool {
        self.objects.has_news(peer) || self.contacts.has_news(peer)
    }

    fn write(
        &mut self,
        peer: PeerId,
        number: PacketNumber,
        room: usize,
        all: bool,
        out: &mut Vec<u8>,
    ) {
        if !self.in_match || room < LEAST_ROOM {
            return;
        }
        out.push(0);
        let Some(any) = self.contacts.write(peer, number, room / 2, out) else {
            return out.clear();
        };
        let preamble = self.objects.write_states(peer, number, room, all, out);
        out[0] = STATES_MARK | preamble.0 | if any { Preamble::CONTACTS } else { 0 };
    }
}
