//! What differs outside a browser: a thread, and a WebSocket client.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::thread::{self, JoinHandle};

use async_tungstenite::WebSocketStream;
use async_tungstenite::smol::{ConnectStream, connect_async_with_config};
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures::StreamExt;
use matchbox_socket::MessageLoopFuture;

/// The most that one message from the server may make the transport hold, in bytes.
const MAX_MESSAGE: usize = 1 << 20;
const MDNS_GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 0, 251);

/// The thread that runs the switchboard.
#[derive(Debug)]
pub(crate) struct Worker(Option<JoinHandle<()>>);

impl Worker {
    pub(crate) fn start<F: Future<Output = ()>>(
        run: impl FnOnce() -> F + Send + 'static,
    ) -> io::Result<Self> {
        let thread = thread::Builder::new().name("jostle-webrtc".into());
        Ok(Self(Some(thread.spawn(|| futures::executor::block_on(run()))?)))
    }
}

impl Drop for Worker {
    /// Waits for the thread, or a game that is quitting would end before its goodbye has left.
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

/// Whether one more connection may be made. Each listens for mDNS, and matchbox panics if that
/// fails, as it does on a machine that is on no network.
pub(crate) fn reserve_connection() -> bool {
    let anywhere = Ipv4Addr::UNSPECIFIED;
    UdpSocket::bind((anywhere, 0))
        .and_then(|socket| socket.join_multicast_v4(&MDNS_GROUP, &anywhere))
        .inspect_err(|error| tracing::warn!(%error, "WebRTC needs a network with a default route"))
        .is_ok()
}

/// Ends a handshake that has not finished.
pub(crate) fn abandon(handshake: MessageLoopFuture) {
    drop(handshake);
}

pub(crate) struct WebSocket(WebSocketStream<ConnectStream>);

impl WebSocket {
    pub(crate) async fn connect(url: &str) -> Result<Self, String> {
        let most = Some(MAX_MESSAGE);
        let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        let connected = connect_async_with_config(url, Some(config)).await;
        connected.map(|(stream, _)| Self(stream)).map_err(|error| error.to_string())
    }

    pub(crate) async fn send(&mut self, text: String) -> Result<(), String> {
        self.0.send(Message::text(text)).await.map_err(|error| error.to_string())
    }

    /// The next text. Nothing is lost if the future is dropped.
    pub(crate) async fn next(&mut self) -> Result<String, String> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Text(text))) => return Ok(text.as_str().into()),
                Some(Ok(_)) => {}
                Some(Err(error)) => return Err(error.to_string()),
                None => return Err("it closed the connection".into()),
            }
        }
    }
}
