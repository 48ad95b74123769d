//! The one signal on which a peer leaves its match and its process ends.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};

#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// One that Ctrl-C or a termination signal raises. A process can have only one.
    pub fn on_interrupt() -> Result<Self> {
        let stop = Self::default();
        let handle = stop.clone();
        ctrlc::set_handler(move || handle.raise()).context("cannot listen for Ctrl-C")?;
        Ok(stop)
    }

    /// The system closes a pipe however its writer ends, so a child with its parent's pipe for
    /// stdin outlives not even a parent that was killed.
    pub fn raise_when_stdin_closes(&self) {
        let handle = self.clone();
        thread::spawn(move || {
            // An error means as much as the end does.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            handle.raise();
        });
    }

    /// Raises it when the returned value goes, so that even a panic does.
    pub fn raised_on_drop(&self) -> impl Drop {
        struct Guard<'a>(&'a Stop);

        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.raise();
            }
        }

        Guard(self)
    }

    fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
