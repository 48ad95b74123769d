//! A recording of when a real line carried data, and its playback.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use super::LONGEST_WAIT;
use crate::values::{Error, UDP_OVERHEAD};

/// The bytes that may pass at each time of a recording.
const SLOT_BYTES: usize = 1500;
/// A day. A later time is a date or is in another unit, and would leave the line dead.
const LATEST_MS: u32 = 86_400_000;
/// How many characters of a bad line an error quotes.
const QUOTED: usize = 24;

/// The moments at which one direction of a real line carried data, in the format of Mahimahi's traces.
///
/// Each line of the text is a millisecond, counted from the start, at which 1,500 bytes may pass. A
/// time that is repeated lets more pass. A datagram waits for the next such moment, and is lost only
/// if that is a minute away. At its last time the recording starts again. Blank lines, spaces, a byte
/// order mark and comments after a `#` are ignored.
///
/// ```
/// // 3,000 bytes at 10 ms, and 1,500 at 250 ms. For a file, parse its `std::fs::read_to_string`.
/// let recording: jostle::Recording = "10\n10\n250\n".parse()?;
/// # Ok::<(), jostle::Error>(())
/// ```
///
/// Clones share their data.
#[derive(Clone, PartialEq, Eq)]
pub struct Recording {
    /// In milliseconds and in order. The last is above zero.
    times: Arc<[u32]>,
}

impl Recording {
    /// How long it plays before it starts again.
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.lap_ms())
    }

    fn lap_ms(&self) -> u64 {
        self.times.last().map_or(1, |&last| last.into())
    }

    /// The time of a slot. Slots are numbered on through the laps.
    fn time_of(&self, slot: u128) -> Duration {
        let count = self.times.len() as u128;
        let into_lap = self.times[(slot % count) as usize];
        let ms = slot / count * u128::from(self.lap_ms()) + u128::from(into_lap);
        Duration::from_millis(ms.try_into().unwrap_or(u64::MAX))
    }

    /// The first slot at or after `time`.
    fn slot_from(&self, time: Duration) -> u128 {
        let ms = time.as_nanos().div_ceil(1_000_000);
        // The moment at which two laps meet belongs to the earlier one, whose last slots it has.
        let lap = ms.saturating_sub(1) / u128::from(self.lap_ms());
        let into_lap = ms - lap * u128::from(self.lap_ms());
        let index = self.times.partition_point(|&time| u128::from(time) < into_lap);
        lap * self.times.len() as u128 + index as u128
    }
}

/// Reads the time on one line, or says what is wrong with it.
fn read_time(text: &str, previous: u32) -> Result<u32, String> {
    let quoted: String = text.chars().take(QUOTED).collect();
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("{quoted:?} is not one whole number of milliseconds, such as 1250"));
    }
    match text.parse() {
        Ok(time) if time < previous => {
            Err(format!("{time} comes after {previous}, but the times must not go back"))
        }
        Ok(time) if time <= LATEST_MS => Ok(time),
        _ => Err(format!("{quoted} is over a day: count milliseconds from the recording's start")),
    }
}

impl FromStr for Recording {
    type Err = Error;

    /// Reads a recording.
    ///
    /// # Errors
    ///
    /// [`Error::Recording`], with the number of the line, if that is not a whole number, is less
    /// than the one before or is over a day, or if the text ends with no time above zero.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut times = Vec::new();
        let mut latest = 0;
        let mut line = 0;
        // A carriage return alone ends a line too, as some spreadsheets save it.
        for row in text.lines().flat_map(|row| row.split('\r')) {
            line += 1;
            let time = row.split_once('#').map_or(row, |(time, _)| time).trim();
            if !time.is_empty() {
                latest = read_time(time, latest)
                    .map_err(|problem| Error::Recording { line, problem })?;
                times.push(latest);
            }
        }
        if latest == 0 {
            let problem = "the text ends here, with no time above 0 ms".into();
            return Err(Error::Recording { line: line.max(1), problem });
        }
        Ok(Self { times: times.into() })
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("times", &self.times.len())
            .field("duration", &self.duration())
            .finish()
    }
}

/// A recording that a line is following.
#[derive(Clone, Debug)]
pub(super) struct Playback {
    recording: Recording,
    started: Duration,
    /// The slot in which the last datagram ended.
    slot: u128,
    /// The bytes of that slot which are taken.
    taken: usize,
}

impl Playback {
    pub(super) fn new(recording: Recording, now: Duration) -> Self {
        Self { recording, started: now, slot: 0, taken: 0 }
    }

    /// Whether it plays this recording or a clone of it.
    pub(super) fn plays(&self, recording: &Recording) -> bool {
        Arc::ptr_eq(&self.recording.times, &recording.times)
    }

    /// How long a datagram that comes `now` waits for those ahead of it.
    pub(super) fn wait(&self, now: Duration) -> Duration {
        self.recording.time_of(self.slot).saturating_sub(now.saturating_sub(self.started))
    }

    /// How long a datagram takes to get through, unless it is lost.
    pub(super) fn pass(&mut self, size: usize, now: Duration) -> Option<Duration> {
        let played = now.saturating_sub(self.started);
        if self.recording.time_of(self.slot) < played {
            // The slots that have gone by unused are not saved up.
            self.slot = self.recording.slot_from(played);
            self.taken = 0;
        }
        // A datagram that does not fit in what is left of a slot spills into the next.
        let bytes = self.taken + size + UDP_OVERHEAD;
        let filled = (bytes - 1) / SLOT_BYTES;
        let last_slot = self.slot + filled as u128;
        let wait = self.recording.time_of(last_slot).saturating_sub(played);
        if wait >= LONGEST_WAIT {
            return None;
        }
        self.slot = last_slot;
        self.taken = bytes - filled * SLOT_BYTES;
        Some(wait)
    }
}
