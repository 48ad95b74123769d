//! The thread that runs the network, from its start to its last datagram.

use std::io;
use std::sync::mpsc::sync_channel;
use std::thread::{self, JoinHandle};

use iroh::{EndpointAddr, EndpointId};
use tokio::runtime;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};

use super::beacon;
use super::options::CheckedOptions;
use super::peers::SharedPeers;
use super::switchboard::Switchboard;
use crate::transport::address::Address;
use crate::values::Error;

/// Datagrams that wait in each direction: about a second of a full match, and 1 MB at most.
const QUEUE: usize = 1024;

/// The game's end of the thread.
#[derive(Debug)]
pub(super) struct Worker {
    outgoing: mpsc::Sender<(EndpointAddr, Vec<u8>)>,
    pub(super) incoming: mpsc::Receiver<(Address, Vec<u8>)>,
    pub(super) peers: SharedPeers,
    runtime: runtime::Handle,
    to_game: mpsc::Sender<(Address, Vec<u8>)>,
    /// Dropping it stops the beacon.
    beacon: Option<oneshot::Sender<()>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Worker {
    /// The runtime is built, driven and dropped on the new thread, and this one waits with std's
    /// tools alone: tokio panics at either on a thread that is already in a runtime.
    pub(super) fn start(options: CheckedOptions) -> Result<(Self, EndpointId, Address), Error> {
        let fail = |cause| Error::io("cannot start iroh", cause);
        let (outgoing, from_game) = mpsc::channel(QUEUE);
        let (to_game, incoming) = mpsc::channel(QUEUE);
        let (stop, stopping) = oneshot::channel();
        let (report, started) = sync_channel(1);
        let peers = SharedPeers::default();
        let (table, inbox) = (peers.clone(), to_game.clone());
        let run = move || {
            let runtime = match runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime,
                Err(cause) => return drop(report.send(Err(fail(cause)))),
            };
            runtime.block_on(async {
                match Switchboard::open(options, table, inbox).await {
                    Ok(board) => {
                        let _ = report.send(Ok((board.identity(), runtime::Handle::current())));
                        board.run(from_game, stopping).await;
                    }
                    Err(error) => drop(report.send(Err(error))),
                }
            });
            // Dropping it would wait for blocking tasks, for however long they take.
            runtime.shutdown_background();
        };
        let thread = thread::Builder::new().name("jostle-iroh".into()).spawn(run).map_err(fail)?;
        let ((id, address), runtime) = started.recv().map_err(|_| fail(stopped()))??;
        let running = Some((stop, thread));
        Ok((
            Self { outgoing, incoming, peers, runtime, to_game, beacon: None, running },
            id,
            address,
        ))
    }

    /// Runs a beacon with these options, in place of the one before.
    pub(super) fn set_beacon(&mut self, options: Option<CheckedOptions>) {
        self.beacon = options.map(|options| {
            let (stop, stopping) = oneshot::channel();
            self.runtime.spawn(beacon::run(options, self.to_game.clone(), stopping));
            stop
        });
    }

    pub(super) fn send(&self, to: EndpointAddr, datagram: &[u8]) -> io::Result<()> {
        self.outgoing.try_send((to, datagram.to_vec())).map_err(|error| match error {
            TrySendError::Full(_) => io::ErrorKind::WouldBlock.into(),
            TrySendError::Closed(_) => stopped(),
        })
    }
}

impl Drop for Worker {
    /// Waits for the thread, or a game that is quitting would end before its goodbye has left.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn stopped() -> io::Error {
    io::Error::new(io::ErrorKind::BrokenPipe, "iroh's thread has stopped")
}
