//! One data channel to one peer: a matchbox socket whose signals come and go in memory.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{
    MessageLoopFuture, Packet, PeerEvent, PeerId, PeerRequest, PeerSignal, PeerState,
    RtcIceServerConfig, SignalingError, Signaller, SignallerBuilder, WebRtcSocket,
};

use super::platform;
use super::sdp::{Candidate, Description};
use super::signal::Step;
use crate::values::MAX_DATAGRAM;

/// More than a machine with several interfaces and ICE servers has. Each is an address to probe.
const MAX_CANDIDATES: usize = 32;

pub(super) enum ConnectionEvent {
    /// It is for the peer.
    Signal(Step),
    Opened,
    Datagram(Packet),
    Closed,
}

pub(super) struct Connection {
    socket: WebRtcSocket,
    /// Does the socket's work. It is gone once it has ended.
    driver: Option<MessageLoopFuture>,
    to_socket: UnboundedSender<PeerEvent>,
    from_socket: UnboundedReceiver<PeerRequest>,
    steps: VecDeque<Step>,
    awaits_answer: bool,
    candidates: usize,
    open: bool,
}

impl Connection {
    /// Answers the peer's offer, or makes one if there is none.
    pub(super) fn new(ice: &RtcIceServerConfig, offer: Option<&Description>) -> Option<Self> {
        platform::reserve_connection().then_some(())?;
        let ((to_socket, events), (requests, from_socket)) = (mpsc::unbounded(), mpsc::unbounded());
        let (socket, driver) = WebRtcSocket::builder("")
            .ice_server(ice.clone())
            .add_unreliable_channel()
            .signaling_keep_alive_interval(None)
            .signaller_builder(Arc::new(Handover(Mutex::new(Some(Pipe { events, requests })))))
            .build();
        let _ = to_socket.unbounded_send(match offer {
            Some(offer) => from_peer(PeerSignal::Offer(offer.as_offer())),
            None => PeerEvent::NewPeer(the_peer()),
        });
        Some(Self {
            socket,
            driver: Some(driver),
            to_socket,
            from_socket,
            steps: VecDeque::new(),
            awaits_answer: offer.is_none(),
            candidates: 0,
            open: false,
        })
    }

    pub(super) fn is_open(&self) -> bool {
        self.open
    }

    /// Takes a valid step from the peer, unless it is out of turn.
    pub(super) fn take(&mut self, step: &Step) {
        let signal = match step {
            Step::Answer(answer) if self.awaits_answer => {
                self.awaits_answer = false;
                PeerSignal::Answer(answer.as_answer())
            }
            Step::Candidate(at) if !self.awaits_answer && self.candidates < MAX_CANDIDATES => {
                self.candidates += 1;
                PeerSignal::IceCandidate(at.to_json())
            }
            _ => return,
        };
        let _ = self.to_socket.unbounded_send(from_peer(signal));
    }

    pub(super) fn send(&mut self, datagram: Packet) {
        if self.open {
            let _ = self.socket.channel_mut(0).try_send(datagram, the_peer());
        }
    }

    pub(super) fn poll(&mut self, context: &mut Context<'_>) -> Poll<ConnectionEvent> {
        if let Some(event) = self.next_event(context) {
            return Poll::Ready(event);
        }
        // Natively, matchbox panics if it cannot make a socket, or if the channel closes unopened.
        // That must cost no more than this connection.
        let Some(driver) = &mut self.driver else { return Poll::Ready(ConnectionEvent::Closed) };
        let outcome = catch_unwind(AssertUnwindSafe(|| driver.as_mut().poll(context)));
        if !matches!(outcome, Ok(Poll::Pending)) {
            self.driver = None;
            return Poll::Ready(ConnectionEvent::Closed);
        }
        self.next_event(context).map_or(Poll::Pending, Poll::Ready)
    }

    fn next_event(&mut self, context: &mut Context<'_>) -> Option<ConnectionEvent> {
        while let Poll::Ready(Some(request)) = self.from_socket.poll_next_unpin(context) {
            if let PeerRequest::Signal { data, .. } = request {
                self.steps.extend(steps(data));
            }
        }
        if let Some(step) = self.steps.pop_front() {
            return Some(ConnectionEvent::Signal(step));
        }
        // Before the state, so that a goodbye is read before the end of its connection.
        let channel = self.socket.channel_mut(0);
        while let Poll::Ready(Some((_, datagram))) = channel.poll_next_unpin(context) {
            if datagram.len() <= MAX_DATAGRAM {
                return Some(ConnectionEvent::Datagram(datagram));
            }
        }
        let Poll::Ready(Some((_, state))) = self.socket.poll_next_unpin(context) else {
            return None;
        };
        self.open = true;
        Some(match state {
            PeerState::Connected => ConnectionEvent::Opened,
            PeerState::Disconnected => ConnectionEvent::Closed,
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(handshake) = self.driver.take()
            && !self.open
        {
            platform::abandon(handshake);
        }
    }
}

/// A socket has one peer, so any id will do.
fn the_peer() -> PeerId {
    PeerId(Default::default())
}

fn from_peer(data: PeerSignal) -> PeerEvent {
    PeerEvent::Signal { sender: the_peer(), data }
}

fn steps(signal: PeerSignal) -> Vec<Step> {
    let (first, sdp) = match &signal {
        PeerSignal::Offer(sdp) => (Description::read(sdp).map(Step::Offer), sdp.as_str()),
        PeerSignal::Answer(sdp) => (Description::read(sdp).map(Step::Answer), sdp.as_str()),
        PeerSignal::IceCandidate(json) => (Candidate::from_json(json).map(Step::Candidate), ""),
    };
    first.into_iter().chain(Candidate::all_in(sdp).map(Step::Candidate)).collect()
}

/// What the socket takes for its signalling server.
#[derive(Debug)]
struct Pipe {
    events: UnboundedReceiver<PeerEvent>,
    requests: UnboundedSender<PeerRequest>,
}

#[cfg_attr(target_family = "wasm", async_trait(?Send))]
#[cfg_attr(not(target_family = "wasm"), async_trait)]
impl Signaller for Pipe {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        self.requests.unbounded_send(request).map_err(|_| closed())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        self.events.next().await.ok_or_else(closed)
    }
}

/// Gives the socket its pipe.
#[derive(Debug)]
struct Handover(Mutex<Option<Pipe>>);

#[cfg_attr(target_family = "wasm", async_trait(?Send))]
#[cfg_attr(not(target_family = "wasm"), async_trait)]
impl SignallerBuilder for Handover {
    async fn new_signaller(
        &self,
        _attempts: Option<u16>,
        _url: String,
    ) -> Result<Box<dyn Signaller>, SignalingError> {
        let pipe = self.0.lock().ok().and_then(|mut pipe| pipe.take());
        Ok(Box::new(pipe.ok_or_else(closed)?))
    }
}

fn closed() -> SignalingError {
    SignalingError::UserImplementationError("the pipe is closed".into())
}
