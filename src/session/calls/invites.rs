//! Asking a friend into the match.

use crate::game::Game;
use crate::identity::{Access, RoomKey};
use crate::session::{Session, Status};
use crate::transport::destination::Destination;
use crate::transport::invite::Invite;
use crate::values::Error;

/// # Invites
impl<G: Game> Session<G> {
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
        let key = self.key_for_invites()?;
        let address = (self.mesh.transport().own_address())
            .map_err(|cause| Error::io("cannot find an address for the invite", cause))?;
        address.check_callable()?;
        Ok(Invite::new(address, key))
    }

    /// An invite to join through this peer at another address, such as a port that its router
    /// forwards. The address may be text, as in `"203.0.113.7:7777"`.
    ///
    /// # Errors
    ///
    /// [`Error::NotInMatch`] unless the session is in a match. An address fails as it does in
    /// [`join`](Self::join).
    pub fn invite_at(&self, address: impl Into<Destination>) -> Result<Invite, Error> {
        let key = self.key_for_invites()?;
        let (address, _) = address.into().resolve(self.mesh.transport())?;
        Ok(Invite::new(address, key))
    }

    fn key_for_invites(&self) -> Result<Option<RoomKey>, Error> {
        if self.status != Status::Joined {
            return Err(Error::NotInMatch);
        }
        let room = self.mesh.room();
        Ok((room.access != Access::Public).then(|| room.key.clone()))
    }

    /// The key of a private match whose host made it, once this peer knows that.
    pub(crate) fn generated_room_key(&self) -> Option<RoomKey> {
        let room = self.mesh.room();
        (room.access == Access::KeyOrLoopback).then(|| room.key.clone())
    }
}
