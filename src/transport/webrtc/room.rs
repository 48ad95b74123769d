//! One room on the signalling server, through a WebSocket that is opened again whenever it breaks.

use std::collections::VecDeque;
use std::time::Duration;

use matchbox_protocol::{PeerEvent, PeerId, PeerRequest};

use super::contact::{RoomId, Server};
use super::platform::Socket;
use super::signal::Signal;

/// Under a session's default timeout of 10 s, so that a joiner is told of the server, and not that
/// nobody answered.
const FIRST_ENTRY_TIME: Duration = Duration::from_secs(8);
/// Later entries get this long beyond the round trips that they need. TCP itself would wait ever
/// longer between its tries, and so miss the end of an outage.
const ENTRY_TIME: Duration = Duration::from_secs(2);
/// The pause before a lost server is tried again. It doubles, to spare a server that is in trouble.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Often enough that no proxy closes the socket as idle.
const PING_INTERVAL: Duration = Duration::from_secs(10);
/// A socket that a change of address has broken says nothing, so it is tried when a peer falls silent.
const URGENT_PING_INTERVAL: Duration = Duration::from_millis(500);
const URGENT_PING_TIME: Duration = Duration::from_millis(800);
/// Several times the longest signal, in bytes.
const MAX_TEXT: usize = 4096;

/// The server's id for one WebSocket.
pub(super) type ClientId = PeerId;

pub(super) enum RoomEvent {
    Arrived(ClientId),
    Left(ClientId),
    Signal(ClientId, Signal),
    /// This transport is out of the room, for this reason.
    Lost(String),
}

enum Visit {
    Entering(Socket),
    Inside { socket: Socket, me: ClientId, pinged: Option<Duration> },
    Away { until: Duration },
}

pub(super) struct Room {
    pub(super) id: RoomId,
    url: String,
    visit: Visit,
    /// When the server was last heard, or the attempt to enter began.
    heard: Duration,
    pub(super) first_entered: Option<Duration>,
    /// How long the quickest entry took, which is a few round trips.
    entry_time: Duration,
    pause: Duration,
    /// Newcomers that have not told their names, and how often each has been greeted.
    pub(super) strangers: VecDeque<(ClientId, u8)>,
}

impl Room {
    pub(super) fn enter(server: &Server, id: RoomId, now: Duration) -> Self {
        let url = server.url_of(id);
        Self {
            id,
            visit: Visit::Entering(Socket::open(&url)),
            url,
            heard: now,
            first_entered: None,
            entry_time: FIRST_ENTRY_TIME,
            pause: FIRST_PAUSE,
            strangers: VecDeque::new(),
        }
    }

    pub(super) fn is_inside(&self) -> bool {
        matches!(self.visit, Visit::Inside { .. })
    }

    pub(super) fn signal(&self, receiver: ClientId, data: Signal) {
        if let Visit::Inside { socket, .. } = &self.visit
            && let Ok(text) = serde_json::to_string(&PeerRequest::Signal { receiver, data })
        {
            socket.send(text);
        }
    }

    /// `is_urgent` says that a peer cannot be heard, and the server is needed to reach it again.
    pub(super) fn next_event(&mut self, now: Duration, is_urgent: bool) -> Option<RoomEvent> {
        let outcome = self.read(now).and_then(|event| match event {
            None => self.watch(now, is_urgent).map(|()| None),
            event => Ok(event),
        });
        outcome.unwrap_or_else(|cause| {
            let pause = if self.is_inside() { Duration::ZERO } else { self.pause };
            self.visit = Visit::Away { until: now + pause };
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
            self.strangers.clear();
            Some(RoomEvent::Lost(cause))
        })
    }

    fn read(&mut self, now: Duration) -> Result<Option<RoomEvent>, String> {
        loop {
            let (Visit::Entering(socket) | Visit::Inside { socket, .. }) = &self.visit else {
                return Ok(None);
            };
            let Some(text) = socket.next_text()? else { return Ok(None) };
            let event = parse(&text);
            let Visit::Inside { me, pinged, .. } = &mut self.visit else {
                if let Some(PeerEvent::IdAssigned(me)) = event {
                    self.note_entered(me, now);
                }
                continue;
            };
            (self.heard, *pinged) = (now, None);
            return Ok(Some(match event {
                Some(PeerEvent::NewPeer(id)) if id != *me => RoomEvent::Arrived(id),
                Some(PeerEvent::PeerLeft(id)) => RoomEvent::Left(id),
                Some(PeerEvent::Signal { sender, data }) if sender != *me => {
                    RoomEvent::Signal(sender, data)
                }
                _ => continue,
            }));
        }
    }

    fn note_entered(&mut self, me: ClientId, now: Duration) {
        if let Visit::Entering(socket) =
            std::mem::replace(&mut self.visit, Visit::Away { until: now })
        {
            self.visit = Visit::Inside { socket, me, pinged: None };
        }
        self.first_entered.get_or_insert(now);
        self.entry_time = self.entry_time.min(now - self.heard);
        self.heard = now;
        self.pause = FIRST_PAUSE;
    }

    /// Does what has become due with time.
    fn watch(&mut self, now: Duration, is_urgent: bool) -> Result<(), String> {
        let silence = now - self.heard;
        let (interval, patience) = match is_urgent {
            true => (URGENT_PING_INTERVAL, URGENT_PING_TIME + self.entry_time),
            false => (PING_INTERVAL, PING_INTERVAL),
        };
        match &mut self.visit {
            Visit::Away { until } if now >= *until => {
                self.visit = Visit::Entering(Socket::open(&self.url));
                self.heard = now;
            }
            Visit::Entering(_)
                if silence > FIRST_ENTRY_TIME.min(ENTRY_TIME + self.entry_time * 2) =>
            {
                return Err(format!("it did not answer in {} s", silence.as_secs()));
            }
            Visit::Inside { pinged: Some(pinged), .. } if now > *pinged + patience => {
                return Err("it has stopped answering".into());
            }
            &mut Visit::Inside { me, pinged: ref mut pinged @ None, .. } if silence > interval => {
                *pinged = Some(now);
                self.signal(me, Signal::Ping);
            }
            _ => {}
        }
        Ok(())
    }
}

fn parse(text: &str) -> Option<PeerEvent<Signal>> {
    let event = (text.len() <= MAX_TEXT).then(|| serde_json::from_str(text).ok()).flatten();
    if event.is_none() {
        tracing::debug!(length = text.len(), "dropped junk from the signalling server");
    }
    event
}
