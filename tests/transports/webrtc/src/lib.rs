//! A signalling server on loopback, and ways to wait for WebRTC transports. `tests/transports/webrtc/run` gives
//! the tests a network of their own.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Once, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{panic, process};

use jostle::{
    Address, MAX_DATAGRAM, Transport, WebRtc, WebRtcMonitor, WebRtcOptions, WebRtcStatus,
};
use matchbox_signaling::SignalingServer;
use tokio::sync::oneshot;

/// A free port on loopback.
pub const LOOPBACK: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Far more than anything here needs, so that a busy machine does not fail a test.
const PATIENCE: Duration = Duration::from_secs(60);

/// matchbox's server, on a thread of its own. Dropping it is like killing its process.
pub struct Server {
    socket: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts a server on a free port.
    pub fn start() -> Self {
        Self::start_at(LOOPBACK)
    }

    /// Starts a server with no rooms at this socket.
    pub fn start_at(socket: SocketAddr) -> Self {
        forbid_hidden_panics();
        let (stop, stopping) = oneshot::channel();
        let (report, started) = mpsc::channel();
        let serve = async move {
            let mut server = SignalingServer::full_mesh_builder(socket).build();
            report.send(server.bind().expect("the server binds")).unwrap();
            tokio::spawn(server.serve());
            let _ = stopping.await;
        };
        let thread = thread::spawn(|| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("the runtime starts").block_on(serve);
        });
        let socket = started.recv().expect("the server reports its port");
        Self { socket, running: Some((stop, thread)) }
    }

    /// Where it listens.
    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// What to pass to [`WebRtc::host`].
    pub fn url(&self) -> String {
        format!("ws://{}", self.socket)
    }

    /// A transport that is in a new room.
    pub fn host(&self) -> WebRtc {
        let host = WebRtc::host(&self.url(), WebRtcOptions::new()).expect("the transport starts");
        await_status(&host.monitor(), WebRtcStatus::Ready);
        host
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// A panic on the network's threads would go unseen here, and end a game that is built with
/// `panic = "abort"`. So this makes it end the tests.
pub fn forbid_hidden_panics() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let thread = thread::current();
            if thread.name().is_some_and(|name| name.contains("smol")) {
                // `eprintln!` would be captured, and lost with the process.
                let _ = writeln!(io::stderr(), "a thread of the network {panic}");
                process::abort();
            }
            usual(panic);
        }));
    });
}

/// A transport that is on its way to the peer.
pub fn join(peer: &Address) -> WebRtc {
    WebRtc::join(peer, WebRtcOptions::new()).expect("the transport starts")
}

/// The next datagram that waits, and its sender.
pub fn next(transport: &mut WebRtc) -> Option<(Address, Vec<u8>)> {
    let mut buffer = [0; MAX_DATAGRAM];
    let (from, length) = transport.receive(&mut buffer).expect("the transport receives")?;
    Some((from, buffer[..length].to_vec()))
}

/// Sends the datagram until it has arrived whole, under its sender's address.
#[track_caller]
pub fn deliver(from: &mut WebRtc, to: &mut WebRtc, datagram: &[u8]) {
    let wanted = (from.address(), datagram.to_vec());
    eventually("a datagram", || {
        from.monitor().status();
        let _ = from.send(&to.address(), datagram);
        std::iter::from_fn(|| next(to)).find(|got| *got == wanted)
    });
}

/// Waits until the monitor tells this status.
#[track_caller]
pub fn await_status(monitor: &WebRtcMonitor, status: WebRtcStatus) {
    eventually(&format!("{status:?}"), || (monitor.status() == status).then_some(()));
}

/// Calls `attempt` every few milliseconds until it gives a value, and panics if it never does.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}
