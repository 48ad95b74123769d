//! One peer's connection: numbered, sealed and acknowledged datagrams, with two reliable streams.

mod acked;
pub(crate) mod chunk;
pub(crate) mod congestion;
mod delay;
pub(crate) mod dialer;
pub(crate) mod digest;
pub(crate) mod greeting;
pub(crate) mod listener;
mod order;
mod replay;
mod rtt;
mod seal;
pub(crate) mod send_stream;
pub(crate) mod streams;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::values::{
    DropCause, Malformed, Nanos, PacketNumber, ShortTick, Tick, UDP_OVERHEAD, put, take, widen,
};
use acked::AckTracker;
use delay::QueueDelay;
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
/// A link that has lost none of this many datagrams is clean. At 5% loss, one run in 700 is.
const CLEAN_RUN: u64 = 128;
/// An arrival time is reported after this many bytes or this long, so a busy link, which can fill a
/// queue quickly, gets one in every datagram.
const REPORT_BYTES: usize = 400;
const REPORT_INTERVAL: Nanos = Nanos::from_millis(110);
/// A round trip can seem this far below zero when frames and timers are coarse.
const TIMER_SLACK: Nanos = Nanos::from_millis(20);

impl LinkId {
    /// The link that a datagram names, unless it is a greeting or junk.
    pub(crate) fn of(datagram: &[u8]) -> Option<Self> {
        match *datagram {
            [DATA, low, high, _, _, ..] => Some(Self([low, high])),
            _ => None,
        }
    }
}

/// Set if the header is followed by a mask, in which bit `i` says that datagram `ack - 1 - i` has
/// not arrived.
const ANY_MISSING: u8 = 1 << 7;

#[derive(Serialize, Deserialize)]
struct Header {
    tick: ShortTick,
    /// The interval, and [`ANY_MISSING`].
    pace: u8,
    ack: [u8; 2],
    /// Milliseconds since datagram `ack` arrived, or `u16::MAX` if too many.
    ack_delay: u16,
}

#[derive(Debug)]
struct SentDatagram {
    at: Nanos,
    tick: Tick,
    /// Its bytes on the line.
    size: u16,
}

/// Datagrams of ours that have been acknowledged, with their ticks.
pub(crate) type Delivered = SmallVec<[(PacketNumber, Tick); 4]>;

/// What the header of a genuine, new datagram said.
pub(crate) struct Receipt {
    pub(crate) number: PacketNumber,
    /// Whether no later datagram arrived before it.
    pub(crate) newest: bool,
    pub(crate) tick: ShortTick,
    /// The sender's ticks between two states.
    pub(crate) interval: u8,
    /// When the datagram that it acknowledges was sent, and the round trip that the two measure.
    pub(crate) timing: Option<(Nanos, Nanos)>,
    /// The bytes that it is the first to acknowledge.
    pub(crate) delivered_bytes: usize,
}

pub(crate) struct Link {
    pub(crate) id: LinkId,
    their_id: LinkId,
    seal: Seal,
    window: ReplayWindow,
    newest_at: Nanos,
    unacked_arrivals: u32,
    /// The latest datagrams sent; the last is number `sent`.
    log: VecDeque<SentDatagram>,
    sent: u64,
    /// What `sent` was when the other end last reported a missing datagram.
    last_loss: u64,
    acked: AckTracker,
    round_trip: RttEstimator,
    queue_delay: QueueDelay,
    /// The bytes that have arrived since an arrival time was last reported, and when that was.
    unreported: (usize, Nanos),
}

impl Link {
    fn new(id: LinkId, their_id: LinkId, seal: Seal) -> Self {
        Self {
            id,
            their_id,
            seal,
            window: ReplayWindow::default(),
            newest_at: Nanos::ZERO,
            unacked_arrivals: 0,
            log: VecDeque::new(),
            sent: 0,
            last_loss: 0,
            acked: AckTracker::default(),
            round_trip: RttEstimator::default(),
            queue_delay: QueueDelay::default(),
            unreported: (0, Nanos::ZERO),
        }
    }

    /// Starts the next datagram in `out`. Append the body, then call [`Self::seal`].
    #[inline]
    pub(crate) fn begin(
        &mut self,
        out: &mut Vec<u8>,
        now: Nanos,
        tick: Tick,
        interval: u8,
    ) -> PacketNumber {
        self.sent += 1;
        if self.log.len() == SENT_LOG {
            self.log.pop_front();
        }
        self.log.push_back(SentDatagram { at: now, tick, size: 0 });
        self.unacked_arrivals = 0;
        let ([id_low, id_high], [low, high]) = (self.their_id.0, (self.sent as u16).to_le_bytes());
        out.clear();
        out.extend_from_slice(&[DATA, id_low, id_high, low, high]);
        let ack_delay = now.saturating_sub(self.newest_at).as_millis();
        let missing = Some(self.window.missing()).filter(|&missing| missing != 0);
        let header = Header {
            tick: tick.into(),
            pace: interval.min(!ANY_MISSING) | missing.map_or(0, |_| ANY_MISSING),
            ack: (self.window.newest() as u16).to_le_bytes(),
            ack_delay: u16::try_from(ack_delay).unwrap_or(u16::MAX),
        };
        put(out, &header);
        missing.iter().for_each(|missing| put(out, missing));
        PacketNumber(self.sent)
    }

    #[inline]
    pub(crate) fn seal(&mut self, datagram: &mut Vec<u8>) {
        self.seal.close(self.sent, datagram, PREFIX);
        if let Some(sent) = self.log.back_mut() {
            sent.size = (datagram.len() + UDP_OVERHEAD) as u16;
        }
    }

    /// Opens a datagram, with `plain` as room, and returns its body. It adds those of ours that it is
    /// the first to acknowledge to `delivered`. `resumed` is when this process last woke from a stall.
    #[inline]
    pub(crate) fn open<'a>(
        &mut self,
        datagram: &'a [u8],
        now: Nanos,
        resumed: Nanos,
        plain: &'a mut Vec<u8>,
        delivered: &mut Delivered,
    ) -> Result<(Receipt, &'a [u8]), DropCause> {
        let (&[.., low, high], sealed) =
            datagram.split_first_chunk::<PREFIX>().ok_or(DropCause::Junk)?;
        let number = widen(u16::from_le_bytes([low, high]), self.window.newest() as i64);
        let number = u64::try_from(number)
            .ok()
            .filter(|&n| self.window.is_new(n))
            .ok_or(DropCause::Replayed)?;
        let mut body =
            self.seal.open(number, sealed, plain).map_err(|Malformed| DropCause::BadSeal)?;
        let header: Header = take(&mut body).map_err(|Malformed| DropCause::Junk)?;
        let missing = if header.pace & ANY_MISSING == 0 { Ok(0) } else { take(&mut body) };
        let missing: u32 = missing.map_err(|Malformed| DropCause::Junk)?;
        self.last_loss = if missing == 0 { self.last_loss } else { self.sent };
        let newest = self.window.insert(number);
        if newest {
            self.newest_at = now;
        }
        self.unacked_arrivals += 1;
        self.unreported.0 += datagram.len();

        let age = (self.sent as u16).wrapping_sub(u16::from_le_bytes(header.ack));
        let (mut timing, mut delivered_bytes) = (None, 0);
        if let Some(index) = self.log.len().checked_sub(usize::from(age) + 1) {
            let ack = self.sent - u64::from(age);
            if newest && header.ack_delay < u16::MAX {
                let (sent, held) =
                    (self.log[index].at, Nanos::from_millis(header.ack_delay.into()));
                // The other end holds a datagram for longer than it was away if this timer slept.
                timing = (now + TIMER_SLACK >= sent + held)
                    .then(|| (sent, now.saturating_sub(sent + held)));
                if let Some((_, sample)) = timing {
                    // A peer whose timer slept makes a datagram seem slow, each time that it acks it.
                    let is_echo = ack <= self.acked.newest() && sample > self.round_trip() * 2;
                    self.round_trip.add(sample, sent >= resumed && !is_echo);
                }
            }
            for back in self.acked.newly_acked(ack, missing).take_while(|&back| back <= index) {
                let sent = &self.log[index - back];
                delivered.push((PacketNumber(ack - back as u64), sent.tick));
                delivered_bytes += usize::from(sent.size);
            }
        }
        let (tick, interval) = (header.tick, header.pace & !ANY_MISSING);
        Ok((
            Receipt {
                number: PacketNumber(number),
                newest,
                tick,
                interval,
                timing,
                delivered_bytes,
            },
            body,
        ))
    }

    /// This end's timer in milliseconds when the newest datagram arrived, if a report of it is due.
    #[inline]
    pub(crate) fn report_arrival(&mut self, now: Nanos) -> Option<u16> {
        let (bytes, reported) = self.unreported;
        (bytes >= REPORT_BYTES || (bytes > 0 && now >= reported + REPORT_INTERVAL)).then(|| {
            self.unreported = (0, now);
            self.newest_at.as_millis() as u16
        })
    }

    /// Takes in such a report from the datagram that gave `receipt`.
    pub(crate) fn arrival_reported(&mut self, arrival_ms: u16, receipt: &Receipt, now: Nanos) {
        if let Some((sent, round_trip)) = receipt.timing {
            self.queue_delay.add(arrival_ms.wrapping_sub(sent.as_millis() as u16), round_trip, now);
        }
    }

    /// How long this end's datagrams wait in queues, if that has been measured lately.
    #[inline]
    pub(crate) fn queue_delay(&self, now: Nanos) -> Option<Nanos> {
        self.queue_delay.get(now)
    }

    /// The shortest round trip so far: that of the path with no queue on it.
    pub(crate) fn least_round_trip(&self) -> Option<Nanos> {
        self.round_trip.least()
    }

    /// Whether so much has arrived unanswered that some of it will soon fall out of the ack bits.
    pub(crate) fn acks_pile_up(&self) -> bool {
        self.unacked_arrivals as usize > ACK_BITS / 2
    }

    pub(crate) fn is_warming_up(&self) -> bool {
        self.sent < WARM_UP
    }

    #[inline]
    pub(crate) fn round_trip(&self) -> Nanos {
        self.round_trip.mean()
    }

    #[inline]
    pub(crate) fn jitter(&self) -> Nanos {
        self.round_trip.deviation()
    }

    /// Whether none of this end's recent datagrams was lost.
    pub(crate) fn is_clean(&self) -> bool {
        self.sent - self.last_loss > CLEAN_RUN
    }

    /// The share of the peer's recent datagrams that did not arrive.
    pub(crate) fn loss(&self) -> f32 {
        self.window.loss()
    }
}
