//! How datagrams get from one peer to another. Nothing else in the crate touches a socket.

pub(crate) mod address;
pub(crate) mod destination;
pub(crate) mod fake_lag;
mod host_port;
pub(crate) mod invite;
#[cfg(feature = "iroh")]
pub(crate) mod iroh;
pub(crate) mod lag;
#[cfg(not(target_family = "wasm"))]
mod lan;
pub(crate) mod line;
pub(crate) mod udp;
#[cfg(feature = "webrtc")]
pub(crate) mod webrtc;

use std::io;
use std::time::Duration;

use crate::identity::RoomName;
use address::Address;

/// Carries datagrams of up to [`MAX_DATAGRAM`](crate::MAX_DATAGRAM) bytes between addresses.
///
/// It may lose, repeat, delay and reorder them. It must never block. `docs/transports.md` is a
/// guide to writing one.
pub trait Transport: Send + Sync + 'static {
    /// Sends one datagram, or drops it. An error is counted and treated as a loss.
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()>;

    /// Copies the next waiting datagram into `buffer` and returns its sender and length, or `None`
    /// if nothing waits. A datagram longer than `buffer` is cut short or dropped.
    ///
    /// The sender's address must be one that this peer can answer. The host also hands it to the
    /// other peers, which try it before they fall back on forwarding.
    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>>;

    /// Tells the transport the session's time, before each round of `receive` calls.
    fn advance(&mut self, now: Duration) {
        let _ = now;
    }

    /// The address at which a friend can call this transport, for
    /// [`Session::invite`](crate::Session::invite).
    ///
    /// # Errors
    ///
    /// It fails if there is no such address, and by default.
    fn own_address(&self) -> io::Result<Address> {
        let problem = "this transport does not know its own, so give one to `Session::invite_at`";
        Err(io::Error::new(io::ErrorKind::Unsupported, problem))
    }

    /// The address that `host:port` stands for, when a player has typed that in place of an invite.
    /// It is called before the session runs or for an invite, so it may wait for a resolver.
    ///
    /// # Errors
    ///
    /// It fails if the name stands for no address that can be reached, and by default.
    fn look_up(&self, host_port: &str) -> io::Result<Address> {
        let _ = host_port;
        let problem = "this transport has no hosts and ports, so it needs an invite";
        Err(io::Error::new(io::ErrorKind::Unsupported, problem))
    }

    /// From now on, [`receive`](Self::receive) also gives what others [`broadcast`](Self::broadcast)
    /// to this room. The number is how many members are ahead of this one in the line of succession,
    /// for a network on which only a few can listen. `None` means that this peer is in no match.
    ///
    /// # Errors
    ///
    /// An error is counted, and the room code then does not lead to this peer.
    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        let _ = room;
        Ok(())
    }

    /// Sends a datagram to some or all of the peers that listen in `room`, or with `None` to all that
    /// listen on the local network. Others may get it too. They answer with [`send`](Self::send).
    ///
    /// # Errors
    ///
    /// [`WouldBlock`](io::ErrorKind::WouldBlock) while the transport is still reaching a server or a
    /// peer that is in the room, so that silence does not mean that the room is empty.
    /// [`Unsupported`](io::ErrorKind::Unsupported) if it has no such way, and by default.
    fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        let _ = (room, datagram);
        let problem = "the transport does not implement `Transport::broadcast`";
        Err(io::Error::new(io::ErrorKind::Unsupported, problem))
    }
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        (**self).send(to, datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        (**self).receive(buffer)
    }

    fn advance(&mut self, now: Duration) {
        (**self).advance(now);
    }

    fn own_address(&self) -> io::Result<Address> {
        (**self).own_address()
    }

    fn look_up(&self, host_port: &str) -> io::Result<Address> {
        (**self).look_up(host_port)
    }

    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        (**self).listen(room)
    }

    fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        (**self).broadcast(room, datagram)
    }
}
