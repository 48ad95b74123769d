//! What differs in a browser: a task on the page's event loop, and the page's WebSocket.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::{SinkExt, StreamExt};
use matchbox_socket::MessageLoopFuture;
use ws_stream_wasm::{WsErr, WsMessage, WsMeta, WsStream};

/// matchbox never frees an `RTCPeerConnection`, and panics when Chromium refuses a page its 501st.
const MAX_CONNECTIONS: usize = 480;

/// Stands for the task that runs the switchboard, which ends by itself.
#[derive(Debug)]
pub(crate) struct Worker;

impl Worker {
    pub(crate) fn start<F: Future<Output = ()> + 'static>(
        run: impl FnOnce() -> F,
    ) -> io::Result<Self> {
        let class = js_sys::Reflect::get(&js_sys::global(), &"RTCPeerConnection".into());
        if !class.is_ok_and(|class| class.is_function()) {
            let problem = "the browser has WebRTC turned off, or this is a web worker";
            return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
        }
        wasm_bindgen_futures::spawn_local(run());
        Ok(Self)
    }
}

/// Whether one more connection may be made.
pub(crate) fn reserve_connection() -> bool {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let allowed = MADE.load(Ordering::Relaxed) < MAX_CONNECTIONS;
    if allowed {
        MADE.fetch_add(1, Ordering::Relaxed);
    } else {
        tracing::warn!("the page has used up its WebRTC connections, and must be reloaded");
    }
    allowed
}

/// Ends a handshake that has not finished. The browser may still open the channel, and matchbox's
/// callback for that panics if the handshake has been freed.
pub(crate) fn abandon(handshake: MessageLoopFuture) {
    std::mem::forget(handshake);
}

pub(crate) struct WebSocket(WsStream);

impl WebSocket {
    pub(crate) async fn connect(url: &str) -> Result<Self, String> {
        match WsMeta::connect(url, None).await {
            Ok((_, stream)) => Ok(Self(stream)),
            // Browsers keep the cause from the page.
            Err(WsErr::ConnectionFailed { .. }) => Err("the browser could not connect".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub(crate) async fn send(&mut self, text: String) -> Result<(), String> {
        self.0.send(WsMessage::Text(text)).await.map_err(|error| error.to_string())
    }

    /// The next text. Nothing is lost if the future is dropped.
    pub(crate) async fn next(&mut self) -> Result<String, String> {
        loop {
            match self.0.next().await {
                Some(WsMessage::Text(text)) => return Ok(text),
                Some(WsMessage::Binary(_)) => {}
                None => return Err("it closed the connection".into()),
            }
        }
    }
}
