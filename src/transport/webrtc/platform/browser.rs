//! In a browser: the page's own WebSocket and `RTCPeerConnection`.

use std::io;

use js_sys::{Array, ArrayBuffer, Function, Promise, Reflect, Uint8Array};
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::{Closure, JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    MessageEvent, RtcConfiguration, RtcDataChannel, RtcDataChannelInit, RtcDataChannelType,
    RtcIceCandidateInit, RtcIceServer, RtcPeerConnection, RtcPeerConnectionIceEvent, RtcSdpType,
    RtcSessionDescriptionInit, WebSocket,
};
use web_time::Instant;

use super::mailbox::{ChannelEvent, ChannelMail, IceServer, LABEL, LIFETIME, STREAM, Texts};

/// Bytes that may wait in the browser to be sent. More would only be stale when they left.
const MAX_BUFFERED: u32 = 8 * 1024;

pub(crate) fn check_support() -> io::Result<()> {
    let class = Reflect::get(&js_sys::global(), &"RTCPeerConnection".into());
    let problem = "the browser has WebRTC turned off, or this is a web worker";
    let is_there = class.is_ok_and(|class| class.is_function());
    is_there.then_some(()).ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, problem))
}

/// A page must not block, and the browser sends what a closing channel still holds.
pub(crate) fn await_last_datagrams() {}

/// A handler of a browser's events. It must be taken off its object before it is dropped.
struct Handler(Closure<dyn FnMut(JsValue)>);

impl Handler {
    fn new<E: JsCast>(mut handle: impl FnMut(E) + 'static) -> Self {
        Self(Closure::new(move |event: JsValue| handle(event.unchecked_into())))
    }

    fn function(&self) -> Option<&Function> {
        Some(self.0.as_ref().unchecked_ref())
    }
}

/// A page has one thread, so its objects never leave it.
pub(crate) struct Socket {
    open: SendWrapper<Option<(WebSocket, [Handler; 2])>>,
    incoming: Texts,
}

impl Socket {
    pub(crate) fn open(url: &str) -> Self {
        let incoming = Texts::default();
        let Ok(socket) = WebSocket::new(url) else {
            incoming.push(Err("the browser forbids this URL; a page on https needs wss".into()));
            return Self { open: SendWrapper::new(None), incoming };
        };
        let texts = incoming.clone();
        let on_message = Handler::new(move |event: MessageEvent| {
            event.data().as_string().into_iter().for_each(|text| texts.push(Ok(text)));
        });
        // Browsers keep the cause from the page.
        let texts = incoming.clone();
        let on_close =
            Handler::new(move |_: JsValue| texts.push(Err("the connection failed".into())));
        socket.set_onmessage(on_message.function());
        socket.set_onclose(on_close.function());
        Self { open: SendWrapper::new(Some((socket, [on_message, on_close]))), incoming }
    }

    pub(crate) fn send(&self, text: String) {
        if let Some((socket, _)) = &*self.open {
            let _ = socket.send_with_str(&text);
        }
    }

    pub(crate) fn next_text(&self) -> Result<Option<String>, String> {
        self.incoming.pop().transpose()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Some((socket, _)) = &*self.open {
            socket.set_onmessage(None);
            socket.set_onclose(None);
            let _ = socket.close();
        }
    }
}

pub(crate) struct Channel {
    /// There is none if the browser refuses to make one.
    open: SendWrapper<Option<OpenChannel>>,
    mail: ChannelMail,
}

struct OpenChannel {
    connection: RtcPeerConnection,
    channel: RtcDataChannel,
    _handlers: [Handler; 4],
}

impl OpenChannel {
    fn new(ice: &[IceServer], mail: &ChannelMail) -> Result<Self, JsValue> {
        let config = RtcConfiguration::new();
        config.set_ice_servers(&Array::from_iter(ice.iter().map(ice_server)));
        let connection = RtcPeerConnection::new_with_configuration(&config)?;
        let options = RtcDataChannelInit::new();
        options.set_ordered(false);
        options.set_max_packet_life_time(LIFETIME);
        options.set_negotiated(true);
        options.set_id(STREAM);
        let channel = connection.create_data_channel_with_data_channel_dict(LABEL, &options);
        channel.set_binary_type(RtcDataChannelType::Arraybuffer);

        let [candidates, openings, closings] = [(); 3].map(|()| mail.events.clone());
        let on_candidate = Handler::new(move |event: RtcPeerConnectionIceEvent| {
            if let Some(candidate) = event.candidate() {
                candidates.push(ChannelEvent::Candidate(candidate.candidate()));
            }
        });
        let on_open = Handler::new(move |_: JsValue| openings.push(ChannelEvent::Opened));
        let on_close = Handler::new(move |_: JsValue| {
            closings.push(ChannelEvent::Closed("it was closed".into()))
        });
        let mail = mail.clone();
        let on_message = Handler::new(move |event: MessageEvent| {
            if let Ok(bytes) = event.data().dyn_into::<ArrayBuffer>() {
                mail.deliver(Uint8Array::new(&bytes).to_vec());
            }
        });
        connection.set_onicecandidate(on_candidate.function());
        channel.set_onopen(on_open.function());
        channel.set_onclose(on_close.function());
        channel.set_onmessage(on_message.function());
        Ok(Self { connection, channel, _handlers: [on_candidate, on_open, on_close, on_message] })
    }
}

impl Drop for OpenChannel {
    fn drop(&mut self) {
        self.connection.set_onicecandidate(None);
        self.channel.set_onopen(None);
        self.channel.set_onclose(None);
        self.channel.set_onmessage(None);
        self.connection.close();
    }
}

impl Channel {
    /// Answers an offer, or makes one if there is none.
    pub(crate) fn open(ice: &[IceServer], offer: Option<String>) -> Self {
        let mail = ChannelMail::default();
        let open = OpenChannel::new(ice, &mail).inspect_err(|error| fail(&mail, error)).ok();
        if let Some(OpenChannel { connection, .. }) = &open {
            // A connection works through its calls in order, so candidates can follow at once.
            let (kind, described) = match offer {
                None => (RtcSdpType::Offer, connection.create_offer()),
                Some(offer) => {
                    ignore(
                        connection.set_remote_description(&description(RtcSdpType::Offer, &offer)),
                    );
                    (RtcSdpType::Answer, connection.create_answer())
                }
            };
            let (connection, mail) = (connection.clone(), mail.clone());
            spawn_local(async move {
                if let Err(error) = adopt(&connection, kind, described, &mail).await {
                    fail(&mail, &error);
                }
            });
        }
        Self { open: SendWrapper::new(open), mail }
    }

    pub(crate) fn accept_answer(&self, sdp: String) {
        if let Some(OpenChannel { connection, .. }) = &*self.open {
            ignore(connection.set_remote_description(&description(RtcSdpType::Answer, &sdp)));
        }
    }

    pub(crate) fn add_candidate(&self, line: String) {
        if let Some(OpenChannel { connection, .. }) = &*self.open {
            let candidate = RtcIceCandidateInit::new(&line);
            candidate.set_sdp_m_line_index(Some(0));
            ignore(connection.add_ice_candidate_with_opt_rtc_ice_candidate_init(Some(&candidate)));
        }
    }

    pub(crate) fn send(&self, message: Vec<u8>) {
        if let Some(OpenChannel { channel, .. }) = &*self.open
            && channel.buffered_amount() < MAX_BUFFERED
        {
            let _ = channel.send_with_u8_array(&message);
        }
    }

    pub(crate) fn next_event(&self) -> Option<ChannelEvent> {
        self.mail.events.pop()
    }

    pub(crate) fn next_message(&self) -> Option<(Instant, Vec<u8>)> {
        self.mail.messages.pop()
    }
}

/// Reports this end's description once it has been made, and starts to gather candidates.
async fn adopt(
    connection: &RtcPeerConnection,
    kind: RtcSdpType,
    described: Promise,
    mail: &ChannelMail,
) -> Result<(), JsValue> {
    let own: RtcSessionDescriptionInit = JsFuture::from(described).await?.unchecked_into();
    let sdp = own.get_sdp().unwrap_or_default();
    let adopted = connection.set_local_description(&description(kind, &sdp));
    mail.events.push(ChannelEvent::Described(sdp));
    JsFuture::from(adopted).await.map(drop)
}

fn description(kind: RtcSdpType, sdp: &str) -> RtcSessionDescriptionInit {
    let description = RtcSessionDescriptionInit::new(kind);
    description.set_sdp(sdp);
    description
}

fn ice_server(IceServer { url, user, password }: &IceServer) -> RtcIceServer {
    let server = RtcIceServer::new();
    server.set_urls(&url.into());
    server.set_username(user);
    server.set_credential(password);
    server
}

fn fail(mail: &ChannelMail, error: &JsValue) {
    mail.events.push(ChannelEvent::Closed(format!("{error:?}")));
}

/// A step that the browser refuses leaves the handshake to time out, and is no error of the page's.
fn ignore(step: Promise) {
    spawn_local(async { drop(JsFuture::from(step).await) });
}
