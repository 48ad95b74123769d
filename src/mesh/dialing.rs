//! The calling side of the mesh: this peer's own dials, and its way to the arbiter as a joiner.
//!
//! A joiner calls any member, its *entry*, which names the arbiter's address. If nothing answers
//! there, it calls the entry again and asks to be forwarded. If the arbiter goes before the welcome
//! has come, it starts again at the entry.

use super::Mesh;
use super::application::{Application, Candidacy};
use super::connection::{Connection, LinkState, Relation};
use super::notice::Notice;
use super::routing::{Route, Source};
use crate::link::dialer::{DialOutcome, Dialer};
use crate::link::greeting::{Greeting, LinkId, Offer, Purpose};
use crate::transport::address::Address;
use crate::values::{Nanos, PeerId, Refusal, Token};

/// How long the arbiter's own address gets to answer a knock. Going on too soon costs little, since
/// a forwarded link keeps trying the direct path.
const KNOCK_TIME: Nanos = Nanos::from_millis(700);
/// How long it gets for the whole handshake, once it has answered.
const HANDSHAKE_TIME: Nanos = Nanos::from_secs(3);

impl Mesh {
    pub(super) fn unused_link_id(&mut self) -> LinkId {
        loop {
            let id = LinkId(self.random.bytes());
            if self.connections.iter().all(|connection| connection.link_id() != Some(id)) {
                return id;
            }
        }
    }

    pub(super) fn dial(&mut self, purpose: Purpose) -> LinkState {
        let (link, config_digest) = (self.unused_link_id(), self.listener.config_digest.clone());
        let offer = Offer { config_digest, token: self.token, link, purpose };
        Dialer::new(Token(self.random.bytes()), &offer, &self.listener.room.key)
            .map_or(LinkState::Awaited, |dialer| LinkState::Dialing(Box::new(dialer)))
    }

    /// Starts to join the match that has a member at `entry`.
    pub(crate) fn call(&mut self, entry: Address) {
        let mut connection = Connection::new(Relation::Host, Token([0; 8]), entry, self.now);
        connection.state = self.dial(Purpose::Join);
        self.connections.clear();
        self.connections.push(connection);
    }

    /// Starts again at the entry, unless that was the arbiter itself. Says whether it did.
    pub(crate) fn call_again(&mut self) -> bool {
        let Some(entry) = self.entry.take() else { return false };
        // The match may still know the last attempt's token.
        self.token = Token(self.random.bytes());
        self.call(entry);
        true
    }

    /// Asks the entry to forward, if the arbiter's own address has not answered in time.
    pub(super) fn fall_back_on_entry(&mut self) {
        let (Some(entry), Some(host)) = (self.entry.clone(), self.connections.first()) else {
            return;
        };
        let LinkState::Dialing(dialer) = &host.state else { return };
        let patience = if dialer.was_answered() { HANDSHAKE_TIME } else { KNOCK_TIME };
        let waited = self.now.saturating_sub(host.last_acked);
        if host.relation == Relation::Host
            && host.routing.proxy.is_none()
            && waited > patience.min(Nanos::from(self.config.timeout) / 2)
        {
            self.token = Token(self.random.bytes());
            let state = self.dial(Purpose::JoinForwarded);
            let host = &mut self.connections[0];
            (host.state, host.routing.proxy, host.last_acked) = (state, Some(entry), self.now);
        }
    }

    /// Ends a join whose knocks do not even leave this machine, without waiting for the timeout.
    pub(super) fn give_up_if_mute(&mut self) {
        let Some(host) = self.connections.first() else { return };
        let LinkState::Dialing(dialer) = &host.state else { return };
        // A joiner that was sent on has reached its entry, and can fall back on that.
        let unanswered = self.entry.is_none() && !dialer.was_answered();
        if host.relation == Relation::Host
            && unanswered
            && let Some(error) = self.socket.lasting_send_error()
        {
            self.notices.push_back(Notice::CannotSend(error.to_string()));
        }
    }

    /// The address to use here for one that a member has told of.
    pub(super) fn import(&self, address: &Address, teller: PeerId) -> Address {
        self.connections
            .member(teller)
            .map_or_else(|| address.clone(), |c| address.imported(&c.address))
    }

    /// Acts on an answer to one of this peer's own dials.
    pub(super) fn reply(&mut self, source: &Source, reply: Greeting<'_>) -> Option<()> {
        let (name, now) = (reply.dial(), self.now);
        let ours =
            |c: &&mut Connection| matches!(&c.state, LinkState::Dialing(d) if d.name == name);
        let connection = self.connections.iter_mut().find(ours)?;
        let LinkState::Dialing(dialer) = &mut connection.state else { return None };
        let joining = connection.relation == Relation::Host;
        match dialer.hear(reply, now) {
            Some(DialOutcome::Linked(link, answer, hash)) => {
                (connection.state, connection.last_acked) = (LinkState::Open(*link), now);
                if let Some(entry) = connection.routing.proxy.take_if(|_| !answer.forwarded) {
                    // The entry has become the arbiter.
                    (connection.address, self.entry) = (entry, None);
                }
                let route = match *source {
                    Source::Forwarded { relay, .. } => Route::Via(relay),
                    _ if connection.routing.proxy.is_some() => Route::Proxy,
                    _ => Route::Direct,
                };
                connection.routing.take(route, now);
                if joining {
                    connection.relation = Relation::Member(answer.peer);
                    let Some(challenge) = answer.challenge else {
                        self.notices.push_back(Notice::Refused(Refusal::Malformed.into()));
                        return None;
                    };
                    let application = Application::new(&self.identity, challenge, hash);
                    connection.candidacy = Candidacy::Sending(application);
                }
            }
            Some(DialOutcome::Refused(rejection)) if joining => {
                self.notices.push_back(Notice::Refused(rejection));
            }
            Some(DialOutcome::Redirected(arbiter)) if joining && self.entry.is_none() => {
                let arbiter = arbiter.imported(&connection.address);
                self.entry = Some(std::mem::replace(&mut connection.address, arbiter));
                connection.last_acked = now;
            }
            Some(DialOutcome::Redirected(arbiter)) if joining => {
                if let Some(entry) = &connection.routing.proxy {
                    connection.address = arbiter.imported(entry);
                }
            }
            Some(DialOutcome::ToldToWait) if joining => connection.last_acked = now,
            _ => {}
        }
        Some(())
    }
}
