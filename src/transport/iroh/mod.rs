//! The transport that gets through home routers: iroh's QUIC datagrams, direct or relayed.

mod beacon;
mod connection;
mod contact;
mod endpoint;
pub(crate) mod options;
mod peers;
mod switchboard;
mod worker;

use std::io;

use iroh::EndpointId;
use tokio::sync::mpsc::error::TryRecvError;

pub use self::connection::IrohPath;
use self::options::{CheckedOptions, IrohOptions};
use self::peers::SharedPeers;
use self::worker::Worker;
use super::Transport;
use super::address::Address;
use crate::codec::Malformed;
use crate::identity::RoomName;
use crate::values::{Error, MAX_DATAGRAM};

/// Reaches peers behind home routers by hole punching, and through a relay where that fails. It
/// needs the cargo feature `iroh`.
///
/// The first datagram to a peer opens a connection, and the latest 16 wait for it. If it has not
/// opened in 10 s they are lost, and a later datagram tries again. Up to 64 peers stay connected:
/// one more displaces the peer that has gone longest without being sent anything.
///
/// The network runs on a thread of its own, so the game needs no async runtime, and may have one.
/// Dropping the transport blocks while the last datagrams leave, for 0.6 s at most.
///
/// ```no_run
/// use jostle::{Config, Iroh, IrohOptions, Session};
/// # struct Brawl;
/// # impl jostle::Game for Brawl { type State = (); type Message = (); type Shot = (); type Match = (); }
///
/// let iroh = Iroh::bind(IrohOptions::internet())?;
/// let net = Session::<Brawl>::host(iroh, Config::new("brawl", "1"))?;
/// println!("Send this to a friend: {}", net.room_code()?);
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Debug)]
pub struct Iroh {
    id: EndpointId,
    address: Address,
    options: CheckedOptions,
    worker: Worker,
}

impl Iroh {
    /// Starts the transport under a new identity. With a relay, it blocks until that answers.
    ///
    /// # Errors
    ///
    /// It fails if an option cannot be used, and with [`Error::Io`] if iroh cannot start or the
    /// relay has not answered after [`IrohOptions::relay_timeout`].
    pub fn bind(options: IrohOptions) -> Result<Self, Error> {
        let options = options.check()?;
        let (worker, id, address) = Worker::start(options.clone())?;
        Ok(Self { id, address, options, worker })
    }

    /// The address to put in an [`Invite`](crate::Invite): a public key, the relay's URL and a few
    /// of this machine's IP addresses. It never changes, and peers see it as the sender's address.
    pub fn address(&self) -> Address {
        self.address.clone()
    }

    /// The way that datagrams take to `peer` now, or `None` without a connection. A connection
    /// often starts relayed, and turns direct once a hole is punched.
    pub fn path(&self, peer: &Address) -> Option<IrohPath> {
        self.paths().get(peer)
    }

    /// A handle that tells the paths after a session has taken the transport.
    pub fn paths(&self) -> IrohPaths {
        IrohPaths(self.worker.peers.clone())
    }
}

/// Tells the paths of an [`Iroh`] that a session has taken, from any thread.
#[derive(Clone, Debug)]
pub struct IrohPaths(SharedPeers);

impl IrohPaths {
    /// The way that datagrams take now to a [peer's address](crate::Session::peer_address).
    pub fn get(&self, peer: &Address) -> Option<IrohPath> {
        self.0.lock().path(contact::read(peer).ok()?.id)
    }
}

impl Transport for Iroh {
    fn own_address(&self) -> io::Result<Address> {
        Ok(self.address())
    }

    fn send(&mut self, to: &Address, datagram: &[u8]) -> io::Result<()> {
        let invalid = |problem| io::Error::new(io::ErrorKind::InvalidInput, problem);
        let to = contact::read(to).map_err(|Malformed| invalid("not an iroh address"))?;
        if to.id == self.id {
            return Err(invalid("the address is this transport's own"));
        }
        if datagram.len() > MAX_DATAGRAM {
            return Err(invalid("the datagram is longer than MAX_DATAGRAM"));
        }
        self.worker.send(to, datagram)
    }

    fn listen(&mut self, room: Option<(&RoomName, usize)>) -> io::Result<()> {
        let options = room.and_then(|(room, place)| beacon::options(room, place, &self.options));
        self.worker.set_beacon(options);
        Ok(())
    }

    fn broadcast(&mut self, room: Option<&RoomName>, datagram: &[u8]) -> io::Result<()> {
        let unsupported = |problem| io::Error::new(io::ErrorKind::Unsupported, problem);
        let room = room.ok_or_else(|| unsupported("iroh does not search the local network"))?;
        let beacons = beacon::addresses(room, &self.options)
            .ok_or_else(|| unsupported("iroh finds a room code only through a relay"))?;
        let is_reached = beacons.iter().any(|it| self.worker.peers.lock().path(it.id).is_some());
        beacons.into_iter().try_for_each(|beacon| self.worker.send(beacon, datagram))?;
        // The room exists then, and its member has yet to connect back.
        if is_reached { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<(Address, usize)>> {
        match self.worker.incoming.try_recv() {
            Ok((from, datagram)) => {
                let length = datagram.len().min(buffer.len());
                buffer[..length].copy_from_slice(&datagram[..length]);
                Ok(Some((from, length)))
            }
            // `send` reports a thread that has stopped. An error here would come back on every
            // call, and a caller that reads on after errors would never finish.
            Err(TryRecvError::Empty | TryRecvError::Disconnected) => Ok(None),
        }
    }
}
