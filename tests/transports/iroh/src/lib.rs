//! A relay and iroh transports that never leave loopback.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use iroh_relay::server::{RelayConfig, Server, ServerConfig};
use jostle::{Iroh, IrohOptions, IrohPath};
use tokio::sync::oneshot;

/// A free port on loopback.
pub const LOOPBACK: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Far more than anything here needs, so that a busy machine does not fail a test.
const PATIENCE: Duration = Duration::from_secs(20);

/// A plain-HTTP relay, which runs on a thread of its own until it is dropped.
pub struct Relay {
    url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Relay {
    /// Starts a relay on a free port.
    pub fn start() -> Self {
        let (stop, stopping) = oneshot::channel();
        let (report, started) = mpsc::channel();
        let serve = async move {
            let mut config = ServerConfig::default();
            config.relay = Some(RelayConfig::new(LOOPBACK));
            let server = Server::spawn(config).await.expect("the relay starts");
            report.send(server.http_addr().expect("the relay serves HTTP")).unwrap();
            let _ = stopping.await;
        };
        let thread = thread::spawn(|| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("the runtime starts").block_on(serve);
        });
        let url = format!("http://{}", started.recv().expect("the relay reports its port"));
        Self { url, running: Some((stop, thread)) }
    }

    /// What to pass to [`IrohOptions::relay`].
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Makes transports that can reach each other. It must outlive them, as it holds their relay.
pub struct Network {
    options: IrohOptions,
    path: IrohPath,
    _relay: Option<Relay>,
}

impl Network {
    /// Sockets on loopback, and no relay.
    pub fn direct() -> Self {
        let options = IrohOptions::offline().bind(LOOPBACK);
        Self { options, path: IrohPath::Direct, _relay: None }
    }

    /// A relay, and no sockets.
    pub fn relayed() -> Self {
        let relay = Relay::start();
        let options = IrohOptions::offline().relay(relay.url()).relay_only();
        Self { options, path: IrohPath::Relayed, _relay: Some(relay) }
    }

    /// The path that every connection must take.
    pub fn path(&self) -> IrohPath {
        self.path
    }

    /// One more transport.
    pub fn transport(&self) -> Iroh {
        Iroh::bind(self.options.clone()).expect("the transport starts")
    }

    /// Three more transports, which know nothing of each other.
    pub fn three(&self) -> [Iroh; 3] {
        std::array::from_fn(|_| self.transport())
    }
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
        thread::sleep(Duration::from_millis(2));
    }
}
