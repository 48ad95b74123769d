//! Who the members are, and letting them in or putting them out.

use crate::game::Game;
use crate::identity::{JoinRequest, PlayerId, PlayerKey};
use crate::mesh::application::Screening;
use crate::roster::ledger::Order;
use crate::session::Session;
use crate::session::parts::Parts;
use crate::values::{Error, Limit, PeerId, Refusal};

/// # Players
impl<G: Game> Session<G> {
    /// The [join data](crate::Config::join_data) of a peer. It may be any bytes, so check a name
    /// before showing it. It is known for as long as the [`player_id`](Self::player_id) is.
    pub fn join_data(&self, peer: PeerId) -> Option<&[u8]> {
        self.parts.profiles.get(peer).map(|profile| profile.data.as_slice())
    }

    /// Who a peer has proved to be. Every peer has an id, so there is none only for an unknown peer.
    ///
    /// It also answers for the last 64 peers that have left, on joiners too, and after this session
    /// has closed. So the game may ask it of any peer that an event names.
    pub fn player_id(&self, peer: PeerId) -> Option<PlayerId> {
        self.parts.profiles.get(peer).map(|profile| profile.player)
    }

    /// This peer's own key: the config's, or else the one that the session has made. Store it and
    /// give it to [`Config::player_key`](crate::Config::player_key) to come back as the same player.
    pub fn player_key(&self) -> &PlayerKey {
        &self.parts.mesh.identity().key
    }

    /// Whether a peer joined as a [spectator](crate::Config::spectator).
    pub fn is_spectator(&self, peer: PeerId) -> bool {
        self.parts.profiles.get(peer).is_some_and(|profile| profile.spectator)
    }

    /// Lets in the joiner of an [`Event::JoinRequested`](crate::Event::JoinRequested), if it still
    /// waits and there still is a place.
    ///
    /// # Errors
    ///
    /// Only those of [any call](Self#before-and-after-the-match).
    pub fn accept_joiner(&mut self, request: JoinRequest) -> Result<(), Error> {
        self.act(|parts| {
            parts.mesh.screen(request.0, Screening::Accepted);
            Ok(())
        })
    }

    /// Turns that joiner away, and tells it why in up to 256 bytes.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the reason is too long.
    pub fn decline_joiner(&mut self, request: JoinRequest, reason: &str) -> Result<(), Error> {
        self.act(|parts| decline(parts, request, reason))
    }

    /// Removes a peer from the match, and tells everyone why in up to 256 bytes, which may be none.
    /// Only the arbiter may. The peer first gets all that the arbiter has sent it. It can join again
    /// unless the match is closed.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer. [`Error::UnknownPeer`] for this peer itself, or an
    /// id that the match has not given out. [`Error::Limit`] if the reason is too long.
    pub fn kick(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        self.act(|parts| kick(parts, peer, reason))
    }

    /// Like [`kick`](Self::kick), and refuses the peer's player key from then on. It also
    /// refuses its IP address, except to players that the match already knows by another key.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer. [`Error::UnknownPeer`] for this peer itself, or an
    /// id that is neither a member's nor a former player's latest. [`Error::Limit`] if the reason is
    /// too long, or the match has 256 bans.
    pub fn ban(&mut self, peer: PeerId, reason: &str) -> Result<(), Error> {
        self.act(|parts| ban(parts, peer, reason))
    }

    /// The former peers that are banned, oldest first, and who they are.
    pub fn bans(&self) -> impl Iterator<Item = (PeerId, PlayerId)> {
        self.parts.ledger().into_iter().flat_map(|ledger| ledger.seats.banned())
    }

    /// The former peers whose seats are [held](crate::Config::seat_hold), and who they are.
    pub fn held_seats(&self) -> impl Iterator<Item = (PeerId, PlayerId)> {
        self.parts
            .ledger()
            .into_iter()
            .flat_map(|ledger| ledger.seats.held(self.parts.clock.tick()))
    }

    /// Lifts the ban on a former peer, if there is one. Only the arbiter may.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer.
    pub fn unban(&mut self, peer: PeerId) -> Result<(), Error> {
        self.act(|parts| parts.decreeing()?.order(Order::Unban(peer)))
    }

    /// Gives up the seat that is held for a former peer, if there is one. Its player is still known
    /// again if it finds another. Only the arbiter may.
    ///
    /// # Errors
    ///
    /// [`Error::NotArbiter`] on any other peer.
    pub fn release_seat(&mut self, peer: PeerId) -> Result<(), Error> {
        self.act(|parts| parts.decreeing()?.order(Order::ReleaseSeat(peer)))
    }
}

fn decline<G: Game>(parts: &mut Parts<G>, request: JoinRequest, reason: &str) -> Result<(), Error> {
    Limit::ReasonSize.check(reason.len())?;
    parts.mesh.turn_away(request.0, Refusal::Declined, Some(reason));
    Ok(())
}

fn kick<G: Game>(parts: &mut Parts<G>, peer: PeerId, reason: &str) -> Result<(), Error> {
    parts.arbitrating()?;
    let tick = parts.clock.tick();
    let may_return = parts.ledger().is_some_and(|ledger| ledger.seats.awaits(peer, tick));
    if !may_return && parts.has_left(peer)? {
        return Ok(());
    }
    parts.arbitrating()?.kick(peer, reason)
}

fn ban<G: Game>(parts: &mut Parts<G>, peer: PeerId, reason: &str) -> Result<(), Error> {
    parts.arbitrating()?;
    if peer == parts.objects.me() {
        return Err(Error::UnknownPeer(peer));
    }
    let address = parts.mesh.last_address(peer).cloned();
    parts.arbitrating()?.ban(peer, reason, address)
}
