//! A model of a machine's connection to the internet, which fake lag and `sim` share.

mod bottleneck;
pub(crate) mod recording;
mod spells;
pub(crate) mod state;
mod tail;

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use crate::values::{Error, MAX_DATAGRAM, UDP_OVERHEAD, require};
use spells::Spells;
use tail::HeavyTail;

/// No datagram is held for this long, which bounds the memory that a line takes.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// One direction of a machine's connection: a bandwidth, a queue in front of it, and the faults of
/// a radio. It acts on the datagrams to or from all peers, and keeps them in order.
///
/// Datagrams wait their turn, and are lost when the queue is full. Each counts with the 28 bytes
/// that UDP and IPv4 add. It parses from `wifi`, `mobile`, or a bandwidth such as `256kbit` or
/// `2.5mbit`.
///
/// ```
/// # use std::time::Duration;
/// use jostle::Line;
///
/// let ms = Duration::from_millis;
/// let dsl = Line::new(256_000).queue(ms(500));
/// let throttled = Line::new(128_000).policer(16_000);
/// let far_from_the_router = Line::wifi().loss_bursts(ms(2000), ms(300)..=ms(900));
/// ```
///
/// The call that is given a line checks it against the ranges that these methods state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Line {
    bits_per_second: u64,
    excess: Excess,
    competing: u64,
    loss_bursts: Option<Spells>,
    delay_spikes: Option<Spells>,
    heavy_tail: Option<HeavyTail>,
}

/// What a line does with datagrams that come faster than its bandwidth.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Excess {
    Queued { longest_wait: Duration },
    Policed { bucket_bytes: u32 },
}

impl Line {
    /// A line of this many bits a second, at least 1,000, with a queue of one second.
    pub const fn new(bits_per_second: u64) -> Self {
        Self {
            bits_per_second,
            excess: Excess::Queued { longest_wait: Duration::from_secs(1) },
            competing: 0,
            loss_bursts: None,
            delay_spikes: None,
            heavy_tail: None,
        }
    }

    /// Poor Wi-Fi, of 20 Mbit/s. Once in every 3 s it loses everything for 100 to 500 ms, and once
    /// in every 2 s it holds everything back for 100 to 300 ms.
    pub const fn wifi() -> Self {
        let shortest = Duration::from_millis(100);
        Self::new(20_000_000)
            .loss_bursts(Duration::from_secs(3), shortest..=Duration::from_millis(500))
            .delay_spikes(Duration::from_secs(2), shortest..=Duration::from_millis(300))
    }

    /// A phone on the move, with 2 Mbit/s. It loses nothing, and its delay has a
    /// [heavy tail](Self::heavy_tail) with a median of 5 ms that reaches to 1 s. A delay of over
    /// 100 ms comes about every 2 s, and one of over 300 ms about every 13 s.
    pub const fn mobile() -> Self {
        Self::new(2_000_000).heavy_tail(Duration::from_millis(5), Duration::from_secs(1))
    }

    /// The longest that a datagram may wait before it is lost instead, under 60 s. It replaces a
    /// [policer](Self::policer).
    pub const fn queue(self, longest_wait: Duration) -> Self {
        Self { excess: Excess::Queued { longest_wait }, ..self }
    }

    /// Replaces the queue with a policer, as a throttled mobile plan has. A token bucket of this
    /// many bytes, at least 1,028, fills at the bandwidth. A datagram passes at once if the bucket
    /// holds its size, and is lost otherwise.
    pub const fn policer(self, bucket_bytes: u32) -> Self {
        Self { excess: Excess::Policed { bucket_bytes }, ..self }
    }

    /// Other programs send this many bits a second through the same queue. As much as the
    /// bandwidth or more keeps the queue full, as a download does.
    pub const fn competing(self, bits_per_second: u64) -> Self {
        Self { competing: bits_per_second, ..self }
    }

    /// At a random moment in each `period`, loses every datagram for a time that is evenly spread
    /// over `length`. That must be under 60 s, and no longer than the period.
    ///
    /// A machine that has the same bursts on its uplink and its downlink suffers them together.
    pub const fn loss_bursts(self, period: Duration, length: RangeInclusive<Duration>) -> Self {
        Self { loss_bursts: Some(Spells::new(period, length)), ..self }
    }

    /// Like [`loss_bursts`](Self::loss_bursts), but the datagrams are held back, and all arrive
    /// when the spike ends.
    pub const fn delay_spikes(self, period: Duration, length: RangeInclusive<Duration>) -> Self {
        Self { delay_spikes: Some(Spells::new(period, length)), ..self }
    }

    /// Adds a delay that is mostly short and now and then very long. It is drawn anew every 20 ms,
    /// from a Pareto distribution of shape 2 that starts at zero and has this `median`. It is cut off
    /// at `longest`, which must be at least the median and under 60 s.
    ///
    /// A delayed datagram holds up those behind it, as on a mobile network.
    pub const fn heavy_tail(self, median: Duration, longest: Duration) -> Self {
        Self { heavy_tail: Some(HeavyTail { median, longest }), ..self }
    }

    /// Checks a line. An error calls it by `name`, such as "uplink".
    pub(crate) fn validate(self, name: &str) -> Result<Self, Error> {
        let check = |holds: bool, rule: &str| require(holds, format!("the {name}'s {rule}"));
        check(self.bits_per_second >= 1000, "bandwidth must be at least 1,000 bits a second")?;
        match self.excess {
            Excess::Queued { longest_wait } => {
                check(longest_wait < LONGEST_WAIT, "queue must be under 60 s")?;
            }
            Excess::Policed { bucket_bytes } => {
                let holds_a_datagram = bucket_bytes as usize >= MAX_DATAGRAM + UDP_OVERHEAD;
                check(holds_a_datagram, "policer needs a bucket of at least 1,028 bytes")?;
            }
        }
        for (what, spells) in [("loss bursts", self.loss_bursts), ("spikes", self.delay_spikes)] {
            let Some(Spells { period, shortest, longest }) = spells else { continue };
            check(!period.is_zero(), &format!("{what} need a period above zero"))?;
            check(shortest <= longest, &format!("{what} need their shortest length first"))?;
            check(longest <= period, &format!("{what} must be no longer than their period"))?;
            check(longest < LONGEST_WAIT, &format!("{what} must be under 60 s"))?;
        }
        if let Some(HeavyTail { median, longest }) = self.heavy_tail {
            check(median <= longest, "heavy tail must reach at least to its median")?;
            check(longest < LONGEST_WAIT, "heavy tail must end under 60 s")?;
        }
        Ok(self)
    }

    fn preset(name: &str) -> Result<Self, Error> {
        match name {
            "wifi" | "wi-fi" => Ok(Self::wifi()),
            "mobile" => Ok(Self::mobile()),
            _ => Err(Error::Config {
                problem: format!(
                    "no line is called {name:?}: use wifi, mobile, or a bandwidth like 256kbit"
                ),
            }),
        }
    }

    fn bandwidth(text: &str) -> Option<Self> {
        let text = text.strip_suffix("/s").unwrap_or(text);
        let units = [("kbit", 1e3), ("mbit", 1e6), ("gbit", 1e9), ("bit", 1.0)];
        let (number, scale) =
            units.into_iter().find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
        let bits = number.trim().parse::<f64>().ok()? * scale;
        (1e3..=1e12).contains(&bits).then_some(Self::new(bits as u64))
    }
}

impl FromStr for Line {
    type Err = Error;

    /// Reads the name of a preset, or a bandwidth.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] for a word that names no preset, and [`Error::Parse`] for any other text
    /// that is not a bandwidth from 1 kbit/s to 1,000 Gbit/s.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().to_ascii_lowercase();
        if text.starts_with(char::is_alphabetic) {
            return Self::preset(&text);
        }
        Self::bandwidth(&text).ok_or(Error::Parse {
            what: "bandwidth",
            problem: "it must be like 256kbit or 2.5mbit, from 1kbit to 1000gbit",
        })
    }
}
