//! The game's own messages, and its match state.

use crate::codec::{encode, encode_game, read_back};
use crate::game::{Fact, Game};
use crate::link::chunk::Stream;
use crate::replication::message::Envelope;
use crate::replication::state::MatchState;
use crate::roster::message::Request;
use crate::session::{Session, Status};
use crate::values::{Error, Limit, ObjectId, PeerId};

/// # Messages
impl<G: Game> Session<G> {
    /// Sends a message to every other peer. It arrives exactly once, in this peer's order. A large
    /// one takes only the room that states and shots leave.
    ///
    /// # Errors
    ///
    /// It is sent to nobody if it is too large or any peer has too much queued. A message that
    /// [`Game::apply`] would act on fails with [`Error::NeedsAnnounce`].
    pub fn broadcast(&mut self, message: &G::Message) -> Result<(), Error> {
        self.broadcast_about(&[], message)
    }

    /// Like [`broadcast`](Self::broadcast), but each peer gets it only after these objects' spawns.
    pub fn broadcast_about(
        &mut self,
        objects: &[ObjectId],
        message: &G::Message,
    ) -> Result<(), Error> {
        if self.is_cut_off()? {
            return Ok(());
        }
        self.check_is_no_fact(message)?;
        let peers = self.holdback.peers();
        self.deliver(&peers, objects, message)
    }

    /// Sends a message to one peer, in the same order as this peer's broadcasts.
    pub fn send_to(&mut self, peer: PeerId, message: &G::Message) -> Result<(), Error> {
        if self.is_cut_off()? || self.has_left(peer)? {
            return Ok(());
        }
        self.deliver(&[peer], &[], message)
    }

    /// Fails for a message that the game must have meant to announce.
    fn check_is_no_fact(&mut self, message: &G::Message) -> Result<(), Error> {
        let from = self.objects.me();
        let player = self.player_id(from).ok_or(Error::NotInMatch)?;
        let tick = self.clock.tick();
        let fact = || Fact::Announced {
            from,
            player,
            message: message.clone(),
            tick,
            before_start: false,
        };
        if self.state.would_change(fact) { Err(Error::NeedsAnnounce) } else { Ok(()) }
    }

    fn encode_message(message: &G::Message, limit: Limit) -> Result<Vec<u8>, Error> {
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
        let body = Self::encode_message(message, Limit::MessageSize)?;
        Limit::Objects.check(about.len())?;
        if let Some(&unknown) = about.iter().find(|&&object| !self.has_heard_of(object)) {
            return Err(Error::UnknownObject(unknown));
        }
        let bytes = [encode(&Envelope { about: about.to_vec() }), body].concat();
        if !peers.iter().all(|&peer| self.mesh.has_room(peer, Stream::Messages, bytes.len())) {
            return Err(Error::Limit(Limit::QueuedBytes));
        }
        peers.iter().for_each(|&peer| self.mesh.post(peer, Stream::Messages, &bytes));
        if self.status == Status::Leaving {
            self.mesh.mark_last_words();
        }
        Ok(())
    }

    /// Tells the whole match of something that changes the [match state](Self::match_state), such as
    /// a knockout.
    ///
    /// Every peer, this one too, passes it to [`Game::apply`] and then gets
    /// [`Event::Announced`](crate::Event::Announced). All announcements have one order everywhere, so
    /// "the first to five" is the same player on every peer. They go through the arbiter for that, so
    /// they take a round trip to come back, and wait while it is silent.
    ///
    /// It comes after this peer's earlier spawns and hits. If this peer crashes, it reaches all
    /// survivors or none.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the message has over 512 bytes or too many wait, and [`Error::Encoding`] if
    /// postcard cannot carry it.
    pub fn announce(&mut self, message: &G::Message) -> Result<(), Error> {
        if self.is_cut_off()? {
            return Ok(());
        }
        let message = Self::encode_message(message, Limit::AnnouncementSize)?.into();
        let request = Request::Announce { tick: self.clock.tick(), message };
        self.route(|session| session.queueing()?.request(request))
    }

    /// What all peers agree on, such as the score. [`Game::apply`] changes it as soon as a fact
    /// arrives, so it can be ahead of the events that the game has read.
    pub fn match_state(&self) -> &G::Match {
        self.state.get()
    }

    /// Replaces the match state on every peer, as with a saved game or the host's choice of map.
    /// Everyone gets [`Event::MatchLoaded`](crate::Event::MatchLoaded), and later facts build on it.
    /// The arbiter's hits and spawns wait behind it, so load a large one in the lobby.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer, [`Error::Limit`] if the state has over 256 KiB, and
    /// [`Error::Encoding`] if postcard cannot carry it.
    pub fn load_match(&mut self, state: &G::Match) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?;
        let save = MatchState::<G>::encode(state)?;
        self.route(|session| session.arbitrating().map(|roster| roster.load(save.into())))
    }
}
