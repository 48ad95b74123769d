//! The game's own messages, and its match state.

use crate::game::Game;
use crate::replication::state::MatchState;
use crate::roster::ledger::Order;
use crate::session::parts::Parts;
use crate::session::{Session, messages};
use crate::values::{Error, ObjectId, PeerId};

/// # Messages
impl<G: Game> Session<G> {
    /// Sends a message to every other peer. It arrives exactly once, in this peer's order. A large
    /// one takes only the room that states and shots leave.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if it has over 256 KiB or any peer has too much queued, [`Error::Encoding`]
    /// if postcard cannot carry it, and [`Error::NeedsAnnounce`] if [`Game::apply`] would act on
    /// it. It is then sent to nobody.
    pub fn broadcast(&mut self, message: &G::Message) -> Result<(), Error> {
        self.broadcast_about(&[], message)
    }

    /// Like [`broadcast`](Self::broadcast), but each peer gets it only after these objects' spawns.
    ///
    /// # Errors
    ///
    /// Those of `broadcast`, and [`Error::UnknownObject`] for an object that was never spawned.
    pub fn broadcast_about(
        &mut self,
        objects: &[ObjectId],
        message: &G::Message,
    ) -> Result<(), Error> {
        self.say(|parts| messages::broadcast(parts, objects, message))
    }

    /// Sends a message to one peer, in the same order as this peer's broadcasts.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownPeer`] for this peer itself, or an id that the match has not given out.
    /// [`Error::Limit`] and [`Error::Encoding`] are as for `broadcast`.
    pub fn send_to(&mut self, peer: PeerId, message: &G::Message) -> Result<(), Error> {
        self.say(|parts| messages::send_to(parts, peer, message))
    }

    /// Sends a small message to every other peer once, for what is soon out of date: a ping, a cursor
    /// or voice. It comes as [`Event::Message`](crate::Event::Message), at most once and in no
    /// particular order, and never waits behind another kind of message. If the line has no room for
    /// it within 120 ms, it is dropped and [counted](crate::PeerStats::unreliable_dropped).
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if it has over 256 bytes. [`Error::Encoding`] and [`Error::NeedsAnnounce`] are
    /// as for [`broadcast`](Self::broadcast).
    pub fn broadcast_unreliable(&mut self, message: &G::Message) -> Result<(), Error> {
        self.say(|parts| messages::broadcast_unreliable(parts, message))
    }

    /// The same as [`broadcast_unreliable`](Self::broadcast_unreliable), for one peer.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownPeer`] for this peer itself, or an id that the match has not given out.
    /// [`Error::Limit`] if it has over 256 bytes, and [`Error::Encoding`] if postcard cannot carry it.
    pub fn send_unreliable_to(&mut self, peer: PeerId, message: &G::Message) -> Result<(), Error> {
        self.say(|parts| messages::send_unreliable_to(parts, peer, message))
    }

    /// Tells the whole match of something that changes the [match state](Self::match_state), such as
    /// a knockout.
    ///
    /// Every peer, this one too, passes it to [`Game::apply`] and then gets
    /// [`Event::Announced`](crate::Event::Announced). All announcements have one order everywhere, so
    /// "the first to five" is the same player on every peer. They go through the arbiter for that, so
    /// they take a round trip to come back.
    ///
    /// It comes after this peer's earlier spawns and hits. If this peer crashes, it reaches all
    /// survivors or none.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the message has over 512 bytes or too many wait, and [`Error::Encoding`] if
    /// postcard cannot carry it.
    pub fn announce(&mut self, message: &G::Message) -> Result<(), Error> {
        self.say(|parts| messages::announce(parts, message))
    }

    /// What all peers agree on, such as the score. [`Game::apply`] changes it as soon as a fact
    /// arrives, so it can be ahead of the events that the game has read.
    pub fn match_state(&self) -> &G::Match {
        self.parts.state.get()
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
        self.act(|parts| load_match(parts, state))
    }
}

fn load_match<G: Game>(parts: &mut Parts<G>, state: &G::Match) -> Result<(), Error> {
    let roster = parts.decreeing()?;
    roster.order(Order::Load(MatchState::<G>::encode(state)?.into()))
}
