//! The WebSocket to the signalling server, which is opened again whenever it breaks.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::Duration;

use futures::channel::mpsc::{Receiver, Sender};
use futures::{FutureExt, SinkExt, StreamExt, select};
use futures_timer::Delay;
use matchbox_protocol::{PeerEvent, PeerId, PeerRequest};

use super::platform::WebSocket;
use super::signal::Signal;

/// Under a session's default timeout of 10 s, so that a joiner is told of the server, and not that
/// nobody answered.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// The pause before a lost server is tried again. It doubles, to spare a server that is in trouble.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);
/// Often enough that no proxy closes the socket as idle. A ping must be back before the next is due.
const PING_INTERVAL: Duration = Duration::from_secs(10);
/// Several times the longest signal, in bytes.
const MAX_TEXT: usize = 4096;

/// The server's id for one WebSocket.
pub(super) type ClientId = PeerId;

pub(super) enum ServerEvent {
    Entered,
    Arrived(ClientId),
    Left(ClientId),
    Signal(ClientId, Signal),
    Lost,
}

/// Stays in the room at `url` until it is dropped. It returns, with the cause, only if the first
/// attempt to enter fails.
pub(super) async fn stay(
    url: String,
    mut signals: Receiver<(ClientId, Signal)>,
    mut events: Sender<ServerEvent>,
) -> String {
    let mut visit = match enter(&url).await {
        Ok(visit) => visit,
        Err(cause) => return cause,
    };
    loop {
        let _ = events.send(ServerEvent::Entered).await;
        let Err(cause) = visit.relay(&mut signals, &mut events).await;
        tracing::warn!(cause, "lost the signalling server");
        let _ = events.send(ServerEvent::Lost).await;
        let mut pause = FIRST_PAUSE;
        visit = loop {
            Delay::new(pause).await;
            match enter(&url).await {
                Ok(visit) => break visit,
                Err(cause) => tracing::debug!(cause, "the signalling server is still away"),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        };
    }
}

async fn enter(url: &str) -> Result<Visit, String> {
    let entry = async {
        let mut socket = WebSocket::connect(url).await?;
        loop {
            if let Some(PeerEvent::IdAssigned(me)) = parse(&socket.next().await?) {
                return Ok(Visit { socket, me });
            }
        }
    };
    // rustls panics if the game links two providers of cryptography and has chosen neither.
    let mut entry = pin!(AssertUnwindSafe(entry).catch_unwind().fuse());
    select! {
        outcome = entry => outcome.unwrap_or_else(|_| Err("the WebSocket client panicked".into())),
        () = Delay::new(CONNECT_TIMEOUT).fuse() => Err("it did not answer in 8 s".into()),
    }
}

struct Visit {
    socket: WebSocket,
    me: ClientId,
}

impl Visit {
    async fn relay(
        mut self,
        signals: &mut Receiver<(ClientId, Signal)>,
        events: &mut Sender<ServerEvent>,
    ) -> Result<Infallible, String> {
        let mut ping_due = Delay::new(PING_INTERVAL).fuse();
        let mut heard = true;
        loop {
            select! {
                text = self.socket.next().fuse() => {
                    heard = true;
                    if let Some(event) = self.event(&text?) {
                        let _ = events.send(event).await;
                    }
                }
                signal = signals.next() => {
                    if let Some((to, signal)) = signal {
                        self.send(to, signal).await?;
                    }
                }
                () = ping_due => {
                    if !std::mem::take(&mut heard) {
                        return Err("it has stopped answering".into());
                    }
                    self.send(self.me, Signal::Ping).await?;
                    ping_due = Delay::new(PING_INTERVAL).fuse();
                }
            }
        }
    }

    fn event(&self, text: &str) -> Option<ServerEvent> {
        match parse(text)? {
            PeerEvent::NewPeer(id) if id != self.me => Some(ServerEvent::Arrived(id)),
            PeerEvent::PeerLeft(id) => Some(ServerEvent::Left(id)),
            PeerEvent::Signal { sender, data } if sender != self.me => {
                Some(ServerEvent::Signal(sender, data))
            }
            _ => None,
        }
    }

    async fn send(&mut self, receiver: ClientId, data: Signal) -> Result<(), String> {
        let text = serde_json::to_string(&PeerRequest::Signal { receiver, data });
        self.socket.send(text.map_err(|error| error.to_string())?).await
    }
}

fn parse(text: &str) -> Option<PeerEvent<Signal>> {
    let event = (text.len() <= MAX_TEXT).then(|| serde_json::from_str(text).ok()).flatten();
    if event.is_none() {
        tracing::debug!(length = text.len(), "dropped junk from the signalling server");
    }
    event
}
