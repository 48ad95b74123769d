//! One peer's connection: numbered, sealed and acknowledged datagrams, with two reliable streams.

mod acked;
pub(crate) mod dialer;
pub(crate) mod greeting;
pub(crate) mod listener;
mod order;
mod replay;
mod rtt;
mod seal;
pub(crate) mod streams;

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::values::{Malformed, PacketNumber, ShortTick, Tick, put, take, widen};
use acked::AckTracker;
use greeting::LinkId;
use replay::{ACK_BITS, ReplayWindow};
use rtt::RttEstimator;
use seal::Seal;

/// The first byte of every datagram on an open link. Greetings start with a lower one.
const DATA: u8 = 0x44;
/// The kind, the link id and the packet number: what is read before the seal is opened.
const PREFIX: usize = 5;
/// The most that sealing adds to a datagram.
pub(crate) const SEAL_SIZE: usize = seal::TAG;
/// How many sent datagrams are remembered: two seconds at the highest tick rate.
const SENT_LOG: usize = 512;
/// A new link's first datagrams go out at full pace, with beacons, to settle the clock quickly.
const WARM_UP: u64 = 20;

impl LinkId {
    /// The link that a datagram names, unless it is a greeting or junk.
    pub(crate) fn of(datagram: &[u8]) -> Option<Self> {
        match *datagram {
            [DATA, low, high, _, _, ..] => Some(Self([low, high])),
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    tick: ShortTick,
    interval: u8,
    ack: [u8; 2],
    /// Bit `i` is set if datagram `ack - 1 - i` has not arrived. Inverted, it is usually one byte.
    missing: u32,
    /// Milliseconds since datagram `ack` arrived, or `u8::MAX` if too many.
    ack_delay: u8,
}

#[derive(Debug)]
struct SentDatagram {
    at: Duration,
    tick: Tick,
}

/// What the header of a genuine, new datagram said.
pub(crate) struct Receipt {
    pub(crate) number: PacketNumber,
    /// Whether no later datagram arrived before it.
    pub(crate) newest: bool,
    pub(crate) tick: ShortTick,
    /// The sender's ticks between two states.
    pub(crate) interval: u8,
    /// The round trip that it measured, if that was not held up in a queue.
    pub(crate) round_trip: Option<Duration>,
}

pub(crate) struct Link {
    pub(crate) id: LinkId,
    their_id: LinkId,
    seal: Seal,
    window: ReplayWindow,
    newest_at: Duration,
    unacked_arrivals: u32,
    /// The latest datagrams sent; the last is number `sent`.
    log: VecDeque<SentDatagram>,
    sent: u64,
    acked: AckTracker,
    round_trip: RttEstimator,
}

impl Link {
    fn new(id: LinkId, their_id: LinkId, seal: Seal) -> Self {
        Self {
            id,
            their_id,
            seal,
            window: ReplayWindow::default(),
            newest_at: Duration::ZERO,
            unacked_arrivals: 0,
            log: VecDeque::new(),
            sent: 0,
            acked: AckTracker::default(),
            round_trip: RttEstimator::default(),
        }
    }

    /// Starts the next datagram in `out`. Append the body, then call [`Self::seal`].
    pub(crate) fn begin(
        &mut self,
        out: &mut Vec<u8>,
        now: Duration,
        tick: Tick,
        interval: u8,
    ) -> PacketNumber {
        self.sent += 1;
        if self.log.len() == SENT_LOG {
            self.log.pop_front();
        }
        self.log.push_back(SentDatagram { at: now, tick });
        self.unacked_arrivals = 0;
        let ([id_low, id_high], [low, high]) = (self.their_id.0, (self.sent as u16).to_le_bytes());
        out.clear();
        out.extend_from_slice(&[DATA, id_low, id_high, low, high]);
        let ack_delay = now.saturating_sub(self.newest_at).as_millis();
        let header = Header {
            tick: tick.into(),
            interval,
            ack: (self.window.newest() as u16).to_le_bytes(),
            missing: self.window.missing(),
            ack_delay: u8::try_from(ack_delay).unwrap_or(u8::MAX),
        };
        put(out, &header);
        PacketNumber(self.sent)
    }

    pub(crate) fn seal(&self, datagram: &mut Vec<u8>) {
        self.seal.close(self.sent, datagram, PREFIX);
    }

    /// Opens a datagram into `plain` and returns its body. It adds the datagrams of ours that it is
    /// the first to acknowledge to `delivered`. `timely` is false if it may have lain unread.
    pub(crate) fn open<'a>(
        &mut self,
        datagram: &[u8],
        now: Duration,
        timely: bool,
        plain: &'a mut Vec<u8>,
        delivered: &mut Vec<(PacketNumber, Tick)>,
    ) -> Result<(Receipt, &'a [u8]), Malformed> {
        let (&[.., low, high], sealed) = datagram.split_first_chunk::<PREFIX>().ok_or(Malformed)?;
        let number = widen(u16::from_le_bytes([low, high]), self.window.newest() as i64);
        let number =
            u64::try_from(number).ok().filter(|&n| self.window.is_new(n)).ok_or(Malformed)?;
        self.seal.open(number, sealed, plain)?;
        let mut body = plain.as_slice();
        let header: Header = take(&mut body)?;
        let newest = self.window.insert(number);
        if newest {
            self.newest_at = now;
        }
        self.unacked_arrivals += 1;

        let age = (self.sent as u16).wrapping_sub(u16::from_le_bytes(header.ack));
        let mut round_trip = None;
        if let Some(index) = self.log.len().checked_sub(usize::from(age) + 1) {
            if timely && newest && header.ack_delay < u8::MAX {
                let out_and_back = now.saturating_sub(self.log[index].at);
                let sample =
                    out_and_back.saturating_sub(Duration::from_millis(header.ack_delay.into()));
                round_trip = self.round_trip.add(sample).then_some(sample);
            }
            let ack = self.sent - u64::from(age);
            for back in
                self.acked.newly_acked(ack, header.missing).take_while(|&back| back <= index)
            {
                delivered.push((PacketNumber(ack - back as u64), self.log[index - back].tick));
            }
        }
        let Header { tick, interval, .. } = header;
        Ok((Receipt { number: PacketNumber(number), newest, tick, interval, round_trip }, body))
    }

    /// Whether so much has arrived unanswered that some of it will soon fall out of the ack bits.
    pub(crate) fn acks_pile_up(&self) -> bool {
        self.unacked_arrivals as usize > ACK_BITS / 2
    }

    pub(crate) fn is_warming_up(&self) -> bool {
        self.sent < WARM_UP
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.round_trip.mean()
    }

    pub(crate) fn jitter(&self) -> Duration {
        self.round_trip.deviation()
    }

    /// The share of the peer's recent datagrams that did not arrive.
    pub(crate) fn loss(&self) -> f32 {
        self.window.loss()
    }
}
