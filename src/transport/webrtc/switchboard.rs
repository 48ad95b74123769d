//! Learns who is in the rooms, and passes datagrams between the game and the peers.
//!
//! A transport is in up to two rooms: the one in its address, where an invite leads, and the one of
//! the match's room code, where all members meet.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::time::Duration;

use web_time::Instant;

use super::contact::{Contact, Name, RoomId, Server};
use super::peer::{Peer, Presence};
use super::platform::{IceServer, QUEUE};
use super::room::{Room, RoomEvent};
use super::signal::Signal;
use super::status::WebRtcStatus;

/// Four times a full match, which leaves room for joiners and for peers that have just gone.
const MAX_PEERS: usize = 64;
/// A longer gap between two calls counts as this long, so a page that was frozen blames nobody for it.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// A server announces a newcomer just before it can be reached, so a first greeting may be lost.
const GREETINGS: u8 = 4;
const GREETING_INTERVAL: Duration = Duration::from_millis(250);
// Together under a session's default timeout, so the status has the reason when a join fails.
const ABSENT_AFTER: Duration = Duration::from_secs(3);
const NO_PATH_AFTER: Duration = Duration::from_secs(6);

/// Whom a joiner is trying to reach.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sought {
    Inviter(Name),
    AnyMember,
}

impl Sought {
    fn is(self, peer: &Peer) -> bool {
        self == Self::AnyMember || self == Self::Inviter(peer.contact.name)
    }
}

pub(super) struct Switchboard {
    server: Server,
    name: Name,
    ice: Vec<IceServer>,
    /// There is none once the transport has stopped.
    rooms: Vec<Room>,
    peers: BTreeMap<Name, Peer>,
    sought: Option<Sought>,
    /// When it is full the oldest goes, as a game that wakes up wants the newest states.
    inbox: VecDeque<(Contact, Vec<u8>)>,
    pub(super) status: WebRtcStatus,
    /// Why the server is unreachable.
    failure: Option<String>,
    last_call: Instant,
    now: Duration,
    next_greetings: Duration,
}

impl Switchboard {
    pub(super) fn new(
        server: Server,
        own: Contact,
        inviter: Option<Name>,
        ice: Vec<IceServer>,
    ) -> Self {
        Self {
            rooms: vec![Room::enter(&server, own.room, Duration::ZERO)],
            server,
            name: own.name,
            ice,
            peers: BTreeMap::new(),
            sought: inviter.map(Sought::Inviter),
            inbox: VecDeque::new(),
            status: WebRtcStatus::ReachingServer,
            failure: None,
            last_call: Instant::now(),
            now: Duration::ZERO,
            next_greetings: Duration::ZERO,
        }
    }

    /// Enters a room beside the first, and says whether that is new.
    pub(super) fn enter(&mut self, room: RoomId) -> bool {
        let is_new = !self.rooms.is_empty() && self.rooms.iter().all(|it| it.id != room);
        if is_new {
            self.rooms.push(Room::enter(&self.server, room, self.now));
        }
        is_new
    }

    /// Ends every socket and connection, and says whether any peer was connected.
    pub(super) fn close(&mut self) -> bool {
        self.rooms.clear();
        std::mem::take(&mut self.peers).values().any(|peer| peer.is_heard(self.now))
    }

    pub(super) fn send(&mut self, to: Name, datagram: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&to) {
            peer.send(datagram);
        }
    }

    pub(super) fn broadcast(&mut self, room: RoomId, datagram: &[u8]) -> io::Result<()> {
        if self.enter(room) {
            self.sought = Some(Sought::AnyMember);
        }
        self.peers.values_mut().for_each(|peer| peer.send(datagram));
        let is_being_reached = |peer: &Peer| peer.is_present() && !peer.is_heard(self.now);
        if self.rooms.iter().all(Room::is_inside) && !self.peers.values().any(is_being_reached) {
            Ok(())
        } else {
            Err(io::ErrorKind::WouldBlock.into())
        }
    }

    pub(super) fn receive(&mut self) -> io::Result<Option<(Contact, Vec<u8>)>> {
        if self.inbox.is_empty() {
            self.advance();
        }
        match &self.failure {
            None => Ok(self.inbox.pop_front()),
            Some(cause) => {
                let text =
                    format!("cannot reach the signalling server at {}: {cause}", self.server);
                Err(io::Error::new(io::ErrorKind::NotConnected, text))
            }
        }
    }

    /// Reads what has come from the server and the peers, and does what has become due.
    pub(super) fn advance(&mut self) {
        let last_call = std::mem::replace(&mut self.last_call, Instant::now());
        self.now += self.last_call.saturating_duration_since(last_call).min(LONGEST_STEP);
        let now = self.now;

        let is_urgent = self.peers.values().any(|peer| peer.is_missed(now));
        for index in 0..self.rooms.len() {
            while let Some(event) =
                self.rooms.get_mut(index).and_then(|it| it.next_event(now, is_urgent))
            {
                self.handle(index, event);
            }
        }
        self.greet_strangers();
        self.advance_peers();

        let has_reached =
            |sought: &mut Sought| self.peers.values().any(|it| sought.is(it) && it.is_heard(now));
        self.sought.take_if(has_reached);
        let status = self.present_status();
        if std::mem::replace(&mut self.status, status) != status {
            tracing::info!(?status, "the WebRTC status has changed");
        }
    }

    fn advance_peers(&mut self) {
        let Self { peers, rooms, inbox, now, .. } = self;
        peers.retain(|_, peer| {
            let contact = peer.contact;
            let signal = |to: Presence, signal| {
                if let Some(room) = rooms.iter().find(|room| room.id == to.room) {
                    room.signal(to.id, signal);
                }
            };
            peer.advance(*now, signal, |datagram| {
                if inbox.len() == QUEUE {
                    inbox.pop_front();
                }
                inbox.push_back((contact, datagram.to_vec()));
            });
            peer.is_worth_keeping(*now)
        });
    }

    fn greet_strangers(&mut self) {
        if self.now < self.next_greetings {
            return;
        }
        self.next_greetings = self.now + GREETING_INTERVAL;
        for room in &mut self.rooms {
            room.strangers.iter().for_each(|&(id, _)| room.signal(id, Signal::Hello(self.name)));
            room.strangers.retain_mut(|(_, greeted)| {
                *greeted += 1;
                *greeted < GREETINGS
            });
        }
    }

    fn handle(&mut self, index: usize, event: RoomEvent) {
        let room = &mut self.rooms[index];
        let room_id = room.id;
        let at = |id| Presence { room: room_id, id };
        match event {
            RoomEvent::Lost(cause) if index == 0 && room.first_entered.is_none() => {
                self.failure = Some(cause);
                self.close();
            }
            RoomEvent::Lost(cause) => {
                tracing::debug!(cause, "the signalling server is away");
                self.peers.values_mut().for_each(|peer| peer.leave(|it| it.room == room_id));
            }
            RoomEvent::Arrived(id) => {
                room.signal(id, Signal::Hello(self.name));
                room.strangers.truncate(MAX_PEERS - 1);
                room.strangers.push_front((id, 1));
            }
            RoomEvent::Left(id) => {
                room.strangers.retain(|&(stranger, _)| stranger != id);
                self.peers.values_mut().for_each(|peer| peer.leave(|it| it == at(id)));
            }
            RoomEvent::Signal(id, Signal::Hello(name)) => {
                room.signal(id, Signal::Welcome(self.name));
                self.meet(at(id), name);
            }
            RoomEvent::Signal(id, Signal::Welcome(name)) => {
                room.strangers.retain(|&(stranger, _)| stranger != id);
                self.meet(at(id), name);
            }
            RoomEvent::Signal(id, Signal::Handshake(attempt, step)) => {
                if let Some(peer) = self.peers.values_mut().find(|peer| peer.is_at(at(id))) {
                    peer.hear_step(at(id), attempt, &step, &self.ice, self.now);
                }
            }
            RoomEvent::Signal(_, Signal::Ping) => {}
        }
    }

    fn meet(&mut self, from: Presence, name: Name) {
        let has_room = self.peers.len() < MAX_PEERS || self.peers.contains_key(&name);
        let has_another_name =
            self.peers.iter().any(|(&known, peer)| known != name && peer.is_at(from));
        if has_room && !has_another_name && name != self.name {
            let new = || Peer::new(Contact { name, room: from.room }, self.name, self.now);
            self.peers.entry(name).or_insert_with(new).hear_greeting(from, &self.ice, self.now);
        }
    }

    fn present_status(&self) -> WebRtcStatus {
        let entered = self.rooms.iter().map(|room| room.first_entered);
        let Some(entered) = entered.min() else {
            return if self.failure.is_some() {
                WebRtcStatus::ServerUnreachable
            } else {
                self.status
            };
        };
        let Some(entered) = entered else {
            // A joiner by invite enters the second room when it is in the match already.
            let is_first = self.status == WebRtcStatus::ReachingServer;
            return if is_first || self.rooms[0].is_inside() {
                self.status
            } else {
                WebRtcStatus::ServerLost
            };
        };
        if !self.rooms.iter().all(Room::is_inside) {
            return WebRtcStatus::ServerLost;
        }
        let Some(sought) = self.sought else { return WebRtcStatus::Ready };
        let present = self.peers.values().filter(|peer| sought.is(peer) && peer.is_present());
        match present.map(|peer| peer.met).max() {
            Some(met) if self.now - met < NO_PATH_AFTER => WebRtcStatus::Connecting,
            Some(_) => WebRtcStatus::NoPath,
            None if self.now - entered < ABSENT_AFTER => WebRtcStatus::FindingPeer,
            None => WebRtcStatus::PeerAbsent,
        }
    }
}
