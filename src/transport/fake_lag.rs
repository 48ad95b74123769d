//! A wrapper that makes a good transport behave like a bad one.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Transport;
use super::address::Address;
use super::lag::{Lag, PathState};
use super::line::{Line, LineQueue};
use crate::values::{Error, Random};

/// Applies a [`Lag`] to everything that another transport sends. Wrap every peer's transport to
/// get it in both directions. Resent datagrams suffer it like any other.
///
/// Delayed datagrams leave when the session next receives, so call that often for exact delays.
#[derive(Debug)]
pub struct FakeLag<T: Transport> {
    inner: T,
    control: LagControl,
    random: Random,
    path: PathState,
    uplink: LineQueue,
    now: Duration,
    sent: u64,
    waiting: BTreeMap<(Duration, u64), (Address, Vec<u8>)>,
    /// Why a delayed datagram could not be sent. The next `send` reports it.
    late_error: Option<io::Error>,
}

#[derive(Clone, Copy, Debug)]
struct Conditions {
    lag: Lag,
    uplink: Option<Line>,
}

/// Changes the lag and the uplink of a [`FakeLag`] after a session has taken it, from any thread.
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

    /// Sends everything through `line` before it meets the lag. `None` lifts the limit.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the line carries under 1,000 bits a second, or its queue is 60 s or
    /// more.
    pub fn set_uplink(&self, line: impl Into<Option<Line>>) -> Result<(), Error> {
        self.lock().uplink = line.into().map(Line::validate).transpose()?;
        Ok(())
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
        Ok(Self {
            inner,
            control: LagControl(Arc::new(Mutex::new(Conditions {
                lag: lag.validate()?,
                uplink: None,
            }))),
            random: Random::seeded(seed),
            path: PathState::default(),
            uplink: LineQueue::default(),
            now: Duration::ZERO,
            sent: 0,
            waiting: BTreeMap::new(),
            late_error: None,
        })
    }

    /// A handle that changes the lag while the match runs.
    pub fn control(&self) -> LagControl {
        self.control.clone()
    }

    fn release(&mut self, until: Duration) -> io::Result<()> {
        let mut outcome = Ok(());
        while let Some(first) = self.waiting.first_entry().filter(|first| first.key().0 <= until) {
            let (to, datagram) = first.remove();
            outcome = outcome.and(self.inner.send(&to, &datagram));
        }
        outcome
    }
}

impl<T: Transport> Transport for FakeLag<T> {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let Conditions { lag, uplink: line } = *self.control.lock();
        self.uplink.set_line(line, self.now);
        let Some(queued) = self.uplink.pass(datagram.len(), self.now, &mut self.random) else {
            return Ok(());
        };
        let delays = self.path.delays(&lag, &mut self.random);
        for delay in delays.into_iter().flatten() {
            self.sent += 1;
            let due = self.now.saturating_add(queued + delay);
            self.waiting.insert((due, self.sent), (to.clone(), datagram.to_vec()));
        }
        self.release(self.now)?;
        self.late_error.take().map_or(Ok(()), Err)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        self.inner.receive(buffer)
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
}

impl<T: Transport> Drop for FakeLag<T> {
    /// A real network would still deliver what is on its way, such as a goodbye.
    fn drop(&mut self) {
        let _ = self.release(Duration::MAX);
    }
}
