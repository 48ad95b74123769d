//! A live match as something to draw.

use crate::clock::{MatchTime, Tick};
use crate::combat::report::Projectile;
use crate::config::Rule;
use crate::contact::report::Contact;
use crate::game::{Game, Start};
use crate::identity::PlayerId;
use crate::mesh::stats::PeerStats;
use crate::object::handle::Object;
use crate::replay::picture::Picture;
use crate::session::Session;
use crate::values::{ObjectId, PeerId, Prize};

impl<G: Game> Picture<G> for Session<G> {
    fn objects(&self) -> impl Iterator<Item = Object<'_, G>> {
        self.objects()
    }

    fn object(&self, object: ObjectId) -> Option<Object<'_, G>> {
        self.object(object)
    }

    fn projectiles(&self) -> impl Iterator<Item = Projectile<'_, G::Shot>> {
        self.projectiles()
    }

    fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.contacts()
    }

    fn match_state(&self) -> &G::Match {
        self.match_state()
    }

    fn current_tick(&self) -> Tick {
        self.current_tick()
    }

    fn match_time(&self) -> MatchTime {
        self.match_time()
    }

    fn me(&self) -> Option<PeerId> {
        self.me()
    }

    fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers()
    }

    fn join_data(&self, peer: PeerId) -> Option<&[u8]> {
        self.join_data(peer)
    }

    fn player_id(&self, peer: PeerId) -> Option<PlayerId> {
        self.player_id(peer)
    }

    fn is_spectator(&self, peer: PeerId) -> bool {
        self.is_spectator(peer)
    }

    fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        self.peer_stats(peer)
    }

    fn start(&self) -> Option<Start> {
        self.start()
    }

    fn last_grant(&self, item: u16) -> Option<(Prize, PeerId)> {
        self.last_grant(item)
    }

    fn rule(&self) -> Rule {
        self.rule()
    }
}
