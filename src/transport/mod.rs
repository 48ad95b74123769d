//! How datagrams get from one peer to another. Nothing else in the crate touches a socket.

pub(crate) mod address;
pub(crate) mod destination;
pub(crate) mod fake_lag;
mod host_port;
pub(crate) mod invite;
#[cfg(feature = "iroh")]
pub(crate) mod iroh;
pub(crate) mod lag;
pub(crate) mod line;
pub(crate) mod udp;
#[cfg(feature = "webrtc")]
pub(crate) mod webrtc;

use std::io;
use std::time::Duration;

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
}
