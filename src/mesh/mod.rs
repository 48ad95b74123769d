//! All links as one: who is reached how, and how often.

mod budget;
mod channel;
mod handshakes;
mod inbound;
mod outbound;
mod routing;
pub(crate) mod section;
mod silence;
pub(crate) mod stats;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::link::gate::Gate;
use crate::link::greeting::Purpose;
use crate::link::streams::{Stream, Streams};
use crate::transport::Transport;
use crate::transport::address::Address;
use crate::values::codec::Malformed;
use crate::values::config::Config;
use crate::values::ids::{PeerId, Token};
use crate::values::limits::Limit;
use crate::values::random::Random;
use crate::values::reasons::{Departure, Refusal};
use crate::values::terms::Terms;
use channel::{Channel, Standing};
pub(crate) use inbound::Arrival;
pub(crate) use outbound::Cargo;
use section::Farewell;
use stats::{PeerStats, Stats};

/// Something that the rest of the session must act on.
#[derive(Debug)]
pub(crate) enum Notice {
    /// The link to a member is over, or must be ended.
    Lost(PeerId, Departure),
    /// A member says that this peer is out.
    Expelled(PeerId, Departure),
    /// This peer's own join failed.
    Refused(Refusal),
    /// This peer turned a joiner away.
    TurnedAway(Address, Refusal),
    Stalled(PeerId),
    Resumed(PeerId),
}

/// A joiner with a working link, which the arbiter has not answered yet.
#[derive(Debug)]
pub(crate) struct Applicant {
    pub(crate) address: Address,
    pub(crate) token: Token,
    /// Whether every member has been heard from since it applied, so none has just crashed.
    pub(crate) all_present: bool,
}

/// Where this peer stands in the match, once it is in one.
#[derive(Clone, Copy, Debug)]
struct Place {
    me: PeerId,
    arbiter: PeerId,
}

/// The transport, with a count of what goes through it.
struct Socket {
    transport: Box<dyn Transport>,
    stats: Stats,
}

impl Socket {
    fn send(&mut self, to: &Address, datagram: &[u8]) {
        self.stats.packets_sent += 1;
        self.stats.bytes_sent += datagram.len() as u64;
        if self.transport.send(to, datagram).is_err() {
            self.stats.transport_errors += 1;
        }
    }
}

pub(crate) struct Mesh {
    config: Arc<Config>,
    socket: Socket,
    gate: Gate,
    random: Random,
    token: Token,
    place: Option<Place>,
    channels: Vec<Channel>,
    now: Duration,
    /// False for the round of reading that follows a stall of this process.
    timely: bool,
    next_watch: Duration,
    notices: VecDeque<Notice>,
    /// The dials that were turned away last, so that their retries are reported once.
    turned_away: VecDeque<Token>,
    reader: inbound::Reader,
    writer: outbound::Writer,
}

impl Mesh {
    pub(crate) fn new(
        transport: Box<dyn Transport>,
        config: Arc<Config>,
        mut random: Random,
    ) -> Self {
        Self {
            socket: Socket { transport, stats: Stats::default() },
            gate: Gate {
                terms: Terms::of(&config),
                key: config.key.clone(),
                secret: random.bytes(),
            },
            token: Token(random.bytes()),
            config,
            random,
            place: None,
            channels: Vec::new(),
            now: Duration::ZERO,
            timely: true,
            next_watch: Duration::ZERO,
            notices: VecDeque::new(),
            turned_away: VecDeque::new(),
            reader: inbound::Reader::default(),
            writer: outbound::Writer::default(),
        }
    }

    pub(crate) fn token(&self) -> Token {
        self.token
    }

    pub(crate) fn set_place(&mut self, me: PeerId, arbiter: PeerId) {
        self.place = Some(Place { me, arbiter });
    }

    /// Starts to join the match that has a member at `address`.
    pub(crate) fn call(&mut self, address: Address) {
        let mut channel = Channel::new(Standing::Host, Token([0; 8]), address, self.now);
        channel.wire = self.dial(Purpose::Join);
        self.channels.push(channel);
    }

    /// Gives a new member a channel: the one that it applied on, or a new one that the newer of
    /// the two peers dials.
    pub(crate) fn add(&mut self, peer: PeerId, token: Token, address: &Address) {
        let applied = |c: &Channel| c.standing == Standing::Applicant && c.token == token;
        let known = |c: &&mut Channel| applied(c) || c.member() == Some(peer);
        if let Some(channel) = self.channels.iter_mut().find(known) {
            (channel.standing, channel.token) = (Standing::Member(peer), token);
            return;
        }
        let mut channel = Channel::new(Standing::Member(peer), token, address.clone(), self.now);
        if let Some(place) = self.place.filter(|place| place.me > peer) {
            channel.wire = self.dial(Purpose::Meet { from: place.me, to: token });
        }
        self.channels.push(channel);
    }

    /// Ends a member's link for good, and tells it why.
    pub(crate) fn part(&mut self, peer: PeerId, reason: Departure) {
        let now = self.now;
        if let Some(channel) = self.channel_mut(peer) {
            channel.part(Farewell::Dropped(reason), now);
        }
    }

    /// Says goodbye to everyone, and answers no more greetings.
    pub(crate) fn close(&mut self) {
        self.place = None;
        for channel in &mut self.channels {
            match channel.standing {
                Standing::Applicant => channel.part(Farewell::Refused(Refusal::Closed), self.now),
                Standing::Host | Standing::Member(_) => channel.part(Farewell::Leaving, self.now),
                Standing::Parting { .. } => {}
            }
        }
    }

    /// Whether there is nobody left to talk to, or to say goodbye to.
    pub(crate) fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    pub(crate) fn applicants(&self) -> impl Iterator<Item = Applicant> {
        let waiting = |c: &&Channel| c.standing == Standing::Applicant && c.confirmed().is_some();
        self.channels.iter().filter(waiting).map(|applicant| Applicant {
            address: applicant.address.clone(),
            token: applicant.token,
            all_present: self.member_channels().all(|(_, c)| c.progress > applicant.opened),
        })
    }

    pub(crate) fn turn_away(&mut self, applicant: Applicant, refusal: Refusal) {
        for channel in &mut self.channels {
            if channel.standing == Standing::Applicant && channel.token == applicant.token {
                channel.part(Farewell::Refused(refusal), self.now);
            }
        }
        self.notices.push_back(Notice::TurnedAway(applicant.address, refusal));
    }

    pub(crate) fn next_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// Queues a message for a member. One that lets too much pile up is dropped from the match.
    pub(crate) fn post(&mut self, peer: PeerId, stream: Stream, message: &[u8]) {
        if !self.has_room(peer, stream, message.len()) {
            self.notices.push_back(Notice::Lost(peer, Departure::OverLimit(Limit::QueuedBytes)));
        }
        if let Some(channel) = self.channel_mut(peer) {
            channel.streams.push(stream, message);
        }
    }

    pub(crate) fn has_room(&self, peer: PeerId, stream: Stream, size: usize) -> bool {
        self.channel(peer).is_none_or(|c| c.streams.backlog(stream) + size <= stream.capacity())
    }

    /// Whether an event that the game could do without still leaves room for those that it cannot.
    pub(crate) fn has_room_to_spare(&self, peer: PeerId, size: usize) -> bool {
        self.has_room(
            peer,
            Stream::Events,
            size + Stream::Events.capacity() - Limit::QueuedBytes.max(),
        )
    }

    pub(crate) fn peek(&self, peer: PeerId, stream: Stream) -> Result<Option<&[u8]>, Malformed> {
        self.channel(peer).map_or(Ok(None), |channel| channel.streams.peek(stream))
    }

    pub(crate) fn streams(&mut self, peer: PeerId) -> Option<&mut Streams> {
        self.channel_mut(peer).map(|channel| &mut channel.streams)
    }

    /// The first member after `after` that has sent something that is still unread.
    pub(crate) fn next_with_unread(&self, after: Option<PeerId>) -> Option<PeerId> {
        let unread = self.member_channels().filter(|(_, channel)| channel.streams.has_unread());
        unread.map(|(peer, _)| peer).filter(|&peer| Some(peer) > after).min()
    }

    /// Whether every member has acknowledged everything.
    pub(crate) fn is_settled(&self) -> bool {
        self.member_channels().all(|(_, channel)| {
            [Stream::Events, Stream::Messages].iter().all(|&s| channel.streams.is_settled(s))
        })
    }

    pub(crate) fn member_at(&self, address: &Address) -> Option<PeerId> {
        self.member_channels().find(|(_, c)| c.address == *address).map(|(peer, _)| peer)
    }

    pub(crate) fn is_stalled(&self, peer: PeerId) -> bool {
        self.channel(peer).is_none_or(|channel| channel.stalled)
    }

    pub(crate) fn round_trip(&self, peer: PeerId) -> Duration {
        self.channel(peer).map(Channel::round_trip).unwrap_or_default()
    }

    pub(crate) fn worst_round_trip(&self) -> Duration {
        let live = self.member_channels().filter(|(_, channel)| !channel.stalled);
        live.map(|(_, channel)| channel.round_trip()).max().unwrap_or_default()
    }

    pub(crate) fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        self.channel(peer).map(Channel::stats)
    }

    pub(crate) fn stats(&self) -> Stats {
        self.socket.stats
    }

    fn member_channels(&self) -> impl Iterator<Item = (PeerId, &Channel)> {
        self.channels.iter().filter_map(|channel| Some((channel.member()?, channel)))
    }

    fn channel(&self, peer: PeerId) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.member() == Some(peer))
    }

    fn channel_mut(&mut self, peer: PeerId) -> Option<&mut Channel> {
        self.channels.iter_mut().find(|channel| channel.member() == Some(peer))
    }
}
