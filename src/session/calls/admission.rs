//! Who the members are, and letting them in or putting them out.

use crate::game::Game;
use crate::identity::{JoinRequest, PlayerId, PlayerKey};
use crate::mesh::application::Screening;
use crate::session::Session;
use crate::values::{Error, Limit, PeerId, Refusal};

/// # Players
impl<G: Game> Session<G> {
    /// The [join data](crate::Config::join_data) of a peer. It may be any bytes, so check a name
    /// before showing it. It is known for as long as the [`player_id`](Self::player_id) is.
    pub fn join_data(&self, peer: PeerId) -> Option<&[u8]> {
        self.profiles.get(peer).map(|profile| profile.data.as_slice())
    }

    /// Who a peer has proved to be. Every peer has an id, so there is none only for an unknown peer.
    ///
    /// A peer that leaves stays known until the game has read of 64 more departures. Joiners know it
    /// too, and so does a session that is leaving or closed. So a change to the match state may ask
    /// this of any peer that its event names.
    pub fn player_id(&self, peer: PeerId) -> Option<PlayerId> {
        self.profiles.get(peer).map(|profile| profile.player)
    }

    /// This peer's own key: the config's, or else the one that the session has made. Store it and
    /// give it to [`Config::player_key`](crate::Config::player_key) to come back as the same player.
    pub fn player_key(&self) -> &PlayerKey {
        &self.mesh.identity().key
    }

    /// Whether a peer joined as a [spectator](crate::Config::spectator).
    pub fn is_spectator(&self, peer: PeerId) -> bool {
        self.profiles.get(peer).is_some_and(|profile| profile.spectator)
    }

    /// Lets in the joiner of an [`Event::JoinRequested`](crate::Event::JoinRequested), if it still
    /// waits and there still is a place. Only the arbiter may.
    pub fn accept_joiner(&mut self, request: JoinRequest) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.arbitrating()?;
        self.mesh.screen(request.0, Screening::Accepted);
        Ok(())
    }

    /// Turns that joiner away, and tells it why in up to 256 bytes. Only the arbiter may.
    pub fn decline_joiner(&mut self, request: JoinRequest, reason: &str) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.arbitrating()?;
        Limit::ReasonSize.check(reason.len())?;
        self.mesh.turn_away(request.0, Refusal::Declined, Some(reason));
        Ok(())
    }

    /// Removes a peer from the match, and tells everyone why in up to 256 bytes, which may be none.
    /// Only the arbiter may. The peer first gets all that the arbiter has sent it. It can join again
    /// unless the match is closed.
    pub fn kick(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.arbitrating()?;
        if self.has_left(peer)? {
            return Ok(());
        }
        self.route(|session| session.arbitrating()?.kick(peer, reason))
    }

    /// Like [`kick`](Self::kick), and refuses the peer's player key from then on. It also
    /// refuses its IP address, except to players that the match already knows by another key.
    pub fn ban(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.arbitrating()?;
        self.check_peer(peer)?;
        let address = self.mesh.address(peer).cloned();
        self.route(|session| session.arbitrating()?.ban(peer, reason, address))
    }

    /// The former peers that are banned, oldest first, and who they are.
    pub fn bans(&self) -> impl Iterator<Item = (PeerId, PlayerId)> {
        let bans = self.ledger().into_iter().flat_map(|ledger| &ledger.seats.bans);
        bans.map(|ban| (ban.peer, ban.player))
    }

    /// The former peers whose seats are [held](crate::Config::seat_hold), and who they are.
    pub fn held_seats(&self) -> impl Iterator<Item = (PeerId, PlayerId)> {
        self.ledger().into_iter().flat_map(|ledger| ledger.seats.held(self.clock.tick()))
    }

    /// Lifts the ban on a former peer, if there is one. Only the arbiter may.
    pub fn unban(&mut self, peer: PeerId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?;
        self.route(|session| session.arbitrating().map(|roster| roster.unban(peer)))
    }

    /// Gives up the seat that is held for a former peer, if there is one. Its player is still known
    /// again if it finds another. Only the arbiter may.
    pub fn release_seat(&mut self, peer: PeerId) -> Result<(), Error> {
        if self.is_out()? {
            return Ok(());
        }
        self.queueing()?;
        self.route(|session| session.arbitrating().map(|roster| roster.release_seat(peer)))
    }
}
