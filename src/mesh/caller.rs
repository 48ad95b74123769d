//! The calling side of the mesh: this peer's own dials, and its way to the arbiter as a joiner.
//!
//! A joiner calls any member, its *entry*, which names the arbiter's address. If nothing answers
//! there, it calls the entry again and asks to be forwarded. If the arbiter goes before the welcome
//! has come, it starts again at the entry. A joiner that has a room code first searches for an entry.

use std::time::Duration;

use super::application::{Application, Candidacy};
use super::connection::{Connection, LinkState, Relation};
use super::credentials::Credentials;
use super::links::Links;
use super::notice::Notice;
use super::routing::{Route, Source};
use super::search::Search;
use crate::link::dialer::DialOutcome;
use crate::link::greeting::{Answer, Greeting, Purpose};
use crate::link::query::CodeTag;
use crate::transport::address::Address;
use crate::values::{DropCause, Refusal, Token};

/// How long the arbiter's own address gets to answer a knock. Going on too soon costs little, since
/// a forwarded link keeps trying the direct path.
const KNOCK_TIME: Duration = Duration::from_millis(700);
/// How long it gets for the whole handshake, once it has answered.
const HANDSHAKE_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Caller {
    /// The member that this peer called, if that sent it on to the arbiter.
    entry: Option<Address>,
    /// Until a joiner that has a room code is in the match.
    pub(super) search: Option<Search>,
}

impl Caller {
    /// Starts to join the match that has a member at `entry`.
    pub(super) fn call(
        &mut self,
        links: &mut Links,
        credentials: &mut Credentials,
        entry: Address,
    ) {
        self.entry = None;
        // The host's token comes with the welcome.
        let mut host = Connection::new(Relation::Host, Token([0; 8]), entry, links.now);
        host.state = credentials.dial(Purpose::Join, &links.connections);
        links.connections.clear();
        links.connections.push(host);
    }

    /// Calls the member that has answered the search, if one is wanted.
    pub(super) fn hear_member(
        &mut self,
        links: &mut Links,
        credentials: &mut Credentials,
        source: &Source,
        dial: Token,
        code: CodeTag,
    ) -> Result<(), DropCause> {
        let from = source.direct().ok_or(DropCause::UnwantedGreeting)?;
        if self.search.as_ref().is_some_and(|search| search.accepts(links, dial, code)) {
            credentials.renew_token();
            self.call(links, credentials, from.clone());
        }
        Ok(())
    }

    /// Starts again with the search or at the entry, unless the arbiter was the only member that this
    /// peer knew of. Says whether it did.
    pub(super) fn call_again(&mut self, links: &mut Links, credentials: &mut Credentials) -> bool {
        if self.search.is_some() {
            links.connections.clear();
            return true;
        }
        let Some(entry) = self.entry.take() else { return false };
        credentials.renew_token();
        self.call(links, credentials, entry);
        true
    }

    /// Starts again at the entry, or else at the former arbiter, which names its successor.
    pub(super) fn call_successor(&mut self, links: &mut Links, credentials: &mut Credentials) {
        let Some(former) = links.connections.first().filter(|it| it.member().is_some()) else {
            return;
        };
        self.entry.get_or_insert_with(|| former.address.clone());
        self.call_again(links, credentials);
    }

    /// Acts on a join that gets no answer, before it times out.
    pub(super) fn watch(
        &mut self,
        links: &mut Links,
        credentials: &mut Credentials,
        timeout: Duration,
    ) {
        if let Some(search) = &mut self.search {
            search.advance(links, timeout);
        }
        let Some(host) = links.connections.first() else { return };
        let (Relation::Host, LinkState::Dialing(dialer)) = (host.relation, &host.state) else {
            return;
        };
        let Some(entry) = &self.entry else {
            // There is no point in waiting if the knocks do not even leave this machine.
            if !dialer.was_answered()
                && let Some(error) = links.socket.lasting_send_error()
            {
                links
                    .notices
                    .push_back(Notice::TransportFailed(Refusal::CannotSend, error.to_string()));
            }
            return;
        };

        // The arbiter's own address has not answered in time, so the entry is asked to forward.
        let patience = if dialer.was_answered() { HANDSHAKE_TIME } else { KNOCK_TIME };
        let waited = links.now.saturating_sub(host.last_acked);
        if host.routing.proxy.is_none() && waited > patience.min(timeout / 2) {
            credentials.renew_token();
            let state = credentials.dial(Purpose::JoinForwarded, &links.connections);
            let host = &mut links.connections[0];
            host.state = state;
            host.routing.proxy = Some(entry.clone());
            host.last_acked = links.now;
        }
    }

    /// Acts on an answer to one of this peer's own dials.
    pub(super) fn hear(
        &mut self,
        links: &mut Links,
        credentials: &Credentials,
        source: &Source,
        reply: Greeting<'_>,
    ) -> Result<(), DropCause> {
        let now = links.now;
        let connection = links.connections.iter_mut().find(|c| c.is_dialing(reply.dial()));
        let connection = connection.ok_or(DropCause::UnwantedGreeting)?;
        let LinkState::Dialing(dialer) = &mut connection.state else {
            return Err(DropCause::UnwantedGreeting);
        };
        // The entry's cookie may come after its redirect, and the arbiter would not take that.
        let is_from_entry = self.entry.is_some() && self.entry.as_ref() == source.direct();
        let calls_arbiter = connection.routing.proxy.is_none()
            && self.entry.as_ref() != Some(&connection.address)
            && connection.relation == Relation::Host;
        if is_from_entry && calls_arbiter && matches!(reply, Greeting::Challenge { .. }) {
            return Err(DropCause::UnwantedGreeting);
        }
        let Some(outcome) = dialer.hear(reply, now) else { return Ok(()) };
        let is_joining = connection.relation == Relation::Host;
        match outcome {
            DialOutcome::Linked(link, answer, hash) => {
                connection.state = LinkState::Open(*link);
                connection.last_acked = now;
                self.choose_route(connection, source, &answer, now);
                if is_joining {
                    connection.relation = Relation::Member(answer.peer);
                    let Some(challenge) = answer.challenge else {
                        links.notices.push_back(Notice::Refused(Refusal::Malformed.into()));
                        return Err(DropCause::UnwantedGreeting);
                    };
                    let application = Application::new(&credentials.identity, challenge, hash);
                    connection.candidacy = Candidacy::Sending(application);
                }
            }
            // A dial between two members goes on until it is accepted or times out.
            _ if !is_joining => {}
            DialOutcome::Refused(rejection) => links.notices.push_back(Notice::Refused(rejection)),
            DialOutcome::Redirected(arbiter) => self.follow_redirect(connection, &arbiter, now),
            DialOutcome::ToldToWait => connection.last_acked = now,
        }
        Ok(())
    }

    /// Sends a new link's traffic back the way that the answer came.
    fn choose_route(
        &mut self,
        connection: &mut Connection,
        source: &Source,
        answer: &Answer,
        now: Duration,
    ) {
        if !answer.forwarded
            && let Some(entry) = connection.routing.proxy.take()
        {
            // The entry has become the arbiter, and has answered for itself.
            connection.address = entry;
            self.entry = None;
        }
        let route = match *source {
            Source::Forwarded { relay, .. } => Route::Via(relay),
            _ if connection.routing.proxy.is_some() => Route::Proxy,
            _ => Route::Direct,
        };
        connection.routing.take(route, now);
    }

    fn follow_redirect(&mut self, host: &mut Connection, arbiter: &Address, now: Duration) {
        if self.entry.is_none() {
            let arbiter = arbiter.imported(&host.address);
            self.entry = Some(std::mem::replace(&mut host.address, arbiter));
            host.last_acked = now;
        } else if let Some(entry) = &host.routing.proxy {
            // The entry forwards to whoever is the arbiter by now, so the probes must go there too.
            host.address = arbiter.imported(entry);
        }
    }
}
