//! Turns greetings into channels.

use super::channel::{Channel, Standing, Wire};
use super::inbound::Source;
use super::routing::Route;
use super::{Mesh, Notice, Place};
use crate::link::LinkId;
use crate::link::dial::{Dial, Outcome};
use crate::link::gate::{Caller, refuse};
use crate::link::greeting::{Answer, Greeting, Offer, Purpose};
use crate::transport::address::Address;
use crate::values::ids::Token;
use crate::values::limits::Limit;
use crate::values::reasons::{Departure, Refusal};

/// How many refused dials are remembered.
const REMEMBERED: usize = 64;

impl Mesh {
    fn unused_link_id(&mut self) -> LinkId {
        loop {
            let id = LinkId(self.random.bytes());
            if self.channels.iter().all(|channel| channel.link_id() != Some(id)) {
                return id;
            }
        }
    }

    pub(super) fn dial(&mut self, purpose: Purpose) -> Wire {
        let link = self.unused_link_id();
        let offer = Offer { terms: self.gate.terms.clone(), token: self.token, link, purpose };
        Dial::new(Token(self.random.bytes()), &offer, self.gate.key.as_ref())
            .map_or(Wire::Awaited, |dial| Wire::Dialling(Box::new(dial)))
    }

    /// Acts on a greeting. `None` means that it was ignored.
    pub(super) fn greet(&mut self, source: &Source, greeting: Greeting<'_>) -> Option<()> {
        let dial = greeting.dial();
        match (greeting, source) {
            (Greeting::Knock { .. }, Source::Direct(from)) => {
                self.place?;
                let challenge = self.gate.challenge(from, dial, self.now);
                self.socket.send(from, &challenge);
            }
            (Greeting::Hello { cookie, version, offer, .. }, _) => {
                if matches!(source, Source::Direct(from) if !self.gate.issued(cookie, from, dial, self.now))
                {
                    return None;
                }
                let answer = self.hello(source, dial, version, offer)?;
                match *source {
                    Source::Direct(ref from) => self.socket.send(from, &answer),
                    Source::Forwarded { relay, peer } => self.send_via(relay, peer, &answer),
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
        let place = self.place?;
        if let Some(channel) = self.channels.iter().find(|channel| channel.dial == Some(dial)) {
            let Wire::Offered { accept, .. } = &channel.wire else { return None };
            return Some(accept.clone());
        }
        let caller = match (self.gate.open(version, offer), source) {
            (Ok(caller), _) => caller,
            (Err(refusal), Source::Direct(from)) => return Some(self.refuse(from, dial, refusal)),
            (Err(_), Source::Forwarded { .. }) => return None,
        };
        match (caller.offer.purpose, source) {
            (Purpose::Join, Source::Direct(from)) => self.join(from, dial, caller, place),
            (Purpose::Meet { from, to }, _) if to == self.token && from > place.me => {
                if matches!(*source, Source::Forwarded { peer, .. } if peer != from) {
                    return None;
                }
                // A link is made once per member, so nobody can later take one over.
                let index = self.channels.iter().position(|channel| {
                    channel.member() == Some(from)
                        && channel.token == caller.offer.token
                        && channel.confirmed().is_none()
                })?;
                self.accept(index, dial, caller, place)
            }
            _ => None,
        }
    }

    fn join(
        &mut self,
        from: &Address,
        dial: Token,
        caller: Caller,
        place: Place,
    ) -> Option<Vec<u8>> {
        let token = caller.offer.token;
        if self.channels.iter().any(|channel| channel.token == token) {
            return None;
        }
        if place.arbiter != place.me {
            let arbiter = self.channel(place.arbiter).filter(|arbiter| !arbiter.stalled)?;
            if arbiter.address == *from {
                self.notices.push_back(Notice::Lost(place.arbiter, Departure::Restarted));
                return None;
            }
            return Some(Greeting::Redirect { dial, arbiter: arbiter.address.clone() }.to_bytes());
        }
        // One address holds one place in the queue, so that it cannot fill it.
        self.channels.retain(|c| c.standing != Standing::Applicant || c.address != *from);
        let waiting = self.channels.iter().filter(|channel| channel.peer().is_none()).count();
        if waiting >= Limit::Handshakes.max() {
            return Some(self.refuse(from, dial, Refusal::OverLimit(Limit::Handshakes)));
        }
        self.channels.push(Channel::new(Standing::Applicant, token, from.clone(), self.now));
        self.accept(self.channels.len() - 1, dial, caller, place)
    }

    fn accept(
        &mut self,
        index: usize,
        dial: Token,
        caller: Caller,
        place: Place,
    ) -> Option<Vec<u8>> {
        let answer =
            Answer { link: self.unused_link_id(), peer: place.me, salt: self.random.bytes() };
        let (link, accept) = caller.accept(dial, &answer)?;
        let channel = &mut self.channels[index];
        channel.dial = Some(dial);
        channel.wire = Wire::Offered { link, accept: accept.clone() };
        Some(accept)
    }

    fn refuse(&mut self, from: &Address, dial: Token, refusal: Refusal) -> Vec<u8> {
        if !self.turned_away.contains(&dial) {
            self.turned_away.truncate(REMEMBERED - 1);
            self.turned_away.push_front(dial);
            self.notices.push_back(Notice::TurnedAway(from.clone(), refusal));
        }
        refuse(dial, refusal)
    }

    /// Acts on an answer to one of this peer's own dials.
    fn reply(&mut self, source: &Source, reply: Greeting<'_>) -> Option<()> {
        let (name, now) = (reply.dial(), self.now);
        let ours = |c: &&mut Channel| matches!(&c.wire, Wire::Dialling(dial) if dial.name == name);
        let channel = self.channels.iter_mut().find(ours)?;
        let Wire::Dialling(dial) = &mut channel.wire else { return None };
        let joining = channel.standing == Standing::Host;
        match dial.hear(reply, now) {
            Some(Outcome::Linked(link, peer)) => {
                channel.wire = Wire::Open(link);
                channel.progress = now;
                let route = match *source {
                    Source::Direct(_) => Route::Direct,
                    Source::Forwarded { relay, .. } => Route::Via(relay),
                };
                channel.routing.take(route, now);
                if joining {
                    channel.standing = Standing::Member(peer);
                }
            }
            Some(Outcome::Refused(refusal)) if joining => {
                self.notices.push_back(Notice::Refused(refusal));
            }
            Some(Outcome::Redirected(arbiter)) if joining => channel.address = arbiter,
            _ => {}
        }
        Some(())
    }
}
