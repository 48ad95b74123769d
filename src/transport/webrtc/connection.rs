//! One data channel to one peer, from the offer to its last datagram.

use std::time::Duration;

use web_time::Instant;

use super::freshness::{Freshness, Stamp};
use super::platform::{Channel, ChannelEvent, IceServer};
use super::sdp::{Candidate, Description};
use super::signal::Step;
use crate::values::MAX_DATAGRAM;

/// More than a machine with several interfaces and ICE servers has. Each is an address to probe.
const MAX_CANDIDATES: usize = 32;
/// An idle connection sends a bare stamp this often, so that silence means a dead path.
const KEEPALIVE: Duration = Duration::from_millis(250);
/// Starts a message that has a stamp.
const STAMPED: u8 = 0xff;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// The offer has been made here, and awaits its answer.
    Offered,
    Connecting,
    Open,
    Closed,
}

pub(super) struct Connection {
    channel: Channel,
    pub(super) phase: Phase,
    is_offerer: bool,
    candidates: usize,
    /// Stamps count from here.
    began: Instant,
    next_keepalive: Duration,
    freshness: Freshness,
    /// Until the peer shows that it reads stamps it gets none, so that a session of any wire version
    /// can be told that this one differs.
    peer_stamps: bool,
}

impl Connection {
    /// Answers the peer's offer, or makes one if there is none.
    pub(super) fn new(ice: &[IceServer], offer: Option<&Description>) -> Self {
        Self {
            channel: Channel::open(ice, offer.map(Description::as_offer)),
            phase: if offer.is_none() { Phase::Offered } else { Phase::Connecting },
            is_offerer: offer.is_none(),
            candidates: 0,
            began: Instant::now(),
            next_keepalive: Duration::ZERO,
            freshness: Freshness::default(),
            peer_stamps: false,
        }
    }

    /// Takes a valid step from the peer, unless it is out of turn.
    pub(super) fn take(&mut self, step: &Step) {
        match (step, self.phase) {
            (Step::Answer(answer), Phase::Offered) => {
                self.phase = Phase::Connecting;
                self.channel.accept_answer(answer.as_answer());
            }
            (Step::Candidate(at), Phase::Connecting | Phase::Open)
                if self.candidates < MAX_CANDIDATES =>
            {
                self.candidates += 1;
                self.channel.add_candidate(at.write());
            }
            _ => {}
        }
    }

    /// Follows the channel, up to the next step that the peer must be told.
    pub(super) fn next_step(&mut self) -> Option<Step> {
        loop {
            let step = match self.channel.next_event()? {
                ChannelEvent::Described(sdp) if self.is_offerer => {
                    Description::read(&sdp).map(Step::Offer)
                }
                ChannelEvent::Described(sdp) => Description::read(&sdp).map(Step::Answer),
                ChannelEvent::Candidate(line) => Candidate::read(&line).map(Step::Candidate),
                ChannelEvent::Opened => {
                    self.phase = Phase::Open;
                    None
                }
                ChannelEvent::Closed(cause) => {
                    tracing::debug!(cause, "a WebRTC connection has ended");
                    self.phase = Phase::Closed;
                    None
                }
            };
            if step.is_some() {
                return step;
            }
        }
    }

    pub(super) fn send(&mut self, datagram: &[u8]) {
        if self.peer_stamps || matches!(datagram, [] | [STAMPED, ..]) {
            let now = self.began.elapsed();
            self.next_keepalive = now + KEEPALIVE;
            self.channel.send([&[STAMPED][..], &Stamp::at(now).0.to_le_bytes(), datagram].concat());
        } else {
            self.channel.send(datagram.to_vec());
        }
    }

    pub(super) fn keep_alive(&mut self) {
        if self.phase == Phase::Open && self.began.elapsed() >= self.next_keepalive {
            self.send(&[]);
        }
    }

    /// Hands on the fresh datagrams that have come, and says whether anything at all has.
    pub(super) fn receive(&mut self, mut deliver: impl FnMut(&[u8])) -> bool {
        let mut has_heard = false;
        while let Some((arrived, message)) = self.channel.next_message() {
            has_heard = true;
            let datagram = match message[..] {
                [STAMPED, low, high, ref datagram @ ..] => {
                    self.peer_stamps = true;
                    let sent = Stamp(u16::from_le_bytes([low, high]));
                    let arrived = arrived.saturating_duration_since(self.began);
                    if self.freshness.accepts(sent, arrived) { datagram } else { &[] }
                }
                ref datagram => datagram,
            };
            if (1..=MAX_DATAGRAM).contains(&datagram.len()) {
                deliver(datagram);
            }
        }
        has_heard
    }
}
