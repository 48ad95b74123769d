//! All links as one: who is reached how, and how often.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Links`] | Holds the socket and the connections, on which the others work |
//! | [`Caller`] | Dials, and finds a joiner's way to the arbiter |
//! | [`Directory`] | Answers those who search for the room code, or for public matches |
//! | [`Reception`] | Answers callers: accepts, redirects, forwards or refuses them |
//! | [`Watchdog`] | Judges silences: stalls, timeouts, and who is to blame |
//! | [`Seeker`] | Looks for members that have timed out, and for a match to go back to |
//! | [`Sender`] | Sends each open link the datagram that it is due |
//!
//! [`Mesh`] hands each call to the right one of them, and in `inbound.rs` each datagram.

pub(crate) mod application;
mod caller;
mod connection;
mod connections;
mod credentials;
mod directory;
mod forwarding;
pub(crate) mod inbound;
mod links;
pub(crate) mod match_list;
pub(crate) mod notice;
mod outbound;
pub(crate) mod packer;
mod proxy;
mod reception;
mod routing;
mod scheduler;
mod search;
pub(crate) mod section;
mod seeker;
mod socket;
pub(crate) mod stats;
mod unreliable;
mod watchdog;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::SendTimes;
use crate::codec::Malformed;
use crate::config::Config;
use crate::identity::{CodeSecret, Identity, Room};
use crate::link::chunk::Stream;
use crate::link::digest::ConfigDigest;
use crate::link::greeting::Purpose;
use crate::link::order::Reorderer;
use crate::link::query::Occupancy;
use crate::link::send_stream::SendStream;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{Departure, Limit, PeerId, Random, Refusal, Token};
use application::Screening;
use caller::Caller;
use connection::{Connection, Relation};
use credentials::Credentials;
use directory::Directory;
use forwarding::Unwrapped;
use links::{Links, Membership};
use notice::{Applicant, Notice};
use outbound::Sender;
use packer::StatePayload;
use reception::Reception;
use search::Search;
use section::Farewell;
use seeker::Seeker;
use stats::{PeerStats, Stats};
use watchdog::Watchdog;

/// Unacknowledged bytes of messages or of a welcome beyond which they are bulk: two datagrams' worth.
const LIVE_MESSAGES: usize = 2000;

pub(crate) struct Mesh {
    links: Links,
    credentials: Credentials,
    caller: Caller,
    directory: Directory,
    reception: Reception,
    watchdog: Watchdog,
    seeker: Seeker,
    sender: Sender,
    reorderer: Reorderer,
    /// Datagrams that arrived inside others, and are read next.
    unwrapped: VecDeque<Unwrapped>,
}

/// Who this peer is, and whom it has links to.
impl Mesh {
    pub(crate) fn new(
        transport: Box<dyn Transport>,
        config: Arc<Config>,
        config_digest: ConfigDigest,
        room: Room,
        identity: Identity,
        random: Random,
    ) -> Self {
        Self {
            links: Links::new(transport),
            credentials: Credentials::new(&config, config_digest, room, identity, random),
            caller: Caller::default(),
            directory: Directory::new(&config),
            reception: Reception::default(),
            watchdog: Watchdog::new(&config),
            seeker: Seeker::default(),
            sender: Sender::new(config),
            reorderer: Reorderer::default(),
            unwrapped: VecDeque::new(),
        }
    }

    pub(crate) fn token(&self) -> Token {
        self.credentials.token
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.credentials.identity
    }

    pub(crate) fn transport(&self) -> &dyn Transport {
        self.links.socket.transport()
    }

    pub(crate) fn room(&self) -> &Room {
        &self.credentials.listener.room
    }

    /// Takes the room from the welcome. It must come before any member is added, and so dialled.
    pub(crate) fn set_room(&mut self, room: Room) {
        self.credentials.listener.room = room;
    }

    /// Starts to join the match that has a member at `entry`.
    pub(crate) fn call(&mut self, entry: Address) {
        self.caller.call(&mut self.links, &mut self.credentials, entry);
    }

    /// Starts to join the match that has this room code.
    pub(crate) fn search(&mut self, code: CodeSecret) {
        self.caller.search = Some(Search::new(code, self.credentials.new_dial()));
    }

    /// Keeps the match findable through this peer, which is at `place` in the line of succession.
    pub(crate) fn advertise(&mut self, place: usize, occupancy: Occupancy) {
        self.directory.occupancy = occupancy;
        self.directory.set_place(&mut self.links, &self.credentials.listener.room, Some(place));
    }

    /// Answers no more greetings, and searches no more.
    fn withdraw(&mut self) {
        self.links.membership = None;
        self.caller.search = None;
        self.directory.set_place(&mut self.links, &self.credentials.listener.room, None);
    }

    /// Starts the join again, if the member that was called is not the one that was lost. Says
    /// whether it did.
    pub(crate) fn call_again(&mut self) -> bool {
        self.caller.call_again(&mut self.links, &mut self.credentials)
    }

    /// Starts the join again, because the arbiter that had answered has been passed over.
    pub(crate) fn call_successor(&mut self) {
        self.caller.call_successor(&mut self.links, &mut self.credentials);
    }

    /// Tells the joiners that wait here to start again.
    pub(crate) fn send_applicants_on(&mut self) {
        let waiting = self.links.connections.iter_mut();
        for applicant in waiting.filter(|it| it.relation == Relation::Applicant) {
            applicant.part(Farewell::CallAgain, self.links.now);
        }
    }

    pub(crate) fn applicants(&self) -> impl Iterator<Item = Applicant> {
        self.links.applicants()
    }

    pub(crate) fn screen(&mut self, token: Token, reached: Screening) {
        self.links.screen(token, reached);
    }

    pub(crate) fn turn_away(&mut self, token: Token, refusal: Refusal, reason: Option<&str>) {
        self.links.turn_away(token, refusal, reason);
    }

    /// Notes that this peer has joined, or that the arbiter has changed.
    pub(crate) fn set_place(&mut self, me: PeerId, arbiter: PeerId) {
        self.links.membership = Some(Membership { me, arbiter });
        self.caller.search = None;
        // The other end of a link that has not opened may only now hear of this peer.
        for connection in self.links.connections.iter_mut() {
            connection.restart_opening(self.links.now);
        }
    }

    /// Gives a new member a connection: the one that it applied on, or a new one that the newer of
    /// the two peers dials.
    pub(crate) fn add(&mut self, peer: PeerId, token: Token, address: &Address) {
        let is_known = |c: &&mut Connection| c.is_applicant(token) || c.member() == Some(peer);
        if let Some(connection) = self.links.connections.iter_mut().find(is_known) {
            connection.relation = Relation::Member(peer);
            connection.token = token;
            return;
        }
        let address = match self.links.membership {
            Some(Membership { arbiter, .. }) => self.links.import(address, arbiter),
            None => address.clone(),
        };
        let mut connection =
            Connection::new(Relation::Member(peer), token, address, self.links.now);
        if let Some(Membership { me, .. }) = self.links.membership
            && me > peer
        {
            let purpose = Purpose::Meet { from: me, to: token };
            connection.state = self.credentials.dial(purpose, &self.links.connections);
        }
        self.links.connections.push(connection);
    }

    /// Ends a member's link for good, and tells it why. One that this peer has kicked first gets
    /// all that was sent to it.
    pub(crate) fn part(&mut self, peer: PeerId, reason: Departure) {
        let Some(connection) = self.links.connections.member_mut(peer) else { return };
        if reason == Departure::TimedOut {
            self.seeker.miss(connection, self.credentials.token, self.links.now);
        }
        if reason == Departure::Kicked && self.links.membership.is_some_and(Membership::is_arbiter)
        {
            connection.relation = Relation::Draining(peer);
            connection.streams.stop_receiving();
        } else {
            connection.part(Farewell::Dropped(reason), self.links.now);
        }
    }

    /// Says goodbye to everyone, and answers no more greetings.
    pub(crate) fn close(&mut self) {
        self.stop_seeking();
        self.withdraw();
        for connection in self.links.connections.iter_mut() {
            if !matches!(connection.relation, Relation::Parting { .. }) {
                connection.part(Farewell::Leaving, self.links.now);
            }
        }
        // No link holds a lease any more, so laminar's memory can go.
        self.reorderer = Reorderer::default();
    }

    /// Whether there is nobody left to talk to, or to say goodbye to.
    pub(crate) fn is_empty(&self) -> bool {
        self.links.connections.is_empty()
    }
}

/// Healing a split.
impl Mesh {
    pub(crate) fn is_seeking(&self) -> bool {
        !self.seeker.is_idle()
    }

    /// Stops seeking the members that the match does not expect back.
    pub(crate) fn seek_only(&mut self, is_expected: impl Fn(PeerId) -> bool) {
        self.seeker.keep(is_expected);
    }

    pub(crate) fn stop_seeking(&mut self) {
        self.seeker = Seeker::default();
    }

    /// Gives up the match, whose members are sought for `time` from now on.
    pub(crate) fn give_up_match(&mut self, time: Duration) {
        self.seeker.give_up_match(&self.links, self.credentials.token, self.links.now + time);
        self.withdraw();
        self.hang_up();
    }

    /// Ends all links without a word, for a new start under a new token.
    pub(crate) fn hang_up(&mut self) {
        self.links.connections.clear();
        self.links.notices.retain(|notice| matches!(notice, Notice::FoundMatch(_)));
        self.credentials.renew_token();
    }
}

/// The calls of each frame, besides [`Self::read`].
impl Mesh {
    /// Starts a round of reading.
    pub(crate) fn advance(&mut self, now: Duration) {
        self.watchdog.advance(&mut self.links, now);
        self.seeker.doubt(self.watchdog.resumed);
        self.links.socket.advance(now);
    }

    /// Ends a round of reading by acting on who has been silent. `coordinator` leads the match.
    pub(crate) fn watch(&mut self, coordinator: Option<PeerId>) {
        let now = self.links.now;
        if !self.watchdog.is_due(now) {
            return;
        }
        let timeout = self.watchdog.timeout;
        self.caller.watch(&mut self.links, &mut self.credentials, timeout);
        self.reception.proxy.forget_idle(now.saturating_sub(timeout));
        self.watchdog.judge(&mut self.links, coordinator);
        self.links.connections.reroute(now);
        self.seeker.seek(&mut self.links, &self.credentials);
    }

    /// Sets each peer's rate of states by `distance`: how far its objects are from ours.
    pub(crate) fn plan(&mut self, range: f32, distance: impl Fn(PeerId) -> Option<f32>) {
        self.sender.scheduler.plan(&mut self.links.connections, range, distance);
    }

    /// Sends each peer at most one datagram for this tick.
    pub(crate) fn send(&mut self, times: SendTimes, payload: &mut impl StatePayload) {
        self.sender.send(&mut self.links, times, payload);
    }

    /// Sends the goodbyes now, for a session that will not get another tick.
    pub(crate) fn send_goodbyes(&mut self, times: SendTimes, payload: &mut impl StatePayload) {
        self.links.connections.retain(|connection| connection.confirmed().is_some());
        for connection in self.links.connections.iter_mut() {
            // A link that has sent nothing is always due.
            connection.last_sent = None;
        }
        self.send(times, payload);
    }

    pub(crate) fn next_notice(&mut self) -> Option<Notice> {
        self.links.notices.pop_front()
    }
}

/// The reliable streams.
impl Mesh {
    /// Queues a message for a member. One that lets too much pile up is dropped from the match.
    pub(crate) fn post(&mut self, peer: PeerId, stream: Stream, message: &[u8]) {
        if !self.has_room(peer, stream, message.len()) {
            self.links
                .notices
                .push_back(Notice::Lost(peer, Departure::OverLimit(Limit::QueuedBytes)));
        }
        if let Some(connection) = self.links.connections.member_mut(peer) {
            let sending = &mut connection.streams.outgoing[stream as usize];
            sending.push(message);
            if stream == Stream::Messages && sending.outstanding() > LIVE_MESSAGES {
                sending.mark_bulk();
            }
        }
    }

    /// Queues a message for a member's next datagram, and for no other.
    pub(crate) fn post_unreliable(&mut self, peer: PeerId, message: &[u8]) {
        if let Some(connection) = self.links.connections.member_mut(peer) {
            connection.unreliable.push(message, self.links.now);
        }
    }

    /// Makes the events that are queued for a joiner, which are its welcome, bulk unless they are few.
    pub(crate) fn mark_welcome(&mut self, peer: PeerId) {
        if let Some(connection) = self.links.connections.member_mut(peer) {
            let events = &mut connection.streams.outgoing[Stream::Events as usize];
            if events.outstanding() > LIVE_MESSAGES {
                events.mark_bulk();
            }
        }
    }

    /// The share of its welcome that a joiner has.
    pub(crate) fn welcome_share(&self) -> Option<f32> {
        self.links.connections.first()?.streams.arrived_share(Stream::Events)
    }

    pub(crate) fn has_room(&self, peer: PeerId, stream: Stream, size: usize) -> bool {
        self.links
            .connections
            .member(peer)
            .is_none_or(|c| c.streams.sending(stream).backlog() + size <= stream.capacity())
    }

    /// Whether so many events wait that the game's calls must fail, to leave room for the crate's own.
    pub(crate) fn is_backlogged(&self) -> bool {
        self.links.connections.members().any(|(_, connection)| {
            connection.streams.sending(Stream::Events).live_backlog() >= Limit::QueuedBytes.max()
        })
    }

    pub(crate) fn peek(&self, peer: PeerId, stream: Stream) -> Result<Option<&[u8]>, Malformed> {
        self.links
            .connections
            .member(peer)
            .map_or(Ok(None), |connection| connection.streams.peek(stream))
    }

    pub(crate) fn pop(&mut self, peer: PeerId, stream: Stream) {
        if let Some(connection) = self.links.connections.member_mut(peer) {
            connection.streams.pop(stream);
        }
    }

    /// The first member after `after` that has sent something that is still unread.
    pub(crate) fn next_with_unread(&self, after: Option<PeerId>) -> Option<PeerId> {
        let unread = self
            .links
            .connections
            .members()
            .filter(|(_, connection)| connection.streams.has_unread());
        unread.map(|(peer, _)| peer).filter(|&peer| Some(peer) > after).min()
    }

    /// Notes how much has been queued so far, as this peer begins to leave.
    pub(crate) fn mark_last_words(&mut self) {
        for connection in self.links.connections.iter_mut() {
            connection.last_words = connection.streams.outgoing.each_ref().map(SendStream::end);
        }
    }

    /// Whether every peer has acknowledged what was queued before [`Self::mark_last_words`].
    pub(crate) fn delivered_last_words(&self) -> bool {
        self.links.connections.iter().all(|c| {
            c.streams
                .outgoing
                .iter()
                .zip(c.last_words)
                .all(|(stream, end)| stream.has_delivered(end))
        })
    }

    /// Whether every member has acknowledged everything.
    pub(crate) fn is_settled(&self) -> bool {
        self.links.connections.members().all(|(_, c)| c.streams.is_all_acknowledged())
    }
}

/// What has been measured.
impl Mesh {
    /// Whether a peer is silent now, or has no link.
    pub(crate) fn is_stalled(&self, peer: PeerId) -> bool {
        self.links.connections.is_stalled(peer)
    }

    /// Whether `peer` has lately been silent and `other` has not.
    pub(crate) fn is_to_blame(&self, peer: PeerId, other: PeerId) -> bool {
        self.watchdog.is_to_blame(&self.links, peer, other)
    }

    pub(crate) fn round_trip(&self, peer: PeerId) -> Duration {
        self.links.connections.member(peer).map(Connection::round_trip).unwrap_or_default()
    }

    /// The round trips to the members that are heard.
    pub(crate) fn live_round_trips(&self) -> impl Iterator<Item = Duration> {
        let members = self.links.connections.members().map(|(_, connection)| connection);
        members.filter(|it| it.is_established() && !it.stalled).map(Connection::round_trip)
    }

    pub(crate) fn worst_round_trip(&self) -> Duration {
        self.live_round_trips().max().unwrap_or_default()
    }

    /// Whether a member is silent here, while all others are heard and cannot reach it either.
    pub(crate) fn is_lost_to_all(&self, peer: PeerId) -> bool {
        let is_witness = |other: &Connection| {
            other.is_established() && !other.stalled && other.routing.unreachable.contains(&peer)
        };
        self.links.connections.members().all(|(member, connection)| {
            if member == peer { connection.stalled } else { is_witness(connection) }
        })
    }

    pub(crate) fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        let connection = self.links.connections.member(peer)?;
        let known = [connection.budget.capacity(), self.sender.scheduler.uplink.capacity()];
        Some(PeerStats {
            bandwidth: known.into_iter().flatten().min(),
            ..connection.stats(self.links.now)
        })
    }

    pub(crate) fn address(&self, peer: PeerId) -> Option<&Address> {
        self.links.connections.member(peer).map(|connection| &connection.address)
    }

    /// The same, also for a peer that is being told goodbye.
    pub(crate) fn last_address(&self, peer: PeerId) -> Option<&Address> {
        self.links.connections.peer(peer).map(|connection| &connection.address)
    }

    pub(crate) fn stats(&self) -> Stats {
        self.links.socket.stats
    }
}
