//! All links as one: who is reached how, and how often.

mod applicants;
pub(crate) mod application;
mod connection;
mod connections;
mod dialing;
mod forwarding;
mod handshakes;
pub(crate) mod inbound;
pub(crate) mod notice;
mod outbound;
pub(crate) mod packer;
mod proxy;
mod routing;
mod scheduler;
pub(crate) mod section;
mod silence;
mod socket;
pub(crate) mod stats;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::link::chunk::Stream;
use crate::link::digest::ConfigDigest;
use crate::link::greeting::Purpose;
use crate::link::listener::Listener;
use crate::link::order::Reorderer;
use crate::link::send_stream::SendStream;
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::{
    Config, Departure, Identity, Limit, Malformed, Nanos, PeerId, Random, Room, Token,
};
use connection::{Connection, Relation};
use connections::Connections;
use notice::Notice;
use packer::Packer;
use proxy::Proxy;
use routing::Source;
use scheduler::Scheduler;
use section::Farewell;
use socket::CountedTransport;
use stats::{PeerStats, Stats};

/// Unacknowledged bytes of the game's messages beyond which they are bulk: two datagrams' worth.
const LIVE_MESSAGES: usize = 2000;

/// Where this peer stands in the match, once it is in one.
#[derive(Clone, Copy, Debug)]
struct Membership {
    me: PeerId,
    arbiter: PeerId,
}

pub(crate) struct Mesh {
    config: Arc<Config>,
    socket: CountedTransport,
    listener: Listener,
    identity: Identity,
    random: Random,
    token: Token,
    membership: Option<Membership>,
    connections: Connections,
    reorderer: Reorderer,
    now: Nanos,
    /// False for the round of reading that follows a stall of this process.
    timely: bool,
    /// When that round began.
    resumed: Nanos,
    next_watch: Nanos,
    notices: VecDeque<Notice>,
    /// The dials that were turned away last, so that their retries are reported once.
    turned_away: VecDeque<Token>,
    scheduler: Scheduler,
    packer: Packer,
    /// The connection that is first in line in the next round of sending.
    next_turn: usize,
    proxy: Proxy,
    /// The member that this peer called, if that sent it on to the arbiter.
    entry: Option<Address>,
    /// Whether a chunk has arrived since all streams were last found to be read.
    unread: bool,
    /// Datagrams that arrived inside others.
    unwrapped: VecDeque<(Source, Vec<u8>)>,
}

impl Mesh {
    pub(crate) fn new(
        transport: Box<dyn Transport>,
        config: Arc<Config>,
        config_digest: ConfigDigest,
        room: Room,
        identity: Identity,
        mut random: Random,
    ) -> Self {
        Self {
            socket: CountedTransport::new(transport),
            listener: Listener {
                config_digest,
                build: config.build.clone(),
                room,
                secret: random.bytes(),
            },
            identity,
            token: Token(random.bytes()),
            scheduler: Scheduler::new(config.clone()),
            packer: Packer::default(),
            next_turn: 0,
            proxy: Proxy::default(),
            entry: None,
            config,
            random,
            membership: None,
            connections: Connections::default(),
            reorderer: Reorderer::default(),
            now: Nanos::ZERO,
            timely: true,
            resumed: Nanos::ZERO,
            next_watch: Nanos::ZERO,
            notices: VecDeque::new(),
            turned_away: VecDeque::new(),
            unread: false,
            unwrapped: VecDeque::new(),
        }
    }

    pub(crate) fn token(&self) -> Token {
        self.token
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    pub(crate) fn transport(&self) -> &dyn Transport {
        self.socket.transport()
    }

    pub(crate) fn room(&self) -> &Room {
        &self.listener.room
    }

    /// Takes the room from the welcome. It must come before any member is added, and so dialled.
    pub(crate) fn set_room(&mut self, room: Room) {
        self.listener.room = room;
    }

    pub(crate) fn set_place(&mut self, me: PeerId, arbiter: PeerId) {
        self.membership = Some(Membership { me, arbiter });
        self.restart_openings();
    }

    /// Gives a new member a connection: the one that it applied on, or a new one that the newer of
    /// the two peers dials.
    pub(crate) fn add(&mut self, peer: PeerId, token: Token, address: &Address) {
        let applied = |c: &Connection| c.relation == Relation::Applicant && c.token == token;
        let known = |c: &&mut Connection| applied(c) || c.member() == Some(peer);
        if let Some(connection) = self.connections.iter_mut().find(known) {
            (connection.relation, connection.token) = (Relation::Member(peer), token);
            return;
        }
        let address =
            self.membership.map_or_else(|| address.clone(), |m| self.import(address, m.arbiter));
        let mut connection = Connection::new(Relation::Member(peer), token, address, self.now);
        if let Some(membership) = self.membership.filter(|membership| membership.me > peer) {
            connection.state = self.dial(Purpose::Meet { from: membership.me, to: token });
        }
        self.connections.push(connection);
    }

    /// Ends a member's link for good, and tells it why. One that this peer has kicked first gets
    /// all that was sent to it.
    pub(crate) fn part(&mut self, peer: PeerId, reason: Departure) {
        let kicked =
            reason == Departure::Kicked && self.membership.is_some_and(|m| m.me == m.arbiter);
        match self.connections.member_mut(peer) {
            Some(connection) if kicked => {
                connection.relation = Relation::Draining(peer);
                connection.streams.stop_receiving();
            }
            Some(connection) => connection.part(Farewell::Dropped(reason), self.now),
            None => {}
        }
    }

    /// Says goodbye to everyone, and answers no more greetings.
    pub(crate) fn close(&mut self) {
        self.membership = None;
        for connection in self.connections.iter_mut() {
            if !matches!(connection.relation, Relation::Parting { .. }) {
                connection.part(Farewell::Leaving, self.now);
            }
        }
    }

    /// Whether there is nobody left to talk to, or to say goodbye to.
    pub(crate) fn is_empty(&self) -> bool {
        self.connections.is_empty()
    }

    pub(crate) fn next_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// Queues a message for a member. One that lets too much pile up is dropped from the match.
    pub(crate) fn post(&mut self, peer: PeerId, stream: Stream, message: &[u8]) {
        if !self.has_room(peer, stream, message.len()) {
            self.notices.push_back(Notice::Lost(peer, Departure::OverLimit(Limit::QueuedBytes)));
        }
        if let Some(connection) = self.connections.member_mut(peer) {
            let sending = &mut connection.streams.outgoing[stream as usize];
            sending.push(message);
            if stream == Stream::Messages && sending.outstanding() > LIVE_MESSAGES {
                sending.mark_bulk();
            }
        }
    }

    /// Makes the events that are queued for a joiner, which are its welcome, bulk.
    pub(crate) fn mark_welcome(&mut self, peer: PeerId) {
        if let Some(connection) = self.connections.member_mut(peer) {
            connection.streams.outgoing[Stream::Events as usize].mark_bulk();
        }
    }

    /// The share of its welcome that a joiner has.
    pub(crate) fn welcome_share(&self) -> Option<f32> {
        self.connections.first()?.streams.arrived_share(Stream::Events)
    }

    pub(crate) fn has_room(&self, peer: PeerId, stream: Stream, size: usize) -> bool {
        self.connections
            .member(peer)
            .is_none_or(|c| c.streams.sending(stream).backlog() + size <= stream.capacity())
    }

    /// Whether more of the events that the game could do without would crowd out those that it cannot.
    pub(crate) fn is_backlogged(&self) -> bool {
        self.connections.members().any(|(_, connection)| {
            connection.streams.sending(Stream::Events).live_backlog() >= Limit::QueuedBytes.max()
        })
    }

    pub(crate) fn peek(&self, peer: PeerId, stream: Stream) -> Result<Option<&[u8]>, Malformed> {
        self.connections.member(peer).map_or(Ok(None), |connection| connection.streams.peek(stream))
    }

    pub(crate) fn pop(&mut self, peer: PeerId, stream: Stream) {
        if let Some(connection) = self.connections.member_mut(peer) {
            connection.streams.pop(stream);
        }
    }

    pub(crate) fn has_unread(&mut self) -> bool {
        self.unread = self.unread && self.connections.iter().any(|c| c.streams.has_unread());
        self.unread
    }

    /// The first member after `after` that has sent something that is still unread.
    pub(crate) fn next_with_unread(&self, after: Option<PeerId>) -> Option<PeerId> {
        let unread =
            self.connections.members().filter(|(_, connection)| connection.streams.has_unread());
        unread.map(|(peer, _)| peer).filter(|&peer| Some(peer) > after).min()
    }

    /// Notes how much has been queued so far, as this peer begins to leave.
    pub(crate) fn mark_last_words(&mut self) {
        for connection in self.connections.iter_mut() {
            connection.last_words = connection.streams.outgoing.each_ref().map(SendStream::end);
        }
    }

    /// Whether every peer has acknowledged what was queued before that.
    pub(crate) fn delivered_last_words(&self) -> bool {
        self.connections.iter().all(|c| {
            c.streams
                .outgoing
                .iter()
                .zip(c.last_words)
                .all(|(stream, end)| stream.has_delivered(end))
        })
    }

    /// Whether every member has acknowledged everything.
    pub(crate) fn is_settled(&self) -> bool {
        self.connections.members().all(|(_, c)| c.streams.is_all_acknowledged())
    }

    pub(crate) fn is_stalled(&self, peer: PeerId) -> bool {
        self.connections.member(peer).is_none_or(|connection| connection.stalled)
    }

    pub(crate) fn round_trip(&self, peer: PeerId) -> Duration {
        self.connections.member(peer).map(Connection::round_trip).unwrap_or_default().into()
    }

    pub(crate) fn worst_round_trip(&self) -> Nanos {
        let live = self.connections.members().filter(|(_, connection)| !connection.stalled);
        live.map(|(_, connection)| connection.round_trip()).max().unwrap_or_default()
    }

    pub(crate) fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        let connection = self.connections.member(peer)?;
        let known = [connection.budget.capacity(), self.scheduler.uplink.capacity()];
        Some(PeerStats {
            bandwidth: known.into_iter().flatten().min(),
            ..connection.stats(self.now)
        })
    }

    pub(crate) fn address(&self, peer: PeerId) -> Option<&Address> {
        self.connections.member(peer).map(|connection| &connection.address)
    }

    pub(crate) fn stats(&self) -> Stats {
        self.socket.stats
    }
}
