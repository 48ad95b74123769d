//! One peer's connection: numbered, sealed and acknowledged datagrams, with two reliable streams.

mod acked;
pub(crate) mod chunk;
pub(crate) mod congestion;
mod delay;
pub(crate) mod dialer;
pub(crate) mod digest;
pub(crate) mod fingerprint;
pub(crate) mod greeting;
mod hash;
pub(crate) mod listener;
pub(crate) mod loss;
pub(crate) mod order;
pub(crate) mod query;
mod replay;
mod rtt;
mod seal;
pub(crate) mod seeking;
pub(crate) mod send_stream;
pub(crate) mod streams;

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::clock::{ShortTick, Tick, widen};
use crate::codec::{Malformed, put, take};
use crate::values::{DropCause, PacketNumber, UDP_OVERHEAD};
use acked::AckTracker;
use delay::QueueDelay;
use greeting::LinkId;
use loss::Fates;
use replay::{ACK_BITS, ReplayWindow};
use rtt::{RttEstimator, Sample};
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
/// A link counts as clean after this many datagrams without a loss. At 5% loss, that happens by
/// chance one time in 700.
const CLEAN_RUN: u64 = 128;
/// An arrival time is reported after this many bytes or this long, so a busy link, which can fill a
/// queue quickly, gets one in every datagram.
const REPORT_BYTES: usize = 400;
const REPORT_INTERVAL: Duration = Duration::from_millis(110);
/// A round trip can seem this far below zero when frames and timers are coarse.
const TIMER_SLACK: Duration = Duration::from_millis(20);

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
    at: Duration,
    tick: Tick,
    /// Its bytes on the line.
    size: u16,
}

/// Datagrams of ours that have been acknowledged, with their ticks.
pub(crate) type Delivered = SmallVec<[(PacketNumber, Tick); 4]>;

/// What an ack measures.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// When the acknowledged datagram was sent.
    sent: Duration,
    /// The time since then, less the ack delay.
    pub(crate) round_trip: Duration,
}

impl Timing {
    /// The RTT sample from an ack that arrives `now`, if it gives one.
    fn measure(sent: Duration, ack_delay_ms: u16, now: Duration) -> Option<Self> {
        if ack_delay_ms == u16::MAX {
            return None;
        }
        let ack_delay = Duration::from_millis(ack_delay_ms.into());
        // Discard the sample if the ack delay exceeds the time elapsed, as it does after a sleep.
        if sent + ack_delay > now + TIMER_SLACK {
            return None;
        }
        Some(Self { sent, round_trip: now.saturating_sub(sent + ack_delay) })
    }
}

/// What the header of a genuine, new datagram said.
pub(crate) struct Receipt {
    pub(crate) number: PacketNumber,
    /// Whether no later datagram arrived before it.
    pub(crate) newest: bool,
    pub(crate) tick: ShortTick,
    /// The sender's ticks between two states.
    pub(crate) interval: u8,
    /// The RTT sample that its ack gives, if any.
    pub(crate) timing: Option<Timing>,
    /// What it is the first to tell of this end's datagrams.
    pub(crate) fates: Fates,
}

pub(crate) struct Link {
    pub(crate) id: LinkId,
    their_id: LinkId,
    seal: Seal,
    window: ReplayWindow,
    /// When the peer's newest datagram arrived.
    newest_at: Duration,
    unacked_arrivals: u32,
    /// The latest datagrams sent; the last is number `sent`.
    log: VecDeque<SentDatagram>,
    sent: u64,
    /// What `sent` was when the other end last reported a missing datagram.
    last_loss: u64,
    acked: AckTracker,
    round_trip: RttEstimator,
    queue_delay: QueueDelay,
    /// When an arrival time was last reported.
    reported_at: Duration,
    /// The bytes that have arrived since then.
    unreported_bytes: usize,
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
            last_loss: 0,
            acked: AckTracker::default(),
            round_trip: RttEstimator::default(),
            queue_delay: QueueDelay::default(),
            reported_at: Duration::ZERO,
            unreported_bytes: 0,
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
        self.log.push_back(SentDatagram { at: now, tick, size: 0 });
        self.unacked_arrivals = 0;

        out.clear();
        out.push(DATA);
        out.extend_from_slice(&self.their_id.0);
        out.extend_from_slice(&(self.sent as u16).to_le_bytes());
        let ack_delay = now.saturating_sub(self.newest_at).as_millis();
        let missing = self.window.missing();
        let flag = if missing == 0 { 0 } else { ANY_MISSING };
        let header = Header {
            tick: tick.into(),
            pace: interval.min(!ANY_MISSING) | flag,
            ack: (self.window.newest() as u16).to_le_bytes(),
            ack_delay: u16::try_from(ack_delay).unwrap_or(u16::MAX),
        };
        put(out, &header);
        if missing != 0 {
            put(out, &missing);
        }
        PacketNumber(self.sent)
    }

    /// Encrypts the datagram that [`Self::begin`] started in `plain`, with `room` as the buffer.
    pub(crate) fn seal<'a>(&mut self, plain: &[u8], room: &'a mut Vec<u8>) -> &'a [u8] {
        // The buffer only ever grows, so it is not zeroed for each datagram.
        if room.len() < plain.len() + SEAL_SIZE {
            room.resize(plain.len() + SEAL_SIZE, 0);
        }
        let (prefix, body) = plain.split_at(PREFIX);
        room[..PREFIX].copy_from_slice(prefix);
        let length = PREFIX + self.seal.close(self.sent, body, &mut room[PREFIX..]);
        if let Some(sent) = self.log.back_mut() {
            sent.size = (length + UDP_OVERHEAD) as u16;
        }
        &room[..length]
    }

    /// Decrypts a datagram into `plain`, and returns what its header said, and its body.
    ///
    /// Our datagrams that it is the first to acknowledge are added to `delivered`. `resumed` is when
    /// this process last woke from a stall.
    pub(crate) fn open<'a>(
        &mut self,
        datagram: &[u8],
        now: Duration,
        resumed: Duration,
        plain: &'a mut [u8],
        delivered: &mut Delivered,
    ) -> Result<(Receipt, &'a [u8]), DropCause> {
        let (&[.., low, high], sealed) =
            datagram.split_first_chunk::<PREFIX>().ok_or(DropCause::Junk)?;
        let number = widen(u16::from_le_bytes([low, high]), self.window.newest() as i64);
        let number = match u64::try_from(number) {
            Ok(number) if self.window.is_new(number) => number,
            _ => return Err(DropCause::Replayed),
        };
        let mut body =
            self.seal.open(number, sealed, plain).map_err(|Malformed| DropCause::BadSeal)?;
        let header: Header = take(&mut body).map_err(|Malformed| DropCause::Junk)?;
        let missing: u32 = match header.pace & ANY_MISSING {
            0 => 0,
            _ => take(&mut body).map_err(|Malformed| DropCause::Junk)?,
        };

        if missing != 0 {
            self.last_loss = self.sent;
        }
        let newest = self.window.insert(number);
        if newest {
            self.newest_at = now;
        }
        self.unacked_arrivals += 1;
        self.unreported_bytes += datagram.len();

        let mut receipt = Receipt {
            number: PacketNumber(number),
            newest,
            tick: header.tick,
            interval: header.pace & !ANY_MISSING,
            timing: None,
            fates: Fates::default(),
        };
        // An ack of a datagram that is no longer in the log, or was never sent, is ignored.
        let age = (self.sent as u16).wrapping_sub(u16::from_le_bytes(header.ack));
        if let Some(index) = self.log.len().checked_sub(usize::from(age) + 1) {
            let ack = self.sent - u64::from(age);
            if newest {
                receipt.timing = Timing::measure(self.log[index].at, header.ack_delay, now);
            }
            if let Some(timing) = receipt.timing {
                self.sample_round_trip(timing, ack, resumed);
            }
            let passed = ack.saturating_sub(self.acked.newest()) as usize;
            for sent in self.log.range(..=index).rev().take(passed) {
                receipt.fates.datagrams += 1;
                receipt.fates.sent_bytes += usize::from(sent.size);
            }
            for back in self.acked.newly_acked(ack, missing).take_while(|&back| back <= index) {
                let sent = &self.log[index - back];
                delivered.push((PacketNumber(ack - back as u64), sent.tick));
                receipt.fates.delivered_bytes += usize::from(sent.size);
            }
        }
        Ok((receipt, body))
    }

    fn sample_round_trip(&mut self, timing: Timing, ack: u64, resumed: Duration) {
        let spans_own_stall = timing.sent < resumed;
        // A peer whose timer slept reports too short an ack delay, each time that it repeats the ack.
        let spans_their_sleep =
            ack <= self.acked.newest() && timing.round_trip > self.round_trip() * 2;
        let sample = if spans_own_stall || spans_their_sleep {
            Sample::UpperBound(timing.round_trip)
        } else {
            Sample::Exact(timing.round_trip)
        };
        self.round_trip.add(sample);
    }

    /// This end's timer in milliseconds when the newest datagram arrived, if a report of it is due.
    pub(crate) fn report_arrival(&mut self, now: Duration) -> Option<u16> {
        let is_busy = self.unreported_bytes >= REPORT_BYTES;
        let is_overdue = self.unreported_bytes > 0 && now >= self.reported_at + REPORT_INTERVAL;
        if !is_busy && !is_overdue {
            return None;
        }
        self.unreported_bytes = 0;
        self.reported_at = now;
        Some(self.newest_at.as_millis() as u16)
    }

    /// Takes in the peer's report of an arrival time, from the datagram that gave `receipt`.
    pub(crate) fn arrival_reported(&mut self, arrival_ms: u16, receipt: &Receipt, now: Duration) {
        if let Some(Timing { sent, round_trip }) = receipt.timing {
            let one_way_ms = arrival_ms.wrapping_sub(sent.as_millis() as u16);
            self.queue_delay.add(one_way_ms, round_trip, now);
        }
    }

    /// How long this end's datagrams wait in queues, if that has been measured lately.
    pub(crate) fn queue_delay(&self, now: Duration) -> Option<Duration> {
        self.queue_delay.get(now)
    }

    /// The shortest round trip so far: that of the path with no queue on it.
    pub(crate) fn least_round_trip(&self) -> Option<Duration> {
        self.round_trip.least()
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

    /// Whether none of this end's recent datagrams was lost.
    pub(crate) fn is_clean(&self) -> bool {
        self.sent - self.last_loss > CLEAN_RUN
    }

    /// The share of the peer's recent datagrams that did not arrive.
    pub(crate) fn loss(&self) -> f32 {
        self.window.loss()
    }
}
