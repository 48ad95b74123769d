//! The transport that works in a browser: WebRTC's unreliable data channels.
//!
//! | Type | Its job |
//! |---|---|
//! | [`Switchboard`] | Knows who is in which room, and passes datagrams between the game and the peers |
//! | [`Room`](room::Room) | Stays in one room of the signalling server |
//! | [`Peer`](peer::Peer) | Keeps a working connection to one other transport |
//! | [`Connection`](connection::Connection) | Takes one data channel through its handshake |
//! | [`Freshness`](freshness::Freshness) | Drops the datagrams that have been held up |
//!
//! These run in the game's own calls. Only `platform` works between them, and only moves bytes.

mod connection;
mod contact;
mod freshness;
mod monitor;
pub(crate) mod options;
mod peer;
mod platform;
mod room;
mod sdp;
mod signal;
mod status;
mod switchboard;
mod url;

use std::io;

use self::contact::{Contact, Name, RoomId, Server};
pub use self::monitor::WebRtcMonitor;
use self::options::WebRtcOptions;
pub use self::status::WebRtcStatus;
use self::switchboard::Switchboard;
use super::Transport;
use super::address::Address;
use super::destination::{Destination, Form};
use super::invite::{Invite, mentions_invite};
use crate::codec::Malformed;
use crate::identity::RoomName;
use crate::values::{Error, MAX_DATAGRAM};

/// Reaches peers over WebRTC, from a browser or natively. It needs the cargo feature `webrtc`, and
/// a matchbox signalling server to introduce the peers.
///
/// Every transport in a room on the server connects to all the others. Datagrams to a peer are lost
/// until its connection has opened, and one that is held up for 200 ms is dropped. A connection that
/// falls silent is replaced.
///
/// Nothing waits for the network, so a session can take the transport at once, and a
/// [`monitor`](Self::monitor) tells how far it has got. If the server cannot be reached,
/// [`Session::receive`](crate::Session::receive) fails. The game needs no async runtime. Natively,
/// dropping the transport blocks for 0.2 s while the last datagrams leave.
///
/// ```no_run
/// use jostle::{Config, Session, WebRtc, WebRtcOptions};
/// # struct Brawl;
/// # impl jostle::Game for Brawl { type State = (); type Message = (); type Shot = (); type Match = (); }
///
/// let (server, config) = ("ws://127.0.0.1:3536", Config::new("brawl", "1"));
/// let host = Session::<Brawl>::host(WebRtc::host(server, WebRtcOptions::new())?, config.clone())?;
/// let code = host.room_code()?;
/// let friend = Session::<Brawl>::join(WebRtc::join(server, WebRtcOptions::new())?, code, config)?;
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Debug)]
pub struct WebRtc {
    server: Server,
    own: Contact,
    monitor: WebRtcMonitor,
}

impl WebRtc {
    /// A transport for a host, on the signalling server at this `ws` or `wss` URL of up to 128 bytes.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if a URL cannot be used, [`Error::Config`] if the STUN and TURN options
    /// cannot, and [`Error::Io`] if the transport cannot start. A server that does not answer shows
    /// later, in the [`monitor`](Self::monitor).
    pub fn host(server: &str, options: WebRtcOptions) -> Result<Self, Error> {
        Self::start(Server::new(server)?, None, options)
    }

    /// A transport for a joiner. To join by a room code, `way` is the signalling server's URL. To join
    /// by an invite, it is the invite or its address, which names the server.
    ///
    /// # Errors
    ///
    /// [`Error::Parse`] if the invite is damaged or is another transport's. Otherwise it fails as
    /// [`host`](Self::host) does.
    pub fn join(way: impl Into<Destination>, options: WebRtcOptions) -> Result<Self, Error> {
        let address = match way.into().0 {
            Form::Text(url)
                if url.contains("ws://") || url.contains("wss://") || !mentions_invite(&url) =>
            {
                return Self::start(Server::new(&url)?, None, options);
            }
            Form::Text(text) => text.parse::<Invite>()?.address().clone(),
            Form::Invite(invite) => invite.address().clone(),
            Form::Address(address) => address,
            Form::Code(_) => {
                let problem = "it is a room code, which goes to `Session::join`";
                return Err(Error::Parse { what: "signalling server URL", problem });
            }
        };
        let problem = "it is damaged, or was made for another transport";
        let (server, inviter) = Server::read(&address)
            .map_err(|Malformed| Error::Parse { what: "WebRTC address", problem })?;
        Self::start(server, Some(inviter), options)
    }

    /// The address to put in an [`Invite`](crate::Invite): the server, a room and this transport.
    /// It never changes.
    pub fn address(&self) -> Address {
        self.server.address(self.own)
    }

    /// A handle that tells the status, also after a session has taken the transport.
    pub fn monitor(&self) -> WebRtcMonitor {
        self.monitor.clone()
    }

    fn start(
        server: Server,
        inviter: Option<Contact>,
        options: WebRtcOptions,
    ) -> Result<Self, Error> {
        let ice = options.check()?;
        platform::check_support().map_err(|cause| Error::io("cannot start WebRTC", cause))?;
        let room = inviter.map_or_else(RoomId::generate, |inviter| Ok(inviter.room))?;
        let own = Contact { name: Name::generate()?, room };
        let board = Switchboard::new(server.clone(), own, inviter.map(|it| it.name), ice);
        Ok(Self { server, own, monitor: WebRtcMonitor::new(board) })
    }
}

impl Transport for WebRtc {
    fn own_address(&self) -> io::Result<Address> {
        Ok(self.address())
    }

    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let invalid = |problem| io::Error::new(io::ErrorKind::InvalidInput, problem);
        let to =
            self.server.name_in(to).ok_or_else(|| invalid("the address is not on this server"))?;
        if to == self.own.name {
            return Err(invalid("the address is this transport's own"));
        }
        if datagram.len() > MAX_DATAGRAM {
            return Err(invalid("the datagram is longer than MAX_DATAGRAM"));
        }
        self.monitor.board().send(to, datagram);
        Ok(())
    }

    /// Once the status is [`WebRtcStatus::ServerUnreachable`], every call fails.
    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        Ok(self.monitor.board().receive()?.map(|(from, datagram)| {
            let length = datagram.len().min(buffer.len());
            buffer[..length].copy_from_slice(&datagram[..length]);
            (self.server.address(from), length)
        }))
    }

    /// A peer stays in the room when it is out of the match, as it may be on its way back.
    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        if let Some((room, _)) = room {
            self.monitor.board().enter(RoomId::of(room));
        }
        Ok(())
    }

    fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        let problem = "WebRTC does not search the local network";
        let room = room.ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, problem))?;
        self.monitor.board().broadcast(RoomId::of(room), datagram)
    }
}

impl Drop for WebRtc {
    fn drop(&mut self) {
        if self.monitor.board().close() {
            platform::await_last_datagrams();
        }
    }
}
