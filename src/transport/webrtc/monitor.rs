//! The handle by which a game still reaches a transport that a session has taken.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::status::WebRtcStatus;
use super::switchboard::Switchboard;

/// Tells the status of a [`WebRtc`](crate::WebRtc) that a session has taken, from any thread.
#[derive(Clone)]
pub struct WebRtcMonitor(Arc<Mutex<Switchboard>>);

impl WebRtcMonitor {
    /// The status now, or the last one if the transport has been dropped. Asking lets the transport
    /// get on, so a game may wait for a status before it makes a session.
    pub fn status(&self) -> WebRtcStatus {
        let mut board = self.board();
        board.advance();
        board.status
    }

    pub(super) fn new(board: Switchboard) -> Self {
        Self(Arc::new(Mutex::new(board)))
    }

    pub(super) fn board(&self) -> MutexGuard<'_, Switchboard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for WebRtcMonitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WebRtcMonitor").field(&self.board().status).finish()
    }
}
