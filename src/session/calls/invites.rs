//! Asking a friend into the match.

use crate::game::Game;
use crate::identity::{Access, CodeSecret, RoomCode, RoomKey};
use crate::mesh::Mesh;
use crate::session::Session;
use crate::session::presence::Status;
use crate::transport::destination::Destination;
use crate::transport::invite::Invite;
use crate::values::Error;

/// # Room codes and invites
impl<G: Game> Session<G> {
    /// The match's code, which is the same on every member. A friend passes it to
    /// [`join`](Self::join), and it works for as long as any member plays.
    ///
    /// With [`Udp`](crate::Udp) it is found on the local network. With `Iroh` it is found through
    /// the relay, and with `WebRtc` through the signalling server.
    ///
    /// # Errors
    ///
    /// [`Error::NotInMatch`] if the session has never been in a match.
    pub fn room_code(&self) -> Result<RoomCode, Error> {
        self.parts.mesh.room().code.as_ref().map(CodeSecret::code).ok_or(Error::NotInMatch)
    }

    /// An invite to join through this peer, which any member can give. It prints as one word, which
    /// the friend passes to [`join`](Self::join).
    ///
    /// It names the [transport's own address](crate::Transport::own_address). For a UDP socket on
    /// `0.0.0.0` or `[::]` that is this machine's address on its LAN, so a friend beyond the router
    /// needs [`invite_at`](Self::invite_at). The invite to a public match has no key in it.
    ///
    /// # Errors
    ///
    /// [`Error::NotInMatch`] unless the session is in a match, and [`Error::Io`] if the transport
    /// cannot tell its address, as on a machine that is on no network.
    pub fn invite(&self) -> Result<Invite, Error> {
        invite(&self.parts.mesh, self.status(), None)
    }

    /// An invite to join through this peer at another address, such as a port that its router
    /// forwards. The address may be text, as in `"203.0.113.7:7777"`.
    ///
    /// # Errors
    ///
    /// [`Error::NotInMatch`] unless the session is in a match. An address fails as it does in
    /// [`join`](Self::join).
    pub fn invite_at(&self, address: impl Into<Destination>) -> Result<Invite, Error> {
        invite(&self.parts.mesh, self.status(), Some(address.into()))
    }

    /// The key of a private match whose host made it, once this peer knows that.
    pub(crate) fn generated_room_key(&self) -> Option<RoomKey> {
        self.parts.mesh.room().generated_key()
    }
}

/// An invite to join at `destination`, or at the transport's own address.
fn invite(mesh: &Mesh, status: Status, destination: Option<Destination>) -> Result<Invite, Error> {
    if status != Status::Joined {
        return Err(Error::NotInMatch);
    }
    let transport = mesh.transport();
    let address = match destination {
        Some(destination) => destination.into_address(transport)?,
        None => transport
            .own_address()
            .map_err(|cause| Error::io("cannot find an address for the invite", cause))?,
    };
    address.check_callable()?;
    let room = mesh.room();
    let key = (room.access != Access::Public).then(|| room.key.clone());
    Ok(Invite::new(address, key))
}
