//! What this peer shows and checks in a handshake, whichever side of it it is on.

use super::connection::LinkState;
use super::connections::Connections;
use crate::config::Config;
use crate::identity::{Identity, PlayerKey, Room};
use crate::link::dialer::Dialer;
use crate::link::digest::ConfigDigest;
use crate::link::greeting::{LinkId, Offer, Purpose};
use crate::link::listener::Listener;
use crate::values::{Random, Token};

pub(super) struct Credentials {
    /// It holds the room key and the digest of the config, which dialling needs too.
    pub(super) listener: Listener,
    pub(super) identity: Identity,
    /// Names this session to the others, before it has a peer id and after.
    pub(super) token: Token,
    random: Random,
}

impl Credentials {
    pub(super) fn new(
        config: &Config,
        config_digest: ConfigDigest,
        room: Room,
        identity: Identity,
        mut random: Random,
    ) -> Self {
        let secret = random.bytes();
        let listener = Listener { config_digest, build: config.build.clone(), room, secret };
        Self { listener, identity, token: Token(random.bytes()), random }
    }

    /// Takes a new token for another attempt to join, since the match may still know the last.
    pub(super) fn renew_token(&mut self) {
        self.token = Token(self.random.bytes());
    }

    pub(super) fn new_dial(&mut self) -> Token {
        Token(self.random.bytes())
    }

    /// A fresh key, against whose public half a joiner proves its own.
    pub(super) fn new_challenge(&mut self) -> PlayerKey {
        PlayerKey::from_bytes(self.random.bytes())
    }

    pub(super) fn unused_link_id(&mut self, connections: &Connections) -> LinkId {
        loop {
            let id = LinkId(self.random.bytes());
            if connections.iter().all(|connection| connection.link_id() != Some(id)) {
                return id;
            }
        }
    }

    /// Starts a handshake. If the system has no randomness for one, the link is left to time out.
    pub(super) fn dial(&mut self, purpose: Purpose, connections: &Connections) -> LinkState {
        let link = self.unused_link_id(connections);
        let config_digest = self.listener.config_digest.clone();
        let offer = Offer { config_digest, token: self.token, link, purpose };
        match Dialer::new(self.new_dial(), &offer, &self.listener.room.key) {
            Some(dialer) => LinkState::Dialing(Box::new(dialer)),
            None => LinkState::Awaited,
        }
    }
}
