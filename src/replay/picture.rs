//! What a game draws from.

use crate::clock::{MatchTime, Tick};
use crate::combat::report::Projectile;
use crate::config::Rule;
use crate::contact::report::Contact;
use crate::game::{Game, Start};
use crate::identity::PlayerId;
use crate::mesh::stats::PeerStats;
use crate::object::handle::Object;
use crate::values::{ObjectId, PeerId, Prize};

/// What one peer shows in one frame. A [`Session`](crate::Session) and a [`Replay`](crate::Replay)
/// both have it, so a function that takes `&impl Picture<MyGame>` draws either.
///
/// Each method is the session's method of the same name. Later releases may add methods, so a game
/// should not implement this.
pub trait Picture<G: Game> {
    /// The objects to draw.
    fn objects(&self) -> impl Iterator<Item = Object<'_, G>>;

    /// One object. In the frame of its [`Event::Despawned`](crate::Event::Despawned) it is still there.
    fn object(&self, object: ObjectId) -> Option<Object<'_, G>>;

    /// The projectiles to draw.
    fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>>;

    /// The contacts of the peer's own bodies.
    fn contacts(&self) -> impl Iterator<Item = Contact>;

    /// The match state.
    fn match_state(&self) -> &G::Match;

    /// The tick of this picture.
    fn current_tick(&self) -> Tick;

    /// The match clock, for animations.
    fn match_time(&self) -> MatchTime;

    /// The peer whose picture this is.
    fn me(&self) -> Option<PeerId>;

    /// The members of the match, that peer included.
    fn peers(&self) -> impl Iterator<Item = PeerId>;

    /// A peer's [join data](crate::Config::join_data), such as its name.
    fn join_data(&self, peer: PeerId) -> Option<&[u8]>;

    /// A peer's player.
    fn player_id(&self, peer: PeerId) -> Option<PlayerId>;

    /// Whether a peer only watches.
    fn is_spectator(&self, peer: PeerId) -> bool;

    /// The figures of the link to another peer. A recording reads them twice a second.
    fn peer_stats(&self, peer: PeerId) -> Option<PeerStats>;

    /// The latest start.
    fn start(&self) -> Option<Start>;

    /// An item's latest round that has been won, and its winner.
    fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)>;

    /// The collision rule.
    fn rule(&self) -> Rule;
}
