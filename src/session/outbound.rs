//! Hands the parts' messages and states to the mesh.

use super::Session;
use super::event::Event;
use crate::codec::{Bytes, encode};
use crate::contact::Contacts;
use crate::game::Game;
use crate::mesh::packer::{STATES_MARK, StatePayload};
use crate::object::Objects;
use crate::object::snapshots::feed::Preamble;
use crate::replication::journal::JournalEvent;
use crate::replication::message::EventMessage;
use crate::values::{Error, ObjectId, PacketNumber, PeerId};

/// Below this there is no room for the preamble and a contact record.
const LEAST_ROOM: usize = 64;

/// Contact records, then states.
struct States<'a> {
    objects: &'a mut Objects,
    contacts: &'a mut Contacts,
    in_match: bool,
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

impl<G: Game> Session<G> {
    /// Sends each peer at most one datagram per tick, with whatever is due. Calling it more often
    /// sends nothing more, but for a keepalive if no tick has run for a quarter of a second.
    ///
    /// A datagram that the transport fails to send counts as lost, and is noted in the
    /// [`stats`](Self::stats). It is no error.
    pub fn send(&mut self) -> Result<(), Error> {
        self.objects.seal();
        self.contacts.list(self.settings().rule);
        let in_match = self.roster.is_some();
        let mut states =
            States { objects: &mut self.objects, contacts: &mut self.contacts, in_match };
        self.mesh.send(self.clock.send_times(), &mut states);
        Ok(())
    }

    /// Queues one of the crate's events for a member.
    pub(super) fn post(&mut self, peer: PeerId, message: &EventMessage<G::Shot>) {
        if let Some(roster) = &self.roster {
            self.holdback.send(&mut self.mesh, peer, roster.ledger().epoch, message);
        }
    }

    pub(super) fn ask_owner(&mut self, object: ObjectId, owner: PeerId) {
        self.requests.asked(object, owner);
        self.post(owner, &EventMessage::Ask(object));
    }

    pub(super) fn renew_requests(&mut self) {
        for (object, owner) in self.requests.take_stale(|id| Some(self.objects.get(id)?.owner)) {
            match owner {
                Some(owner) if Some(owner) == self.me() => {}
                Some(owner) => self.ask_owner(object, owner),
                None => self.events.push(Event::RequestRefused { object }),
            }
        }
    }

    /// Adds an event of this peer's to the journal. It takes effect here once the parts are drained.
    pub(super) fn publish(&mut self, event: &JournalEvent<G::Shot>) {
        if let Some(roster) = &mut self.roster {
            roster.publish(Bytes::from(encode(event)));
        }
    }
}

impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        self.mesh.close();
        let mut states =
            States { objects: &mut self.objects, contacts: &mut self.contacts, in_match: false };
        self.mesh.send_goodbyes(self.clock.send_times(), &mut states);
    }
}
