//! A wrapper that makes a good transport behave like a bad one.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Transport;
use super::address::Address;
use super::lag::{Lag, PathState};
use super::line::Line;
use super::line::recording::Recording;
use super::line::state::LineState;
use crate::identity::RoomName;
use crate::values::{Error, Random};

/// How many datagrams the downlink holds, as a socket's buffer would. It is also the most that one
/// `receive` takes from the inner transport, so that a flood cannot keep that call from returning.
const DOWNLINK_BUFFER: usize = 8192;

/// Applies a [`Lag`] to everything that another transport sends. Wrap every peer's transport to
/// get it in both directions. Resent datagrams suffer it like any other.
///
/// Its [`control`](Self::control) can also put this one machine on a [`Line`], such as Wi-Fi:
///
/// ```
/// use jostle::{FakeLag, Lag, Line, Udp};
///
/// let transport = FakeLag::new(Udp::bind("127.0.0.1:0")?, Lag::default(), 7)?;
/// transport.control().set_line(Line::wifi())?;
/// # Ok::<(), jostle::Error>(())
/// ```
///
/// Delayed datagrams leave when the session next receives, so call that often for exact delays.
#[derive(Debug)]
pub struct FakeLag<T: Transport> {
    inner: T,
    control: LagControl,
    random: Random,
    path: PathState,
    uplink: LineState,
    downlink: LineState,
    now: Duration,
    outgoing: Delayed,
    incoming: Delayed,
    /// Why a delayed datagram could not be sent. The next `send` reports it.
    late_error: Option<io::Error>,
}

/// Datagrams that wait, each with the address that it goes to or came from.
#[derive(Debug, Default)]
struct Delayed {
    /// By the time at which they are due, and then in the order in which they came.
    waiting: BTreeMap<(Duration, u64), (Address, Vec<u8>)>,
    count: u64,
}

impl Delayed {
    fn push(&mut self, due: Duration, address: Address, datagram: &[u8]) {
        self.count += 1;
        self.waiting.insert((due, self.count), (address, datagram.to_vec()));
    }

    fn pop(&mut self, now: Duration) -> Option<(Address, Vec<u8>)> {
        let first = self.waiting.first_entry()?;
        (first.key().0 <= now).then(|| first.remove())
    }
}

#[derive(Debug, Default)]
struct Conditions {
    lag: Lag,
    uplink: Direction,
    downlink: Direction,
}

#[derive(Debug, Default)]
struct Direction {
    line: Option<Line>,
    recording: Option<Recording>,
}

impl Direction {
    fn apply_to(&self, state: &mut LineState, now: Duration) {
        state.set_line(self.line, now);
        state.set_recording(self.recording.as_ref(), now);
    }
}

/// Changes the lag and the line of a [`FakeLag`] after a session has taken it, from any thread.
#[derive(Clone, Debug)]
pub struct LagControl(Arc<Mutex<Conditions>>);

impl LagControl {
    /// Applies `lag` from the next datagram on.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a share of the lag is outside 0 to 1, or one of its delays is 60 s or
    /// more.
    pub fn set(&self, lag: Lag) -> Result<(), Error> {
        self.lock().lag = lag.validate()?;
        Ok(())
    }

    /// The lag in force.
    pub fn get(&self) -> Lag {
        self.lock().lag
    }

    /// Makes `line` both the uplink and the downlink. `None` takes both away.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a value is outside the range that [`Line`] states for it.
    pub fn set_line(&self, line: impl Into<Option<Line>>) -> Result<(), Error> {
        let line = line.into().map(|line| line.validate("line")).transpose()?;
        let mut conditions = self.lock();
        conditions.uplink.line = line;
        conditions.downlink.line = line;
        Ok(())
    }

    /// Sends everything through `line` before it meets the lag. `None` lifts the limit.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a value is outside the range that [`Line`] states for it.
    pub fn set_uplink(&self, line: impl Into<Option<Line>>) -> Result<(), Error> {
        self.lock().uplink.line = line.into().map(|line| line.validate("uplink")).transpose()?;
        Ok(())
    }

    /// Passes everything that arrives through `line`. `None` lifts the limit.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a value is outside the range that [`Line`] states for it.
    pub fn set_downlink(&self, line: impl Into<Option<Line>>) -> Result<(), Error> {
        let line = line.into().map(|line| line.validate("downlink")).transpose()?;
        self.lock().downlink.line = line;
        Ok(())
    }

    /// Makes the uplink follow a recording, on top of any [`Line`] that it has. `None` ends that.
    pub fn set_uplink_recording<'a>(&self, recording: impl Into<Option<&'a Recording>>) {
        self.lock().uplink.recording = recording.into().cloned();
    }

    /// Makes the downlink follow a recording, on top of any [`Line`] that it has. `None` ends that.
    pub fn set_downlink_recording<'a>(&self, recording: impl Into<Option<&'a Recording>>) {
        self.lock().downlink.recording = recording.into().cloned();
    }

    fn lock(&self) -> MutexGuard<'_, Conditions> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Transport> FakeLag<T> {
    /// Wraps `inner`. The same seed loses and delays the same datagrams.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if a share of the lag is outside 0 to 1, or one of its delays is 60 s or
    /// more.
    pub fn new(inner: T, lag: Lag, seed: u64) -> Result<Self, Error> {
        let conditions = Conditions { lag: lag.validate()?, ..Conditions::default() };
        let [uplink, downlink] = LineState::pair(seed);
        Ok(Self {
            inner,
            control: LagControl(Arc::new(Mutex::new(conditions))),
            random: Random::seeded(seed),
            path: PathState::default(),
            uplink,
            downlink,
            now: Duration::ZERO,
            outgoing: Delayed::default(),
            incoming: Delayed::default(),
            late_error: None,
        })
    }

    /// A handle that changes the lag and the line while the match runs.
    pub fn control(&self) -> LagControl {
        self.control.clone()
    }

    /// Sends what is due by `until`.
    fn release(&mut self, until: Duration) -> io::Result<()> {
        let mut outcome = Ok(());
        while let Some((to, datagram)) = self.outgoing.pop(until) {
            outcome = outcome.and(self.inner.send(&to, &datagram));
        }
        outcome
    }

    /// Moves what has arrived into the downlink.
    fn take_in(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        for _ in 0..DOWNLINK_BUFFER {
            let Some((from, length)) = self.inner.receive(buffer)? else { break };
            let datagram = &buffer[..length.min(buffer.len())];
            if self.incoming.waiting.len() < DOWNLINK_BUFFER
                && let Some(delay) = self.downlink.pass(length, self.now, &mut self.random)
            {
                self.incoming.push(self.now.saturating_add(delay), from, datagram);
            }
        }
        Ok(())
    }
}

impl<T: Transport> Transport for FakeLag<T> {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let lag = self.control.get();
        self.control.lock().uplink.apply_to(&mut self.uplink, self.now);
        let Some(queued) = self.uplink.pass(datagram.len(), self.now, &mut self.random) else {
            return Ok(());
        };
        let delays = self.path.delays(&lag, &mut self.random);
        for delay in delays.into_iter().flatten() {
            self.outgoing.push(self.now.saturating_add(queued + delay), to.clone(), datagram);
        }
        self.release(self.now)?;
        self.late_error.take().map_or(Ok(()), Err)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        self.control.lock().downlink.apply_to(&mut self.downlink, self.now);
        let mut due = self.incoming.pop(self.now);
        if due.is_none() {
            if !self.downlink.is_limited() {
                return self.inner.receive(buffer);
            }
            self.take_in(buffer)?;
            due = self.incoming.pop(self.now);
        }
        let Some((from, datagram)) = due else { return Ok(None) };
        let length = datagram.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram[..length]);
        Ok(Some((from, length)))
    }

    fn advance(&mut self, now: Duration) {
        self.now = now;
        self.inner.advance(now);
        if let Err(error) = self.release(now) {
            self.late_error = Some(error);
        }
    }

    fn own_address(&self) -> io::Result<Address> {
        self.inner.own_address()
    }

    fn look_up(&self, host_port: &str) -> io::Result<Address> {
        self.inner.look_up(host_port)
    }

    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        self.inner.listen(room)
    }

    fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        self.inner.broadcast(room, datagram)
    }
}

impl<T: Transport> Drop for FakeLag<T> {
    /// A real network would still deliver what is on its way, such as a goodbye.
    fn drop(&mut self) {
        let _ = self.release(Duration::MAX);
    }
}
