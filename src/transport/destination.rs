//! Whom a joiner calls, in whichever form the game has it.

use std::fmt;

use super::address::Address;
use super::invite::{Invite, mentions_invite};
use super::{Transport, host_port};
use crate::identity::RoomKey;
use crate::values::Error;

/// What [`Session::join`](crate::Session::join) calls. A game need not name this type, as it is made
/// from text, an [`Invite`], an [`Address`] or a `SocketAddr`.
///
/// Text is searched for an invite. If it has none, the transport looks it up as `host:port`.
#[derive(Clone)]
pub struct Destination(Form);

#[derive(Clone)]
enum Form {
    Text(String),
    Invite(Invite),
    Address(Address),
}

impl Destination {
    /// The address to call, and the key if there was an invite with one.
    pub(crate) fn resolve(
        self,
        transport: &dyn Transport,
    ) -> Result<(Address, Option<RoomKey>), Error> {
        let (address, key) = match self.0 {
            Form::Address(address) => (address, None),
            Form::Invite(invite) => (invite.address().clone(), invite.key()),
            Form::Text(text) => match text.parse::<Invite>() {
                Ok(invite) => (invite.address().clone(), invite.key()),
                Err(as_invite) => (look_up(&text, as_invite, transport)?, None),
            },
        };
        address.check_callable()?;
        Ok((address, key))
    }
}

/// Reads text that is no whole invite as `host:port`. Nothing else gets to the resolver or into an
/// error, as a damaged invite still holds most of a key.
fn look_up(text: &str, as_invite: Error, transport: &dyn Transport) -> Result<Address, Error> {
    match host_port::tidy(text) {
        Ok(name) => transport
            .look_up(&name)
            .map_err(|cause| Error::io(format!("cannot resolve {name}"), cause)),
        Err(_) if mentions_invite(text) => Err(as_invite),
        Err(problem) => Err(Error::Parse { what: "invite or address", problem }),
    }
}

impl<T: Into<Address>> From<T> for Destination {
    fn from(address: T) -> Self {
        Self(Form::Address(address.into()))
    }
}

impl From<Invite> for Destination {
    fn from(invite: Invite) -> Self {
        Self(Form::Invite(invite))
    }
}

impl From<&Invite> for Destination {
    fn from(invite: &Invite) -> Self {
        invite.clone().into()
    }
}

impl From<String> for Destination {
    fn from(text: String) -> Self {
        Self(Form::Text(text))
    }
}

impl From<&String> for Destination {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Destination {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

/// The text is hidden, as it may hold a key.
impl fmt::Debug for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Text(_) => f.write_str("Destination(..)"),
            Form::Invite(invite) => write!(f, "Destination({invite:?})"),
            Form::Address(address) => write!(f, "Destination({address})"),
        }
    }
}
