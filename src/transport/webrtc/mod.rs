//! The transport that works in a browser: WebRTC's unreliable data channels, through matchbox.
//!
//! The transport talks to the signalling server itself, and runs one matchbox socket for each peer.
//! One socket for the whole room would have no address until the server answered, could neither
//! return to the server nor let go of a peer, and would panic at a signal that it did not expect.

mod connection;
mod contact;
mod monitor;
pub(crate) mod options;
mod peer;
mod platform;
mod sdp;
mod server;
mod signal;
mod switchboard;
mod url;

use std::io;

use futures::channel::mpsc;
use matchbox_socket::Packet;

use self::contact::{Name, Room};
pub use self::monitor::{WebRtcMonitor, WebRtcStatus};
use self::options::WebRtcOptions;
use self::switchboard::Switchboard;
use super::Transport;
use super::address::Address;
use crate::codec::Malformed;
use crate::values::{Error, MAX_DATAGRAM};

/// Reaches peers over WebRTC, from a browser or natively. It needs the cargo feature `webrtc`, and
/// a matchbox signalling server to introduce the peers.
///
/// The host makes a room on the server, and every transport in a room connects to all the others.
/// Datagrams to a peer are lost until its connection has opened. Nothing waits for the network, so
/// a session can take the transport at once, and a [`monitor`](Self::monitor) tells how far it has
/// got. If the server cannot be reached, [`Session::receive`](crate::Session::receive) fails.
///
/// Natively the network runs on other threads, so the game needs no async runtime, and dropping the
/// transport blocks for 0.2 s while the last datagrams leave. In a browser nothing blocks.
///
/// ```no_run
/// use jostle::{Config, Session, WebRtc, WebRtcOptions};
/// # struct Brawl;
/// # impl jostle::Game for Brawl { type State = (); type Message = (); type Shot = (); type Match = (); }
///
/// let rtc = WebRtc::host("ws://127.0.0.1:3536", WebRtcOptions::new())?;
/// let net = Session::<Brawl>::host(rtc, Config::new("brawl", "1"))?;
/// let invite = net.invite()?;
/// let friend = WebRtc::join(invite.address(), WebRtcOptions::new())?;
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Debug)]
pub struct WebRtc {
    room: Room,
    name: Name,
    monitor: WebRtcMonitor,
    /// Dropping it ends the worker, so it must come before that.
    outgoing: mpsc::Sender<(Name, Packet)>,
    _worker: platform::Worker,
}

impl WebRtc {
    /// Makes a new room on the signalling server at this `ws` or `wss` URL, of up to 128 bytes.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if a URL cannot be used, [`Error::Config`] if the STUN and TURN options
    /// cannot, and [`Error::Io`] if the transport cannot start. A server that does not answer shows
    /// later, in the [`monitor`](Self::monitor).
    pub fn host(server: &str, options: WebRtcOptions) -> Result<Self, Error> {
        Self::start(Room::generate(server)?, None, options)
    }

    /// Enters the room of the peer at this address, on the server that the address names.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if the address is damaged or is another transport's. Otherwise it fails as
    /// [`host`](Self::host) does.
    pub fn join(peer: &Address, options: WebRtcOptions) -> Result<Self, Error> {
        let problem = "it is damaged, or was made for another transport";
        let (room, inviter) = Room::read(peer)
            .map_err(|Malformed| Error::Parse { what: "WebRTC address", problem })?;
        Self::start(room, Some(inviter), options)
    }

    /// The address to put in an [`Invite`](crate::Invite): the server, the room and this transport.
    /// It never changes, and peers see it as the sender's address.
    pub fn address(&self) -> Address {
        self.room.address(self.name)
    }

    /// A handle that tells the status, also after a session has taken the transport.
    pub fn monitor(&self) -> WebRtcMonitor {
        self.monitor.clone()
    }

    fn start(room: Room, inviter: Option<Name>, options: WebRtcOptions) -> Result<Self, Error> {
        let ice = options.check()?;
        let name = Name::generate()?;
        let monitor = WebRtcMonitor::new();
        let (outgoing, from_game) = mpsc::channel(monitor::QUEUE);
        let url = room.url();
        let shared = monitor.clone();
        let run = move || Switchboard::run(url, name, inviter, ice, shared, from_game);
        let _worker = platform::Worker::start(run)
            .map_err(|cause| Error::io("cannot start WebRTC", cause))?;
        Ok(Self { room, name, monitor, outgoing, _worker })
    }
}

impl Transport for WebRtc {
    fn own_address(&self) -> io::Result<Address> {
        Ok(self.address())
    }

    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let invalid = |problem| io::Error::new(io::ErrorKind::InvalidInput, problem);
        let to = self.room.name_in(to).ok_or_else(|| invalid("the address is not in this room"))?;
        if to == self.name {
            return Err(invalid("the address is this transport's own"));
        }
        if datagram.len() > MAX_DATAGRAM {
            return Err(invalid("the datagram is longer than MAX_DATAGRAM"));
        }
        self.outgoing.try_send((to, Packet::copy_from_slice(datagram))).map_err(|error| {
            if error.is_full() {
                return io::ErrorKind::WouldBlock.into();
            }
            io::Error::new(io::ErrorKind::BrokenPipe, "the WebRTC transport has stopped")
        })
    }

    /// Once the status is [`WebRtcStatus::ServerUnreachable`], every call fails.
    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        let next = self.monitor.next_datagram().map_err(|cause| {
            let server = self.room.server();
            let text = format!("cannot reach the signalling server at {server}: {cause}");
            io::Error::new(io::ErrorKind::NotConnected, text)
        })?;
        Ok(next.map(|(from, datagram)| {
            let length = datagram.len().min(buffer.len());
            buffer[..length].copy_from_slice(&datagram[..length]);
            (self.room.address(from), length)
        }))
    }
}
