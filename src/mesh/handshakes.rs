//! Turns greetings into connections.

use super::connection::{Connection, LinkState, Relation};
use super::notice::Notice;
use super::routing::{Route, Source};
use super::{Membership, Mesh};
use crate::link::dialer::{DialOutcome, Dialer};
use crate::link::greeting::{Answer, Greeting, LinkId, Offer, Purpose};
use crate::link::listener::{VerifiedHello, refuse};
use crate::transport::address::Address;
use crate::values::{Departure, Limit, Refusal, Token};

/// How many refused dials are remembered.
const REFUSALS_KEPT: usize = 64;

impl Mesh {
    fn unused_link_id(&mut self) -> LinkId {
        loop {
            let id = LinkId(self.random.bytes());
            if self.connections.iter().all(|connection| connection.link_id() != Some(id)) {
                return id;
            }
        }
    }

    pub(super) fn dial(&mut self, purpose: Purpose) -> LinkState {
        let link = self.unused_link_id();
        let offer = Offer {
            config_digest: self.listener.config_digest.clone(),
            token: self.token,
            link,
            purpose,
        };
        Dialer::new(Token(self.random.bytes()), &offer, self.listener.key.as_ref())
            .map_or(LinkState::Awaited, |dial| LinkState::Dialing(Box::new(dial)))
    }

    /// Acts on a greeting. `None` means that it was ignored.
    pub(super) fn greet(&mut self, source: &Source, greeting: Greeting<'_>) -> Option<()> {
        let dial = greeting.dial();
        match (greeting, source) {
            (Greeting::Knock { .. }, Source::Direct(from)) => {
                self.membership?;
                let challenge = self.listener.challenge(from, dial, self.now);
                self.socket.send(from, &challenge);
            }
            (Greeting::Hello { cookie, version, offer, .. }, _) => {
                if matches!(source, Source::Direct(from) if !self.listener.issued(cookie, from, dial, self.now))
                {
                    return None;
                }
                let answer = self.hello(source, dial, version, offer)?;
                match *source {
                    Source::Direct(ref from) => self.socket.send(from, &answer),
                    Source::Forwarded { relay, peer } => {
                        self.connections.send_via(relay, peer, &answer)
                    }
                }
            }
            (reply, _) => self.reply(source, reply)?,
        }
        Some(())
    }

    /// The answer to a hello, if it deserves one.
    fn hello(
        &mut self,
        source: &Source,
        dial: Token,
        version: u16,
        offer: &[u8],
    ) -> Option<Vec<u8>> {
        let membership = self.membership?;
        if let Some(connection) =
            self.connections.iter().find(|connection| connection.dial == Some(dial))
        {
            let LinkState::Offered { accept, .. } = &connection.state else { return None };
            return Some(accept.clone());
        }
        let caller = match (self.listener.open(version, offer), source) {
            (Ok(caller), _) => caller,
            (Err(refusal), Source::Direct(from)) => return Some(self.refuse(from, dial, refusal)),
            (Err(_), Source::Forwarded { .. }) => return None,
        };
        match (caller.offer.purpose, source) {
            (Purpose::Join, Source::Direct(from)) => self.join(from, dial, caller, membership),
            (Purpose::Meet { from, to }, _) if to == self.token && from > membership.me => {
                if matches!(*source, Source::Forwarded { peer, .. } if peer != from) {
                    return None;
                }
                // A link is made once per member, so nobody can later take one over.
                let index = self.connections.iter().position(|connection| {
                    connection.member() == Some(from)
                        && connection.token == caller.offer.token
                        && connection.confirmed().is_none()
                })?;
                self.accept(index, dial, caller, membership)
            }
            _ => None,
        }
    }

    fn join(
        &mut self,
        from: &Address,
        dial: Token,
        caller: VerifiedHello,
        membership: Membership,
    ) -> Option<Vec<u8>> {
        let token = caller.offer.token;
        if self.connections.iter().any(|connection| connection.token == token) {
            return None;
        }
        if membership.arbiter != membership.me {
            let arbiter =
                self.connections.member(membership.arbiter).filter(|arbiter| !arbiter.stalled)?;
            if arbiter.address == *from {
                self.notices.push_back(Notice::Lost(membership.arbiter, Departure::Restarted));
                return None;
            }
            return Some(Greeting::Redirect { dial, arbiter: arbiter.address.clone() }.to_bytes());
        }
        // One address holds one place in the queue, so that it cannot fill it.
        self.connections.retain(|c| c.relation != Relation::Applicant || c.address != *from);
        let waiting =
            self.connections.iter().filter(|connection| connection.peer().is_none()).count();
        if waiting >= Limit::Handshakes.max() {
            return Some(self.refuse(from, dial, Refusal::OverLimit(Limit::Handshakes)));
        }
        self.connections.push(Connection::new(Relation::Applicant, token, from.clone(), self.now));
        self.accept(self.connections.len() - 1, dial, caller, membership)
    }

    fn accept(
        &mut self,
        index: usize,
        dial: Token,
        caller: VerifiedHello,
        membership: Membership,
    ) -> Option<Vec<u8>> {
        let answer =
            Answer { link: self.unused_link_id(), peer: membership.me, salt: self.random.bytes() };
        let (link, accept) = caller.accept(dial, &answer)?;
        let connection = &mut self.connections[index];
        connection.dial = Some(dial);
        connection.state = LinkState::Offered { link, accept: accept.clone() };
        Some(accept)
    }

    fn refuse(&mut self, from: &Address, dial: Token, refusal: Refusal) -> Vec<u8> {
        if !self.turned_away.contains(&dial) {
            self.turned_away.truncate(REFUSALS_KEPT - 1);
            self.turned_away.push_front(dial);
            self.notices.push_back(Notice::TurnedAway(from.clone(), refusal));
        }
        refuse(dial, refusal)
    }

    /// Acts on an answer to one of this peer's own dials.
    fn reply(&mut self, source: &Source, reply: Greeting<'_>) -> Option<()> {
        let (name, now) = (reply.dial(), self.now);
        let ours =
            |c: &&mut Connection| matches!(&c.state, LinkState::Dialing(dial) if dial.name == name);
        let connection = self.connections.iter_mut().find(ours)?;
        let LinkState::Dialing(dial) = &mut connection.state else { return None };
        let joining = connection.relation == Relation::Host;
        match dial.hear(reply, now) {
            Some(DialOutcome::Linked(link, peer)) => {
                connection.state = LinkState::Open(link);
                connection.last_acked = now;
                let route = match *source {
                    Source::Direct(_) => Route::Direct,
                    Source::Forwarded { relay, .. } => Route::Via(relay),
                };
                connection.routing.take(route, now);
                if joining {
                    connection.relation = Relation::Member(peer);
                }
            }
            Some(DialOutcome::Refused(refusal)) if joining => {
                self.notices.push_back(Notice::Refused(refusal));
            }
            Some(DialOutcome::Redirected(arbiter)) if joining => connection.address = arbiter,
            _ => {}
        }
        Some(())
    }
}
