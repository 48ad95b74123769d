//! Outside a browser: webrtc-rs and tungstenite, as tasks on smol's thread.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_tungstenite::smol::connect_async_with_tls_connector_and_config;
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures_rustls::TlsConnector;
use futures_rustls::rustls::{self, ClientConfig, RootCertStore};
use smol::channel::{Receiver, Sender, bounded};
use smol::future::FutureExt;
use smol::stream::StreamExt;
use smol::{Task, Timer};
use web_time::Instant;
use webrtc::data_channel::{DataChannel, DataChannelEvent, RTCDataChannelInit};
use webrtc::peer_connection::{
    PeerConnection, PeerConnectionBuilder, PeerConnectionEventHandler, RTCConfigurationBuilder,
    RTCIceCandidateInit, RTCIceServer, RTCPeerConnectionIceEvent, RTCPeerConnectionState,
    RTCSessionDescription, SettingEngineBuilder,
};
use webrtc::runtime::SmolRuntime;

use super::mailbox::{ChannelEvent, ChannelMail, IceServer, LABEL, LIFETIME, QUEUE, STREAM, Texts};

/// The most that one message from the server may make the transport hold, in bytes.
const MAX_TEXT: usize = 1 << 20;
/// Bytes that may wait for the peer or for its acknowledgement: a second of a full link.
const MAX_OUTSTANDING: usize = 64 * 1024;
/// How long a channel outlives its handle, so that its last datagrams leave.
const LINGER: Duration = Duration::from_millis(200);
/// ICE tries each pair of addresses for as long as a handshake may take, to outlast an outage.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
const CHECKS: u16 = 120;
/// DTLS doubles this wait for each lost step of its handshake. From its own 1 s, a few losses
/// outlast a join's timeout. SCTP's waits stay as they are, because they time data out too.
const DTLS_FIRST_WAIT: Duration = Duration::from_millis(400);
/// How long a direct path gets to answer before a relayed one is taken.
const RELAY_WAIT: Duration = Duration::from_millis(700);

pub(crate) fn check_support() -> io::Result<()> {
    Ok(())
}

/// A game that is quitting would otherwise end before its goodbye has left.
pub(crate) fn await_last_datagrams() {
    std::thread::sleep(LINGER);
}

pub(crate) struct Socket {
    outgoing: Sender<String>,
    incoming: Texts,
    _task: Task<()>,
}

impl Socket {
    pub(crate) fn open(url: &str) -> Self {
        let (outgoing, to_send) = bounded(QUEUE);
        let incoming = Texts::default();
        let (url, texts) = (url.to_string(), incoming.clone());
        let _task = smol::spawn(async move {
            let cause = match run_socket(&url, to_send, &texts).await {
                Ok(()) => "it closed the connection".into(),
                Err(error) => error.to_string(),
            };
            texts.push(Err(cause));
        });
        Self { outgoing, incoming, _task }
    }

    pub(crate) fn send(&self, text: String) {
        let _ = self.outgoing.try_send(text);
    }

    pub(crate) fn next_text(&self) -> Result<Option<String>, String> {
        self.incoming.pop().transpose()
    }
}

async fn run_socket(
    url: &str,
    to_send: Receiver<String>,
    texts: &Texts,
) -> Result<(), Box<dyn std::error::Error>> {
    let limits =
        WebSocketConfig::default().max_message_size(Some(MAX_TEXT)).max_frame_size(Some(MAX_TEXT));
    let tls = tls()?;
    let (socket, _) =
        connect_async_with_tls_connector_and_config(url, Some(tls), Some(limits)).await?;
    let (mut writer, mut reader) = socket.split();
    let write = async {
        while let Ok(text) = to_send.recv().await {
            writer.send(Message::text(text)).await?;
        }
        Ok(())
    };
    let read = async {
        while let Some(message) = reader.next().await {
            if let Message::Text(text) = message? {
                texts.push(Ok(text.as_str().into()));
            }
        }
        Ok::<_, async_tungstenite::tungstenite::Error>(())
    };
    Ok(read.or(write).await?)
}

/// The provider is named, as rustls panics if the game links two and has chosen neither.
#[allow(deprecated, reason = "ring is what webrtc-rs links anyway")]
fn tls() -> Result<TlsConnector, rustls::Error> {
    let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    let config =
        ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
    Ok(Arc::new(config).into())
}

enum Command {
    Answer(String),
    Candidate(String),
    Send(Vec<u8>),
}

pub(crate) struct Channel {
    commands: Sender<Command>,
    mail: ChannelMail,
}

impl Channel {
    /// Answers an offer, or makes one if there is none.
    pub(crate) fn open(ice: &[IceServer], offer: Option<String>) -> Self {
        let (commands, to_obey) = bounded(QUEUE);
        let mail = ChannelMail::default();
        smol::spawn(run_channel(ice.to_vec(), offer, to_obey, mail.clone())).detach();
        Self { commands, mail }
    }

    pub(crate) fn accept_answer(&self, sdp: String) {
        let _ = self.commands.try_send(Command::Answer(sdp));
    }

    pub(crate) fn add_candidate(&self, line: String) {
        let _ = self.commands.try_send(Command::Candidate(line));
    }

    pub(crate) fn send(&self, message: Vec<u8>) {
        let _ = self.commands.try_send(Command::Send(message));
    }

    pub(crate) fn next_event(&self) -> Option<ChannelEvent> {
        self.mail.events.pop()
    }

    pub(crate) fn next_message(&self) -> Option<(Instant, Vec<u8>)> {
        self.mail.messages.pop()
    }
}

#[async_trait::async_trait]
impl PeerConnectionEventHandler for ChannelMail {
    async fn on_ice_candidate(&self, event: RTCPeerConnectionIceEvent) {
        if let Ok(init) = event.candidate.to_json() {
            self.events.push(ChannelEvent::Candidate(init.candidate));
        }
    }

    async fn on_connection_state_change(&self, state: RTCPeerConnectionState) {
        if matches!(state, RTCPeerConnectionState::Failed | RTCPeerConnectionState::Closed) {
            self.events.push(ChannelEvent::Closed(state.to_string()));
        }
    }
}

async fn run_channel(
    ice: Vec<IceServer>,
    offer: Option<String>,
    commands: Receiver<Command>,
    mail: ChannelMail,
) {
    let connection = match connect(ice, mail.clone()).await {
        Ok(connection) => connection,
        Err(error) => return mail.events.push(ChannelEvent::Closed(error.to_string())),
    };
    let outcome = serve(&connection, offer, &commands, &mail).await;
    let cause = outcome.map_or_else(|error| error.to_string(), |()| "it was closed".into());
    mail.events.push(ChannelEvent::Closed(cause));
    Timer::after(LINGER).await;
    let _ = connection.close().await;
}

async fn connect(
    ice: Vec<IceServer>,
    mail: ChannelMail,
) -> webrtc::error::Result<impl PeerConnection> {
    let server = |IceServer { url, user, password }| RTCIceServer {
        urls: vec![url],
        username: user,
        credential: password,
    };
    let settings = SettingEngineBuilder::new()
        // Finds losses by time. One that waits for SCTP's timeout shrinks the window to a packet.
        .with_sctp_rack_tlp(true)
        .with_dtls_flight_interval(DTLS_FIRST_WAIT)
        .with_ice_connection_attempts(Some(CHECK_INTERVAL), Some(CHECKS))
        .with_srflx_acceptance_min_wait(Some(CHECK_INTERVAL))
        .with_prflx_acceptance_min_wait(Some(CHECK_INTERVAL))
        .with_relay_acceptance_min_wait(Some(RELAY_WAIT));
    PeerConnectionBuilder::new()
        .with_configuration(
            RTCConfigurationBuilder::new()
                .with_ice_servers(ice.into_iter().map(server).collect())
                .build(),
        )
        .with_setting_engine(settings.build())
        .with_runtime(Arc::new(SmolRuntime))
        .with_handler(Arc::new(mail))
        .with_udp_addrs(vec!["0.0.0.0:0", "[::]:0"])
        .with_data_channel_send_buffer_limit(MAX_OUTSTANDING)
        .build()
        .await
}

/// Runs until the handle is dropped or the peer closes the channel.
async fn serve(
    connection: &impl PeerConnection,
    offer: Option<String>,
    commands: &Receiver<Command>,
    mail: &ChannelMail,
) -> webrtc::error::Result<()> {
    let options = RTCDataChannelInit {
        ordered: false,
        max_packet_life_time: Some(LIFETIME),
        negotiated: Some(STREAM),
        ..RTCDataChannelInit::default()
    };
    let channel = connection.create_data_channel(LABEL, Some(options)).await?;
    let own = match offer {
        None => connection.create_offer(None).await?,
        Some(offer) => {
            connection.set_remote_description(RTCSessionDescription::offer(offer)?).await?;
            connection.create_answer(None).await?
        }
    };
    mail.events.push(ChannelEvent::Described(own.sdp.clone()));
    connection.set_local_description(own).await?;

    let listen = async {
        loop {
            match channel.poll().await {
                Some(DataChannelEvent::OnOpen) => mail.events.push(ChannelEvent::Opened),
                Some(DataChannelEvent::OnMessage(message)) => mail.deliver(message.data.to_vec()),
                Some(DataChannelEvent::OnClose) | None => return Ok(()),
                Some(_) => {}
            }
        }
    };
    obey(connection, &*channel, commands).or(listen).await
}

async fn obey(
    connection: &impl PeerConnection,
    channel: &dyn DataChannel,
    commands: &Receiver<Command>,
) -> webrtc::error::Result<()> {
    while let Ok(command) = commands.recv().await {
        match command {
            Command::Answer(sdp) => {
                connection.set_remote_description(RTCSessionDescription::answer(sdp)?).await?;
            }
            // Another candidate may still do, and a datagram that finds no room is lost.
            Command::Candidate(candidate) => {
                let init = RTCIceCandidateInit {
                    candidate,
                    sdp_mline_index: Some(0),
                    ..Default::default()
                };
                let _ = connection.add_ice_candidate(init).await;
            }
            Command::Send(message) => drop(channel.try_send(message.as_slice().into()).await),
        }
    }
    Ok(())
}
