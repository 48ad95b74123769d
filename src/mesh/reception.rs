//! The listening side of the mesh: turns hellos into connections, or sends their callers on.

use std::collections::VecDeque;

use super::application::Candidacy;
use super::connection::{Connection, LinkState, Relation};
use super::credentials::Credentials;
use super::links::{Links, Membership};
use super::notice::Notice;
use super::proxy::Proxy;
use super::routing::{Route, Source};
use super::section::{MAX_FORWARDED, Section};
use crate::identity::PlayerKey;
use crate::link::greeting::{Answer, Greeting, Purpose};
use crate::link::listener::{Accepted, Origin, VerifiedHello, refuse};
use crate::transport::address::Address;
use crate::values::{Departure, DropCause, Limit, Refusal, Rejection, Token};

/// How many refused dials are remembered.
const REFUSALS_KEPT: usize = 64;
const TOO_MANY_CALLERS: Refusal = Refusal::OverLimit(Limit::Handshakes);

#[derive(Default)]
pub(super) struct Reception {
    /// The dials that were turned away last, so that their retries are reported once.
    turned_away: VecDeque<Token>,
    pub(super) proxy: Proxy,
}

impl Reception {
    /// Answers a knock or a hello, by the way that it came.
    pub(super) fn greet(
        &mut self,
        links: &mut Links,
        credentials: &mut Credentials,
        source: &Source,
        greeting: &Greeting<'_>,
    ) -> Result<(), DropCause> {
        let reply = self.reply_to(links, credentials, source, greeting);
        let reply = reply.ok_or(DropCause::UnwantedGreeting)?;
        match *source {
            Source::Direct(ref from) => links.socket.send(from, &reply),
            Source::Forwarded { relay, peer } => {
                links.connections.send_via(relay, &Section::ForwardTo(peer, &reply), 0);
            }
            Source::Joiner { relay, dial, .. } => {
                links.connections.send_via(relay, &Section::ToJoiner(dial, &reply), 0);
            }
        }
        Ok(())
    }

    /// The reply that a greeting deserves, if any. Only a member of a match replies at all.
    fn reply_to(
        &mut self,
        links: &mut Links,
        credentials: &mut Credentials,
        source: &Source,
        greeting: &Greeting<'_>,
    ) -> Option<Vec<u8>> {
        let membership = links.membership?;
        let listener = &credentials.listener;
        let direct_from = source.direct();
        let (dial, cookie, version, offer) = match *greeting {
            Greeting::Knock { dial, .. } => {
                return Some(listener.challenge(direct_from?, dial, links.now));
            }
            Greeting::Hello { dial, cookie, version, offer } => (dial, cookie, version, offer),
            _ => return None,
        };
        // A hello that a member forwards needs no cookie, since the reply goes to that member.
        if direct_from.is_some_and(|from| !listener.issued(cookie, from, dial, links.now)) {
            return None;
        }
        // A hello is repeated if the first reply was lost, and then gets the same one.
        if let Some(connection) = links.connections.iter().find(|c| c.dial == Some(dial)) {
            let LinkState::Offered { accept, .. } = &connection.state else { return None };
            return Some(accept.clone());
        }

        let is_loopback = direct_from.is_some_and(Address::is_loopback);
        let origin = if is_loopback { Origin::Loopback } else { Origin::Elsewhere };
        let hello = match listener.open(dial, cookie, version, offer, origin) {
            Ok(hello) => hello,
            Err(rejection) => return Some(self.refuse(links, direct_from?, dial, rejection)),
        };

        let token = hello.offer.token;
        let index = match hello.offer.purpose {
            Purpose::Meet { from, to } => {
                let is_forged = matches!(*source, Source::Forwarded { peer, .. } if peer != from);
                // Of two members, it is the newer that dials.
                if is_forged || to != credentials.token || from <= membership.me {
                    return None;
                }
                // A link is made once per member, so nobody can later take one over.
                links.connections.iter().position(|c| {
                    c.member() == Some(from) && c.token == token && c.confirmed().is_none()
                })?
            }
            _ if links.connections.iter().any(|connection| connection.token == token) => {
                return None;
            }
            purpose if !membership.is_arbiter() => {
                return self.send_on(links, direct_from?, greeting, purpose, membership);
            }
            Purpose::Join | Purpose::JoinForwarded => {
                let (from, route) = match source {
                    Source::Direct(from) => (from, Route::Direct),
                    Source::Joiner { relay, address, .. } => {
                        (address.as_ref()?, Route::ToJoiner(*relay, dial))
                    }
                    Source::Forwarded { .. } => return None,
                };
                match enlist(links, from, token, route) {
                    Ok(index) => index,
                    Err(refusal) => return Some(self.refuse(links, from, dial, refusal.into())),
                }
            }
        };
        accept(links, credentials, index, dial, hello)
    }

    /// The reply to a joiner from a member that is not the arbiter: where that is, or to wait.
    fn send_on(
        &mut self,
        links: &mut Links,
        from: &Address,
        hello: &Greeting<'_>,
        purpose: Purpose,
        Membership { arbiter, .. }: Membership,
    ) -> Option<Vec<u8>> {
        let dial = hello.dial();
        let wait = Greeting::Wait { dial }.to_bytes();
        let Some(connection) = links.connections.member(arbiter) else { return Some(wait) };
        let address = connection.address.exported(Some(from));
        let redirect = Greeting::Redirect { dial, arbiter: address }.to_bytes();
        if connection.address == *from {
            // A new session calls from the arbiter's address, so the arbiter is gone.
            links.notices.push_back(Notice::Lost(arbiter, Departure::Restarted));
            Some(wait)
        } else if connection.stalled {
            Some(wait)
        } else if matches!(purpose, Purpose::Join) {
            Some(redirect)
        } else if self.proxy.add(from, dial, arbiter, links.now) {
            let hello = hello.to_bytes();
            let section = Section::FromJoiner(dial, Some(from.exported(None)), &hello);
            // The arbiter may be another by now than the one that the joiner could not reach.
            links.connections.relay(arbiter, &section).then_some(redirect)
        } else {
            Some(self.refuse(links, from, dial, TOO_MANY_CALLERS.into()))
        }
    }

    /// The reply that turns a caller away. The game hears of each dial once.
    fn refuse(
        &mut self,
        links: &mut Links,
        from: &Address,
        dial: Token,
        rejection: Rejection,
    ) -> Vec<u8> {
        if !self.turned_away.contains(&dial) {
            self.turned_away.truncate(REFUSALS_KEPT - 1);
            self.turned_away.push_front(dial);
            let notice = Notice::TurnedAway(from.clone(), rejection.reason, rejection.weapon);
            links.notices.push_back(notice);
        }
        refuse(dial, rejection)
    }

    /// Passes a datagram on to the arbiter if it comes from a joiner that this peer forwards for,
    /// and says whether it did.
    pub(super) fn forward(&mut self, links: &mut Links, source: &Source, datagram: &[u8]) -> bool {
        let Some(from) = source.direct() else { return false };
        let Some((arbiter, dial)) = self.proxy.dial_of(from, links.now) else { return false };
        let section = Section::FromJoiner(dial, None, datagram);
        datagram.len() <= MAX_FORWARDED && links.connections.relay(arbiter, &section)
    }
}

/// Makes a caller an applicant, as the arbiter, and returns the index of its connection.
fn enlist(links: &mut Links, from: &Address, token: Token, route: Route) -> Result<usize, Refusal> {
    // One address holds one place in the queue, so that it cannot fill it.
    links.connections.retain(|c| c.relation != Relation::Applicant || c.address != *from);
    let waiting = links.connections.iter().filter(|c| c.peer().is_none()).count();
    if waiting >= Limit::Handshakes.max() {
        return Err(TOO_MANY_CALLERS);
    }
    let mut applicant = Connection::new(Relation::Applicant, token, from.clone(), links.now);
    applicant.routing.take(route, links.now);
    links.connections.push(applicant);
    Ok(links.connections.len() - 1)
}

/// Gives the connection at `index` its link, and returns the reply that tells the caller.
fn accept(
    links: &mut Links,
    credentials: &mut Credentials,
    index: usize,
    dial: Token,
    hello: VerifiedHello,
) -> Option<Vec<u8>> {
    let connection = &links.connections[index];
    let is_joiner = connection.relation == Relation::Applicant;
    let secret = is_joiner.then(|| credentials.new_challenge());
    let answer = Answer {
        challenge: secret.as_ref().map(PlayerKey::id),
        link: credentials.unused_link_id(&links.connections),
        peer: links.membership?.me,
        forwarded: matches!(connection.routing.route, Route::ToJoiner(..)),
    };
    let Accepted { link, hash, reply } = hello.accept(dial, &answer)?;
    let connection = &mut links.connections[index];
    connection.dial = Some(dial);
    connection.candidacy = match secret {
        Some(secret) => Candidacy::Challenged(secret, hash),
        None => Candidacy::None,
    };
    connection.state = LinkState::Offered { link, accept: reply.clone() };
    Some(reply)
}
