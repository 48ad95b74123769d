//! The game's own messages, and its match state.

use crate::link::chunk::Stream;
use crate::replication::journal::JournalEvent;
use crate::replication::message::Envelope;
use crate::roster::message::Request;
use crate::session::Session;
use crate::values::{Bytes, Error, Game, Limit, ObjectId, PeerId, encode, encode_game, read_back};

/// # Messages
impl<G: Game> Session<G> {
    /// Sends a message to every other peer. It arrives exactly once, in this peer's order. A large
    /// one takes only the room that states and shots leave.
    ///
    /// If any peer has too much queued, it fails and is sent to none.
    pub fn broadcast(&mut self, message: &G::Message) -> Result<(), Error> {
        self.broadcast_about(&[], message)
    }

    /// Like [`broadcast`](Self::broadcast), but each peer gets it only after these objects' spawns.
    pub fn broadcast_about(
        &mut self,
        objects: &[ObjectId],
        message: &G::Message,
    ) -> Result<(), Error> {
        let peers = self.holdback.peers();
        self.deliver(&peers, objects, message)
    }

    /// Sends a message to one peer, in the same order as this peer's broadcasts.
    pub fn send_to(&mut self, peer: PeerId, message: &G::Message) -> Result<(), Error> {
        self.playing()?;
        self.check_peer(peer)?;
        self.deliver(&[peer], &[], message)
    }

    fn encode_message(&mut self, message: &G::Message, limit: Limit) -> Result<Vec<u8>, Error> {
        self.playing()?;
        let mut bytes = Vec::new();
        encode_game(&mut bytes, message, limit)?;
        read_back::<G::Message>(&bytes)?;
        Ok(bytes)
    }

    fn deliver(
        &mut self,
        peers: &[PeerId],
        about: &[ObjectId],
        message: &G::Message,
    ) -> Result<(), Error> {
        let body = self.encode_message(message, Limit::MessageSize)?;
        Limit::Objects.check(about.len())?;
        if let Some(&unknown) = about.iter().find(|&&object| !self.has_heard_of(object)) {
            return Err(Error::UnknownObject(unknown));
        }
        let bytes = [encode(&Envelope { about: about.to_vec() }), body].concat();
        if !peers.iter().all(|&peer| self.mesh.has_room(peer, Stream::Messages, bytes.len())) {
            return Err(Error::Limit(Limit::QueuedBytes));
        }
        peers.iter().for_each(|&peer| self.mesh.post(peer, Stream::Messages, &bytes));
        Ok(())
    }

    /// Sends a small message that changes the [match state](Self::match_state), such as a kill.
    ///
    /// It has the guarantees of a hit. Every peer gets it, this one too, as
    /// [`Event::Announced`](crate::Event::Announced). If this peer crashes, it
    /// reaches all survivors or none. A late joiner either gets it, or a match state that already
    /// counts it. It is in order with this peer's hits and spawns, not with its other messages.
    pub fn announce(&mut self, message: &G::Message) -> Result<(), Error> {
        let bytes = self.encode_message(message, Limit::AnnouncementSize)?;
        self.queueing()?;
        self.route(|session| session.publish(&JournalEvent::Announcement(Bytes::from(bytes))));
        Ok(())
    }

    /// Like [`announce`](Self::announce), but all such announcements of all peers arrive in one
    /// order everywhere, so "the first to say it" means the same on every peer. They go through the
    /// arbiter, so they take a round trip to come back, and wait while it is silent.
    ///
    /// They are in order with grants, starts, joins and departures, and not with hits or spawns.
    pub fn announce_ordered(&mut self, message: &G::Message) -> Result<(), Error> {
        let bytes = self.encode_message(message, Limit::AnnouncementSize)?;
        self.route(|session| session.queueing()?.request(Request::Announce(bytes.into())))
    }

    /// This peer's copy of what a late joiner must be told, such as the score.
    pub fn match_state(&self) -> &G::Match {
        &self.state
    }

    /// The match state, to change. Changes are not sent: each peer makes them itself, as it reads
    /// `Hit`, `Landed`, `Clash`, `ShotTaken`, `Granted` and `Announced`. A joiner starts from the
    /// arbiter's copy and gets exactly those of these events that the copy does not count yet. That
    /// is not so of [`Started`](crate::Event::Started), which it gets for an old start too.
    ///
    /// Use only the event's own fields for a change, and the [`player_id`](Self::player_id) of a peer
    /// that it names. Objects look different on each peer, and may be gone on some.
    pub fn match_state_mut(&mut self) -> &mut G::Match {
        &mut self.state
    }
}
