//! The listening side of the mesh: turns hellos into connections, or sends their callers on.

use super::application::Candidacy;
use super::connection::{Connection, LinkState, Relation};
use super::notice::Notice;
use super::routing::{Route, Source};
use super::section::Section;
use super::{Membership, Mesh};
use crate::link::greeting::{Answer, Greeting, Purpose};
use crate::link::listener::{Accepted, Origin, VerifiedHello, refuse};
use crate::transport::address::Address;
use crate::values::{Departure, Limit, PlayerKey, Refusal, Rejection, Token};

/// How many refused dials are remembered.
const REFUSALS_KEPT: usize = 64;

impl Mesh {
    /// Acts on a greeting. `None` means that it was ignored.
    pub(super) fn greet(&mut self, source: &Source, greeting: Greeting<'_>) -> Option<()> {
        let (dial, now) = (greeting.dial(), self.now);
        let answer = match (&greeting, source) {
            (Greeting::Knock { .. }, Source::Direct(from)) => {
                self.membership?;
                self.listener.challenge(from, dial, now)
            }
            (&Greeting::Hello { cookie, .. }, Source::Direct(from))
                if !self.listener.issued(cookie, from, dial, now) =>
            {
                return None;
            }
            (Greeting::Hello { .. }, _) => self.hello(source, &greeting)?,
            _ => return self.reply(source, greeting),
        };
        match *source {
            Source::Direct(ref from) => self.socket.send(from, &answer),
            Source::Forwarded { relay, peer } => {
                self.connections.send_via(relay, &Section::ForwardTo(peer, &answer), 0)
            }
            Source::Joiner { relay, dial, .. } => {
                self.connections.send_via(relay, &Section::ToJoiner(dial, &answer), 0)
            }
        }
        Some(())
    }

    /// The answer to a hello, if it deserves one.
    fn hello(&mut self, source: &Source, greeting: &Greeting<'_>) -> Option<Vec<u8>> {
        let (membership, &Greeting::Hello { dial, cookie, version, offer }) =
            (self.membership?, greeting)
        else {
            return None;
        };
        if let Some(connection) = self.connections.iter().find(|c| c.dial == Some(dial)) {
            let LinkState::Offered { accept, .. } = &connection.state else { return None };
            return Some(accept.clone());
        }
        let origin = match source {
            Source::Direct(from) if from.is_loopback() => Origin::Loopback,
            _ => Origin::Elsewhere,
        };
        let hello = match (self.listener.open(dial, cookie, version, offer, origin), source) {
            (Ok(hello), _) => hello,
            (Err(rejection), Source::Direct(from)) => {
                return Some(self.refuse(from, dial, rejection));
            }
            (Err(_), _) => return None,
        };
        let (token, is_arbiter) = (hello.offer.token, membership.arbiter == membership.me);
        match (hello.offer.purpose, source) {
            (Purpose::Meet { from, to }, _) => {
                let forged = matches!(*source, Source::Forwarded { peer, .. } if peer != from);
                // A link is made once per member, so nobody can later take one over.
                let index = self.connections.iter().position(|c| {
                    c.member() == Some(from) && c.token == token && c.confirmed().is_none()
                });
                let index =
                    index.filter(|_| to == self.token && from > membership.me && !forged)?;
                self.accept(index, dial, hello, membership)
            }
            _ if self.connections.iter().any(|connection| connection.token == token) => None,
            (_, Source::Direct(from)) if is_arbiter => {
                self.enlist(from, Route::Direct, dial, hello, membership)
            }
            (_, &Source::Joiner { relay, address: Some(ref from), .. }) if is_arbiter => {
                self.enlist(from, Route::ToJoiner(relay, dial), dial, hello, membership)
            }
            (purpose, Source::Direct(from)) => self.send_on(from, greeting, purpose, membership),
            _ => None,
        }
    }

    /// A member's answer to a joiner: where the arbiter is, or to wait for one.
    fn send_on(
        &mut self,
        from: &Address,
        hello: &Greeting<'_>,
        purpose: Purpose,
        Membership { arbiter, .. }: Membership,
    ) -> Option<Vec<u8>> {
        let (dial, wait) = (hello.dial(), Greeting::Wait { dial: hello.dial() }.to_bytes());
        let Some(connection) = self.connections.member(arbiter) else { return Some(wait) };
        let address = connection.address.exported(Some(from));
        let redirect = Greeting::Redirect { dial, arbiter: address }.to_bytes();
        if connection.address == *from {
            self.notices.push_back(Notice::Lost(arbiter, Departure::Restarted));
            Some(wait)
        } else if connection.stalled {
            Some(wait)
        } else if matches!(purpose, Purpose::Join) {
            Some(redirect)
        } else if self.proxy.add(from, dial, arbiter, self.now) {
            let hello = hello.to_bytes();
            let section = Section::FromJoiner(dial, Some(from.exported(None)), &hello);
            // The arbiter may be another by now than the one that the joiner could not reach.
            self.connections.relay(arbiter, &section).then_some(redirect)
        } else {
            Some(self.refuse(from, dial, Refusal::OverLimit(Limit::Handshakes).into()))
        }
    }

    /// Makes a caller an applicant, as the arbiter.
    fn enlist(
        &mut self,
        from: &Address,
        route: Route,
        dial: Token,
        hello: VerifiedHello,
        membership: Membership,
    ) -> Option<Vec<u8>> {
        // One address holds one place in the queue, so that it cannot fill it.
        self.connections.retain(|c| c.relation != Relation::Applicant || c.address != *from);
        let waiting = self.connections.iter().filter(|c| c.peer().is_none()).count();
        if waiting >= Limit::Handshakes.max() {
            return Some(self.refuse(from, dial, Refusal::OverLimit(Limit::Handshakes).into()));
        }
        let mut applicant =
            Connection::new(Relation::Applicant, hello.offer.token, from.clone(), self.now);
        applicant.routing.take(route, self.now);
        self.connections.push(applicant);
        self.accept(self.connections.len() - 1, dial, hello, membership)
    }

    fn accept(
        &mut self,
        index: usize,
        dial: Token,
        hello: VerifiedHello,
        membership: Membership,
    ) -> Option<Vec<u8>> {
        let forwarded = matches!(self.connections[index].routing.route, Route::ToJoiner(..));
        let joins = self.connections[index].relation == Relation::Applicant;
        let secret = joins.then(|| PlayerKey::from_bytes(self.random.bytes()));
        let answer = Answer {
            challenge: secret.as_ref().map(PlayerKey::id),
            link: self.unused_link_id(),
            peer: membership.me,
            forwarded,
        };
        let Accepted { link, hash, reply: accept } = hello.accept(dial, &answer)?;
        let connection = &mut self.connections[index];
        connection.dial = Some(dial);
        connection.candidacy =
            secret.map_or(Candidacy::None, |secret| Candidacy::Challenged(secret, hash));
        connection.state = LinkState::Offered { link, accept: accept.clone() };
        Some(accept)
    }

    fn refuse(&mut self, from: &Address, dial: Token, rejection: Rejection) -> Vec<u8> {
        if !self.turned_away.contains(&dial) {
            self.turned_away.truncate(REFUSALS_KEPT - 1);
            self.turned_away.push_front(dial);
            self.notices.push_back(Notice::TurnedAway(
                from.clone(),
                rejection.reason,
                rejection.weapon,
            ));
        }
        refuse(dial, rejection)
    }
}
